/* Device arrays, through the CUDA runtime where the build has it. */
#ifndef BENCHMARKS_MEASURE_GPU_MEMORY_H
#define BENCHMARKS_MEASURE_GPU_MEMORY_H

#include <stddef.h>

/* Holds a copy of contents, unless that is NULL. */
void *bench_gpu_array(const void *contents, size_t size);
void bench_gpu_read(void *destination, const void *array, size_t size);
void bench_gpu_free(void *array);

/* By all processes. */
size_t bench_gpu_bytes_in_use(void);

#endif
