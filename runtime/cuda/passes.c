/* Runs a plan's passes over one piece of a batch.
 *
 * Lists and their lengths stay on the device, so passes whose kernels are ready go out back to
 * back. A kernel is loaded, and its scratch taken, only once a system is waiting for it. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

#include <time.h>

/* With a progress callback, the host spins this long before it starts to sleep between looks. */
#define SPIN_SECONDS 0.02
#define NAP_NANOSECONDS 100000L

#define SCHEDULERS 4 /* on a multiprocessor */
#define SPREADING_BYTES ((size_t)256 << 20)

size_t psoda_scratch_per_warp(const psoda_gpu_kernel *kernel, const psoda_job *job)
{
    const size_t slot = psoda_is_sliced(job) ? 1 + (size_t)kernel->needs.snapshot : 0;
    return (kernel->needs.scratch + slot) * PSODA_WARP_LANES * sizeof(double);
}

/* No more than it takes to fit these warps on the multiprocessors. */
static unsigned warps_in_block(const psoda_gpu *gpu, const psoda_gpu_kernel *kernel, size_t warps)
{
    const size_t each = warps > 0 ? (warps - 1) / (size_t)gpu->multiprocessors + 1 : 1;
    return each < kernel->needs.block_warps ? (unsigned)each : kernel->needs.block_warps;
}

/* Enough for every system; and for a small batch, one for each scheduler if scratch is cheap. */
size_t psoda_warps_wanted(const psoda_gpu *gpu, const psoda_gpu_kernel *kernel, size_t systems)
{
    const size_t affordable =
        SPREADING_BYTES / (kernel->needs.scratch * PSODA_WARP_LANES * sizeof(double) + 1);
    size_t warps = (size_t)gpu->multiprocessors * SCHEDULERS;
    warps = warps < systems ? warps : systems;
    warps = warps < affordable ? warps : affordable;
    if (warps * PSODA_WARP_LANES < systems)
        warps = (systems + PSODA_WARP_LANES - 1) / PSODA_WARP_LANES;
    const size_t block = warps_in_block(gpu, kernel, warps);
    warps = (warps + block - 1) / block * block;
    return warps < kernel->resident_warps ? warps : kernel->resident_warps;
}

static psoda_status raise_cancel(const psoda_gpu *gpu, CUstream stream, psoda_error *error)
{
    PSODA_CUDA(cuMemsetD32Async, psoda_address(&psoda_device_counters(gpu)->tally.cancel), 1, 1,
               stream);
    return PSODA_OK;
}

static psoda_status report_progress(const psoda_gpu_run *run, psoda_error *error)
{
    const psoda_gpu *gpu = run->gpu;
    unsigned finished = 0;
    PSODA_TRY(psoda_gpu_copy(&finished, &psoda_device_counters(gpu)->tally.finished,
                             sizeof finished, gpu->copy_stream, error));
    PSODA_CUDA(cuStreamSynchronize, gpu->copy_stream);
    psoda_report_progress(run->call, finished < run->job.n_systems ? finished : run->job.n_systems);
    return PSODA_OK;
}

static psoda_status wait_for_passes(const psoda_gpu_run *run, psoda_error *error)
{
    const struct timespec nap = {0, NAP_NANOSECONDS};
    const double start = psoda_seconds();
    while (run->call->options.progress) {
        if (psoda_progress_is_due(run->call))
            PSODA_TRY(report_progress(run, error));
        if (psoda_cuda->cuStreamQuery(run->stream) != CUDA_ERROR_NOT_READY)
            break;
        /* Again each time, in case the stream had not yet zeroed the counters. */
        if (run->call->cancelled) {
            PSODA_TRY(raise_cancel(run->gpu, run->gpu->copy_stream, error));
            PSODA_CUDA(cuStreamSynchronize, run->gpu->copy_stream);
        }
        if (psoda_seconds() - start > SPIN_SECONDS)
            nanosleep(&nap, NULL);
    }
    PSODA_CUDA(cuStreamSynchronize, run->stream);
    return PSODA_OK;
}

static psoda_status fetch_counters(const psoda_gpu_run *run, psoda_error *error)
{
    return psoda_gpu_copy(psoda_host_counters(run->gpu), psoda_device_counters(run->gpu),
                          sizeof(psoda_counters), run->stream, error);
}

static psoda_status launch_kernel(psoda_gpu_run *run, size_t warps, psoda_error *error)
{
    const psoda_gpu_kernel *kernel =
        &run->gpu->kernels[psoda_pass_variant(run->call, run->next_pass)];
    void *arguments[] = {&run->job};
    const unsigned block_warps = warps_in_block(run->gpu, kernel, warps);
    PSODA_CUDA(cuLaunchKernel, kernel->function, (unsigned)warps / block_warps, 1, 1,
               PSODA_WARP_LANES, block_warps, 1,
               (unsigned)sizeof(double) * kernel->needs.shared * PSODA_WARP_LANES * block_warps,
               run->stream, arguments, NULL);
    return PSODA_OK;
}

