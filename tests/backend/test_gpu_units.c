/* Generated units compile with NVRTC, which needs no GPU. */
#include <elf.h>
#include <stdlib.h>

#include "model/equations.h"
#include "runtime/compile.h"
#include "state/key.h"
#include "tests/backend/graphs.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"

enum { HOPPER = 90 };

static void assert_compiles(psoda_equations *equations, unsigned key)
{
    char *unit;
    void *image;
    psoda_error error;
    ck_assert_int_eq(psoda_write_unit(equations, "model", &key, 1, &unit, NULL), PSODA_OK);
    psoda_equations_free(equations);
    ck_assert_msg(psoda_compile_for_gpu(unit, HOPPER, &image, &error) == PSODA_OK, "%s",
                  error.message);
    ck_assert_mem_eq(image, ELFMAG, SELFMAG);
    free(image);
    free(unit);
}

static psoda_graph *graph_of_every_operation(void)
{
    psoda_graph *graph = empty_graph(1, 0);
    const psoda_expr t = psoda_graph_time(graph);
    psoda_expr sum = t;
    for (psoda_op op = 0; op < PSODA_OP_COUNT; op++) {
        const psoda_expr y = psoda_graph_state(graph, 0);
        const psoda_expr term = psoda_operation_of((int)op)->arity == 1
                                    ? psoda_graph_unary(graph, op, y)
                                    : psoda_graph_binary(graph, op, t, y);
        sum = psoda_graph_binary(graph, PSODA_OP_ADD, sum, term);
    }
    psoda_graph_set_derivative(graph, 0, sum);
    return graph;
}

START_TEST(graph_units)
{
    if (!PSODA_HAVE_CUDA)
        TEST_SKIP("this build has no CUDA toolkit");
    psoda_graph *graph = _i == 0   ? graph_of_every_operation()
                         : _i == 1 ? network_graph(350)
                                   : heat_graph(2000);
    psoda_equations *equations;
    ck_assert_int_eq(psoda_equations_from_graph(graph, NULL, &equations, NULL), PSODA_OK);
    psoda_graph_free(graph);
    assert_compiles(equations, _i == 2 ? PSODA_KEY_PIVOTED : PSODA_KEY_LSODA);
}
END_TEST

START_TEST(opaque_unit_with_a_pattern_a_byte_order_mark_and_crlf)
{
    if (!PSODA_HAVE_CUDA)
        TEST_SKIP("this build has no CUDA toolkit");
    const char *source = "\xef\xbb\xbf#define RATE \\\r\n 2\r\n" RHS("f[0] = y[1];\r\n"
                                                                     "f[1] = -RATE * y[0];\r\n");
    const psoda_entry pattern[] = {{0, 1}, {1, 0}};
    const psoda_model_options options = {
        .n_states = 2, .opaque = true, .pattern = pattern, .n_pattern = COUNT(pattern)};
    psoda_equations *equations;
    ck_assert_int_eq(psoda_equations_from_source(source, &options, &equations, NULL), PSODA_OK);
    ck_assert_int_eq(psoda_equations_info(equations)->matrix, PSODA_MATRIX_SPARSE);
    assert_compiles(equations, PSODA_KEY_LSODA);
}
END_TEST

START_TEST(units_with_roots_actions_observables_and_edges)
{
    if (!PSODA_HAVE_CUDA)
        TEST_SKIP("this build has no CUDA toolkit");
    const char *source =
        "void rhs(double t, const double *y, const double *p, double *f)\n"
        "{ f[0] = (fmod(t, 24) < 1) + (sin(t) > p[0]) - y[0]; }\n"
        "void roots(double t, const double *y, const double *p, double *g) { g[0] = y[0] - 1; }\n"
        "void on_root(double t, const int *fired, double *y, double *p)\n"
        "{ if (fired[0]) y[0] = p[0] /= 2; }\n"
        "void observe(double t, const double *y, const double *p, double *v) { v[0] = p[0]; }\n";
    const psoda_model_options options = {.n_states = 1,
                                         .n_params = 1,
                                         .n_roots = 1,
                                         .n_observables = 1,
                                         .opaque = _i % 2,
                                         .storage = PSODA_STORAGE_AUTO + _i / 2};
    psoda_equations *equations;
    ck_assert_int_eq(psoda_equations_from_source(source, &options, &equations, NULL), PSODA_OK);
    const unsigned features =
        PSODA_WITH_SCHEDULE | PSODA_WITH_NONNEGATIVE | PSODA_WITH_OUTPUTS | PSODA_WITH_SUMMARIES;
    assert_compiles(equations,
                    PSODA_VARIANT(options.opaque ? PSODA_KEY_LSODA : PSODA_KEY_ONESTEP, features));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("GPU units");
    test_add_loop(suite, graph_units, AUTO_GRAPH, 3);
    test_add(suite, opaque_unit_with_a_pattern_a_byte_order_mark_and_crlf, AUTO_GRAPH);
    test_add_loop(suite, units_with_roots_actions_observables_and_edges, AUTO_GRAPH, 6);
    return suite;
}
