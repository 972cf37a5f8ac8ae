/* Per model: what one system makes of a sweep of the explicit formula. */

/* A slope that changes by less than this share of itself in a step would allow longer ones. */
#define PSODA_SLOW_BEND 0.2F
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

/* The row of the kept array that holds the argument of the last stage but one. */
#define PSODA_KEPT_ARGUMENT (PSODA_KEPT_START - 1)

PSODA_FN double interpolant_at_stage(const solver_arrays *a, int stage, int i)
{
    return dense_value(a, PSODA_EXPLICIT_DEGREE, 1.0 - PSODA_EXPLICIT.nodes[stage], i,
                       PSODA_AT(a, state, i));
}

/* The interpolant's distance from the last two stages' arguments, which are an order less accurate.
 * A system on its slow solution can pass a step far beyond stability, since its fast modes hold
 * only rounding; the interpolant's stages then blow that up. One of them could agree by chance. */
PSODA_FN double explicit_interpolant_error(const solver_arrays *a)
{
    const int last = PSODA_EXPLICIT_DENSE_STAGES - 1;
    psoda_size gap = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const double start = PSODA_KEPT(a, PSODA_KEPT_START, i);
        const double weight = weight_at(a, i, psoda_max(fabs(PSODA_AT(a, state, i)), fabs(start)));
        const double earlier = PSODA_KEPT(a, PSODA_KEPT_ARGUMENT, i);
        gap = psoda_size_max(gap, (interpolant_at_stage(a, last - 1, i) - earlier) * weight);
        gap = psoda_size_max(gap, (interpolant_at_stage(a, last, i) - PSODA_AT(a, y, i)) * weight);
    }
    return psoda_size_value(gap);
}

/* For an accepted step, whose end is the state. Leaves the last stage's argument in y. */
PSODA_FN void explicit_prepare_interpolant(solver_context *ctx, psoda_step step)
{
    const solver_arrays *a = &ctx->arrays;
    explicit_keep_stages(a, step.h);
    PSODA_ROLLED
    for (int stage = PSODA_EXPLICIT_STAGES; stage < PSODA_EXPLICIT_DENSE_STAGES; stage++) {
        if (stage == PSODA_EXPLICIT_DENSE_STAGES - 1) {
            PSODA_EACH_STATE (i, a)
                PSODA_KEPT(a, PSODA_KEPT_ARGUMENT, i) = PSODA_AT(a, y, i);
        }
        explicit_combine_kept(a, stage, step.h);
        evaluate_rhs(ctx, psoda_time_at(&ctx->clock, PSODA_EXPLICIT.nodes[stage] * step.length),
                     a->y, a->f);
        keep_f(a, stage);
    }
    dense_fold(a, explicit_dense(step.h));
    if (PSODA_FIRST_SAME_AS_LAST) {
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, f, i) = PSODA_KEPT(a, PSODA_LAST_EXPLICIT, i);
    }
}

/* Takes a step that has passed the error test, if its interpolant passes too. */
PSODA_FN psoda_verdict explicit_take_with_interpolant(solver_context *ctx, psoda_step step,
                                                      family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    keep_start_and_take_y(a);
    explicit_prepare_interpolant(ctx, step);
    const double error = explicit_interpolant_error(a);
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
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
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
