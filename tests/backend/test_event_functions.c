/* roots, on_root and observe: as read, as emitted, and as written back to source. */
#include <stdlib.h>
#include <string.h>

#include "model/c/read.h"
#include "tests/backend/emitted.h"
#include "tests/backend/graphs.h"
#include "tests/frontend/compare.h"
#include "tests/support/harness.h"

enum { POINTS = 30, CHAIN = 1500 };

static const char cell[] =
    "static double hill(double x) { return x * x / (1 + x * x); }\n"
    "void rhs(double t, const double *y, const double *p, double *f)\n"
    "{ f[0] = y[1] * (t > p[1]); f[1] = -p[0] / 3; f[2] = hill(y[0]); }\n"
    "void roots(double t, const double *y, const double *p, double *g)\n"
    "{ g[0] = y[0] / 3 - 0.1 * p[0]; g[1] = t - p[1]; g[2] = y[2] > 1 ? 1 : -1; }\n"
    "void on_root(double t, const int *fired, double *y, double *p)\n"
    "{\n"
    "    if (fired[0]) { const double old = y[0]; y[0] = y[1]; y[1] = old; }\n"
    "    if (fired[1] == 1) { p[1] += 24; p[0] = y[0] * p[1] + t; }\n"
    "    y[2] += (fired[0] + fired[1] + fired[2]) / 2 + (fired[1] & fired[2]) - !fired[0];\n"
    "}\n"
    "void observe(double t, const double *y, const double *p, double *values)\n"
    "{ values[0] = hill(y[2]) / p[0]; values[1] = t; }\n";

/* Each new value needs an old one that is replaced too. */
static const char chain[] =
    "#define EACH for (int i = 0; i < 1500; i++)\n"
    "void rhs(double t, const double *y, const double *p, double *f)\n"
    "{ EACH f[i] = -y[i]; }\n"
    "void roots(double t, const double *y, const double *p, double *g)\n"
    "{ EACH g[i] = y[i] * y[(i * 7) % 1500] - p[i] - t; }\n"
    "void on_root(double t, const int *fired, double *y, double *p)\n"
    "{ double old[1500]; EACH old[i] = y[i];\n"
    "  EACH if (fired[i] && i % 5) { y[i] = old[1499 - i] + p[i]; p[i] = old[i]; } }\n"
    "void observe(double t, const double *y, const double *p, double *values)\n"
    "{ EACH values[i] = y[i] * y[i] / p[i]; }\n";

static const char idle[] = "void rhs(double t, const double *y, const double *p, double *f)\n"
                           "{ f[0] = 1; }\n"
                           "void roots(double t, const double *y, const double *p, double *g)\n"
                           "{ g[0] = y[0]; }\n"
                           "void on_root(double t, const int *fired, double *y, double *p) {}\n"
                           "void observe(double t, const double *y, const double *p, double *v)\n"
                           "{ v[0] = 2; }\n";

static const struct {
    const char *source;
    psoda_model_options options;
} models[] = {
    {cell, {.n_states = 3, .n_params = 2, .n_roots = 3, .n_observables = 2}},
    {chain, {.n_states = CHAIN, .n_params = CHAIN, .n_roots = CHAIN, .n_observables = CHAIN}},
    {idle, {.n_states = 1, .n_roots = 1, .n_observables = 1}},
};

static psoda_graph *read_graph(const char *source, const psoda_model_options *options)
{
    psoda_reading reading;
    psoda_error error;
    ck_assert_msg(psoda_read_c(source, options, &reading, &error) == PSODA_OK, "%s", error.message);
    ck_assert_msg(reading.graph, "%s", reading.opaque_reason);
    free(reading.text);
    return reading.graph;
}

static emitted compiled_by_cc(const char *source)
{
    void *library = compile_source(source);
    emitted code = {0};
    look_up(library, "roots", &code.roots);
    look_up(library, "observe", &code.observe);
    look_up(library, "on_root", &code.on_root);
    return code;
}

static void assert_close(const char *name, const double *found, const double *right, int count,
                         double tolerance)
{
    for (int i = 0; i < count; i++) {
        if (!(fabs(found[i] - right[i]) <= tolerance * fabs(right[i])))
            ck_abort_msg("%s[%d] is %.17g, not %.17g", name, i, found[i], right[i]);
    }
}

