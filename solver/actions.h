/* Per model: carries out what roots ask for, and readies them to fire again. */

#define PSODA_HEADING_BEFORE 1 /* rows of the samples */
#define PSODA_HEADING_AFTER 2

/* Fills a row with the roots a short Euler step ahead. Overwrites f. */
PSODA_FN void look_ahead(solver_context *ctx, double probe, int row)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    const double ahead = psoda_min(probe, psoda_time_left(clock));
    evaluate_rhs(ctx, psoda_time_at(clock, 0.0), a->y, a->f);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) =
            psoda_fma(psoda_oriented(clock, ahead), PSODA_AT(a, f, i), PSODA_AT(a, y, i));
    sample_roots(ctx, psoda_oriented(clock, psoda_min(clock->origin + ahead, clock->horizon)),
                 model_argument(ctx, a->f), row);
}

/* Calls on_root, and leaves new samples in row 0, and how each g was and is heading. */
PSODA_FN void change_system(solver_context *ctx, const root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    const double t = psoda_time_at(&ctx->clock, 0.0);
    PSODA_ROLLED
    for (int row = found->changes ? PSODA_HEADING_BEFORE : PSODA_HEADING_AFTER;; row++) {
        const bool looks = PSODA_HAS_ON_ROOT && found->changes && found->probe > 0.0;
        if (looks)
            look_ahead(ctx, found->probe, row);
        take_sample(ctx, t, 0);
        for (int k = 0; k < PSODA_ROOTS; k++)
            *sample_of(a, row, k) =
                looks ? sign_of(*sample_of(a, row, k) - *sample_of(a, 0, k)) : 0.0;
        if (row == PSODA_HEADING_AFTER)
            return;
#if PSODA_HAS_ON_ROOT
        model_on_root(t, found->fired, a->y, a->given, a->work);
        restart_ramps(ctx);
#endif
    }
}

/* Whether the change has turned root k back, or stopped it. */
PSODA_FN bool change_holds(const solver_arrays *a, int k)
{
    const double before = *sample_of(a, PSODA_HEADING_BEFORE, k);
    const double after = *sample_of(a, PSODA_HEADING_AFTER, k);
    if (before != 0.0)
        return after != before;
    return after == PSODA_NOTE(a, PSODA_SIDE, k) || PSODA_NOTE(a, PSODA_HOLDS, k) != 0.0;
}

/* After a change: a root's own jump is no crossing. Returns the longest first step that could not
 * hide a bounce. */
PSODA_FN double rearm_roots(solver_context *ctx, const root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    double longest = PSODA_INFINITY;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        if (!found->fired[k])
            continue;
        const bool in_band = fabs(*sample_of(a, 0, k)) <= PSODA_NOTE(a, PSODA_DEAD_BAND, k);
        const bool held = in_band && found->probe > 0.0 && change_holds(a, k);
        const bool in_rounding = *sample_of(a, PSODA_HEADING_BEFORE, k) == 0.0 &&
                                 *sample_of(a, PSODA_HEADING_AFTER, k) == 0.0;
        PSODA_NOTE(a, PSODA_HOLDS, k) = held + (held && in_rounding);
        if (!held)
            PSODA_NOTE(a, PSODA_SIDE, k) = 0.0;
        if (!held && !(in_band && found->smooth))
            PSODA_NOTE(a, PSODA_DEAD_BAND, k) = 0.0;
        /* A step much longer than the bounces would lose them in its own rounding. */
        if (held && PSODA_NOTE(a, PSODA_LAST_GAP, k) > 0.0)
            longest = psoda_min(PSODA_NOTE(a, PSODA_LAST_GAP, k), longest);
        /* A g that jumps gives the scan no hint of a short bounce. */
        if (held && !found->smooth) {
            ctx->events.reach = 0.0;
            longest = psoda_min(found->probe, longest);
        }
    }
    return longest;
}

/* With y and the origin at now: makes the changes that found asks for, then those of the roots
 * that they or the schedule have jumped across, and so on. Leaves the samples in row 0, and returns
 * the longest safe first step. */
PSODA_FN double settle_roots(solver_context *ctx, const system_io *io, root_findings *found)
{
    double longest = PSODA_INFINITY;
    /* What the schedule sets off again is not repeating by itself. */
    for (int k = 0; k < PSODA_ROOTS && !found->changes; k++)
        PSODA_NOTE(&ctx->arrays, PSODA_REPEATS, k) = 0.0;
    for (int round = 0;; round++) {
        if (found->stops && ctx->health.ending == PSODA_RUNNING)
            ctx->health.ending = PSODA_STOPPED_AT_ROOT;
        if (round > PSODA_MAX_CASCADE)
            ctx->health.ending = PSODA_CHATTERING;
        if (ctx->health.ending != PSODA_RUNNING || (round > 0 && !found->changes))
            return longest;
        change_system(ctx, found);
        if (found->changes)
            longest = psoda_min(rearm_roots(ctx, found), longest);
        found->smooth = false;
        found->probe = 0.0;
        reach_roots(ctx, io, 0, ctx->clock.origin, found);
    }
}
