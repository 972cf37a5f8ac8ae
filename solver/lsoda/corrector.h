/* Per model: the phases of an lsoda attempt, each of which a caller may run on its own:
 * predict; then evaluate, factor (if asked) and solve until the iteration stops; then decide. */

/* In operations, roughly. Where a new matrix costs no more than an attempt or two, it pays to
 * make one often and to turn to BDF early. */
#define PSODA_STEP_COST (300 + 70 * PSODA_STATES)
#define PSODA_ITERATION_COST (PSODA_RHS_COST + PSODA_SOLVE_COST)
#define PSODA_ATTEMPT_COST (PSODA_STEP_COST + 2 * PSODA_ITERATION_COST)
#define PSODA_MATRIX_COST (1.0 * PSODA_JACOBIAN_COST + PSODA_FACTOR_COST + PSODA_SOLVE_COST)
/* For a size known only at run time: the largest at which an opaque model's costs say so. */
#define PSODA_LARGEST_CHEAP_SIZE 12

PSODA_FN bool matrix_is_cheap(const solver_context *ctx)
{
    return PSODA_STATES > 0 ? PSODA_MATRIX_COST < 1.5 * PSODA_ATTEMPT_COST
                            : ctx->arrays.n <= PSODA_LARGEST_CHEAP_SIZE;
}

PSODA_FN bool keeps_jacobian(const solver_context *ctx)
{
    return PSODA_KEEPS_JACOBIAN && (PSODA_STATES > 0 || !matrix_is_cheap(ctx));
}

#define PSODA_MAX_ITERATIONS 3
/* The matrix is made again when h times the leading coefficient has drifted this far from it. */
#define PSODA_MAX_DRIFT(ctx) (matrix_is_cheap(ctx) ? 0.15F : 0.3F)
#define PSODA_MAX_MATRIX_AGE(ctx) (matrix_is_cheap(ctx) ? 12 : 20)
#define PSODA_MAX_JACOBIAN_AGE 50
/* Slower convergence than this blames a kept Jacobian. */
#define PSODA_POOR_CONTRACTION 0.05F
#define PSODA_MOST_DOUBT 10.0F
#define PSODA_UNKNOWN_CONTRACTION 0.7F

typedef struct {
    int formula;
    double leading; /* its coefficient for y */
    double t;       /* the model's time at the end of the step */
    double gamma;   /* h times the formula's leading coefficient */
    double gain;    /* from the solution of the linear system to a change in the correction */
    float rounding; /* a weighted norm below this is noise */
    float change;   /* the norm of the last iteration's change */
    float doubt;    /* the last unresolved_residual */
    float rate;     /* the worst contraction seen in this attempt; 0 if none was */
    float error;    /* 1 is the tolerance */
    int iterations;
    bool decays; /* the second change undid part of the first, as a fast decaying mode makes it */
    bool iterating;
    bool needs_matrix;
    bool fresh_jacobian;
    psoda_verdict verdict; /* of the corrector alone, until lsoda_decide */
} family_trial;

PSODA_FN int current_formula(const lsoda_history *history)
{
    return psoda_formula_index(history->stiff, history->order);
}

/* gamma over the gamma that the matrix was factored for. */
PSODA_FN float matrix_drift(const solver_context *ctx, double gamma)
{
    return (float)(gamma * ctx->family.corrector.shift);
}

PSODA_FN bool matrix_is_stale(const solver_context *ctx, double gamma)
{
    return ctx->family.history.stiff &&
           (fabsf(matrix_drift(ctx, gamma) - 1.0F) > PSODA_MAX_DRIFT(ctx) ||
            ctx->family.corrector.matrix_age >= PSODA_MAX_MATRIX_AGE(ctx));
}

PSODA_FN bool jacobian_is_stale(const solver_context *ctx)
{
    return !keeps_jacobian(ctx) || ctx->family.corrector.jacobian_age >= PSODA_MAX_JACOBIAN_AGE;
}

PSODA_FN void describe_change(int pending, int order, double ratio, int top, history_change *change)
{
    PSODA_PIN(pending);
    change->accepted = pending != 0;
    change->scale[0] = 1.0;
    change->update[0] = psoda_update[0][pending];
    PSODA_UNROLL
    for (int j = 1; j <= top; j++) {
        change->update[j] = psoda_update[j][pending];
        change->scale[j] = j <= order ? change->scale[j - 1] * ratio : 0.0;
    }
}

/* The highest orders are rare. Out of line, they cost an unrolled kernel neither the registers for
 * their coefficients nor a copy of their code for each state. */
PSODA_CALLED_FN state_prediction advance_state_at_high_order(double *low_rows, double *high_rows,
                                                             int i, double correction, int pending,
                                                             int order, double ratio)
{
    solver_arrays rows;
    rows.low_rows = low_rows;
    rows.high_rows = high_rows;
    rows.n = PSODA_STATES;
    history_change change;
    describe_change(pending, order, ratio, PSODA_MAX_ADAMS_ORDER, &change);
    return history_advance_state(&rows, &change, PSODA_MAX_ADAMS_ORDER, i, correction);
}

