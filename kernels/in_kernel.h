/* Per model: the calls that polysoda/device.h describes. They take no votes and read no thread
 * index, so any lanes may make them. */

#if PSODA_ROOTS > 0 || PSODA_FEATURES != PSODA_WITH_ONE_TIME
#error "a model that is called inside a kernel can have no roots or features"
#endif

#define PSODA_NAMED(suffix) PSODA_JOIN(PSODA_NAME, suffix)
#if PSODA_GPU
#define PSODA_CALL static __device__ __forceinline__
#define PSODA_HOST_CALL static __host__ __device__ __forceinline__
#else
#define PSODA_CALL PSODA_FN
#define PSODA_HOST_CALL PSODA_FN
#endif

typedef struct {
    solver_context solver;
    psoda_step last; /* the last attempt if it was accepted; otherwise its length is 0 */
    bool last_stiff;
    bool refused; /* start had bad arguments, and the solver holds nothing */
} callers_context;

/* Arrays that are never indexed at run time, apart from the rest so that they can be registers. */
#define PSODA_LOCAL_MEMBER(name, length, life) \
    psoda_real name[PSODA_HOME_##name == PSODA_LOCAL && (length) > 0 ? (length) : 1];
typedef struct {
    PSODA_ARRAYS(PSODA_LOCAL_MEMBER, PSODA_STATES)
} local_arrays;

typedef callers_context PSODA_NAMED(context);
typedef local_arrays PSODA_NAMED(registers);

#define PSODA_CLAIM_MEMBER(name, length, life) \
    views->name = claim_array(&tiles, PSODA_HOME_##name, length, registers->name);

PSODA_FN void place_callers_arrays(solver_context *ctx, const psoda_settings *settings,
                                   local_arrays *registers, array_tiles tiles)
{
    const psoda_clock unstarted = PSODA_ZEROED;
    ctx->clock = unstarted;
    solver_arrays *views = &ctx->arrays;
    views->settings = settings;
    views->n = settings->n_states;
    PSODA_ARRAYS(PSODA_CLAIM_MEMBER, PSODA_N(views))
}

#if PSODA_STATES > 0 && PSODA_STORAGE != PSODA_STRIDED

typedef double PSODA_NAMED(memory)[PSODA_SCRATCH_LENGTH(PSODA_STATES) + 1];
/* The arrays that every step writes. An odd length keeps neighbours in different banks. */
typedef double PSODA_NAMED(busy_memory)[PSODA_SHARED_LENGTH(PSODA_STATES) | 1];

PSODA_CALL void PSODA_NAMED(place_locally)(callers_context *context, const psoda_settings *settings,
                                           local_arrays *registers, double *memory,
                                           double *busy_memory)
{
    const array_tiles tiles = {memory, busy_memory, 0};
    place_callers_arrays(&context->solver, settings, registers, tiles);
}

#else

PSODA_HOST_CALL size_t PSODA_NAMED(scratch_length)(int n_states, size_t slots)
{
    const int n = PSODA_STATES ? PSODA_STATES : n_states;
    return PSODA_SCRATCH_LENGTH(n) * ((slots + PSODA_TILE - 1) / PSODA_TILE * PSODA_TILE);
}

PSODA_CALL void PSODA_NAMED(place_in_scratch)(callers_context *context,
                                              const psoda_settings *settings,
                                              local_arrays *registers, double *scratch, size_t slot)
{
    const size_t before = PSODA_NAMED(scratch_length)(settings->n_states, slot - slot % PSODA_TILE);
    const array_tiles tiles = {scratch + before, NULL, (int)(slot % PSODA_TILE)};
    place_callers_arrays(&context->solver, settings, registers, tiles);
}

#endif

#if PSODA_STATES == 0
PSODA_CALL void PSODA_NAMED(resize)(callers_context *context, int n)
{
    context->solver.arrays.n = n;
}
#endif

PSODA_CALL void PSODA_NAMED(start)(callers_context *context, double t0, double t_end,
                                   const double *y, ptrdiff_t stride, const double *params,
                                   const psoda_hint *hint)
{
    solver_context *ctx = &context->solver;
    const solver_arrays *a = &ctx->arrays;
    const int n = PSODA_N(a);
    const int most = a->settings->n_states;
    const psoda_step no_step = {0.0, 0.0, false, false, 0, false};
    context->last = no_step;
    context->last_stiff = false;
    context->refused =
        !(fabs(t_end - t0) <= PSODA_HUGE) || (PSODA_STATES ? n != most : n < 1 || n > most);
    if (PSODA_RARELY(context->refused)) {
        ctx->health.ending = PSODA_BAD_CELL;
        return;
    }
    set_parameters(ctx, params);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = y[i * stride];
    psoda_start known = {0.0, 0};
    if (hint)
        known = start_from_hint(a, PSODA_CONSTANTS, t0, *hint);
    double unwanted = 0.0;
    const system_io io = lone_output(&t_end, &unwanted, 0);
    driver_start(ctx, t0, &io, known);
}

PSODA_FN void attempt_for_caller(callers_context *context, bool interpolates)
{
    solver_context *ctx = &context->solver;
    const double t_end = psoda_oriented(&ctx->clock, ctx->clock.horizon);
    double unwanted = 0.0;
    system_io io = lone_output(&t_end, &unwanted, 0);
    io.interpolates = interpolates;
    context->last_stiff = family_is_stiff(ctx);
    context->last = driver_attempt(ctx, &io, family_demand(ctx));
    if (ctx->health.failures > 0)
        context->last.length = 0.0;
}

PSODA_CALL double PSODA_NAMED(time)(const callers_context *context)
{
    const psoda_clock *clock = &context->solver.clock;
    if (context->refused)
        return PSODA_NAN;
    return context->solver.health.ending == PSODA_SUCCESS ? psoda_oriented(clock, clock->horizon)
                                                          : psoda_time_at(clock, 0.0);
}

PSODA_CALL bool PSODA_NAMED(step)(callers_context *context)
{
    while (context->solver.health.ending == PSODA_RUNNING) {
        attempt_for_caller(context, true);
        if (context->last.length > 0.0)
            return true;
    }
    return false;
}

/* How far the integration has gone past t. What rounding could explain counts as nothing. */
PSODA_FN double distance_past(const psoda_clock *clock, double t)
{
    const double distance = clock->elapsed - (psoda_oriented(clock, t) - clock->origin);
    return distance < 0.0 && -distance <= time_slack(t) ? 0.0 : distance;
}

PSODA_CALL bool PSODA_NAMED(advance)(callers_context *context, double t)
{
    const solver_context *ctx = &context->solver;
    if (context->refused)
        return false;
    while (ctx->health.ending == PSODA_RUNNING && distance_past(&ctx->clock, t) < 0.0) {
        /* Only a step that may reach t pays for an interpolant. */
        const double longest = psoda_max(ctx->clock.h, ctx->arrays.settings->min_step);
        attempt_for_caller(context,
                           distance_past(&ctx->clock, t) + 1.01 * longest + time_slack(t) >= 0.0);
    }
    return distance_past(&ctx->clock, t) >= 0.0;
}

/* Sets y, with the formula that took the last step: the family may have left it since. */
PSODA_FN void interpolate_last_step(callers_context *context, double back, int derivative)
{
    solver_context *ctx = &context->solver;
#if !PSODA_IS_LSODA
    const int next_stiff = ctx->family.stiff;
    ctx->family.stiff = context->last_stiff;
#endif
    if (derivative == 0)
        family_interpolate(ctx, context->last, back);
    else
        interpolate_derivative(ctx, context->last, back, derivative);
#if !PSODA_IS_LSODA
    ctx->family.stiff = next_stiff;
#endif
}

PSODA_CALL bool PSODA_NAMED(interpolate)(callers_context *context, double t, int derivative,
                                         double *values, ptrdiff_t stride)
{
    solver_context *ctx = &context->solver;
    if (context->refused || derivative < 0)
        return false;
    const double past = distance_past(&ctx->clock, t);
    const double length = context->last.length;
    if (past == 0.0 && derivative == 0)
        family_current(ctx);
    else if (length > 0.0 && (PSODA_IS_LSODA || context->last.interpolates) && past >= 0.0 &&
             past <= length + time_slack(t))
        interpolate_last_step(context, psoda_min(past / length, 1.0), derivative);
    else
        return false;
    if (!all_finite(&ctx->arrays, ctx->arrays.y))
        return false;
    store_state(ctx, values, stride);
    return true;
}

PSODA_CALL psoda_outcome PSODA_NAMED(finish)(callers_context *context, double *y, ptrdiff_t stride,
                                             psoda_hint *hint)
{
    solver_context *ctx = &context->solver;
    if (PSODA_RARELY(context->refused)) {
        const psoda_outcome refused = {PSODA_NAN,        0, 0, 0, 0, 0, PSODA_BAD_CELL,
                                       PSODA_OWN_METHOD, 0, 0};
        return refused;
    }
    while (ctx->health.ending == PSODA_RUNNING)
        attempt_for_caller(context, false);
    const double t_end = psoda_oriented(&ctx->clock, ctx->clock.horizon);
    double unwanted = 0.0;
    const system_io io = lone_output(&t_end, &unwanted, 0);
    const psoda_outcome outcome = driver_finish(ctx, &io);
    if (outcome.ending == PSODA_SUCCESS)
        store_state(ctx, y, stride);
    if (hint)
        leave_hint(ctx, PSODA_CONSTANTS, &outcome, hint);
    return outcome;
}
