/* Per model: the driver, which owns time, outputs, budgets and how a system ends.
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

#define PSODA_REVIEW_STEPS 256U
#define PSODA_PACE_STEPS 4096U
/* A jump in the model may need steps below the rounding of t, but not for longer than this. */
#define PSODA_MAX_LOST_REVIEWS 4
#define PSODA_MAX_FAILURES 50
#define PSODA_MAX_BAD_PIVOTS 16

/* Where one system's results go. */
typedef struct {
    const double *times;
    double *y; /* [count][n] */
    unsigned count;
} output_table;

PSODA_FN double output_time(const solver_context *ctx, output_table outputs, unsigned k)
{
    return psoda_oriented(&ctx->clock, outputs.times[k]);
}

PSODA_FN bool times_are_distinct(double earlier, double later)
{
    return later - earlier > 64 * PSODA_EPSILON * fabs(later) + PSODA_SHORTEST_STEP;
}

/* Sets the clock's distances. Following the outputs, a step is no longer than their local
 * spacing and passes at most one, so that it cannot miss a pulse which they resolve. */
PSODA_FN void aim_at_next_output(solver_context *ctx, output_table outputs)
{
    psoda_clock *clock = &ctx->clock;
    const unsigned k = clock->next_output;
    const double next = output_time(ctx, outputs, k);
    double stop = clock->horizon;
    if (!PSODA_AUTONOMOUS && ctx->arrays.settings->follow_outputs) {
        const double last = k > 0 ? output_time(ctx, outputs, k - 1) : clock->origin;
        if ((k > 0 || ctx->counts.steps == 0) && times_are_distinct(last, next))
            clock->h_cap = psoda_min(next - last, ctx->arrays.settings->max_step);
        unsigned after = k + 1;
        while (after < outputs.count && !times_are_distinct(next, output_time(ctx, outputs, after)))
            after++;
        if (after < outputs.count)
            stop = output_time(ctx, outputs, after);
    }
    clock->to_output = next - clock->origin;
    clock->to_stop = stop - clock->origin;
}

/* Stores y as the next output, unless it is not finite. */
PSODA_FN bool store_output(solver_context *ctx, output_table outputs)
{
    const solver_arrays *a = &ctx->arrays;
    if (!all_finite(a, a->y)) {
        ctx->health.ending = PSODA_NOT_FINITE;
        return false;
    }
    double *row = outputs.y + (size_t)ctx->clock.next_output++ * PSODA_N(a);
    PSODA_EACH_STATE (i, a)
        row[i] = PSODA_AT(a, y, i);
    return true;
}

/* Interpolates the outputs that an accepted step has passed. Those at the horizon wait for
 * driver_finish, which lanes run together. */
PSODA_FN void store_passed_outputs(solver_context *ctx, output_table outputs, psoda_step step)
{
    psoda_clock *clock = &ctx->clock;
    const double inverse_length = psoda_reciprocal(step.length);
    for (;;) {
        const double t = output_time(ctx, outputs, clock->next_output);
        const double behind = clock->elapsed - (t - clock->origin);
        if (behind < 0.0) {
            aim_at_next_output(ctx, outputs);
            return;
        }
        if (t == clock->horizon) {
            ctx->health.ending = PSODA_SUCCESS;
            return;
        }
        family_interpolate(ctx, step, psoda_min(behind * inverse_length, 1.0));
        if (!store_output(ctx, outputs))
            return;
    }
}

/* The ending if the tolerances cannot be met at y, or else otherwise. */
PSODA_FN int check_tolerances(const solver_arrays *a, int otherwise)
{
    int ending = otherwise;
    PSODA_EACH_STATE (i, a) {
        const double allowed = allowed_error(a, i, PSODA_AT(a, y, i));
        if (allowed < 2.3e-308)
            ending = PSODA_ZERO_TOLERANCE;
        else if (allowed < PSODA_EPSILON * fabs(PSODA_AT(a, y, i)))
            ending = PSODA_TOO_PRECISE;
    }
    return ending;
}

PSODA_FN void start_clock(solver_context *ctx, double t0, output_table outputs)
{
    const psoda_counts no_counts = {0, 0, 0, 0, 0};
    const double end = outputs.times[outputs.count - 1];
    psoda_clock *clock = &ctx->clock;
    clock->backward = end < t0;
    clock->origin = psoda_oriented(clock, t0);
    clock->horizon = psoda_oriented(clock, end);
    clock->elapsed = clock->to_output = clock->to_stop = 0.0;
    clock->h_cap = ctx->arrays.settings->max_step;
    clock->next_output = 0;
    const psoda_health health = {clock->origin, 0.0F, PSODA_RUNNING, 0, 0, 0, 0};
    ctx->health = health;
    ctx->counts = no_counts;
}

/* A kernel that lacks the formula which the family wants next leaves the system to another. */
PSODA_FN void hand_on_if_needed(solver_context *ctx)
{
    const int formula = family_is_stiff(ctx) ? PSODA_KEY_ROSENBROCK : PSODA_KEY_EXPLICIT;
    if (!PSODA_IS_LSODA && !(PSODA_KEY & formula) && ctx->health.ending == PSODA_RUNNING)
        ctx->health.ending = PSODA_HANDED_ON;
}

