/* Per model: carries out a schedule, and finds the next time at which it or the model jumps. */

/* When a line happens for the k-th time, from 0; infinity if it does not. */
PSODA_FN double occurrence(const psoda_clock *clock, const psoda_change *line, double k)
{
    const bool happens =
        k == 0.0 || (line->period > 0.0 && (line->count == 0 || k < (double)line->count));
    return happens ? fma(k, line->period, psoda_oriented(clock, line->t)) : PSODA_INFINITY;
}

/* How many of a line's occurrences, each put off by delay, have come by the time t. */
PSODA_FN double occurrences_by(const psoda_clock *clock, const psoda_change *line, double delay,
                               double t)
{
    const double first = occurrence(clock, line, 0.0) + delay;
    if (!(first <= t))
        return 0.0;
    if (line->period == 0.0)
        return 1.0;
    double count = floor((t - first) / line->period) + 1.0;
    if (line->count > 0)
        count = psoda_min(count, (double)line->count);
    /* The division can round either way. */
    if (occurrence(clock, line, count - 1.0) + delay > t)
        return count - 1.0;
    return occurrence(clock, line, count) + delay <= t ? count + 1.0 : count;
}

/* y[index] = keep y[index] + amount. */
PSODA_FN void change_state(const solver_arrays *a, int index, double keep, double amount)
{
#if PSODA_UNROLLED
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = i == index ? keep * PSODA_AT(a, y, i) + amount : PSODA_AT(a, y, i);
#else
    PSODA_AT(a, y, index) = keep * PSODA_AT(a, y, index) + amount;
#endif
}

/* Sets a parameter, and its slope towards the next point of its table. */
PSODA_FN void change_parameter(solver_context *ctx, schedule_table table, unsigned at)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_change *line = &table.lines[at];
    double slope = 0.0;
    for (unsigned k = at + 1; line->kind == PSODA_LINEAR_PARAM && k < table.count; k++) {
        const psoda_change *next = &table.lines[k];
        if (next->kind == PSODA_LINEAR_PARAM && next->index == line->index) {
            slope = next->t == line->t ? 0.0 : (next->value - line->value) / (next->t - line->t);
            break;
        }
    }
    PSODA_RAMP_SLOPE(a, line->index) = slope;
    a->given[line->index] = fma(slope, ctx->events.ramp_origin - line->t, line->value);
}

/* An infusion's rate, made such that its dose stays whole where a large t rounds the duration. */
PSODA_FN double infusion_rate(const psoda_change *line, double start)
{
    const double end = start + line->duration;
    return line->value *
           (end > start && end < PSODA_INFINITY ? line->duration / (end - start) : 1.0);
}

/* Runs an infusion whose occurrences up to begun have come, those from before on just now, and
 * returns when it next ends. */
PSODA_FN double follow_infusion(solver_context *ctx, const psoda_change *line, double before,
                                double begun, double from, double until)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    const double was_over = occurrences_by(clock, line, line->duration, from);
    const double over = occurrences_by(clock, line, line->duration, until);
    double owed = 0.0;
    /* One that is shorter than the rounding of t, or ends a few ulps early, still gives all. */
    if (begun > before && begun == over && occurrence(clock, line, begun - 1.0) >= clock->origin)
        owed = line->duration * line->value;
    if (over > was_over && before > was_over) {
        const double start = occurrence(clock, line, was_over);
        owed += infusion_rate(line, start) * ((start + line->duration) - clock->origin);
    }
    change_state(a, line->index, 1.0, psoda_oriented(clock, owed));
    if (begun == over)
        return PSODA_INFINITY;
    const double start = occurrence(clock, line, over);
    PSODA_AT(a, inflow, line->index) += (begun - over) * infusion_rate(line, start);
    ctx->events.infusing = 1;
    return psoda_min(start + line->duration, PSODA_HUGE);
}

/* Does what one line asks between the times from and until, and returns when it next matters. */
PSODA_FN double follow_line(solver_context *ctx, schedule_table table, unsigned at, double from,
                            double until)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    const psoda_change *line = &table.lines[at];
    if (line->kind == PSODA_NOTHING)
        return PSODA_INFINITY;
    const double before = occurrences_by(clock, line, 0.0, from);
    const double begun = occurrences_by(clock, line, 0.0, until);
    double next = occurrence(clock, line, begun);
    if (line->kind == PSODA_INFUSION) {
        next = psoda_min(follow_infusion(ctx, line, before, begun, from, until), next);
    } else if (begun > before) {
        if (line->kind == PSODA_BOLUS)
            change_state(a, line->index, 1.0, (begun - before) * line->value);
        else if (line->kind == PSODA_SET_STATE)
            change_state(a, line->index, 0.0, line->value);
        else if (line->kind != PSODA_BREAKPOINT)
            change_parameter(ctx, table, at);
    }
    /* A period below the rounding of t. */
    if (next <= until)
        ctx->health.ending = PSODA_CHATTERING;
    return next;
}

