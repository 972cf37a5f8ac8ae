/* What is behind a psoda_model. Models built ahead of time define one statically. */
#ifndef PSODA_KERNELS_MODEL_H
#define PSODA_KERNELS_MODEL_H

#include "kernels/job.h"
#include "polysoda/polysoda.h"

struct psoda_model {
    psoda_model_info info;
    const char *name; /* the kernel with key K has the prefix <name>_<K> */

    /* Compiled on demand: the source of each kernel is written from this. */
    struct psoda_equations *equations;

    /* Built ahead of time. */
    const psoda_cpu_kernel *cpu_kernels[PSODA_KEY_COUNT];
    const void *gpu_image; /* a fatbin, or NULL */
    unsigned gpu_keys;     /* bit K: the image has the kernel with key K */
};

#endif
