/* Device memory and streams as a caller would have them, from a libcuda that is loaded on first
 * use. Everything is on the first GPU, and is freed when the test ends. */
#ifndef PSODA_TESTS_SUPPORT_CUDA_BUFFERS_H
#define PSODA_TESTS_SUPPORT_CUDA_BUFFERS_H

#include "tests/support/solving.h"

/* The batch with its per-system inputs and its outputs copied to the device. */
psoda_batch cuda_upload_batch(test_solver solver, psoda_batch batch);
void cuda_download_result(const psoda_batch *on_device, const test_result *result);

/* NULL for NULL. */
void *cuda_upload(const void *host, size_t size);

/* Zeroed, and open to the host too. */
void *cuda_allocate_managed(size_t size);

/* A stream that does not wait for the default one. */
void *cuda_create_stream(void);
/* Queues a pause, then a copy between device buffers. */
void cuda_copy_late(void *to, const void *from, size_t size, void *stream);

/* Capture forbids allocating and waiting, on any thread. Ending it gives a graph to launch. */
void cuda_begin_capture(void *stream);
void *cuda_end_capture(void *stream);
void cuda_launch_graph(void *graph, void *stream);

void *cuda_current_context(void);
void cuda_set_context(void *context);

#endif
