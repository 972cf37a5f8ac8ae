/* Poles in t, the very edge of a model's domain, and jumps that catch the state. */
#include "tests/support/events.h"

enum { SYSTEMS = 16 };

static const psoda_options tolerances[] = {{.rtol = 1e-4, .atol = 1e-7}, {0}};

typedef struct {
    double scale, form;
} constants;

typedef struct {
    constants p[SYSTEMS];
    double y0[SYSTEMS][2], end[SYSTEMS];
} sweep;

/* Each system starts from (first, 0), and runs to span times a scale of its own. */
static sweep *scaled_runs(int form, double first, double span)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i] = (constants){i ? test_log_uniform(1e-6, 1e6) : 1, form};
        s->y0[i][0] = first;
        s->end[i] = span * s->p[i].scale;
    }
    return s;
}

static test_result solve(const char *source, const sweep *s, psoda_options options)
{
    const test_model model = {.rhs = source, .options = {.n_states = 2, .n_params = 2}};
    const psoda_batch batch = {
        .n_systems = SYSTEMS,
        .n_times = 1,
        .per_system = {.y0 = s->y0[0], .params = &s->p[0].scale, .times = s->end}};
    return test_solve(test_open(&model), batch, options);
}

enum { SIMPLE, DOUBLE, TANGENT, GROWTH, INTEGRABLE, POLES = INTEGRABLE };
static const char *const poles =
    RHS("double d = p[0] - t; f[1] = 0;\n"
        "f[0] = p[1] == 0 ? 1/d : p[1] == 1 ? p[0]/(d*d) : p[1] == 2 ? tan(M_PI_2*t/p[0])/p[0]\n"
        "     : p[1] == 3 ? y[0]/d : pow(d*d*p[0]*p[0] + 1e-200, -0.25);\n");

START_TEST(pole_in_time_is_not_passed)
{
    const sweep *s = scaled_runs(_i % POLES, 1, 1.7);
    const test_result result = solve(poles, s, tolerances[_i / POLES]);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_stopped("pole", &result, i, 0, &s->end[i]);
        assert_close("pole", i, result.outcomes[i].t_reached / s->p[i].scale, 1, 1e-3);
    }
}
END_TEST

START_TEST(pole_with_an_integral_is_passed)
{
    const test_result result = solve(poles, scaled_runs(INTEGRABLE, 0, 2), tolerances[1]);
    for (int i = 0; i < SYSTEMS; i++)
        assert_row("integrable", &result, i, 0, (double[]){4, 0}, (test_margin){1e-3, 0});
}
END_TEST

/* At the end, a reciprocal or a fused multiply-add can make either difference negative. */
START_TEST(domain_that_ends_with_the_run_survives_rounding)
{
    const char *source = RHS("f[0] = pow(1 - t/p[0], 1.5)/p[0];\n"
                             "f[1] = 2*sqrt(0.25*(p[0]*p[0] - t*t))/(p[0]*p[0]);\n");
    const test_result result = solve(source, scaled_runs(0, 0, 1), tolerances[_i]);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("end", &result, i, PSODA_SUCCESS);
        assert_row("end", &result, i, 0, (double[]){0.4, M_PI_4},
                   (test_margin){_i ? 1e-4 : 1e-2, 0});
    }
}
END_TEST

START_TEST(state_may_start_on_the_edge_of_the_domain)
{
    const char *source = RHS("f[0] = -1; f[1] = sqrt(1 - y[0]/p[0])/p[0];\n");
    sweep *s = scaled_runs(0, 0, 1);
    for (int i = 0; i < SYSTEMS; i++)
        s->y0[i][0] = s->p[i].scale;
    const test_result result = solve(source, s, tolerances[1]);
    for (int i = 0; i < SYSTEMS; i++)
        assert_close("full", i, test_row(&result, i, 0)[1], 2.0 / 3, 1e-4);
}
END_TEST

static const char *const relay = RHS("double u = y[0] > 0 ? -2 : 2;\n"
                                     "if (y[1] > 0) u -= 1; else u += 1;\n"
                                     "f[0] = y[1]/p[0]; f[1] = (p[1] ? -y[0] : u)/p[0];\n");

/* Its switches accumulate at t = 4.4614, and there is no root to count them. */
START_TEST(relay_that_spirals_in_ends_early_or_rests)
{
    const sweep *s = scaled_runs(0, 1, 10);
    const test_result result = solve(relay, s, tolerances[_i]);
    for (int i = 0; i < SYSTEMS; i++) {
        ck_assert_uint_lt(result.outcomes[i].steps, 20000);
        if (result.outcomes[i].ending == PSODA_SUCCESS)
            assert_row("relay", &result, i, 0, (double[]){0, 0}, (test_margin){0, 1e-5});
        else
            assert_close("relay", i, result.outcomes[i].t_reached / s->p[i].scale, 4.46, 0.1);
    }
}
END_TEST

/* Only under the small budget is this healthy oscillator probed for sliding. */
START_TEST(probe_leaves_the_solution_alone)
{
    const test_model model = {.rhs = relay, .options = {.n_states = 2, .n_params = 2}};
    const psoda_batch batch = {.n_systems = 1,
                               .n_times = 2,
                               .shared = {.y0 = (double[]){1, 0},
                                          .params = (double[]){1, 1},
                                          .times = (double[]){1500, 20000}}};
    psoda_options options = tolerances[0];
    const test_result unprobed = test_solve(test_open(&model), batch, options);
    options.max_steps = 15000;
    const test_result probed = test_solve(test_open(&model), batch, options);
    assert_row("probed", &probed, 0, 0, test_row(&unprobed, 0, 0), (test_margin){0, 1e-9});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("singularities");
    test_add_loop(suite, pole_in_time_is_not_passed, EACH_FORM, COUNT(tolerances) * POLES);
    test_add(suite, pole_with_an_integral_is_passed, EACH_FORM);
    test_add_loop(suite, domain_that_ends_with_the_run_survives_rounding, EACH_FORM, 2);
    test_add(suite, state_may_start_on_the_edge_of_the_domain, EACH_FORM);
    test_add_loop(suite, relay_that_spirals_in_ends_early_or_rests, EACH_FORM, 2);
    test_add(suite, probe_leaves_the_solution_alone, LSODA_GRAPH | ONESTEP_GRAPH);
    return suite;
}
