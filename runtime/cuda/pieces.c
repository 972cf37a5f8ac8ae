/* Takes a batch through the GPU in pieces that fit. While one piece of a host batch runs, the
 * last one's results come back and the next one's inputs go out. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

#include <stdlib.h>
#include <string.h>

/* A host batch is split so that copies overlap work, but not into pieces too small to fill a GPU,
 * nor so large that the first copy is a long wait. */
#define OVERLAPPING_PIECES 4
#define SMALLEST_PIECE ((size_t)1 << 18)
#define LARGEST_PIECE_BYTES ((size_t)4 << 30)

typedef struct {
    psoda_gpu_run run;
    const double *shared[PSODA_INPUTS]; /* the device's copies */
    const psoda_tolerance *tolerances;
    size_t piece;        /* systems in each */
    size_t record_bytes; /* these three are for one system */
    size_t list_bytes;
    size_t copy_bytes; /* 0 for a device batch */
} batch_flow;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t output_length(const psoda_call *call)
{
    return call->batch->n_times * call->inputs[PSODA_Y0].length;
}

static size_t input_bytes(const psoda_input *input, bool shared)
{
    return input->shared == shared ? input->length * sizeof(double) : 0;
}

/* One copy takes the zeroed counters, the tolerances and the shared inputs to the device. */
static psoda_status send_control(batch_flow *flow, psoda_error *error)
{
    psoda_gpu *gpu = flow->run.gpu;
    const psoda_call *call = flow->run.call;
    const size_t counter_bytes = (sizeof(psoda_counters) + 15) / 16 * 16;
    const size_t tolerance_bytes = call->inputs[PSODA_Y0].length * sizeof(psoda_tolerance);
    size_t bytes = counter_bytes + tolerance_bytes;
    for (int i = 0; i < PSODA_INPUTS; i++)
        bytes += input_bytes(&call->inputs[i], true);
    if (psoda_gpu_room(gpu, PSODA_CONTROL_BUFFER, bytes) < bytes) {
        psoda_gpu_release(gpu, PSODA_PIECE_BUFFER);
        psoda_gpu_release(gpu, PSODA_SCRATCH_BUFFER);
    }
    PSODA_TRY(psoda_gpu_reserve(gpu, PSODA_CONTROL_BUFFER, bytes, error));
    PSODA_TRY(psoda_gpu_reserve_staging(gpu, bytes, error));
    char *device = gpu->buffers[PSODA_CONTROL_BUFFER].data;
    memset(gpu->staging.data, 0, counter_bytes);
    memcpy(gpu->staging.data + counter_bytes, call->settings.tolerances, tolerance_bytes);
    flow->tolerances = (const psoda_tolerance *)(void *)(device + counter_bytes);
    size_t offset = counter_bytes + tolerance_bytes;
    for (int i = 0; i < PSODA_INPUTS; i++) {
        memcpy(gpu->staging.data + offset, call->inputs[i].values,
               input_bytes(&call->inputs[i], true));
        flow->shared[i] = (const double *)(void *)(device + offset);
        offset += input_bytes(&call->inputs[i], true);
    }
    return psoda_gpu_copy(device, gpu->staging.data, bytes, flow->run.stream, error);
}

