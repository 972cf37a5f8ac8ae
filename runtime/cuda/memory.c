/* A solver's device memory, and checks on the caller's. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

size_t psoda_gpu_room(const psoda_gpu *gpu, psoda_buffer_index index, size_t wanted)
{
    const size_t held = gpu->buffers[index].bytes;
    if (wanted <= held)
        return wanted;
    size_t allowed = gpu->memory_limit;
    for (psoda_buffer_index other = 0; other < PSODA_BUFFERS; other++)
        allowed -= other == index ? 0 : gpu->buffers[other].bytes;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    psoda_cuda->cuMemGetInfo(&free_bytes, &total_bytes);
    /* An eighth stays free for the driver's own needs and its rounding of sizes. */
    const size_t possible = held + free_bytes - free_bytes / 8;
    const size_t room = possible < allowed ? possible : allowed;
    return wanted < room ? wanted : room;
}

void psoda_gpu_release(psoda_gpu *gpu, psoda_buffer_index index)
{
    if (gpu->buffers[index].data)
        psoda_cuda->cuMemFree(psoda_address(gpu->buffers[index].data));
    gpu->buffers[index] = (psoda_buffer){NULL, 0};
}

psoda_status psoda_gpu_reserve(psoda_gpu *gpu, psoda_buffer_index index, size_t bytes,
                               psoda_error *error)
{
    if (bytes <= gpu->buffers[index].bytes)
        return PSODA_OK;
    const size_t room = psoda_gpu_room(gpu, index, bytes);
    if (room < bytes)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY,
                          "too little GPU memory: at least %zu more bytes are needed; free some, "
                          "raise memory_limit, or use the CPU",
                          bytes - room);
    psoda_gpu_release(gpu, index);
    CUdeviceptr address;
    PSODA_CUDA(cuMemAlloc, &address, bytes);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as integers. */
    gpu->buffers[index] = (psoda_buffer){(char *)(uintptr_t)address, bytes};
    return PSODA_OK;
}

psoda_status psoda_gpu_reserve_staging(psoda_gpu *gpu, size_t bytes, psoda_error *error)
{
    if (bytes <= gpu->staging.bytes)
        return PSODA_OK;
    if (gpu->staging.data)
        psoda_cuda->cuMemFreeHost(gpu->staging.data);
    gpu->staging = (psoda_buffer){NULL, 0};
    void *data;
    PSODA_CUDA(cuMemAllocHost, &data, bytes);
    gpu->staging = (psoda_buffer){data, bytes};
    return PSODA_OK;
}

psoda_status psoda_gpu_copy(void *to, const void *from, size_t bytes, CUstream stream,
                            psoda_error *error)
{
    PSODA_CUDA(cuMemcpyAsync, psoda_address(to), psoda_address(from), bytes, stream);
    return PSODA_OK;
}

psoda_status psoda_gpu_check_address(const psoda_gpu *gpu, const char *name, const void *pointer,
                                     bool for_device, psoda_error *error)
{
    CUpointer_attribute which[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned managed = 0;
    int owner = 0;
    void *answers[] = {&type, &managed, &owner};
    PSODA_CUDA(cuPointerGetAttributes, 3, which, answers, psoda_address(pointer));
    const bool device_only = type == CU_MEMORYTYPE_DEVICE && !managed;
    if (for_device && type == 0)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "%s is not in device memory, or is too short for the batch; for host "
                          "arrays use PSODA_MEMORY_HOST",
                          name);
    if (for_device && device_only && owner != gpu->index)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "%s is on GPU %d, and the solver on GPU %d; set cuda_index", name, owner,
                          gpu->index);
    if (!for_device && device_only)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "%s is in device memory; shared inputs belong on the host, and other "
                          "device arrays need PSODA_MEMORY_DEVICE",
                          name);
    return PSODA_OK;
}

psoda_status psoda_gpu_check_pointers(const psoda_gpu *gpu, const psoda_call *call,
                                      psoda_error *error)
{
    const psoda_batch *batch = call->batch;
    for (const psoda_array *array = call->arrays; array < call->arrays + call->n_arrays; array++) {
        const char *start = psoda_array_in(&call->job, array);
        const bool for_device =
            batch->memory == PSODA_MEMORY_DEVICE && array->role != PSODA_SHARED_ARRAY;
        PSODA_TRY(psoda_gpu_check_address(gpu, array->name, start, for_device, error));
        if (for_device)
            PSODA_TRY(psoda_gpu_check_address(
                gpu, array->name, start + batch->n_systems * array->row_bytes - 1, true, error));
    }
    return PSODA_OK;
}

#endif
