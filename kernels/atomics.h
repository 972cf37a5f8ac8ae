/* The little that the CPU loop and the CUDA kernel share between threads. */
#ifndef PSODA_KERNELS_ATOMICS_H
#define PSODA_KERNELS_ATOMICS_H

#include "state/portable.h"

/* Returns the value before. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it */
PSODA_FN unsigned psoda_atomic_add(unsigned *counter, unsigned amount)
{
#if PSODA_GPU
    return atomicAdd(counter, amount);
#else
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

PSODA_FN unsigned psoda_atomic_read(const unsigned *counter)
{
#if PSODA_GPU
    return *(const volatile unsigned *)counter;
#else
    return __atomic_load_n(counter, __ATOMIC_RELAXED);
#endif
}

#endif
