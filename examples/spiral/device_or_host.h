/* Lets spiral.c build both with nvcc and as plain C. */
#ifndef SPIRAL_DEVICE_OR_HOST_H
#define SPIRAL_DEVICE_OR_HOST_H

#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__

#define MEMORY PSODA_MEMORY_DEVICE
#define KERNEL static __global__
#define BY_VALUE __grid_constant__
#define FOR_EACH(cell, count) \
    for (long cell = blockIdx.x * 128L + threadIdx.x; cell < (count); cell += gridDim.x * 128L)
#define LAUNCH(kernel, count) kernel<<<(unsigned)((count) + 127) / 128, 128>>>

static void *zeroed(size_t bytes)
{
    void *memory = NULL;
    return cudaMalloc(&memory, bytes) || cudaMemset(memory, 0, bytes) ? NULL : memory;
}

static bool copy(void *to, const void *from, size_t bytes)
{
    return cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess;
}

#define release cudaFree

#else

#define MEMORY PSODA_MEMORY_HOST
#define KERNEL static
#define BY_VALUE
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares cell. */
#define FOR_EACH(cell, count) for (long cell = 0; (cell) < (count); (cell)++)
#define LAUNCH(kernel, count) kernel

static void *zeroed(size_t bytes)
{
    return calloc(bytes, 1);
}

static bool copy(void *to, const void *from, size_t bytes)
{
    return memcpy(to, from, bytes) != NULL;
}

#define release free

#endif

#endif
