/* The edges that a graph shows, against values worked out by hand and against dense sampling. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/edges.h"
#include "tests/backend/emitted.h"
#include "tests/backend/graphs.h"
#include "tests/support/harness.h"

enum { PARAMS = 3, MOST_LISTED = 8, MOST_EDGES = 20000, SAMPLES = 1500 };

static psoda_graph *graph_of_rate(const char *expression)
{
    char source[1024];
    (void)snprintf(source, sizeof source,
                   "static const double table[] = {3, 1, 4, 1};\n"
                   "void rhs(double t, const double *y, const double *p, double *f)\n"
                   "{ f[0] = %s; }",
                   expression);
    return graph_from_source(source, 1, PARAMS);
}

static bool is_near(double a, double b)
{
    return fabs(a - b) <= 4.0 * DBL_EPSILON * fabs(b);
}

/* ---- By hand. ---- */

static const double usual[PARAMS] = {2.0, 0.25, 5.0};

static const struct {
    const char *expression;
    double from, to;
    int count;
    double edges[MOST_LISTED];
} listed[] = {
    {"t >= p[0] && t < p[0] + p[1]", -1e9, 1e9, 2, {2, 2.25}},
    {"fmod(t - p[2], 24) < 0.5", 5, 54, 5, {5.5, 29, 29.5, 53, 53.5}},
    {"t - 24 * floor(t / 24) < 1", -1, 30, 4, {0, 1, 24, 25}},
    {"fabs(t - 5) < 0.01", 0, 10, 3, {4.99, 5, 5.01}},
    {"(int)(t / 8) % 2", 0, 30, 3, {8, 16, 24}},
    {"table[(int)floor(t)] * y[0]", 0, 4, 3, {1, 2, 3}},
    {"y[0] > 1 && t > 5", 0, 10, 1, {5}},
    {"fmin(fmax(2 * t - 1, 0), p[2])", -9, 9, 2, {0.5, 3}},
    {"copysign(y[0], 3 - t) + fdim(t, 4)", 0, 9, 2, {3, 4}},
    {"round(t) + remainder(t, -4)", 0, 3, 4, {0.5, 1.5, 2, 2.5}},
    {"(float)t > 2.5f", 0, 9, 1, {2.5}},
    {"t > exp(floor(t / 10)) + 9", 1, 19, 2, {10, 9 + M_E}},
    {"fmod(t, INFINITY) > 3", 1, 1e300, 1, {3}},
    {"t < NAN ? y[0] : t > 1", 0, 9, 1, {1}},
    {"t > 1e-30", -1, 1, 1, {1e-30}},
    {"sin(M_PI * t / 12) > 0.5", 0, 27, 3, {2, 10, 26}},
    {"fmax(0, 1 - 2 * cos(M_PI * t / 3))", 0, 8, 3, {1, 5, 7}},
    {"ceil(sin(M_PI * t / 12) / 2)", 1, 40, 3, {12, 24, 36}},
    {"floor(2 * cos(M_PI * t / 6))", 1, 5, 3, {2, 3, 4}},
    {"sin(t) > p[0] || t > 7", 0, 99, 1, {7}},
    {"t * t < 16", -9, 9, 2, {-4, 4}},
    {"fmax(0, 1 - pow((t - p[2]) / p[1], 2))", 0, 9, 2, {4.75, 5.25}},
    {"t * t > -p[0] && t > 7", -9, 9, 1, {7}},
    {"sqrt(t) > p[0] && log(t / 3) < 1", 1, 9, 2, {4, 3 * M_E}},
    {"exp(-pow(t - 5, 2)) > exp(-4)", 0, 9, 2, {3, 7}},
    {"pow(sin(M_PI * t / 12), 2) > 0.25", 1, 23, 4, {2, 10, 14, 22}},
    {"exp(-t) < 1 && fmod(t, 24) < 1", -99, 23, 2, {0, 1}},
    /* A train of pulses that is switched off has no more edges. */
    {"t < 30 && fmod(t, 24) < 1", 0, 1e9, 4, {1, 24, 25, 30}},
    {"(fmod(t, 24) < 1) * (t < 30) * y[0]", 0, 1e9, 4, {1, 24, 25, 30}},
    {"t > 30 || fmod(t, 24) > 1 ? 0 : y[0]", 0, 1e9, 4, {1, 24, 25, 30}},
    {"p[0] > 1 ? t > 3 : floor(1e6 * t)", 0, 1e9, 1, {3}},
};

