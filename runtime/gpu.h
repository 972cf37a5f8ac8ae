/* The GPU back end. In a build without CUDA, psoda_gpu_open only says so. */
#ifndef PSODA_RUNTIME_GPU_H
#define PSODA_RUNTIME_GPU_H

#include "polysoda/cells.h"
#include "runtime/checks.h"

typedef struct psoda_gpu psoda_gpu;

/* Returns PSODA_NO_DEVICE, with the reason, if that GPU cannot be used. */
psoda_status psoda_gpu_open(int index, size_t memory_limit, psoda_gpu **gpu, psoda_error *error);
void psoda_gpu_close(psoda_gpu *gpu);

const char *psoda_gpu_name(const psoda_gpu *gpu);

bool psoda_gpu_has_watchdog(const psoda_gpu *gpu);

/* Makes the plan's first kernel ready. It touches none of the batch, so that on failure the CPU
 * can still take over. */
psoda_status psoda_gpu_prepare(psoda_gpu *gpu, psoda_call *call, psoda_error *error);

psoda_status psoda_gpu_solve(psoda_gpu *gpu, psoda_call *call, psoda_error *error);

/* Loads every kernel of the plan, points the call's job at the device's copies of its tables, and
 * fills in what info says of the GPU. */
psoda_status psoda_gpu_prepare_cells(psoda_gpu *gpu, psoda_call *call,
                                     const psoda_stepper_options *setup, psoda_stepper_info *info,
                                     psoda_error *error);

/* Checks that the cells' arrays are where the GPU can reach them. */
psoda_status psoda_gpu_check_cells(psoda_gpu *gpu, const psoda_spans *spans, psoda_error *error);

/* Queues the passes for the cells in the call's job. */
psoda_status psoda_gpu_advance(psoda_gpu *gpu, psoda_call *call, size_t scratch_bytes, void *stream,
                               psoda_error *error);

psoda_status psoda_gpu_read_tally(psoda_gpu *gpu, void *stream, psoda_tally *tally,
                                  psoda_error *error);

#endif
