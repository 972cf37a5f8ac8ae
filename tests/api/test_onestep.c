/* What is particular to the onestep family: switching, interpolation and the traps that a
 * Rosenbrock error estimate can fall into. */
#include "tests/support/models.h"
#include "tests/support/source.h"

/* One for each pair of formulas. */
static const double rtols[] = {1e-4, 1e-8};

/* y[0] follows sin t at the rate p[0] while p[1] <= t < p[2], and otherwise rises by cos t + p[3].
 */
static const test_model forced = {RHS("int held = t >= p[1] && t < p[2];\n"
                                      "f[0] = cos(t) + (held ? p[0] * (sin(t) - y[0]) : p[3]);\n"),
                                  JACOBIAN("int held = t >= p[1] && t < p[2];\n"
                                           "dfdy[0] = held ? -p[0] : 0;\n"
                                           "dfdt[0] = (held ? p[0] * cos(t) : 0) - sin(t);\n"),
                                  {.n_states = 1, .n_params = 4}};

/* The same without t: y[1] is a clock. */
static const test_model clocked = {
    RHS("int held = y[1] >= p[1] && y[1] < p[2];\n"
        "f[0] = cos(y[1]) + (held ? p[0] * (sin(y[1]) - y[0]) : p[3]);\n"
        "f[1] = 1;\n"),
    NULL,
    {.n_states = 2, .n_params = 4, .autonomous = true}};

static test_result solve_one(test_solver solver, const double *y0, const double *p,
                             const double *times, size_t n_times, double rtol, double atol)
{
    const psoda_batch batch = {
        .n_systems = 1, .n_times = n_times, .shared = {.y0 = y0, .params = p, .times = times}};
    const test_result result =
        test_solve(solver, batch, (psoda_options){.rtol = rtol, .atol = atol});
    assert_ending("one system", &result, 0, PSODA_SUCCESS);
    return result;
}

static const double zeros[2] = {0, 0};

/* ---- Switching ---- */

START_TEST(lorenz_and_pleiades_stay_explicit)
{
    const test_model lorenz = {RHS("f[0] = 10 * (y[1] - y[0]);\n"
                                   "f[1] = y[0] * (p[0] - y[2]) - y[1];\n"
                                   "f[2] = y[0] * y[1] - 8.0 / 3 * y[2];\n"),
                               NULL,
                               {.n_states = 3, .n_params = 1}};
    const testset_problem *pleiades = testset_find("PLEI");
    const test_model bodies = model_of_problem(pleiades);
    const test_solver solvers[] = {test_open(&lorenz), test_open(&bodies)};
    for (int digits = 3; digits <= 10; digits++) {
        const double tolerance = pow(10, -digits);
        const test_result chaos = solve_one(solvers[0], (double[]){1, 0, 0}, (double[]){28},
                                            (double[]){200}, 1, tolerance, tolerance);
        ck_assert_uint_eq(chaos.outcomes->switches, 0);
        if (digits > 3) { /* the standard pair would be one more large kernel to compile */
            const test_result orbits = solve_one(solvers[1], pleiades->y0, pleiades->params,
                                                 &pleiades->t_end, 1, tolerance, tolerance);
            ck_assert_uint_eq(orbits.outcomes->switches, 0);
        }
    }
}
END_TEST

START_TEST(robertson_switches_once_and_early)
{
    const test_model model = model_robertson();
    const test_result result =
        solve_one(test_open(&model), (double[]){1, 0, 0}, (double[]){0.04, 3e7, 1e4},
                  (double[]){1e5}, 1, rtols[_i], 1e-4 * rtols[_i]);
    const psoda_outcome *outcome = result.outcomes;
    ck_assert_uint_eq(outcome->switches, 1);
    ck_assert(outcome->stiff);
    /* Only Rosenbrock attempts take a Jacobian. */
    ck_assert_uint_lt(outcome->steps + outcome->rejections - outcome->jacobians, 40);
}
END_TEST

