/* Each lane of a vector gets the bits that its system gets alone. */
#include "tests/support/harness.h"

#define PSODA_PREFIX narrow_standard
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_ROSENBROCK_ORDER 4
#include "tests/onestep/lanes_section.h"

#define PSODA_PREFIX narrow_tight
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#include "tests/onestep/lanes_section.h"

/* They differ in direction, stiffness and whether the step is taken. */
static const lane_input inputs[LANES] = {{{2, 0}, 1, 0.1, 1},
                                         {{-1.5, 0.2}, 5, -0.05, 1},
                                         {{1.9, -0.01}, 200, 0.02, 0},
                                         {{0.3, 1}, 2, 0.3, 0}};

START_TEST(lanes_match_single_systems)
{
    lane_output together[LANES] = {0};
    (_i ? wide_tight_steps : wide_standard_steps)(inputs, together);
    for (int lane = 0; lane < LANES; lane++) {
        lane_output alone = {0};
        (_i ? narrow_tight_steps : narrow_standard_steps)(&inputs[lane], &alone);
        ck_assert_double_gt(alone.values[0], 0);
        for (int k = 0; k < LANE_VALUES; k++)
            ck_assert_msg(together[lane].values[k] == alone.values[k],
                          "lane %d, value %d: %a, alone %a", lane, k, together[lane].values[k],
                          alone.values[k]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("onestep_width");
    TCase *width = tcase_create("width");
    tcase_add_loop_test(width, lanes_match_single_systems, 0, 2);
    suite_add_tcase(suite, width);
    return suite;
}
