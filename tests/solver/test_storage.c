/* Where the arrays live, and whether n is a constant, does not change a system's bits. */
#define PSODA_PREFIX local
#define PSODA_STATES 5
#define PSODA_STORAGE PSODA_LOCAL
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX strided
#define PSODA_STATES 5
#define PSODA_STORAGE PSODA_STRIDED
#define PSODA_TILE 32
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX local_onestep
#define PSODA_STATES 5
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_STORAGE PSODA_LOCAL
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX strided_onestep
#define PSODA_STATES 5
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_STORAGE PSODA_STRIDED
#define PSODA_TILE 32
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX fixed
#define PSODA_STATES 5
#define PSODA_STORAGE PSODA_LOCAL
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX any_size
#define PSODA_STATES 0
#define PSODA_TILE 32
#include "tests/solver/driven.h"

#include "kernels/end.h"

static const struct {
    const test_solver *plain, *tiled;
} pairs[] = {{&local_solver, &strided_solver},
             {&local_onestep_solver, &strided_onestep_solver},
             {&fixed_solver, &any_size_solver}};

START_TEST(lanes_of_one_tile_equal_systems_alone)
{
    enum { LANES = 32 };
    static test_lane lanes[LANES];
    chain_problem problems[LANES];
    for (int k = 0; k < LANES; k++) {
        problems[k] = chain_problem_at(k % CHAIN_PROBLEMS, CHAIN_STATES);
        problems[k].rate *= 1.0 + k / 64.0;
        set_up_lane(&lanes[k], problems[k]);
    }
    pairs[_i].tiled->play(lanes, LANES, take_turns);
    for (int k = 0; k < LANES; k++) {
        test_lane alone;
        play_alone(pairs[_i].plain, &alone, problems[k], take_turns);
        assert_same_work(&alone, &lanes[k]);
    }
}
END_TEST

/* Undamped, the first state is 2 cos t whatever follows it. The chain is stiff. */
START_TEST(one_kernel_takes_any_size)
{
    const int n = _i;
    test_lane lane;
    play_alone(&any_size_solver, &lane, (chain_problem){n, 0.0, 1e4, 1e-9, 5.0}, take_turns);
    ck_assert_int_eq(lane.outcome.ending, PSODA_SUCCESS);
    ck_assert_int_eq(lane.log.n, n);
    for (int k = 0; k < OUTPUTS; k++) {
        const int first = k * n;
        ck_assert_double_eq_tol(lane.y[first], 2.0 * cos(lane.times[k]), 1e-6);
        ck_assert_double_eq_tol(lane.y[first + n - 2], -2.0 * sin(lane.times[k]), 1e-2);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("storage");
    tcase_add_loop_test(tests, lanes_of_one_tile_equal_systems_alone, 0, COUNT(pairs));
    tcase_add_loop_test(tests, one_kernel_takes_any_size, 3, MOST_STATES + 1);
    return suite_of("storage", tests);
}
