/* The solver handle: chooses the device, and takes a call from its checks to its report. */
#include "runtime/solver.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/checks.h"
#include "runtime/features.h"

enum { MOST_THREADS = 4096, MOST_LAUNCH_ATTEMPTS = 1000000000 };

/* About a tenth of a second; watchdogs allow two or more. */
#define WATCHDOG_CYCLES 200000000LL

static void use_cpu(psoda_solver *solver, const char *reason)
{
    (void)snprintf(solver->cpu_name, sizeof solver->cpu_name, "CPU, %d thread%s",
                   solver->cpu.threads, solver->cpu.threads == 1 ? "" : "s");
    solver->report.device = PSODA_DEVICE_CPU;
    solver->report.device_name = solver->cpu_name;
    solver->report.reason = reason;
}

/* The GPU has let us down, for the reason in no_gpu. Only a caller who left the choice to us gets
 * the CPU instead, from now on. */
static psoda_status do_without_gpu(psoda_solver *solver, bool may_use_cpu, psoda_error *error)
{
    if (may_use_cpu && solver->wanted.device == PSODA_DEVICE_AUTO) {
        psoda_gpu_close(solver->gpu);
        solver->gpu = NULL;
        solver->chooses = false;
        use_cpu(solver, solver->no_gpu.message);
        return PSODA_OK;
    }
    if (error)
        *error = solver->no_gpu;
    return solver->no_gpu.status;
}

static psoda_status use_gpu(psoda_solver *solver, const char *reason, psoda_error *error)
{
    const psoda_solver_options *wanted = &solver->wanted;
    if (!solver->gpu && psoda_gpu_open(wanted->cuda_index, wanted->memory_limit, &solver->gpu,
                                       &solver->no_gpu) != PSODA_OK)
        return do_without_gpu(solver, wanted->cuda_index == 0, error);
    solver->report.device = PSODA_DEVICE_CUDA;
    solver->report.device_name = psoda_gpu_name(solver->gpu);
    solver->report.reason = reason;
    return PSODA_OK;
}

static psoda_status open_device(psoda_solver *solver, psoda_error *error)
{
    const psoda_model *model = solver->model;
    const psoda_solver_options *wanted = &solver->wanted;
    if (wanted->device == PSODA_DEVICE_CPU) {
        use_cpu(solver, "the CPU was asked for");
        return PSODA_OK;
    }
    if (!model->equations && !model->gpu_image) {
        psoda_set_error(
            &solver->no_gpu, PSODA_NO_DEVICE, "%s",
            model->allocated
                ? "a model made from functions runs only on the CPU"
                : "this model was built without GPU code; build it where nvcc is installed");
        return do_without_gpu(solver, wanted->cuda_index == 0, error);
    }
    /* Naming a GPU other than the first is asking for it. */
    if (wanted->device == PSODA_DEVICE_CUDA || wanted->cuda_index > 0)
        return use_gpu(solver, "a GPU was asked for", error);
    solver->chooses = true;
    solver->report.device_name = "none yet";
    solver->report.reason = "the device is chosen for each batch";
    return PSODA_OK;
}

static psoda_status check_solver_options(const psoda_solver_options *options, psoda_error *error)
{
    if ((unsigned)options->device > PSODA_DEVICE_CUDA)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "device is %d; use a PSODA_DEVICE_ value",
                          (int)options->device);
    if (options->cuda_index < 0)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "cuda_index is %d; GPUs count from 0",
                          options->cuda_index);
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "threads is %d; use 1 to %d, or 0 for one on each core", options->threads,
                          MOST_THREADS);
    if (options->launch_attempts > MOST_LAUNCH_ATTEMPTS)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "launch_attempts is %ld; the limit is a billion",
                          options->launch_attempts);
    return PSODA_OK;
}

psoda_status psoda_solver_create(const psoda_model *model, const psoda_solver_options *options,
                                 psoda_solver **solver, psoda_error *error)
{
    static const psoda_solver_options defaults = {0};
    if (solver)
        *solver = NULL;
    if (!model || !solver)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "model and solver must not be NULL");
    options = options ? options : &defaults;
    psoda_status status = check_solver_options(options, error);
    if (status != PSODA_OK)
        return status;
    const size_t n = (size_t)model->info.n_states;
    psoda_solver *made = calloc(1, sizeof *made + n * (sizeof(psoda_tolerance) + sizeof(double)) +
                                       (size_t)model->info.n_roots * sizeof(psoda_root_rule));
    if (!made)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for a solver");
    made->tables.tolerances = (psoda_tolerance *)(void *)(made + 1);
    made->tables.floors = (double *)(void *)(made->tables.tolerances + n);
    made->tables.root_rules = (psoda_root_rule *)(void *)(made->tables.floors + n);
    made->model = model;
    made->wanted = *options;
    psoda_cpu_open(&made->cpu, model, options->threads);
    status = open_device(made, error);
    if (status == PSODA_OK)
        *solver = made;
    else
        psoda_solver_free(made);
    return status;
}

void psoda_solver_free(psoda_solver *solver)
{
    if (!solver)
        return;
    psoda_gpu_close(solver->gpu);
    psoda_cpu_close(&solver->cpu);
    free(solver);
}

const psoda_report *psoda_solver_report(const psoda_solver *solver)
{
    return solver ? &solver->report : NULL;
}

