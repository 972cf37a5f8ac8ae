/* Takes a batch through the GPU in pieces that fit. While one piece of a host batch runs, the
 * last one's results come back and the next one's inputs go out. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/checks.h"

/* A host batch is split so that copies overlap work, but not into pieces too small to fill a GPU,
 * nor so large that the first copy is a long wait. Each piece waits for its slowest system, so
 * short copies are not worth hiding. */
#define OVERLAPPING_PIECES 4
#define SMALLEST_PIECE ((size_t)1 << 18)
#define SMALLEST_PIECE_BYTES ((size_t)24 << 20)
#define LARGEST_PIECE_BYTES ((size_t)4 << 30)

typedef struct {
    psoda_gpu_run run;
    psoda_job job;       /* the call's, with the device's copies of the shared arrays */
    size_t piece;        /* systems in each */
    size_t record_bytes; /* these three are for one system */
    size_t list_bytes;
    size_t copy_bytes; /* 0 for a device batch */
} batch_flow;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares array */
#define EACH_ARRAY(array, call)                                                                  \
    for (const psoda_array *array = (call)->arrays; (array) < (call)->arrays + (call)->n_arrays; \
         (array)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static size_t rounded_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* The bytes that a system takes in a copy of the array, which keep the next array aligned. */
static size_t copied_bytes(const psoda_array *array)
{
    return array->role == PSODA_SHARED_ARRAY ? 0 : rounded_up(array->row_bytes, sizeof(double));
}

static size_t shared_bytes(const psoda_array *array)
{
    return array->role == PSODA_SHARED_ARRAY ? rounded_up(array->row_bytes, sizeof(double)) : 0;
}

psoda_status psoda_gpu_send_control(psoda_gpu *gpu, const psoda_call *call, psoda_job *job,
                                    CUstream stream, psoda_error *error)
{
    size_t offset = rounded_up(sizeof(psoda_counters), sizeof(psoda_tolerance));
    size_t bytes = offset;
    EACH_ARRAY (array, call)
        bytes += shared_bytes(array);
    if (psoda_gpu_room(gpu, PSODA_CONTROL_BUFFER, bytes) < bytes) {
        psoda_gpu_release(gpu, PSODA_PIECE_BUFFER);
        psoda_gpu_release(gpu, PSODA_SCRATCH_BUFFER);
    }
    PSODA_TRY(psoda_gpu_reserve(gpu, PSODA_CONTROL_BUFFER, bytes, error));
    PSODA_TRY(psoda_gpu_reserve_staging(gpu, bytes, error));
    char *device = gpu->buffers[PSODA_CONTROL_BUFFER].data;
    memset(gpu->staging.data, 0, offset);
    *job = call->job;
    EACH_ARRAY (array, call) {
        if (array->role != PSODA_SHARED_ARRAY)
            continue;
        memcpy(gpu->staging.data + offset, psoda_array_in(&call->job, array), array->row_bytes);
        psoda_place_array(job, array, device + offset);
        offset += shared_bytes(array);
    }
    return psoda_gpu_copy(device, gpu->staging.data, bytes, stream, error);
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
        EACH_ARRAY (array, call)
            flow->copy_bytes += copied_bytes(array);
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): outcomes are always copied */
        const size_t by_bytes = SMALLEST_PIECE_BYTES / flow->copy_bytes;
        const size_t smallest = by_bytes > SMALLEST_PIECE ? by_bytes : SMALLEST_PIECE;
        const size_t pieces = least(OVERLAPPING_PIECES, 1 + (total - 1) / smallest);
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
    char *next = flow->run.gpu->buffers[PSODA_PIECE_BUFFER].data;
    device->records = (double *)(void *)next;
    if (flow->copy_bytes > 0)
        next += flow->piece * (flow->record_bytes + k % 2 * flow->copy_bytes);
    EACH_ARRAY (array, call) {
        if (array->role == PSODA_SHARED_ARRAY) {
            psoda_place_array(device, array, psoda_array_in(&flow->job, array));
        } else if (flow->copy_bytes > 0) {
            psoda_place_array(device, array, next);
            next += flow->piece * copied_bytes(array);
        }
    }
}