/* From each edge itself, with no nudge, to the next. */
static void assert_listed(const emitted *code, int row, double direction)
{
    const double end = direction > 0 ? listed[row].to : listed[row].from;
    double t = direction > 0 ? listed[row].from : listed[row].to;
    for (int k = 0; k <= listed[row].count; k++) {
        const double last = t;
        do
            t = code->next_edge(t, direction, usual);
        while (is_near(t, last));
        if (k == listed[row].count) {
            ck_assert_msg(direction * (t - end) >= 0.0 || is_near(t, end),
                          "%s: extra edge at %.17g", listed[row].expression, t);
            return;
        }
        const double expected = listed[row].edges[direction > 0 ? k : listed[row].count - 1 - k];
        ck_assert_msg(is_near(t, expected), "%s: %.17g in place of %.17g, in direction %g",
                      listed[row].expression, t, expected, direction);
    }
}

START_TEST(edges_are_those_worked_out_by_hand)
{
    const emitted code = compile_emitted(graph_of_rate(listed[_i].expression), _i % EMITTED_FORMS);
    ck_assert(code.info.has_edges);
    assert_listed(&code, _i, 1.0);
    assert_listed(&code, _i, -1.0);
}
END_TEST

static const char *const smooth[] = {"sin(t) * y[0]",   "t == 5",         "y[0] > t",
                                     "floor(p[0]) * t", "fabs(y[0]) * t", "0 * (t > 1) + t"};

START_TEST(other_models_have_none)
{
    psoda_graph *graph = graph_of_rate(smooth[_i]);
    psoda_model *model;
    ck_assert_int_eq(psoda_model_from_graph(graph, NULL, &model, NULL), PSODA_OK);
    ck_assert_msg(!psoda_model_describe(model)->has_edges, "%s", smooth[_i]);
    psoda_model_free(model);
    psoda_graph_free(graph);
}
END_TEST

/* Here the model's own floor lags the edge by thousands of ulps of t. */
START_TEST(a_distant_origin_loses_no_pulse)
{
    const emitted code =
        compile_emitted(graph_of_rate("fmod(0.1 * t + 12345.678, 0.07) < 0.01"), STRAIGHT);
    const double direction = _i ? -1.0 : 1.0;
    double t = -350.0 * direction;
    int count = 0;
    while (direction * (t = code.next_edge(t, direction, usual)) < 350.0)
        count++;
    ck_assert_int_eq(count, 2000);
}
END_TEST

START_TEST(a_long_list_of_doses_is_rolled)
{
    const char *source = "void rhs(double t, const double *y, const double *p, double *f)\n"
                         "{ f[0] = -y[0];\n"
                         "  for (int i = 0; i < 2000; i++) f[0] += t >= p[i] && t < p[i] + 0.5; }";
    const emitted code = compile_emitted(graph_from_source(source, 1, 2000), STRAIGHT);
    ck_assert_int_lt(code.statements, 2000);
    double *starts = test_allocate(2000, sizeof *starts);
    for (int i = 0; i < 2000; i++)
        starts[i] = (i * 7) % 2000;
    double t = -1.0;
    for (int k = 0; k < 4000; k++)
        ck_assert((t = code.next_edge(t, 1.0, starts)) == 0.5 * k);
    ck_assert(code.next_edge(t, 1.0, starts) == INFINITY);
}
END_TEST

/* ---- Random piecewise-linear functions. ---- */

#define UNARY(op, a) psoda_graph_unary(graph, op, a)
#define BINARY(op, a, b) psoda_graph_binary(graph, op, a, b)
#define ONE_OF(array) ((array)[draw(COUNT(array))])

static int draw(size_t count)
{
    return (int)test_uniform(0.0, (double)count) % (int)count;
}

static psoda_expr random_fixed(psoda_graph *graph)
{
    if (draw(2))
        return psoda_graph_param(graph, draw(PARAMS));
    return psoda_graph_constant(graph, (draw(2) ? 1.0 : -1.0) * test_uniform(0.5, 3.0));
}

static psoda_expr random_line(psoda_graph *graph, int depth);

