/* Per model: the driver, which owns time, outputs, stops, events, budgets and how a system ends.
 *
 * A family defines:
 *   family_start(ctx, start)      y and f hold the initial values; proposes clock.h
 *   family_demand(ctx)            a number whose maximum over the lanes comes back in psoda_step
 *   family_is_costly(ctx)         whether the next attempt does rare work worth gathering lanes for
 *   family_stops_at_outputs(ctx)  whether a step should end on a lone output, not pass it
 *   family_attempt(ctx, step, trial)  tries the step and returns the verdict
 *   family_interpolate(ctx, step, back)  sets y, at back step lengths before an accepted step's end
 *   family_conclude(ctx, step, trial, verdict)  takes or drops the step, and proposes clock.h
 *   family_current(ctx)           sets y to the state now
 *   family_is_stiff(ctx)
 * and family_trial, which carries an attempt's findings to its conclusion. */

/* A kernel that lacks the formula which the family wants next leaves the system to another. */
PSODA_FN void hand_on_if_needed(solver_context *ctx)
{
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
    const int formula = family_is_stiff(ctx) ? PSODA_KEY_ROSENBROCK : PSODA_KEY_EXPLICIT;
    if (!PSODA_IS_LSODA && !(PSODA_KEY & formula) && ctx->health.ending == PSODA_RUNNING)
        ctx->health.ending = PSODA_HANDED_ON;
}

/* Does all that is due now to y and the parameters. Returns the longest safe first step. */
PSODA_FN double apply_events(solver_context *ctx, const system_io *io, root_findings *found)
{
    double longest = PSODA_INFINITY;
#if PSODA_HAS(SCHEDULE)
    const bool goes_on = ctx->health.ending == PSODA_RUNNING && !found->stops;
    const double next = goes_on ? follow_schedule(ctx, io) : PSODA_INFINITY;
#endif
#if PSODA_ROOTS > 0
    longest = settle_roots(ctx, io, found);
#elif PSODA_HAS(SUMMARIES)
    take_sample(ctx, psoda_time_at(&ctx->clock, 0.0), 0);
#endif
#if PSODA_HAS(SCHEDULE)
    aim_at_next_change(ctx, next);
#endif
#if PSODA_HAS(SUMMARIES)
    summarise_instant(ctx);
#endif
#if PSODA_HAS(OUTPUTS)
    drop_anchor(ctx);
#endif
    (void)ctx;
    (void)io;
    (void)found;
    return longest;
}

/* Starts the family from y, at t0 or after a jump. It does so even if the system ends here, since
 * the family holds the state. */
PSODA_FN void begin_segment(solver_context *ctx, const system_io *io, root_findings *found,
                            psoda_start start)
{
    const solver_arrays *a = &ctx->arrays;
    psoda_clock *clock = &ctx->clock;
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
    const double longest = apply_events(ctx, io, found);
    store_due_outputs(ctx, io);
    int ending = ctx->health.ending;
    evaluate_rhs(ctx, psoda_time_at(clock, 0.0), a->y, a->f);
    if (ending == PSODA_RUNNING && clock->next_output == io->count)
        ending = PSODA_SUCCESS;
    else if (ending == PSODA_RUNNING && ctx->health.ending == PSODA_MODEL_FAILED)
        ending = PSODA_MODEL_FAILED;
    else if (ending == PSODA_RUNNING)
        ending = all_finite(a, a->y) && all_finite(a, a->f) ? check_tolerances(a, PSODA_RUNNING)
                                                            : PSODA_NOT_FINITE;
    if (ending == PSODA_RUNNING)
        aim_at_next_output(ctx, io);
    family_start(ctx, start);
    if (ending != PSODA_RUNNING)
        ctx->health.ending = ending;
    if (PSODA_ROOTS > 0)
        clock->h = psoda_min(longest, clock->h);
}

/* Begins a system whose parameters and y are in place. It may end at once. */
PSODA_FN void driver_start(solver_context *ctx, double t0, const system_io *io, psoda_start start)
{
    const psoda_settings *settings = ctx->arrays.settings;
    const psoda_counts no_counts = {0, 0, 0, 0, 0};
    const double end = io->times[io->count - 1];
    psoda_clock *clock = &ctx->clock;
    clock->backward = end < t0;
    clock->origin = psoda_oriented(clock, t0);
    clock->horizon = psoda_oriented(clock, end);
    clock->elapsed = clock->to_output = clock->to_stop = 0.0;
    clock->h_cap = settings->max_step;
    clock->next_output = 0;
    const psoda_health health = {clock->origin, 0.0F, PSODA_RUNNING, 0, 0, 0, 0};
    ctx->health = health;
    ctx->counts = no_counts;
    ctx->events.unused = 0;
#if !PSODA_SMOOTH
    ctx->events.slide_mark = clock->origin;
#endif
#if PSODA_HAS(SCHEDULE)
    start_schedule(ctx);
#endif
#if PSODA_SCANS
    ctx->events.reach = 0.0;
    ctx->events.count = ctx->events.count_reviewed = 0;
#endif
#if PSODA_ROOTS > 0
    start_roots(ctx);
#endif
#if PSODA_HAS(SUMMARIES)
    start_summaries(ctx);
#endif
    root_findings found = {{0}, false, false, false, 0.0};
    begin_segment(ctx, io, &found, start);
    if (settings->first_step > 0.0 && start.h == 0.0)
        clock->h = settings->first_step;
    hand_on_if_needed(ctx);
}

