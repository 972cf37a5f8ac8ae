/* States that may not go below zero, in models whose sum is conserved. */
#include "tests/support/events.h"

enum { SYSTEMS = 256, STATES = 3 };

/* Robertson's reactions, saturating uptake, and a flow that is a power of the amount. */
typedef struct {
    double slow, back, fast, uptake, half, flow, power;
} constants;

static const test_model reactions = {
    .rhs = RHS("double v = p[0]*y[0] - p[1]*y[1]*y[2] + p[3]*y[0]/(p[4] + y[0]);\n"
               "if (p[5] > 0) v += p[5]*pow(y[0], p[6]);\n"
               "f[0] = -v; f[1] = v - p[2]*y[1]*y[1]; f[2] = p[2]*y[1]*y[1];\n"),
    .options = {.n_states = STATES, .n_params = 7}};

static const psoda_options tolerances[] = {{.rtol = 1e-5, .atol = 1e-7},
                                           {.rtol = 1e-6, .atol = 1e-9},
                                           {.rtol = 1e-3, .atol = 1e-5},
                                           {.rtol = 1e-9, .atol = 1e-12}};

static test_result solve(const constants *p, const double *times, size_t n_times,
                         psoda_options options)
{
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = n_times,
                               .shared = {.y0 = (double[]){1, 0, 0}, .times = times},
                               .per_system = {.params = &p->slow}};
    options.nonnegative = (int[]){0, 1, 2};
    options.n_nonnegative = STATES;
    return test_solve(test_open(&reactions), batch, options);
}

static void assert_conserved(const test_result *result, double atol)
{
    for (size_t i = 0; i < SYSTEMS; i++) {
        assert_ending("conserved", result, i, PSODA_SUCCESS);
        for (size_t time = 0; time < result->n_times; time++) {
            const double *y = test_row(result, i, time);
            assert_close("below zero", i, fmin(fmin(y[0], y[1]), fmin(y[2], 0)), 0, 0);
            assert_close("sum", i, y[0] + y[1] + y[2], 1, 10 * atol);
        }
        if (result->outcomes[i].steps > 10000)
            ck_abort_msg("system %zu took %u steps", i, result->outcomes[i].steps);
    }
}

START_TEST(long_tail_does_not_run_away)
{
    constants p[SYSTEMS] = {{0.5, 1e4, 2e7, .half = 1}};
    for (int i = 1; i < SYSTEMS; i++)
        p[i] = (constants){test_log_uniform(0.01, 10), test_log_uniform(1e3, 1e5),
                           test_log_uniform(1e6, 1e8), .half = 1};
    const psoda_options options = tolerances[_i];
    const test_result result = solve(p, (double[]){1, 1e3, 1e6, 1e9, 1e12, 1e14}, 6, options);
    assert_conserved(&result, options.atol);
    const test_margin margin = {100 * options.rtol, 50 * options.atol};
    assert_row("tail", &result, 0, 1, (double[]){0.017439529193, 8.858567659e-7, 0.98255958495},
               margin);
    for (int i = 0; i < SYSTEMS; i++) {
        const double left = pow(p[i].back / p[i].slow, 2) / (p[i].fast * 1e14);
        assert_row("tail", &result, i, 5, (double[]){left, 0, 1 - left}, margin);
    }
}
END_TEST

START_TEST(saturated_uptake_stops_at_zero)
{
    constants p[SYSTEMS] = {{.uptake = 1, .half = 1e-7}};
    for (int i = 1; i < SYSTEMS; i++)
        p[i] = (constants){.uptake = test_uniform(0.6, 1.5), .half = test_log_uniform(1e-14, 1e-4)};
    const psoda_options options = tolerances[_i];
    const test_result result = solve(p, (double[]){0.5, 2, 5, 1e6}, 4, options);
    assert_conserved(&result, options.atol);
    const test_margin margin = {10 * options.rtol, 10 * options.atol};
    assert_row("half", &result, 0, 0, (double[]){0.5000000693147042, 0.4999999306852958, 0},
               margin);
    for (int i = 0; i < SYSTEMS; i++)
        assert_row("used up", &result, i, 1, (double[]){0, 1, 0}, margin);
}
END_TEST

