/* Cells on a GPU. All that can allocate or wait is done once; a call is then a fixed sequence: zero
 * the counters, and launch each pass. A retry with nothing on its list ends at once. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

static const psoda_gpu_kernel *kernel_of(const psoda_gpu *gpu, const psoda_call *call, int pass)
{
    return &gpu->kernels[psoda_pass_variant(call, pass)];
}

/* The lists, then what the first pass wants, or as much of that as half the free memory allows. The
 * retries, which are rare, make do with the same, but each gets at least a warp. */
static size_t size_scratch(const psoda_gpu *gpu, const psoda_call *call, size_t max_cells)
{
    const psoda_gpu_kernel *first = kernel_of(gpu, call, 0);
    const size_t wanted =
        psoda_warps_wanted(gpu, first, max_cells) * psoda_scratch_per_warp(first, &call->job);
    size_t bytes = psoda_gpu_room(gpu, PSODA_SCRATCH_BUFFER, 2 * wanted) / 2;
    for (int pass = 0; pass < call->plan.n_passes; pass++) {
        const size_t least = psoda_scratch_per_warp(kernel_of(gpu, call, pass), &call->job);
        bytes = bytes > least ? bytes : least;
    }
    return psoda_list_bytes(call, max_cells) + bytes - bytes % sizeof(double);
}

static psoda_status load_plan(psoda_gpu *gpu, psoda_call *call, psoda_error *error)
{
    PSODA_TRY(psoda_gpu_load_first(gpu, call, call->plan.n_passes, error));
    for (int pass = 1; pass < call->plan.n_passes; pass++) {
        psoda_error cause;
        const psoda_status status =
            psoda_gpu_load(gpu, call, psoda_pass_variant(call, pass), &cause);
        if (status == PSODA_DEVICE_FAULT)
            return PSODA_FAIL(error, status, "%s", cause.message);
        /* Where a retry cannot run, the first failure stands. */
        if (status != PSODA_OK)
            call->plan.n_passes = pass;
    }
    return PSODA_OK;
}

static psoda_status prepare(psoda_gpu *gpu, psoda_call *call, const psoda_stepper_options *setup,
                            psoda_stepper_info *info, psoda_error *error)
{
    psoda_job job;
    PSODA_TRY(load_plan(gpu, call, error));
    PSODA_TRY(psoda_gpu_send_control(gpu, call, &job, gpu->copy_stream, error));
    PSODA_CUDA(cuStreamSynchronize, gpu->copy_stream);
    call->job = job;
    info->scratch_bytes = size_scratch(gpu, call, setup->max_cells);
    info->record_length = kernel_of(gpu, call, 0)->needs.snapshot;
    info->counts = psoda_counts_in(psoda_device_counters(gpu));
    return setup->callers_scratch
               ? PSODA_OK
               : psoda_gpu_reserve(gpu, PSODA_SCRATCH_BUFFER, info->scratch_bytes, error);
}

psoda_status psoda_gpu_prepare_cells(psoda_gpu *gpu, psoda_call *call,
                                     const psoda_stepper_options *setup, psoda_stepper_info *info,
                                     psoda_error *error)
{
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status = prepare(gpu, call, setup, info, error);
    psoda_gpu_leave();
    return status;
}

psoda_status psoda_gpu_check_cells(psoda_gpu *gpu, const psoda_spans *spans, psoda_error *error)
{
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    psoda_status status = PSODA_OK;
    for (const psoda_span *span = spans->of; span < spans->of + spans->count; span++) {
        if (status == PSODA_OK)
            status = psoda_gpu_check_address(gpu, span->name, span->start, true, error);
        if (status == PSODA_OK)
            status = psoda_gpu_check_address(gpu, span->name, span->end - 1, true, error);
    }
    psoda_gpu_leave();
    return status;
}

static psoda_status queue_passes(psoda_gpu_run *run, size_t scratch_bytes, psoda_error *error)
{
    psoda_job *job = &run->job;
    char *scratch =
        job->cells.scratch ? job->cells.scratch : run->gpu->buffers[PSODA_SCRATCH_BUFFER].data;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (psoda_is_sliced(job))
        PSODA_CUDA(cuStreamIsCapturing, run->stream, &capture);
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        job->slices = (psoda_slices){0};
    PSODA_CUDA(cuMemsetD32Async, psoda_address(psoda_device_counters(run->gpu)), 0,
               sizeof(psoda_counters) / sizeof(unsigned), run->stream);
    if (job->n_systems == 0)
        return PSODA_OK;
    const size_t list_bytes = psoda_list_bytes(run->call, job->n_systems);
    run->lists = (unsigned *)(void *)scratch;
    job->scratch = (double *)(void *)(scratch + list_bytes);
    for (; run->next_pass < run->call->plan.n_passes; run->next_pass++) {
        const psoda_gpu_kernel *kernel = kernel_of(run->gpu, run->call, run->next_pass);
        const size_t each = psoda_scratch_per_warp(kernel, job);
        size_t warps = psoda_warps_wanted(run->gpu, kernel, job->n_systems);
        if (warps * each > scratch_bytes - list_bytes)
            warps = (scratch_bytes - list_bytes) / each;
        PSODA_TRY(psoda_gpu_run_pass(run, warps, error));
    }
    return PSODA_OK;
}

psoda_status psoda_gpu_advance(psoda_gpu *gpu, psoda_call *call, size_t scratch_bytes, void *stream,
                               psoda_error *error)
{
    psoda_gpu_run run = {.gpu = gpu, .call = call, .stream = stream, .job = call->job};
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status = queue_passes(&run, scratch_bytes, error);
    psoda_gpu_leave();
    return status;
}

static psoda_status read_tally(const psoda_gpu *gpu, CUstream stream, psoda_tally *tally,
                               psoda_error *error)
{
    PSODA_TRY(psoda_gpu_copy(psoda_host_counters(gpu), psoda_device_counters(gpu),
                             sizeof(psoda_counters), stream, error));
    PSODA_CUDA(cuStreamSynchronize, stream);
    *tally = psoda_host_counters(gpu)->tally;
    return PSODA_OK;
}

psoda_status psoda_gpu_read_tally(psoda_gpu *gpu, void *stream, psoda_tally *tally,
                                  psoda_error *error)
{
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status = read_tally(gpu, stream, tally, error);
    psoda_gpu_leave();
    return status;
}

#endif