PSODA_FN double advance_rows(const solver_context *ctx, double ratio, int top)
{
    const solver_arrays *a = &ctx->arrays;
    const lsoda_history *history = &ctx->family.history;
    if (PSODA_UNROLLED && top == PSODA_MAX_ADAMS_ORDER) {
        psoda_size size = PSODA_ZERO_SIZE;
        PSODA_EACH_STATE (i, a)
            size = take_prediction(a, i,
                                   advance_state_at_high_order(
                                       a->low_rows, a->high_rows, i, PSODA_AT(a, correction, i),
                                       history->pending, history->order, ratio),
                                   size);
        return psoda_size_value(size);
    }
    history_change change;
    describe_change(history->pending, history->order, ratio, top, &change);
    return history_advance(a, &change, top);
}

PSODA_FN void lsoda_predict(solver_context *ctx, psoda_step step, family_trial *trial)
{
    family_state *family = &ctx->family;
    lsoda_history *history = &family->history;
    const double ratio = step.h == history->h ? 1.0 : step.h * psoda_reciprocal(history->h);
    if (PSODA_CLEARS_LATE &&
        PSODA_RARELY(step.demand > PSODA_MAX_BDF_ORDER && !history->has_high_rows)) {
        history_clear_high_rows(&ctx->arrays);
        history->has_high_rows = 1;
    }
    double size;
    if (step.demand <= PSODA_MAX_BDF_ORDER)
        size = advance_rows(ctx, ratio, PSODA_MAX_BDF_ORDER);
    else if (!PSODA_RARELY(step.demand > 8))
        size = advance_rows(ctx, ratio, 8);
    else
        size = advance_rows(ctx, ratio, PSODA_MAX_ADAMS_ORDER);
    history->h = step.h;
    history->pending = 0;
    history->top = history->order;
    family->switching.stiffness *= (float)ratio;
    family->switching.peak_stiffness *= (float)ratio;

    trial->formula = current_formula(history);
    trial->leading = psoda_update[0][trial->formula];
    trial->t = psoda_time_at(&ctx->clock, step.length);
    trial->gamma = step.h * trial->leading;
    trial->rounding = (float)(100 * PSODA_EPSILON) * (float)size;
    trial->change = trial->doubt = trial->rate = trial->error = 0.0F;
    trial->iterations = 0;
    trial->decays = false;
    trial->iterating = true;
    trial->needs_matrix = matrix_is_stale(ctx, trial->gamma);
    trial->fresh_jacobian = false;
    trial->verdict = PSODA_DIVERGED;
    /* With a matrix made for another gamma, stiff components need a change larger by the drift,
     * and the others none; this is the compromise of Brown, Byrne and Hindmarsh (1989). */
    const float compromise = psoda_rough_divide(-2.0F, 1.0F + matrix_drift(ctx, trial->gamma));
    trial->gain = history->stiff ? family->corrector.shift * compromise : 1.0;
}

PSODA_FN void lsoda_evaluate(solver_context *ctx, const family_trial *trial)
{
    evaluate_rhs(ctx, trial->t, ctx->arrays.y, ctx->arrays.f);
}

/* Below zero, Newton's method cannot see how stiff a non-negative state is, and would throw one
 * that is rising far too high. So it starts those from zero, where f is the same. */
PSODA_FN void lift_rising_states(solver_context *ctx, psoda_step step, family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    PSODA_EACH_STATE (i, a) {
        const double depth = a->settings->floors[i] - PSODA_AT(a, y, i);
        const double rise =
            trial->leading * psoda_fma(step.h, PSODA_AT(a, f, i), -PSODA_AT(a, slope, i));
        PSODA_AT(a, correction, i) = 0.0;
        if (PSODA_RARELY(ctx->family.history.stiff && depth > 0.0 && rise > depth)) {
            PSODA_AT(a, y, i) = 0.0;
            PSODA_AT(a, correction, i) = depth * psoda_reciprocal(trial->leading);
            /* Only a matrix made for this step keeps conserved sums through the lift. */
            trial->needs_matrix = true;
            ctx->family.corrector.jacobian_age = PSODA_MAX_JACOBIAN_AGE;
        }
    }
}

PSODA_FN void copy_jacobian(const solver_arrays *a, bool keeping)
{
    PSODA_UNROLL_BY(16)
    for (int slot = 0; slot < PSODA_SLOTS(PSODA_N(a)); slot++) {
        if (keeping)
            PSODA_AT(a, kept_jacobian, slot) = PSODA_AT(a, matrix, slot);
        else
            PSODA_AT(a, matrix, slot) = PSODA_AT(a, kept_jacobian, slot);
    }
}

