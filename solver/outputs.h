/* Per model: output times, and what is stored at them. */

typedef struct {
    const psoda_change *lines;
    unsigned count;
} schedule_table;

/* One system's arrays in the caller's memory. Those of a feature that the kernel lacks are not
 * looked at, and the optional ones may be NULL. */
typedef struct {
    const double *times;
    double *y; /* a row for each time */
    unsigned count;
    unsigned rows;    /* of y: count, and any that this system leaves blank */
    ptrdiff_t stride; /* between the values of y */
    schedule_table shared, own;
    double *final_y;
    psoda_summary *summaries;
    unsigned *event_count;
    psoda_event *events;
    double *event_y;
    unsigned max_events;
    bool interpolates; /* the caller will look inside the next step itself */
} system_io;

PSODA_FN double output_time(const solver_context *ctx, const system_io *io, unsigned k)
{
    return psoda_oriented(&ctx->clock, io->times[k]);
}

PSODA_FN bool times_are_distinct(double earlier, double later)
{
    return later - earlier > 64 * PSODA_EPSILON * fabs(later) + PSODA_SHORTEST_STEP;
}

/* Times this close are one time, so that 3 * 0.1 and 0.3 are. */
PSODA_FN double time_slack(double t)
{
    return 4 * PSODA_EPSILON * fabs(t) + PSODA_SHORTEST_STEP;
}

/* t, or the next scheduled stop if that comes first or at the same time. */
PSODA_FN double before_next_change(const solver_context *ctx, double t)
{
#if PSODA_HAS(SCHEDULE)
    const double change = ctx->events.next_change;
    return t + time_slack(t) >= change ? change : t;
#else
    (void)ctx;
    return t;
#endif
}

/* Sets the clock's distances. Following the outputs, a step is no longer than their local
 * spacing and passes at most one, so that it cannot miss a pulse which they resolve. */
PSODA_FN void aim_at_next_output(solver_context *ctx, const system_io *io)
{
    psoda_clock *clock = &ctx->clock;
    const unsigned k = clock->next_output;
    const double next = output_time(ctx, io, k);
    double stop = clock->horizon;
    if (!PSODA_AUTONOMOUS && ctx->arrays.settings->follow_outputs) {
        const double last = k > 0 ? output_time(ctx, io, k - 1) : clock->origin;
        if ((k > 0 || ctx->counts.steps == 0) && times_are_distinct(last, next))
            clock->h_cap = psoda_min(next - last, ctx->arrays.settings->max_step);
        unsigned after = k + 1;
        while (after < io->count && !times_are_distinct(next, output_time(ctx, io, after)))
            after++;
        if (after < io->count)
            stop = output_time(ctx, io, after);
    }
    clock->to_output = before_next_change(ctx, next) - clock->origin;
    clock->to_stop = before_next_change(ctx, stop) - clock->origin;
}

/* The time that lies this far from the origin: exactly an output's, if it is that one's distance.
 */
PSODA_FN double time_from_origin(const solver_context *ctx, const system_io *io, double distance)
{
    const psoda_clock *clock = &ctx->clock;
    double t = psoda_min(clock->origin + distance, clock->horizon);
    for (unsigned k = clock->next_output; distance >= clock->to_output && k < io->count; k++) {
        const double output = output_time(ctx, io, k);
        if (output - clock->origin > distance)
            break;
        t = output - clock->origin == distance ? output : t;
    }
    return t;
}

/* Puts the observables at the model's time t in values, after the roots. */
PSODA_FN void observe_at(const solver_context *ctx, double t, const double *visible)
{
#if PSODA_OBSERVES
    const solver_arrays *a = &ctx->arrays;
    follow_ramps(ctx, t, 0.0);
    model_observe(t, visible, a->given, a->values + PSODA_ROOTS, a->work);
#else
    (void)ctx;
    (void)t;
    (void)visible;
#endif
}

/* A state of visible, or an observable that observe_at has left. */
PSODA_FN double quantity_at(const solver_arrays *a, const double *visible, int index)
{
    if (PSODA_OBSERVES && index >= PSODA_N(a))
        return a->values[PSODA_ROOTS + index - PSODA_N(a)];
    if (!PSODA_UNROLLED)
        return PSODA_Y(visible, index);
    double value = 0.0;
    PSODA_EACH_STATE (i, a)
        value = i == index ? PSODA_Y(visible, i) : value;
    return value;
}

