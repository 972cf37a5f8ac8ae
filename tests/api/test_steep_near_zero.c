/* A stiff state that sits near its atol, where the model is far steeper than a tolerance away,
 * must still leave when its source outgrows its sink. */
#include <math.h>

#include "tests/support/main.h"
#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { SYSTEMS = 200 };

/* y[0] only makes the system stiff. The sink of y[1] saturates at 1, which the source passes at
 * t = 1 / p[1]; from there y[1] is a parabola, but for terms in p[0]. */
START_TEST(saturated_sink_is_overtaken)
{
    const test_model model = {RHS("f[0] = -1e6 * (y[0] - cos(t));"
                                  "f[1] = p[1] * t - y[1] / (p[0] + fabs(y[1]));"),
                              NULL,
                              {.n_states = 2, .n_params = 2}};
    double params[SYSTEMS][2];
    for (int i = 0; i < SYSTEMS; i++) {
        params[i][0] = 3e-9 * pow(0.96, i);
        params[i][1] = 0.3 + 0.01 * (i * 37 % 100);
    }
    const double y0[] = {1, 0};
    const double end = 10;
    const test_result result = test_solve(test_open(&model),
                                          (psoda_batch){.n_systems = SYSTEMS,
                                                        .n_times = 1,
                                                        .shared = {.y0 = y0, .times = &end},
                                                        .per_system = {.params = params[0]}},
                                          (psoda_options){0});
    int stalled = 0;
    for (size_t i = 0; i < SYSTEMS; i++) {
        const double rate = params[i][1];
        const double wanted[] = {cos(end), rate * pow(end - 1 / rate, 2) / 2};
        /* Below atol the sink is as good as a jump, on which Newton's method may give up. */
        if (test_current()->method == PSODA_METHOD_LSODA &&
            result.outcomes[i].ending == PSODA_NO_PROGRESS && params[i][0] < 1e-9) {
            stalled++;
            continue;
        }
        assert_ending("saturated sink", &result, i, PSODA_SUCCESS);
        assert_row("saturated sink", &result, i, 0, wanted, (test_margin){1e-5, 1e-5});
    }
    ck_assert_int_le(stalled, SYSTEMS / 8);
}
END_TEST

/* The same sink on a state that is clipped at zero, in a model large enough that each Rosenbrock
 * step takes over the last one's Jacobian. */
START_TEST(clipped_sink_is_overtaken)
{
    enum { STATES = 12 };
    const test_model model = {RHS("f[0] = y[1] - y[0] / (p[0] + y[0]);"
                                  "f[1] = 1;"
                                  "for (int i = 2; i < 12; i++) f[i] = 1e6 * (1 - y[i]);"),
                              NULL,
                              {.n_states = STATES, .n_params = 1, .autonomous = true}};
    double saturation[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        saturation[i] = test_log_uniform(1e-14, 1e-7);
    const double y0[STATES] = {0};
    const double end = 10;
    const int clipped = 0;
    const test_result result =
        test_solve(test_open(&model),
                   (psoda_batch){.n_systems = SYSTEMS,
                                 .n_times = 1,
                                 .shared = {.y0 = y0, .times = &end},
                                 .per_system = {.params = saturation}},
                   (psoda_options){.nonnegative = &clipped, .n_nonnegative = 1});
    for (size_t i = 0; i < SYSTEMS; i++) {
        /* Below atol the state may chatter about zero, but must not be left there as a success. */
        if (result.outcomes[i].ending == PSODA_NO_PROGRESS && saturation[i] < 1e-9)
            continue;
        assert_ending("clipped sink", &result, i, PSODA_SUCCESS);
        ck_assert_double_eq_tol(*test_row(&result, i, 0), pow(end - 1, 2) / 2, 1e-3);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("steep_near_zero");
    test_add(suite, saturated_sink_is_overtaken, EACH_FORM);
    test_add(suite, clipped_sink_is_overtaken, ONESTEP_GRAPH);
    return suite;
}
