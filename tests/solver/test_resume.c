/* Between attempts, a record is the whole state of a system. */
#define PSODA_PREFIX lsoda
#define PSODA_STATES 5
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

/* This one keeps its Jacobian, and has its arrays in a tile. */
#define PSODA_PREFIX any_size
#define PSODA_STATES 0
#define PSODA_TILE 32
#include "tests/solver/driven.h"

#include "kernels/end.h"

#define PSODA_PREFIX onestep
#define PSODA_STATES 5
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_JACOBIAN PSODA_EXACT
#include "tests/solver/driven.h"

#include "kernels/end.h"

/* This one carries its Jacobian from the end of a step into the next. */
#define PSODA_PREFIX tight
#define PSODA_STATES 5
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#define PSODA_JACOBIAN PSODA_EXACT
#define PSODA_JACOBIAN_COST 100
#include "tests/solver/driven.h"

#include "kernels/end.h"

static const test_solver *const lsoda_solvers[] = {&lsoda_solver, &any_size_solver};
static const test_solver *const onestep_solvers[] = {&onestep_solver, &tight_solver};

static double break_share; /* of the attempts */

static void break_and_resume(const test_solver *solver, test_lane *lane, int count)
{
    (void)count;
    uint64_t seed = 3;
    solver->start(lane);
    for (;;) {
        if (fabs(draw(&seed)) <= break_share)
            solver->reload(lane);
        if (!solver->is_running(lane))
            break;
        solver->attempt(lane, solver->demand(lane));
    }
    solver->finish(lane);
}

static void compare_with_unbroken(const test_solver *solver,
                                  void (*assert_same)(const test_lane *, const test_lane *))
{
    const double shares[] = {0.02, 1.0};
    for (int index = 0; index < CHAIN_PROBLEMS; index++) {
        test_lane unbroken;
        test_lane broken;
        play_alone(solver, &unbroken, chain_problem_at(index, CHAIN_STATES), take_turns);
        for (int k = 0; k < COUNT(shares); k++) {
            break_share = shares[k];
            play_alone(solver, &broken, chain_problem_at(index, CHAIN_STATES), break_and_resume);
            assert_same(&unbroken, &broken);
        }
    }
}

START_TEST(lsoda_resumes_with_the_same_bits_and_work)
{
    compare_with_unbroken(lsoda_solvers[_i], assert_same_work);
}
END_TEST

/* Its record leaves out f and the Jacobian, which are evaluated again. */
START_TEST(onestep_resumes_with_the_same_bits)
{
    compare_with_unbroken(onestep_solvers[_i], assert_same_run);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("resume");
    tcase_add_loop_test(tests, lsoda_resumes_with_the_same_bits_and_work, 0, COUNT(lsoda_solvers));
    tcase_add_loop_test(tests, onestep_resumes_with_the_same_bits, 0, COUNT(onestep_solvers));
    return suite_of("resume", tests);
}
