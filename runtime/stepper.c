/* The stepper handle: a solver with one call planned, checked and loaded ahead of time. */
#include "polysoda/cells.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/features.h"
#include "runtime/solver.h"

/* Cell numbers and the counters that run past them fit an unsigned. */
#define MOST_CELLS ((size_t)2000000000)

struct psoda_stepper {
    psoda_solver *solver;
    psoda_stepper_options setup;
    psoda_stepper_info info;
    psoda_call call;
    psoda_spans checked; /* the last arrays that the GPU was found to reach */

    /* On the CPU. */
    psoda_counters counters;
    unsigned *lists;
};

static psoda_status check_setup(const psoda_stepper_options *setup, const psoda_options *options,
                                psoda_error *error)
{
    if (setup->max_cells == 0 || setup->max_cells > MOST_CELLS)
        return PSODA_REFUSE("max_cells is %zu; use 1 to two billion", setup->max_cells);
    if ((unsigned)setup->memory > PSODA_MEMORY_DEVICE)
        return PSODA_REFUSE("memory is %d; use a PSODA_MEMORY_ value", (int)setup->memory);
    if (options && (options->progress || options->steady_time != 0.0))
        return PSODA_REFUSE("%s does not apply to cells; use psoda_solve",
                            options->progress ? "progress" : "steady_time");
    return PSODA_OK;
}

static psoda_status prepare_cpu(psoda_stepper *stepper, psoda_error *error)
{
    psoda_cpu *cpu = &stepper->solver->cpu;
    psoda_call *call = &stepper->call;
    for (int index = 0; index < call->plan.n_passes; index++) {
        const psoda_status status =
            psoda_cpu_load(cpu, call, psoda_pass_variant(call, index), error);
        if (status != PSODA_OK)
            return status;
    }
    const psoda_cpu_kernel *first = cpu->kernels[psoda_pass_variant(call, 0)];
    stepper->info.record_length = psoda_needs_of(call, first->needs).snapshot;
    stepper->info.scratch_bytes = psoda_list_bytes(call, stepper->setup.max_cells);
    stepper->info.counts = psoda_counts_in(&stepper->counters);
    if (stepper->setup.callers_scratch)
        return PSODA_OK;
    stepper->lists = malloc(stepper->info.scratch_bytes);
    if (!stepper->lists)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for %zu cells",
                          stepper->setup.max_cells);
    return PSODA_OK;
}

static psoda_status prepare(psoda_stepper *stepper, const psoda_options *options,
                            psoda_error *error)
{
    psoda_solver *solver = stepper->solver;
    psoda_call *call = &stepper->call;
    psoda_status status = psoda_check_options(solver->model, options, &solver->tables, call, error);
    if (status != PSODA_OK)
        return status;
    const unsigned features = psoda_features_implied(&solver->model->info) | PSODA_WITH_CELLS |
                              (call->options.n_nonnegative > 0 ? PSODA_WITH_NONNEGATIVE : 0) |
                              (stepper->setup.pauses ? PSODA_WITH_PAUSES : 0);
    status = psoda_plan_call(solver, features, call, error);
    if (status != PSODA_OK)
        return status;
    stepper->info.device_name = solver->report.device_name;
    stepper->info.method = call->plan.method;
    stepper->info.short_launches = psoda_is_sliced(&call->job);
    return solver->gpu
               ? psoda_gpu_prepare_cells(solver->gpu, call, &stepper->setup, &stepper->info, error)
               : prepare_cpu(stepper, error);
}

