/* Per model: locates roots, records them, and carries out their actions. */

#define PSODA_NOTE(a, which, k) PSODA_AT(a, root_notes, PSODA_ROOT_NOTES *(k) + (which))
#define PSODA_SIDE 0 /* the sign that g last had; 0 while it counts as being at zero */
/* A change leaves g a hair past zero. Until it is further out than this, it has no side, so that a
 * ball on its way up does not hit the floor again. */
#define PSODA_DEAD_BAND 1
#define PSODA_LAST_TIME 2 /* the rest are about roots that change the system */
#define PSODA_LAST_GAP 3
#define PSODA_RUN_GAP 4 /* the gap at which the gaps began to shrink; 0 if they have not */
#define PSODA_LONGEST_GAP 5
#define PSODA_REBOUND \
    6 /* the side that g came from: doubled if it also went back there last time */

/* Gaps that shrink by this factor, without a break, are taken to accumulate. */
#define PSODA_ZENO_RATIO 1e-6
#define PSODA_MAX_CASCADE 100
/* Roots within this share of a step are simultaneous. */
#define PSODA_ROOT_MARGIN 1e-12

PSODA_FN double sign_of(double g)
{
    return g > 0.0 ? 1.0 : g < 0.0 ? -1.0 : 0.0;
}

PSODA_FN void start_roots(solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const psoda_root_rule rule = a->settings->root_rules[k];
        for (int which = 0; which < PSODA_ROOT_NOTES; which++)
            PSODA_NOTE(a, which, k) = 0.0;
        PSODA_NOTE(a, PSODA_SIDE, k) = rule.at_start ? -rule.direction : 0.0;
        PSODA_NOTE(a, PSODA_LAST_TIME, k) = ctx->clock.origin;
    }
}

/* Whether the samples leave no room for a crossing that they do not show. */
PSODA_FN bool roots_are_resolved(const solver_arrays *a)
{
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const sample_run g = samples_of(a, k);
        const double side = sign_of(g.at[0]);
        const double trend = sign_of(g.at[4] - g.at[0]);
        double clearance = side * g.at[0];
        double rise = PSODA_HUGE;
        double bend = 0.0;
        PSODA_UNROLL
        for (int row = 1; row < PSODA_SAMPLES; row++) {
            clearance = psoda_min(side * g.at[row], clearance);
            rise = psoda_min(trend * (g.at[row] - g.at[row - 1]), rise);
            if (row > 1)
                bend = psoda_max(fabs(g.at[row] - 2 * g.at[row - 1] + g.at[row - 2]), bend);
        }
        /* Either g stays well clear of zero, or it is plainly monotonic. */
        if (bend > 0.0 && bend >= clearance && bend >= rise &&
            a->settings->root_rules[k].action != PSODA_ROOT_IGNORE)
            return false;
    }
    return true;
}

/* Whether root k has been reached, in a direction that counts, by this row of samples. */
PSODA_FN bool has_crossed(const solver_arrays *a, int row, int k)
{
    const psoda_root_rule rule = a->settings->root_rules[k];
    const double side = PSODA_NOTE(a, PSODA_SIDE, k);
    return side != 0.0 && side * *sample_of(a, row, k) <= 0.0 && side != rule.direction &&
           rule.action != PSODA_ROOT_IGNORE;
}

PSODA_FN bool any_has_crossed(const solver_arrays *a, int row)
{
    bool crossed = false;
    for (int k = 0; k < PSODA_ROOTS; k++)
        crossed |= has_crossed(a, row, k);
    return crossed;
}

/* A ball that has bounced ever lower, and now goes through the floor, has been lost in rounding. */
PSODA_FN void leave_dead_band(solver_context *ctx, int k, double side)
{
    const solver_arrays *a = &ctx->arrays;
    const double rebound = PSODA_NOTE(a, PSODA_REBOUND, k);
    const bool tiny = PSODA_NOTE(a, PSODA_LAST_GAP, k) < 1e-2 * PSODA_NOTE(a, PSODA_LONGEST_GAP, k);
    if (rebound * side < -1.0 && tiny)
        ctx->health.ending = PSODA_CHATTERING;
    PSODA_NOTE(a, PSODA_REBOUND, k) = rebound * side > 0.0 ? 2 * side : 0.0;
    PSODA_NOTE(a, PSODA_DEAD_BAND, k) = 0.0;
}