/* A model built without pauses runs whole launches, unless short ones were asked for by name. */
static psoda_slices choose_slices(const psoda_solver *solver, unsigned features)
{
    psoda_slices slices = {0};
    unsigned keys = 0;
    features |= PSODA_WITH_PAUSES;
    if (solver->report.device != PSODA_DEVICE_CUDA)
        return slices;
    if (solver->wanted.launch_attempts > 0)
        slices.attempts = (unsigned)solver->wanted.launch_attempts;
    else if (solver->wanted.launch_attempts == 0 && psoda_gpu_has_watchdog(solver->gpu) &&
             psoda_find_kernels(solver->model, PSODA_DEVICE_CUDA, &features, &keys, NULL) ==
                 PSODA_OK)
        slices.cycles = WATCHDOG_CYCLES;
    return slices;
}

psoda_status psoda_plan_call(const psoda_solver *solver, unsigned features, psoda_call *call,
                             psoda_error *error)
{
    const psoda_model *model = solver->model;
    unsigned available = 0;
    call->job.slices = choose_slices(solver, features);
    call->features = features | (psoda_is_sliced(&call->job) ? PSODA_WITH_PAUSES : 0);
    const psoda_status status =
        psoda_find_kernels(model, solver->report.device, &call->features, &available, error);
    if (status != PSODA_OK)
        return status;
    if (features & PSODA_WITH_CELLS)
        return psoda_plan_cells(&model->info, call->options.method, call->tightest_rtol, available,
                                &call->plan, error);
    if (solver->report.device == PSODA_DEVICE_CPU && psoda_cpu_has_lanes(model, call->features))
        return psoda_plan_with_lanes(&model->info, call->options.method, call->tightest_rtol,
                                     available, &call->plan, error);
    return psoda_make_plan(&model->info, call->options.method, call->tightest_rtol,
                           solver->report.device, available, &call->plan, error);
}

static psoda_status plan_call(const psoda_solver *solver, psoda_call *call, psoda_error *error)
{
    const unsigned features = psoda_features_needed(&solver->model->info, call->batch,
                                                    &call->options, solver->report.device);
    return psoda_plan_call(solver, features, call, error);
}

/* Whether the call is one that the CPU finishes sooner, and can run: it may lack a compiler. */
static bool prefers_cpu(psoda_solver *solver, psoda_call *call)
{
    const psoda_model *model = solver->model;
    const size_t systems = call->batch->n_systems;
    if (call->batch->memory != PSODA_MEMORY_HOST || solver->cpu_has_failed)
        return false;
    use_cpu(solver, "the batch is too small to gain from a GPU");
    if (plan_call(solver, call, NULL) != PSODA_OK)
        return false;
    const bool lanes =
        call->plan.method == PSODA_METHOD_ONESTEP && psoda_cpu_has_lanes(model, call->features);
    if (systems > psoda_largest_cpu_batch(&model->info, solver->cpu.threads, lanes))
        return false;
    solver->cpu_has_failed =
        systems > 0 &&
        psoda_cpu_load(&solver->cpu, call, psoda_pass_variant(call, 0), NULL) != PSODA_OK;
    return !solver->cpu_has_failed;
}

static psoda_status choose_device(psoda_solver *solver, psoda_call *call, psoda_error *error)
{
    if (!solver->chooses || prefers_cpu(solver, call))
        return PSODA_OK;
    return use_gpu(solver,
                   call->batch->memory == PSODA_MEMORY_DEVICE ? "the arrays are on the GPU"
                   : solver->cpu_has_failed ? "no kernel could be compiled for the CPU"
                                            : "there is a usable GPU",
                   error);
}

static psoda_status run_call(psoda_solver *solver, psoda_call *call, psoda_error *error)
{
    const bool on_host = call->batch->memory == PSODA_MEMORY_HOST;
    psoda_status status = choose_device(solver, call, error);
    if (status == PSODA_OK)
        status = plan_call(solver, call, error);
    if (status != PSODA_OK || call->batch->n_systems == 0)
        return status;
    if (solver->report.device == PSODA_DEVICE_CUDA) {
        status = psoda_gpu_prepare(solver->gpu, call, &solver->no_gpu);
        if (status == PSODA_OK)
            return psoda_gpu_solve(solver->gpu, call, error);
        status = do_without_gpu(solver, on_host && status != PSODA_OUT_OF_MEMORY, error);
        if (status == PSODA_OK)
            status = plan_call(solver, call, error);
        if (status != PSODA_OK)
            return status;
    }
    if (!on_host)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "memory is PSODA_MEMORY_DEVICE, but this solver runs on the CPU: %s",
                          solver->report.reason);
    return psoda_cpu_solve(&solver->cpu, call, error);
}

psoda_status psoda_solve(psoda_solver *solver, const psoda_batch *batch,
                         const psoda_options *options, psoda_error *error)
{
    if (!solver || !batch)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "solver and batch must not be NULL");
    const double start = psoda_seconds();
    psoda_call call;
    psoda_status status =
        psoda_check_options(solver->model, options, &solver->tables, &call, error);
    if (status == PSODA_OK)
        status = psoda_check_batch(batch, &call, error);
    if (status == PSODA_OK)
        status = run_call(solver, &call, error);
    solver->report.method = call.plan.method;
    solver->report.failures = call.failures;
    solver->report.full_event_buffers = call.full_event_buffers;
    solver->report.compile_seconds = call.compile_seconds;
    solver->report.seconds = psoda_seconds() - start - call.compile_seconds;
    if (status == PSODA_OK && call.cancelled)
        return PSODA_FAIL(error, PSODA_CANCELLED,
                          "cancelled by the progress callback; the systems that had finished keep "
                          "their results");
    return status;
}
