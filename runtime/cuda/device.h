/* One GPU as a solver holds it: streams, loaded kernels and memory. Every function here but
 * psoda_gpu_enter and psoda_gpu_compile needs the context that it makes current. */
#ifndef PSODA_RUNTIME_CUDA_DEVICE_H
#define PSODA_RUNTIME_CUDA_DEVICE_H

#include "runtime/cuda/driver.h"
#include "runtime/gpu.h"

enum { PSODA_WARP_LANES = 32 };

typedef struct {
    void *image; /* compiled on demand, and not loaded yet */
    CUmodule module;
    CUfunction function; /* NULL until the kernel is ready */
    CUfunction check_times;
    psoda_needs needs;
    unsigned resident_warps; /* on the whole device */
} psoda_gpu_kernel;

typedef enum {
    PSODA_CONTROL_BUFFER, /* counters, tolerances and shared inputs */
    PSODA_PIECE_BUFFER,   /* lists, records, and copies of a host batch's arrays */
    PSODA_SCRATCH_BUFFER,
    PSODA_BUFFERS
} psoda_buffer_index;

typedef struct {
    char *data;
    size_t bytes;
} psoda_buffer;

struct psoda_gpu {
    CUdevice device;
    CUcontext context;
    int index, architecture, multiprocessors, threads_per_multiprocessor;
    bool has_watchdog;
    char name[128];
    CUstream work_stream; /* for host batches; a device batch brings its own */
    CUstream copy_stream;
    psoda_gpu_kernel kernels[PSODA_VARIANTS];
    size_t memory_limit;
    psoda_buffer buffers[PSODA_BUFFERS];
    psoda_buffer staging; /* pinned host memory that mirrors the control buffer */
};

psoda_status psoda_gpu_enter(psoda_gpu *gpu, psoda_error *error);
void psoda_gpu_leave(void);

/* Gives the kernel its image, if it needs one. Threads may do so for different variants at once. */
psoda_status psoda_gpu_compile(psoda_gpu *gpu, const psoda_model *model, unsigned variant,
                               psoda_error *error);

psoda_status psoda_gpu_load(psoda_gpu *gpu, psoda_call *call, unsigned variant, psoda_error *error);

/* Loads the plan's first kernel. Other cores meanwhile compile the rest of the first n_passes. */
psoda_status psoda_gpu_load_first(psoda_gpu *gpu, psoda_call *call, int n_passes,
                                  psoda_error *error);

/* The most that the buffer could hold, up to wanted, beside what the others hold now. */
size_t psoda_gpu_room(const psoda_gpu *gpu, psoda_buffer_index index, size_t wanted);

/* Grows the buffer, losing its contents, if it is smaller than bytes. */
psoda_status psoda_gpu_reserve(psoda_gpu *gpu, psoda_buffer_index index, size_t bytes,
                               psoda_error *error);
psoda_status psoda_gpu_reserve_staging(psoda_gpu *gpu, size_t bytes, psoda_error *error);
void psoda_gpu_release(psoda_gpu *gpu, psoda_buffer_index index);

/* Between any two of host and device, in stream order. */
psoda_status psoda_gpu_copy(void *to, const void *from, size_t bytes, CUstream stream,
                            psoda_error *error);

/* Takes zeroed counters and the call's shared arrays to the device, and points job at those. */
psoda_status psoda_gpu_send_control(psoda_gpu *gpu, const psoda_call *call, psoda_job *job,
                                    CUstream stream, psoda_error *error);

/* The counters on the device, and their copy on the host. */
static inline psoda_counters *psoda_device_counters(const psoda_gpu *gpu)
{
    return (psoda_counters *)(void *)gpu->buffers[PSODA_CONTROL_BUFFER].data;
}

static inline psoda_counters *psoda_host_counters(const psoda_gpu *gpu)
{
    return (psoda_counters *)(void *)gpu->staging.data;
}

psoda_status psoda_gpu_check_address(const psoda_gpu *gpu, const char *name, const void *pointer,
                                     bool for_device, psoda_error *error);

/* Checks that the batch's arrays are in the memory that it names. */
psoda_status psoda_gpu_check_pointers(const psoda_gpu *gpu, const psoda_call *call,
                                      psoda_error *error);

/* Runs the plan on one piece. launch returns at once; finish waits, and runs any further passes. */
typedef struct {
    psoda_gpu *gpu;
    psoda_call *call;
    CUstream stream;
    psoda_job job;
    unsigned *lists;
    int next_pass;
} psoda_gpu_run;

/* Bytes of scratch for each warp of the kernel, in a launch of this job. */
size_t psoda_scratch_per_warp(const psoda_gpu_kernel *kernel, const psoda_job *job);

size_t psoda_warps_wanted(const psoda_gpu *gpu, const psoda_gpu_kernel *kernel, size_t systems);

/* Queues the next pass, whose kernel and scratch are ready. If the job has slices, waits for all
 * of them. */
psoda_status psoda_gpu_run_pass(psoda_gpu_run *run, size_t warps, psoda_error *error);

psoda_status psoda_gpu_launch(psoda_gpu_run *run, psoda_error *error);
psoda_status psoda_gpu_finish(psoda_gpu_run *run, psoda_error *error);

#endif
