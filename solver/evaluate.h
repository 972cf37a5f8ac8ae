/* Per model: the one way in which the solver evaluates the right-hand side. */

/* What the model and the outputs see of y. A non-negative state may sit a few atol below zero,
 * which keeps conserved sums exact, but they see zero there. */
PSODA_FN const double *model_argument(const solver_context *ctx, const double *y)
{
#if PSODA_HAS(NONNEGATIVE)
    const solver_arrays *a = &ctx->arrays;
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, clipped, i) = psoda_max(a->settings->floors[i], PSODA_Y(y, i));
    return a->clipped;
#else
    (void)ctx;
    return y;
#endif
}

/* How far below zero, in atol, a non-negative state may go in one step, and in all. */
#define PSODA_NEGATIVE_STEP 0.1
#define PSODA_NEGATIVE_WALL 4.0

/* For a step from old to y: 0 if the non-negative states allow it, or else an error above 1. */
PSODA_FN double negativity_error(const solver_arrays *a, const double *old, int stride)
{
    double error = 0.0;
    PSODA_EACH_STATE (i, a) {
        const double atol = tolerance_of(a, i).absolute;
        const double below = psoda_min(old[i * stride], 0.0) - PSODA_NEGATIVE_STEP * atol;
        const double lowest =
            a->settings->floors[i] + psoda_max(below, -PSODA_NEGATIVE_WALL * atol);
        if (PSODA_AT(a, y, i) < lowest)
            error = 100.0;
    }
    return error;
}

/* Takes the caller's parameters, or after context_load, when row is NULL, those that were saved. */
PSODA_FN void set_parameters(const solver_context *ctx, const double *row)
{
    const solver_arrays *a = &ctx->arrays;
    if (PSODA_KEEPS_GIVEN && row) {
        for (int k = 0; k < PSODA_PARAMS; k++)
            a->given[k] = row[k];
    }
    model_prepare(PSODA_KEEPS_GIVEN ? a->given : row, a->params);
}

#define PSODA_RAMP_VALUE(a, k) PSODA_AT(a, ramps, 2 * (k))
#define PSODA_RAMP_SLOPE(a, k) PSODA_AT(a, ramps, 2 * (k) + 1)

/* Brings the parameters that follow a table to the model's time t, and ahead beyond it. */
PSODA_FN void follow_ramps(const solver_context *ctx, double t, double ahead)
{
#if PSODA_HAS(SCHEDULE)
    const solver_arrays *a = &ctx->arrays;
    if (!ctx->events.ramping)
        return;
    const double since = (t - ctx->events.ramp_origin) + ahead;
    PSODA_ROLLED
    for (int k = 0; k < PSODA_PARAMS; k++)
        a->given[k] = psoda_fma(PSODA_RAMP_SLOPE(a, k), since, PSODA_RAMP_VALUE(a, k));
    set_parameters(ctx, NULL);
#else
    (void)ctx;
    (void)t;
    (void)ahead;
#endif
}

/* An error from the model comes back as NaN in f, which every family answers with a shorter step.
 */
PSODA_FN void call_model(solver_context *ctx, double t, const double *y, double *f)
{
    const solver_arrays *a = &ctx->arrays;
    const int status =
        model_rhs(PSODA_N(a), t, model_argument(ctx, y), a->params, f, a->work, a->settings->user);
    ctx->counts.rhs_calls++;
    if (status != 0) {
        PSODA_EACH_STATE (i, a)
            PSODA_Y(f, i) = PSODA_NAN;
        if (status < 0)
            ctx->health.ending = PSODA_MODEL_FAILED;
    }
}

PSODA_FN void evaluate_rhs(solver_context *ctx, double t, const double *y, double *f)
{
    follow_ramps(ctx, t, 0.0);
    call_model(ctx, t, y, f);
#if PSODA_HAS(SCHEDULE)
    if (ctx->events.infusing) {
        PSODA_EACH_STATE (i, &ctx->arrays)
            PSODA_Y(f, i) += PSODA_AT(&ctx->arrays, inflow, i);
    }
#endif
}

#if PSODA_HAS(SCHEDULE)
/* Adds to drift what the ramps contribute to df/dt at y, by a difference. Overwrites f. */
PSODA_FN void add_forcing_drift(solver_context *ctx, double step_length, double *drift, int stride)
{
    const solver_arrays *a = &ctx->arrays;
    if (!ctx->events.ramping)
        return;
    const double t = psoda_time_at(&ctx->clock, 0.0);
    const double ahead = psoda_oriented(&ctx->clock, 1e-6 * step_length);
    PSODA_ROLLED
    for (int side = 1; side >= 0; side--) {
        const double share = psoda_reciprocal(side ? ahead : -ahead);
        follow_ramps(ctx, t, side * ahead);
        call_model(ctx, t, a->y, a->f);
        PSODA_EACH_STATE (i, a)
            drift[i * stride] = psoda_fma(share, PSODA_AT(a, f, i), drift[i * stride]);
    }
}
#endif
