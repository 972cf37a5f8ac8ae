/* Per model: the persistent CUDA kernel. A warp's lanes take new systems as they finish. Votes
 * decide only when a lane acts, never what it computes.
 *
 * A block is one warp, unless the code is too long for the instruction cache. Its warps then vote
 * together, which keeps them in step, so that one fetch serves them all. */

#define PSODA_WARP 0xffffffffU
#define PSODA_POLL_PASSES 64U
#ifndef PSODA_PASS_ITERATIONS
#define PSODA_PASS_ITERATIONS 0
#endif
#ifndef PSODA_JACOBIAN_SHARE
#define PSODA_JACOBIAN_SHARE 0
#endif

/* Lanes may wait for each other before rare work, until the waiting has cost as much as the work.
 * Both are counted in lane-passes: one lane idle for one attempt. */
#ifndef PSODA_REFILL_COST
#define PSODA_REFILL_COST 24
#endif
/* Systems that are alike stay in phase if the whole warp refills together. A warp does so until
 * that idles more than this many lanes on average, beyond the cost of one such refill. */
#ifndef PSODA_PATIENT_COST
#define PSODA_PATIENT_COST (PSODA_IS_LSODA ? 32 : 100)
#endif
#ifndef PSODA_PATIENT_LANES
#define PSODA_PATIENT_LANES (!PSODA_IS_LSODA ? 3 : PSODA_STATES > 3 ? 10 : 6)
#endif

/* The same in every lane. */
typedef struct {
    unsigned live;     /* the lanes that have not run out of systems */
    unsigned passes;   /* since the warp began */
    unsigned finished; /* systems not yet added to the tally */
    int refill_credit; /* lane-passes that ended lanes may still wait */
    int costly_wait;   /* lane-passes that costly lanes have waited */
    int jacobian_wait; /* and those that need a new Jacobian as well */
    bool patient;
    bool cancelled;
} warp_state;

PSODA_FN int warps_in_block(void)
{
    return PSODA_BLOCK_WARPS == 1 ? 1 : (int)blockDim.y;
}

PSODA_FN unsigned warps_in_grid(void)
{
    return gridDim.x * warps_in_block();
}

PSODA_FN unsigned warp_in_block(void)
{
    return PSODA_BLOCK_WARPS == 1 ? 0 : threadIdx.y;
}

PSODA_FN unsigned warp_in_grid(void)
{
    return blockIdx.x * warps_in_block() + warp_in_block();
}

/* How many lanes of the block are in their warp's mask. */
PSODA_FN int block_count(unsigned lanes)
{
    return PSODA_BLOCK_WARPS == 1 ? __popc(lanes) : __syncthreads_count(lanes >> threadIdx.x & 1);
}

PSODA_FN bool warp_should_refill(warp_state *warp, unsigned running)
{
    const int ended = block_count(warp->live & ~running);
    const bool any_runs = block_count(running) != 0;
    warp->refill_credit += (warp->patient ? PSODA_PATIENT_LANES * warps_in_block() : 0) - ended;
    if (any_runs && (ended == 0 || warp->refill_credit >= 0))
        return false;
    warp->patient = !any_runs;
    warp->refill_credit =
        (warp->patient ? PSODA_PATIENT_COST : PSODA_REFILL_COST) * warps_in_block();
    return true;
}

/* Ends the system of each lane that is not running, and gives it the next. Returns that. */
PSODA_FN unsigned warp_refill(warp_state *warp, solver_context *ctx, const psoda_job *job,
                              unsigned system, unsigned running)
{
    const unsigned lane = threadIdx.x;
    const unsigned ended = warp->live & ~running;
    const bool mine = ended >> lane & 1;
    unsigned first = 0;
    if (lane == 0)
        first = atomicAdd(job->next, __popc(ended));
    const bool finished = mine && system != PSODA_NO_SYSTEM && system_end(ctx, job, system);
    warp->finished += __popc(__ballot_sync(PSODA_WARP, finished));
    const unsigned place = __shfl_sync(PSODA_WARP, first, 0) + __popc(ended & ((1U << lane) - 1));
    const bool begins = mine && place < systems_in_pass(job);
    warp->live = running | __ballot_sync(PSODA_WARP, begins);
    return begins ? system_begin(ctx, job, place) : system;
}

