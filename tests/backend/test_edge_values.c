/* Values and derivatives where a careless rewrite would go wrong. */
#include <stdio.h>
#include <string.h>

#include "tests/backend/emitted.h"
#include "tests/backend/graphs.h"
#include "tests/support/harness.h"

typedef struct {
    const char *expression; /* in x, a state, and k, a parameter */
    double x, k;
    double slope; /* NaN where any finite number will do, infinite where it is not looked at */
} edge;

#define ANY_FINITE NAN
#define UNCHECKED INFINITY

static const edge edges[] = {
    /* Smooth points. */
    {"pow(x, 2)", 0, 0, 0},
    {"pow(x, 2)", -3, 0, -6},
    {"pow(x, -3)", -2, 0, -0.1875},
    {"pow(x, 0)", 0, 0, 0},
    {"pow(x, 1.5)", 0, 0, 0},
    {"pow(x, 2.7)", 0, 0, 0},
    {"pow(x, 20)", -1, 0, -20},
    {"pow(x, k)", 0, 1, 1},
    {"pow(x, k)", 0, 2, 0},
    {"pow(x, k)", 0, 0, 0},
    {"pow(x, k)", -2, 3, 12},
    {"pow(k, x)", 2, 0, 0},
    {"pow(2, x)", 0, 0, M_LN2},
    {"x + pow(x, k) / (1 + pow(x, k))", 0, 2.5, 1},
    {"x + x * sqrt(x)", 0, 0, 1},
    {"x + x * fabs(x)", 0, 0, 1},
    {"x + x * hypot(x, k)", 0, 0, 1},
    {"x + 1 / (1 + exp(x))", 1000, 0, 1},
    {"x + 1 / (1 + exp(k * x))", 7.09, 100, 1},
    {"x + exp(-1 / (x * x))", 0, 0, 1},
    {"x + tanh(1 / k * x)", 1, 0, 1},
    {"lgamma(x)", -0.5, 0, 0.03648997397857652},
    {"lgamma(x)", 1, 0, -0.5772156649015329},
    {"copysign(x, k)", -2, -1, 1},
    {"(float)x", 0.1, 0, 1},
    /* The branch not taken. */
    {"x > 0 ? sqrt(x) : 2 * x", -1, 0, 2},
    {"x > 0 ? x * log(x) : 2 * x", 0, 0, 2},
    {"x != 0 ? sin(x) / x : 1 + x", 0, 0, 1},
    {"k > 0 ? x / k : 3 * x", 1, 0, 3},
    {"x < 700 ? exp(x) * exp(x) : 5 * x", 800, 0, 5},
    {"fmin(2 * x, k * x)", 1, INFINITY, 2},
    {"fmax(sqrt(x), 2 * x)", -1, 0, 2},
    {"fmin(2 * x, log(x))", -1, 0, 2},
    {"x + sqrt(fmax(x, 0))", -1, 0, 1},
    /* Infinite slopes. */
    {"sqrt(x)", 0, 0, ANY_FINITE},
    {"cbrt(x)", 0, 0, ANY_FINITE},
    {"pow(x, k)", 0, 0.3, ANY_FINITE},
    {"asin(x) + acos(-x) + acosh(x)", 1, 0, ANY_FINITE},
    {"atan2(x, k)", 0, 0, ANY_FINITE},
    {"1e10 * (x / (x + k))", 1e-305, 1e-305, ANY_FINITE},
    /* Division at the ends of the range, and the sign of a zero divisor. */
    {"x / (x + k)", 1e-320, 3e-320, ANY_FINITE},
    {"x / k", 1, 0, UNCHECKED},
    {"x / k", 1, INFINITY, 0},
    {"x / 1e-320", 1e-320, 0, UNCHECKED},
    {"0 / x", 0, 0, UNCHECKED},
    {"(k - x) + exp(-1 / (x - k))", 1, 1, -1},
    {"1 / (-x - k)", 1, -1, UNCHECKED},
    {"1 / (0 + x)", -0.0, 0, UNCHECKED},
    {"1 / (x * sqrt(x))", 0, 0, UNCHECKED},
    {"pow(x, -0.5)", 1e-320, 0, UNCHECKED},
    /* An ulp before a jump. */
    {"floor(x / 49)", 49, 0, 0},
    {"(int)(x / k)", 49, 49, 0},
    {"x / k >= 1", 49, 49, 0},
    {"x * x - k == 0", 0.1, 0.1 * 0.1, 0},
    /* NaN stays visible. */
    {"x + 0 * sqrt(x)", -1, 0, UNCHECKED},
    {"log(x) - log(x)", -1, 0, UNCHECKED},
    {"x > 0 ? NAN : -INFINITY", 1, 0, 0},
    {"x > 0 ? NAN : -INFINITY", -1, 0, 0},
};

enum { N_EDGES = COUNT(edges) };

static psoda_graph *graph_of_edges(void)
{
    static char source[200 * N_EDGES];
    char *end =
        stpcpy(source, "void rhs(double t, const double *y, const double *p, double *f) {\n");
    for (int i = 0; i < N_EDGES; i++)
        end += sprintf(end, "{ double x = y[%d], k = p[%d]; f[%d] = %s; }\n", i, i, i,
                       edges[i].expression);
    memcpy(end, "}\n", sizeof "}\n");
    return graph_from_source(source, N_EDGES, N_EDGES);
}

static bool is_close(double got, double wanted)
{
    if (!isfinite(wanted))
        return got == wanted || (isnan(got) && isnan(wanted));
    return fabs(got - wanted) <= 1e-13 * fabs(wanted);
}

START_TEST(edge_values)
{
    const emitted code = compile_emitted(graph_of_edges(), _i);
    double y[N_EDGES];
    double p[N_EDGES];
    double wanted[N_EDGES];
    for (int i = 0; i < N_EDGES; i++) {
        y[i] = edges[i].x;
        p[i] = edges[i].k;
    }
    run_emitted(&code, 0.0, y, p);
    ck_assert(psoda_graph_evaluate(code.graph, 0.0, y, p, wanted));
    for (int i = 0; i < N_EDGES; i++) {
        const edge *at = &edges[i];
        const double slope = code.dfdy[i * N_EDGES + i];
        ck_assert_msg(is_close(code.f[i], wanted[i]), "%s at %g is %g, not %g", at->expression,
                      at->x, code.f[i], wanted[i]);
        if (!isinf(at->slope))
            ck_assert_msg(isnan(at->slope) ? isfinite(slope) : is_close(slope, at->slope),
                          "%s at %g has the slope %.17g", at->expression, at->x, slope);
    }
}
END_TEST

/* Fusing a flux into one of its sums alone would create matter at a fast equilibrium. */
START_TEST(opposite_fluxes_cancel_exactly)
{
    const emitted code = compile_emitted(
        graph_from_source("void rhs(double t, const double *y, const double *p, double *f) {"
                          "  double forward = p[0] * y[0], backward = p[1] * y[1];"
                          "  f[0] = -forward + backward;"
                          "  f[1] = forward - backward; }",
                          2, 2),
        _i);
    for (int point = 0; point < 20; point++) {
        const double p[] = {test_uniform(1e9, 2e9), test_uniform(1e9, 2e9)};
        run_emitted(&code, 0.0, (const double[]){1.0 / p[0], 1.0 / p[1]}, p);
        ck_assert(code.f[0] == -code.f[1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("edge values");
    test_add_loop(suite, edge_values, AUTO_GRAPH, EMITTED_FORMS);
    test_add_loop(suite, opposite_fluxes_cancel_exactly, AUTO_GRAPH, 2);
    return suite;
}
