/* Per model: samples of the roots and the summarised quantities. Row 0 is at the start of a scan's
 * interval, and lasts from step to step. */

#define PSODA_LAST_SAMPLE (PSODA_SAMPLES - 1)
#define PSODA_BRACKET_LOW PSODA_SAMPLES
#define PSODA_BRACKET_HIGH (PSODA_SAMPLES + 1)

PSODA_FN int watched_count(const solver_arrays *a)
{
    return PSODA_ROOTS + (PSODA_HAS(SUMMARIES) ? a->settings->n_summarised : 0);
}

PSODA_FN double *sample_of(const solver_arrays *a, int row, int k)
{
    return row == 0 ? &PSODA_AT(a, first_sample, k)
                    : &PSODA_AT(a, samples, (row - 1) * watched_count(a) + k);
}

PSODA_FN void copy_samples(const solver_arrays *a, int to, int from)
{
    for (int k = 0; k < watched_count(a); k++)
        *sample_of(a, to, k) = *sample_of(a, from, k);
}

PSODA_FN void sample_roots(const solver_context *ctx, double t, const double *visible, int row)
{
#if PSODA_ROOTS > 0
    const solver_arrays *a = &ctx->arrays;
    follow_ramps(ctx, t, 0.0);
    model_roots(t, visible, a->given, a->values, a->work);
    for (int k = 0; k < PSODA_ROOTS; k++)
        *sample_of(a, row, k) = a->values[k];
#else
    (void)ctx;
    (void)t;
    (void)visible;
    (void)row;
#endif
}

/* Fills a row from y, at the model's time t. */
PSODA_FN void take_sample(const solver_context *ctx, double t, int row)
{
    const solver_arrays *a = &ctx->arrays;
    const double *visible = model_argument(ctx, a->y);
    sample_roots(ctx, t, visible, row);
    if (watched_count(a) > PSODA_ROOTS)
        observe_at(ctx, t, visible);
    for (int k = PSODA_ROOTS; k < watched_count(a); k++)
        *sample_of(a, row, k) = quantity_at(a, visible, a->settings->summarised[k - PSODA_ROOTS]);
}

/* The step just accepted, before the clock has moved. */
typedef struct {
    psoda_step step;
    double end_time; /* exactly that of an output, if it ends on one */
} scanned_step;

PSODA_FN double time_of_share(const psoda_clock *clock, const scanned_step *scanned, double share)
{
    const double t = clock->origin + psoda_fma(share, scanned->step.length, clock->elapsed);
    return share == 1.0 ? scanned->end_time : psoda_min(t, scanned->end_time);
}

/* Unless wants_y, it may leave in y only the states that the sample needs. */
PSODA_FN void sample_step(solver_context *ctx, const scanned_step *scanned, double share, int row,
                          bool wants_y)
{
    const psoda_clock *clock = &ctx->clock;
    psoda_step for_roots = scanned->step;
    for_roots.for_roots = true;
    if (PSODA_ROOTS_READ_FEW && !PSODA_HAS(SUMMARIES) && !wants_y)
        family_interpolate(ctx, for_roots, 1.0 - share);
    else
        family_interpolate(ctx, scanned->step, 1.0 - share);
    take_sample(ctx, psoda_model_time(clock, time_of_share(clock, scanned, share)), row);
}

typedef struct {
    double at[PSODA_SAMPLES];
} sample_run;

PSODA_FN sample_run samples_of(const solver_arrays *a, int k)
{
    sample_run run;
    PSODA_UNROLL
    for (int row = 0; row < PSODA_SAMPLES; row++)
        run.at[row] = *sample_of(a, row, k);
    return run;
}
