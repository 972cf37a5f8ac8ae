/* A lane's bits do not depend on the orders of its neighbours, which reach it only as demand. */
#define PSODA_PREFIX chain
#define PSODA_STATES 5
#include "tests/solver/driven.h"

#include "kernels/end.h"

static int least_demand; /* 0: a random one for each attempt */
static int highest_order;

static void demand_more(const test_solver *solver, test_lane *lane, int count)
{
    (void)count;
    uint64_t seed = 1;
    highest_order = 0;
    solver->start(lane);
    while (solver->is_running(lane)) {
        const int own = solver->demand(lane);
        const int others = least_demand ? least_demand : (int)(7.0 + 6.0 * draw(&seed));
        highest_order = psoda_max_int(highest_order, own);
        solver->attempt(lane, psoda_max_int(own, others));
    }
    solver->finish(lane);
}

START_TEST(any_higher_demand_gives_the_same_bits)
{
    const chain_problem problem = chain_problem_at(_i, CHAIN_STATES);
    test_lane alone;
    test_lane crowded;
    play_alone(&chain_solver, &alone, problem, take_turns);
    for (least_demand = 0; least_demand <= PSODA_MAX_ADAMS_ORDER; least_demand++) {
        play_alone(&chain_solver, &crowded, problem, demand_more);
        assert_same_work(&alone, &crowded);
    }
}
END_TEST

START_TEST(the_problems_use_every_loop_and_both_methods)
{
    test_lane lane;
    play_alone(&chain_solver, &lane, chain_problem_at(SMOOTH_PROBLEM, CHAIN_STATES), demand_more);
    ck_assert_int_gt(highest_order, 8);
    play_alone(&chain_solver, &lane, chain_problem_at(SWITCHING_PROBLEM, CHAIN_STATES), take_turns);
    ck_assert_uint_ge(lane.outcome.switches, 2);
    ck_assert_uint_gt(lane.outcome.rejections, 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("demand");
    tcase_add_loop_test(tests, any_higher_demand_gives_the_same_bits, 0, CHAIN_PROBLEMS);
    tcase_add_test(tests, the_problems_use_every_loop_and_both_methods);
    return suite_of("demand", tests);
}
