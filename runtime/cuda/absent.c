/* The GPU back end of a build without CUDA. */
#include "runtime/gpu.h"

#if !PSODA_HAVE_CUDA

#include "model/error.h"

static psoda_status absent(psoda_error *error)
{
    return PSODA_FAIL(
        error, PSODA_NO_DEVICE,
        "polysoda was built without CUDA; install the CUDA toolkit and build it again "
        "to use a GPU");
}

psoda_status psoda_gpu_open(int index, size_t memory_limit, psoda_gpu **gpu, psoda_error *error)
{
    (void)index;
    (void)memory_limit;
    *gpu = NULL;
    return absent(error);
}

void psoda_gpu_close(psoda_gpu *gpu)
{
    (void)gpu;
}

const char *psoda_gpu_name(const psoda_gpu *gpu)
{
    (void)gpu;
    return "";
}

psoda_status psoda_gpu_prepare(psoda_gpu *gpu, psoda_call *call, psoda_error *error)
{
    (void)gpu;
    (void)call;
    return absent(error);
}

psoda_status psoda_gpu_solve(psoda_gpu *gpu, psoda_call *call, psoda_error *error)
{
    return psoda_gpu_prepare(gpu, call, error);
}

bool psoda_gpu_has_watchdog(const psoda_gpu *gpu)
{
    (void)gpu;
    return false;
}

int psoda_gpu_count(void)
{
    return 0;
}

psoda_status psoda_gpu_prepare_cells(psoda_gpu *gpu, psoda_call *call,
                                     const psoda_stepper_options *setup, psoda_stepper_info *info,
                                     psoda_error *error)
{
    (void)setup;
    (void)info;
    return psoda_gpu_prepare(gpu, call, error);
}

psoda_status psoda_gpu_check_cells(psoda_gpu *gpu, const psoda_spans *spans, psoda_error *error)
{
    (void)spans;
    return psoda_gpu_prepare(gpu, NULL, error);
}

psoda_status psoda_gpu_advance(psoda_gpu *gpu, psoda_call *call, size_t scratch_bytes, void *stream,
                               psoda_error *error)
{
    (void)scratch_bytes;
    (void)stream;
    return psoda_gpu_prepare(gpu, call, error);
}

psoda_status psoda_gpu_read_tally(psoda_gpu *gpu, void *stream, psoda_tally *tally,
                                  psoda_error *error)
{
    (void)stream;
    (void)tally;
    return psoda_gpu_prepare(gpu, NULL, error);
}

#endif