static void assert_same_events(const emitted *code, const emitted *right,
                               const psoda_model_options *options)
{
    const int n = options->n_states;
    const int n_inputs = n + options->n_params;
    double *ours = test_allocate((size_t)n_inputs, sizeof *ours);
    double *theirs = test_allocate((size_t)n_inputs, sizeof *theirs);
    int *fired = test_allocate((size_t)options->n_roots, sizeof *fired);
    static double found[CHAIN];
    static double expected[CHAIN];
    for (int point = 0; point < POINTS; point++) {
        const double t = test_uniform(-3.0, 3.0);
        for (int i = 0; i < n_inputs; i++)
            ours[i] = theirs[i] = test_uniform(-3.0, 3.0);
        for (int k = 0; k < options->n_roots; k++)
            fired[k] = test_uniform(0.0, 1.0) < 0.5;
        code->roots(t, ours, ours + n, found);
        right->roots(t, ours, ours + n, expected);
        assert_close("g", found, expected, options->n_roots, 0.0);
        code->observe(t, ours, ours + n, found);
        right->observe(t, ours, ours + n, expected);
        assert_close("values", found, expected, options->n_observables, 1e-15);
        code->on_root(t, fired, ours, ours + n);
        right->on_root(t, fired, theirs, theirs + n);
        assert_close("y and p", ours, theirs, n_inputs, 0.0);
    }
}

START_TEST(emitted_functions_agree_with_the_c_compiler)
{
    const psoda_model_options *options = &models[_i / 2].options;
    const char *source = models[_i / 2].source;
    const emitted code = compile_emitted(read_graph(source, options), _i % 2);
    ck_assert_int_eq(code.info.n_roots, options->n_roots);
    ck_assert_int_eq(code.info.n_observables, options->n_observables);
    ck_assert(code.info.has_on_root);
    ck_assert_int_lt(code.statements, 2L * CHAIN + 1000);
    const emitted right = compiled_by_cc(source);
    assert_same_events(&code, &right, options);
}
END_TEST

START_TEST(a_jump_in_a_root_is_an_edge)
{
    const char *source = "void rhs(double t, const double *y, const double *p, double *f)\n"
                         "{ f[0] = 1; }\n"
                         "void roots(double t, const double *y, const double *p, double *g)\n"
                         "{ g[0] = t >= 5 ? 1 : -1; }\n";
    const psoda_model_options options = {.n_states = 1, .n_roots = 1};
    psoda_model *model;
    ck_assert_int_eq(psoda_model_from_source(source, &options, &model, NULL), PSODA_OK);
    ck_assert(psoda_model_describe(model)->autonomous && psoda_model_describe(model)->has_edges);
    psoda_model_free(model);
}
END_TEST

START_TEST(time_in_a_root_leaves_a_model_autonomous)
{
    psoda_model *model;
    ck_assert_int_eq(psoda_model_from_source(chain, &models[1].options, &model, NULL), PSODA_OK);
    ck_assert(psoda_model_describe(model)->autonomous && !psoda_model_describe(model)->has_edges);
    psoda_model_free(model);
}
END_TEST

/* ---- Writing source. ---- */

static void free_source(void *source)
{
    psoda_source_free(source);
}

