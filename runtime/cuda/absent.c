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

#endif
