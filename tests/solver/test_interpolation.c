/* lsoda's history is a polynomial, and its pieces join up. */
#define PSODA_PREFIX chain
#define PSODA_STATES 5
#include "tests/solver/driven.h"

static double polynomial_at(const double *coefficients, double x)
{
    double sum = 0.0;
    for (int j = 0; j <= PSODA_MAX_ADAMS_ORDER; j++)
        sum += coefficients[j] * pow(x, j);
    return sum;
}

/* After a pass, the rows are the old polynomial, moved if accepted, corrected and rescaled. */
static void check_one_pass(const solver_arrays *a, int order, uint64_t *seed)
{
    const double ratio = exp(draw(seed) / 2);
    const double x = draw(seed);
    history_change change = {.accepted = draw(seed) > 0.0};
    double rows[PSODA_STATES][PSODA_ROWS];
    for (int j = 0; j < PSODA_ROWS; j++) {
        change.update[j] = change.accepted && j <= order ? draw(seed) : 0.0;
        change.scale[j] = j <= order ? pow(ratio, j) : 0.0;
        PSODA_EACH_STATE (i, a)
            PSODA_ROW(a, j, i) = rows[i][j] = j <= order ? draw(seed) * exp(-j) : 0.0;
    }
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, correction, i) = 1e-3 * draw(seed);
    history_advance(a, &change, PSODA_MAX_ADAMS_ORDER);
    for (int round = 0; round < 2; round++) {
        /* First the prediction, which is the value one step on. */
        const double distance = round == 0 ? ratio : x * ratio;
        PSODA_EACH_STATE (i, a) {
            const double expected =
                polynomial_at(rows[i], change.accepted + distance) +
                PSODA_AT(a, correction, i) * polynomial_at(change.update, distance);
            ck_assert_double_eq_tol(PSODA_AT(a, y, i), expected, 1e-13);
        }
        history_evaluate(a, order, x, 0.0, false);
    }
}

static void check_passes(const test_solver *solver, test_lane *lane, int count)
{
    (void)solver;
    (void)count;
    const solver_context *ctx = lane->context;
    uint64_t seed = 12;
    for (int trial = 0; trial < 600; trial++)
        check_one_pass(&ctx->arrays, 1 + trial % PSODA_MAX_ADAMS_ORDER, &seed);
}

static void assert_y_is(const solver_arrays *a, const double *expected)
{
    PSODA_EACH_STATE (i, a)
        ck_assert_double_eq_tol(PSODA_AT(a, y, i), expected[i], 1e-13 * (1.0 + fabs(expected[i])));
}

static void check_joints(const test_solver *solver, test_lane *lane, int count)
{
    (void)count;
    solver_context *ctx = lane->context;
    double state[PSODA_STATES];
    memcpy(state, lane->y0, sizeof state);
    solver->start(lane);
    while (solver->is_running(lane)) {
        const unsigned steps = ctx->counts.steps;
        solver->attempt(lane, solver->demand(lane));
        if (ctx->counts.steps > steps) {
            const psoda_step step = {.length = fabs(ctx->family.history.h),
                                     .h = ctx->family.history.h};
            family_interpolate(ctx, step, 1.0);
            assert_y_is(&ctx->arrays, state);
            family_interpolate(ctx, step, 0.0);
            PSODA_EACH_STATE (i, &ctx->arrays)
                state[i] = PSODA_AT(&ctx->arrays, y, i);
        }
        family_current(ctx);
        assert_y_is(&ctx->arrays, state);
    }
    solver->finish(lane);
}

#include "kernels/end.h"

START_TEST(a_pass_keeps_the_polynomial)
{
    test_lane lane;
    play_alone(&chain_solver, &lane, chain_problem_at(0, CHAIN_STATES), check_passes);
}
END_TEST

START_TEST(each_step_interpolates_both_its_ends_and_looking_changes_nothing)
{
    test_lane watched;
    test_lane plain;
    play_alone(&chain_solver, &watched, chain_problem_at(_i, CHAIN_STATES), check_joints);
    play_alone(&chain_solver, &plain, chain_problem_at(_i, CHAIN_STATES), take_turns);
    assert_same_work(&watched, &plain);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("interpolation");
    tcase_add_test(tests, a_pass_keeps_the_polynomial);
    tcase_add_loop_test(tests, each_step_interpolates_both_its_ends_and_looking_changes_nothing, 0,
                        CHAIN_PROBLEMS);
    return suite_of("interpolation", tests);
}
