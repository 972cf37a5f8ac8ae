/* Per model: one attempt with the explicit formula. */

/* Stability is taken to hold the step back from this share of the formula's limit on: stiff
 * components cost accuracy well before they turn unstable. */
#ifndef PSODA_STIFF_SHARE
#define PSODA_STIFF_SHARE 0.4F
#endif
/* A slope that changes by less than this share of itself in a step would allow longer ones. */
#ifndef PSODA_SLOW_BEND
#define PSODA_SLOW_BEND 0.2F
#endif
/* So would one that changes by no more than stiff components ring, in tolerances per step. */
#define PSODA_RINGING 30.0

/* An eigenvalue as large as 1 / h is stiffness only if the solution does not move at its pace. */
PSODA_FN void explicit_look_for_stiffness(const solver_context *ctx, psoda_step step,
                                          family_trial *trial)
{
    double slope = 0.0;
    double bend = 0.0;
    explicit_measure_bend(&ctx->arrays, &slope, &bend);
    trial->suits_other = bend < PSODA_SLOW_BEND / cost_ratio(&ctx->arrays) * slope ||
                         bend * step.length < PSODA_RINGING;
    trial->stiff_length = step_for_derivatives(
        ctx, slope, bend * psoda_rough_reciprocal(step.length), PSODA_ROSENBROCK_ORDER);
}

/* For an accepted step, whose end is the state. */
PSODA_FN void explicit_prepare_interpolant(solver_context *ctx, psoda_step step)
{
    const solver_arrays *a = &ctx->arrays;
    explicit_keep_stages(a, step.h);
    PSODA_ROLLED
    for (int stage = PSODA_EXPLICIT_STAGES; stage < PSODA_EXPLICIT_DENSE_STAGES; stage++) {
        explicit_combine_kept(a, stage, step.h);
        evaluate_rhs(ctx, psoda_time_at(&ctx->clock, PSODA_EXPLICIT.nodes[stage] * step.length),
                     a->y, a->f);
        keep_f(a, stage);
    }
    if (PSODA_FIRST_SAME_AS_LAST) {
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, f, i) = PSODA_KEPT(a, PSODA_LAST_EXPLICIT, i);
    }
}

PSODA_FN psoda_verdict explicit_attempt(solver_context *ctx, psoda_step step, family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    const bool has_slope = PSODA_FIRST_SAME_AS_LAST && (!PSODA_HAS_ROSENBROCK || ctx->family.fresh);
    explicit_norms norms = {0.0, PSODA_ZERO_SIZE, PSODA_ZERO_SIZE};
    if (!has_slope)
        copy_state_to_y(a);
    PSODA_UNROLL_STAGES
    for (int stage = 0; stage < PSODA_EXPLICIT_STAGES; stage++) {
        PSODA_WITH_CONSTANT(stage, PSODA_EXPLICIT_STAGES, explicit_combine(a, s, step.h, &norms))
        if (stage > 0 || !has_slope)
            evaluate_rhs(ctx, psoda_time_at(&ctx->clock, PSODA_EXPLICIT.nodes[stage] * step.length),
                         a->y, a->f);
    }
    PSODA_END_PHASE();
    explicit_finish(a, step.h, &norms);
    PSODA_END_PHASE();

    const psoda_verdict verdict = judge_error(a, trial, norms.error);
    const bool accepted = verdict == PSODA_ACCEPTED;
    if (PSODA_RARELY(accepted && psoda_size_exceeds(norms.slope_gap, norms.argument_gap,
                                                    PSODA_STIFF_SHARE * PSODA_STABILITY_LIMIT)))
        explicit_look_for_stiffness(ctx, step, trial);
    take_step_if(a, accepted);
    if (PSODA_FIRST_SAME_AS_LAST) {
        explicit_restore_slope(a, accepted);
        ctx->family.fresh = 1;
    }
    if (PSODA_RARELY(accepted && step.interpolates))
        explicit_prepare_interpolant(ctx, step);
    return verdict;
}
