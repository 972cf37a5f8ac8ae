#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define QUOTE(name) #name

static psoda_cuda_functions functions;
const psoda_cuda_functions *const psoda_cuda = &functions;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static psoda_error outcome;
static pid_t loading_process;

static void find(void *library, const char *name, void *member)
{
    void *symbol = dlsym(library, name);
    memcpy(member, (const void *)&symbol, sizeof symbol);
    if (!symbol)
        psoda_set_error(&outcome, PSODA_NO_DEVICE,
                        "the NVIDIA driver is too old to use a GPU (it lacks %s); update it", name);
}

static void load(void)
{
    loading_process = getpid();
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        psoda_set_error(&outcome, PSODA_NO_DEVICE, "no GPU: no NVIDIA driver is installed");
        return;
    }
#define FIND(name) find(library, QUOTE(name), (void *)&functions.name);
    PSODA_CUDA_FUNCTIONS(FIND)
    const CUresult result = outcome.status == PSODA_OK ? functions.cuInit(0) : CUDA_SUCCESS;
    if (result != CUDA_SUCCESS) {
        const char *text = NULL;
        functions.cuGetErrorString(result, &text);
        psoda_set_error(&outcome, PSODA_NO_DEVICE, "no GPU: the NVIDIA driver says \"%s\"",
                        text ? text : "unknown error");
    }
}

psoda_status psoda_cuda_load(psoda_error *error)
{
    pthread_once(&once, load);
    if (outcome.status != PSODA_OK)
        return PSODA_FAIL(error, PSODA_NO_DEVICE, "%s", outcome.message);
    if (getpid() != loading_process)
        return PSODA_FAIL(error, PSODA_NO_DEVICE,
                          "no GPU: CUDA cannot be used in a process forked after its parent used "
                          "it; fork first, or spawn the process");
    return PSODA_OK;
}

psoda_status psoda_cuda_failure(CUresult result, const char *call, psoda_error *error)
{
    const char *text = NULL;
    functions.cuGetErrorString(result, &text);
    text = text ? text : "unknown error";
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY,
                          "out of GPU memory in %s; free some, or use the CPU", call);
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE: /* as from a toolkit that is newer than the driver */
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return PSODA_FAIL(error, PSODA_NO_DEVICE,
                          "the model's GPU code does not suit this GPU or driver (%s); set "
                          "CMAKE_CUDA_ARCHITECTURES to include it, or update the driver",
                          text);
    default:
        return PSODA_FAIL(error, PSODA_DEVICE_FAULT, "CUDA error %d in %s: %s", (int)result, call,
                          text);
    }
}

#endif
