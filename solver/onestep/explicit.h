/* Per model: what one system makes of a sweep of the explicit formula. */

/* A slope that changes by less than this share of itself in a step would allow longer ones. */
#ifndef PSODA_SLOW_BEND
#define PSODA_SLOW_BEND 0.2F
#endif
/* So would one that changes by no more than stiff components ring, in tolerances per step. */
#define PSODA_RINGING 30.0
/* The last two stages are slopes at the same time. If they differ by this share of the first, and
 * by this many tolerances per step, the step was unstable and its error estimate is small by
 * chance. */
#define PSODA_WILD_SHARE 0.5
#define PSODA_WILD_GAP 1000.0
#define PSODA_WILD_ERROR 32.0F

PSODA_FN double explicit_measure_gap(const solver_arrays *a)
{
    psoda_size gap = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const double before = explicit_stage(a, PSODA_LAST_EXPLICIT - 1, PSODA_LAST_EXPLICIT, i);
        gap = psoda_size_max(gap, (PSODA_AT(a, f, i) - before) * state_weight(a, i));
    }
    return psoda_size_value(gap);
}

/* An eigenvalue as large as 1 / h is stiffness only if the solution does not move at its pace. */
PSODA_FN void explicit_look_for_stiffness(const solver_context *ctx, psoda_step step,
                                          family_trial *trial)
{
    double slope = 0.0;
    double bend = 0.0;
    explicit_measure_bend(&ctx->arrays, &slope, &bend);
    const double gap = explicit_measure_gap(&ctx->arrays);
    if (gap > PSODA_WILD_SHARE * slope && gap * step.length > PSODA_WILD_GAP)
        trial->error = PSODA_WILD_ERROR;
    trial->suits_other = bend < PSODA_SLOW_BEND / cost_ratio(&ctx->arrays) * slope ||
                         bend * step.length < PSODA_RINGING;
    if (trial->suits_other)
        trial->stiff_length = step_for_derivatives(
            ctx, slope, bend * psoda_rough_reciprocal(step.length), PSODA_ROSENBROCK_ORDER);
}

/* For an accepted step, whose end is the state. Returns the interpolant's error, as its distance
 * from the last stage's argument, which is an order less accurate. A system on its slow solution
 * can pass a step far beyond stability, since its fast modes hold only rounding; the further stages
 * then blow that up. */
PSODA_FN double explicit_prepare_interpolant(solver_context *ctx, psoda_step step)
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
    dense_fold(a, explicit_dense(step.h));
    const double back = 1.0 - PSODA_EXPLICIT.nodes[PSODA_EXPLICIT_DENSE_STAGES - 1];
    psoda_size gap = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const double end = PSODA_AT(a, state, i);
        const double value = dense_value(a, PSODA_EXPLICIT_DEGREE, back, i, end);
        const double larger = psoda_max(fabs(end), fabs(PSODA_KEPT(a, PSODA_KEPT_START, i)));
        gap = psoda_size_max(gap, (value - PSODA_AT(a, y, i)) * weight_at(a, i, larger));
        if (PSODA_FIRST_SAME_AS_LAST)
            PSODA_AT(a, f, i) = PSODA_KEPT(a, PSODA_LAST_EXPLICIT, i);
    }
    return psoda_size_value(gap);
}

/* Takes a step that has passed the error test, if its interpolant passes too. */
PSODA_FN psoda_verdict explicit_take_with_interpolant(solver_context *ctx, psoda_step step,
                                                      family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    keep_start_and_take_y(a);
    const double error = explicit_prepare_interpolant(ctx, step);
    if (error <= 1.0)
        return PSODA_ACCEPTED;
    return_to_kept_start(a);
    return judge_error(a, trial, error);
}

/* After the sweep: takes the step or drops it. */
PSODA_FN psoda_verdict explicit_settle(solver_context *ctx, psoda_step step, sweep_findings found,
                                       family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    psoda_verdict verdict = judge_error(a, trial, found.error);
    const float swept_error = trial->error;
    if (PSODA_RARELY(verdict == PSODA_ACCEPTED && found.hints_other)) {
        explicit_look_for_stiffness(ctx, step, trial);
        if (trial->error == PSODA_WILD_ERROR)
            verdict = judge_error(a, trial, PSODA_WILD_ERROR);
    }
    if (PSODA_RARELY(verdict == PSODA_ACCEPTED && step.interpolates))
        verdict = explicit_take_with_interpolant(ctx, step, trial);
    else
        take_step_if(a, verdict == PSODA_ACCEPTED);
    if (PSODA_IN_LANES && PSODA_RARELY(trial->error != swept_error))
        trial->ideal = ideal_ratio(false, trial->error);
    if (PSODA_FIRST_SAME_AS_LAST) {
        explicit_restore_slope(a, verdict == PSODA_ACCEPTED);
        ctx->family.fresh = 1;
    }
    return verdict;
}
