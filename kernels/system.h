/* Per model: takes one system of a job into a context, and puts its results back. */

#define PSODA_NEEDS                                                                               \
    {                                                                                             \
        PSODA_SCRATCH_LENGTH(PSODA_STATES), PSODA_LOCAL_LENGTH(PSODA_STATES),                     \
            PSODA_SHARED_LENGTH(PSODA_STATES), PSODA_RECORD_LENGTH(PSODA_STATES), PSODA_MAX_WARPS \
    }

/* A kernel with one formula hands systems on; one with the stiff formula receives them. */
#define PSODA_HANDS_ON (!PSODA_IS_LSODA && (PSODA_KEY & PSODA_KEY_ONESTEP) != PSODA_KEY_ONESTEP)
#define PSODA_RESUMES (PSODA_KEY & PSODA_KEY_ROSENBROCK)

PSODA_FN output_table outputs_of(const solver_context *ctx, const psoda_job *job, unsigned system)
{
    const output_table outputs = {psoda_row(job->times, system),
                                  job->y + (size_t)system * job->n_times * PSODA_N(&ctx->arrays),
                                  job->n_times};
    return outputs;
}

PSODA_FN unsigned systems_in_pass(const psoda_job *job)
{
    return job->source.systems ? *job->source.count : job->n_systems;
}

/* Begins the system at this place in the pass, and returns its number. */
PSODA_FN unsigned system_begin(solver_context *ctx, const psoda_job *job, unsigned place)
{
    const unsigned system = job->source.systems ? job->source.systems[place] : place;
    model_prepare(psoda_row(job->params, system), ctx->arrays.params);
    if (PSODA_RESUMES && job->resume) {
        context_load(ctx, job->records + system, job->n_systems);
        ctx->health.ending = PSODA_RUNNING;
    } else {
        driver_start(ctx, *psoda_row(job->t0, system), psoda_row(job->y0, system),
                     outputs_of(ctx, job, system));
    }
    return system;
}

PSODA_FN void append_system(psoda_list list, unsigned system)
{
    list.systems[psoda_atomic_add(list.count, 1)] = system;
}

/* A system that fails twice reports the attempt that got further. */
PSODA_FN psoda_outcome settle_failure(const solver_context *ctx, const psoda_job *job,
                                      unsigned system, psoda_outcome outcome)
{
    const psoda_clock *clock = &ctx->clock;
    if (job->retrying) {
        const psoda_outcome first = job->outcomes[system];
        const bool further =
            psoda_oriented(clock, outcome.t_reached) > psoda_oriented(clock, first.t_reached);
        /* The outputs beyond this attempt still hold the first one's values. */
        if (!further && first.ending != PSODA_BAD_PIVOTS)
            return first;
    } else {
        psoda_atomic_add(&job->tally->failed, 1);
    }
    driver_blank_outputs(ctx, outputs_of(ctx, job, system));
    /* No other method helps a system that could not even start. */
    if (job->retry.systems && (job->retry_endings >> outcome.ending & 1) &&
        outcome.steps + outcome.rejections > 0)
        append_system(job->retry, system);
    return outcome;
}

/* For a system that is no longer running. Returns whether it has just finished for the first time.
 */
PSODA_FN bool system_end(solver_context *ctx, const psoda_job *job, unsigned system)
{
    if (PSODA_HANDS_ON && ctx->health.ending == PSODA_HANDED_ON) {
        context_save(ctx, job->records + system, job->n_systems);
        append_system(job->hand_on, system);
        return false;
    }
    psoda_outcome outcome = driver_finish(ctx, outputs_of(ctx, job, system));
    if (PSODA_RARELY(outcome.ending != PSODA_SUCCESS))
        outcome = settle_failure(ctx, job, system, outcome);
    else if (job->retrying)
        psoda_atomic_add(&job->tally->failed, ~0U);
    outcome.retried = job->retrying;
    job->outcomes[system] = outcome;
    return !job->retrying;
}