/* Sends the inputs of piece k, or fetches its outputs. */
static psoda_status copy_piece(const batch_flow *flow, size_t k, psoda_array_role role,
                               psoda_error *error)
{
    psoda_job own;
    psoda_job device;
    describe(flow, k, &own, &device);
    const psoda_job *from = role == PSODA_INPUT_ARRAY ? &own : &device;
    const psoda_job *to = role == PSODA_INPUT_ARRAY ? &device : &own;
    CUstream stream = flow->run.gpu->copy_stream;
    EACH_ARRAY (array, flow->run.call)
        if (array->role == role)
            PSODA_TRY(psoda_gpu_copy(psoda_array_in(to, array), psoda_array_in(from, array),
                                     own.n_systems * array->row_bytes, stream, error));
    PSODA_CUDA(cuStreamSynchronize, stream);
    return PSODA_OK;
}

/* Brings one system's inputs to the host, which has the words for what is wrong with them. */
static psoda_status explain_flaw(const batch_flow *flow, size_t system, psoda_error *error)
{
    const psoda_call *call = flow->run.call;
    size_t bytes = sizeof(double);
    EACH_ARRAY (array, call)
        bytes += array->role == PSODA_INPUT_ARRAY ? copied_bytes(array) : 0;
    char *rows = malloc(bytes);
    if (!rows)
        return PSODA_REFUSE("the times or schedule of system %zu are wrong", system);
    psoda_job job;
    psoda_describe_piece(call, system, 1, &job);
    psoda_status status = PSODA_OK;
    char *next = rows;
    EACH_ARRAY (array, call) {
        if (array->role != PSODA_INPUT_ARRAY || status != PSODA_OK)
            continue;
        status = psoda_gpu_copy(next, psoda_array_in(&job, array), array->row_bytes,
                                flow->run.stream, error);
        psoda_place_array(&job, array, next);
        next += copied_bytes(array);
    }
    psoda_cuda->cuStreamSynchronize(flow->run.stream);
    if (status == PSODA_OK)
        status = psoda_check_system(call, &job, 0, system, error);
    free(rows);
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
    job.tally = &psoda_device_counters(gpu)->tally;
    unsigned system = ~0U;
    void *arguments[] = {&job};
    PSODA_CUDA(cuMemsetD32Async, psoda_address(&job.tally->first_bad_system), system, 1, stream);
    PSODA_CUDA(cuLaunchKernel, gpu->kernels[psoda_pass_variant(flow->run.call, 0)].check_times,
               (job.n_systems + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, stream, arguments, NULL);
    PSODA_TRY(psoda_gpu_copy(&system, &job.tally->first_bad_system, sizeof system, stream, error));
    PSODA_CUDA(cuStreamSynchronize, stream);
    return system == ~0U ? PSODA_OK : explain_flaw(flow, k * flow->piece + system, error);
}

static psoda_status solve_batch(batch_flow *flow, psoda_error *error)
{
    psoda_gpu_run *run = &flow->run;
    PSODA_TRY(psoda_gpu_check_pointers(run->gpu, run->call, error));
    PSODA_TRY(psoda_check_host_times(run->call, error));
    PSODA_TRY(psoda_gpu_send_control(run->gpu, run->call, &flow->job, run->stream, error));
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
        PSODA_TRY(copy_piece(flow, 0, PSODA_INPUT_ARRAY, error));
    for (size_t k = 0; k < pieces; k++) {
        psoda_job own;
        describe(flow, k, &own, &run->job);
        PSODA_TRY(psoda_gpu_launch(run, error));
        if (copies && k > 0)
            PSODA_TRY(copy_piece(flow, k - 1, PSODA_OUTPUT_ARRAY, error));
        if (copies && k + 1 < pieces)
            PSODA_TRY(copy_piece(flow, k + 1, PSODA_INPUT_ARRAY, error));
        PSODA_TRY(psoda_gpu_finish(run, error));
    }
    return copies ? copy_piece(flow, pieces - 1, PSODA_OUTPUT_ARRAY, error) : PSODA_OK;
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
