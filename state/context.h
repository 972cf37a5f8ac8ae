/* Per model: the context, which is all the state of one system's integration. */

#if PSODA_IS_LSODA
#define PSODA_WARP_OUTPUTS 0
#define PSODA_OWN_STAGING 0
#endif

/* The outputs inside the last step that are left to the warp, and the clock at that step's end. */
typedef struct {
    double origin, elapsed, h;
    unsigned first, count;
} outputs_aside;

typedef struct {
    solver_arrays arrays;
    psoda_clock clock;
    psoda_counts counts;
    psoda_health health;
    family_state family;
    event_state events;
#if PSODA_WARP_OUTPUTS
    outputs_aside aside;
#endif
} solver_context;

#define PSODA_WORDS(type) ((sizeof(type) + sizeof(double) - 1) / sizeof(double))

/* The context without its views. */
typedef struct {
    psoda_clock clock;
    psoda_counts counts;
    psoda_health health;
    family_state family;
    event_state events;
} saved_scalars;

#define PSODA_RECORD_LENGTH(n) ((unsigned)PSODA_WORDS(saved_scalars) + PSODA_SAVED_LENGTH(n))

/* Moves length values between an array and a record, and returns the rest of the record. */
PSODA_FN double *exchange_values(double *record, size_t record_stride, double *values, int stride,
                                 int length, bool saving)
{
    PSODA_UNROLL_STATES
    for (int i = 0; i < length; i++, record += record_stride) {
        if (saving)
            *record = values[i * stride];
        else
            values[i * stride] = *record;
    }
    return record;
}

#define PSODA_EXCHANGE_ARRAY(name, length, life) \
    if ((life) == PSODA_SAVED)                   \
        record = exchange_values(record, stride, arrays->name, PSODA_STRIDE(name), length, saving);

PSODA_FN void exchange_record(const solver_arrays *arrays, double *words, double *record,
                              size_t stride, bool saving)
{
    PSODA_UNROLL
    for (int i = 0; i < (int)PSODA_WORDS(saved_scalars); i++)
        record = exchange_values(record, stride, &words[i], 1, 1, saving);
    /* cppcheck-suppress uselessAssignmentPtrArg ; nothing follows the last array */
    PSODA_ARRAYS(PSODA_EXCHANGE_ARRAY, PSODA_N(arrays))
}

/* Between attempts, writes PSODA_RECORD_LENGTH values, stride apart. Loading them into any
 * context with the same parameters goes on with the bits of an unbroken run. */
PSODA_FN void context_save(const solver_context *ctx, double *record, size_t stride)
{
    const saved_scalars scalars = {ctx->clock, ctx->counts, ctx->health, ctx->family, ctx->events};
    double words[PSODA_WORDS(saved_scalars)] = {0};
    psoda_copy_bytes(words, &scalars, sizeof scalars);
    exchange_record(&ctx->arrays, words, record, stride, true);
}

PSODA_FN void context_load(solver_context *ctx, double *record, size_t stride)
{
    double words[PSODA_WORDS(saved_scalars)];
    exchange_record(&ctx->arrays, words, record, stride, false);
    saved_scalars scalars;
    psoda_copy_bytes(&scalars, words, sizeof scalars);
    ctx->clock = scalars.clock;
    ctx->counts = scalars.counts;
    ctx->health = scalars.health;
    ctx->family = scalars.family;
#if !PSODA_IS_LSODA
    ctx->family.fresh = 0;
#endif
    ctx->events = scalars.events;
}
