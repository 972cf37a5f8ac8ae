/* Per model: tells a system that is working hard from one that will never finish. */

#define PSODA_REVIEW_STEPS 256U
#define PSODA_PACE_STEPS 4096U
/* If f can jump, a run that has a rejection for every few steps is judged sooner. */
#define PSODA_ROUGH_PACE_STEPS 1024U
#define PSODA_ROUGH_STEPS_PER_REJECTION 3U
#define PSODA_SLIDE_STEPS 1024U
/* A jump in the model may need steps below the rounding of t, but not for longer than this. */
#define PSODA_MAX_LOST_REVIEWS 4
#define PSODA_MAX_FAILURES 50
#define PSODA_MAX_BAD_PIVOTS 16
#define PSODA_CHATTERING_EVENTS 4U /* between two reviews */

/* The ending if the tolerances cannot be met at y, or else otherwise. */
PSODA_FN int check_tolerances(const solver_arrays *a, int otherwise)
{
    /* A system that has already failed was pressing against the wall. */
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
    const double depth = PSODA_NEGATIVE_WALL * (otherwise == PSODA_RUNNING ? 1.0 : 0.99);
    int ending = otherwise;
    PSODA_EACH_STATE (i, a) {
        const double allowed = allowed_error(a, i, PSODA_AT(a, y, i));
        if (allowed < 2.3e-308)
            ending = PSODA_ZERO_TOLERANCE;
        else if (allowed < PSODA_EPSILON * fabs(PSODA_AT(a, y, i)))
            ending = PSODA_TOO_PRECISE;
        else if (PSODA_HAS(NONNEGATIVE) &&
                 PSODA_AT(a, y, i) < a->settings->floors[i] - depth * tolerance_of(a, i).absolute)
            ending = PSODA_NEGATIVE_STATE;
    }
    return ending;
}

/* Ends the system, naming what lies behind the short steps if that is plain. */
PSODA_FN void give_up(solver_context *ctx, int ending)
{
#if PSODA_ROOTS > 0
    if (ctx->events.count - ctx->events.count_reviewed >= PSODA_CHATTERING_EVENTS)
        ending = PSODA_CHATTERING;
#endif
    if (ctx->health.ending == PSODA_RUNNING)
        ctx->health.ending = ctx->health.saw_not_finite ? PSODA_NOT_FINITE : ending;
}

/* Too slow is a pace that would need a hundred budgets, in two windows of steps running, and is
 * not rising. */
PSODA_FN void review_pace(solver_context *ctx, unsigned window)
{
    psoda_health *health = &ctx->health;
    const double covered = ctx->clock.origin - health->pace_mark;
    const float stretch =
        window == PSODA_PACE_STEPS ? 1.0F : (float)PSODA_PACE_STEPS / PSODA_ROUGH_PACE_STEPS;
    const float pace =
        stretch * (float)(covered * psoda_rough_reciprocal(psoda_time_left(&ctx->clock)));
    const float rise = window == PSODA_PACE_STEPS ? 1.01F : 1.1F;
    const float hopeless = PSODA_PACE_STEPS / (100.0F * (float)ctx->arrays.settings->max_steps);
    /* With an output every few steps, the outputs set the pace, and only while they last. */
    const bool led_by_outputs = ctx->clock.to_output * window < 4 * covered;
    if (ctx->counts.steps > window && pace < hopeless && health->pace < hopeless &&
        pace <= rise * health->pace && !led_by_outputs)
        give_up(ctx, PSODA_NO_PROGRESS);
    health->pace = led_by_outputs ? hopeless : pace;
    health->pace_mark = ctx->clock.origin;
}

#if !PSODA_SMOOTH
/* Sliding along a jump gets no faster, so it is hopeless once it would outlast one budget. */
PSODA_FN void review_sliding(solver_context *ctx)
{
    const psoda_clock *clock = &ctx->clock;
    const double h = (clock->origin - ctx->events.slide_mark) / PSODA_SLIDE_STEPS;
    ctx->events.slide_mark = clock->origin;
    if (h * ctx->arrays.settings->max_steps < psoda_time_left(clock) &&
        ctx->health.ending == PSODA_RUNNING && is_sliding(ctx, psoda_oriented(clock, h)))
        give_up(ctx, PSODA_NO_PROGRESS);
}
#endif

