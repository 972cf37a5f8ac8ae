/* Generated models on the run's device: its own arithmetic, and large rolled code. */
#include <float.h>

#include "tests/backend/graphs.h"
#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { RESULTS = 4, STATES = 2 + RESULTS, PARAMS = 2 * RESULTS + 1 };

/* y[0] and y[1] stay fixed. Each other state grows at the rate by which a result misses C's, in
 * ulps. A comparison would switch the fast arithmetic off, so infinities are clamped instead, in
 * two ways that send NaN to opposite ends. */
static const test_model arithmetic = {
    .rhs = "static double low(double x) { return fmin(fmax(x, -1.79e308), 1.79e308); }\n"
           "static double high(double x) { return fmax(fmin(x, 1.79e308), -1.79e308); }\n" RHS(
               "const double a = y[0], b = y[1] * p[8];\n"
               "const double got[] = {a / b, 1 / b, 1 / sqrt(b), 1 / (b * sqrt(b))};\n"
               "f[0] = f[1] = 0;\n"
               "for (int k = 0; k < 4; k++) {\n"
               "    const double miss = fmax(fabs(low(got[k]) - low(p[k])),\n"
               "                             fabs(high(got[k]) - high(p[k])));\n"
               "    f[2 + k] = fmin(miss * p[4 + k] * p[4 + k], 1000);\n"
               "}\n"),
    .options = {.n_states = STATES, .n_params = PARAMS}};

static void set_up_division(double a, double b, double *y0, double *params)
{
    /* Documented: this one divisor acts as zero where it is subnormal. */
    if (b > 1e-217 && b < 1e-205)
        b = 1.0;
    const double wanted[] = {a / b, 1 / b, 1 / sqrt(b), (double)(1 / (b * sqrtl(b)))};
    y0[0] = a;
    y0[1] = fabs(b);
    params[PARAMS - 1] = copysign(1.0, b); /* a state would lose the sign of a zero */
    for (int k = 0; k < RESULTS; k++) {
        const double size = isfinite(wanted[k]) ? fabs(wanted[k]) : 1.0;
        /* In C, b sqrt(b) overflows just before its inverse would be too small to hold. */
        const double ulp = fmax(size * DBL_EPSILON, k == 3 ? DBL_MIN : DBL_TRUE_MIN);
        params[k] = wanted[k];
        params[RESULTS + k] = 1.0 / sqrt(ulp);
    }
}

START_TEST(division_is_within_a_few_ulps_over_the_whole_range)
{
    static const double ends[] = {0.0, -0.0, DBL_TRUE_MIN, 1e-310, -DBL_MIN, 1e-300,
                                  1.0, -3.0, 1e300,        1e308,  -1.7e308};
    const size_t n_ends = COUNT(ends);
    const size_t count = 4000;
    double *y0 = test_allocate(count * STATES, sizeof *y0);
    double *params = test_allocate(count * PARAMS, sizeof *params);
    for (size_t i = 0; i < count; i++) {
        const bool at_ends = i < n_ends * n_ends;
        const double a = at_ends ? ends[i / n_ends] : exp2(test_uniform(-1074, 1023));
        const double b = at_ends ? ends[i % n_ends] : exp2(test_uniform(-1074, 1023));
        set_up_division(a, b, &y0[i * STATES], &params[i * PARAMS]);
    }
    const psoda_batch batch = {.n_systems = count,
                               .n_times = 1,
                               .shared.times = (const double[]){1.0},
                               .per_system = {.y0 = y0, .params = params}};
    const test_result result = test_solve(test_open(&arithmetic), batch, (psoda_options){0});
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < RESULTS; k++) {
            const double ulps = test_row(&result, i, 0)[2 + k];
            if (!(ulps <= 3.0))
                ck_abort_msg("result %d for a = %a, |b| = %a is off by %g ulps", k, y0[i * STATES],
                             y0[i * STATES + 1], ulps);
        }
    }
}
END_TEST

/* The state cannot be infinite, so the divisor overflows inside the model. */
START_TEST(an_infinite_divisor_gives_zero)
{
    const test_model model = {
        .rhs = RHS("const double b = exp(y[0]);\n"
                   "f[0] = 0;\n"
                   "f[1] = 1 + y[0] / b + 1 / b + 1 / sqrt(b) + 1 / (b * sqrt(b));\n"),
        .options = {.n_states = 2}};
    const psoda_batch batch = {
        .n_systems = 1,
        .n_times = 1,
        .shared = {.y0 = (const double[]){1000.0, 0.0}, .times = (const double[]){1.0}}};
    const test_result result = test_solve(test_open(&model), batch, (psoda_options){0});
    assert_row("infinite divisor", &result, 0, 0, (const double[]){1000.0, 1.0},
               (test_margin){1e-12, 0.0});
}
END_TEST

static void free_model(void *model)
{
    psoda_model_free(model);
}

