/* Per model: as system.h, for cells that are advanced in place. The driver stores a cell's y only
 * once it has succeeded, so a retry finds the first values there. */

#define PSODA_MARKED_CONSTANTS(job) (PSODA_COUNTS_PARAMS ? (job)->n_params : PSODA_CONSTANTS)

/* t0, then t1. */
PSODA_FN const double *cell_times(const psoda_job *job, unsigned cell)
{
    return job->cells.times ? job->cells.times + cell * job->cells.time_stride : job->span;
}

PSODA_FN system_io io_of(const solver_context *ctx, const psoda_job *job, unsigned cell)
{
    (void)ctx;
    const psoda_cells *cells = &job->cells;
    return lone_output(cell_times(job, cell) + 1, cells->y + cell * cells->y_strides.cell,
                       cells->y_strides.value);
}

PSODA_FN void take_size(solver_context *ctx, const psoda_job *job, unsigned cell)
{
    if (PSODA_STATES == 0 && job->cells.sizes)
        ctx->arrays.n = job->cells.sizes[cell];
}

PSODA_FN void take_parameters(const solver_context *ctx, const psoda_job *job, unsigned cell)
{
    const psoda_strides strides = job->cells.param_strides;
    gather_parameters(ctx, job, job->cells.params + cell * strides.cell, strides.value);
}

PSODA_FN bool cell_resumes(const psoda_job *job)
{
    return PSODA_HAS(PAUSES) && job->cells.pause.resume && !job->retrying;
}

PSODA_FN bool cell_takes_part(const psoda_job *job, unsigned cell)
{
    return (!job->cells.active || job->cells.active[cell]) &&
           (!cell_resumes(job) || job->outcomes[cell].ending == PSODA_PAUSED);
}

/* The cell at this place in the pass, if it takes part. A GPU's lane would idle without one, so it
 * looks further. */
PSODA_FN unsigned find_cell(const psoda_job *job, unsigned place)
{
    if (job->source.systems)
        return job->source.systems[place];
    while (!cell_takes_part(job, place)) {
        if (!PSODA_GPU)
            return PSODA_NO_SYSTEM;
        place = psoda_atomic_add(job->next, 1);
        if (place >= job->n_systems)
            return PSODA_NO_SYSTEM;
    }
    return place;
}

/* What the host could not check, since it is in device memory. */
PSODA_FN bool cell_is_sound(const solver_context *ctx, const psoda_job *job, unsigned cell)
{
    const double *times = cell_times(job, cell);
    const int n = PSODA_N(&ctx->arrays);
    if (fabs(times[1] - times[0]) <= PSODA_HUGE &&
        (PSODA_STATES > 0 || (n > 0 && n <= job->settings.n_states)))
        return true;
    const psoda_outcome refused = {times[0], 0, 0, 0, 0, 0, PSODA_BAD_CELL, PSODA_OWN_METHOD, 0, 0};
    job->outcomes[cell] = refused;
    psoda_atomic_add(&job->tally->failed, 1);
    return false;
}

PSODA_FN void system_restore(solver_context *ctx, const psoda_job *job, unsigned cell,
                             double *snapshot, size_t stride)
{
    take_size(ctx, job, cell);
    exchange_snapshot(ctx, snapshot, stride, false);
    if (PSODA_KEEPS_GIVEN)
        set_parameters(ctx, NULL);
    else
        take_parameters(ctx, job, cell);
}

/* Returns PSODA_NO_SYSTEM if there is nothing to do at this place. */
PSODA_FN unsigned system_begin(solver_context *ctx, const psoda_job *job, unsigned place)
{
    const solver_arrays *a = &ctx->arrays;
    const unsigned cell = find_cell(job, place);
    ctx->health.ending = PSODA_NOT_FINISHED;
    if (cell == PSODA_NO_SYSTEM)
        return cell;
    take_size(ctx, job, cell);
    if (PSODA_RARELY(!cell_is_sound(ctx, job, cell)))
        return PSODA_NO_SYSTEM;
    if (cell_resumes(job)) {
        system_restore(ctx, job, cell, job->cells.pause.records + cell, job->n_systems);
        ctx->health.ending = PSODA_RUNNING;
        return cell;
    }
    const system_io io = io_of(ctx, job, cell);
    const double t0 = *cell_times(job, cell);
    take_parameters(ctx, job, cell);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = io.y[i * io.stride];
    psoda_start start = {0.0, job->settings.start_stiff};
    if (job->cells.hints && !job->retrying)
        start = start_from_hint(a, PSODA_MARKED_CONSTANTS(job), t0, job->cells.hints[cell]);
    driver_start(ctx, t0, &io, start);
    return cell;
}

/* A retry never pauses, as a later call resumes cells in the first kernel. */
PSODA_FN bool cell_should_pause(const solver_context *ctx, const psoda_job *job)
{
    const psoda_pause *pause = &job->cells.pause;
    const psoda_clock *clock = &ctx->clock;
    if (!pause->records || job->retrying || ctx->health.ending != PSODA_RUNNING)
        return false;
    return (pause->attempts &&
            (ctx->counts.steps + ctx->counts.rejections) % pause->attempts == 0) ||
           (pause->at_time && ctx->health.failures == 0 &&
            clock->origin + clock->elapsed >= psoda_oriented(clock, pause->t));
}

PSODA_FN void system_attempt(solver_context *ctx, const psoda_job *job, unsigned cell, int demand)
{
    const system_io io = io_of(ctx, job, cell);
    driver_attempt(ctx, &io, demand);
    if (PSODA_HAS(PAUSES) && cell_should_pause(ctx, job))
        ctx->health.ending = PSODA_PAUSED;
}

PSODA_FN bool system_end(solver_context *ctx, const psoda_job *job, unsigned cell)
{
    if (cell == PSODA_NO_SYSTEM)
        return false;
    const psoda_cells *cells = &job->cells;
    const system_io io = io_of(ctx, job, cell);
    const bool paused = PSODA_HAS(PAUSES) && ctx->health.ending == PSODA_PAUSED;
    if (paused) {
        exchange_snapshot(ctx, cells->pause.records + cell, job->n_systems, true);
        psoda_atomic_add(&job->tally->paused, 1);
    }
    psoda_outcome outcome = driver_finish(ctx, &io);
    if (!paused && !settle_outcome(ctx, job, cell, &outcome))
        return false;
    if (PSODA_ROOTS > 0 && outcome.ending == PSODA_STOPPED_AT_ROOT)
        store_state(ctx, io.y, io.stride);
    if (cells->reached)
        store_state(ctx, cells->reached + cell * cells->y_strides.cell, io.stride);
    if (cells->hints && !paused)
        leave_hint(ctx, PSODA_MARKED_CONSTANTS(job), &outcome, &cells->hints[cell]);
    job->outcomes[cell] = outcome;
    return false; /* nobody watches the progress of cells */
}