/* The solution is on its slow course and would allow long steps, so only the probe can tell. */
START_TEST(stiff_start_takes_no_explicit_step)
{
    const test_result result =
        solve_one(test_open(&clocked), (double[]){1e-9, 0}, (double[]){1e7, -1, 100, 0},
                  (double[]){10}, 1, rtols[_i], rtols[_i]);
    ck_assert_uint_eq(result.outcomes->switches, 1);
    ck_assert_uint_ge(result.outcomes->jacobians, result.outcomes->steps);
}
END_TEST

START_TEST(switches_there_and_back)
{
    const double end = 5000;
    const test_result result = solve_one(test_open(&forced), zeros, (double[]){1e6, 1, 5, 0}, &end,
                                         1, rtols[_i], rtols[_i]);
    const psoda_outcome *outcome = result.outcomes;
    ck_assert_uint_eq(outcome->switches, 2);
    ck_assert(!outcome->stiff);
    ck_assert_uint_lt(outcome->jacobians, outcome->steps / 2);
    assert_row("there and back", &result, 0, 0, (double[]){sin(end)},
               (test_margin){0, 300 * rtols[_i]});
}
END_TEST

/* y[1] stays at zero, where the slope of its root is infinite. */
START_TEST(jacobian_that_is_not_finite_leaves_it_to_the_explicit_formula)
{
    const test_model model = {RHS("f[0] = p[0] * (1 - y[0]) + sqrt(y[1]);\nf[1] = -y[1];\n"),
                              NULL,
                              {.n_states = 2, .n_params = 1}};
    const test_result result =
        solve_one(test_open(&model), zeros, (double[]){1e3}, (double[]){10}, 1, 1e-6, 1e-9);
    assert_row("root of zero", &result, 0, 0, (double[]){1, 0}, (test_margin){0, 1e-5});
}
END_TEST

/* ---- Interpolation ---- */

/* In tolerances, for results that hold the times one after another, in one system or in many. */
static double largest_error_from_sine(const test_result *result, const double *times, double rtol)
{
    double largest = 0;
    for (size_t k = 0; k < result->n_systems * result->n_times; k++) {
        const double wanted = sin(times[k]);
        largest =
            fmax(largest, fabs(result->y[k * result->n_states] - wanted) / (fabs(wanted) + 1));
    }
    return largest / rtol;
}

/* At the high rates a step's end is all but exact, however long the step. */
START_TEST(outputs_are_as_accurate_as_step_ends_at_any_stiffness)
{
    enum { ENDS = 500 };
    const double rtol = rtols[_i];
    const test_solver solver = test_open(&clocked);
    const double *ends = test_even_times(0, 20, ENDS);
    const size_t counts[] = {7, 60, 3000};
    for (int decade = -1; decade <= 9; decade++) {
        const double p[] = {pow(10, decade), -1, 100, 0};
        const psoda_batch batch = {.n_systems = ENDS,
                                   .n_times = 1,
                                   .shared = {.y0 = zeros, .params = p},
                                   .per_system = {.times = ends}};
        const test_result landed =
            test_solve(solver, batch, (psoda_options){.rtol = rtol, .atol = rtol});
        const double at_ends = largest_error_from_sine(&landed, ends, rtol);
        for (size_t c = 0; c < COUNT(counts); c++) {
            const double *times = test_even_times(0, 20, counts[c]);
            const test_result result = solve_one(solver, zeros, p, times, counts[c], rtol, rtol);
            const double error = largest_error_from_sine(&result, times, rtol);
            ck_assert_msg(error < fmax(0.6, 2.5 * at_ends),
                          "rate 1e%d, %zu outputs: %.2f tolerances, and %.2f at ends", decade,
                          counts[c], error, at_ends);
        }
    }
}
END_TEST

START_TEST(outputs_cost_few_steps)
{
    const test_solver solver = test_open(&clocked);
    const double p[] = {1e9, -1, 1000, 0};
    const test_result dense =
        solve_one(solver, zeros, p, test_even_times(0, 20, 20000), 20000, rtols[_i], rtols[_i]);
    ck_assert_uint_lt(dense.outcomes->steps + dense.outcomes->rejections, 1000);
    /* These are too far apart for the interpolant, which must not be tried at each. */
    const test_result sparse =
        solve_one(solver, zeros, p, test_even_times(0, 100, 100), 100, rtols[_i], rtols[_i]);
    ck_assert_uint_lt(sparse.outcomes->steps + sparse.outcomes->rejections, 200);
}
END_TEST