/* Moves every root on to the side that this row shows. */
PSODA_FN void follow_sides(solver_context *ctx, int row)
{
    const solver_arrays *a = &ctx->arrays;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const double g = *sample_of(a, row, k);
        const double band = PSODA_NOTE(a, PSODA_DEAD_BAND, k);
        if (isnan(g) && a->settings->root_rules[k].action != PSODA_ROOT_IGNORE)
            ctx->health.ending = PSODA_NOT_FINITE;
        PSODA_NOTE(a, PSODA_SIDE, k) = fabs(g) > band ? sign_of(g) : 0.0;
        if (PSODA_RARELY(band > 0.0 && fabs(g) > band))
            leave_dead_band(ctx, k, sign_of(g));
    }
}

/* The share of the bracket at which the first root lies, by secants. weight scales the low end. */
PSODA_FN double secant_share(const solver_arrays *a, double weight)
{
    double share = 1.0;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const double low = weight * *sample_of(a, PSODA_BRACKET_LOW, k);
        if (has_crossed(a, PSODA_BRACKET_HIGH, k))
            share = psoda_min(low * psoda_reciprocal(low - *sample_of(a, PSODA_BRACKET_HIGH, k)),
                              share);
    }
    return share;
}

/* The first root between two shares of the step, whose samples are in the rows row - 1 and row,
 * by the Illinois method. Returns a share just past it, and overwrites the samples. */
PSODA_FN double locate_root(solver_context *ctx, psoda_step step, int row, double low, double high)
{
    const solver_arrays *a = &ctx->arrays;
    const double margin = PSODA_ROOT_MARGIN / 4;
    const double limit = high;
    copy_samples(a, PSODA_BRACKET_LOW, row - 1);
    copy_samples(a, PSODA_BRACKET_HIGH, row);
    double weight = 1.0;
    int streak = 0; /* of moves of the high end, or minus those of the low end */
    for (int iteration = 0; high - low > 3 * margin; iteration++) {
        const bool bisects = iteration >= 8 && iteration % 2 == 0;
        const double guess = low + (high - low) * (bisects ? 0.5 : secant_share(a, weight));
        const double x = psoda_min(psoda_max(guess, low + margin), high - margin);
        sample_step(ctx, step, x, 1);
        const bool crossed = any_has_crossed(a, 1);
        copy_samples(a, crossed ? PSODA_BRACKET_HIGH : PSODA_BRACKET_LOW, 1);
        high = crossed ? x : high;
        low = crossed ? low : x;
        streak = crossed ? psoda_max_int(streak, 0) + 1 : psoda_min_int(streak, 0) - 1;
        weight = streak > 1 ? weight / 2 : streak < -1 ? weight * 2 : 1.0;
    }
    return psoda_min(high + PSODA_ROOT_MARGIN, limit);
}

PSODA_FN void record_event(solver_context *ctx, const system_io *io, int k, double t)
{
    const solver_arrays *a = &ctx->arrays;
    const unsigned place = ctx->events.count++;
    if (place >= a->settings->max_steps)
        ctx->health.ending = PSODA_CHATTERING;
    if (place >= io->max_events)
        return;
    const psoda_event event = {psoda_oriented(&ctx->clock, t), k,
                               -(int)PSODA_NOTE(a, PSODA_SIDE, k)};
    io->events[place] = event;
    if (io->event_y)
        store_state(ctx, io->event_y + (size_t)place * PSODA_N(a), 1);
}

PSODA_FN void note_gap(solver_context *ctx, int k, double t)
{
    const solver_arrays *a = &ctx->arrays;
    const double gap = t - PSODA_NOTE(a, PSODA_LAST_TIME, k);
    const double run = PSODA_NOTE(a, PSODA_RUN_GAP, k);
    const bool shrinks = gap < PSODA_NOTE(a, PSODA_LAST_GAP, k);
    if (shrinks && gap < PSODA_ZENO_RATIO * run)
        ctx->health.ending = PSODA_CHATTERING;
    PSODA_NOTE(a, PSODA_RUN_GAP, k) = !shrinks ? 0.0 : run > 0.0 ? run : gap;
    PSODA_NOTE(a, PSODA_LONGEST_GAP, k) = psoda_max(gap, PSODA_NOTE(a, PSODA_LONGEST_GAP, k));
    PSODA_NOTE(a, PSODA_LAST_GAP, k) = gap;
    PSODA_NOTE(a, PSODA_LAST_TIME, k) = t;
}