static psoda_status size_pieces(batch_flow *flow, psoda_error *error)
{
    psoda_gpu *gpu = flow->run.gpu;
    const psoda_call *call = flow->run.call;
    const size_t total = call->batch->n_systems;
    const psoda_needs *needs = &gpu->kernels[psoda_pass_variant(call, 0)].needs;
    flow->record_bytes = psoda_plan_hands_on(&call->plan) ? needs->record * sizeof(double) : 0;
    flow->list_bytes = (size_t)(call->plan.n_passes - 1) * sizeof(unsigned);
    size_t wanted = least(total, PSODA_MAX_PIECE);
    if (call->batch->memory == PSODA_MEMORY_HOST) {
        flow->copy_bytes = output_length(call) * sizeof(double) + sizeof(psoda_outcome);
        for (int i = 0; i < PSODA_INPUTS; i++)
            flow->copy_bytes += input_bytes(&call->inputs[i], false);
        const size_t pieces = least(OVERLAPPING_PIECES, 1 + (total - 1) / SMALLEST_PIECE);
        wanted = least(wanted, 1 + (total - 1) / pieces);
        wanted = least(wanted, 1 + LARGEST_PIECE_BYTES / flow->copy_bytes);
    }
    const size_t each = flow->record_bytes + flow->list_bytes + 2 * flow->copy_bytes;
    flow->piece = wanted;
    if (wanted * each > gpu->buffers[PSODA_PIECE_BUFFER].bytes) {
        /* Half of the room is left for the kernels' scratch. */
        psoda_gpu_release(gpu, PSODA_SCRATCH_BUFFER);
        const size_t room = psoda_gpu_room(gpu, PSODA_PIECE_BUFFER, SIZE_MAX) / 2;
        flow->piece = room < each ? 1 : least(wanted, room / each);
    }
    return psoda_gpu_reserve(gpu, PSODA_PIECE_BUFFER, flow->piece * each, error);
}

/* The job for piece k, in the caller's arrays and as the device sees it. */
static void describe(const batch_flow *flow, size_t k, psoda_job *own, psoda_job *device)
{
    const psoda_call *call = flow->run.call;
    const size_t first = k * flow->piece;
    psoda_describe_piece(call, first, least(flow->piece, call->batch->n_systems - first), own);
    *device = *own;
    device->settings.tolerances = flow->tolerances;
    device->records = (double *)(void *)flow->run.gpu->buffers[PSODA_PIECE_BUFFER].data;
    double *next = NULL;
    if (flow->copy_bytes > 0) {
        next = device->records +
               flow->piece * (flow->record_bytes + k % 2 * flow->copy_bytes) / sizeof(double);
        device->y = next;
        device->outcomes = (psoda_outcome *)(void *)(next + flow->piece * output_length(call));
        next = (double *)(void *)(device->outcomes + flow->piece);
    }
    for (psoda_input_index i = 0; i < PSODA_INPUTS; i++) {
        psoda_rows *rows = psoda_job_input(device, i);
        if (call->inputs[i].shared) {
            rows->values = flow->shared[i];
        } else if (next) {
            rows->values = next;
            next += flow->piece * rows->stride;
        }
    }
}

static psoda_status send_piece(const batch_flow *flow, size_t k, psoda_error *error)
{
    psoda_job own;
    psoda_job device;
    describe(flow, k, &own, &device);
    for (psoda_input_index i = 0; i < PSODA_INPUTS; i++) {
        const psoda_rows *rows = psoda_job_input(&own, i);
        if (rows->stride > 0)
            PSODA_TRY(psoda_gpu_copy((void *)psoda_job_input(&device, i)->values, rows->values,
                                     own.n_systems * rows->stride * sizeof(double),
                                     flow->run.gpu->copy_stream, error));
    }
    PSODA_CUDA(cuStreamSynchronize, flow->run.gpu->copy_stream);
    return PSODA_OK;
}

static psoda_status fetch_piece(const batch_flow *flow, size_t k, psoda_error *error)
{
    psoda_job own;
    psoda_job device;
    describe(flow, k, &own, &device);
    CUstream stream = flow->run.gpu->copy_stream;
    PSODA_TRY(psoda_gpu_copy(own.y, device.y,
                             own.n_systems * output_length(flow->run.call) * sizeof(double), stream,
                             error));
    PSODA_TRY(psoda_gpu_copy(own.outcomes, device.outcomes, own.n_systems * sizeof(psoda_outcome),
                             stream, error));
    PSODA_CUDA(cuStreamSynchronize, stream);
    return PSODA_OK;
}

