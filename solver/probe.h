/* Per model: ends a probe, which has evaluated the model at states or times that are not the
 * system's. What the model said of those does not count. */

PSODA_FN void end_probe(solver_context *ctx)
{
#if !PSODA_IS_LSODA
    /* The next step takes its first slope from f. */
    if (PSODA_FIRST_SAME_AS_LAST) {
        family_current(ctx);
        evaluate_rhs(ctx, psoda_time_at(&ctx->clock, 0.0), ctx->arrays.y, ctx->arrays.f);
    }
#endif
    ctx->health.ending = PSODA_RUNNING;
}
