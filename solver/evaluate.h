/* Per model: the one way in which the solver evaluates the right-hand side. */

/* An error from the model comes back as NaN in f, which every family answers with a shorter step.
 */
PSODA_FN void evaluate_rhs(solver_context *ctx, double t, const double *y, double *f)
{
    const solver_arrays *a = &ctx->arrays;
    const int status = model_rhs(PSODA_N(a), t, y, a->params, f, a->work, a->settings->user);
    ctx->counts.rhs_calls++;
    if (status != 0) {
        PSODA_EACH_STATE (i, a)
            PSODA_Y(f, i) = PSODA_NAN;
        if (status < 0)
            ctx->health.ending = PSODA_MODEL_FAILED;
    }
}