START_TEST(tank_runs_dry_and_stays_dry)
{
    constants p[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        p[i] = (constants){
            .half = 1, .flow = test_uniform(1, 1.9), .power = i % 2 ? 0.5 : test_uniform(0.1, 0.8)};
    const psoda_options options = tolerances[_i];
    const test_result result = solve(p, (double[]){0.5, 10, 1e4}, 3, options);
    assert_conserved(&result, options.atol);
    const test_margin margin = {0, 30 * options.rtol};
    for (int i = 0; i < SYSTEMS; i++) {
        const double left = pow(1 - 0.5 * p[i].flow * (1 - p[i].power), 1 / (1 - p[i].power));
        assert_row("draining", &result, i, 0, (double[]){left, 1 - left, 0}, margin);
        assert_row("dry", &result, i, 1, (double[]){0, 1, 0}, margin);
    }
}
END_TEST

/* An enzyme that binds at once sits at zero, where clipping hides how stiff it is. */
START_TEST(fast_binding_is_found_stiff)
{
    const test_model enzyme = {
        .rhs = RHS("double bound = p[0]*y[0]*y[1], freed = p[1]*y[2]/(p[2] + y[2]);\n"
                   "f[0] = -bound; f[1] = freed - bound; f[2] = bound - freed; f[3] = freed;\n"),
        .options = {.n_states = 4, .n_params = 3}};
    enum { MANY = 500 };
    double p[MANY][3];
    for (int i = 0; i < MANY; i++) {
        p[i][0] = test_log_uniform(1e5, 1e9);
        p[i][1] = test_log_uniform(0.1, 1e3);
        p[i][2] = test_log_uniform(1e-5, 1e-2);
    }
    const psoda_batch batch = {.n_systems = MANY,
                               .n_times = 1,
                               .shared = {.y0 = (double[]){1, 0.1, 0, 0}, .times = (double[]){1e8}},
                               .per_system = {.params = p[0]}};
    const psoda_options options = {
        .rtol = 1e-3, .atol = 1e-6, .nonnegative = (int[]){0, 1, 2, 3}, .n_nonnegative = 4};
    const test_result result = test_solve(test_open(&enzyme), batch, options);
    for (int i = 0; i < MANY; i++) {
        assert_ending("enzyme", &result, i, PSODA_SUCCESS);
        assert_row("enzyme", &result, i, 0, (double[]){0, 0.1, 0, 1}, (test_margin){0, 1e-5});
    }
}
END_TEST

START_TEST(model_that_overdraws_a_state_fails)
{
    constants p[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        p[i] = (constants){.half = 1, .flow = test_log_uniform(0.2, 1e3)};
    const test_result result = solve(p, (double[]){10}, 1, tolerances[_i]);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("overdrawn", &result, i, PSODA_NEGATIVE_STATE);
        assert_close("when", i, result.outcomes[i].t_reached * p[i].flow, 1, 1e-3);
        ck_assert_uint_lt(result.outcomes[i].steps, 3000);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("nonnegative");
    test_add_loop(suite, long_tail_does_not_run_away, EVENT_VARIANTS, COUNT(tolerances));
    test_add_loop(suite, saturated_uptake_stops_at_zero, EVENT_VARIANTS, COUNT(tolerances));
    test_add_loop(suite, tank_runs_dry_and_stays_dry, EVENT_VARIANTS, COUNT(tolerances));
    test_add_loop(suite, model_that_overdraws_a_state_fails, EVENT_VARIANTS, COUNT(tolerances));
    test_add(suite, fast_binding_is_found_stiff, EVENT_VARIANTS);
    return suite;
}
