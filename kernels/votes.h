/* Per model: how the lanes of a GPU kernel agree on when to act. Votes never decide what a lane
 * computes.
 *
 * A block is one warp, unless the model is too long for the instruction cache. Its warps then vote
 * together, which keeps them in step, so that one fetch serves them all. */

#define PSODA_WARP 0xffffffffU

/* Lanes may wait for each other before rare work, until the waiting has cost as much as the work.
 * Both are counted in lane-passes: one lane idle for one attempt. */
#define PSODA_REFILL_COST 24
/* Systems that are alike stay in phase if the whole warp refills together. A warp does so until
 * that idles more than this many lanes on average, beyond the cost of one such refill. */
#define PSODA_PATIENT_COST (PSODA_IS_LSODA ? 32 : 100)
#define PSODA_PATIENT_LANES (PSODA_IN_STEP ? 0 : !PSODA_IS_LSODA ? 3 : PSODA_STATES > 3 ? 10 : 6)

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

/* Lanes that are ready but have rare work of this cost to do may stay behind. Returns whether this
 * lane goes on. */
PSODA_FN bool gather_lanes(int *waited, int cost, bool ready, bool has_work)
{
    *waited += block_count(__ballot_sync(PSODA_WARP, ready && has_work));
    if (*waited < cost * warps_in_block() &&
        block_count(__ballot_sync(PSODA_WARP, ready && !has_work)) != 0)
        return ready && !has_work;
    *waited = 0;
    return ready;
}

/* Whether this lane works in this pass. One in the middle of an attempt never waits. */
PSODA_FN bool warp_lets_attempt(warp_state *warp, const solver_context *ctx, bool midway)
{
    bool ready = ctx->health.ending == PSODA_RUNNING;
    if (PSODA_COSTLY_SHARE < 4 && PSODA_JACOBIAN_SHARE < 4)
        return ready;
    const bool costly = ready && !midway && family_is_costly(ctx);
#if PSODA_IS_LSODA
    if (PSODA_JACOBIAN_SHARE >= 4) {
        const bool renews = costly && jacobian_is_stale(ctx);
        ready = gather_lanes(&warp->jacobian_wait, (int)PSODA_JACOBIAN_SHARE, ready, renews);
        /* Those that go on will factor too, so the others may as well. */
        if (block_count(__ballot_sync(PSODA_WARP, ready && renews)) != 0)
            warp->costly_wait += (int)PSODA_COSTLY_SHARE * warps_in_block();
    }
#endif
    return gather_lanes(&warp->costly_wait, (int)PSODA_COSTLY_SHARE, ready, costly);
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