/* Begins a system whose parameters are in place. It may end at once. */
PSODA_FN void driver_start(solver_context *ctx, double t0, const double *y0, output_table outputs)
{
    const solver_arrays *a = &ctx->arrays;
    psoda_clock *clock = &ctx->clock;
    start_clock(ctx, t0, outputs);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = y0[i];
    while (clock->next_output < outputs.count &&
           output_time(ctx, outputs, clock->next_output) - clock->origin < PSODA_SHORTEST_STEP &&
           store_output(ctx, outputs)) {
    }
    evaluate_rhs(ctx, t0, a->y, a->f);
    if (clock->next_output == outputs.count)
        ctx->health.ending = PSODA_SUCCESS;
    else if (ctx->health.ending == PSODA_RUNNING)
        ctx->health.ending = all_finite(a, a->y) && all_finite(a, a->f)
                                 ? check_tolerances(a, PSODA_RUNNING)
                                 : PSODA_NOT_FINITE;
    const int ending = ctx->health.ending;
    if (ending == PSODA_RUNNING)
        aim_at_next_output(ctx, outputs);
    const psoda_start start = {0.0, a->settings->start_stiff};
    family_start(ctx, start);
    if (ending != PSODA_RUNNING)
        ctx->health.ending = ending;
    if (a->settings->first_step > 0.0)
        clock->h = a->settings->first_step;
    hand_on_if_needed(ctx);
}

PSODA_FN void give_up(psoda_health *health, int ending)
{
    if (health->ending == PSODA_RUNNING)
        health->ending = health->saw_not_finite ? PSODA_NOT_FINITE : ending;
}

/* Too slow is a pace that would need a hundred budgets, in two windows running, and is not rising.
 */
PSODA_FN void review_pace(solver_context *ctx)
{
    psoda_health *health = &ctx->health;
    const double covered = ctx->clock.origin - health->pace_mark;
    const float pace = (float)(covered * psoda_rough_reciprocal(psoda_time_left(&ctx->clock)));
    const float hopeless = PSODA_PACE_STEPS / (100.0F * (float)ctx->arrays.settings->max_steps);
    /* With an output every few steps, the outputs set the pace, and only while they last. */
    const bool led_by_outputs = ctx->clock.to_output < covered * (4.0 / PSODA_PACE_STEPS);
    if (ctx->counts.steps > PSODA_PACE_STEPS && pace < hopeless && health->pace < hopeless &&
        pace <= 1.01F * health->pace && !led_by_outputs)
        give_up(health, PSODA_NO_PROGRESS);
    health->pace = led_by_outputs ? hopeless : pace;
    health->pace_mark = ctx->clock.origin;
}

/* Every few hundred steps: moves the origin up to now, and looks for signs of a hopeless run. */
PSODA_FN void review_health(solver_context *ctx, output_table outputs, psoda_step step)
{
    psoda_clock *clock = &ctx->clock;
    psoda_health *health = &ctx->health;
    const double now = clock->origin + clock->elapsed;
    /* The origin stays put if rounding would carry it onto the next output. */
    if (now < output_time(ctx, outputs, clock->next_output)) {
        const double moved = now - clock->origin;
        clock->elapsed = (clock->origin - (now - moved)) + (clock->elapsed - moved);
        clock->origin = now;
        aim_at_next_output(ctx, outputs);
    }
    const unsigned budget = ctx->arrays.settings->max_steps;
    const bool lost = step.length <= PSODA_EPSILON * fabs(now) + PSODA_SHORTEST_STEP &&
                      step.length * budget < psoda_time_left(clock);
    health->lost_reviews = lost ? health->lost_reviews + 1 : 0;
    if (health->lost_reviews >= PSODA_MAX_LOST_REVIEWS)
        give_up(health, PSODA_STEP_TOO_SMALL);
    if (ctx->counts.steps % PSODA_PACE_STEPS == 0)
        review_pace(ctx);
    if (ctx->counts.steps >= budget && health->ending == PSODA_RUNNING)
        health->ending = PSODA_STEP_BUDGET;
    health->saw_not_finite = 0;
    const unsigned saturated = 1U << 31;
    ctx->counts.rhs_calls = ctx->counts.rhs_calls < saturated ? ctx->counts.rhs_calls : saturated;
}

PSODA_FN void review_rejection(solver_context *ctx, psoda_step step, psoda_verdict verdict)
{
    psoda_health *health = &ctx->health;
    health->saw_not_finite |= verdict == PSODA_TRIAL_NOT_FINITE;
    if (health->failures >= PSODA_MAX_FAILURES ||
        (step.length <= ctx->arrays.settings->min_step && ctx->clock.h < step.length))
        give_up(health, PSODA_STEP_TOO_SMALL);
    /* A shorter step mends a bad pivot. Where that would take long, a pivoting kernel takes over.
     */
    if (PSODA_MATRIX == PSODA_SPARSE && verdict == PSODA_BAD_PIVOT &&
        (health->ending != PSODA_RUNNING || (++health->bad_pivots > PSODA_MAX_BAD_PIVOTS &&
                                             psoda_time_left(&ctx->clock) > 1000 * step.length)))
        health->ending = PSODA_BAD_PIVOTS;
}

