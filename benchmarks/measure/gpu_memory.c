#include "benchmarks/measure/gpu_memory.h"

#include "benchmarks/measure/support.h"

#ifdef BENCH_HAS_CUDA
#include <cuda_runtime_api.h>

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        bench_die("CUDA: %s", cudaGetErrorString(status));
}
#define CUDA(call) check(call)
#else
#define CUDA(call) bench_die("timing a GPU needs a build that finds the CUDA toolkit")
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

void *bench_gpu_array(const void *contents, size_t size)
{
    void *array = NULL;
    if (size == 0)
        return NULL;
    CUDA(cudaMalloc(&array, size));
    if (contents)
        CUDA(cudaMemcpy(array, contents, size, cudaMemcpyHostToDevice));
    CUDA(cudaStreamSynchronize(NULL)); /* a copy from pageable memory may return early */
    return array;
}

void bench_gpu_read(void *destination, const void *array, size_t size)
{
    CUDA(cudaMemcpy(destination, array, size, cudaMemcpyDeviceToHost));
}

void bench_gpu_free(void *array)
{
    CUDA(cudaFree(array));
}