/* The same for every line that has begun and is not over. */
PSODA_FN double follow_table(solver_context *ctx, schedule_table table, schedule_cursor *cursor,
                             double from, double until)
{
    const schedule_cursor old = *cursor;
    double next = PSODA_INFINITY;
    for (; cursor->next < table.count; cursor->next++) {
        const psoda_change *line = &table.lines[cursor->next];
        if (line->kind != PSODA_NOTHING && occurrence(&ctx->clock, line, 0.0) > until) {
            next = occurrence(&ctx->clock, line, 0.0);
            break;
        }
        /* Working through a schedule is progress, however slow. */
        ctx->health.pace = PSODA_HUGE_FLOAT;
    }
    cursor->oldest = cursor->over = cursor->next;
    for (unsigned at = old.oldest;; at++) {
        at = at == old.over ? old.next : at;
        if (at >= cursor->next)
            break;
        const double again = follow_line(ctx, table, at, from, until);
        if (again < PSODA_INFINITY) {
            cursor->oldest = at < cursor->oldest ? at : cursor->oldest;
            cursor->over = at + 1;
        }
        next = psoda_min(again, next);
    }
    return next;
}

PSODA_FN void start_schedule(solver_context *ctx)
{
    const schedule_cursor first = {0, 0, 0};
    ctx->events.shared = ctx->events.own = first;
    ctx->events.done_until = -PSODA_INFINITY;
    ctx->events.ramping = 0;
    for (int k = 0; k < PSODA_PARAMS; k++)
        PSODA_RAMP_SLOPE(&ctx->arrays, k) = 0.0;
}

/* Takes up parameters that were changed now. */
PSODA_FN void restart_ramps(solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    ctx->events.ramping = 0;
    PSODA_ROLLED
    for (int k = 0; k < PSODA_PARAMS; k++) {
        PSODA_RAMP_VALUE(a, k) = a->given[k];
        ctx->events.ramping |= PSODA_RAMP_SLOPE(a, k) != 0.0;
    }
    set_parameters(ctx, NULL);
}

/* Applies to y and the parameters all that is due now, with the origin at now. Returns the time of
 * the schedule's next stop. */
PSODA_FN double follow_schedule(solver_context *ctx, const system_io *io)
{
    const solver_arrays *a = &ctx->arrays;
    event_state *events = &ctx->events;
    psoda_clock *clock = &ctx->clock;
    const double from = events->done_until;
    const double now = psoda_oriented(clock, clock->origin);
    follow_ramps(ctx, now, 0.0);
    events->ramp_origin = now;
    events->done_until = clock->origin + time_slack(now);
    clock->earliest = clock->latest = psoda_min(events->done_until, clock->horizon);
    events->infusing = 0;
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, inflow, i) = 0.0;
    double next = PSODA_INFINITY;
    PSODA_ROLLED
    for (int own = 0; own < 2; own++) {
        schedule_cursor cursor = own ? events->own : events->shared;
        next = psoda_min(
            follow_table(ctx, own ? io->own : io->shared, &cursor, from, events->done_until), next);
        events->own = own ? cursor : events->own;
        events->shared = own ? events->shared : cursor;
    }
    restart_ramps(ctx);
    return next;
}

/* Sets the next stop: the schedule's, or an edge in the model before it. */
PSODA_FN void aim_at_next_change(solver_context *ctx, double next)
{
    psoda_clock *clock = &ctx->clock;
#if PSODA_HAS_EDGES
    const solver_arrays *a = &ctx->arrays;
    /* The model's own rounding can leave the first look on the near side of the edge just passed,
     * where it misjudges the next. */
    const double further = 1e-11 * (fabs(clock->origin) + psoda_time_left(clock));
    PSODA_ROLLED
    for (int look = 0; look < 2; look++) {
        const double t = psoda_oriented(clock, ctx->events.done_until + look * further);
        const double edge = model_next_edge(t, psoda_oriented(clock, 1.0), a->given, a->work);
        next = psoda_min(psoda_oriented(clock, edge), next);
    }
#endif
    if (next <= clock->horizon + time_slack(clock->horizon))
        next = psoda_min(next, clock->horizon);
    ctx->events.next_change = next;
    clock->latest =
        next <= clock->horizon ? psoda_max(next - time_slack(next), clock->origin) : clock->horizon;
}
