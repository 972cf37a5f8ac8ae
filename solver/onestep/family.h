/* Per model: the onestep family, as the driver sees it. */

#include "solver/onestep/control.h"

#if PSODA_HAS_EXPLICIT
#include "solver/onestep/explicit.h"
#endif
#if PSODA_HAS_ROSENBROCK
#include "solver/onestep/rosenbrock.h"
#endif
#include "solver/onestep/start.h"

/* Where both formulas share a warp, its stiff lanes gather for this many lane-passes. */
#ifndef PSODA_COSTLY_SHARE
#define PSODA_COSTLY_SHARE (PSODA_HAS_EXPLICIT && PSODA_HAS_ROSENBROCK ? 16 : 0)
#endif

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
    const family_trial nothing = {0.0F, false, 0.0};
    *trial = nothing;
#if !PSODA_HAS_ROSENBROCK
    return explicit_attempt(ctx, step, trial);
#elif !PSODA_HAS_EXPLICIT
    return rosenbrock_attempt(ctx, step, trial);
#else
    return uses_rosenbrock(ctx) ? rosenbrock_attempt(ctx, step, trial)
                                : explicit_attempt(ctx, step, trial);
#endif
}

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
        dense_evaluate(&ctx->arrays, rosenbrock_dense(), back);
#endif
#if PSODA_HAS_EXPLICIT
    if (step.interpolates && !uses_rosenbrock(ctx))
        dense_evaluate(&ctx->arrays, explicit_dense(step.h), back);
#endif
}

PSODA_FN void family_conclude(solver_context *ctx, psoda_step step, const family_trial *trial,
                              psoda_verdict verdict)
{
    const bool shortened = step.length < ctx->clock.h;
    choose_step(ctx, step, trial->error, verdict == PSODA_ACCEPTED);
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
