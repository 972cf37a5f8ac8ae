/* Per model: lets a warp leave the kernel with its systems half done, and take them up in the next
 * launch of the same grid. Each lane has a slot after the grid's scratch: what it was doing, and a
 * snapshot. */

#define PSODA_RETIRED 0xfffffffeU /* in a slot: the lane had run out of systems */

PSODA_FN size_t lanes_in_grid(void)
{
    return (size_t)warps_in_grid() * PSODA_TILE;
}

PSODA_FN double *lane_slot(const psoda_job *job)
{
    return job->scratch + PSODA_SCRATCH_LENGTH(PSODA_SIZE_IN(job)) * lanes_in_grid() +
           warp_in_grid() * PSODA_TILE + threadIdx.x;
}

/* Every launch makes at least one pass. */
PSODA_FN bool slice_is_over(const warp_state *warp, const psoda_job *job, long long began)
{
    const bool late = job->slices.cycles > 0 && clock64() - began > job->slices.cycles;
    return block_count(__ballot_sync(PSODA_WARP, late)) != 0 ||
           (job->slices.attempts > 0 && warp->passes >= job->slices.attempts);
}

PSODA_FN void warp_suspend(const warp_state *warp, solver_context *ctx, const psoda_job *job,
                           unsigned system)
{
    const bool live = warp->live >> threadIdx.x & 1;
    double *slot = lane_slot(job);
    *slot = live ? system : PSODA_RETIRED;
    if (live && system != PSODA_NO_SYSTEM)
        exchange_snapshot(ctx, slot + lanes_in_grid(), lanes_in_grid(), true);
    if (threadIdx.x == 0 && warp->live != 0)
        atomicAdd(&job->tally->suspended_warps, 1);
}

/* Returns the lane's system. */
PSODA_FN unsigned warp_resume(warp_state *warp, solver_context *ctx, const psoda_job *job)
{
    double *slot = lane_slot(job);
    const unsigned system = (unsigned)*slot;
    warp->live = __ballot_sync(PSODA_WARP, system != PSODA_RETIRED);
    warp_poll(warp, job);
    if (system == PSODA_RETIRED || system == PSODA_NO_SYSTEM)
        return PSODA_NO_SYSTEM;
    system_restore(ctx, job, system, slot + lanes_in_grid(), lanes_in_grid());
    return system;
}
