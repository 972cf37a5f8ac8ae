#include "benchmarks/measure/gpu_memory.h"

#include "benchmarks/measure/support.h"

#ifdef BENCH_HAS_CUDA
#include <cuda_runtime_api.h>

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        bench_die("CUDA: %s", cudaGetErrorString(status));
}

void *bench_gpu_array(const void *contents, size_t size)
{
    void *array = NULL;
    if (size == 0)
        return NULL;
    check(cudaMalloc(&array, size));
    if (contents)
        check(cudaMemcpy(array, contents, size, cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(NULL)); /* a copy from pageable memory may return early */
    return array;
}

void bench_gpu_read(void *destination, const void *array, size_t size)
{
    check(cudaMemcpy(destination, array, size, cudaMemcpyDeviceToHost));
}

void bench_gpu_free(void *array)
{
    check(cudaFree(array));
}

size_t bench_gpu_bytes_in_use(void)
{
    size_t free_bytes, total_bytes;
    check(cudaMemGetInfo(&free_bytes, &total_bytes));
    return total_bytes - free_bytes;
}
#else
size_t bench_gpu_bytes_in_use(void)
{
    return 0;
}

/* No array can be made, so the other two are never reached. */
void *bench_gpu_array(const void *contents, size_t size)
{
    (void)contents, (void)size;
    bench_die("timing a GPU needs a build that finds the CUDA toolkit");
}

void bench_gpu_read(void *destination, const void *array, size_t size)
{
    (void)destination, (void)array, (void)size;
}

void bench_gpu_free(void *array)
{
    (void)array;
}
#endif
