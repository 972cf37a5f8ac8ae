/* What is behind a psoda_model. Models built ahead of time define one statically. */
#ifndef PSODA_KERNELS_MODEL_H
#define PSODA_KERNELS_MODEL_H

#include "kernels/job.h"
#include "polysoda/polysoda.h"

typedef struct {
    unsigned variant;
    const psoda_cpu_kernel *cpu; /* NULL: this one is in the GPU image */
} psoda_built_kernel;

struct psoda_model {
    psoda_model_info info;
    const char *name; /* the kernel of variant V has the prefix <name>_<V> */
    void *user;       /* for the kernels' settings */
    bool allocated;   /* and so not static */

    /* Compiled on demand: the source of each kernel is written from this. */
    struct psoda_equations *equations;

    /* Built ahead of time. */
    const psoda_built_kernel *built;
    size_t n_built;
    const void *gpu_image; /* a fatbin, or NULL */
};

#endif