/* Fits a step to an output or a stop that is within two of it, and returns where it ends. */
PSODA_FN double fit_step(const solver_context *ctx, output_table outputs, psoda_step *step)
{
    const psoda_clock *clock = &ctx->clock;
    const bool has_later_output = !PSODA_ONE_OUTPUT && clock->next_output + 1 < outputs.count;
    const bool likes_to_land = family_stops_at_outputs(ctx);
    /* A hair's stretch saves a last step that would be all rounding. */
    const double reach = psoda_fma(step->length, 1.0 + 1e-9, clock->elapsed);
    double stop = PSODA_ONE_OUTPUT ? clock->to_output : clock->to_stop;
    if (likes_to_land && has_later_output &&
        output_time(ctx, outputs, clock->next_output + 1) - clock->origin > reach)
        stop = clock->to_output;

    const double left = psoda_max(stop - clock->elapsed, PSODA_SHORTEST_STEP);
    if (reach >= stop)
        step->length = left;
    else if (likes_to_land && left < 2 * step->length) /* two equal steps err less */
        step->length = psoda_max(left / 2, ctx->arrays.settings->min_step);
    const double end = reach >= stop ? stop : clock->elapsed + step->length;
    step->has_output = end >= clock->to_output && has_later_output;
    step->interpolates = step->has_output && end > clock->to_output;
    return end;
}

/* Makes one attempt. A rejected lane simply attempts again, so it never holds its warp in a
 * private retry loop. demand is family_demand(ctx), or more. */
PSODA_FN void driver_attempt(solver_context *ctx, output_table outputs, int demand)
{
    psoda_clock *clock = &ctx->clock;
    const psoda_settings *settings = ctx->arrays.settings;
    const double cap = PSODA_AUTONOMOUS ? settings->max_step : clock->h_cap;
    const double wanted = psoda_max(psoda_min(clock->h, cap), settings->min_step);
    psoda_step step = {wanted, 0.0, false, false, demand};
    double end = clock->elapsed + wanted;
    bool reaches_output = false;
    if (PSODA_RARELY(end + wanted >= clock->to_output)) {
        end = fit_step(ctx, outputs, &step);
        reaches_output = end >= clock->to_output;
    }
    step.h = psoda_oriented(clock, step.length);

    family_trial trial;
    const psoda_verdict verdict = family_attempt(ctx, step, &trial);
    const bool accepted = verdict == PSODA_ACCEPTED;
    ctx->health.failures = accepted ? 0 : ctx->health.failures + 1;
    ctx->counts.steps += accepted;
    ctx->counts.rejections += !accepted;
    clock->elapsed = accepted ? end : clock->elapsed;
    if (PSODA_RARELY(accepted && reaches_output)) {
        if (step.has_output)
            store_passed_outputs(ctx, outputs, step);
        else
            ctx->health.ending = PSODA_SUCCESS;
    }
    family_conclude(ctx, step, &trial, verdict);
    if (!accepted)
        review_rejection(ctx, step, verdict);
    else if (PSODA_RARELY(ctx->counts.steps % PSODA_REVIEW_STEPS == 0 ||
                          ctx->counts.steps >= settings->max_steps) &&
             ctx->health.ending == PSODA_RUNNING)
        review_health(ctx, outputs, step);
    hand_on_if_needed(ctx);
}

/* For a system that has ended: stores the outputs at the horizon, and says how it went. */
PSODA_FN psoda_outcome driver_finish(solver_context *ctx, output_table outputs)
{
    psoda_health *health = &ctx->health;
    family_current(ctx);
    while (health->ending == PSODA_SUCCESS && ctx->clock.next_output < outputs.count)
        store_output(ctx, outputs);
    double t = ctx->clock.horizon;
    if (PSODA_RARELY(health->ending != PSODA_SUCCESS)) {
        t = psoda_min(ctx->clock.origin + ctx->clock.elapsed, t);
        if (ctx->clock.next_output < outputs.count && health->ending == PSODA_NOT_FINITE)
            t = psoda_min(t, output_time(ctx, outputs, ctx->clock.next_output));
        if (health->ending != PSODA_NOT_FINISHED && health->ending != PSODA_MODEL_FAILED &&
            all_finite(&ctx->arrays, ctx->arrays.y))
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

/* Marks the outputs that the system did not reach. */
PSODA_FN void driver_blank_outputs(const solver_context *ctx, output_table outputs)
{
    const size_t n = PSODA_N(&ctx->arrays);
    PSODA_ROLLED
    for (size_t k = ctx->clock.next_output * n; k < outputs.count * n; k++)
        outputs.y[k] = PSODA_NAN;
}
