/* Per model: judges a step that failed within the rounding of t, where shorter steps learn nothing.
 * There, a pole in t looks like a jump, which they would pass. And rounding can put the horizon a
 * hair outside the model's domain, as in sqrt(1 - t / end). */

/* In units of the rounding of t: the longest such step, and the first of three looks ahead. */
#define PSODA_BLIND_STEP 4.0
#define PSODA_FIRST_LOOK 128.0
/* Each look is this much further. A pole that has no integral falls at least as much. */
#define PSODA_LOOK_RATIO 4.0

/* Whether three such looks show a power of the distance, too steep to have an integral. */
PSODA_FN bool falls_like_a_pole(double near, double middle, double far)
{
    const double fall = 0.9 * PSODA_LOOK_RATIO;
    return near > fall * middle && middle > fall * far && middle * middle < 2 * near * far;
}

/* After a rejection. */
PSODA_FN void review_singularity(solver_context *ctx, psoda_step step, psoda_verdict verdict)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    const double rounding = time_slack(fabs(clock->origin) + clock->elapsed);
    if (!PSODA_RARELY(step.length <= PSODA_BLIND_STEP * rounding) ||
        ctx->health.ending != PSODA_RUNNING)
        return;
    const bool at_horizon = verdict == PSODA_TRIAL_NOT_FINITE &&
                            psoda_time_left(clock) <= rounding &&
                            before_next_change(ctx, PSODA_INFINITY) > clock->horizon;
    double ahead = at_horizon ? 0.0 : PSODA_FIRST_LOOK * rounding;
    double near = 0.0, middle = 0.0, far = 0.0; /* what f adds in that rounding, in tolerances */
    family_current(ctx);
    PSODA_ROLLED
    for (int look = 0; look < 3; look++) {
        evaluate_rhs(ctx, psoda_time_at(clock, ahead), a->y, a->f);
        near = middle;
        middle = far;
        far = rounding * norm_against_y(a, a->f);
        ahead *= PSODA_LOOK_RATIO;
    }
    end_probe(ctx);
    if (at_horizon && far <= 1.0)
        ctx->health.ending = PSODA_SUCCESS;
    else if (falls_like_a_pole(near, middle, far))
        ctx->health.ending = PSODA_STEP_TOO_SMALL;
}
