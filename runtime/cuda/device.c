/* Opens a GPU, and loads kernels onto it. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

#include <limits.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75, MOST_LOCAL_BYTES = 512 << 10, MOST_SETUP_TO_GUESS = 1000 };

psoda_status psoda_gpu_enter(psoda_gpu *gpu, psoda_error *error)
{
    PSODA_TRY(psoda_cuda_load(error));
    PSODA_CUDA(cuCtxPushCurrent, gpu->context);
    return PSODA_OK;
}

void psoda_gpu_leave(void)
{
    CUcontext left;
    psoda_cuda->cuCtxPopCurrent(&left);
}

static int attribute(const psoda_gpu *gpu, CUdevice_attribute which)
{
    int value = 0;
    psoda_cuda->cuDeviceGetAttribute(&value, which, gpu->device);
    return value;
}

static psoda_status create_streams(psoda_gpu *gpu, psoda_error *error)
{
    PSODA_CUDA(cuStreamCreate, &gpu->work_stream, CU_STREAM_NON_BLOCKING);
    PSODA_CUDA(cuStreamCreate, &gpu->copy_stream, CU_STREAM_NON_BLOCKING);
    return PSODA_OK;
}

static psoda_status open_device(psoda_gpu *gpu, psoda_error *error)
{
    int count = 0;
    PSODA_CUDA(cuDeviceGetCount, &count);
    if (gpu->index >= count)
        return PSODA_FAIL(error, PSODA_NO_DEVICE, "no GPU has cuda_index %d; there are %d",
                          gpu->index, count);
    PSODA_CUDA(cuDeviceGet, &gpu->device, gpu->index);
    PSODA_CUDA(cuDeviceGetName, gpu->name, sizeof gpu->name, gpu->device);
    gpu->architecture = 10 * attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                        attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    gpu->multiprocessors = attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    gpu->threads_per_multiprocessor =
        attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    gpu->has_watchdog = attribute(gpu, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
    if (gpu->architecture < OLDEST_ARCHITECTURE)
        return PSODA_FAIL(error, PSODA_NO_DEVICE,
                          "the GPU %s is too old: compute capability 7.5 is the least", gpu->name);
    PSODA_CUDA(cuDevicePrimaryCtxRetain, &gpu->context, gpu->device);
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status = create_streams(gpu, error);
    psoda_gpu_leave();
    return status;
}

psoda_status psoda_gpu_open(int index, size_t memory_limit, psoda_gpu **gpu, psoda_error *error)
{
    PSODA_TRY(psoda_cuda_load(error));
    psoda_gpu *opened = calloc(1, sizeof *opened);
    if (!opened)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for a solver");
    opened->index = index;
    opened->memory_limit = memory_limit ? memory_limit : SIZE_MAX;
    const psoda_status status = open_device(opened, error);
    if (status == PSODA_OK)
        *gpu = opened;
    else
        psoda_gpu_close(opened);
    return status;
}

void psoda_gpu_close(psoda_gpu *gpu)
{
    /* In a forked child the device's resources are still the parent's. */
    if (gpu && gpu->context && psoda_gpu_enter(gpu, NULL) == PSODA_OK) {
        for (psoda_buffer_index index = 0; index < PSODA_BUFFERS; index++)
            psoda_gpu_release(gpu, index);
        if (gpu->staging.data)
            psoda_cuda->cuMemFreeHost(gpu->staging.data);
        for (int variant = 0; variant < PSODA_VARIANTS; variant++)
            if (gpu->kernels[variant].module)
                psoda_cuda->cuModuleUnload(gpu->kernels[variant].module);
        if (gpu->work_stream)
            psoda_cuda->cuStreamDestroy(gpu->work_stream);
        if (gpu->copy_stream)
            psoda_cuda->cuStreamDestroy(gpu->copy_stream);
        psoda_gpu_leave();
        psoda_cuda->cuDevicePrimaryCtxRelease(gpu->device);
    }
    for (int variant = 0; gpu && variant < PSODA_VARIANTS; variant++)
        free(gpu->kernels[variant].image);
    free(gpu);
}

const char *psoda_gpu_name(const psoda_gpu *gpu)
{
    return gpu->name;
}

bool psoda_gpu_has_watchdog(const psoda_gpu *gpu)
{
    return gpu->has_watchdog;
}

int psoda_gpu_count(void)
{
    int count = 0;
    if (psoda_cuda_load(NULL) == PSODA_OK)
        psoda_cuda->cuDeviceGetCount(&count);
    return count;
}

static psoda_status load_module(psoda_gpu *gpu, const psoda_model *model, unsigned variant,
                                psoda_error *error)
{
    psoda_gpu_kernel *kernel = &gpu->kernels[variant];
    PSODA_TRY(psoda_gpu_compile(gpu, model, variant, error));
    const CUresult result = psoda_cuda->cuModuleLoadData(
        &kernel->module, kernel->image ? kernel->image : model->gpu_image);
    free(kernel->image);
    kernel->image = NULL;
    return result == CUDA_SUCCESS ? PSODA_OK
                                  : psoda_cuda_failure(result, "cuModuleLoadData", error);
}