/* Records the roots that this row, at y and the time t, has reached. smooth is whether g passed
 * through zero, and did not jump over it. */
PSODA_FN void reach_roots(solver_context *ctx, const system_io *io, int row, double t, bool smooth,
                          root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    found->changes = found->stops = false;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const int action = a->settings->root_rules[k].action;
        const bool crossed = has_crossed(a, row, k);
        found->fired[k] = crossed && action == PSODA_ROOT_CHANGE;
        found->changes |= found->fired[k];
        found->stops |= crossed && action == PSODA_ROOT_STOP;
        if (crossed)
            record_event(ctx, io, k, t);
        if (found->fired[k]) {
            const double side = PSODA_NOTE(a, PSODA_SIDE, k);
            note_gap(ctx, k, t);
            PSODA_NOTE(a, PSODA_DEAD_BAND, k) =
                smooth ? 2 * fabs(*sample_of(a, row, k)) + PSODA_SHORTEST_STEP : 0.0;
            if (PSODA_NOTE(a, PSODA_REBOUND, k) != 2 * side)
                PSODA_NOTE(a, PSODA_REBOUND, k) = side;
        }
    }
    follow_sides(ctx, row);
}

/* After a change, with new samples in row 0: a root's own jump is no crossing. Returns the longest
 * first step that could not hide a bounce. */
PSODA_FN double rearm_roots(const solver_arrays *a, const root_findings *found)
{
    double longest = PSODA_INFINITY;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        if (!found->fired[k])
            continue;
        PSODA_NOTE(a, PSODA_SIDE, k) = 0.0;
        if (fabs(*sample_of(a, 0, k)) > PSODA_NOTE(a, PSODA_DEAD_BAND, k))
            PSODA_NOTE(a, PSODA_DEAD_BAND, k) = PSODA_NOTE(a, PSODA_REBOUND, k) = 0.0;
        else if (PSODA_NOTE(a, PSODA_LAST_GAP, k) > 0.0)
            longest = psoda_min(1e-3 * PSODA_NOTE(a, PSODA_LAST_GAP, k), longest);
    }
    return longest;
}

/* With y and the origin at now: makes the changes that found asks for, then those of the roots
 * that they or the schedule have jumped across, and so on. Leaves the samples in row 0, and returns
 * the longest safe first step. */
PSODA_FN double settle_roots(solver_context *ctx, const system_io *io, root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    const double t = psoda_time_at(&ctx->clock, 0.0);
    double longest = PSODA_INFINITY;
    for (int round = 0;; round++) {
        if (found->stops && ctx->health.ending == PSODA_RUNNING)
            ctx->health.ending = PSODA_STOPPED_AT_ROOT;
        if (round > PSODA_MAX_CASCADE)
            ctx->health.ending = PSODA_CHATTERING;
        if (ctx->health.ending != PSODA_RUNNING || (round > 0 && !found->changes))
            return longest;
#if PSODA_HAS_ON_ROOT
        if (found->changes) {
            model_on_root(t, found->fired, a->y, a->given, a->work);
            restart_ramps(ctx);
        }
#endif
        take_sample(ctx, t, 0);
        if (found->changes)
            longest = psoda_min(rearm_roots(a, found), longest);
        reach_roots(ctx, io, 0, ctx->clock.origin, false, found);
    }
}

/* Stores the count, and blanks the places that no event filled. */
PSODA_FN void close_events(const solver_context *ctx, const system_io *io)
{
    const psoda_event none = {PSODA_NAN, -1, 0};
    const size_t n = PSODA_N(&ctx->arrays);
    if (io->event_count)
        *io->event_count = ctx->events.count;
    for (unsigned place = ctx->events.count; place < io->max_events; place++) {
        io->events[place] = none;
        for (size_t i = 0; io->event_y && i < n; i++)
            io->event_y[place * n + i] = PSODA_NAN;
    }
}
