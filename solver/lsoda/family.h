/* Per model: the lsoda family, as the driver sees it. */

#include "solver/lsoda/formulas.h"

#include "solver/lsoda/corrector.h"

#include "solver/lsoda/control.h"

/* Where iterations are dear, a GPU lane that needs more than most takes a second pass, and does not
 * hold up the others. A system can only pause between attempts. */
#define PSODA_SPLITS_ATTEMPTS (PSODA_IN_STEP && !PSODA_HAS(PAUSES))
#define PSODA_PASS_ITERATIONS \
    (PSODA_SPLITS_ATTEMPTS && PSODA_ITERATION_COST > 3 * PSODA_STEP_COST ? 1 : 2)
#define PSODA_PASS_SHARE(cost) \
    (32.0 * (cost) / (PSODA_STEP_COST + PSODA_PASS_ITERATIONS * PSODA_ITERATION_COST))

/* How much more a pass costs when family_is_costly, in thirty-seconds of a plain one; and more
 * again when it renews a kept Jacobian. The factors are for the waits on global memory. */
#define PSODA_GATHERS_JACOBIANS (PSODA_KEEPS_JACOBIAN && PSODA_STATES > 0)
#define PSODA_COSTLY_SHARE                                                                     \
    (PSODA_GATHERS_JACOBIANS ? PSODA_PASS_SHARE((PSODA_HOME_matrix == PSODA_STRIDED ? 3 : 1) * \
                                                (PSODA_FACTOR_COST + 2 * PSODA_SOLVE_COST))    \
     : PSODA_MATRIX_COST < 0.5 * PSODA_ATTEMPT_COST ? 0                                        \
                                                    : PSODA_PASS_SHARE(PSODA_MATRIX_COST))
#define PSODA_JACOBIAN_SHARE                                                      \
    (PSODA_GATHERS_JACOBIANS                                                      \
         ? PSODA_PASS_SHARE((PSODA_ROLLED_MODEL ? 7 : 1.5) * PSODA_JACOBIAN_COST) \
         : 0)

/* A step whose second-order term is about the tolerance, if the solution changes on the time
 * scale of its slope or of the span (Radhakrishnan and Hindmarsh, section 3.7). */
PSODA_FN double estimate_first_step(const solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    float tolerance = (float)a->settings->typical_rtol;
    if (tolerance == 0.0F)
        tolerance = psoda_rough_divide(1.0F, (float)norm_against_y(a, a->y));
    tolerance = psoda_maxf(psoda_minf(tolerance, 1e-3F), (float)(100 * PSODA_EPSILON));
    const double root = psoda_rough_power(tolerance, 0.5F);
    const double by_slope = psoda_rough_reciprocal(root * norm_against_y(a, a->f));
    return psoda_max(psoda_min(by_slope, root * psoda_time_left(&ctx->clock)), PSODA_SHORTEST_STEP);
}

PSODA_FN void family_start(solver_context *ctx, psoda_start known)
{
    const double length =
        known.h > 0.0
            ? psoda_min(known.h, psoda_max(psoda_time_left(&ctx->clock), PSODA_SHORTEST_STEP))
            : estimate_first_step(ctx);
    /* The first step is a guess, so the first review may correct it by much. */
    const family_state start = {
        {psoda_oriented(&ctx->clock, length), 1, 1, known.stiff, 0, !PSODA_CLEARS_LATE},
        {0.0, PSODA_UNKNOWN_CONTRACTION, 0, PSODA_MAX_JACOBIAN_AGE, 0},
        {2, 0, 1e4F},
        {0.0F, 0.0F, PSODA_SWITCH_WAIT, known.stiff, 0}};
    ctx->family = start;
    ctx->clock.h = length;
    history_start(&ctx->arrays, start.history.h);
    if (!PSODA_CLEARS_LATE)
        history_clear_high_rows(&ctx->arrays);
}

PSODA_FN int family_demand(const solver_context *ctx)
{
    return psoda_max_int(ctx->family.history.order, ctx->family.history.top);
}

PSODA_FN bool family_is_costly(const solver_context *ctx)
{
    const double h = psoda_oriented(&ctx->clock, ctx->clock.h);
    return matrix_is_stale(ctx, h * psoda_update[0][current_formula(&ctx->family.history)]);
}

PSODA_FN bool family_stops_at_outputs(const solver_context *ctx)
{
    (void)ctx;
    return false;
}

PSODA_FN bool family_is_stiff(const solver_context *ctx)
{
    return ctx->family.history.stiff;
}

PSODA_FN void lsoda_iterate(solver_context *ctx, psoda_step step, family_trial *trial)
{
    PSODA_PHASE_BARRIER();
    lsoda_evaluate(ctx, trial);
    if (PSODA_HAS(NONNEGATIVE) && trial->iterations == 0)
        lift_rising_states(ctx, step, trial);
    if (trial->needs_matrix)
        lsoda_factor(ctx, step, trial);
    PSODA_PHASE_BARRIER();
    lsoda_solve(ctx, step, trial);
}

PSODA_FN psoda_verdict family_attempt(solver_context *ctx, psoda_step step, family_trial *trial)
{
    lsoda_predict(ctx, step, trial);
    PSODA_ROLLED
    do
        lsoda_iterate(ctx, step, trial);
    while (trial->iterating);
    return lsoda_decide(ctx, trial);
}

PSODA_FN void family_interpolate(solver_context *ctx, psoda_step step, double back)
{
    const lsoda_history *history = &ctx->family.history;
    double share = 0.0;
    PSODA_ROLLED
    for (int j = history->top; j >= PSODA_LOW_ROWS; j--)
        share = psoda_fma(share, -back, psoda_update[j][history->pending]);
    PSODA_UNROLL
    for (int j = PSODA_LOW_ROWS - 1; j >= 0; j--) {
        const double term = psoda_update[j][history->pending];
        share = j <= history->top ? psoda_fma(share, -back, term) : 0.0;
    }
    history_evaluate(&ctx->arrays, history->top, 1.0 - back, share, step.for_roots);
}

PSODA_FN void family_current(solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    const lsoda_history *history = &ctx->family.history;
    if (history->pending) {
        history_evaluate(a, history->top, 1.0, psoda_update[0][history->pending], false);
    } else {
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) = PSODA_ROW(a, 0, i);
    }
}
