/* Problems that other solvers get wrong, stall on or give up on. The first system of each batch is
 * a case that has caught one out, and the rest are seeded variations of it. */
#include "tests/support/small.h"

enum { VARIATIONS = 128 };

static const psoda_options defaults = {0};

static small_problem *copies_of(small_problem original)
{
    small_problem *problems = test_allocate(VARIATIONS, sizeof original);
    for (int i = 0; i < VARIATIONS; i++)
        problems[i] = original;
    return problems;
}

static double either_sign(int i)
{
    return i % 2 ? -1 : 1;
}

START_TEST(stiff_when_run_backwards_through_zero)
{
    small_problem *problems = copies_of((small_problem){
        PROTHERO_ROBINSON, .p = {1e4}, .y0 = {2}, .t0 = 5, .n_times = 3, .times = {4, 0, -3}});
    for (int i = 1; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(10, 1e9);
        problems[i].t0 = test_uniform(4.1, 8);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("backwards", problems, &result, (test_margin){1e-4, 1e-5});
    assert_steps_at_most("backwards", &result, 1500);
}
END_TEST

/* The equilibrium is within a difference Jacobian's usual increment of the edge of the domain. */
START_TEST(equilibrium_at_the_edge_of_the_domain)
{
    small_problem *problems = copies_of((small_problem){CONVERSION, .p = {1e6, 4e-9}, .y0 = {0.999},
                                                        .n_times = 2, .times = {10, 1000}});
    for (int i = 1; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(1e6, 1e8);
        problems[i].p[1] = test_log_uniform(2e-9, 2e-8);
    }
    const test_result result =
        small_solve(problems, VARIATIONS, (psoda_options){.rtol = 1e-11, .atol = 1e-13});
    for (size_t i = 0; i < VARIATIONS; i++) {
        assert_ending("conversion", &result, i, PSODA_SUCCESS);
        for (size_t time = 0; time < result.n_times; time++)
            assert_row("conversion", &result, i, time, (double[]){1 - problems[i].p[1], 0},
                       (test_margin){0, 2e-10});
    }
    assert_steps_at_most("conversion", &result, 5000);
}
END_TEST

START_TEST(huge_start_time_costs_no_digits)
{
    small_problem *problems =
        copies_of((small_problem){OSCILLATOR, .p = {1000}, .y0 = {1, 0}, .t0 = 1.7e9});
    for (int i = 0; i < VARIATIONS; i++) {
        if (i > 0)
            problems[i].t0 = either_sign(i / 2) * round(test_log_uniform(1e6, 1e11));
        small_space_evenly(&problems[i], problems[i].t0 + either_sign(i) / 16, 4);
    }
    const test_result result =
        small_solve(problems, VARIATIONS, (psoda_options){.rtol = 1e-8, .atol = 1e-10});
    assert_exact("epoch seconds", problems, &result, (test_margin){0, 2e-5});
}
END_TEST

/* The transient is far shorter than the rounding of t0. */
START_TEST(fast_transient_at_a_huge_start_time)
{
    small_problem *problems = copies_of((small_problem){FOLLOWER, .y0 = {1, 0}, .t0 = 1.7e9});
    for (int i = 0; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(1e3, 1e9);
        problems[i].p[1] = 0.1;
        small_space_evenly(&problems[i], problems[i].t0 + 16, 2);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("late transient", problems, &result, (test_margin){1e-4, 1e-7});
}
END_TEST

/* Molecules counted one by one: a product starts at zero, far above its atol an instant later. */
START_TEST(huge_state_feeds_one_that_starts_at_zero)
{
    small_problem *problems =
        copies_of((small_problem){DECAY_CHAIN, .p = {1, 1, 2}, .n_times = 1, .times = {1}});
    for (int i = 0; i < VARIATIONS; i++)
        problems[i].y0[0] = pow(10, 10 + i);
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("huge source", problems, &result, (test_margin){1e-4, 0});
}
END_TEST

START_TEST(many_steps_to_one_output)
{
    const small_problem problem = {OSCILLATOR, .p = {1}, .y0 = {1, 0}, .n_times = 1,
                                   .times = {2000}};
    const test_result result =
        small_solve(&problem, 1, (psoda_options){.rtol = 1e-9, .atol = 1e-11});
    assert_exact("long run", &problem, &result, (test_margin){0, 2e-4});
}
END_TEST

/* y falls at a steady rate, so steps grow until one overshoots zero, where pow gives NaN. */
START_TEST(nan_in_a_trial_step_shortens_it)
{
    small_problem *problems = copies_of(
        (small_problem){SATURATION, .p = {1e-3}, .y0 = {1}, .n_times = 3, .times = {0.5, 2, 10}});
    for (int i = 1; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(1e-5, 1e-2);
        problems[i].y0[0] = test_uniform(0.8, 1.5);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    const test_margin margin = {1e-4, 1e-7};
    assert_row("saturation", &result, 0, 0, (double[]){0.5000000770932366, 0}, margin);
    for (size_t i = 0; i < VARIATIONS; i++) {
        assert_ending("saturation", &result, i, PSODA_SUCCESS);
        for (size_t time = 1; time < result.n_times; time++)
            assert_row("saturation", &result, i, time, (double[]){problems[i].p[0], 0}, margin);
    }
}
END_TEST

START_TEST(first_step_that_leaves_the_domain_is_shortened)
{
    small_problem *problems =
        copies_of((small_problem){GOMPERTZ, .y0 = {1}, .n_times = 2, .times = {1, 30}});
    for (int i = 0; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(1, 1e6);
        problems[i].p[1] = test_log_uniform(1e-4, 0.1);
    }
    const test_result result = small_solve(problems, VARIATIONS, (psoda_options){.first_step = 1});
    assert_exact("logarithm", problems, &result, (test_margin){1e-4, 1e-7});
}
END_TEST

START_TEST(model_that_ends_at_the_last_output)
{
    small_problem *problems = copies_of((small_problem){POWER_LAW, .p = {4, 1}});
    for (int i = 0; i < VARIATIONS; i++) {
        if (i > 0) {
            problems[i].t0 = test_uniform(-5, 5);
            problems[i].p[0] = problems[i].t0 + either_sign(i) * test_uniform(0.1, 5);
            problems[i].p[1] = either_sign(i);
        }
        small_space_evenly(&problems[i], problems[i].p[0], 4);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("power law", problems, &result, (test_margin){1e-4, 1e-7});
}
END_TEST

START_TEST(start_at_a_fast_equilibrium_with_a_far_output)
{
    small_problem *problems = copies_of((small_problem){
        EQUILIBRIUM, .p = {1e4, 3e4, 1e-6}, .y0 = {0.75, 0.25}, .n_times = 2, .times = {1e6, 1e7}});
    for (int i = 1; i < VARIATIONS; i++) {
        double *p = problems[i].p;
        p[0] = test_log_uniform(10, 1e6);
        p[1] = p[0] * test_uniform(1, 10);
        problems[i].y0[0] = p[1] / (p[0] + p[1]);
        problems[i].y0[1] = p[0] / (p[0] + p[1]);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("steady start", problems, &result, (test_margin){1e-4, 1e-7});
    assert_steps_at_most("steady start", &result, 1000);
}
END_TEST

/* ODEPACK stays with Adams on about one of these in thirty, and would need 1e9 steps. */
START_TEST(fast_follower_is_found_stiff)
{
    small_problem *problems = copies_of((small_problem){FOLLOWER, .p = {5e6, 0.02}, .y0 = {1, 1},
                                                        .n_times = 2, .times = {20, 100}});
    for (int i = 1; i < VARIATIONS; i++) {
        problems[i].p[0] = test_log_uniform(1e4, 1e10);
        problems[i].p[1] = test_log_uniform(1e-3, 0.05);
    }
    const double rtol = (double[]){1e-8, 1e-6, 1e-10}[_i];
    const test_result result =
        small_solve(problems, VARIATIONS, (psoda_options){.rtol = rtol, .atol = rtol / 100});
    assert_exact("follower", problems, &result, (test_margin){0, 100 * rtol});
    assert_steps_at_most("follower", &result, 1000);
}
END_TEST

START_TEST(outputs_at_the_start_repeated_and_an_ulp_apart)
{
    small_problem *problems =
        copies_of((small_problem){DECAY_CHAIN, .p = {1, 0, 1}, .y0 = {1, 0}, .n_times = 7});
    for (int i = 0; i < VARIATIONS; i++) {
        const double t0 = i == 0 ? 0.3 : i < 3 ? 0 : test_uniform(-2, 2);
        const double middle = t0 + 0.7 * either_sign(i), end = t0 + 1.7 * either_sign(i);
        const double times[] = {t0, t0, nextafter(t0, end), middle, middle, nextafter(middle, end),
                                end};
        problems[i].t0 = t0;
        for (size_t k = 0; k < COUNT(times); k++)
            problems[i].times[k] = times[k];
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("close outputs", problems, &result, (test_margin){1e-4, 1e-7});
    assert_steps_at_most("close outputs", &result, 200);
    for (size_t i = 0; i < VARIATIONS; i++) {
        assert_row("at t0", &result, i, 1, problems[i].y0, (test_margin){0});
        assert_row("repeated", &result, i, 4, test_row(&result, i, 3), (test_margin){0});
    }
}
END_TEST

START_TEST(span_of_nothing_or_of_one_ulp)
{
    const double starts[] = {0, 0.3, -1, 1.7e9, 1e-300};
    small_problem problems[3 * COUNT(starts)];
    for (size_t i = 0; i < COUNT(problems); i++) {
        const double t0 = starts[i / 3], end = nextafter(t0, t0 + (double)(i % 3) - 1);
        problems[i] = (small_problem){PROTHERO_ROBINSON, .p = {-1},    .y0 = {2},
                                      .t0 = t0,          .n_times = 2, .times = {end, end}};
    }
    const test_result result = small_solve(problems, COUNT(problems), defaults);
    assert_exact("no span", problems, &result, (test_margin){1e-6, 0});
}
END_TEST

START_TEST(square_pulse_that_the_outputs_resolve)
{
    small_problem *problems = copies_of((small_problem){SQUARE_PULSE, .p = {0.2, 5, 37.3, 39.3}});
    for (int i = 0; i < VARIATIONS; i++) {
        const double direction = either_sign(i);
        if (i > 0) {
            problems[i].p[0] *= direction;
            problems[i].p[2] = direction * test_uniform(2, 58);
            problems[i].p[3] = problems[i].p[2] + 1;
        }
        small_space_evenly(&problems[i], 60 * direction, 60);
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    assert_exact("square pulse", problems, &result, (test_margin){1e-4, 1e-6});
}
END_TEST

/* The outputs are close together only round the pulse, which a long step could clear whole. */
START_TEST(pulse_in_a_fine_patch_of_a_coarse_grid)
{
    const small_equation equation = _i ? SMOOTH_PULSE : SQUARE_PULSE;
    small_problem *problems = copies_of((small_problem){equation, .n_times = 13});
    for (int i = 0; i < VARIATIONS; i++) {
        small_problem *problem = &problems[i];
        const double direction = either_sign(i), patch = test_uniform(100, 900), spacing = 0.125;
        problem->times[0] = direction;
        for (int k = 0; k <= 10; k++)
            problem->times[1 + k] = direction * (patch + k * spacing);
        problem->times[12] = direction * 1000;
        problem->p[0] = direction * 1e-3;
        problem->p[1] = 10;
        problem->p[2] = direction * (patch + spacing * test_uniform(1, 9));
        problem->p[3] = problem->p[2] + spacing;
    }
    const test_result result = small_solve(problems, VARIATIONS, defaults);
    /* A graph shows the kinks, so no step straddles one. */
    assert_exact("fine patch", problems, &result,
                 (test_margin){test_current()->opaque ? 1e-3 : 2e-5, 1e-6});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("hard_cases");
    test_add(suite, stiff_when_run_backwards_through_zero, EACH_FORM);
    test_add(suite, equilibrium_at_the_edge_of_the_domain, EACH_FORM);
    test_add(suite, huge_start_time_costs_no_digits, EACH_FORM);
    test_add(suite, fast_transient_at_a_huge_start_time, EACH_FORM);
    test_add(suite, huge_state_feeds_one_that_starts_at_zero, EACH_FORM);
    test_add(suite, many_steps_to_one_output, EACH_FORM);
    test_add(suite, nan_in_a_trial_step_shortens_it, EACH_FORM);
    test_add(suite, first_step_that_leaves_the_domain_is_shortened, EACH_FORM);
    test_add(suite, model_that_ends_at_the_last_output, EACH_FORM);
    test_add(suite, start_at_a_fast_equilibrium_with_a_far_output, EACH_FORM);
    test_add_loop(suite, fast_follower_is_found_stiff, EACH_FORM, 3);
    test_add(suite, outputs_at_the_start_repeated_and_an_ulp_apart, EACH_FORM);
    test_add(suite, span_of_nothing_or_of_one_ulp, EACH_FORM);
    test_add(suite, square_pulse_that_the_outputs_resolve, EACH_FORM);
    test_add_loop(suite, pulse_in_a_fine_patch_of_a_coarse_grid, EACH_FORM, 2);
    return suite;
}