/* CUDA reserves a kernel's local memory for every thread that could be resident, and keeps it. */
static psoda_status check_local_memory(const psoda_gpu *gpu, CUfunction function,
                                       psoda_error *error)
{
    int frame = 0;
    size_t reserved_frame = 0;
    PSODA_CUDA(cuFuncGetAttribute, &frame, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    PSODA_CUDA(cuCtxGetLimit, &reserved_frame, CU_LIMIT_STACK_SIZE);
    if ((size_t)frame <= reserved_frame)
        return PSODA_OK;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    PSODA_CUDA(cuMemGetInfo, &free_bytes, &total_bytes);
    const size_t bytes = ((size_t)frame - reserved_frame) * (size_t)gpu->multiprocessors *
                         (size_t)gpu->threads_per_multiprocessor;
    if (frame <= MOST_LOCAL_BYTES && bytes <= free_bytes)
        return PSODA_OK;
    return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY,
                      "this model needs %d bytes of local memory for each GPU thread, %.1f GB in "
                      "all, and %.1f GB is free; use storage auto or strided, or the CPU",
                      frame, (double)bytes / 1e9, (double)free_bytes / 1e9);
}

/* Sets how many warps run at once, and leaves the rest of shared memory to the L1 cache. */
static psoda_status fit_kernel(const psoda_gpu *gpu, psoda_gpu_kernel *kernel, CUfunction function,
                               psoda_error *error)
{
    /* Code that was compiled for another architecture may count on more shared memory. */
    const size_t most =
        (size_t)attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    const size_t for_each_warp = sizeof(double) * kernel->needs.shared * PSODA_WARP_LANES;
    while (kernel->needs.block_warps > 1 && kernel->needs.block_warps * for_each_warp > most)
        kernel->needs.block_warps /= 2;
    const int block_warps = (int)kernel->needs.block_warps;
    const int lanes = block_warps * PSODA_WARP_LANES;
    const int bytes = (int)for_each_warp * block_warps;
    int blocks = 0;
    PSODA_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               bytes);
    PSODA_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, lanes,
               (size_t)bytes);
    blocks = psoda_max_int(psoda_min_int(blocks, (int)kernel->needs.max_warps / block_warps), 1);
    const int all = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    const int used =
        blocks * (bytes + attribute(gpu, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK));
    PSODA_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
               psoda_min_int((100 * used + all - 1) / all, 100));
    kernel->resident_warps = (unsigned)(blocks * block_warps * gpu->multiprocessors);
    return PSODA_OK;
}

static psoda_status load_kernel(psoda_gpu *gpu, const psoda_call *call, unsigned variant,
                                psoda_error *error)
{
    const psoda_model *model = call->model;
    psoda_gpu_kernel *kernel = &gpu->kernels[variant];
    if (!kernel->module)
        PSODA_TRY(load_module(gpu, model, variant, error));
    char name[PSODA_MAX_SYMBOL];
    CUfunction function;
    CUdeviceptr needs;
    psoda_needs samples[PSODA_NEEDS_SAMPLES];
    psoda_symbol_name(model, variant, "kernel", name, sizeof name);
    PSODA_CUDA(cuModuleGetFunction, &function, kernel->module, name);
    psoda_symbol_name(model, variant, "check_times", name, sizeof name);
    PSODA_CUDA(cuModuleGetFunction, &kernel->check_times, kernel->module, name);
    psoda_symbol_name(model, variant, "needs", name, sizeof name);
    PSODA_CUDA(cuModuleGetGlobal, &needs, NULL, kernel->module, name);
    PSODA_CUDA(cuMemcpyAsync, psoda_address(samples), needs, sizeof samples, gpu->copy_stream);
    PSODA_CUDA(cuStreamSynchronize, gpu->copy_stream);
    kernel->needs = psoda_needs_of(call, samples);
    /* A kernel indexes a warp's scratch with ints. */
    if (kernel->needs.scratch > INT_MAX / PSODA_WARP_LANES)
        return PSODA_FAIL(error, PSODA_NO_DEVICE,
                          "this model's matrix is too large for a GPU thread; state its band or "
                          "pattern, or use the CPU");
    PSODA_TRY(check_local_memory(gpu, function, error));
    PSODA_TRY(fit_kernel(gpu, kernel, function, error));
    kernel->function = function;
    return PSODA_OK;
}

psoda_status psoda_gpu_load(psoda_gpu *gpu, psoda_call *call, unsigned variant, psoda_error *error)
{
    if (gpu->kernels[variant].function)
        return PSODA_OK;
    const double start = psoda_seconds();
    const psoda_status status = load_kernel(gpu, call, variant, error);
    call->compile_seconds += psoda_seconds() - start;
    return status;
}

/* Whether any system is stiff shows only once the explicit kernel has run. The Rosenbrock kernel is
 * compiled beside it if that takes under twice as long, so that a wrong guess costs less than a
 * right one saves. */
static int passes_worth_compiling(const psoda_call *call)
{
    const psoda_model_info *info = &call->model->info;
    const bool quick = info->jacobian_cost + info->factor_cost <= MOST_SETUP_TO_GUESS;
    return psoda_plan_hands_on(&call->plan) && quick ? 2 : 1;
}

psoda_status psoda_gpu_prepare(psoda_gpu *gpu, psoda_call *call, psoda_error *error)
{
    PSODA_TRY(psoda_gpu_enter(gpu, error));
    const psoda_status status =
        psoda_gpu_load_first(gpu, call, passes_worth_compiling(call), error);
    psoda_gpu_leave();
    return status;
}

#endif
