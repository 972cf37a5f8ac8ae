/* How many systems share a vector on this CPU, and what passes between the two sections of a kernel
 * that has lanes: one decides for each system, and the other computes for all at once. */
#ifndef PSODA_STATE_LANES_H
#define PSODA_STATE_LANES_H

#include "state/portable.h"

#if !PSODA_GPU && defined(__x86_64__) && defined(__AVX512F__) && defined(__AVX512DQ__)
#define PSODA_NATIVE_LANES 8
#define PSODA_VECTOR_ABI "_ZGVeN8"
#elif !PSODA_GPU && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
#define PSODA_NATIVE_LANES 4
#define PSODA_VECTOR_ABI "_ZGVdN4"
#else
#define PSODA_NATIVE_LANES 1
#endif

/* The C flags may say 1, for none; or 2, 4 or 8 on any CPU. */
#ifndef PSODA_LANES
#define PSODA_LANES PSODA_NATIVE_LANES
#endif

#ifndef PSODA_HAS_VECTOR_MATH
#if PSODA_LANES == PSODA_NATIVE_LANES && defined(__GLIBC__) && __GLIBC_MINOR__ >= 35
#define PSODA_HAS_VECTOR_MATH 1
#else
#define PSODA_HAS_VECTOR_MATH 0
#endif
#endif

/* One attempt of each lane. An unsigned has a bit for each. */
typedef struct {
    double length[PSODA_LANES], h[PSODA_LANES];
    /* Of each clock, if the model depends on t. */
    double origin[PSODA_LANES], elapsed[PSODA_LANES], horizon[PSODA_LANES];
    unsigned active, interpolates;
    bool fresh; /* in every active lane */

    /* The findings. */
    double error[PSODA_LANES];
    float ideal[PSODA_LANES]; /* see ideal_ratio */
    unsigned hints_other, bad_pivot;
    unsigned tested_inside, passed_inside; /* of the Rosenbrock interpolant */
} psoda_lane_sweep;

#endif