static psoda_expr random_step(psoda_graph *graph, int depth)
{
    static const psoda_op roundings[] = {PSODA_OP_FLOOR, PSODA_OP_CEIL, PSODA_OP_TRUNC,
                                         PSODA_OP_ROUND, PSODA_OP_RINT};
    static const psoda_op tests[] = {PSODA_OP_LESS, PSODA_OP_LESS_EQUAL, PSODA_OP_GREATER,
                                     PSODA_OP_GREATER_EQUAL};
    static const psoda_op joins[] = {PSODA_OP_AND, PSODA_OP_OR, PSODA_OP_MULTIPLY, PSODA_OP_EQUAL};
    static const psoda_op waves[] = {PSODA_OP_SIN, PSODA_OP_COS};
    const int kind = draw(depth > 0 ? 5 : 3);
    const psoda_expr a = kind < 3 ? random_line(graph, depth - 1) : random_step(graph, depth - 1);
    if (kind == 0)
        return UNARY(ONE_OF(roundings), a);
    if (kind == 3)
        return UNARY(draw(2) ? PSODA_OP_NOT : PSODA_OP_ATAN, a);
    if (kind == 4) {
        const psoda_expr b = random_step(graph, depth - 1);
        return BINARY(ONE_OF(joins), a, b);
    }
    const psoda_expr fixed = random_fixed(graph);
    if (kind == 1 && draw(2)) {
        const psoda_expr curve = draw(2) ? BINARY(PSODA_OP_MULTIPLY, a, a) : UNARY(PSODA_OP_EXP, a);
        return BINARY(ONE_OF(tests), curve,
                      BINARY(PSODA_OP_MULTIPLY, fixed, psoda_graph_constant(graph, 0.7)));
    }
    if (kind == 1) {
        const psoda_expr wave = BINARY(PSODA_OP_MULTIPLY, UNARY(ONE_OF(waves), a), fixed);
        if (draw(3) == 0)
            return UNARY(ONE_OF(roundings), wave);
        return BINARY(ONE_OF(tests), wave, psoda_graph_constant(graph, 0.7));
    }
    const psoda_expr b = BINARY(PSODA_OP_ADD, random_line(graph, depth - 2), fixed);
    return BINARY(ONE_OF(tests), a, b);
}

static psoda_expr random_line(psoda_graph *graph, int depth)
{
    static const psoda_op with_fixed[] = {PSODA_OP_ADD,  PSODA_OP_MULTIPLY,  PSODA_OP_DIVIDE,
                                          PSODA_OP_FMOD, PSODA_OP_REMAINDER, PSODA_OP_FMIN};
    static const psoda_op with_line[] = {PSODA_OP_ADD,  PSODA_OP_SUBTRACT, PSODA_OP_FMIN,
                                         PSODA_OP_FMAX, PSODA_OP_FDIM,     PSODA_OP_COPYSIGN};
    if (depth <= 0) { /* no two alike, so that rounding decides no comparison */
        const psoda_expr rate = psoda_graph_constant(graph, test_uniform(-1.0, 1.0));
        const psoda_expr start = psoda_graph_constant(graph, test_uniform(-3.0, 3.0));
        return BINARY(PSODA_OP_ADD, BINARY(PSODA_OP_MULTIPLY, rate, psoda_graph_time(graph)),
                      start);
    }
    const int kind = draw(5);
    const psoda_expr a = random_line(graph, depth - 1);
    if (kind == 0)
        return UNARY(draw(2) ? PSODA_OP_FABS : PSODA_OP_NEGATE, a);
    if (kind == 1) {
        const psoda_expr fixed = random_fixed(graph);
        return BINARY(ONE_OF(with_fixed), a, fixed);
    }
    if (kind == 2) {
        const psoda_expr step = random_step(graph, depth - 1);
        return BINARY(draw(2) ? PSODA_OP_MULTIPLY : PSODA_OP_ADD, a, step);
    }
    const psoda_expr b = random_line(graph, depth - 1);
    if (kind == 4)
        return psoda_graph_select(graph, random_step(graph, depth - 1), a, b);
    const psoda_op op = ONE_OF(with_line);
    /* Edges do not follow the sign of a value that stays 0. */
    return BINARY(op, a,
                  op == PSODA_OP_COPYSIGN ? BINARY(PSODA_OP_ADD, b, random_fixed(graph)) : b);
}

static psoda_graph *random_model(void)
{
    psoda_graph *graph = empty_graph(1, PARAMS);
    psoda_graph_set_derivative(graph, 0, random_line(graph, 1 + draw(4)));
    return graph;
}

typedef struct {
    const psoda_graph *model;
    double p[PARAMS];
    psoda_graph *graph;
    int edge;
    double *values;
} walker;

static double rate_at(const walker *walk, double t)
{
    psoda_graph_values(walk->model, t, NULL, walk->p, walk->values);
    return walk->values[walk->model->derivatives[0]];
}

