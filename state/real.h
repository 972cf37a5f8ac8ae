/* psoda_real: one value for each of PSODA_WIDTH systems. Include it through state/portable.h.
 *
 * Arithmetic and comparisons use C's operators. A comparison gives a psoda_mask, and masks
 * combine with & and |. psoda_size is a magnitude whose maximum carries NaN. */
#ifndef PSODA_STATE_REAL_H
#define PSODA_STATE_REAL_H

#ifndef PSODA_WIDTH
#define PSODA_WIDTH 1
#endif

/* gcc does not reliably turn a loop over lanes into one instruction, and immintrin.h would add a
 * third of a second to every compilation. */
#if defined(__AVX512F__) && !defined(__clang__)
#define PSODA_BUILTIN_WIDTH 8
#elif defined(__AVX2__) && defined(__FMA__) && !defined(__clang__)
#define PSODA_BUILTIN_WIDTH 4
#else
#define PSODA_BUILTIN_WIDTH 0
#endif
#define PSODA_USES_BUILTINS(width) (PSODA_WIDTH == (width) && PSODA_BUILTIN_WIDTH >= (width))
#define PSODA_ALL_EIGHT (-1)
#define PSODA_CURRENT_ROUNDING 4

#if PSODA_WIDTH == 1
typedef double psoda_real;
typedef bool psoda_mask;
#if PSODA_GPU
typedef int psoda_size; /* the high word of a double: the full range, and six digits */
#else
typedef long long psoda_size;
#endif
#define PSODA_LANE(value, lane) (value)
#else
typedef double psoda_real __attribute__((vector_size(8 * PSODA_WIDTH)));
typedef __typeof__((psoda_real){0} < (psoda_real){0}) psoda_mask;
typedef long long psoda_integers __attribute__((vector_size(8 * PSODA_WIDTH)));
typedef psoda_mask psoda_size;
#define PSODA_LANE(value, lane) ((value)[lane])
#endif

PSODA_FN psoda_real psoda_broadcast(double x)
{
#if PSODA_WIDTH == 1
    return x;
#else
    return x - (psoda_real){0};
#endif
}

PSODA_FN psoda_mask psoda_not(psoda_mask mask)
{
    return mask == 0;
}

/* Bit k is set if the mask holds in lane k. */
PSODA_FN unsigned psoda_lane_bits(psoda_mask mask)
{
#if PSODA_USES_BUILTINS(8)
    return __builtin_ia32_ptestmq512((psoda_integers)mask, (psoda_integers)mask, PSODA_ALL_EIGHT);
#elif PSODA_USES_BUILTINS(4)
    return (unsigned)__builtin_ia32_movmskpd256((psoda_real)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < PSODA_WIDTH; lane++)
        bits |= (unsigned)(PSODA_LANE(mask, lane) != 0) << lane;
    return bits;
#endif
}

PSODA_FN bool psoda_any(psoda_mask mask)
{
    return psoda_lane_bits(mask) != 0;
}

PSODA_FN psoda_real psoda_select(psoda_mask mask, psoda_real yes, psoda_real no)
{
#if PSODA_WIDTH == 1
    return mask ? yes : no;
#else
    return (psoda_real)((mask & (psoda_mask)yes) | (~mask & (psoda_mask)no));
#endif
}

PSODA_FN psoda_real psoda_abs(psoda_real x)
{
#if PSODA_WIDTH == 1
    return fabs(x);
#else
    return (psoda_real)((psoda_mask)x & 0x7fffffffffffffffLL);
#endif
}