/* Clipping can hide the stiffness of a state at zero, and leave a non-stiff formula crawling. */
PSODA_FN bool may_hide_stiffness(const solver_context *ctx, psoda_step step)
{
    return PSODA_HAS(NONNEGATIVE) && ctx->counts.steps % PSODA_REVIEW_STEPS == 0 &&
           !family_is_stiff(ctx) &&
           step.length * ctx->arrays.settings->max_steps < psoda_time_left(&ctx->clock);
}

/* Every few hundred steps: moves the origin up to now, and looks for signs of a hopeless run. */
PSODA_FN void review_health(solver_context *ctx, const system_io *io, psoda_step step)
{
    psoda_clock *clock = &ctx->clock;
    psoda_health *health = &ctx->health;
    const double now = clock->origin + clock->elapsed;
    /* The origin stays put if rounding would carry it onto the next output. */
    if (now < before_next_change(ctx, output_time(ctx, io, clock->next_output))) {
        move_origin(clock);
        aim_at_next_output(ctx, io);
    }
    const unsigned budget = ctx->arrays.settings->max_steps;
    const bool lost = step.length <= PSODA_EPSILON * fabs(now) + PSODA_SHORTEST_STEP &&
                      step.length * budget < psoda_time_left(clock);
    health->lost_reviews = lost ? health->lost_reviews + 1 : 0;
    if (health->lost_reviews >= PSODA_MAX_LOST_REVIEWS)
        give_up(ctx, PSODA_STEP_TOO_SMALL);
    const bool rough = !PSODA_SMOOTH &&
                       ctx->counts.rejections > ctx->counts.steps / PSODA_ROUGH_STEPS_PER_REJECTION;
    const unsigned window = rough ? PSODA_ROUGH_PACE_STEPS : PSODA_PACE_STEPS;
    if ((ctx->counts.steps & (window - 1)) == 0)
        review_pace(ctx, window);
#if !PSODA_SMOOTH
    if (ctx->counts.steps % PSODA_SLIDE_STEPS == 0)
        review_sliding(ctx);
#endif
    if (ctx->counts.steps >= budget && health->ending == PSODA_RUNNING)
        health->ending = PSODA_STEP_BUDGET;
    health->saw_not_finite = 0;
#if PSODA_ROOTS > 0
    ctx->events.count_reviewed = ctx->events.count;
#endif
    const unsigned saturated = 1U << 31;
    ctx->counts.rhs_calls = ctx->counts.rhs_calls < saturated ? ctx->counts.rhs_calls : saturated;
}

PSODA_FN void review_rejection(solver_context *ctx, psoda_step step, psoda_verdict verdict)
{
    psoda_health *health = &ctx->health;
    health->saw_not_finite |= verdict == PSODA_TRIAL_NOT_FINITE;
#if !PSODA_AUTONOMOUS
    review_singularity(ctx, step, verdict);
#endif
    if (health->failures >= PSODA_MAX_FAILURES ||
        (step.length <= ctx->arrays.settings->min_step && ctx->clock.h < step.length))
        give_up(ctx, PSODA_STEP_TOO_SMALL);
    /* A shorter step mends a bad pivot. Where that would take long, a pivoting kernel takes over.
     */
    if (PSODA_MATRIX == PSODA_SPARSE && verdict == PSODA_BAD_PIVOT &&
        (health->ending != PSODA_RUNNING || (++health->bad_pivots > PSODA_MAX_BAD_PIVOTS &&
                                             psoda_time_left(&ctx->clock) > 1000 * step.length)))
        health->ending = PSODA_BAD_PIVOTS;
}

#if PSODA_HAS(OUTPUTS)
PSODA_FN void drop_anchor(solver_context *ctx)
{
    PSODA_EACH_STATE (i, &ctx->arrays)
        PSODA_AT(&ctx->arrays, anchor, i) = PSODA_AT(&ctx->arrays, y, i);
    ctx->events.anchor_time = ctx->clock.origin + ctx->clock.elapsed;
}

/* Steady is within the tolerances of one state for steady_time, with nothing left to disturb it. */
PSODA_FN void review_steadiness(solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    const psoda_clock *clock = &ctx->clock;
    bool moved = false;
    family_current(ctx);
    PSODA_EACH_STATE (i, a) {
        const double y = PSODA_AT(a, y, i);
        moved |= !(fabs(y - PSODA_AT(a, anchor, i)) <= allowed_error(a, i, y));
    }
    if (moved)
        drop_anchor(ctx);
    else if ((clock->origin - ctx->events.anchor_time) + clock->elapsed >=
                 a->settings->steady_time &&
             before_next_change(ctx, PSODA_INFINITY) > clock->horizon)
        ctx->health.ending = PSODA_STEADY;
}
#endif
