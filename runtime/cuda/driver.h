/* The CUDA driver, loaded when first needed so that programs start on machines without one. */
#ifndef PSODA_RUNTIME_CUDA_DRIVER_H
#define PSODA_RUNTIME_CUDA_DRIVER_H

#include <cuda.h>
#include <stdint.h>

#include "polysoda/polysoda.h"

/* cuda.h turns some of these names into versioned ones, which are then the ones loaded. */
#define PSODA_CUDA_FUNCTIONS(FUNCTION)                    \
    FUNCTION(cuInit)                                      \
    FUNCTION(cuGetErrorString)                            \
    FUNCTION(cuDeviceGetCount)                            \
    FUNCTION(cuDeviceGet)                                 \
    FUNCTION(cuDeviceGetName)                             \
    FUNCTION(cuDeviceGetAttribute)                        \
    FUNCTION(cuDevicePrimaryCtxRetain)                    \
    FUNCTION(cuDevicePrimaryCtxRelease)                   \
    FUNCTION(cuCtxPushCurrent)                            \
    FUNCTION(cuCtxPopCurrent)                             \
    FUNCTION(cuCtxGetLimit)                               \
    FUNCTION(cuModuleLoadData)                            \
    FUNCTION(cuModuleUnload)                              \
    FUNCTION(cuModuleGetFunction)                         \
    FUNCTION(cuModuleGetGlobal)                           \
    FUNCTION(cuFuncGetAttribute)                          \
    FUNCTION(cuFuncSetAttribute)                          \
    FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    FUNCTION(cuLaunchKernel)                              \
    FUNCTION(cuMemGetInfo)                                \
    FUNCTION(cuMemAlloc)                                  \
    FUNCTION(cuMemFree)                                   \
    FUNCTION(cuMemAllocHost)                              \
    FUNCTION(cuMemFreeHost)                               \
    FUNCTION(cuMemcpyAsync)                               \
    FUNCTION(cuMemsetD32Async)                            \
    FUNCTION(cuPointerGetAttributes)                      \
    FUNCTION(cuStreamCreate)                              \
    FUNCTION(cuStreamDestroy)                             \
    FUNCTION(cuStreamIsCapturing)                         \
    FUNCTION(cuStreamQuery)                               \
    FUNCTION(cuStreamSynchronize)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define PSODA_CUDA_MEMBER(name) __typeof__(name) *name;
typedef struct {
    PSODA_CUDA_FUNCTIONS(PSODA_CUDA_MEMBER)
} psoda_cuda_functions;

/* Valid once psoda_cuda_load has succeeded. */
extern const psoda_cuda_functions *const psoda_cuda;

/* Loads and initialises the driver, or says why this process has no GPU. */
psoda_status psoda_cuda_load(psoda_error *error);

/* The status for a driver call that failed. */
psoda_status psoda_cuda_failure(CUresult result, const char *call, psoda_error *error);

/* Both return from the calling function on failure; the second needs an error in scope. */
#define PSODA_TRY(expression)                    \
    do {                                         \
        const psoda_status tried = (expression); \
        if (tried != PSODA_OK)                   \
            return tried;                        \
    } while (0)
#define PSODA_CUDA(function, ...)                                  \
    do {                                                           \
        const CUresult called = psoda_cuda->function(__VA_ARGS__); \
        if (called != CUDA_SUCCESS)                                \
            return psoda_cuda_failure(called, #function, error);   \
    } while (0)

/* Host and device share one address space, so device memory is held by ordinary pointers. */
static inline CUdeviceptr psoda_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

#endif