/* Fits a step to an output or a stop that is within two of it, and returns where it ends. */
PSODA_FN double fit_step(const solver_context *ctx, const system_io *io, psoda_step *step)
{
    const psoda_clock *clock = &ctx->clock;
    const bool has_later_output = !PSODA_ONE_OUTPUT && clock->next_output + 1 < io->count;
    const bool likes_to_land = family_stops_at_outputs(ctx);
    /* A hair's stretch saves a last step that would be all rounding. */
    const double reach = psoda_fma(step->length, 1.0 + 1e-9, clock->elapsed);
    double stop = PSODA_ONE_OUTPUT ? clock->to_output : clock->to_stop;
    if (likes_to_land && has_later_output &&
        output_time(ctx, io, clock->next_output + 1) - clock->origin > reach)
        stop = clock->to_output;

    const double left = psoda_max(stop - clock->elapsed, PSODA_SHORTEST_STEP);
    if (reach >= stop)
        step->length = left;
    else if (likes_to_land && left < 2 * step->length) /* two equal steps err less */
        step->length = psoda_max(left / 2, ctx->arrays.settings->min_step);
    const double end = reach >= stop ? stop : clock->elapsed + step->length;
    step->has_output = end >= clock->to_output && has_later_output;
    step->interpolates |= step->has_output && end > clock->to_output;
    return end;
}

/* Takes a system past an accepted step that ends at end. Returns whether the step was cut short by
 * a root, ended at a jump or calls for the stiff formula; the family has then started afresh. */
PSODA_FN bool pass_step(solver_context *ctx, const system_io *io, psoda_step step, double end,
                        bool reaches_output)
{
    psoda_clock *clock = &ctx->clock;
    root_findings found = {{0}, false, false, false, 0.0};
    double share = 1.0;
    double now = 0.0; /* at a root */
#if PSODA_SCANS
    const scanned_step scanned = {step, time_from_origin(ctx, io, end)};
    share = scan_step(ctx, io, &scanned, &found);
    now = time_of_share(clock, &scanned, share);
#endif
    const double cut = share == 1.0 ? end : psoda_fma(share, step.length, clock->elapsed);
    const double change = before_next_change(ctx, PSODA_INFINITY);
    const bool at_change = PSODA_HAS(SCHEDULE) && cut >= change - clock->origin;
    const bool at_root =
        PSODA_ROOTS > 0 && (found.changes || found.stops || ctx->health.ending != PSODA_RUNNING);
    clock->elapsed = end;
    if (PSODA_RARELY(reaches_output)) {
        /* An output that is as good as at a root sees its change. */
        /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
        const double doubt = 2 * (PSODA_ROOT_MARGIN * step.length + time_slack(now));
        const double before = at_root ? now - (found.changes ? doubt : 0.0) : change;
        if (step.has_output)
            store_passed_outputs(ctx, io, step, before);
        else if (!at_root && !at_change)
            ctx->health.ending = PSODA_SUCCESS;
    }
    const bool turns_stiff = !reaches_output && may_hide_stiffness(ctx, step);
    if (!PSODA_RARELY(at_root || at_change || turns_stiff))
        return false;
    family_interpolate(ctx, step, 1.0 - share);
    const bool at_horizon = cut >= clock->horizon - clock->origin;
    clock->elapsed = cut;
    move_origin(clock);
    if (at_change || at_horizon || (at_root && now != clock->origin)) {
        clock->origin = at_change ? change : at_horizon ? clock->horizon : now;
        clock->elapsed = 0.0;
    }
    const psoda_start start = {0.0, turns_stiff || family_is_stiff(ctx)};
    begin_segment(ctx, io, &found, start);
    return true;
}

typedef struct {
    psoda_step step;
    double end; /* from the origin */
    bool reaches_output;
} planned_step;

/* lsoda evaluates f only at a step's ends, and a bump between two stops is zero at both. */
PSODA_FN double longest_step(const solver_context *ctx)
{
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
    const psoda_clock *clock = &ctx->clock;
    if (PSODA_AUTONOMOUS)
        return ctx->arrays.settings->max_step;
#if PSODA_HAS(SCHEDULE) && PSODA_IS_LSODA
    const double share = 0.15 * fabs(clock->latest - clock->earliest);
    return psoda_min(share + 4 * time_slack(clock->latest), clock->h_cap);
#else
    return clock->h_cap;
#endif
}

