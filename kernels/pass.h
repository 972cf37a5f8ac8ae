/* Per model: what batches and cells share: a kernel's needs, its parameters, and the lists and
 * counts that tie one pass to the next. */

#define PSODA_SIZE_OR(n) (PSODA_STATES ? PSODA_STATES : (n))
#define PSODA_SIZE_IN(job) PSODA_SIZE_OR((job)->settings.n_states)
/* A CPU thread with lanes has a tile for each formula, and a vector's room to align them. */
#define PSODA_OWN_SCRATCH(n) \
    (PSODA_IN_LANES ? (2 * PSODA_SCRATCH_LENGTH(n) + 1) * PSODA_TILE : PSODA_SCRATCH_LENGTH(n))
/* A warp's shared memory, in doubles for each lane. A size known only at run time takes a fixed
 * amount, which leaves room for eight warps. */
#define PSODA_SPARE_SHARED (PSODA_GPU && PSODA_STATES == 0 ? PSODA_SHARED_DOUBLES / 8 - 8 : 0)
#define PSODA_SHARED_TILE \
    (PSODA_SHARED_LENGTH(PSODA_STATES) + PSODA_SPARE_SHARED + PSODA_OWN_STAGING)
/* The warps of a block that keeps in step: as many as have room, up to eight. */
#define PSODA_HAS_ROOM(warps)                       \
    (PSODA_IN_STEP && (warps) <= PSODA_MAX_WARPS && \
     (warps)*PSODA_SHARED_TILE <= PSODA_SHARED_DOUBLES)
#define PSODA_BLOCK_WARPS PSODA_JOIN(PSODA_PREFIX, block_warps)
enum {
    PSODA_BLOCK_WARPS = PSODA_HAS_ROOM(8)   ? 8
                        : PSODA_HAS_ROOM(4) ? 4
                        : PSODA_HAS_ROOM(2) ? 2
                                            : 1
};
#define PSODA_NEEDS_FOR(n)                                                                      \
    {                                                                                           \
        PSODA_OWN_SCRATCH(n), PSODA_LOCAL_LENGTH(n), PSODA_SHARED_TILE, PSODA_RECORD_LENGTH(n), \
            PSODA_SNAPSHOT_LENGTH(n), PSODA_MAX_WARPS, PSODA_BLOCK_WARPS                        \
    }
#define PSODA_NEEDS                                                           \
    {                                                                         \
        PSODA_NEEDS_FOR(PSODA_SIZE_OR(0)), PSODA_NEEDS_FOR(PSODA_SIZE_OR(1)), \
            PSODA_NEEDS_FOR(PSODA_SIZE_OR(2))                                 \
    }

/* If 1, the job says how many parameters there are, and PSODA_CONSTANTS is the room for them. */
#ifndef PSODA_COUNTS_PARAMS
#define PSODA_COUNTS_PARAMS 0
#endif

/* As set_parameters, from values that are stride apart. */
PSODA_FN void gather_parameters(const solver_context *ctx, const psoda_job *job, const double *row,
                                ptrdiff_t stride)
{
#if PSODA_KEEPS_GIVEN
    double *given = ctx->arrays.given;
#elif defined(PSODA_PLAIN_RHS) || defined(PSODA_RHS_FUNCTION)
    double *given = ctx->arrays.params;
#else
    double given[PSODA_PARAMS + 1] = {0.0};
#endif
    PSODA_UNROLL_BY(256)
    for (int k = 0; k < (PSODA_COUNTS_PARAMS ? job->n_params : PSODA_PARAMS); k++)
        given[k] = row[k * stride];
#if PSODA_KEEPS_GIVEN || !(defined(PSODA_PLAIN_RHS) || defined(PSODA_RHS_FUNCTION))
    model_prepare(given, ctx->arrays.params);
#endif
}

PSODA_FN unsigned systems_in_pass(const psoda_job *job)
{
    return job->source.systems ? *job->source.count : job->n_systems;
}

PSODA_FN void append_system(psoda_list list, unsigned system)
{
    list.systems[psoda_atomic_add(list.count, 1)] = system;
}

/* A system that fails twice reports the attempt that got further. Beyond this attempt, the
 * results still hold the first one's. */
PSODA_FN bool first_attempt_stands(const solver_context *ctx, psoda_outcome first,
                                   psoda_outcome second)
{
    return !PSODA_ENDED_WELL(second.ending) && first.ending != PSODA_BAD_PIVOTS &&
           psoda_oriented(&ctx->clock, second.t_reached) <=
               psoda_oriented(&ctx->clock, first.t_reached);
}

PSODA_FN void tally_outcome(const solver_context *ctx, const psoda_job *job, unsigned system,
                            psoda_outcome outcome)
{
    const bool failed = !PSODA_ENDED_WELL(outcome.ending);
    if (PSODA_RARELY(failed != job->retrying))
        psoda_atomic_add(&job->tally->failed, failed ? 1U : ~0U);
    /* No other method helps a system that could not even start. */
    if (PSODA_RARELY(failed) && job->retry.systems && (job->retry_endings >> outcome.ending & 1) &&
        outcome.steps + outcome.rejections > 0)
        append_system(job->retry, system);
#if PSODA_ROOTS > 0
    const bool was_full =
        job->retrying && job->events && job->event_counts[system] > job->max_events;
    const bool full = job->events && ctx->events.count > job->max_events;
    if (full != was_full)
        psoda_atomic_add(&job->tally->full_event_buffers, full ? 1U : ~0U);
#else
    (void)ctx;
#endif
}

/* Counts the outcome, and lists the system for a retry if it needs one. Returns false if this was
 * a retry whose results are not wanted. */
PSODA_FN bool settle_outcome(const solver_context *ctx, const psoda_job *job, unsigned system,
                             psoda_outcome *outcome)
{
    outcome->retried = job->retrying;
    const bool goes_to_pivoting = outcome->ending == PSODA_BAD_PIVOTS && job->retry.systems;
    if (PSODA_RARELY(job->retrying) && !goes_to_pivoting &&
        first_attempt_stands(ctx, job->outcomes[system], *outcome)) {
        job->outcomes[system].retried = 1;
        return false;
    }
    tally_outcome(ctx, job, system, *outcome);
    return true;
}
