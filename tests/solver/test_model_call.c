/* Inside the solver a model gets its n and a user pointer, and may report an error. */
#define PSODA_PREFIX lsoda
#define PSODA_STATES 5
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX onestep
#define PSODA_STATES 5
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

static const test_solver *const solvers[] = {&lsoda_solver, &onestep_solver};

static void run_with_errors(int family, test_lane *lane, model_log errors)
{
    set_up_lane(lane, chain_problem_at(SWITCHING_PROBLEM, CHAIN_STATES));
    lane->log = errors;
    solvers[family]->play(lane, 1, take_turns);
}

START_TEST(the_model_gets_n_and_the_user_pointer)
{
    test_lane lane;
    run_with_errors(_i, &lane, (model_log){0});
    ck_assert_int_eq(lane.outcome.ending, PSODA_SUCCESS);
    ck_assert_int_eq(lane.log.n, CHAIN_STATES);
    ck_assert_uint_gt(lane.log.calls, 0);
    ck_assert_uint_eq(lane.log.calls, lane.outcome.rhs_calls);
}
END_TEST

/* The strides make errors land in every kind of call: stages, iterations and differences. */
START_TEST(a_recoverable_error_does_not_end_the_system)
{
    test_lane clean;
    test_lane lane;
    run_with_errors(_i, &clean, (model_log){0});
    for (unsigned call = 2; call < 400; call += 7) {
        run_with_errors(_i, &lane,
                        (model_log){.first_bad = call, .last_bad = call + 1, .status = 1});
        ck_assert_msg(lane.outcome.ending == PSODA_SUCCESS, "an error in call %u gave ending %d",
                      call, lane.outcome.ending);
        for (int k = 0; k < OUTPUTS * CHAIN_STATES; k += CHAIN_STATES)
            ck_assert_double_eq_tol(lane.y[k], clean.y[k], 1e-3);
    }
}
END_TEST

START_TEST(a_recoverable_error_that_lasts_fails_the_system)
{
    test_lane lane;
    run_with_errors(_i, &lane, (model_log){.first_bad = 200, .last_bad = ~0U, .status = 1});
    ck_assert_int_eq(lane.outcome.ending, PSODA_NOT_FINITE);
    ck_assert_uint_gt(lane.outcome.steps, 0);
}
END_TEST

START_TEST(a_fatal_error_ends_the_system_within_the_attempt)
{
    enum { MOST_CALLS_IN_ATTEMPT = 20 };
    test_lane lane;
    for (unsigned call = 1; call < 400; call++) {
        run_with_errors(_i, &lane, (model_log){.first_bad = call, .last_bad = call, .status = -1});
        ck_assert_msg(lane.outcome.ending == PSODA_MODEL_FAILED,
                      "an error in call %u gave ending %d", call, lane.outcome.ending);
        ck_assert_uint_le(lane.log.calls, call + MOST_CALLS_IN_ATTEMPT);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("model call");
    tcase_add_loop_test(tests, the_model_gets_n_and_the_user_pointer, 0, COUNT(solvers));
    tcase_add_loop_test(tests, a_recoverable_error_does_not_end_the_system, 0, COUNT(solvers));
    tcase_add_loop_test(tests, a_recoverable_error_that_lasts_fails_the_system, 0, COUNT(solvers));
    tcase_add_loop_test(tests, a_fatal_error_ends_the_system_within_the_attempt, 0, COUNT(solvers));
    return suite_of("model call", tests);
}
