/* A stiff state that sits near its atol, where the model is far steeper than a tolerance away,
 * must still leave when its source outgrows its sink. */
#include <math.h>

#include "tests/support/main.h"
#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { SYSTEMS = 24 };

/* y[0] only makes the system stiff. The sink of y[1] saturates at 1, which the source passes at
 * t = 2; from there y[1] = (t - 2)^2 / 2, but for terms in p[0]. */
START_TEST(saturated_sink_is_overtaken)
{
    const test_model model = {RHS("f[0] = -1e6 * (y[0] - cos(t));"
                                  "f[1] = fmax(t - 1, 0) - y[1] / (p[0] + fabs(y[1]));"),
                              NULL,
                              {.n_states = 2, .n_params = 1}};
    double half_saturation[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        half_saturation[i] = 1e-7 * pow(0.5, i);
    const double y0[] = {1, 0};
    const double end = 10;
    const test_result result = test_solve(test_open(&model),
                                          (psoda_batch){.n_systems = SYSTEMS,
                                                        .n_times = 1,
                                                        .shared = {.y0 = y0, .times = &end},
                                                        .per_system = {.params = half_saturation}},
                                          (psoda_options){0});
    const double wanted[] = {cos(end), 32};
    for (size_t i = 0; i < SYSTEMS; i++) {
        assert_ending("saturated sink", &result, i, PSODA_SUCCESS);
        assert_row("saturated sink", &result, i, 0, wanted, (test_margin){1e-5, 1e-5});
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("steep_near_zero");
    test_add(suite, saturated_sink_is_overtaken, EACH_FORM);
    return suite;
}
