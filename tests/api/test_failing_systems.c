/* Systems that cannot be solved stop where they must, say why, and leave NaN beyond. */
#include <string.h>

#include "tests/support/small.h"

enum { VARIATIONS = 16, DEFAULT_BUDGET = 1000000, EARLY = DEFAULT_BUDGET / 10 };

static const psoda_options defaults = {0};

static void assert_stops_between(const char *label, const small_problem *problems,
                                 const test_result *result, size_t system, double from, double to)
{
    assert_stopped(label, result, system, problems[system].t0, problems[system].times);
    const double reached = result->outcomes[system].t_reached;
    ck_assert_msg(reached >= fmin(from, to) && reached <= fmax(from, to),
                  "%s, system %zu: stopped at t = %.12g, wanted %.12g to %.12g", label, system,
                  reached, from, to);
}

START_TEST(blow_up_stops_at_the_pole)
{
    small_problem problems[VARIATIONS];
    for (int i = 0; i < VARIATIONS; i++) {
        const double rate = i ? test_log_uniform(1e-6, 1e6) : 1, unit = (i % 2 ? -1 : 1) / rate;
        problems[i] = (small_problem){RICCATI, .p = {rate}, .n_times = 4,
                                      .times = {unit, 1.5 * unit, 2 * unit, 3 * unit}};
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    for (size_t i = 0; i < VARIATIONS; i++) {
        const double unit = problems[i].times[0];
        assert_stops_between("tangent", problems, &result, i, 1.57 * unit,
                             (M_PI / 2 + 1e-4) * unit);
        assert_says(&result, i,
                    result.outcomes[i].ending == PSODA_NOT_FINITE ? "not finite" : "step size");
        assert_row("tangent", &result, i, 1, (double[]){copysign(tan(1.5), unit), 0},
                   (test_margin){1e-3, 0});
    }
    assert_steps_at_most("tangent", &result, EARLY);
}
END_TEST

START_TEST(overflow_is_no_success)
{
    const small_problem problem = {DECAY_CHAIN, .p = {-1, 1, 1}, .y0 = {1e290, 0}, .n_times = 2,
                                   .times = {1, 100}};
    const test_result result = small_solve(&problem, 1, defaults);
    assert_stops_between("overflow", &problem, &result, 0, 30, 42.1);
    assert_says(&result, 0, "not finite");
}
END_TEST

/* No classical solution goes on from y = 0. Sliding along it would be right too. */
START_TEST(chatter_stops_early_or_slides)
{
    const double arrival = 1.187924125824015;
    const small_problem problem = {DRY_FRICTION, .p = {0.3}, .y0 = {1}, .n_times = 2,
                                   .times = {1, 10}};
    const test_result result = small_solve(&problem, 1, defaults);
    const test_margin margin = {1e-4, 1e-6};
    assert_row("friction", &result, 0, 0, (double[]){0.13790930823955808, 0}, margin);
    assert_steps_at_most("friction", &result, EARLY);
    if (result.outcomes->ending == PSODA_SUCCESS) {
        assert_row("friction", &result, 0, 1, (double[]){0, 0}, margin);
        return;
    }
    assert_stops_between("friction", &problem, &result, 0, arrival - 1e-4, arrival + 0.1);
    assert_says(&result, 0,
                result.outcomes->ending == PSODA_NO_PROGRESS ? "no progress" : "step size");
}
END_TEST

/* At these tolerances, sliding to the end would take only a few budgets. */
START_TEST(chatter_at_a_loose_atol_stops_early)
{
    small_problem problems[VARIATIONS];
    for (int i = 0; i < VARIATIONS; i++)
        problems[i] = (small_problem){DRY_FRICTION, .p = {test_uniform(0, 0.8)}, .y0 = {1},
                                      .n_times = 1, .times = {test_log_uniform(300, 3000)}};
    const test_result result =
        small_solve(problems, VARIATIONS, (psoda_options){.rtol = 1e-3, .atol = 1e-6});
    for (size_t i = 0; i < VARIATIONS; i++)
        assert_ending("loose", &result, i, PSODA_NO_PROGRESS);
    assert_steps_at_most("loose", &result, 8000);
}
END_TEST

START_TEST(hopeless_pace_stops_early)
{
    const small_problem problem = {OSCILLATOR, .p = {1e6}, .y0 = {1, 0}, .n_times = 2,
                                   .times = {1e-6, _i ? 1e4 : 1e12}};
    const test_result result =
        small_solve(&problem, 1, (psoda_options){.rtol = 1e-8, .atol = 1e-10});
    assert_ending("hopeless", &result, 0, PSODA_NO_PROGRESS);
    assert_says(&result, 0, "no progress");
    assert_stops_between("hopeless", &problem, &result, 0, 1e-6, 1);
    assert_steps_at_most("hopeless", &result, EARLY);
}
END_TEST

START_TEST(hopeless_max_step_stops_early)
{
    const small_problem problem = {OSCILLATOR, .p = {1e-3}, .y0 = {1, 0}, .n_times = 1,
                                   .times = {1e9}};
    const test_result result = small_solve(&problem, 1, (psoda_options){.max_step = 1});
    assert_ending("max_step", &result, 0, PSODA_NO_PROGRESS);
    assert_steps_at_most("max_step", &result, EARLY);
}
END_TEST

/* The outputs, not the system, hold the steps down, and only until the fine ones end. */
START_TEST(fine_outputs_before_a_far_one_are_progress)
{
    enum { FINE = 20000 };
    const small_problem problem = {SQUARE_PULSE, .p = {1, 0, -2, -1}, .y0 = {1}};
    const test_model model = small_model(problem.equation);
    double *times = test_even_times(0, 1, FINE + 1);
    times[FINE] = 1e9;
    psoda_batch batch = small_batch(&problem, 1);
    batch.n_times = FINE + 1;
    batch.per_system.times = times;
    const test_result result = test_solve(test_open(&model), batch, defaults);
    assert_ending("fine, then far", &result, 0, PSODA_SUCCESS);
    assert_row("fine, then far", &result, 0, FINE, (double[]){0, 0}, (test_margin){0, 1e-8});
}
END_TEST

/* For most of its thousands of steps, the pace so far would never reach the horizon. */
START_TEST(slow_but_rising_pace_goes_on)
{
    const small_problem problem = {SLOWING_OSCILLATOR, .p = {30},      .y0 = {1, 0}, .t0 = 1,
                                   .n_times = 1,       .times = {1e30}};
    const test_result result =
        small_solve(&problem, 1, (psoda_options){.rtol = 1e-9, .atol = 1e-11});
    assert_exact("rising pace", &problem, &result, (test_margin){0, 2e-4});
    ck_assert_uint_gt(result.outcomes->steps, 4000);
}
END_TEST

START_TEST(default_budget_is_a_million_steps)
{
    const small_problem problems[] = {
        {OSCILLATOR, .p = {1e-6}, .y0 = {1, 0}, .n_times = 1, .times = {0.95 * DEFAULT_BUDGET}},
        {OSCILLATOR, .p = {1e-6}, .y0 = {1, 0}, .n_times = 1, .times = {3 * DEFAULT_BUDGET}}};
    const test_result result = small_solve(problems, 2, (psoda_options){.max_step = 1});
    assert_ending("within the budget", &result, 0, PSODA_SUCCESS);
    assert_row("within the budget", &result, 0, 0, (double[]){cos(0.95), -sin(0.95)},
               (test_margin){0, 1e-4});
    assert_ending("past the budget", &result, 1, PSODA_STEP_BUDGET);
    ck_assert_uint_eq(result.outcomes[1].steps, DEFAULT_BUDGET);
}
END_TEST

START_TEST(not_finite_from_the_start)
{
    const small_problem base = {DECAY_CHAIN, .t0 = 0.5, .n_times = 2, .times = {1, 10}};
    const double rows[][5] = {{1, 0, 0, 1, 0},        {1, 1, 0, 1, 1},   {NAN, 1, 2, 1, 0},
                              {INFINITY, 1, 2, 1, 0}, {1, 1, 2, NAN, 0}, {1, 1, 2, 1, -NAN},
                              {1, 1, 2, 1, -INFINITY}};
    small_problem problems[COUNT(rows)];
    for (size_t i = 0; i < COUNT(rows); i++) {
        problems[i] = base;
        memcpy(problems[i].p, rows[i], 3 * sizeof(double));
        memcpy(problems[i].y0, rows[i] + 3, sizeof base.y0);
    }
    const test_result result = small_solve(problems, COUNT(problems), defaults);
    for (size_t i = 0; i < COUNT(problems); i++) {
        assert_ending("bad member", &result, i, PSODA_NOT_FINITE);
        assert_says(&result, i, "not finite");
        assert_stops_between("bad member", problems, &result, i, base.t0, base.t0);
    }
    assert_steps_at_most("bad member", &result, 0);
}
END_TEST

/* The right-hand side never reads y[1], and with no span it need not be called at all. */
START_TEST(nan_that_the_model_ignores_is_no_success)
{
    const small_problem problems[] = {
        {RICCATI, .p = {1}, .y0 = {0, NAN}, .n_times = 1, .times = {1}},
        {RICCATI, .p = {1}, .y0 = {0, INFINITY}, .n_times = 1, .times = {1}},
        {RICCATI, .p = {1}, .y0 = {0, NAN}, .n_times = 1, .times = {0}}};
    const test_result result = small_solve(problems, COUNT(problems), defaults);
    for (size_t i = 0; i < COUNT(problems); i++)
        assert_ending("ignored state", &result, i, PSODA_NOT_FINITE);
}
END_TEST

START_TEST(not_finite_midway)
{
    small_problem problems[VARIATIONS];
    for (int i = 0; i < VARIATIONS; i++) {
        const double sign = i % 2 ? -1 : 1, expiry = i ? test_uniform(2.1, 3.9) : 3;
        problems[i] = (small_problem){EXPIRING_FORCE, .p = {sign * expiry, sign}, .y0 = {1, 0},
                                      .n_times = 4, .times = {sign, 2 * sign, 4 * sign, 5 * sign}};
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    for (size_t i = 0; i < VARIATIONS; i++) {
        const double expiry = problems[i].p[0], sign = problems[i].p[1];
        assert_ending("expiring force", &result, i, PSODA_NOT_FINITE);
        assert_stops_between("expiring force", problems, &result, i, expiry - 0.01 * sign,
                             expiry + 1e-9 * sign);
    }
    assert_row("expiring force", &result, 0, 1, (double[]){2.0972106566, 4.7381722506},
               (test_margin){1e-4, 0});
}
END_TEST

START_TEST(zero_state_needs_an_atol)
{
    const small_problem problems[] = {
        {DECAY_CHAIN, .p = {1, 0, 1}, .y0 = {1, 0}, .n_times = 1, .times = {1}},
        {DECAY_CHAIN, .p = {1, 0, 1}, .y0 = {1, 1}, .n_times = 1, .times = {1}}};
    const test_result result = small_solve(problems, 2, (psoda_options){.rtol = 1e-6});
    assert_ending("zero state", &result, 0, PSODA_ZERO_TOLERANCE);
    assert_says(&result, 0, "atol");
    assert_stops_between("zero state", problems, &result, 0, 0, 0);
    assert_ending("no zero state", &result, 1, PSODA_SUCCESS);
    assert_row("no zero state", &result, 1, 0, (double[]){exp(-1), 2 - exp(-1)},
               (test_margin){1e-4, 0});
}
END_TEST

/* The second starts within reach of its atol, and outgrows it. */
START_TEST(more_digits_than_a_double_has)
{
    const small_problem problems[] = {
        {DECAY_CHAIN, .p = {1, 1, 2}, .y0 = {1e12, 0}, .n_times = 2, .times = {1, 2}},
        {DECAY_CHAIN, .p = {-1, 1, 2}, .y0 = {1, 0}, .n_times = 2, .times = {10, 50}}};
    const test_result result = small_solve(problems, 2, (psoda_options){.atol = 1e-9});
    for (size_t i = 0; i < COUNT(problems); i++)
        assert_ending("too precise", &result, i, PSODA_TOO_PRECISE);
    assert_stops_between("too precise", problems, &result, 0, 0, 0);
    assert_stops_between("too precise", problems, &result, 1, 10,
                         37); /* an ulp of y is 1 by then */
    double wanted[SMALL_STATES];
    small_exact(&problems[1], 10, wanted);
    assert_row("too precise", &result, 1, 0, wanted, (test_margin){1e-7, 0});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("failing_systems");
    test_add(suite, blow_up_stops_at_the_pole, EACH_FORM);
    test_add(suite, overflow_is_no_success, EACH_FORM);
    test_add(suite, chatter_stops_early_or_slides, EACH_FORM);
    test_add(suite, chatter_at_a_loose_atol_stops_early, EACH_FORM);
    test_add_loop(suite, hopeless_pace_stops_early, EACH_FORM, 2);
    test_add(suite, hopeless_max_step_stops_early, EACH_FORM);
    test_add(suite, fine_outputs_before_a_far_one_are_progress, EACH_FORM);
    test_add(suite, slow_but_rising_pace_goes_on, EACH_FORM);
    if (!test_on_gpu()) /* seconds of one thread's time */
        test_add(suite, default_budget_is_a_million_steps, EACH_METHOD);
    test_add(suite, not_finite_from_the_start, EACH_FORM);
    test_add(suite, nan_that_the_model_ignores_is_no_success, EACH_FORM);
    test_add(suite, not_finite_midway, EACH_FORM);
    test_add(suite, zero_state_needs_an_atol, EACH_FORM);
    test_add(suite, more_digits_than_a_double_has, EACH_FORM);
    return suite;
}