/* demand is family_demand(ctx), or more. */
PSODA_FN planned_step driver_plan(const solver_context *ctx, const system_io *io, int demand)
{
    const psoda_clock *clock = &ctx->clock;
    const psoda_settings *settings = ctx->arrays.settings;
    const double wanted = psoda_max(psoda_min(clock->h, longest_step(ctx)), settings->min_step);
    psoda_step step = {wanted, 0.0, false, PSODA_SCANS || io->interpolates, demand, false};
    double end = clock->elapsed + wanted;
    bool reaches_output = false;
    if (PSODA_RARELY(end + wanted >= clock->to_output)) {
        end = fit_step(ctx, io, &step);
        reaches_output = end >= clock->to_output;
    }
    step.h = psoda_oriented(clock, step.length);
    const planned_step plan = {step, end, reaches_output};
    return plan;
}

/* Acts on the family's verdict. */
PSODA_FN void driver_conclude(solver_context *ctx, const system_io *io, planned_step plan,
                              family_trial *trial, psoda_verdict verdict)
{
    const psoda_settings *settings = ctx->arrays.settings;
    const psoda_step step = plan.step;
    const bool accepted = verdict == PSODA_ACCEPTED;
    ctx->health.failures = accepted ? 0 : ctx->health.failures + 1;
    ctx->counts.steps += accepted;
    ctx->counts.rejections += !accepted;
    if (!accepted || !pass_step(ctx, io, step, plan.end, plan.reaches_output))
        family_conclude(ctx, step, trial, verdict);
    if (!accepted)
        review_rejection(ctx, step, verdict);
    else if (PSODA_RARELY(ctx->counts.steps % PSODA_REVIEW_STEPS == 0 ||
                          ctx->counts.steps >= settings->max_steps) &&
             ctx->health.ending == PSODA_RUNNING)
        review_health(ctx, io, step);
#if PSODA_HAS(OUTPUTS)
    if (accepted && settings->steady_time > 0.0 && ctx->health.ending == PSODA_RUNNING)
        review_steadiness(ctx);
#endif
    hand_on_if_needed(ctx);
}

/* Makes one attempt. A rejected lane simply attempts again, so it never holds its warp in a
 * private retry loop. */
PSODA_FN psoda_step driver_attempt(solver_context *ctx, const system_io *io, int demand)
{
    const planned_step plan = driver_plan(ctx, io, demand);
    family_trial trial;
    const psoda_verdict verdict = family_attempt(ctx, plan.step, &trial);
    driver_conclude(ctx, io, plan, &trial, verdict);
    return plan.step;
}

/* For a system that has ended: stores the outputs at the horizon, and says how it went. */
PSODA_FN psoda_outcome driver_finish(solver_context *ctx, const system_io *io)
{
    psoda_health *health = &ctx->health;
    family_current(ctx);
    while (health->ending == PSODA_SUCCESS && ctx->clock.next_output < io->count)
        store_output(ctx, io);
    double t = ctx->clock.horizon;
    if (PSODA_RARELY(health->ending != PSODA_SUCCESS)) {
        t = psoda_min(ctx->clock.origin + ctx->clock.elapsed, t);
        if (ctx->clock.next_output < io->count && health->ending == PSODA_NOT_FINITE)
            t = psoda_min(t, output_time(ctx, io, ctx->clock.next_output));
        if (PSODA_IS_NUMERICAL(health->ending) && all_finite(&ctx->arrays, ctx->arrays.y))
            health->ending = check_tolerances(&ctx->arrays, health->ending);
    }
    const psoda_outcome outcome = {
        psoda_oriented(&ctx->clock, t), ctx->counts.steps,
        ctx->counts.rejections,         ctx->counts.rhs_calls,
        ctx->counts.jacobians,          ctx->counts.switches,
        (unsigned char)health->ending,  PSODA_IS_LSODA ? PSODA_METHOD_LSODA : PSODA_METHOD_ONESTEP,
        family_is_stiff(ctx),           0};
    return outcome;
}

/* After driver_finish: writes the rest of the results, and NaN where there are none. */
PSODA_FN void driver_close(const solver_context *ctx, const system_io *io)
{
    if (PSODA_RARELY(ctx->clock.next_output < io->rows))
        blank_outputs(ctx, io);
    if (PSODA_HAS(OUTPUTS) && io->final_y)
        store_state(ctx, io->final_y, 1);
#if PSODA_HAS(SUMMARIES)
    store_summaries(ctx, io->summaries);
#endif
#if PSODA_ROOTS > 0
    close_events(ctx, io);
#endif
}