/* Brings one system's times to the host, which has the words for what is wrong with them. */
static psoda_status explain_times(const batch_flow *flow, const psoda_job *job, size_t first,
                                  unsigned system, psoda_error *error)
{
    double *row = malloc(((size_t)job->n_times + 1) * sizeof *row);
    if (!row)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "the times of system %zu are out of order",
                          first + system);
    CUstream stream = flow->run.gpu->copy_stream;
    psoda_status status =
        psoda_gpu_copy(row, psoda_row(job->t0, system), sizeof *row, stream, error);
    if (status == PSODA_OK)
        status = psoda_gpu_copy(row + 1, psoda_row(job->times, system), job->n_times * sizeof *row,
                                stream, error);
    psoda_cuda->cuStreamSynchronize(stream);
    if (status == PSODA_OK)
        status = psoda_check_times(flow->run.call, first + system, row[0], row + 1, error);
    free(row);
    return status;
}

static psoda_status check_device_times(const batch_flow *flow, size_t k, psoda_error *error)
{
    enum { BLOCK = 128 };
    const psoda_gpu *gpu = flow->run.gpu;
    CUstream stream = flow->run.stream;
    psoda_job own;
    psoda_job job;
    describe(flow, k, &own, &job);
    job.tally = &((psoda_counters *)(void *)gpu->buffers[PSODA_CONTROL_BUFFER].data)->tally;
    unsigned system = ~0U;
    void *arguments[] = {&job};
    PSODA_CUDA(cuMemsetD32Async, psoda_address(&job.tally->first_bad_times), system, 1, stream);
    PSODA_CUDA(cuLaunchKernel, gpu->kernels[psoda_pass_variant(flow->run.call, 0)].check_times,
               (job.n_systems + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, stream, arguments, NULL);
    PSODA_TRY(psoda_gpu_copy(&system, &job.tally->first_bad_times, sizeof system, stream, error));
    PSODA_CUDA(cuStreamSynchronize, stream);
    return system == ~0U ? PSODA_OK : explain_times(flow, &job, k * flow->piece, system, error);
}

static psoda_status solve_batch(batch_flow *flow, psoda_error *error)
{
    psoda_gpu_run *run = &flow->run;
    PSODA_TRY(psoda_gpu_check_pointers(run->gpu, run->call, error));
    PSODA_TRY(psoda_check_host_times(run->call, error));
    PSODA_TRY(send_control(flow, error));
    PSODA_TRY(size_pieces(flow, error));
    const bool copies = flow->copy_bytes > 0;
    const size_t pieces = 1 + (run->call->batch->n_systems - 1) / flow->piece;
    char *buffer = run->gpu->buffers[PSODA_PIECE_BUFFER].data;
    if (flow->list_bytes > 0)
        run->lists = (unsigned *)(void *)(buffer + flow->piece *
                                                       (flow->record_bytes + 2 * flow->copy_bytes));
    for (size_t k = 0; k < pieces && !copies && psoda_times_differ(run->call); k++)
        PSODA_TRY(check_device_times(flow, k, error));
    if (copies)
        PSODA_TRY(send_piece(flow, 0, error));
    for (size_t k = 0; k < pieces; k++) {
        psoda_job own;
        describe(flow, k, &own, &run->job);
        PSODA_TRY(psoda_gpu_launch(run, error));
        if (copies && k > 0)
            PSODA_TRY(fetch_piece(flow, k - 1, error));
        if (copies && k + 1 < pieces)
            PSODA_TRY(send_piece(flow, k + 1, error));
        PSODA_TRY(psoda_gpu_finish(run, error));
    }
    return copies ? fetch_piece(flow, pieces - 1, error) : PSODA_OK;
}

psoda_status psoda_gpu_solve(psoda_gpu *gpu, psoda_call *call, psoda_error *error)
{
    const bool on_device = call->batch->memory == PSODA_MEMORY_DEVICE;
    batch_flow flow = {.run = {.gpu = gpu,
                               .call = call,
                               .stream = on_device ? call->batch->stream : gpu->work_stream}};
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status = solve_batch(&flow, error);
    /* Nothing may still be using the caller's arrays once the call has returned. */
    if (status != PSODA_OK) {
        psoda_cuda->cuStreamSynchronize(flow.run.stream);
        psoda_cuda->cuStreamSynchronize(gpu->copy_stream);
    }
    psoda_gpu_leave();
    return status;
}

#endif