/* ---- Damping that goes within a step ---- */

static void assert_release_is_seen(const test_model *model, double rtol)
{
    const test_solver solver = test_open(model);
    for (int trial = 0; trial < 40; trial++) {
        const double release = test_uniform(1, 9);
        const double end = 10;
        const double p[] = {test_log_uniform(1e3, 1e12), -1, release, 1};
        const test_result result = solve_one(solver, zeros, p, &end, 1, rtol, rtol);
        assert_row("release", &result, 0, 0, (double[]){sin(end) + end - release, end},
                   (test_margin){30 * rtol, 30 * rtol});
    }
}

START_TEST(stiffness_that_ends_at_a_time)
{
    assert_release_is_seen(&forced, rtols[_i]);
}
END_TEST

START_TEST(stiffness_that_ends_at_a_state)
{
    assert_release_is_seen(&clocked, rtols[_i]);
}
END_TEST

/* A is fed at unit rate and consumed at once until B runs out. The branch with B < 0 and A near 0
 * also satisfies every stage's equation. */
START_TEST(reactant_that_runs_out)
{
    const test_model model = {
        RHS("double rate = p[0] * y[0] * y[1];\nf[0] = 1 - rate;\nf[1] = -rate;\n"),
        NULL,
        {.n_states = 2, .n_params = 1}};
    const test_solver solver = test_open(&model);
    for (int trial = 0; trial < 40; trial++) {
        const double stock = test_uniform(1, 9);
        const test_result result =
            solve_one(solver, (double[]){0, stock}, (double[]){test_log_uniform(1e3, 1e12)},
                      (double[]){10}, 1, rtols[_i], 1e-3 * rtols[_i]);
        assert_row("titration", &result, 0, 0, (double[]){10 - stock, 0},
                   (test_margin){rtols[_i], rtols[_i]});
    }
}
END_TEST

/* With these rates an unstable first step has an error estimate near zero. */
START_TEST(unstable_step_is_not_taken_by_chance)
{
    const test_model model = model_robertson();
    const psoda_batch batch = {
        .n_systems = 1,
        .n_times = 1,
        .shared = {.y0 = (double[]){1, 0, 0},
                   .params =
                       (double[]){0.032623532009412315, 45966613.340093143, 4993.2157212772881},
                   .times = (double[]){1e5}}};
    const test_result result =
        test_solve(test_open(&model), batch, (psoda_options){.rtol = 1e-4, .atol = 1e-8});
    assert_ending("robertson", &result, 0, PSODA_SUCCESS);
}
END_TEST

Suite *test_suite(void)
{
    const size_t pairs = COUNT(rtols);
    const unsigned both_forms = ONESTEP_GRAPH | ONESTEP_SUPPLIED;
    Suite *suite = test_create_suite("onestep");
    test_add(suite, lorenz_and_pleiades_stay_explicit, ONESTEP_GRAPH);
    test_add_loop(suite, robertson_switches_once_and_early, ONESTEP_GRAPH, pairs);
    test_add_loop(suite, stiff_start_takes_no_explicit_step, ONESTEP_GRAPH, pairs);
    test_add_loop(suite, switches_there_and_back, both_forms, pairs);
    test_add(suite, jacobian_that_is_not_finite_leaves_it_to_the_explicit_formula, ONESTEP_GRAPH);
    test_add_loop(suite, outputs_are_as_accurate_as_step_ends_at_any_stiffness, ONESTEP_GRAPH,
                  pairs);
    test_add_loop(suite, outputs_cost_few_steps, ONESTEP_GRAPH, pairs);
    test_add_loop(suite, stiffness_that_ends_at_a_time, both_forms, pairs);
    test_add_loop(suite, stiffness_that_ends_at_a_state, ONESTEP_GRAPH, pairs);
    test_add(suite, unstable_step_is_not_taken_by_chance, ONESTEP_GRAPH);
    test_add_loop(suite, reactant_that_runs_out, ONESTEP_GRAPH, pairs);
    return suite;
}
