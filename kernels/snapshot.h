/* Per model: a record, and what onestep carries from one attempt to the next to save work. A system
 * that pauses so goes on with the bits and the counts of an unbroken run. */

#if PSODA_IS_LSODA
#define PSODA_CARRIED_ARRAYS(ARRAY, n)
#else
#define PSODA_CARRIES_JACOBIAN (PSODA_HAS_ROSENBROCK && PSODA_REUSES_JACOBIAN)
#define PSODA_CARRIED_ARRAYS(ARRAY, n)                                                        \
    ARRAY(f, PSODA_HAS_EXPLICIT ? (n) : 0, PSODA_SAVED)                                       \
    ARRAY(matrix, PSODA_CARRIES_JACOBIAN ? PSODA_SLOTS(n) : 0, PSODA_SAVED)                   \
    ARRAY(supplied_dfdt, PSODA_CARRIES_JACOBIAN &&PSODA_JACOBIAN == PSODA_SUPPLIED ? (n) : 0, \
          PSODA_SAVED)
#endif

#define PSODA_SNAPSHOT_LENGTH(n) \
    (PSODA_RECORD_LENGTH(n) + !PSODA_IS_LSODA PSODA_CARRIED_ARRAYS(PSODA_ADD_SAVED, n))

/* Saves or loads. Loading needs the system's size in place, and leaves its parameters to be set. */
PSODA_FN void exchange_snapshot(solver_context *ctx, double *record, size_t stride, bool saving)
{
    if (saving)
        context_save(ctx, record, stride);
    else
        context_load(ctx, record, stride);
#if !PSODA_IS_LSODA
    const solver_arrays *arrays = &ctx->arrays;
    double fresh = ctx->family.fresh;
    record += PSODA_RECORD_LENGTH(PSODA_N(arrays)) * stride;
    record = exchange_values(record, stride, &fresh, 1, 1, saving);
    ctx->family.fresh = (int)fresh;
    PSODA_CARRIED_ARRAYS(PSODA_EXCHANGE_ARRAY, PSODA_N(arrays))
    (void)record;
#endif
}
