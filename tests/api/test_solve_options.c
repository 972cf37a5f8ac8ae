/* Each field of psoda_options does what it says, and zero gives the stated default. */
#include "tests/support/models.h"
#include "tests/support/small.h"

static const test_margin default_margin = {1e-4, 1e-5};

/* Forwards for a sign of 1, backwards for -1. */
static small_problem oscillation(double sign)
{
    return (small_problem){OSCILLATOR, .p = {1},     .y0 = {1, 0},
                           .t0 = 1,    .n_times = 2, .times = {1 + 4 * sign, 1 + 10 * sign}};
}

static double direction(int iteration)
{
    return iteration ? -1 : 1;
}

START_TEST(zero_means_the_default)
{
    const test_model model = model_van_der_pol();
    const test_solver solver = test_open(&model);
    const psoda_batch batch = sweep_van_der_pol(20);
    const psoda_options stated = {.rtol = 1e-6,
                                  .atol = 1e-9,
                                  .max_adams_order = 12,
                                  .max_bdf_order = 5,
                                  .max_steps = 1000000};
    const psoda_options tolerances_only = {.rtol = 1e-6, .atol = 1e-9};
    const bool lsoda = test_current()->method == PSODA_METHOD_LSODA;
    const test_result wanted = test_solve(solver, batch, lsoda ? stated : tolerances_only);
    const test_result zeroed = test_solve(solver, batch, (psoda_options){0});
    assert_same_results("zeroed options", &zeroed, &wanted);

    if (test_current()->method == PSODA_METHOD_AUTO) {
        psoda_batch again = batch;
        const test_result absent = test_give_outputs(solver, &again);
        ck_assert_int_eq(psoda_solve(solver.solver, &again, NULL, NULL), PSODA_OK);
        assert_same_results("NULL options", &absent, &wanted);
    }
}
END_TEST

/* Neither takes its default unless both are zero. */
START_TEST(one_tolerance_alone)
{
    const small_problem tiny = {DECAY_CHAIN, .p = {1, 1, 2}, .y0 = {1e-20, 1e-20}, .n_times = 1,
                                .times = {10}};
    const test_result relative = small_solve(&tiny, 1, (psoda_options){.rtol = 1e-7});
    assert_exact("rtol alone", &tiny, &relative, (test_margin){2e-5, 0});

    const small_problem large = {DECAY_CHAIN, .p = {1, 1, 2}, .y0 = {1e4, 1e4}, .n_times = 1,
                                 .times = {1}};
    const test_result absolute = small_solve(&large, 1, (psoda_options){.atol = 1e-7});
    assert_exact("atol alone", &large, &absolute, (test_margin){0, 1e-5});
}
END_TEST

