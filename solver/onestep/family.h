/* Per model: the onestep family, as the driver sees it. */

PSODA_FN double time_in_step(const solver_context *ctx, double offset)
{
    return psoda_time_at(&ctx->clock, offset);
}

/* After the interpolant has failed its test, steps stay short enough to land on this many outputs.
 */
#define PSODA_INTERPOLANT_HOLD 16

PSODA_FN void note_interpolant(solver_context *ctx, bool tested, bool passed)
{
    if (tested)
        ctx->family.hold = passed ? 0 : PSODA_INTERPOLANT_HOLD;
}

#include "solver/onestep/sweep.h"

#include "solver/onestep/control.h"

#if PSODA_HAS_EXPLICIT
#include "solver/onestep/explicit.h"
#endif
#if PSODA_HAS_ROSENBROCK
#include "solver/onestep/rosenbrock.h"
#endif
#include "solver/onestep/start.h"

/* Where both formulas share a warp, its stiff lanes gather for this many lane-passes. */
#define PSODA_COSTLY_SHARE (PSODA_HAS_EXPLICIT && PSODA_HAS_ROSENBROCK ? 16 : 0)
#define PSODA_JACOBIAN_SHARE 0
#define PSODA_SPLITS_ATTEMPTS 0

PSODA_FN int family_demand(const solver_context *ctx)
{
    (void)ctx;
    return 0;
}

PSODA_FN bool family_is_costly(const solver_context *ctx)
{
    return uses_rosenbrock(ctx);
}

/* Ending a step early wastes half of one. Only the order 5 interpolant costs less than that. */
PSODA_FN bool family_stops_at_outputs(const solver_context *ctx)
{
    return uses_rosenbrock(ctx) || PSODA_EXPLICIT_ORDER > 5;
}

/* An accepted step becomes the state at once. */
PSODA_FN psoda_verdict family_attempt(solver_context *ctx, psoda_step step, family_trial *trial)
{
    const family_trial nothing = {0.0F, false, 0.0, 0.0F};
    *trial = nothing;
    const sweep_step sweep = {step.length, step.h, step.interpolates, ctx->family.fresh != 0};
#if !PSODA_HAS_ROSENBROCK
    return explicit_settle(ctx, step, explicit_sweep(ctx, sweep), trial);
#elif !PSODA_HAS_EXPLICIT
    return rosenbrock_settle(ctx, rosenbrock_sweep(ctx, sweep), trial);
#else
    return uses_rosenbrock(ctx) ? rosenbrock_settle(ctx, rosenbrock_sweep(ctx, sweep), trial)
                                : explicit_settle(ctx, step, explicit_sweep(ctx, sweep), trial);
#endif
}

#if PSODA_IN_LANES
#include "solver/onestep/one_lane.h"
#endif

PSODA_FN void family_current(solver_context *ctx)
{
    copy_state_to_y(&ctx->arrays);
}

PSODA_FN void family_interpolate(solver_context *ctx, psoda_step step, double back)
{
    if (!step.interpolates)
        family_current(ctx);
#if PSODA_HAS_ROSENBROCK
    if (step.interpolates && uses_rosenbrock(ctx))
        dense_evaluate(&ctx->arrays, PSODA_ROSENBROCK_DEGREE, back, step.for_roots);
#endif
#if PSODA_HAS_EXPLICIT
    if (step.interpolates && !uses_rosenbrock(ctx))
        dense_evaluate(&ctx->arrays, PSODA_EXPLICIT_DEGREE, back, step.for_roots);
#endif
}

PSODA_FN void family_conclude(solver_context *ctx, psoda_step step, const family_trial *trial,
                              psoda_verdict verdict)
{
    const bool shortened = step.length < ctx->clock.h;
    const float ideal =
        PSODA_IN_LANES ? trial->ideal : ideal_ratio(uses_rosenbrock(ctx), trial->error);
    choose_step(ctx, step, ideal, verdict == PSODA_ACCEPTED);
    if (verdict != PSODA_ACCEPTED) {
        if (PSODA_RARELY(ctx->health.failures >= PSODA_GENTLE_FAILURES))
            shorten_step_hard(ctx, step, trial->error);
        if (PSODA_RARELY(verdict == PSODA_TRIAL_NOT_FINITE) && uses_rosenbrock(ctx) &&
            ctx->health.failures >= PSODA_JACOBIAN_TRIES)
            switch_formula(ctx);
    } else if (uses_rosenbrock(ctx)) {
        consider_explicit(ctx, step, trial);
    } else if (!shortened) {
        /* A step that something else cut short would be no longer with the other formula. */
        consider_rosenbrock(ctx, step, trial);
    }
}