PSODA_FN void warp_poll(warp_state *warp, const psoda_job *job)
{
    if (threadIdx.x == 0 && warp->finished > 0)
        atomicAdd(&job->tally->finished, warp->finished);
    warp->finished = 0;
    warp->cancelled = __any_sync(PSODA_WARP, psoda_atomic_read(&job->tally->cancel));
}

/* Of the lanes that are ready, those that wait for rare work of this cost stay behind. Returns
 * whether this lane goes on. */
PSODA_FN bool gather_lanes(int *waited, int cost, bool ready, bool waits)
{
    *waited += block_count(__ballot_sync(PSODA_WARP, ready && waits));
    if (*waited < cost * warps_in_block() &&
        block_count(__ballot_sync(PSODA_WARP, ready && !waits)) != 0)
        return ready && !waits;
    *waited = 0;
    return ready;
}

/* Whether this lane works in this pass. One with an open attempt never waits. */
PSODA_FN bool warp_lets_attempt(warp_state *warp, const solver_context *ctx, bool open)
{
    bool ready = ctx->health.ending == PSODA_RUNNING;
    if (PSODA_COSTLY_SHARE < 4 && PSODA_JACOBIAN_SHARE < 4)
        return ready;
    const bool costly = ready && !open && family_is_costly(ctx);
#if PSODA_IS_LSODA
    if (PSODA_JACOBIAN_SHARE >= 4)
        ready = gather_lanes(&warp->jacobian_wait, (int)PSODA_JACOBIAN_SHARE, ready,
                             costly && jacobian_is_stale(ctx));
    /* Any that were let through have waited enough. */
    if (PSODA_JACOBIAN_SHARE >= 4 &&
        block_count(__ballot_sync(PSODA_WARP, ready && costly && jacobian_is_stale(ctx))) != 0)
        warp->costly_wait += (int)PSODA_COSTLY_SHARE * warps_in_block();
#endif
    return gather_lanes(&warp->costly_wait, (int)PSODA_COSTLY_SHARE, ready, costly);
}

#if PSODA_PASS_ITERATIONS
typedef struct {
    planned_step plan;
    family_trial trial;
} open_attempt;

/* As system_attempt, but leaves the attempt open if it needs more iterations than most do. */
PSODA_FN void system_iterate(solver_context *ctx, const psoda_job *job, unsigned system, int demand,
                             open_attempt *open)
{
    const system_io io = io_of(ctx, job, system);
    if (!open->trial.iterating) {
        open->plan = driver_plan(ctx, &io, demand);
        lsoda_predict(ctx, open->plan.step, &open->trial);
    }
    PSODA_ROLLED
    for (int k = 0; k < PSODA_PASS_ITERATIONS && open->trial.iterating; k++)
        lsoda_iterate(ctx, open->plan.step, &open->trial);
    if (!open->trial.iterating)
        driver_conclude(ctx, &io, open->plan, &open->trial, lsoda_decide(ctx, &open->trial));
}
#endif

PSODA_FN int warp_max(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(PSODA_WARP, value);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(PSODA_WARP, value, distance));
    return value;
#endif
}

#if PSODA_WARP_OUTPUTS
#include "kernels/warp_outputs.h"
#endif
#if PSODA_HAS(PAUSES)
#include "kernels/slices.h"
#endif

#if PSODA_STATES == 0
/* The vectors that a model sees cannot be interleaved in the scratch. Local memory is, by the
 * hardware, so short ones go there. */
#define PSODA_SHORT_VECTOR 32

typedef struct {
    double y[PSODA_SHORT_VECTOR], f[PSODA_SHORT_VECTOR];
    double probe_y[PSODA_SHORT_VECTOR], probe_f[PSODA_SHORT_VECTOR];
} short_vectors;

PSODA_FN void prefer_shared(double **array, int length, double *shared, int *used)
{
    if (*used + length > PSODA_SPARE_SHARED)
        return;
    *array = shared + *used * PSODA_TILE + threadIdx.x;
    *used += length;
}

PSODA_FN void prefer_short_vectors(solver_arrays *a, short_vectors *vectors, double *params)
{
    if (PSODA_CONSTANTS <= PSODA_SHORT_VECTOR)
        a->params = params;
    if (a->n > PSODA_SHORT_VECTOR)
        return;
    a->y = vectors->y;
    a->f = vectors->f;
    a->probe_y = vectors->probe_y;
    a->probe_f = vectors->probe_f;
}
#endif