static double *filled(size_t count, double value)
{
    double *values = test_allocate(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

START_TEST(uniform_arrays_equal_scalars)
{
    const test_model model = _i ? model_heat() : model_robertson();
    const test_solver solver = test_open(&model);
    const psoda_batch batch = _i ? sweep_heat(3) : sweep_robertson(3);
    const double rtol = 1e-5, atol = 1e-8, unused = 0.1;
    const double *rtols = filled(HEAT_STATES, rtol), *atols = filled(HEAT_STATES, atol);
    const test_result wanted =
        test_solve(solver, batch, (psoda_options){.rtol = rtol, .atol = atol});
    const psoda_options forms[] = {{.rtols = rtols, .atols = atols},
                                   {.rtols = rtols, .rtol = unused, .atol = atol},
                                   {.atols = atols, .rtol = rtol, .atol = unused}};
    for (size_t i = 0; i < COUNT(forms); i++) {
        const test_result result = test_solve(solver, batch, forms[i]);
        assert_same_results("arrays", &result, &wanted);
    }
}
END_TEST

/* The states are uncoupled, and in system k only state k moves. So a tight tolerance on state k
 * must show in that system, and in no other. */
static void check_tight_component(test_solver solver, const double *params, size_t tight,
                                  bool relative)
{
    const size_t n = (size_t)psoda_model_describe(solver.model)->n_states;
    double *y0 = test_allocate(n * n, sizeof(double)), *tolerances = filled(n, 1e-3);
    for (size_t k = 0; k < n; k++)
        y0[k * n + k] = 1;
    tolerances[tight] = 1e-9;
    const psoda_batch batch = {.n_systems = n,
                               .n_times = 1,
                               .shared = {.params = params, .times = (double[]){2}},
                               .per_system = {.y0 = y0}};
    const test_result result =
        test_solve(solver, batch,
                   relative ? (psoda_options){.rtols = tolerances, .atol = 1e-12}
                            : (psoda_options){.atols = tolerances});
    ck_assert_double_eq_tol(test_row(&result, tight, 0)[tight], exp(-2), 1e-7);
    for (size_t k = 0; k < n; k++) {
        assert_ending("one tight state", &result, k, PSODA_SUCCESS);
        if (k != tight)
            ck_assert_uint_lt(result.outcomes[k].steps, result.outcomes[tight].steps);
    }
}

START_TEST(each_state_has_its_own_tolerance)
{
    const test_model model = model_heat();
    const test_solver solver = test_open(&model);
    const size_t states[] = {0, 63, 64, HEAT_STATES - 1};
    for (size_t i = 0; i < COUNT(states); i++)
        check_tight_component(solver, (double[]){1, 0}, states[i], _i == 1);
}
END_TEST

/* y[1] decays by itself, ten orders of magnitude below y[0]. */
START_TEST(small_state_is_resolved_by_its_own_atol)
{
    const small_problem problem = {DECAY_CHAIN, .p = {0, 3, 1}, .y0 = {1, 1e-10}, .n_times = 1,
                                   .times = {2}};
    const test_result result =
        small_solve(&problem, 1, (psoda_options){.rtol = 1e-7, .atols = (double[]){1e-3, 1e-20}});
    assert_exact("small state", &problem, &result, (test_margin){2e-5, 0});
}
END_TEST

START_TEST(first_step_is_taken_as_given)
{
    const small_problem problem = oscillation(direction(_i));
    const double step = 0x1p-20;
    const test_result one =
        small_solve(&problem, 1, (psoda_options){.first_step = step, .max_steps = 1});
    assert_ending("one step", &one, 0, PSODA_STEP_BUDGET);
    ck_assert_double_eq(one.outcomes->t_reached, problem.t0 + direction(_i) * step);

    const double poor_guesses[] = {1e-30, 1e3};
    for (size_t i = 0; i < COUNT(poor_guesses); i++) {
        const test_result result =
            small_solve(&problem, 1, (psoda_options){.first_step = poor_guesses[i]});
        assert_exact("poor first step", &problem, &result, default_margin);
    }
}
END_TEST

START_TEST(max_step_bounds_every_step)
{
    const small_problem problem = oscillation(direction(_i));
    const double most = 0.01;
    const test_result result = small_solve(&problem, 1, (psoda_options){.max_step = most});
    assert_exact("max_step", &problem, &result, default_margin);
    ck_assert_uint_ge(result.outcomes->steps, 1000);
    ck_assert_uint_le(result.outcomes->steps, 1200);

    small_problem at_rest = problem;
    at_rest.y0[0] = 0;
    const test_result first =
        small_solve(&at_rest, 1, (psoda_options){.max_step = most, .max_steps = 1});
    ck_assert_double_le(fabs(first.outcomes->t_reached - problem.t0), most * (1 + 1e-9));
}
END_TEST

START_TEST(min_step_stops_a_system_that_needs_less)
{
    const double sign = direction(_i);
    const small_problem pole = {RICCATI, .p = {1}, .n_times = 2, .times = {sign, 2 * sign}};
    const psoda_options options = {.rtol = 1e-4, .atol = 1e-4, .min_step = 1e-3};
    const test_result result = small_solve(&pole, 1, options);
    assert_ending("min_step", &result, 0, PSODA_STEP_TOO_SMALL);
    assert_says(&result, 0, "step size");
    assert_stopped("min_step", &result, 0, pole.t0, pole.times);
    ck_assert_double_gt(sign * result.outcomes->t_reached, 1.4);
    ck_assert_double_lt(sign * result.outcomes->t_reached, M_PI / 2 - options.min_step / 2);
}
END_TEST

/* The last step is what is left of the span, however short. */
START_TEST(min_step_equal_to_max_step_fixes_the_step)
{
    const small_problem problem = {OSCILLATOR, .p = {1}, .y0 = {1, 0}, .n_times = 1,
                                   .times = {1.002 * direction(_i)}};
    const psoda_options options = {.rtol = 1e-3, .atol = 1e-3, .min_step = 0.01, .max_step = 0.01};
    const test_result result = small_solve(&problem, 1, options);
    assert_exact("fixed step", &problem, &result, (test_margin){0, 1e-2});
    ck_assert_uint_eq(result.outcomes->steps, 101);
}
END_TEST

START_TEST(step_budget_is_exact)
{
    small_problem problem = oscillation(direction(_i));
    small_space_evenly(&problem, problem.times[1], 8);
    const test_result free_run = small_solve(&problem, 1, (psoda_options){0});
    const long needed = free_run.outcomes->steps;
    const test_result enough = small_solve(&problem, 1, (psoda_options){.max_steps = needed});
    assert_same_results("just enough steps", &enough, &free_run);

    const test_result cut = small_solve(&problem, 1, (psoda_options){.max_steps = needed / 2});
    assert_ending("half the steps", &cut, 0, PSODA_STEP_BUDGET);
    assert_says(&cut, 0, "step budget");
    assert_stopped("half the steps", &cut, 0, problem.t0, problem.times);
    ck_assert_int_eq(cut.outcomes->steps, needed / 2);
    assert_row("before the cut", &cut, 0, 0, test_row(&free_run, 0, 0), default_margin);
}
END_TEST

/* At order q, steps grow as the (q + 1)th root of the accuracy asked for. The higher the order,
 * the tighter the tolerance at which that law sets in. */
static double observed_order(const small_problem *problem, psoda_options options)
{
    const int cap = options.max_adams_order + options.max_bdf_order;
    const double loose = pow(10, -4 - cap), tight = loose / 1000;
    options.rtol = options.atol = loose;
    const test_result few = small_solve(problem, 1, options);
    options.rtol = options.atol = tight;
    const test_result many = small_solve(problem, 1, options);
    assert_exact("order cap", problem, &many, (test_margin){0, tight * many.outcomes->steps * 2});
    return log(loose / tight) / log((double)many.outcomes->steps / few.outcomes->steps) - 1;
}

START_TEST(order_caps_set_the_order)
{
    const int cap = _i + 1;
    const small_problem mild = {OSCILLATOR, .p = {1}, .y0 = {1, 0}, .n_times = 1,
                                .times = {2 * cap * cap}};
    const small_problem stiff = {PROTHERO_ROBINSON, .p = {-1e7}, .n_times = 1,
                                 .times = {2 * cap * cap}};
    ck_assert_double_eq_tol(observed_order(&mild, (psoda_options){.max_adams_order = cap}), cap,
                            0.5);
    ck_assert_double_eq_tol(observed_order(&stiff, (psoda_options){.max_bdf_order = cap}), cap,
                            0.5);
}
END_TEST

START_TEST(bdf_cap_leaves_adams_alone)
{
    const small_problem problem = oscillation(1);
    const test_result uncapped = small_solve(&problem, 1, (psoda_options){0});
    const test_result capped = small_solve(&problem, 1, (psoda_options){.max_bdf_order = 1});
    assert_same_results("BDF cap", &capped, &uncapped);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("solve_options");
    test_add(suite, zero_means_the_default, EACH_FORM);
    test_add(suite, one_tolerance_alone, EACH_FORM);
    test_add_loop(suite, uniform_arrays_equal_scalars, EACH_FORM, 2);
    test_add_loop(suite, each_state_has_its_own_tolerance, EACH_FORM, 2);
    test_add(suite, small_state_is_resolved_by_its_own_atol, EACH_FORM);
    test_add_loop(suite, first_step_is_taken_as_given, EACH_FORM, 2);
    test_add_loop(suite, max_step_bounds_every_step, EACH_FORM, 2);
    test_add_loop(suite, min_step_stops_a_system_that_needs_less, EACH_FORM, 2);
    test_add_loop(suite, min_step_equal_to_max_step_fixes_the_step, EACH_FORM, 2);
    test_add_loop(suite, step_budget_is_exact, LSODA_GRAPH | LSODA_OPAQUE | ONESTEP_GRAPH, 2);
    test_add_loop(suite, order_caps_set_the_order, LSODA_GRAPH, 4);
    test_add(suite, bdf_cap_leaves_adams_alone, LSODA_GRAPH);
    return suite;
}
