/* What differs between C compilers, nvcc and NVRTC. */
#ifndef PSODA_STATE_PORTABLE_H
#define PSODA_STATE_PORTABLE_H

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stddef.h>
#else
typedef long ptrdiff_t;
#endif

#define PSODA_PRAGMA(text) _Pragma(#text)
#define PSODA_JOIN_EXPANDED(a, b) a##_##b
#define PSODA_JOIN(a, b) PSODA_JOIN_EXPANDED(a, b)

#ifdef __CUDACC__
#define PSODA_GPU 1
#define PSODA_DEVICE __device__
#define PSODA_FN static __device__ __forceinline__
#define PSODA_CALLED_FN static __device__ __noinline__
#define PSODA_TABLE static __device__ const
/* For tables that all lanes read at the same index. */
#define PSODA_UNIFORM_TABLE static __constant__ const
#define PSODA_UNROLL _Pragma("unroll")
#define PSODA_UNROLL_BY(count) PSODA_PRAGMA(unroll count)
/* Keeps loads from being hoisted out of their phase, where they would only cost registers. */
#define PSODA_PHASE_BARRIER() asm volatile("" ::: "memory")
/* The same for loads from tables, through the int that indexes them. */
#define PSODA_PIN(index) asm volatile("" : "+r"(index))
#else
#define PSODA_GPU 0
#define PSODA_DEVICE
#define PSODA_FN static inline __attribute__((always_inline, unused))
#define PSODA_CALLED_FN static __attribute__((noinline, unused))
#define PSODA_TABLE static __attribute__((unused)) const
#define PSODA_UNIFORM_TABLE PSODA_TABLE
#ifdef __clang__
#define PSODA_UNROLL
#else
#define PSODA_UNROLL _Pragma("GCC unroll 32")
#endif
#define PSODA_UNROLL_BY(count)
#define PSODA_PHASE_BARRIER() ((void)0)
#define PSODA_PIN(index) ((void)0)
#ifndef __cplusplus
#include <stdbool.h>
#endif
#endif
/* An initialiser for any struct that neither language warns about. */
#ifdef __cplusplus
#define PSODA_ZEROED \
    {                \
    }
#else
#define PSODA_ZEROED \
    {                \
        0            \
    }
#endif
#define PSODA_ROLLED PSODA_UNROLL_BY(1)
#define PSODA_RARELY(condition) __builtin_expect(!!(condition), 0)

#define PSODA_EPSILON 2.220446049250313e-16
#define PSODA_HUGE 1.7976931348623157e308
#define PSODA_HUGE_FLOAT 3.4028234e38F

/* ---- Scalars. ---- */

PSODA_FN double psoda_from_bits(long long bits)
{
#if PSODA_GPU
    return __longlong_as_double(bits);
#else
    double x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
#endif
}

PSODA_FN long long psoda_to_bits(double x)
{
#if PSODA_GPU
    return __double_as_longlong(x);
#else
    long long bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
#endif
}

#define PSODA_NAN psoda_from_bits(0x7ff8000000000000LL)
#define PSODA_INFINITY psoda_from_bits(0x7ff0000000000000LL)

PSODA_FN void psoda_copy_bytes(void *to, const void *from, size_t size)
{
#if PSODA_GPU
    memcpy(to, from, size);
#else
    __builtin_memcpy(to, from, size);
#endif
}

PSODA_FN int psoda_min_int(int a, int b)
{
    return a < b ? a : b;
}

PSODA_FN int psoda_max_int(int a, int b)
{
    return a > b ? a : b;
}

/* Each of these four returns b if a is NaN. */
PSODA_FN double psoda_min(double a, double b)
{
    return a < b ? a : b;
}

PSODA_FN double psoda_max(double a, double b)
{
    return a > b ? a : b;
}

PSODA_FN float psoda_minf(float a, float b)
{
#if PSODA_GPU
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

PSODA_FN float psoda_maxf(float a, float b)
{
#if PSODA_GPU
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}

/* Step control needs two or three digits, so it runs in approximate single precision. */
PSODA_FN float psoda_rough_divide(float a, float b)
{
#if PSODA_GPU
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    return a * inverse;
#else
    return a / b;
#endif
}

/* x^exponent to about three digits, for x >= 0 and |exponent| < 1. */
PSODA_FN float psoda_rough_power(float x, float exponent)
{
#if PSODA_GPU
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    x *= exponent;
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    /* A float's bits are a piecewise linear log2; a parabola corrects each piece. */
    const float unit = 8388608.0F;
    int bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    bits &= 0x7fffffff;
    const float mantissa = (float)(bits & 0x7fffff) / unit;
    const float log = (float)bits / unit - 127.0F + 0.346F * mantissa * (1.0F - mantissa);
    bits = (int)((log * exponent + 127.0F) * unit);
    const float fraction = (float)(bits & 0x7fffff) / unit;
    bits -= (int)(0.341F * unit * fraction * (1.0F - fraction));
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
#endif
}

#include "state/real.h"

#endif
