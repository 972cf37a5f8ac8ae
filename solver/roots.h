/* Per model: locates roots, records them, and notices when they chatter. */

#define PSODA_NOTE(a, which, k) PSODA_AT(a, root_notes, PSODA_ROOT_NOTES *(k) + (which))
#define PSODA_SIDE 0 /* the sign that g last had; 0 while it counts as being at zero */
/* A change leaves g a hair past zero, within this band. If g goes on, it has no side until it has
 * left the band. If the change turned it back or stopped it, it is held: it keeps its old side, so
 * that a ball on its way up does not hit the floor again, and one that sinks further does. */
#define PSODA_DEAD_BAND 1
#define PSODA_LAST_TIME 2 /* the rest are about roots that change the system */
#define PSODA_LAST_GAP 3
#define PSODA_RUN_GAP 4 /* the gap at which the gaps began to shrink; 0 if they have not */
#define PSODA_LONGEST_GAP 5
#define PSODA_REPEATS 6  /* firings in a row that came at once, or while it was held */
#define PSODA_HOLDS 7    /* 1 if its last change held it; 2 if g then moved too little to tell */
#define PSODA_DEADLINE 8 /* by when a held g that jumps must be back on its side, or infinity */

/* Gaps that shrink by this factor, without a break, are taken to accumulate. */
#define PSODA_ZENO_RATIO 1e-6
#define PSODA_INSTANT 1e-10    /* a gap that is no time at all, as a share of the longest */
#define PSODA_INSTANT_SLACKS 8 /* rounding alone can keep a ball bouncing at gaps of a few */
#define PSODA_MAX_REPEATS 8
#define PSODA_MAX_CASCADE 100
#define PSODA_SAMPLE_NOISE 1e-6 /* a bend below this share of g may be rounding */
/* A spike's third differences exceed this share of g's movement, plus this share of g. */
#define PSODA_SPIKE_SHARE 0.1
#define PSODA_SPIKE_NOISE 1e-7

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
        PSODA_NOTE(a, PSODA_DEADLINE, k) = PSODA_INFINITY;
    }
}

/* Whether g, though clear of zero, turns so sharply in its first or last gap that the tip of a V
 * could reach zero there. Such samples can look monotonic. */
PSODA_FN bool may_hide_tip(const sample_run *g, double side)
{
    const double first = side * (g->at[2] - 2 * g->at[1]); /* its bend, less its clearance */
    const double last = side * (g->at[2] - 2 * g->at[3]);
    const double middle = fabs(g->at[1] - 2 * g->at[2] + g->at[3]);
    return psoda_max(first, last) > 2 * middle + PSODA_SAMPLE_NOISE * fabs(g->at[2]);
}

/* Whether g is so unlike a parabola that the samples may be the foot of a spike, as 1 / distance
 * is before a close pass. */
PSODA_FN bool may_hide_spike(const sample_run *g)
{
    const double first = (g->at[3] - g->at[0]) - 3 * (g->at[2] - g->at[1]);
    const double last = (g->at[4] - g->at[1]) - 3 * (g->at[3] - g->at[2]);
    double travel = 0.0;
    PSODA_UNROLL
    for (int row = 1; row < PSODA_SAMPLES; row++)
        travel += fabs(g->at[row] - g->at[row - 1]);
    return psoda_max(fabs(first), fabs(last)) >
           PSODA_SPIKE_SHARE * travel + PSODA_SPIKE_NOISE * fabs(g->at[2]);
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
        const bool in_doubt = bend >= clearance
                                  ? bend >= rise || (clearance > 0.0 && may_hide_tip(&g, side))
                                  : may_hide_spike(&g);
        if (bend > 0.0 && in_doubt && a->settings->root_rules[k].action != PSODA_ROOT_IGNORE)
            return false;
    }
    return true;
}

/* How far root k has still to go in this row of samples; negative once it is past. */
PSODA_FN double distance_to_root(const solver_arrays *a, int row, int k)
{
    return PSODA_NOTE(a, PSODA_SIDE, k) * *sample_of(a, row, k) + PSODA_NOTE(a, PSODA_DEAD_BAND, k);
}

/* Whether root k has been reached, or if strict passed, in a direction that counts. */
PSODA_FN bool has_crossed(const solver_arrays *a, int row, int k, bool strict)
{
    const double side = PSODA_NOTE(a, PSODA_SIDE, k);
    const double distance = distance_to_root(a, row, k);
    if (side == 0.0 || !(strict ? distance < 0.0 : distance <= 0.0))
        return false;
    const psoda_root_rule rule = a->settings->root_rules[k];
    return side != rule.direction && rule.action != PSODA_ROOT_IGNORE;
}

PSODA_FN bool any_has_crossed(const solver_arrays *a, int row, bool strict)
{
    bool crossed = false;
    for (int k = 0; k < PSODA_ROOTS; k++)
        crossed |= has_crossed(a, row, k, strict);
    return crossed;
}

/* Moves root k on to the side that this row, at the time t, shows. */
PSODA_FN void follow_side(solver_context *ctx, int row, int k, double t)
{
    const solver_arrays *a = &ctx->arrays;
    const double g = *sample_of(a, row, k);
    if (PSODA_RARELY(isnan(g)) && a->settings->root_rules[k].action != PSODA_ROOT_IGNORE)
        ctx->health.ending = PSODA_NOT_FINITE;
    const double band = PSODA_NOTE(a, PSODA_DEAD_BAND, k);
    if (PSODA_RARELY(band > 0.0)) {
        if (fabs(g) <= band && PSODA_NOTE(a, PSODA_SIDE, k) * g <= 0.0) {
            if (t > PSODA_NOTE(a, PSODA_DEADLINE, k))
                ctx->health.ending = PSODA_CHATTERING;
            return;
        }
        PSODA_NOTE(a, PSODA_DEADLINE, k) = PSODA_INFINITY;
        PSODA_NOTE(a, PSODA_DEAD_BAND, k) = 0.0;
    }
    PSODA_NOTE(a, PSODA_SIDE, k) = sign_of(g);
}