static const char *source_of(const psoda_graph *graph)
{
    char *source;
    psoda_error error;
    ck_assert_msg(psoda_graph_write_source(graph, &source, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(free_source, source);
    return source;
}

START_TEST(written_events_compile_and_read_back)
{
    const psoda_model_options *options = &models[2L * _i].options;
    psoda_model *model;
    char *source;
    ck_assert_int_eq(psoda_model_from_source(models[2L * _i].source, options, &model, NULL),
                     PSODA_OK);
    ck_assert_int_eq(psoda_model_write_source(model, &source, NULL), PSODA_OK);
    psoda_model_free(model);
    test_defer(free_source, source);
    const emitted right = compiled_by_cc(models[2L * _i].source);
    const emitted compiled = compiled_by_cc(source);
    const emitted read = compile_emitted(read_graph(source, options), STRAIGHT);
    assert_same_events(&compiled, &right, options);
    assert_same_events(&read, &right, options);
}
END_TEST

START_TEST(an_opaque_model_gives_its_own_source)
{
    psoda_model_options options = models[0].options;
    options.opaque = true;
    psoda_model *model;
    char *source;
    ck_assert_int_eq(psoda_model_from_source(cell, &options, &model, NULL), PSODA_OK);
    ck_assert_int_eq(psoda_model_write_source(model, &source, NULL), PSODA_OK);
    ck_assert_str_eq(source, cell);
    psoda_source_free(source);
    psoda_model_free(model);
}
END_TEST

/* Every operation on every kind of operand, for the sake of brackets and of C's integer truths. */
static psoda_graph *graph_of_nested_operations(void)
{
    enum { STATES = 600, DEPTH = 3, LEAVES = 1 << DEPTH };
    static const double numbers[] = {-2.5, -0.0, 1e-310, 0.1, 3.0, -INFINITY, NAN, 1e22};
    psoda_graph *graph = empty_graph(STATES, 1);
    for (int i = 0; i < STATES; i++) {
        psoda_expr x[LEAVES];
        for (int k = 0; k < LEAVES; k++)
            x[k] = psoda_graph_state(graph, (i + k) % STATES);
        x[i % LEAVES] = psoda_graph_constant(graph, numbers[(i / LEAVES) % (int)COUNT(numbers)]);
        for (int count = LEAVES - 1; count > 0; count--) {
            const int at = (int)test_uniform(0.0, count);
            const psoda_op op = (psoda_op)test_uniform(0.0, PSODA_OP_COUNT);
            const psoda_op binary = (psoda_op)test_uniform(PSODA_OP_ADD, PSODA_OP_COUNT);
            x[at] = psoda_graph_binary(graph, binary, x[at], x[count]);
            if (op % 3 == 0)
                x[at] = psoda_graph_unary(graph, (psoda_op)(op % 9 / 3), x[at]);
            else if (op < PSODA_OP_ADD && count % 3 == 0)
                x[at] = psoda_graph_unary(graph, op, x[at]);
            else if (count % 3 == 1)
                x[at] = psoda_graph_select(graph, x[0], x[at], psoda_graph_time(graph));
        }
        psoda_graph_set_derivative(graph, i, x[0]);
    }
    return graph;
}

static void assert_reads_back(const psoda_graph *graph, const char *source)
{
    const psoda_graph *again = graph_of(source, graph->n_states, graph->n_params);
    const size_t n = (size_t)graph->n_states;
    const size_t n_inputs = n + (size_t)graph->n_params;
    double *y = test_allocate(n_inputs + 2 * n, sizeof *y);
    double *before = y + n_inputs;
    double *after = before + n;
    for (int point = 0; point < 4; point++) {
        for (size_t i = 0; i < n_inputs; i++)
            y[i] = point ? test_uniform(-2.0, 2.0) : trunc(test_uniform(-2.0, 2.0));
        ck_assert(psoda_graph_evaluate(graph, point, y, y + n, before));
        ck_assert(psoda_graph_evaluate(again, point, y, y + n, after));
        for (size_t i = 0; i < n; i++) {
            const bool same = before[i] == after[i] && signbit(before[i]) == signbit(after[i]);
            if (!same && !(isnan(before[i]) && isnan(after[i])))
                ck_abort_msg("f[%zu] was %.17g, and is %.17g", i, before[i], after[i]);
        }
    }
}

START_TEST(written_source_has_the_values_of_its_graph)
{
    psoda_graph *graph = _i == 0   ? graph_of_nested_operations()
                         : _i == 1 ? tangled_graph(40)
                                   : random_graph(8, 300);
    const char *source = source_of(graph);
    assert_reads_back(graph, source);
    /* A compiler may work out a function of constants more exactly than the C library. */
    if (_i > 0)
        assert_same_results(graph, find_compiled(compile_source(source), "rhs"), 0.0, source);
    psoda_graph_free(graph);
}
END_TEST

START_TEST(large_and_deep_graphs_read_back)
{
    psoda_graph *graph = _i ? network_graph(7000) : empty_graph(1, 0);
    psoda_expr nest = psoda_graph_state(graph, 0);
    for (int k = 0; !_i && k < 50000; k++) {
        const psoda_expr sum =
            psoda_graph_binary(graph, PSODA_OP_ADD, nest, psoda_graph_time(graph));
        nest = psoda_graph_unary(graph, PSODA_OP_SIN, sum);
        psoda_graph_set_derivative(graph, 0, nest);
    }
    ck_assert_int_gt(graph->n_nodes, 100000);
    const char *source = source_of(graph);
    ck_assert_uint_lt(strlen(source), 20 * (size_t)graph->n_nodes);
    assert_reads_back(graph, source);
    psoda_graph_free(graph);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("event functions");
    test_add_loop(suite, emitted_functions_agree_with_the_c_compiler, AUTO_GRAPH,
                  2 * COUNT(models));
    test_add(suite, a_jump_in_a_root_is_an_edge, AUTO_GRAPH);
    test_add(suite, time_in_a_root_leaves_a_model_autonomous, AUTO_GRAPH);
    test_add_loop(suite, written_events_compile_and_read_back, AUTO_GRAPH, 2);
    test_add(suite, an_opaque_model_gives_its_own_source, AUTO_GRAPH);
    test_add_loop(suite, written_source_has_the_values_of_its_graph, AUTO_GRAPH, 3);
    test_add_loop(suite, large_and_deep_graphs_read_back, AUTO_GRAPH, 2);
    return suite;
}
