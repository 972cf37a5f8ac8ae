/* Roots, on_root and observables that are wrong, in source and in graphs. */
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "runtime/compile.h"
#include "state/key.h"
#include "tests/support/harness.h"

#define VALUES(name, body) \
    "void " name "(double t, const double *y, const double *p, double *g) { " body " }\n"
#define ACTION(body) "void on_root(double t, const int *fired, double *y, double *p) { " body " }\n"
#define RATE VALUES("rhs", "g[0] = -y[0];")
#define ROOT VALUES("roots", "g[0] = y[0];")

static const struct {
    const char *source;
    int n_roots, n_observables;
    bool also_if_opaque;
    const char *message;
} refused[] = {
    {RATE, 2, 0, true, "n_roots is 2, but the source does not define void roots("},
    {RATE, 0, 1, true, "n_observables is 1, but the source does not define void observe("},
    {RATE ROOT, 0, 0, true, "defines roots, but n_roots is 0"},
    {"#include \"own.h\"\n" RATE ROOT, 0, 0, true, "defines roots, but n_roots is 0"},
    {RATE VALUES("observe", ""), 0, 0, true, "defines observe, but n_observables is 0"},
    {RATE ACTION(""), 0, 0, true, "defines on_root, but n_roots is 0"},
    {RATE, -1, 0, true, "n_roots is -1"},
    {RATE, 0, PSODA_MAX_OBSERVABLES + 1, true, "n_observables is 100001"},
    {RATE ROOT, 2, 0, false, "model.c:2: roots never sets g[1]; n_roots is 2"},
    {RATE VALUES("observe", "g[1] = 1;"), 0, 1, false, "values[1] is outside values"},
    {RATE VALUES("roots", "((double *)y)[0] = g[0] = 1;") ACTION(""), 1, 0, false, "read-only"},
    {RATE ROOT ACTION("y[0] = fired[1];"), 1, 0, false, "fired[1] is outside fired: n_roots is 1"},
    {RATE ROOT ACTION("p[0] = 1;"), 1, 0, false, "p[0] is outside p: n_params is 0"},
    {RATE ROOT ACTION("static int count; count++;"), 1, 0, false, "count"},
    {RATE ROOT "void on_root(double t, int k, double *y, double *p) {}", 1, 0, false,
     "on_root must be declared void on_root(double t, const int *fired,"},
};

static void assert_mentions(const char *text, const char *part)
{
    ck_assert_msg(text && strstr(text, part), "\"%s\" is not in \"%s\"", part, text);
}

START_TEST(wrong_source_is_refused_by_name)
{
    for (int opaque = 0; opaque < (refused[_i].also_if_opaque ? 2 : 1); opaque++) {
        const psoda_model_options options = {.n_states = 1,
                                             .n_roots = refused[_i].n_roots,
                                             .n_observables = refused[_i].n_observables,
                                             .opaque = opaque};
        psoda_model *model;
        psoda_error error;
        ck_assert_int_ne(psoda_model_from_source(refused[_i].source, &options, &model, &error),
                         PSODA_OK);
        assert_mentions(error.message, refused[_i].message);
    }
}
END_TEST

START_TEST(one_function_outside_the_subset_makes_the_model_opaque)
{
    const psoda_model_options options = {.n_states = 1, .n_roots = 1};
    psoda_model *model;
    ck_assert_int_eq(psoda_model_from_source(RATE ROOT ACTION("while (y[0] > 1) y[0] /= 2;"),
                                             &options, &model, NULL),
                     PSODA_OK);
    const psoda_model_info *info = psoda_model_describe(model);
    assert_mentions(info->opaque_reason, "model.c:3:");
    ck_assert(info->has_on_root && info->n_roots == 1 && !info->has_edges);
    psoda_model_free(model);
}
END_TEST