extern "C" {

__device__ psoda_needs PSODA_JOIN(PSODA_PREFIX, needs)[PSODA_NEEDS_SAMPLES] = PSODA_NEEDS;

__global__ void __launch_bounds__(32 * PSODA_BLOCK_WARPS,
                                  (PSODA_MIN_WARPS - 1) / PSODA_BLOCK_WARPS + 1)
    PSODA_JOIN(PSODA_PREFIX, kernel)(const __grid_constant__ psoda_job job)
{
    extern __shared__ double psoda_shared_tiles[];
    double *shared = psoda_shared_tiles + PSODA_SHARED_TILE * PSODA_TILE * warp_in_block();
    solver_context ctx = {};
    double *scratch =
        job.scratch + PSODA_SCRATCH_LENGTH(PSODA_SIZE_IN(&job)) * PSODA_TILE * warp_in_grid();
    PSODA_PLACE_ARRAYS(&ctx.arrays, &job.settings, scratch, shared, (int)threadIdx.x);
    /* A small batch is spread thin, since lanes of one warp wait for each other's branches. */
    const unsigned lanes =
        min((systems_in_pass(&job) + warps_in_grid() - 1) / warps_in_grid(), 32U);
#if PSODA_STATES == 0
    short_vectors vectors;
    double params[PSODA_SHORT_VECTOR];
    prefer_short_vectors(&ctx.arrays, &vectors, params);
    int used = 0;
    solver_arrays *a = &ctx.arrays;
#if PSODA_IS_LSODA
    prefer_shared(&a->correction, a->n, shared, &used);
    prefer_shared(&a->weight, a->n, shared, &used);
    prefer_shared(&a->slope, a->n, shared, &used);
    prefer_shared(&a->pivots, a->n, shared, &used);
    prefer_shared(&a->low_rows, 6 * a->n, shared, &used);
    prefer_shared(&a->matrix, a->n * a->n, shared, &used);
#endif
#endif
    warp_state warp = {(unsigned)((1ULL << lanes) - 1), 0, 0, 0, 0, 0, true, false};
    unsigned system = PSODA_NO_SYSTEM;
#if PSODA_HAS(PAUSES)
    const long long began = clock64();
    if (job.slices.resume)
        system = warp_resume(&warp, &ctx, &job);
#endif
#if PSODA_PASS_ITERATIONS
    open_attempt open = {};
#endif
    while (block_count(warp.live) != 0) {
        const unsigned running = __ballot_sync(PSODA_WARP, ctx.health.ending == PSODA_RUNNING);
        if (warp_should_refill(&warp, running))
            system = warp_refill(&warp, &ctx, &job, system, running);
        if (PSODA_RARELY(++warp.passes % PSODA_POLL_PASSES == 0 || warp.cancelled)) {
            warp_poll(&warp, &job);
            if (warp.cancelled && ctx.health.ending == PSODA_RUNNING)
                ctx.health.ending = PSODA_NOT_FINISHED;
        }
#if PSODA_PASS_ITERATIONS
        const bool attempts = warp_lets_attempt(&warp, &ctx, open.trial.iterating);
        open.trial.iterating &= attempts;
#else
        const bool attempts = warp_lets_attempt(&warp, &ctx, false);
#endif
        const int demand = PSODA_IS_LSODA ? warp_max(attempts ? family_demand(&ctx) : 0) : 0;
        if (attempts)
#if PSODA_PASS_ITERATIONS
            system_iterate(&ctx, &job, system, demand, &open);
#else
            system_attempt(&ctx, &job, system, demand);
#endif
#if PSODA_WARP_OUTPUTS
        warp_store_outputs(&ctx, &job, system, shared);
#endif
#if PSODA_HAS(PAUSES)
        if (slice_is_over(&warp, &job, began))
            break;
#endif
    }
#if PSODA_HAS(PAUSES)
    if (psoda_is_sliced(&job))
        warp_suspend(&warp, &ctx, &job, system);
#endif
    warp_poll(&warp, &job);
}

/* For times and schedules that the host cannot read. */
__global__ void PSODA_JOIN(PSODA_PREFIX, check_times)(const __grid_constant__ psoda_job job)
{
    const unsigned system = blockIdx.x * blockDim.x + threadIdx.x;
    if (system < job.n_systems && psoda_find_flaw(&job, system).kind != PSODA_NO_FLAW)
        atomicMin(&job.tally->first_bad_system, system);
}
}