PSODA_FN void lsoda_factor(solver_context *ctx, psoda_step step, family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    lsoda_corrector *corrector = &ctx->family.corrector;
    trial->fresh_jacobian = jacobian_is_stale(ctx);
    if (trial->fresh_jacobian) {
        evaluate_jacobian(ctx, trial->t, step.length);
        corrector->jacobian_age = 0;
    }
    if (keeps_jacobian(ctx))
        copy_jacobian(a, trial->fresh_jacobian);
    ctx->family.switching.stiffness = (float)(step.length * matrix_norm(a));
    corrector->shift = psoda_reciprocal(trial->gamma);
    corrector->contraction = PSODA_UNKNOWN_CONTRACTION;
    corrector->matrix_age = 0;
    if (trial->fresh_jacobian)
        corrector->doubtful = any_is_unresolved(a);
    trial->gain = -corrector->shift;
    trial->needs_matrix = false;
    if (matrix_factor(a, corrector->shift))
        trial->verdict = PSODA_BAD_PIVOT;
}

/* Near its atol, a state can sit where the model is far steeper than it is a tolerance away:
 * sqrt(y) at 0, say. Newton's changes to it are then tiny however wrong it is, and only its
 * residual shows that. So a large one must be seen to fall. */
PSODA_FN bool residual_is_trusted(const solver_context *ctx, family_trial *trial)
{
    const float doubt = (float)unresolved_residual(&ctx->arrays, trial->iterations == 0);
    const float fall = trial->iterations + 1 < PSODA_MAX_ITERATIONS ? 0.2F : 0.5F;
    const bool trusted = doubt <= PSODA_MOST_DOUBT || doubt <= fall * trial->doubt;
    trial->doubt = doubt;
    return trusted;
}

/* Functional iteration always takes a second pass, unless the first changed nothing: their ratio
 * is the only estimate of stiffness that Adams has. */
PSODA_FN void judge_iteration(solver_context *ctx, family_trial *trial, float change, float total,
                              bool trusted)
{
    lsoda_corrector *corrector = &ctx->family.corrector;
    const bool first = trial->iterations++ == 0;
    const bool noise = change <= trial->rounding;
    const float rate = psoda_minf(psoda_rough_divide(change, trial->change), 1024.0F);
    if (!first && !noise) {
        trial->rate = psoda_maxf(rate, trial->rate);
        if (keeps_jacobian(ctx) && rate > PSODA_POOR_CONTRACTION)
            corrector->jacobian_age = PSODA_MAX_JACOBIAN_AGE;
        corrector->contraction = psoda_maxf(rate, 0.2F * corrector->contraction);
    }
    const float remaining = change * psoda_minf(1.5F * corrector->contraction, 1.0F);
    const float share = remaining * psoda_error_here[trial->formula] * 2.0F *
                        (float)(ctx->family.history.order + 2);
    const bool converged =
        trusted && (noise || (share <= 1.0F && (!first || ctx->family.history.stiff)));
    if (trial->iterations == 2)
        trial->decays = trial->change - total > 0.5F * change;
    trial->iterating = !converged && trial->iterations < PSODA_MAX_ITERATIONS &&
                       change <= PSODA_HUGE_FLOAT && (first || rate <= 2.0F);
    trial->change = change;
    if (trial->verdict == PSODA_BAD_PIVOT)
        trial->iterating = false;
    else if (converged)
        trial->verdict = PSODA_ACCEPTED;
}

PSODA_FN void lsoda_solve(solver_context *ctx, psoda_step step, family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    const bool first = trial->iterations == 0;
    const bool uncorrected = first && !PSODA_HAS(NONNEGATIVE);
    iteration_residual(a, step.h, uncorrected);
    bool trusted = true;
    if (ctx->family.history.stiff) {
        if (ctx->family.corrector.doubtful && (first || trial->doubt > PSODA_MOST_DOUBT))
            trusted = residual_is_trusted(ctx, trial);
        matrix_solve(a);
    }
    PSODA_PHASE_BARRIER();
    const iteration_norms norms = iteration_apply(a, trial->gain, trial->leading, uncorrected);
    trial->error = (float)norms.correction * psoda_error_here[trial->formula];
    judge_iteration(ctx, trial, (float)norms.change, (float)norms.correction, trusted);
}

PSODA_FN psoda_verdict lsoda_decide(solver_context *ctx, family_trial *trial)
{
    lsoda_history *history = &ctx->family.history;
    if (PSODA_HAS(NONNEGATIVE))
        trial->error = psoda_maxf(
            (float)negativity_error(&ctx->arrays, ctx->arrays.low_rows, PSODA_STRIDE(low_rows)),
            trial->error);
    const bool finite = trial->change <= PSODA_HUGE_FLOAT && trial->rounding <= PSODA_HUGE_FLOAT;
    if (!finite && trial->verdict != PSODA_BAD_PIVOT)
        trial->verdict = PSODA_TRIAL_NOT_FINITE;
    else if (trial->verdict == PSODA_ACCEPTED && !(trial->error <= 1.0F))
        trial->verdict = PSODA_INACCURATE;
    if (trial->verdict == PSODA_ACCEPTED)
        history->pending = trial->formula;
    return trial->verdict;
}
