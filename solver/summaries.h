/* Per model: running integrals, minima and maxima, from five even samples of each interval. */

#define PSODA_TOTAL(a, which, k) PSODA_AT(a, totals, PSODA_TOTALS *(k) + (which))
#define PSODA_INTEGRAL 0
/* Each of these two is followed by its time. The minimum is kept as the maximum of the negative. */
#define PSODA_LOWEST 1
#define PSODA_HIGHEST 3

/* The quartic through the samples errs by well under their fourth difference over this. */
#define PSODA_QUARTIC_GAIN 60.0

PSODA_FN void start_summaries(const solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    for (int k = 0; k < a->settings->n_summarised; k++) {
        PSODA_TOTAL(a, PSODA_INTEGRAL, k) = 0.0;
        PSODA_TOTAL(a, PSODA_LOWEST, k) = PSODA_TOTAL(a, PSODA_HIGHEST, k) = -PSODA_INFINITY;
        PSODA_TOTAL(a, PSODA_LOWEST + 1, k) = PSODA_TOTAL(a, PSODA_HIGHEST + 1, k) = PSODA_NAN;
    }
}

PSODA_FN double fourth_difference(sample_run v)
{
    return (v.at[0] + v.at[4]) - 4 * (v.at[1] + v.at[3]) + 6 * v.at[2];
}

PSODA_FN bool summaries_are_resolved(const solver_arrays *a)
{
    const psoda_settings *settings = a->settings;
    for (int k = 0; k < settings->n_summarised; k++) {
        const sample_run v = samples_of(a, PSODA_ROOTS + k);
        const int index = settings->summarised[k];
        const double size = psoda_max(fabs(v.at[0]), fabs(v.at[4]));
        const double allowed = index < PSODA_N(a)
                                   ? allowed_error(a, index, size)
                                   : settings->typical_rtol * size + settings->least_atol;
        if (fabs(fourth_difference(v)) > PSODA_QUARTIC_GAIN * (allowed + PSODA_EPSILON * size))
            return false;
    }
    return true;
}

PSODA_FN void note_extreme(const solver_arrays *a, int which, int k, double value, double t)
{
    if (value > PSODA_TOTAL(a, which, k)) {
        PSODA_TOTAL(a, which, k) = value;
        PSODA_TOTAL(a, which + 1, k) = t;
    }
}

/* Counts the first row of samples, which is now, towards the extremes. */
PSODA_FN void summarise_instant(const solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    const double t = ctx->clock.origin + ctx->clock.elapsed;
    for (int k = 0; k < a->settings->n_summarised; k++) {
        note_extreme(a, PSODA_LOWEST, k, -*sample_of(a, 0, PSODA_ROOTS + k), t);
        note_extreme(a, PSODA_HIGHEST, k, *sample_of(a, 0, PSODA_ROOTS + k), t);
    }
}

/* The peak of sign times the quartic through the samples, by Newton's method from the best of
 * them. Sets where it is, from -2 to 2. */
PSODA_FN double quartic_peak(sample_run v, double sign, bool smooth, double *where)
{
    double best = sign * v.at[0];
    double x = -2.0;
    PSODA_UNROLL
    for (int row = 1; row < PSODA_SAMPLES; row++) {
        x = sign * v.at[row] > best ? row - 2.0 : x;
        best = psoda_max(sign * v.at[row], best);
    }
    const double c4 = sign * fourth_difference(v) * (1.0 / 24);
    const double c3 = sign * ((v.at[4] - v.at[0]) - 2 * (v.at[3] - v.at[1])) * (1.0 / 12);
    const double c2 = sign * (v.at[1] + v.at[3] - 2 * v.at[2]) * 0.5 - c4;
    const double c1 = sign * (v.at[3] - v.at[1]) * 0.5 - c3;
    *where = x;
    PSODA_ROLLED
    for (int iteration = 0; smooth && iteration < 4; iteration++) {
        const double slope = c1 + x * (2 * c2 + x * (3 * c3 + x * 4 * c4));
        const double bend = 2 * c2 + x * (6 * c3 + x * 12 * c4);
        x -= slope * psoda_reciprocal(bend);
        if (!(bend < 0.0 && fabs(x) <= 2.0))
            break;
        const double value = sign * v.at[2] + x * (c1 + x * (c2 + x * (c3 + x * c4)));
        *where = value > best ? x : *where;
        best = psoda_max(value, best);
    }
    return best;
}

/* Adds the sampled interval, which begins offset from now. smooth is whether it was resolved. */
PSODA_FN void summarise_interval(const solver_context *ctx, double offset, double length,
                                 bool smooth)
{
    const solver_arrays *a = &ctx->arrays;
    for (int k = 0; k < a->settings->n_summarised; k++) {
        const sample_run v = samples_of(a, PSODA_ROOTS + k);
        const double boole = 7 * (v.at[0] + v.at[4]) + 32 * (v.at[1] + v.at[3]) + 12 * v.at[2];
        PSODA_TOTAL(a, PSODA_INTEGRAL, k) += boole * (length * (1.0 / 90));
        PSODA_ROLLED
        for (int which = PSODA_LOWEST; which <= PSODA_HIGHEST; which += 2) {
            double where = 0.0;
            const double peak = quartic_peak(v, which == PSODA_LOWEST ? -1.0 : 1.0, smooth, &where);
            const double since = ctx->clock.elapsed + offset + (where + 2.0) * 0.25 * length;
            note_extreme(a, which, k, peak,
                         psoda_min(ctx->clock.origin + since, ctx->clock.horizon));
        }
    }
}

PSODA_FN void store_summaries(const solver_context *ctx, psoda_summary *summaries)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    for (int k = 0; k < a->settings->n_summarised; k++) {
        const double integral = PSODA_TOTAL(a, PSODA_INTEGRAL, k);
        const psoda_summary found = {psoda_oriented(clock, integral),
                                     -PSODA_TOTAL(a, PSODA_LOWEST, k),
                                     psoda_oriented(clock, PSODA_TOTAL(a, PSODA_LOWEST + 1, k)),
                                     PSODA_TOTAL(a, PSODA_HIGHEST, k),
                                     psoda_oriented(clock, PSODA_TOTAL(a, PSODA_HIGHEST + 1, k))};
        const psoda_summary blank = {PSODA_NAN, PSODA_NAN, PSODA_NAN, PSODA_NAN, PSODA_NAN};
        /* A quantity that was NaN anywhere has no extremes either. */
        summaries[k] = PSODA_ENDED_WELL(ctx->health.ending) && !isnan(integral) ? found : blank;
    }
}