/* a b + c, rounded the same way at every call site. CPU units are built with -ffp-contract=off. */
PSODA_FN psoda_real psoda_fma(psoda_real a, psoda_real b, psoda_real c)
{
#if PSODA_USES_BUILTINS(8)
    return __builtin_ia32_vfmaddpd512_mask(a, b, c, PSODA_ALL_EIGHT, PSODA_CURRENT_ROUNDING);
#elif PSODA_USES_BUILTINS(4) && defined(__FMA__)
    return __builtin_ia32_vfmaddpd256(a, b, c);
#elif PSODA_GPU || defined(__FMA__) || defined(__FP_FAST_FMA) || defined(__ARM_FEATURE_FMA)
    for (int lane = 0; lane < PSODA_WIDTH; lane++)
        PSODA_LANE(c, lane) = fma(PSODA_LANE(a, lane), PSODA_LANE(b, lane), PSODA_LANE(c, lane));
    return c;
#else
    return a * b + c;
#endif
}

/* a + b, never fused with a product that feeds it. */
PSODA_FN psoda_real psoda_sum(psoda_real a, psoda_real b)
{
#if PSODA_GPU
    return __dadd_rn(a, b);
#else
    return a + b;
#endif
}

/* 1 / x to six digits. */
PSODA_FN psoda_real psoda_rough_reciprocal(psoda_real x)
{
#if PSODA_GPU
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
#else
    return 1.0 / x;
#endif
}

/* 1 / x to about an ulp, for normal x; otherwise it may be NaN. */
PSODA_FN psoda_real psoda_reciprocal(psoda_real x)
{
#if PSODA_GPU
    const double guess = psoda_rough_reciprocal(x);
    const double miss = fma(-x, guess, 1.0);
    return fma(fma(miss, miss, miss), guess, guess);
#else
    return 1.0 / x;
#endif
}

PSODA_FN psoda_size psoda_size_of(psoda_real x)
{
#if PSODA_GPU
    return __double2hiint(x) & 0x7fffffff;
#elif PSODA_WIDTH == 1
    return psoda_to_bits(x) & 0x7fffffffffffffffLL;
#else
    return (psoda_size)psoda_abs(x);
#endif
}

#define PSODA_ZERO_SIZE psoda_size_of(psoda_broadcast(0.0))
#define PSODA_NO_LANES (psoda_broadcast(0.0) > 0.0)

/* max(size, |x|). Doubles order as their bits do, with NaN above infinity. */
PSODA_FN psoda_size psoda_size_max(psoda_size size, psoda_real x)
{
#if PSODA_GPU && __CUDA_ARCH__ >= 800
    /* Read as floats, high words keep their order, and the absolute value comes free. */
    float result;
    asm("max.NaN.f32 %0, %1, %2;"
        : "=f"(result)
        : "f"(__int_as_float(size)), "f"(fabsf(__int_as_float(__double2hiint(x)))));
    return __float_as_int(result);
#elif PSODA_WIDTH == 1
    const psoda_size other = psoda_size_of(x);
    return other > size ? other : size;
#elif PSODA_USES_BUILTINS(8)
    const psoda_integers other = (psoda_integers)psoda_size_of(x);
    return (psoda_size)__builtin_ia32_pmaxsq512_mask((psoda_integers)size, other, other,
                                                     PSODA_ALL_EIGHT);
#else
    const psoda_size other = psoda_size_of(x);
    return (psoda_size)psoda_select(other > size, (psoda_real)other, (psoda_real)size);
#endif
}

PSODA_FN psoda_real psoda_size_value(psoda_size size)
{
#if PSODA_GPU
    return __hiloint2double(size, 0);
#elif PSODA_WIDTH == 1
    return psoda_from_bits(size);
#else
    return (psoda_real)size;
#endif
}

PSODA_FN psoda_mask psoda_size_is_finite(psoda_size size)
{
    return size < psoda_size_of(psoda_broadcast(PSODA_INFINITY));
}

/* Whether a is more than about factor times b. */
PSODA_FN psoda_mask psoda_size_exceeds(psoda_size a, psoda_size b, double factor)
{
    return a - b > psoda_size_of(psoda_broadcast(factor)) - psoda_size_of(psoda_broadcast(1.0));
}

#endif
