/* Against closed forms, over a range of tolerances and with each kind of matrix. */
#include "tests/support/models.h"
#include "tests/support/small.h"
#include "tests/support/source.h"

/* Local errors add up; on these problems, to no more than this many tolerances. */
static const double GLOBAL_ERROR = 100;

static const struct {
    const char *name;
    small_problem problem;
    double end;
} smooth[] = {
    {"decay chain", {DECAY_CHAIN, .p = {1, 3, 10}, .y0 = {1, 0}}, 5},
    {"stiff decay chain", {DECAY_CHAIN, .p = {1e5, 1, 1}, .y0 = {1, 0}}, 5},
    {"growth, backwards", {DECAY_CHAIN, .p = {1, 1, 2}, .y0 = {1, 1}, .t0 = 1}, -2},
    {"oscillator", {OSCILLATOR, .p = {2}, .y0 = {1, 0}}, 5},
    {"oscillator, backwards", {OSCILLATOR, .p = {2}, .y0 = {0.6, 0.8}, .t0 = -1}, -6},
    {"tangent", {RICCATI, .p = {1}, .y0 = {-1}}, 2},
    {"Gompertz growth", {GOMPERTZ, .p = {1, 5}, .y0 = {0.5}}, 10},
    {"fast equilibrium", {EQUILIBRIUM, .p = {1e4, 3e4, 1}, .y0 = {1, 0}}, 10},
    {"mild forcing", {PROTHERO_ROBINSON, .p = {-1}, .y0 = {1}}, 10},
    {"stiff forcing", {PROTHERO_ROBINSON, .p = {-1e3}, .y0 = {1}}, 10},
    {"very stiff forcing", {PROTHERO_ROBINSON, .p = {-1e8}, .y0 = {1}}, 10},
    {"slowing oscillator", {SLOWING_OSCILLATOR, .p = {2}, .y0 = {1, 0}, .t0 = 1}, 50},
};

START_TEST(error_follows_the_tolerance)
{
    small_problem problem = smooth[_i].problem;
    small_space_evenly(&problem, smooth[_i].end, 17);
    const double tolerances[] = {1e-4, 1e-7, 1e-10};
    for (size_t i = 0; i < COUNT(tolerances); i++) {
        const double tolerance = tolerances[i], allowed = GLOBAL_ERROR * tolerance;
        const test_result result =
            small_solve(&problem, 1, (psoda_options){.rtol = tolerance, .atol = tolerance});
        assert_exact(smooth[_i].name, &problem, &result, (test_margin){allowed, allowed});
        assert_steps_at_most(smooth[_i].name, &result, 3000);
    }
}
END_TEST

START_TEST(counts_tell_stiff_from_non_stiff)
{
    const small_problem problems[] = {
        {FOLLOWER, .p = {2, 1}, .y0 = {1, 0}, .n_times = 1, .times = {3}},
        {FOLLOWER, .p = {1e6, 1}, .y0 = {1, 0}, .n_times = 1, .times = {3}}};
    const test_result result = small_solve(problems, COUNT(problems), (psoda_options){0});
    assert_exact("follower", problems, &result, (test_margin){1e-4, 1e-7});
    const psoda_outcome *mild = &result.outcomes[0], *stiff = &result.outcomes[1];
    ck_assert(stiff->stiff);
    ck_assert_uint_gt(stiff->jacobians, 0);
    ck_assert_uint_lt(stiff->steps, 1000);
    if (mild->method == PSODA_METHOD_LSODA) {
        ck_assert(!mild->stiff);
        ck_assert_uint_eq(mild->jacobians, 0);
        ck_assert_uint_eq(mild->switches, 0);
        ck_assert_uint_eq(stiff->switches, 1);
    }
}
END_TEST

/* ODEPACK builds no Jacobian for this at any of these tolerances. */
START_TEST(plain_oscillator_is_never_stiff)
{
    const small_problem problem = {OSCILLATOR, .p = {1}, .y0 = {1, 0}, .n_times = 1, .times = {10}};
    for (int digits = 5; digits <= 10; digits++) {
        const double rtol = pow(10, -digits);
        const test_result result =
            small_solve(&problem, 1, (psoda_options){.rtol = rtol, .atol = rtol / 1000});
        assert_exact("oscillator", &problem, &result, (test_margin){0, GLOBAL_ERROR * rtol});
        ck_assert_msg(result.outcomes->jacobians == 0, "%u Jacobians and %u switches at rtol %g",
                      result.outcomes->jacobians, result.outcomes->switches, rtol);
    }
}
END_TEST

