/* The public graph API, and what a model makes of its graph and options. */
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "model/text.h"
#include "tests/backend/graphs.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"

/* These two free the graph. */
static void assert_refused(psoda_graph *graph, psoda_model_options options, psoda_status status,
                           const char *words)
{
    psoda_model *model;
    psoda_error error;
    ck_assert_int_eq(psoda_model_from_graph(graph, &options, &model, &error), status);
    ck_assert_ptr_null(model);
    ck_assert_msg(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
    psoda_graph_free(graph);
}

static psoda_model_info info_of(psoda_graph *graph, psoda_model_options options)
{
    psoda_model *model;
    psoda_error error;
    ck_assert_msg(psoda_model_from_graph(graph, &options, &model, &error) == PSODA_OK, "%s",
                  error.message);
    psoda_graph_free(graph);
    const psoda_model_info info = *psoda_model_describe(model);
    psoda_model_free(model);
    return info;
}

static const psoda_model_options defaults;

START_TEST(merges_and_folds_only_what_is_exact)
{
    psoda_graph *graph = empty_graph(1, 1);
    const psoda_expr y = psoda_graph_state(graph, 0);
    const psoda_expr p = psoda_graph_param(graph, 0);
    const psoda_expr zero = psoda_graph_constant(graph, 0.0);
    const psoda_expr one = psoda_graph_constant(graph, 1.0);
    const psoda_expr sum = psoda_graph_binary(graph, PSODA_OP_ADD, y, p);
    ck_assert_int_eq(psoda_graph_binary(graph, PSODA_OP_ADD, p, y).id, sum.id);
    ck_assert_int_eq(psoda_graph_binary(graph, PSODA_OP_MULTIPLY, one, y).id, y.id);
    ck_assert_int_eq(psoda_graph_select(graph, zero, p, y).id, y.id);
    ck_assert_int_ne(psoda_graph_binary(graph, PSODA_OP_ADD, y, zero).id, y.id);
    ck_assert_int_ne(psoda_graph_constant(graph, -0.0).id, zero.id);
    ck_assert(!psoda_graph_is_constant(graph, psoda_graph_binary(graph, PSODA_OP_MULTIPLY, y, zero),
                                       NULL));
    double value;
    ck_assert(psoda_graph_is_constant(graph, psoda_graph_unary(graph, PSODA_OP_EXP, one), &value));
    ck_assert(value == exp(1.0));
    ck_assert(
        psoda_graph_is_constant(graph, psoda_graph_binary(graph, PSODA_OP_OR, y, one), &value));
    ck_assert(value == 1.0);
    psoda_graph_free(graph);
}
END_TEST

START_TEST(finds_operations_by_name)
{
    psoda_op op;
    ck_assert_int_eq(psoda_op_named("atan2", &op), 2);
    ck_assert_int_eq(op, PSODA_OP_ATAN2);
    ck_assert_int_eq(psoda_op_named("fabs", NULL), 1);
    ck_assert_int_eq(psoda_op_named("printf", &op), 0);
    ck_assert_int_eq(psoda_op_named(NULL, &op), 0);
}
END_TEST

START_TEST(reports_the_first_misuse)
{
    psoda_graph *graph = heat_graph(2);
    ck_assert_int_eq(psoda_graph_state(graph, 2).id, 0);
    ck_assert_int_eq(psoda_graph_param(graph, -1).id, 0);
    ck_assert_int_eq(psoda_graph_time(graph).id, 0);
    assert_refused(graph, defaults, PSODA_BAD_MODEL, "y[2] is out of range");

    graph = heat_graph(2);
    psoda_graph_set_derivative(graph, 5, psoda_graph_time(graph));
    assert_refused(graph, defaults, PSODA_BAD_MODEL, "f[5] is out of range");

    graph = heat_graph(2);
    psoda_graph_unary(graph, PSODA_OP_SIN, (psoda_expr){1000});
    assert_refused(graph, defaults, PSODA_BAD_ARGUMENT, "not made by this graph");

    graph = heat_graph(2);
    psoda_graph_unary(graph, PSODA_OP_ADD, psoda_graph_time(graph));
    assert_refused(graph, defaults, PSODA_BAD_ARGUMENT, "not a unary");

    graph = heat_graph(2);
    psoda_graph_binary(graph, (psoda_op)-1, psoda_graph_time(graph), psoda_graph_time(graph));
    assert_refused(graph, defaults, PSODA_BAD_ARGUMENT, "not a binary");

    assert_refused(empty_graph(2, 0), defaults, PSODA_BAD_MODEL, "f[0] is never set");
}
END_TEST

START_TEST(survives_a_graph_that_was_never_made)
{
    psoda_graph *graph;
    ck_assert_int_eq(psoda_graph_create(0, 0, &graph, NULL), PSODA_BAD_ARGUMENT);
    ck_assert_int_eq(psoda_graph_create(1, -1, &graph, NULL), PSODA_BAD_ARGUMENT);
    ck_assert_int_eq(psoda_graph_create(PSODA_MAX_STATES + 1, 0, &graph, NULL), PSODA_BAD_ARGUMENT);
    const psoda_expr t = psoda_graph_time(graph);
    psoda_graph_set_derivative(graph, 0,
                               psoda_graph_select(graph, t, psoda_graph_state(graph, 0), t));
    assert_refused(graph, defaults, PSODA_BAD_ARGUMENT, "NULL");
}
END_TEST

START_TEST(refuses_a_graph_past_the_limit)
{
    psoda_graph *graph = empty_graph(1, 0);
    psoda_expr x = psoda_graph_time(graph);
    for (int nodes = 1; nodes < PSODA_MAX_NODES; nodes++)
        x = psoda_graph_unary(graph, PSODA_OP_SIN, x);
    ck_assert_int_eq(psoda_graph_status(graph, NULL), PSODA_OK);
    psoda_graph_unary(graph, PSODA_OP_SIN, x);
    assert_refused(graph, defaults, PSODA_BAD_MODEL, "limit");
}
END_TEST

START_TEST(checks_options)
{
    const psoda_entry entry = {0, 3};
    const struct {
        psoda_model_options options;
        const char *words;
    } cases[] = {
        {{.n_states = 4}, "the graph has 3"},
        {{.opaque = true}, "opaque"},
        {{.storage = (psoda_storage)9}, "storage"},
        {{.banded = true, .lower = -1}, "negative"},
        {{.upper = 1}, "banded is not set"},
        {{.banded = true, .pattern = &entry, .n_pattern = 1}, "not both"},
        {{.pattern = &entry, .n_pattern = 1}, "pattern[0] is (0, 3)"},
        {{.pattern = &entry}, "n_pattern is 0"},
        {{.n_pattern = 1}, "pattern is NULL"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(heat_graph(3), cases[i].options, PSODA_BAD_ARGUMENT, cases[i].words);
}
END_TEST

START_TEST(refuses_what_the_graph_contradicts)
{
    const psoda_entry entries[] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    assert_refused(heat_graph(2), (psoda_model_options){.banded = true, .lower = 1},
                   PSODA_BAD_MODEL, "f[0] depends on y[1]");
    assert_refused(heat_graph(2), (psoda_model_options){.pattern = entries, .n_pattern = 3},
                   PSODA_BAD_MODEL, "f[1] depends on y[0]");
    assert_refused(graph_from_source(RHS("f[0] = t > 1;"), 1, 0),
                   (psoda_model_options){.autonomous = true}, PSODA_BAD_MODEL, "f[0] depends on t");
    const psoda_model_options right = {.pattern = entries, .n_pattern = 4, .autonomous = true};
    ck_assert_uint_eq(info_of(heat_graph(2), right).nonzeros, 4);
}
END_TEST

START_TEST(the_zeros_of_a_table_cost_nothing)
{
    const char *source = RHS("const double s[2][2] = {{-1, 0}, {0, -1}};"
                             "double r[2] = {y[0] * y[0], y[1] * y[1]};"
                             "for (int i = 0; i < 2; i++) f[i] = s[i][0] * r[0] + s[i][1] * r[1];");
    const psoda_model_info info = info_of(graph_from_source(source, 2, 0), defaults);
    ck_assert_uint_eq(info.nonzeros, 2);
    ck_assert(info.rhs_cost == 2.0);
}
END_TEST

START_TEST(source_may_have_a_byte_order_mark_and_crlf)
{
    const char *source = "\xef\xbb\xbf#define RATE \\\r\n 2\r\n" RHS("f[0] = RATE * y[0];\r\n");
    const psoda_model_options options = {.n_states = 1};
    psoda_model *model;
    ck_assert_int_eq(psoda_model_from_source(source, &options, &model, NULL), PSODA_OK);
    ck_assert_ptr_null(psoda_model_describe(model)->opaque_reason);
    psoda_model_free(model);
}
END_TEST

START_TEST(work_on_parameters_is_done_once)
{
    const char *source = RHS("f[0] = exp(-p[0] / p[1]) * y[0] / p[2] + pow(y[0], 2);");
    ck_assert(info_of(graph_from_source(source, 1, 3), defaults).rhs_cost == 4.0);
}
END_TEST

START_TEST(a_long_sum_has_a_jacobian_of_linear_cost)
{
    const psoda_model_info info = info_of(mean_field_graph(PSODA_MAX_STATES, false), defaults);
    ck_assert_int_eq(info.jacobian, PSODA_JACOBIAN_EXACT);
    ck_assert_int_eq(info.matrix, PSODA_MATRIX_SPARSE);
    ck_assert_uint_eq(info.nonzeros, 3 * PSODA_MAX_STATES - 2);
    ck_assert(info.jacobian_cost < 4.0 * info.rhs_cost);
}
END_TEST

START_TEST(a_huge_jacobian_is_left_to_differences)
{
    const psoda_model_info info = info_of(mean_field_graph(1100, true), defaults);
    ck_assert_int_eq(info.jacobian, PSODA_JACOBIAN_DIFFERENCES);
    ck_assert_int_eq(info.matrix, PSODA_MATRIX_DENSE);
    ck_assert_ptr_null(info.opaque_reason);
}
END_TEST

START_TEST(numbers_are_written_exactly)
{
    ck_assert_str_eq(psoda_number_word(0.1).text, "0.1");
    ck_assert_str_eq(psoda_number_word(-3.0).text, "-3.0");
    ck_assert_str_eq(psoda_number_word(1e300).text, "1.0e+300");
    ck_assert_str_eq(psoda_number_word(-0.0).text, "-0.0");
    for (int i = 0; i < 1000; i++) {
        const double value = test_log_uniform(1e-150, 1e150);
        ck_assert(strtod(psoda_number_word(value).text, NULL) == value);
    }
}
END_TEST

START_TEST(names_never_become_code)
{
    const psoda_model_options options = {.n_states = 1, .opaque = true, .file_name = "a\"\n#b\\"};
    psoda_equations *equations;
    char *unit = NULL;
    ck_assert_int_eq(psoda_equations_from_source(RHS("f[0] = 1;"), &options, &equations, NULL),
                     PSODA_OK);
    const unsigned key = 0;
    ck_assert_int_eq(psoda_write_unit(equations, "a b", &key, 1, &unit, NULL), PSODA_BAD_ARGUMENT);
    ck_assert_int_eq(psoda_write_unit(equations, "decay", &key, 1, &unit, NULL), PSODA_OK);
    ck_assert_ptr_nonnull(strstr(unit, "\n#line 1 \"a\\042\\012#b\\134\"\nvoid rhs("));
    free(unit);
    psoda_equations_free(equations);
}
END_TEST

/* ---- Allocations that fail. The linker sends the library's calls here. ---- */

static long allocations_left = -1;

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_realloc(memory, size);
}

START_TEST(any_allocation_may_fail)
{
    psoda_graph *graph = network_graph(4);
    for (long successes = 0, reached = 1; reached; successes++) {
        psoda_equations *equations;
        char *unit = NULL;
        allocations_left = successes;
        psoda_status status = psoda_equations_from_graph(graph, NULL, &equations, NULL);
        if (status == PSODA_OK)
            status = psoda_write_unit(equations, "model", &(unsigned){0}, 1, &unit, NULL);
        reached = allocations_left < 0;
        allocations_left = -1;
        ck_assert_int_eq(status, reached ? PSODA_OUT_OF_MEMORY : PSODA_OK);
        ck_assert(reached || successes > 0);
        free(unit);
        psoda_equations_free(equations);
    }
    psoda_graph_free(graph);
}
END_TEST

START_TEST(any_allocation_for_events_may_fail)
{
    const char *source =
        "void rhs(double t, const double *y, const double *p, double *f) { f[0] = floor(t); }"
        "void roots(double t, const double *y, const double *p, double *g) { g[0] = y[0] - 1; }"
        "void on_root(double t, const int *fired, double *y, double *p) { p[0] += fired[0]; }"
        "void observe(double t, const double *y, const double *p, double *v) { v[0] = p[0]; }";
    const psoda_model_options options = {
        .n_states = 1, .n_params = 1, .n_roots = 1, .n_observables = 1};
    for (long successes = 0, reached = 1; reached; successes++) {
        psoda_model *model;
        char *written = NULL;
        allocations_left = successes;
        psoda_status status = psoda_model_from_source(source, &options, &model, NULL);
        if (status == PSODA_OK)
            status = psoda_model_write_source(model, &written, NULL);
        reached = allocations_left < 0;
        allocations_left = -1;
        ck_assert_int_eq(status, reached ? PSODA_OUT_OF_MEMORY : PSODA_OK);
        ck_assert(reached || successes > 0);
        psoda_source_free(written);
        psoda_model_free(model);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *const tests[] = {merges_and_folds_only_what_is_exact,
                                  finds_operations_by_name,
                                  reports_the_first_misuse,
                                  survives_a_graph_that_was_never_made,
                                  refuses_a_graph_past_the_limit,
                                  checks_options,
                                  refuses_what_the_graph_contradicts,
                                  the_zeros_of_a_table_cost_nothing,
                                  source_may_have_a_byte_order_mark_and_crlf,
                                  work_on_parameters_is_done_once,
                                  a_long_sum_has_a_jacobian_of_linear_cost,
                                  a_huge_jacobian_is_left_to_differences,
                                  numbers_are_written_exactly,
                                  names_never_become_code,
                                  any_allocation_may_fail,
                                  any_allocation_for_events_may_fail};
    Suite *suite = test_create_suite("graph");
    for (size_t i = 0; i < COUNT(tests); i++)
        test_add(suite, tests[i], AUTO_GRAPH);
    return suite;
}
