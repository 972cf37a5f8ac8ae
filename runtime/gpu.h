/* The GPU back end. In a build without CUDA, psoda_gpu_open only says so. */
#ifndef PSODA_RUNTIME_GPU_H
#define PSODA_RUNTIME_GPU_H

#include "runtime/call.h"

typedef struct psoda_gpu psoda_gpu;

/* Returns PSODA_NO_DEVICE, with the reason, if that GPU cannot be used. */
psoda_status psoda_gpu_open(int index, size_t memory_limit, psoda_gpu **gpu, psoda_error *error);
void psoda_gpu_close(psoda_gpu *gpu);

const char *psoda_gpu_name(const psoda_gpu *gpu);

/* Makes the plan's first kernel ready. It touches none of the batch, so that on failure the CPU
 * can still take over. */
psoda_status psoda_gpu_prepare(psoda_gpu *gpu, psoda_call *call, psoda_error *error);

psoda_status psoda_gpu_solve(psoda_gpu *gpu, psoda_call *call, psoda_error *error);

#endif