PSODA_FN void store_state(const solver_context *ctx, double *row, ptrdiff_t stride)
{
    const double *visible = model_argument(ctx, ctx->arrays.y);
    PSODA_EACH_STATE (i, &ctx->arrays)
        row[i * stride] = PSODA_Y(visible, i);
}

PSODA_FN bool has_columns(const solver_arrays *a)
{
    return PSODA_HAS(OUTPUTS) && a->settings->columns;
}

PSODA_FN size_t row_length(const solver_arrays *a)
{
    return has_columns(a) ? a->settings->n_columns : PSODA_N(a);
}

/* Stores y as the next output, unless it is not finite. */
PSODA_FN bool store_output(solver_context *ctx, const system_io *io)
{
    const solver_arrays *a = &ctx->arrays;
    if (!all_finite(a, a->y)) {
        ctx->health.ending = PSODA_NOT_FINITE;
        return false;
    }
    const unsigned k = ctx->clock.next_output++;
    double *row = io->y + (ptrdiff_t)(k * row_length(a)) * io->stride;
    if (!has_columns(a)) {
        store_state(ctx, row, io->stride);
        return true;
    }
    const double *visible = model_argument(ctx, a->y);
    observe_at(ctx, io->times[k], visible);
    PSODA_ROLLED
    for (int column = 0; column < a->settings->n_columns; column++)
        row[column * io->stride] = quantity_at(a, visible, a->settings->columns[column]);
    return true;
}

/* Stores y as every output that is due now. */
PSODA_FN void store_due_outputs(solver_context *ctx, const system_io *io)
{
    const psoda_clock *clock = &ctx->clock;
    while (clock->next_output < io->count &&
           (output_time(ctx, io, clock->next_output) - clock->origin) - clock->elapsed <
               PSODA_SHORTEST_STEP &&
           store_output(ctx, io)) {
    }
}

#if PSODA_WARP_OUTPUTS
PSODA_FN bool is_passed(const solver_context *ctx, const system_io *io, unsigned k)
{
    const double t = output_time(ctx, io, k);
    return ctx->clock.elapsed - (t - ctx->clock.origin) >= 0.0 && t != ctx->clock.horizon;
}

/* Counts the passed outputs in strides that double and then halve. The last is never one. */
PSODA_FN void set_outputs_aside(solver_context *ctx, const system_io *io, psoda_step step)
{
    psoda_clock *clock = &ctx->clock;
    const unsigned first = clock->next_output;
    unsigned next = first, stride = 1;
    for (; stride < io->count - next && is_passed(ctx, io, next + stride - 1); stride *= 2)
        next += stride;
    while ((stride /= 2) > 0)
        if (stride < io->count - next && is_passed(ctx, io, next + stride - 1))
            next += stride;
    const outputs_aside aside = {clock->origin, clock->elapsed, step.h, first, next - first};
    ctx->aside = aside;
    clock->next_output = next;
}
#endif

/* Interpolates the outputs that the step just accepted has passed, short of the time before.
 * Those at the horizon wait for driver_finish, which lanes run together. */
PSODA_FN void store_passed_outputs(solver_context *ctx, const system_io *io, psoda_step step,
                                   double before)
{
    psoda_clock *clock = &ctx->clock;
#if PSODA_WARP_OUTPUTS
    if (step.interpolates)
        set_outputs_aside(ctx, io, step);
    step.interpolates = false;
#endif
    const double inverse_length = psoda_reciprocal(step.length);
    for (;;) {
        const double t = output_time(ctx, io, clock->next_output);
        const double behind = clock->elapsed - (t - clock->origin);
        /* An output at a change sees the state after it. */
        if (behind < 0.0 ||
            ((PSODA_HAS(SCHEDULE) || PSODA_ROOTS > 0) && before_next_change(ctx, t) >= before)) {
            aim_at_next_output(ctx, io);
            return;
        }
        if (t == clock->horizon) {
            ctx->health.ending = PSODA_SUCCESS;
            return;
        }
        family_interpolate(ctx, step, psoda_min(behind * inverse_length, 1.0));
        if (!store_output(ctx, io))
            return;
    }
}

/* Marks the outputs that the system did not reach. */
PSODA_FN void blank_outputs(const solver_context *ctx, const system_io *io)
{
    const size_t length = row_length(&ctx->arrays);
    PSODA_ROLLED
    for (size_t k = ctx->clock.next_output * length; k < io->rows * length; k++)
        io->y[(ptrdiff_t)k * io->stride] = PSODA_NAN;
}