START_TEST(a_variable_may_be_called_roots)
{
    const char *source = "static void solve(double b, double *roots) { roots[0] = -b; }\n" VALUES(
        "rhs", "double roots[1]; solve(y[0], roots); g[0] = roots[0];");
    psoda_model *model;
    const psoda_model_options options = {.n_states = 1};
    ck_assert_int_eq(psoda_model_from_source(source, &options, &model, NULL), PSODA_OK);
    psoda_model_free(model);
}
END_TEST

/* The reader takes __GNUC__ to be undefined, and so sees this as little as one in a header. */
START_TEST(an_on_root_that_the_reader_cannot_see_is_not_ignored)
{
    const char *source = RATE "#ifdef __GNUC__\n" ACTION("") "#endif\n";
    const psoda_model_options options = {.n_states = 1};
    const unsigned key = PSODA_KEY_LSODA;
    psoda_equations *equations;
    char *unit;
    void *library;
    psoda_error error;
    ck_assert_int_eq(psoda_equations_from_source(source, &options, &equations, NULL), PSODA_OK);
    ck_assert_int_eq(psoda_write_unit(equations, "model", &key, 1, &unit, NULL), PSODA_OK);
    ck_assert_int_eq(psoda_compile_for_cpu(unit, &library, &error), PSODA_BAD_MODEL);
    assert_mentions(error.message, "define on_root in the model's own file");
    free(unit);
    psoda_equations_free(equations);
}
END_TEST

/* Returns what the error must mention. */
static const char *spoil(psoda_graph *graph, int way, psoda_model_options *options)
{
    const psoda_expr y = psoda_graph_state(graph, 0);
    psoda_graph_set_derivative(graph, 0, y);
    if (way == 0) {
        psoda_graph_set_new_state(graph, 0, y);
        return "there is no root";
    }
    psoda_graph_set_root(graph, 0, y);
    const psoda_expr kick = psoda_graph_binary(graph, PSODA_OP_ADD, y, psoda_graph_fired(graph, 0));
    switch (way) {
    case 1:
        return psoda_graph_set_root(graph, 2, y), "root 1 is never set";
    case 2:
        return psoda_graph_set_observable(graph, 1, y), "observable 0 is never set";
    case 3:
        return psoda_graph_set_root(graph, -1, y), "root -1 is out of range";
    case 4:
        return psoda_graph_set_derivative(graph, 0, kick), "derivative 0 depends on";
    case 5:
        return psoda_graph_set_observable(graph, 0, kick), "observable 0 depends on";
    case 6:
        return psoda_graph_set_new_state(graph, 0, psoda_graph_fired(graph, 1)), "for root 1";
    case 7:
        return psoda_graph_set_new_param(graph, 0, y), "p[0] is out of range";
    case 8:
        return psoda_graph_set_root(graph, 0, (psoda_expr){99}), "not made by this graph";
    default:
        options->n_roots = 2;
        return "options has n_roots = 2";
    }
}

START_TEST(wrong_graphs_are_refused_by_name)
{
    psoda_graph *graph;
    psoda_model_options options = {0};
    psoda_model *model;
    char *source = NULL;
    psoda_error error;
    ck_assert_int_eq(psoda_graph_create(1, 0, &graph, NULL), PSODA_OK);
    const char *message = spoil(graph, _i, &options);
    ck_assert_int_ne(psoda_model_from_graph(graph, &options, &model, &error), PSODA_OK);
    assert_mentions(error.message, message);
    ck_assert((psoda_graph_write_source(graph, &source, NULL) == PSODA_OK) ==
              (options.n_roots > 0));
    psoda_source_free(source);
    psoda_graph_free(graph);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("event refusals");
    test_add_loop(suite, wrong_source_is_refused_by_name, AUTO_GRAPH, COUNT(refused));
    test_add(suite, one_function_outside_the_subset_makes_the_model_opaque, AUTO_GRAPH);
    test_add(suite, a_variable_may_be_called_roots, AUTO_GRAPH);
    test_add(suite, an_on_root_that_the_reader_cannot_see_is_not_ignored, AUTO_GRAPH);
    test_add_loop(suite, wrong_graphs_are_refused_by_name, AUTO_GRAPH, 10);
    return suite;
}
