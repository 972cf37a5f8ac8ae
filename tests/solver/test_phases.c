/* The phases of an lsoda attempt keep nothing outside their context and trial, so a kernel may
 * run them for its lanes in any interleaving. */
#define PSODA_PREFIX chain
#define PSODA_STATES 5
#include "tests/solver/driven.h"

enum { ATTEMPTS = 600, LANES = 2 };

typedef enum { PREDICT, EVALUATE, FACTOR, SOLVE, DECIDE, DONE } phase;

typedef struct {
    solver_context *ctx;
    psoda_step step;
    family_trial trial;
    phase next;
} phased_attempt;

static phased_attempt begin_attempt(test_lane *lane)
{
    solver_context *ctx = lane->context;
    const psoda_step step = {.length = ctx->clock.h,
                             .h = psoda_oriented(&ctx->clock, ctx->clock.h),
                             .demand = family_demand(ctx)};
    return (phased_attempt){.ctx = ctx, .step = step, .next = PREDICT};
}

/* The least that a driver does after an attempt. */
static void conclude(phased_attempt *attempt, psoda_verdict verdict)
{
    solver_context *ctx = attempt->ctx;
    const bool accepted = verdict == PSODA_ACCEPTED;
    ctx->health.failures = accepted ? 0 : ctx->health.failures + 1;
    ctx->counts.steps += accepted;
    ctx->clock.elapsed += accepted ? attempt->step.length : 0.0;
    family_conclude(ctx, attempt->step, &attempt->trial, verdict);
}

/* Returns the phase that comes next. */
static phase run_phase(phased_attempt *attempt)
{
    family_trial *trial = &attempt->trial;
    switch (attempt->next) {
    case PREDICT:
        lsoda_predict(attempt->ctx, attempt->step, trial);
        return EVALUATE;
    case EVALUATE:
        lsoda_evaluate(attempt->ctx, trial);
        return trial->needs_matrix ? FACTOR : SOLVE;
    case FACTOR:
        lsoda_factor(attempt->ctx, attempt->step, trial);
        return SOLVE;
    case SOLVE:
        lsoda_solve(attempt->ctx, attempt->step, trial);
        return trial->iterating ? EVALUATE : DECIDE;
    case DECIDE:
        conclude(attempt, lsoda_decide(attempt->ctx, trial));
        return DONE;
    default:
        return DONE;
    }
}

static void note_state(test_lane *lane)
{
    solver_context *ctx = lane->context;
    family_current(ctx);
    PSODA_EACH_STATE (i, &ctx->arrays)
        lane->y[i] = PSODA_AT(&ctx->arrays, y, i);
    lane->outcome = (psoda_outcome){.t_reached = ctx->clock.elapsed,
                                    .steps = ctx->counts.steps,
                                    .rhs_calls = ctx->counts.rhs_calls,
                                    .jacobians = ctx->counts.jacobians};
}

static void attempt_whole(const test_solver *solver, test_lane *lane, int count)
{
    (void)count;
    solver->start(lane);
    for (int k = 0; k < ATTEMPTS; k++) {
        phased_attempt attempt = begin_attempt(lane);
        conclude(&attempt, family_attempt(attempt.ctx, attempt.step, &attempt.trial));
    }
    note_state(lane);
}

static void interleave_phases(const test_solver *solver, test_lane *lanes, int count)
{
    uint64_t seed = 2;
    for (int k = 0; k < count; k++)
        solver->start(&lanes[k]);
    for (int k = 0; k < ATTEMPTS; k++) {
        phased_attempt attempts[LANES] = {begin_attempt(&lanes[0]), begin_attempt(&lanes[1])};
        while (attempts[0].next != DONE || attempts[1].next != DONE) {
            phased_attempt *chosen = &attempts[draw(&seed) < 0.0];
            chosen->next = run_phase(chosen);
        }
    }
    for (int k = 0; k < count; k++)
        note_state(&lanes[k]);
}

#include "kernels/end.h"

START_TEST(interleaved_phases_equal_whole_attempts)
{
    const chain_problem problems[LANES] = {chain_problem_at(SWITCHING_PROBLEM, CHAIN_STATES),
                                           chain_problem_at(_i, CHAIN_STATES)};
    test_lane together[LANES];
    for (int k = 0; k < LANES; k++)
        set_up_lane(&together[k], problems[k]);
    chain_solver.play(together, LANES, interleave_phases);
    ck_assert_uint_gt(together[0].outcome.jacobians, 0);
    for (int k = 0; k < LANES; k++) {
        test_lane alone;
        play_alone(&chain_solver, &alone, problems[k], attempt_whole);
        ck_assert_uint_gt(alone.outcome.steps, ATTEMPTS / 2);
        ck_assert_uint_eq(together[k].outcome.rhs_calls, alone.outcome.rhs_calls);
        ck_assert_double_eq(together[k].outcome.t_reached, alone.outcome.t_reached);
        ck_assert(same_bits(together[k].y, alone.y, CHAIN_STATES));
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("phases");
    tcase_add_loop_test(tests, interleaved_phases_equal_whole_attempts, 0, CHAIN_PROBLEMS);
    return suite_of("phases", tests);
}