/* The share of the bracket at which the first root lies, by secants. weight scales the low end. */
PSODA_FN double secant_share(const solver_arrays *a, double weight, bool strict)
{
    double share = 1.0;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const double low = weight * distance_to_root(a, PSODA_BRACKET_LOW, k);
        if (has_crossed(a, PSODA_BRACKET_HIGH, k, strict))
            share = psoda_min(low / (low - distance_to_root(a, PSODA_BRACKET_HIGH, k)), share);
    }
    return share;
}

/* The first root between two shares of the step, whose samples are in the rows row - 1 and row,
 * by the Illinois method. Returns a share just past it, and overwrites the samples. */
PSODA_FN double locate_root(solver_context *ctx, const scanned_step *scanned, int row, double low,
                            double high)
{
    const solver_arrays *a = &ctx->arrays;
    const double margin = PSODA_ROOT_MARGIN / 4;
    const double limit = high;
    /* Ending on an exact zero would cost its side to any root that watches for the way back. */
    const bool strict = any_has_crossed(a, row, true);
    copy_samples(a, PSODA_BRACKET_LOW, row - 1);
    copy_samples(a, PSODA_BRACKET_HIGH, row);
    double weight = 1.0;
    int streak = 0; /* of moves of the high end, or minus those of the low end */
    for (int iteration = 0; high - low > 3 * margin; iteration++) {
        const bool bisects = iteration >= 8 && iteration % 2 == 0;
        const double share = bisects ? 0.5 : secant_share(a, weight, strict);
        const double guess = low + (high - low) * (share >= 0.0 ? share : 0.5);
        const double x = psoda_min(psoda_max(guess, low + margin), high - margin);
        sample_step(ctx, scanned, x, 1, false);
        const bool crossed = any_has_crossed(a, 1, strict);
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

/* Ends a system in which root k, firing at the time t, comes ever faster or without a pause. */
PSODA_FN void note_gap(solver_context *ctx, int k, double t, bool in_step)
{
    const solver_arrays *a = &ctx->arrays;
    const double gap = t - PSODA_NOTE(a, PSODA_LAST_TIME, k);
    const double last = PSODA_NOTE(a, PSODA_LAST_GAP, k);
    const double run = PSODA_NOTE(a, PSODA_RUN_GAP, k);
    const double instant =
        PSODA_INSTANT * PSODA_NOTE(a, PSODA_LONGEST_GAP, k) + PSODA_INSTANT_SLACKS * time_slack(t);
    const bool repeats = PSODA_NOTE(a, PSODA_DEAD_BAND, k) > 0.0 ||
                         PSODA_NOTE(a, PSODA_HOLDS, k) == 2.0 || (in_step && gap <= instant);
    PSODA_NOTE(a, PSODA_REPEATS, k) = repeats ? PSODA_NOTE(a, PSODA_REPEATS, k) + 1.0 : 0.0;
    if ((gap < last && last < PSODA_ZENO_RATIO * run) ||
        PSODA_NOTE(a, PSODA_REPEATS, k) > PSODA_MAX_REPEATS)
        ctx->health.ending = PSODA_CHATTERING;
    PSODA_NOTE(a, PSODA_RUN_GAP, k) = gap >= last ? 0.0 : run > 0.0 ? run : gap;
    PSODA_NOTE(a, PSODA_LONGEST_GAP, k) = psoda_max(gap, PSODA_NOTE(a, PSODA_LONGEST_GAP, k));
    PSODA_NOTE(a, PSODA_LAST_GAP, k) = gap;
    PSODA_NOTE(a, PSODA_LAST_TIME, k) = t;
}

/* Records the roots that this row, at y and the time t, has reached. Those that fire keep their
 * old side for rearm_roots. */
PSODA_FN void reach_roots(solver_context *ctx, const system_io *io, int row, double t,
                          root_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    found->changes = found->stops = false;
    for (int k = 0; k < PSODA_ROOTS; k++) {
        const int action = a->settings->root_rules[k].action;
        const bool crossed = has_crossed(a, row, k, false);
        found->fired[k] = crossed && action == PSODA_ROOT_CHANGE;
        found->changes |= found->fired[k];
        found->stops |= crossed && action == PSODA_ROOT_STOP;
        if (crossed)
            record_event(ctx, io, k, t);
        if (found->fired[k]) {
            note_gap(ctx, k, t, found->probe > 0.0);
            PSODA_NOTE(a, PSODA_DEAD_BAND, k) =
                1.25 * fabs(*sample_of(a, row, k)) + PSODA_SHORTEST_STEP;
        } else if (!crossed && *sample_of(a, row, k) == 0.0 &&
                   PSODA_NOTE(a, PSODA_SIDE, k) != 0.0 &&
                   PSODA_NOTE(a, PSODA_DEAD_BAND, k) == 0.0) {
            /* It has come to zero the way that does not count, so going back will. */
            PSODA_NOTE(a, PSODA_SIDE, k) = -PSODA_NOTE(a, PSODA_SIDE, k);
            PSODA_NOTE(a, PSODA_DEAD_BAND, k) = PSODA_SHORTEST_STEP;
        } else {
            follow_side(ctx, row, k, t);
        }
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