/* Solves two like systems to t = 1, and frees the graph. */
static test_result solve_graph(psoda_graph *graph, const double *y0, const double *params)
{
    const psoda_model_options options = {.storage = test_storage()};
    psoda_model *model;
    psoda_error error;
    ck_assert_msg(psoda_model_from_graph(graph, &options, &model, &error) == PSODA_OK, "%s",
                  error.message);
    psoda_graph_free(graph);
    test_defer(free_model, model);
    const psoda_batch batch = {
        .n_systems = 2,
        .n_times = 1,
        .shared = {.y0 = y0, .params = params, .times = (const double[]){1.0}}};
    const test_result result =
        test_solve(test_open_on(model, (psoda_solver_options){0}), batch, (psoda_options){0});
    assert_ending("large model", &result, 1, PSODA_SUCCESS);
    return result;
}

START_TEST(heat_equation_with_2000_states)
{
    const int n = 2000;
    const double diffusivity = 1e5;
    const double angle = M_PI / (n + 1);
    const double decay = exp(-4.0 * diffusivity * pow(sin(angle / 2.0), 2));
    double *y0 = test_allocate((size_t)n, sizeof *y0);
    double *wanted = test_allocate((size_t)n, sizeof *wanted);
    for (int i = 0; i < n; i++) {
        /* The rough part dies at once. */
        y0[i] = sin(angle * (i + 1)) + sin(700 * angle * (i + 1));
        wanted[i] = decay * sin(angle * (i + 1));
    }
    const test_result result = solve_graph(heat_graph(n), y0, &diffusivity);
    assert_row("heat", &result, 1, 0, wanted, (test_margin){1e-4, 1e-7});
}
END_TEST

/* A reference for the network: the classical Runge-Kutta method on the interpreter. */
static void integrate_interpreted(const psoda_graph *graph, const double *params, double *y)
{
    static const double offsets[] = {0.5, 0.5, 1.0, 0.0};
    static const double weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
    const size_t n = (size_t)graph->n_states;
    const int steps = 400;
    double *start = test_allocate(n, sizeof *y);
    double *stage = test_allocate(n, sizeof *y);
    double *f = test_allocate(n, sizeof *y);
    for (int step = 0; step < steps; step++) {
        for (size_t i = 0; i < n; i++)
            start[i] = stage[i] = y[i];
        for (size_t k = 0; k < COUNT(weights); k++) {
            ck_assert(psoda_graph_evaluate(graph, 0.0, stage, params, f));
            for (size_t i = 0; i < n; i++) {
                y[i] += weights[k] * f[i] / steps;
                stage[i] = start[i] + offsets[k] * f[i] / steps;
            }
        }
    }
}

START_TEST(reaction_network_with_2000_states)
{
    const size_t n = 2000;
    psoda_graph *graph = network_graph((int)n);
    double *params = test_allocate(3 * n, sizeof *params);
    double *y0 = test_allocate(n, sizeof *y0);
    double *wanted = test_allocate(n, sizeof *wanted);
    for (size_t i = 0; i < 3 * n; i++)
        params[i] = test_log_uniform(0.1, 100.0);
    for (size_t i = 0; i < n; i++)
        wanted[i] = y0[i] = test_uniform(0.0, 1e-4);
    integrate_interpreted(graph, params, wanted);
    const test_result result = solve_graph(graph, y0, params);
    assert_row("network", &result, 1, 0, wanted, (test_margin){1e-4, 1e-7});
}
END_TEST

START_TEST(a_jacobian_too_large_to_derive)
{
    const size_t n = 1100;
    double *y0 = test_allocate(n, sizeof *y0);
    double *wanted = test_allocate(n, sizeof *wanted);
    for (size_t i = 0; i < n; i++) {
        /* The sum s obeys s' = s^2, and so falls from -1 to -1/2. */
        y0[i] = -1.0 / (double)n;
        wanted[i] = y0[i] / 2.0;
    }
    const test_result result = solve_graph(mean_field_graph((int)n, true), y0, NULL);
    assert_row("mean field", &result, 1, 0, wanted, (test_margin){1e-4, 0.0});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("graph models");
    test_add(suite, division_is_within_a_few_ulps_over_the_whole_range, LSODA_GRAPH);
    test_add(suite, an_infinite_divisor_gives_zero, LSODA_GRAPH);
    /* No GPU has the local memory for these, and the library says so. */
    if (test_on_gpu() && test_storage() == PSODA_STORAGE_LOCAL)
        return suite;
    test_add(suite, heat_equation_with_2000_states, LSODA_GRAPH | ONESTEP_GRAPH);
    test_add(suite, reaction_network_with_2000_states, LSODA_GRAPH | ONESTEP_GRAPH);
    test_add(suite, a_jacobian_too_large_to_derive, AUTO_GRAPH);
    return suite;
}