static double interpret_edge(const walker *walk, double t, double direction)
{
    if (!walk->edge)
        return direction * INFINITY;
    for (int i = 1; i < walk->graph->n_nodes; i++) {
        if (walk->graph->nodes[i].op == PSODA_OP_DIRECTION)
            walk->graph->nodes[i].value = direction;
    }
    psoda_graph_values(walk->graph, t, NULL, walk->p, walk->values);
    return walk->values[walk->edge];
}

static void assert_straight(const walker *walk, double from, double to, double span)
{
    const double margin = copysign(1e-10, to - from);
    if (fabs(to - from) < 1e-8)
        return;
    from += margin;
    to -= margin;
    const double first = rate_at(walk, from);
    const double last = rate_at(walk, to);
    const int samples = 3 + (int)(SAMPLES * fabs(to - from) / span);
    for (int k = 1; k < samples; k++) {
        const double share = (double)k / samples;
        const double t = from + share * (to - from);
        if (!(fabs(rate_at(walk, t) - (first + share * (last - first))) <= 1e-9))
            ck_abort_msg("an edge is missed near %.17g, between %.17g and %.17g", t, from, to);
    }
}

/* Returns the number of edges. */
static int walk_edges(const walker *walk, double direction, double nudge, const emitted *code)
{
    const double reach = 10.0;
    int count = 0;
    for (double t = -reach * direction; direction * t < reach; count++) {
        t += direction * nudge * fabs(t);
        const double edge = interpret_edge(walk, t, direction);
        if (!(direction * (edge - t) > 0.0) || count > MOST_EDGES)
            ck_abort_msg("edge %d, after %.17g, is %.17g", count, t, edge);
        if (code && code->next_edge && code->next_edge(t, direction, walk->p) != edge)
            ck_abort_msg("after %.17g, the code and its graph differ", t);
        assert_straight(walk, t, direction * fmin(direction * edge, reach), 2.0 * reach);
        t = edge;
    }
    return count - 1;
}

typedef struct {
    const psoda_graph *model;
    const emitted *code;
    int edges;
} trial;

static void try_model(psoda_arena *arena, void *data)
{
    trial *tried = data;
    walker walk = {.model = tried->model, .graph = psoda_arena_graph(arena, false)};
    for (int i = 0; i < PARAMS; i++)
        walk.p[i] = (draw(2) ? 1.0 : -1.0) * test_uniform(0.5, 3.0);
    walk.edge = psoda_find_edges(arena, walk.model, walk.graph);
    walk.values = PSODA_NEW(arena, double, walk.model->n_nodes + walk.graph->n_nodes);
    const double nudge = draw(2) * 4.0 * DBL_EPSILON;
    tried->edges += walk_edges(&walk, 1.0, nudge, tried->code);
    tried->edges += walk_edges(&walk, -1.0, nudge, tried->code);
}

START_TEST(random_functions_are_straight_between_edges)
{
    const int models = 1000;
    trial tried = {0};
    for (int k = 0; k < models; k++) {
        psoda_graph *model = random_model();
        tried.model = model;
        ck_assert_int_eq(psoda_arena_run(&(psoda_arena){0}, try_model, &tried, NULL), PSODA_OK);
        psoda_graph_free(model);
    }
    /* Edges everywhere would pass too. */
    ck_assert_int_gt(tried.edges, 5L * models);
    ck_assert_int_lt(tried.edges, 50L * models);
}
END_TEST

START_TEST(emitted_code_finds_the_same_edges)
{
    psoda_graph *graph = empty_graph(1, PARAMS);
    psoda_expr sum = random_line(graph, 3);
    for (int k = 0; k < 6; k++)
        sum = BINARY(PSODA_OP_ADD, sum, random_line(graph, 3));
    psoda_graph_set_derivative(graph, 0, sum);
    const emitted code = compile_emitted(graph, _i);
    trial tried = {graph, &code, 0};
    ck_assert(code.next_edge);
    ck_assert_int_eq(psoda_arena_run(&(psoda_arena){0}, try_model, &tried, NULL), PSODA_OK);
    ck_assert_int_gt(tried.edges, 20);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("edges");
    test_add_loop(suite, edges_are_those_worked_out_by_hand, AUTO_GRAPH, COUNT(listed));
    test_add_loop(suite, other_models_have_none, AUTO_GRAPH, COUNT(smooth));
    test_add_loop(suite, a_distant_origin_loses_no_pulse, AUTO_GRAPH, 2);
    test_add(suite, a_long_list_of_doses_is_rolled, AUTO_GRAPH);
    test_add(suite, random_functions_are_straight_between_edges, AUTO_GRAPH);
    test_add_loop(suite, emitted_code_finds_the_same_edges, AUTO_GRAPH, ROLLED + 1);
    return suite;
}