psoda_status psoda_gpu_run_pass(psoda_gpu_run *run, size_t warps, psoda_error *error)
{
    psoda_counters *counters = psoda_device_counters(run->gpu);
    psoda_prepare_pass(&run->call->plan, run->next_pass, counters, run->lists, &run->job);
    run->job.slices.resume = false;
    if (!psoda_is_sliced(&run->job))
        return launch_kernel(run, warps, error);
    do {
        PSODA_CUDA(cuMemsetD32Async, psoda_address(&counters->tally.suspended_warps), 0, 1,
                   run->stream);
        if (run->call->cancelled)
            PSODA_TRY(raise_cancel(run->gpu, run->stream, error));
        PSODA_TRY(launch_kernel(run, warps, error));
        PSODA_TRY(fetch_counters(run, error));
        PSODA_TRY(wait_for_passes(run, error));
        run->job.slices.resume = true;
    } while (psoda_host_counters(run->gpu)->tally.suspended_warps > 0);
    return PSODA_OK;
}

/* Launches the next pass, for at most this many systems, with as many warps as memory allows. */
static psoda_status launch_pass(psoda_gpu_run *run, size_t systems, psoda_error *error)
{
    psoda_gpu *gpu = run->gpu;
    const unsigned variant = psoda_pass_variant(run->call, run->next_pass);
    PSODA_TRY(psoda_gpu_load(gpu, run->call, variant, error));
    const psoda_gpu_kernel *kernel = &gpu->kernels[variant];
    const size_t bytes = psoda_scratch_per_warp(kernel, &run->job);
    size_t warps = psoda_warps_wanted(gpu, kernel, systems);
    if (bytes > 0) {
        warps = psoda_gpu_room(gpu, PSODA_SCRATCH_BUFFER, warps * bytes) / bytes;
        warps = warps > 0 ? warps : 1;
        PSODA_TRY(psoda_gpu_reserve(gpu, PSODA_SCRATCH_BUFFER, warps * bytes, error));
    }
    run->job.scratch = (double *)(void *)gpu->buffers[PSODA_SCRATCH_BUFFER].data;
    return psoda_gpu_run_pass(run, warps, error);
}

/* Whether the next pass can go out without knowing how many systems it has. */
static bool next_pass_is_ready(const psoda_gpu_run *run)
{
    const psoda_plan *plan = &run->call->plan;
    if (run->next_pass == plan->n_passes || plan->passes[run->next_pass].retry_endings)
        return false;
    const psoda_gpu_kernel *kernel =
        &run->gpu->kernels[psoda_pass_variant(run->call, run->next_pass)];
    return kernel->function && psoda_warps_wanted(run->gpu, kernel, run->job.n_systems) *
                                       psoda_scratch_per_warp(kernel, &run->job) <=
                                   run->gpu->buffers[PSODA_SCRATCH_BUFFER].bytes;
}

/* Launches the next pass and the ready ones after it, then asks for the counters. */
static psoda_status launch_passes(psoda_gpu_run *run, size_t systems, psoda_error *error)
{
    do {
        PSODA_TRY(launch_pass(run, systems, error));
        run->next_pass++;
        systems = run->job.n_systems;
    } while (next_pass_is_ready(run));
    return fetch_counters(run, error);
}

psoda_status psoda_gpu_launch(psoda_gpu_run *run, psoda_error *error)
{
    if (run->call->finished > 0)
        PSODA_CUDA(cuMemsetD32Async, psoda_address(psoda_device_counters(run->gpu)), 0,
                   sizeof(psoda_counters) / sizeof(unsigned), run->stream);
    if (run->call->cancelled)
        PSODA_TRY(raise_cancel(run->gpu, run->stream, error));
    run->next_pass = 0;
    return launch_passes(run, run->job.n_systems, error);
}

psoda_status psoda_gpu_finish(psoda_gpu_run *run, psoda_error *error)
{
    psoda_call *call = run->call;
    const psoda_counters *counters = psoda_host_counters(run->gpu);
    PSODA_TRY(wait_for_passes(run, error));
    while (run->next_pass < call->plan.n_passes) {
        const int index = run->next_pass;
        const bool is_retry = call->plan.passes[index].retry_endings != 0;
        if (counters->listed[index] > 0 && !(is_retry && call->cancelled)) {
            psoda_error cause;
            const psoda_status status = launch_passes(run, counters->listed[index], &cause);
            /* Where a retry cannot run, the first failure stands. */
            if (status != PSODA_OK && (!is_retry || status == PSODA_DEVICE_FAULT))
                return PSODA_FAIL(error, status, "%s", cause.message);
            PSODA_TRY(wait_for_passes(run, error));
        }
        run->next_pass = psoda_max_int(run->next_pass, index + 1);
    }
    psoda_add_piece(call, run->job.n_systems, &counters->tally);
    return PSODA_OK;
}

#endif
