/* Per model: a warp interpolates the outputs that its lanes have set aside. A lane alone would
 * write a few bytes to each of many lines. Here each lane takes a run of outputs, whoever's they
 * are, and the rows pass through shared memory so that neighbouring lanes write neighbouring
 * values. The bits are those of store_passed_outputs. */

/* From one lane at a time, so that the warp's total fits an unsigned. */
#define PSODA_MOST_OUTPUTS (1U << 26)
#define PSODA_NO_OUTPUT 0xffffffffU

/* Up to PSODA_RUN_OUTPUTS outputs from first on, and the lane whose step they lie in. */
typedef struct {
    int owner;
    unsigned system, first, more;
} output_run;

PSODA_FN unsigned warp_running_total(unsigned value)
{
    PSODA_UNROLL
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        const unsigned below = __shfl_up_sync(PSODA_WARP, value, distance);
        value += threadIdx.x >= distance ? below : 0;
    }
    return value;
}

/* The first lane whose running total is above place. */
PSODA_FN int warp_find_owner(unsigned running_total, unsigned place)
{
    int owner = 0;
    PSODA_UNROLL
    for (int distance = 16; distance > 0; distance /= 2)
        if (__shfl_sync(PSODA_WARP, running_total, owner + distance - 1) <= place)
            owner += distance;
    return owner;
}

/* Writes what each lane has staged to its rows, from the state first_state on. The streaming store
 * keeps the stages in the L1 cache. */
PSODA_FN void warp_write_staged(const psoda_job *job, output_run run, int first_state,
                                const double *staging)
{
    /* The low bits of a row's address are free to say how many more follow. */
    const size_t row = (size_t)run.system * job->n_times + run.first;
    const size_t own = (size_t)(job->y + row * PSODA_STATES) + run.more;
    __syncwarp();
    PSODA_UNROLL
    for (unsigned round = 0; round < PSODA_STAGED_VALUES; round++) {
        const unsigned place = 32 * round + threadIdx.x;
        const unsigned lane = place / PSODA_STAGED_VALUES, value = place % PSODA_STAGED_VALUES;
        const unsigned k = value / PSODA_STAGED_STATES;
        const unsigned i = first_state + value % PSODA_STAGED_STATES;
        const size_t theirs = __shfl_sync(PSODA_WARP, own, (int)lane);
        const double staged = staging[lane * PSODA_STAGING_LENGTH + value];
        const unsigned more = (unsigned)theirs % PSODA_RUN_OUTPUTS;
        if (i < PSODA_STATES && k <= more)
            __stcs((double *)(theirs ^ more) + (k * PSODA_STATES + i), staged);
    }
    __syncwarp();
}

/* How many step lengths before the end each output is. A short run repeats its last. */
PSODA_FN void warp_place_run(const solver_context *ctx, const psoda_job *job, output_run run,
                             double *backs)
{
    const double h = __shfl_sync(PSODA_WARP, ctx->aside.h, run.owner);
    const double elapsed = __shfl_sync(PSODA_WARP, ctx->aside.elapsed, run.owner);
    const double origin = __shfl_sync(PSODA_WARP, ctx->aside.origin, run.owner);
    const double inverse_length = psoda_reciprocal(fabs(h));
    PSODA_UNROLL
    for (unsigned k = 0; k < PSODA_RUN_OUTPUTS; k++) {
        const double t = psoda_row(job->times, run.system)[run.first + min(k, run.more)];
        const double behind = elapsed - ((h < 0.0 ? -t : t) - origin);
        backs[k] = psoda_min(behind * inverse_length, 1.0);
    }
}