/* Seconds or attoseconds, moles or molecules: no constant in the solver may carry a unit. */
START_TEST(units_do_not_matter)
{
    const double scales[][2] = {{1e-18, 1}, {1e18, 1}, {1, 1e-150}, {1, 1e150}, {1e-60, 1e60}};
    const double second = scales[_i][0], amount = scales[_i][1];
    small_problem problems[] = {{FOLLOWER, .p = {2 / second, 1 / second}, .y0 = {amount, 0}},
                                {FOLLOWER, .p = {1e6 / second, 1 / second}, .y0 = {amount, 0}}};
    for (size_t i = 0; i < COUNT(problems); i++)
        small_space_evenly(&problems[i], 3 * second, 3);
    const test_result result = small_solve(problems, COUNT(problems),
                                           (psoda_options){.rtol = 1e-6, .atol = 1e-9 * amount});
    assert_exact("scaled", problems, &result, (test_margin){1e-4, 1e-7 * amount});
    assert_steps_at_most("scaled", &result, 1000);
}
END_TEST

START_TEST(heat_equation_of_seventy_states)
{
    const test_model model = model_heat();
    const psoda_batch batch = sweep_heat(12);
    const test_result result = test_solve(test_open(&model), batch, (psoda_options){0});
    for (size_t system = 0; system < batch.n_systems; system++) {
        assert_ending("heat", &result, system, PSODA_SUCCESS);
        for (size_t time = 0; time < batch.n_times; time++) {
            double wanted[HEAT_STATES];
            heat_exact(&batch.per_system.params[2 * system], batch.shared.times[time], wanted);
            assert_row("heat", &result, system, time, wanted, (test_margin){5e-5, 5e-6});
        }
    }
    assert_steps_at_most("heat", &result, 500);
}
END_TEST

/* Two below the diagonal and one above. Widths that are swapped show only in the step count: 7,089
 * in place of ODEPACK's 318. The values are from the matrix exponential. */
enum { CASCADE_STATES = 12 };

static void check_cascade(psoda_model_options options)
{
    static const double times[] = {1e-4, 1, 20}, params[] = {5e4, 2000, 1000, 0.1};
    static const double wanted[][CASCADE_STATES] = {
        {0.0056140666, 0.0023613355, 0.026858082, 0.0095174038, 0.066323466, 0.020972137,
         0.11006937, 0.032164515, 0.13748643, 0.041566215, 0.43490898, 0.11214800},
        {1.3426278e-18, 6.9816645e-17, 3.6975969e-15, 1.9576587e-13, 1.0364705e-11, 5.4875297e-10,
         2.9053390e-08, 1.5382139e-06, 8.1439793e-05, 0.0043117799, 0.22828454, 0.67215809},
        {2.0081499e-19, 1.0442379e-17, 5.5304447e-16, 2.9280431e-14, 1.5502347e-12, 8.2076224e-11,
         4.3454754e-09, 2.3006853e-07, 1.2180837e-05, 0.00064490697, 0.034144204, 0.10053376}};
    options.n_states = CASCADE_STATES;
    options.n_params = COUNT(params);
    const test_model model = {.rhs = RHS("for (int i = 0; i < 12; i++) {\n"
                                         "  double s = -p[3]*y[i];\n"
                                         "  if (i < 10) s -= p[0]*y[i];\n"
                                         "  if (i >= 2) s += p[0]*y[i-2];\n"
                                         "  if (i < 11) s += p[2]*y[i+1] - p[1]*y[i];\n"
                                         "  if (i >= 1) s += p[1]*y[i-1] - p[2]*y[i];\n"
                                         "  f[i] = s;\n"
                                         "}\n"),
                              .jacobian =
                                  JACOBIAN("for (int i = 0; i < 12; i++) {\n"
                                           "  double *row = dfdy + 12*i;\n"
                                           "  row[i] -= p[3];\n"
                                           "  if (i < 10) row[i] -= p[0];\n"
                                           "  if (i >= 2) row[i-2] += p[0];\n"
                                           "  if (i < 11) { row[i+1] += p[2]; row[i] -= p[1]; }\n"
                                           "  if (i >= 1) { row[i-1] += p[1]; row[i] -= p[2]; }\n"
                                           "}\n"),
                              .options = options};
    const psoda_batch batch = {
        .n_systems = 1,
        .n_times = COUNT(times),
        .shared = {.y0 = (double[CASCADE_STATES]){1}, .params = params, .times = times}};
    const test_result result = test_solve(test_open(&model), batch, (psoda_options){0});
    assert_ending("cascade", &result, 0, PSODA_SUCCESS);
    assert_steps_at_most("cascade", &result, 500);
    for (size_t time = 0; time < COUNT(times); time++)
        assert_row("cascade", &result, 0, time, wanted[time], (test_margin){3e-4, 1e-7});
}

