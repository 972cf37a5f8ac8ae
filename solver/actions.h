/* Per model: carries out what roots ask for, and readies them to fire again. */

/* Rows of the samples. */
#define PSODA_HEADING_BEFORE 1
#define PSODA_HEADING_AFTER 2
#define PSODA_BEHIND 3
#define PSODA_FAR_BEHIND 4

/* Fills a row with the roots a short Euler step ahead. A g that jumps shows no slope there, so it
 * is also sampled as far behind, and far back along the slope that the system will have later. */
PSODA_FN void look_around(solver_context *ctx, const root_findings *found, int row)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    const double near = psoda_min(found->probe, psoda_time_left(clock));
    double far = found->probe / PSODA_PROBE_SHARE;
    for (int k = 0; k < PSODA_ROOTS; k++)
        far = psoda_max(found->fired[k] ? PSODA_NOTE(a, PSODA_LONGEST_GAP, k) : 0.0, far);
    const int looks = found->smooth ? 1 : row == PSODA_HEADING_BEFORE ? 2 : 4;
    PSODA_ROLLED
    for (int look = 0; look < looks; look++) {
        const double length = look < 2 ? near : far;
        const double span = psoda_oriented(clock, look % 2 ? -length : length);
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, nearby, i) = look < 3 ? PSODA_AT(a, y, i) : PSODA_AT(a, nearby, i);
        evaluate_rhs(ctx, psoda_time_at(clock, 0.0), a->nearby, a->f);
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, nearby, i) = psoda_fma(span, PSODA_AT(a, f, i), PSODA_AT(a, y, i));
        const double ahead = psoda_oriented(clock, psoda_min(clock->origin + near, clock->horizon));
        sample_roots(ctx, look == 0 ? ahead : psoda_time_at(clock, 0.0),
                     model_argument(ctx, a->nearby),
                     look == 0   ? row
                     : look == 1 ? PSODA_BEHIND
                                 : PSODA_FAR_BEHIND);
    }
}

/* Calls on_root, and leaves new samples in row 0, and how each g was and is heading. */
PSODA_FN void change_system(solver_context *ctx, const root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    PSODA_ROLLED
    for (int row = found->changes ? PSODA_HEADING_BEFORE : PSODA_HEADING_AFTER;; row++) {
        const bool looks = PSODA_HAS_ON_ROOT && found->changes && found->probe > 0.0;
        if (looks)
            look_around(ctx, found, row);
        take_sample(ctx, psoda_time_at(clock, 0.0), 0);
        const int from = found->smooth ? 0 : PSODA_BEHIND;
        for (int k = 0; k < PSODA_ROOTS; k++)
            *sample_of(a, row, k) =
                looks ? sign_of(*sample_of(a, row, k) - *sample_of(a, from, k)) : 0.0;
        if (row == PSODA_HEADING_AFTER)
            return;
#if PSODA_HAS_ON_ROOT
        /* The stop's own time, so that a period counted from it does not drift. */
        model_on_root(psoda_oriented(clock, clock->origin), found->fired, a->y, a->given, a->work);
        restart_ramps(ctx);
#endif
    }
}

/* A g that jumps cannot show that it sinks ever further past zero. So if the change turned it back,
 * or stopped it where the equations will carry it on, it must soon be seen on its side again. */
PSODA_FN double deadline_for_return(const solver_context *ctx, const root_findings *found, int k)
{
    const solver_arrays *a = &ctx->arrays;
    const double side = PSODA_NOTE(a, PSODA_SIDE, k);
    const bool must_return = *sample_of(a, PSODA_HEADING_AFTER, k) == side ||
                             side * *sample_of(a, PSODA_FAR_BEHIND, k) > 0.0;
    return must_return ? ctx->clock.origin + 2 * found->probe : PSODA_INFINITY;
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
        PSODA_NOTE(a, PSODA_DEADLINE, k) = PSODA_INFINITY;
        /* A g that jumps gives the scan no hint of a short bounce. */
        if (held && !found->smooth) {
            PSODA_NOTE(a, PSODA_DEADLINE, k) = deadline_for_return(ctx, found, k);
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
