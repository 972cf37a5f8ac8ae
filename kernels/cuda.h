/* Per model: the persistent CUDA kernel. A block is one warp, and its lanes take new systems as
 * they finish. Votes decide only when a lane acts, never what it computes. */

#define PSODA_WARP 0xffffffffU
#define PSODA_POLL_PASSES 64U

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
    bool patient;
    bool cancelled;
} warp_state;

PSODA_FN bool warp_should_refill(warp_state *warp, unsigned running)
{
    const unsigned ended = warp->live & ~running;
    warp->refill_credit += (warp->patient ? PSODA_PATIENT_LANES : 0) - __popc(ended);
    if (running != 0 && (ended == 0 || warp->refill_credit >= 0))
        return false;
    warp->patient = running == 0;
    warp->refill_credit = warp->patient ? PSODA_PATIENT_COST : PSODA_REFILL_COST;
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

/* Whether this lane attempts in this pass. */
PSODA_FN bool warp_lets_attempt(warp_state *warp, const solver_context *ctx)
{
    const bool running = ctx->health.ending == PSODA_RUNNING;
    if (PSODA_COSTLY_SHARE < 4)
        return running;
    const bool costly = running && family_is_costly(ctx);
    warp->costly_wait += __popc(__ballot_sync(PSODA_WARP, costly));
    if (warp->costly_wait < (int)PSODA_COSTLY_SHARE && __any_sync(PSODA_WARP, running && !costly))
        return running && !costly;
    warp->costly_wait = 0;
    return running;
}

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

__global__ void __launch_bounds__(32, PSODA_MIN_WARPS)
    PSODA_JOIN(PSODA_PREFIX, kernel)(const __grid_constant__ psoda_job job)
{
    extern __shared__ double psoda_shared_tile[];
    solver_context ctx = {};
    double *scratch =
        job.scratch + PSODA_SCRATCH_LENGTH(PSODA_SIZE_IN(&job)) * PSODA_TILE * blockIdx.x;
    PSODA_PLACE_ARRAYS(&ctx.arrays, &job.settings, scratch, psoda_shared_tile, (int)threadIdx.x);
    /* A small batch is spread thin, since lanes of one warp wait for each other's branches. */
    const unsigned lanes = min((systems_in_pass(&job) + gridDim.x - 1) / gridDim.x, 32U);
#if PSODA_STATES == 0
    short_vectors vectors;
    double params[PSODA_SHORT_VECTOR];
    prefer_short_vectors(&ctx.arrays, &vectors, params);
#endif
    warp_state warp = {(unsigned)((1ULL << lanes) - 1), 0, 0, 0, 0, true, false};
    unsigned system = PSODA_NO_SYSTEM;
#if PSODA_HAS(PAUSES)
    const long long began = clock64();
    if (job.slices.resume)
        system = warp_resume(&warp, &ctx, &job);
#endif
    while (warp.live != 0) {
        const unsigned running = __ballot_sync(PSODA_WARP, ctx.health.ending == PSODA_RUNNING);
        if (warp_should_refill(&warp, running))
            system = warp_refill(&warp, &ctx, &job, system, running);
        if (PSODA_RARELY(++warp.passes % PSODA_POLL_PASSES == 0 || warp.cancelled)) {
            warp_poll(&warp, &job);
            if (warp.cancelled && ctx.health.ending == PSODA_RUNNING)
                ctx.health.ending = PSODA_NOT_FINISHED;
        }
        const bool attempts = warp_lets_attempt(&warp, &ctx);
        const int demand = PSODA_IS_LSODA ? warp_max(attempts ? family_demand(&ctx) : 0) : 0;
        if (attempts)
            system_attempt(&ctx, &job, system, demand);
#if PSODA_WARP_OUTPUTS
        warp_store_outputs(&ctx, &job, system, psoda_shared_tile);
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
