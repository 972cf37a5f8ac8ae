/* Per model: takes one system of a job into a context, and puts its results back. */

/* A kernel with one formula hands systems on; one with the stiff formula receives them. */
#define PSODA_HANDS_ON (!PSODA_IS_LSODA && (PSODA_KEY & PSODA_KEY_ONESTEP) != PSODA_KEY_ONESTEP)
#define PSODA_RESUMES (PSODA_KEY & PSODA_KEY_ROSENBROCK)

/* Row system of an optional array. */
#define PSODA_ROW_OF(array, system, length) ((array) ? (array) + (size_t)(system) * (length) : NULL)

PSODA_FN system_io io_of(const solver_context *ctx, const psoda_job *job, unsigned system)
{
    const size_t n = PSODA_N(&ctx->arrays);
    const unsigned rows = PSODA_ONE_OUTPUT ? 1 : job->n_times;
    const system_io io = {
        psoda_row(job->times, system),
        job->y + (size_t)system * rows * row_length(&ctx->arrays),
        PSODA_HAS(OUTPUTS) && job->time_counts ? job->time_counts[system] : rows,
        rows,
        1,
        {job->shared_schedule, job->n_shared_changes},
        {PSODA_ROW_OF(job->own_schedule, system, job->n_own_changes), job->n_own_changes},
        PSODA_ROW_OF(job->final_y, system, n),
        PSODA_ROW_OF(job->summaries, system, job->settings.n_summarised),
        PSODA_ROW_OF(job->event_counts, system, 1),
        PSODA_ROW_OF(job->events, system, job->max_events),
        PSODA_ROW_OF(job->event_y, system, job->max_events * n),
        job->max_events,
        false};
    return io;
}

PSODA_FN void take_parameters(const solver_context *ctx, const psoda_job *job, unsigned system,
                              bool resumes)
{
    if (PSODA_COUNTS_PARAMS)
        gather_parameters(ctx, job, psoda_row(job->params, system), 1);
    else
        set_parameters(ctx, resumes && PSODA_KEEPS_GIVEN ? NULL : psoda_row(job->params, system));
}

PSODA_FN void system_restore(solver_context *ctx, const psoda_job *job, unsigned system,
                             double *snapshot, size_t stride)
{
    exchange_snapshot(ctx, snapshot, stride, false);
    take_parameters(ctx, job, system, true);
}

/* Begins the system at this place in the pass, and returns its number. */
PSODA_FN unsigned system_begin(solver_context *ctx, const psoda_job *job, unsigned place)
{
    const unsigned system = job->source.systems ? job->source.systems[place] : place;
    const solver_arrays *a = &ctx->arrays;
    const bool resumes = PSODA_RESUMES && job->resume;
    if (resumes) {
        context_load(ctx, job->records + system, job->n_systems);
        ctx->health.ending = PSODA_RUNNING;
    }
    take_parameters(ctx, job, system, resumes);
    if (!resumes) {
        const system_io io = io_of(ctx, job, system);
        const psoda_start start = {0.0, job->settings.start_stiff};
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) = psoda_row(job->y0, system)[i];
        driver_start(ctx, *psoda_row(job->t0, system), &io, start);
    }
    return system;
}

PSODA_FN void system_attempt(solver_context *ctx, const psoda_job *job, unsigned system, int demand)
{
    const system_io io = io_of(ctx, job, system);
    driver_attempt(ctx, &io, demand);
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
    const system_io io = io_of(ctx, job, system);
    psoda_outcome outcome = driver_finish(ctx, &io);
    if (!settle_outcome(ctx, job, system, &outcome))
        return false;
    driver_close(ctx, &io);
    job->outcomes[system] = outcome;
    return !job->retrying;
}