START_TEST(band_of_unequal_widths)
{
    check_cascade((psoda_model_options){.banded = true, .lower = 2, .upper = 1});
}
END_TEST

START_TEST(declared_pattern)
{
    psoda_entry pattern[4 * CASCADE_STATES];
    size_t count = 0;
    for (int row = CASCADE_STATES - 1; row >= 0; row--)
        for (int column = row - 2; column <= row + 1; column++)
            if (column >= 0 && column < CASCADE_STATES)
                pattern[count++] = (psoda_entry){row, column};
    check_cascade((psoda_model_options){.pattern = pattern, .n_pattern = count});
}
END_TEST

/* y - (sin t, cos t) decays at rates p and 2p. df[0]/dy[0] is zero, so I - h J wants a row swap;
 * and a Rosenbrock step is wrong unless it uses dfdt. */
START_TEST(zero_on_the_diagonal_and_a_time_derivative)
{
    const test_model model = {
        .rhs = RHS("double u = y[0] - sin(t), v = y[1] - cos(t);\n"
                   "f[0] = p[0]*v + cos(t); f[1] = -p[0]*(2.0*u + 3.0*v) - sin(t);\n"),
        .jacobian = JACOBIAN("dfdy[1] += p[0]; dfdy[2] -= 2.0*p[0]; dfdy[3] -= 3.0*p[0];\n"
                             "dfdt[0] += (p[0] - 1.0)*sin(t);\n"
                             "dfdt[1] += (2.0*p[0] - 1.0)*cos(t) - 3.0*p[0]*sin(t);\n"),
        .options = {.n_states = 2, .n_params = 1}};
    const double rates[] = {1e3, 1e6, 1e9}, times[] = {1, 4, 10};
    const psoda_batch batch = {.n_systems = COUNT(rates),
                               .n_times = COUNT(times),
                               .shared = {.y0 = (double[]){1, 0}, .times = times},
                               .per_system = {.params = rates}};
    const test_result result =
        test_solve(test_open(&model), batch, (psoda_options){.rtol = 1e-6, .atol = 1e-6});
    for (size_t system = 0; system < COUNT(rates); system++) {
        assert_ending("tracking", &result, system, PSODA_SUCCESS);
        for (size_t time = 0; time < COUNT(times); time++)
            assert_row("tracking", &result, system, time,
                       (double[]){sin(times[time]), cos(times[time])}, (test_margin){0, 2e-5});
    }
    assert_steps_at_most("tracking", &result, 600);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("closed_forms");
    test_add_loop(suite, error_follows_the_tolerance, EACH_FORM, COUNT(smooth));
    test_add(suite, counts_tell_stiff_from_non_stiff, EACH_FORM);
    test_add(suite, plain_oscillator_is_never_stiff, EACH_FORM);
    test_add_loop(suite, units_do_not_matter, EACH_FORM, 5);
    test_add(suite, heat_equation_of_seventy_states, EACH_FORM);
    test_add(suite, band_of_unequal_widths, EACH_FORM | LSODA_SUPPLIED);
    test_add(suite, declared_pattern, LSODA_OPAQUE | LSODA_SUPPLIED);
    test_add(suite, zero_on_the_diagonal_and_a_time_derivative, LSODA_SUPPLIED | ONESTEP_SUPPLIED);
    return suite;
}
