/* Per model: looks inside an accepted step for roots, and adds it to the summaries.
 *
 * The solver's steps resolve the states, but not what the model makes of them or of t. So the scan
 * has a step size of its own: an interval is halved until its five samples leave no doubt. */

/* The first interval, as a share of the first step, is short enough not to alias. */
#define PSODA_FIRST_REACH 1e-4
/* An interval this short, as a share of the step so far, holds a jump, and is taken as it is. */
#define PSODA_SHORTEST_REACH 1e-9
#define PSODA_LEAST_SO_FAR 1e-3

PSODA_FN bool samples_are_resolved(const solver_arrays *a)
{
    bool resolved = true;
#if PSODA_ROOTS > 0
    resolved = roots_are_resolved(a);
#endif
#if PSODA_HAS(SUMMARIES)
    resolved = resolved && summaries_are_resolved(a);
#endif
    return resolved;
}

typedef struct {
    double from, to; /* shares of the step */
    double shortest; /* for shortest_width */
    double probe;    /* for root_findings */
    unsigned output; /* the first that may lie beyond from */
    bool smooth;     /* the samples resolved it */
    bool halved;
    bool ends_at_root;
} scan_interval;

/* The width at which halving stops. A step can be far longer than the time to its first roots. */
PSODA_FN double shortest_width(const scan_interval *part)
{
    return part->shortest * (part->from + PSODA_LEAST_SO_FAR);
}

/* Samples are also as close as the outputs, so that they see any pulse which those resolve. */
PSODA_FN void choose_interval(const solver_context *ctx, const system_io *io, psoda_step step,
                              double inverse_length, scan_interval *part)
{
    const psoda_clock *clock = &ctx->clock;
    double reach = ctx->events.reach;
    const double from = psoda_fma(part->from, step.length, clock->elapsed);
    for (; step.has_output && part->output + PSODA_LAST_SAMPLE < io->count; part->output++) {
        if (output_time(ctx, io, part->output) - clock->origin > from) {
            const double limit = output_time(ctx, io, part->output + PSODA_LAST_SAMPLE - 1);
            reach = psoda_min((limit - clock->origin) - from, reach);
            break;
        }
    }
    const double width = psoda_max(reach * inverse_length, shortest_width(part));
    part->to = part->from + 1.25 * width >= 1.0 ? 1.0 : part->from + width;
}

/* Judges new samples. Returns false if the interval must be sampled again, shorter. */
PSODA_FN bool settle_interval(solver_context *ctx, const scanned_step *scanned, scan_interval *part)
{
    const psoda_step step = scanned->step;
    const double width = part->to - part->from;
    part->smooth = samples_are_resolved(&ctx->arrays);
    if (!part->smooth && width > 1.5 * shortest_width(part)) {
        ctx->events.reach = width * step.length / 2;
        part->halved = true;
        return false;
    }
    /* Noise never resolves, so each interval taken unresolved makes the next easier. */
    if (!part->smooth)
        part->shortest *= 4;
    if (!part->halved)
        ctx->events.reach = psoda_max(2 * width * step.length, ctx->events.reach);
    part->halved = false;
#if PSODA_ROOTS > 0
    int row = 1;
    while (row < PSODA_SAMPLES && !any_has_crossed(&ctx->arrays, row, false))
        row++;
    if (PSODA_RARELY(row < PSODA_SAMPLES)) {
        const double spacing = width / PSODA_LAST_SAMPLE;
        const double high = row == PSODA_LAST_SAMPLE ? part->to : part->from + row * spacing;
        part->to = locate_root(ctx, scanned, row, part->from + (row - 1) * spacing, high);
        part->ends_at_root = true;
        part->probe = PSODA_PROBE_SHARE * (part->smooth ? width : 1.0) * step.length;
        return false;
    }
#endif
    return true;
}

/* Runs before the clock moves. Returns the share of the step that stands: less than 1 only if the
 * system has ended, or found has roots that change or stop it. y is then the state there. */
PSODA_FN double scan_step(solver_context *ctx, const system_io *io, const scanned_step *scanned,
                          root_findings *found)
{
    const psoda_step step = scanned->step;
    const solver_arrays *a = &ctx->arrays;
    const double inverse_length = psoda_reciprocal(step.length);
    scan_interval part = {0.0,   0.0,  PSODA_SHORTEST_REACH, 0.0, ctx->clock.next_output, true,
                          false, false};
    if (ctx->events.reach == 0.0)
        ctx->events.reach = PSODA_FIRST_REACH * step.length;
    while (part.from < 1.0 && !found->changes && !found->stops &&
           ctx->health.ending == PSODA_RUNNING) {
        if (!part.ends_at_root)
            choose_interval(ctx, io, step, inverse_length, &part);
        const double width = part.to - part.from;
        PSODA_ROLLED
        for (int row = part.ends_at_root && !PSODA_HAS(SUMMARIES) ? PSODA_LAST_SAMPLE : 1;
             row < PSODA_SAMPLES; row++)
            sample_step(ctx, scanned,
                        row == PSODA_LAST_SAMPLE ? part.to
                                                 : part.from + row * (width / PSODA_LAST_SAMPLE),
                        row, part.ends_at_root);
        if (!part.ends_at_root && !settle_interval(ctx, scanned, &part))
            continue;
#if PSODA_HAS(SUMMARIES)
        summarise_interval(ctx, part.from * step.length, width * step.length, part.smooth);
#endif
#if PSODA_ROOTS > 0
        const double t = time_of_share(&ctx->clock, scanned, part.to);
        if (PSODA_RARELY(part.ends_at_root)) {
            found->smooth = part.smooth;
            found->probe = part.probe;
            reach_roots(ctx, io, PSODA_LAST_SAMPLE, t, found);
        } else {
            for (int k = 0; k < PSODA_ROOTS; k++)
                follow_side(ctx, PSODA_LAST_SAMPLE, k, t);
        }
#endif
        copy_samples(a, 0, PSODA_LAST_SAMPLE);
        part.from = part.to;
        part.ends_at_root = false;
    }
    return part.from;
}