/* Returns the first output of this lane's run that is not finite, if any. */
PSODA_FN unsigned warp_interpolate(const solver_context *ctx, const psoda_job *job, output_run run,
                                   double *staging)
{
    const int degree = PSODA_HAS_EXPLICIT ? PSODA_EXPLICIT_DEGREE : PSODA_ROSENBROCK_DEGREE;
    double backs[PSODA_RUN_OUTPUTS];
    warp_place_run(ctx, job, run, backs);
    solver_arrays owners = ctx->arrays;
    owners.kept += run.owner - (int)threadIdx.x;
    unsigned failed = PSODA_NO_OUTPUT;
#if PSODA_UNROLLED
    PSODA_UNROLL
#else
    PSODA_ROLLED
#endif
    for (int first = 0; first < PSODA_STATES; first += PSODA_STAGED_STATES) {
        double values[PSODA_RUN_OUTPUTS][PSODA_STAGED_STATES];
        PSODA_UNROLL
        for (int j = 0; j < PSODA_STAGED_STATES; j++) {
            const int i = min(first + j, PSODA_STATES - 1);
            const double end = __shfl_sync(PSODA_WARP, PSODA_AT(&ctx->arrays, state, i), run.owner);
            PSODA_UNROLL
            for (int k = 0; k < PSODA_RUN_OUTPUTS; k++)
                values[k][j] = dense_value(&owners, degree, backs[k], i, end);
        }
        PSODA_UNROLL
        for (unsigned j = 0; j < PSODA_STAGED_VALUES; j++) {
            const double value = values[j / PSODA_STAGED_STATES][j % PSODA_STAGED_STATES];
            staging[threadIdx.x * PSODA_STAGING_LENGTH + j] = value;
            failed = isfinite(value) ? failed : min(failed, run.first + j / PSODA_STAGED_STATES);
        }
        warp_write_staged(job, run, first, staging);
    }
    return failed;
}

/* Ends each system at its first output that is not finite. */
PSODA_FN void warp_fail_owners(solver_context *ctx, int owner, unsigned failed)
{
    for (unsigned lanes = __ballot_sync(PSODA_WARP, failed != PSODA_NO_OUTPUT);
         PSODA_RARELY(lanes != 0); lanes &= lanes - 1) {
        const int lane = __ffs((int)lanes) - 1;
        const unsigned output = __shfl_sync(PSODA_WARP, failed, lane);
        if (__shfl_sync(PSODA_WARP, owner, lane) == (int)threadIdx.x) {
            ctx->health.ending = PSODA_NOT_FINITE;
            ctx->clock.next_output = min(ctx->clock.next_output, output);
        }
    }
}

/* All lanes call this after every pass. It leaves nothing aside. */
PSODA_FN void warp_store_outputs(solver_context *ctx, const psoda_job *job, unsigned system,
                                 double *shared_tile)
{
    double *staging = PSODA_STAGES_ARE_STAGING
                          ? ctx->arrays.stages - threadIdx.x
                          : shared_tile + PSODA_SHARED_LENGTH(PSODA_STATES) * PSODA_TILE;
    outputs_aside *aside = &ctx->aside;
    while (__any_sync(PSODA_WARP, aside->count > 0)) {
        __syncwarp();
        const unsigned taken = min(aside->count, PSODA_MOST_OUTPUTS);
        const unsigned runs = (taken + PSODA_RUN_OUTPUTS - 1) / PSODA_RUN_OUTPUTS;
        const unsigned running_total = warp_running_total(runs);
        const unsigned total = __shfl_sync(PSODA_WARP, running_total, 31);
        const unsigned offset = aside->first - (running_total - runs) * PSODA_RUN_OUTPUTS;
        aside->first += taken;
        aside->count -= taken;
        for (unsigned done = 0; done < total; done += 32) {
            /* Spare lanes repeat the last run. */
            const unsigned place = min(done + threadIdx.x, total - 1);
            const int owner = warp_find_owner(running_total, place);
            const unsigned first =
                __shfl_sync(PSODA_WARP, offset, owner) + place * PSODA_RUN_OUTPUTS;
            const unsigned left = __shfl_sync(PSODA_WARP, aside->first, owner) - first;
            const output_run run = {owner, __shfl_sync(PSODA_WARP, system, owner), first,
                                    min(left, (unsigned)PSODA_RUN_OUTPUTS) - 1};
            warp_fail_owners(ctx, owner, warp_interpolate(ctx, job, run, staging));
        }
    }
    const outputs_aside nothing = {};
    *aside = nothing;
}
