/* Compiles a plan's kernels, several at a time, since NVRTC gives each only one core. */
#include "model/error.h"

#if PSODA_HAVE_CUDA

#include "runtime/cuda/device.h"

#include <pthread.h>
#include <stdlib.h>

#include "model/equations.h"
#include "runtime/compile.h"

#define COMPILER_STACK_BYTES ((size_t)64 << 20)

typedef struct {
    psoda_gpu *gpu;
    const psoda_model *model;
    unsigned variant;
    pthread_t thread;
} side_build;

psoda_status psoda_gpu_compile(psoda_gpu *gpu, const psoda_model *model, unsigned variant,
                               psoda_error *error)
{
    psoda_gpu_kernel *kernel = &gpu->kernels[variant];
    if (!model->equations || kernel->image || kernel->module)
        return PSODA_OK;
    char *unit = NULL;
    PSODA_TRY(psoda_write_unit(model->equations, model->name, &variant, 1, &unit, error));
    const psoda_status status =
        psoda_compile_for_gpu(unit, gpu->architecture, &kernel->image, error);
    free(unit);
    return status;
}

/* A failure is left for the pass that needs the kernel to meet again, and report. */
static void *run_build(void *data)
{
    const side_build *build = data;
    psoda_gpu_compile(build->gpu, build->model, build->variant, NULL);
    return NULL;
}

static bool start_build(side_build *build)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES);
    const bool started = pthread_create(&build->thread, &attributes, run_build, build) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* Two passes may share a kernel. */
static bool comes_earlier(const psoda_call *call, int pass)
{
    for (int earlier = 0; earlier < pass; earlier++)
        if (psoda_pass_variant(call, earlier) == psoda_pass_variant(call, pass))
            return true;
    return false;
}

/* The threads are joined here, so none is inside NVRTC when the program forks or exits. */
psoda_status psoda_gpu_load_first(psoda_gpu *gpu, psoda_call *call, int n_passes,
                                  psoda_error *error)
{
    const unsigned first = psoda_pass_variant(call, 0);
    if (gpu->kernels[first].function)
        return PSODA_OK;
    const int at_once = call->model->equations ? psoda_min_int(n_passes, psoda_count_cores()) : 1;
    side_build builds[PSODA_MAX_PASSES];
    int started = 0;
    for (int pass = 1; pass < at_once; pass++) {
        builds[started] = (side_build){
            .gpu = gpu, .model = call->model, .variant = psoda_pass_variant(call, pass)};
        if (!comes_earlier(call, pass))
            started += start_build(&builds[started]);
    }
    const psoda_status status = psoda_gpu_load(gpu, call, first, error);
    const double loaded = psoda_seconds();
    for (int i = 0; i < started; i++)
        pthread_join(builds[i].thread, NULL);
    call->compile_seconds += psoda_seconds() - loaded;
    return status;
}

#endif