psoda_status psoda_stepper_create(const psoda_model *model, const psoda_stepper_options *setup,
                                  const psoda_options *options, psoda_stepper **stepper,
                                  psoda_error *error)
{
    if (stepper)
        *stepper = NULL;
    if (!model || !setup || !stepper)
        return PSODA_REFUSE("model, setup and stepper must not be NULL");
    if (check_setup(setup, options, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    psoda_stepper *made = calloc(1, sizeof *made);
    if (!made)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for a stepper");
    made->setup = *setup;
    const psoda_solver_options where = {
        .device = setup->memory == PSODA_MEMORY_DEVICE ? PSODA_DEVICE_CUDA : PSODA_DEVICE_CPU,
        .cuda_index = setup->cuda_index,
        .threads = setup->threads,
        .launch_attempts = setup->launch_attempts};
    psoda_status status = psoda_solver_create(model, &where, &made->solver, error);
    if (status == PSODA_OK)
        status = prepare(made, options, error);
    if (status == PSODA_OK)
        *stepper = made;
    else
        psoda_stepper_free(made);
    return status;
}

void psoda_stepper_free(psoda_stepper *stepper)
{
    if (!stepper)
        return;
    psoda_solver_free(stepper->solver);
    free(stepper->lists);
    free(stepper);
}

const psoda_stepper_info *psoda_stepper_describe(const psoda_stepper *stepper)
{
    return stepper ? &stepper->info : NULL;
}

static bool same_spans(const psoda_spans *one, const psoda_spans *other)
{
    bool same = one->count == other->count;
    for (int k = 0; k < one->count && same; k++)
        same = one->of[k].start == other->of[k].start && one->of[k].end == other->of[k].end;
    return same;
}

/* Asking the driver about pointers takes as long as a launch, so it is done when they change. */
static psoda_status check_cells(psoda_stepper *stepper, psoda_cells *cells, psoda_error *error)
{
    const psoda_solver *solver = stepper->solver;
    psoda_spans spans;
    psoda_status status = psoda_check_cells(&solver->model->info, &stepper->setup, &stepper->info,
                                            cells, &spans, error);
    if (status != PSODA_OK || !solver->gpu || same_spans(&spans, &stepper->checked))
        return status;
    status = psoda_gpu_check_cells(solver->gpu, &spans, error);
    if (status == PSODA_OK)
        stepper->checked = spans;
    return status;
}

psoda_status psoda_advance(psoda_stepper *stepper, const psoda_cells *cells, double t0, double t1,
                           void *stream, psoda_error *error)
{
    if (!stepper || !cells)
        return PSODA_REFUSE("stepper and cells must not be NULL");
    if (cells->n_cells > stepper->setup.max_cells)
        return PSODA_REFUSE("n_cells is %zu, and the stepper's max_cells only %zu", cells->n_cells,
                            stepper->setup.max_cells);
    if (!cells->times && !isfinite(t1 - t0))
        return PSODA_REFUSE("t0 is %g and t1 is %g; they must be a finite distance apart", t0, t1);
    psoda_job *job = &stepper->call.job;
    job->cells = *cells;
    const psoda_status status =
        cells->n_cells ? check_cells(stepper, &job->cells, error) : PSODA_OK;
    if (status != PSODA_OK)
        return status;
    job->n_systems = (unsigned)cells->n_cells;
    job->outcomes = cells->outcomes;
    job->span[0] = t0;
    job->span[1] = t1;
    psoda_solver *solver = stepper->solver;
    if (solver->gpu)
        return psoda_gpu_advance(solver->gpu, &stepper->call, stepper->info.scratch_bytes, stream,
                                 error);
    return psoda_cpu_run_passes(&solver->cpu, &stepper->call, job,
                                stepper->lists ? stepper->lists : cells->scratch,
                                &stepper->counters, error);
}

psoda_status psoda_stepper_wait(psoda_stepper *stepper, void *stream, psoda_cell_counts *counts,
                                psoda_error *error)
{
    if (!stepper || !counts)
        return PSODA_REFUSE("stepper and counts must not be NULL");
    psoda_tally tally = stepper->counters.tally;
    psoda_gpu *gpu = stepper->solver->gpu;
    const psoda_status status = gpu ? psoda_gpu_read_tally(gpu, stream, &tally, error) : PSODA_OK;
    if (status == PSODA_OK)
        *counts = (psoda_cell_counts){tally.failed, tally.paused};
    return status;
}
