/* Per model: the persistent CUDA kernel, whose lanes take new systems as they finish. */

#include "kernels/votes.h"

#define PSODA_POLL_PASSES 64U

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

#if PSODA_WARP_OUTPUTS
#include "kernels/warp_outputs.h"
#endif
#if PSODA_HAS(PAUSES)
#include "kernels/slices.h"
#endif
#if PSODA_STATES == 0
#include "kernels/any_size.h"
#endif

#if PSODA_SPLITS_ATTEMPTS

typedef struct {
    planned_step plan;
    family_trial trial;
} open_attempt;

/* Makes one pass, and leaves the attempt open if it needs more iterations than most do. */
PSODA_FN void warp_attempt(warp_state *warp, solver_context *ctx, const psoda_job *job,
                           unsigned system, open_attempt *open)
{
    family_trial *trial = &open->trial;
    const bool works = warp_lets_attempt(warp, ctx, trial->iterating);
    const int demand = warp_max(works ? family_demand(ctx) : 0);
    trial->iterating &= works; /* the system may have been cancelled */
    if (!works)
        return;
    const system_io io = io_of(ctx, job, system);
    if (!trial->iterating) {
        open->plan = driver_plan(ctx, &io, demand);
        lsoda_predict(ctx, open->plan.step, trial);
    }
    PSODA_ROLLED
    for (int k = 0; k < PSODA_PASS_ITERATIONS && trial->iterating; k++)
        lsoda_iterate(ctx, open->plan.step, trial);
    if (!trial->iterating)
        driver_conclude(ctx, &io, open->plan, trial, lsoda_decide(ctx, trial));
}

#else

typedef struct {
} open_attempt;

PSODA_FN void warp_attempt(warp_state *warp, solver_context *ctx, const psoda_job *job,
                           unsigned system, open_attempt *)
{
    const bool attempts = warp_lets_attempt(warp, ctx, false);
    const int demand = PSODA_IS_LSODA ? warp_max(attempts ? family_demand(ctx) : 0) : 0;
    if (attempts)
        system_attempt(ctx, job, system, demand);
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
    prefer_local(&ctx.arrays, &vectors, params);
    prefer_shared(&ctx.arrays, shared);
#endif
    warp_state warp = {(unsigned)((1ULL << lanes) - 1), 0, 0, 0, 0, 0, true, false};
    unsigned system = PSODA_NO_SYSTEM;
#if PSODA_HAS(PAUSES)
    const long long began = clock64();
    if (job.slices.resume)
        system = warp_resume(&warp, &ctx, &job);
#endif
    open_attempt open = {};
    while (block_count(warp.live) != 0) {
        const unsigned running = __ballot_sync(PSODA_WARP, ctx.health.ending == PSODA_RUNNING);
        if (warp_should_refill(&warp, running))
            system = warp_refill(&warp, &ctx, &job, system, running);
        if (PSODA_RARELY(++warp.passes % PSODA_POLL_PASSES == 0 || warp.cancelled)) {
            warp_poll(&warp, &job);
            if (warp.cancelled && ctx.health.ending == PSODA_RUNNING)
                ctx.health.ending = PSODA_NOT_FINISHED;
        }
        warp_attempt(&warp, &ctx, &job, system, &open);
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
