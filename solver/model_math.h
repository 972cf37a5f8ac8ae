/* math.h over psoda_real, for generated models. */
#ifndef PSODA_SOLVER_MODEL_MATH_H
#define PSODA_SOLVER_MODEL_MATH_H

#include "solver/digamma.h"
#include "solver/exponential.h"
#include "state/lanes.h"
#include "state/portable.h"

/* Each defines a function that gives `value`, of the doubles a and b, in every lane. */
#define PSODA_LANEWISE_UNARY(name, value)                \
    PSODA_FN psoda_real name(psoda_real x)               \
    {                                                    \
        for (int lane = 0; lane < PSODA_WIDTH; lane++) { \
            const double a = PSODA_LANE(x, lane);        \
            PSODA_LANE(x, lane) = value;                 \
        }                                                \
        return x;                                        \
    }
#define PSODA_LANEWISE_BINARY(name, value)                                 \
    PSODA_FN psoda_real name(psoda_real x, psoda_real y)                   \
    {                                                                      \
        for (int lane = 0; lane < PSODA_WIDTH; lane++) {                   \
            const double a = PSODA_LANE(x, lane), b = PSODA_LANE(y, lane); \
            PSODA_LANE(x, lane) = value;                                   \
        }                                                                  \
        return x;                                                          \
    }

/* glibc's libmvec, which -lm brings in, has these for whole vectors, good to four ulps. Its names
 * are those of the x86-64 vector function ABI. */
#undef PSODA_VECTOR_UNARY
#undef PSODA_VECTOR_BINARY
#if PSODA_WIDTH > 1 && PSODA_WIDTH == PSODA_LANES && PSODA_HAS_VECTOR_MATH
#define PSODA_VECTOR_UNARY(name, function) \
    __attribute__((const)) psoda_real name(psoda_real) __asm__(PSODA_VECTOR_ABI "v_" #function);
#define PSODA_VECTOR_BINARY(name, function) \
    __attribute__((const))                  \
    psoda_real name(psoda_real, psoda_real) __asm__(PSODA_VECTOR_ABI "vv_" #function);
#else
#define PSODA_VECTOR_UNARY(name, function) PSODA_LANEWISE_UNARY(name, function(a))
#define PSODA_VECTOR_BINARY(name, function) PSODA_LANEWISE_BINARY(name, function(a, b))
#endif

PSODA_FN psoda_real psoda_sqrt(psoda_real x)
{
#if PSODA_USES_BUILTINS(8)
    return __builtin_ia32_sqrtpd512_mask(x, x, PSODA_ALL_EIGHT, PSODA_CURRENT_ROUNDING);
#elif PSODA_USES_BUILTINS(4)
    return __builtin_ia32_sqrtpd256(x);
#else
    for (int lane = 0; lane < PSODA_WIDTH; lane++)
        PSODA_LANE(x, lane) = sqrt(PSODA_LANE(x, lane));
    return x;
#endif
}

/* clang-format off */
PSODA_VECTOR_UNARY(psoda_cbrt, cbrt)
PSODA_VECTOR_UNARY(psoda_exp2, exp2)
PSODA_VECTOR_UNARY(psoda_expm1, expm1)
PSODA_VECTOR_UNARY(psoda_log, log)
PSODA_VECTOR_UNARY(psoda_log2, log2)
PSODA_VECTOR_UNARY(psoda_log10, log10)
PSODA_VECTOR_UNARY(psoda_log1p, log1p)
PSODA_VECTOR_UNARY(psoda_sin, sin)
PSODA_VECTOR_UNARY(psoda_cos, cos)
PSODA_VECTOR_UNARY(psoda_tan, tan)
PSODA_VECTOR_UNARY(psoda_asin, asin)
PSODA_VECTOR_UNARY(psoda_acos, acos)
PSODA_VECTOR_UNARY(psoda_atan, atan)
PSODA_VECTOR_UNARY(psoda_sinh, sinh)
PSODA_VECTOR_UNARY(psoda_cosh, cosh)
PSODA_VECTOR_UNARY(psoda_tanh, tanh)
PSODA_VECTOR_UNARY(psoda_asinh, asinh)
PSODA_VECTOR_UNARY(psoda_acosh, acosh)
PSODA_VECTOR_UNARY(psoda_atanh, atanh)
PSODA_VECTOR_UNARY(psoda_erf, erf)
PSODA_VECTOR_UNARY(psoda_erfc, erfc)
PSODA_LANEWISE_UNARY(psoda_tgamma, tgamma(a))
PSODA_LANEWISE_UNARY(psoda_floor, floor(a))
PSODA_LANEWISE_UNARY(psoda_ceil, ceil(a))
PSODA_LANEWISE_UNARY(psoda_trunc, trunc(a))
PSODA_LANEWISE_UNARY(psoda_round, round(a))
PSODA_LANEWISE_UNARY(psoda_rint, rint(a))
PSODA_VECTOR_BINARY(psoda_pow, pow)
PSODA_VECTOR_BINARY(psoda_atan2, atan2)
PSODA_VECTOR_BINARY(psoda_hypot, hypot)
PSODA_LANEWISE_BINARY(psoda_fmod, fmod(a, b))
PSODA_LANEWISE_BINARY(psoda_remainder, remainder(a, b))
PSODA_LANEWISE_BINARY(psoda_fdim, fdim(a, b))
PSODA_LANEWISE_BINARY(psoda_copysign, copysign(a, b))
PSODA_LANEWISE_UNARY(psoda_digamma, psoda_digamma_of(a))
#if PSODA_GPU
PSODA_LANEWISE_UNARY(psoda_exp, psoda_straight_exp(a))
PSODA_LANEWISE_UNARY(psoda_to_float, (double)(float)a)
PSODA_LANEWISE_UNARY(psoda_lgamma, lgamma(a))
#else
PSODA_VECTOR_UNARY(psoda_exp, exp)
/* gcc 12 drops a plain pair of casts when it vectorises them. */
PSODA_LANEWISE_UNARY(psoda_to_float, (double)(volatile float){(float)a})
PSODA_LANEWISE_UNARY(psoda_lgamma, lgamma_r(a, &(int){0})) /* lgamma writes to a global */
#endif
/* clang-format on */

/* These are long and branch on a GPU, so long code calls one copy of each. */
#if PSODA_GPU
#define PSODA_ONE_COPY PSODA_CALLED_FN
#else
#define PSODA_ONE_COPY PSODA_FN
#endif

PSODA_ONE_COPY psoda_real psoda_log_call(psoda_real x)
{
    return psoda_log(x);
}

PSODA_ONE_COPY psoda_real psoda_pow_call(psoda_real x, psoda_real y)
{
    return psoda_pow(x, y);
}

/* A choice between two constants, as element k of a table whose rows are: no, no, yes, yes. A lane
 * loads two at a time, where making them would take eight instructions. */
#undef PSODA_CHOICE
#if PSODA_WIDTH == 1
#define PSODA_CHOICE(table, k, mask) ((table) + 2 * (mask))[(k) / 2 * 4 + (k) % 2]
#else
#define PSODA_CHOICE(table, k, mask)                                        \
    psoda_select(mask, psoda_broadcast((table)[(k) / 2 * 4 + (k) % 2 + 2]), \
                 psoda_broadcast((table)[(k) / 2 * 4 + (k) % 2]))
#endif

/* A GPU runs the passes of a loop over memory in groups. A short group repeats its last pass. */
#ifndef PSODA_GROUP
#define PSODA_GROUP(size) (PSODA_GPU ? (size) : 1)
#endif
/* NOLINTBEGIN(bugprone-macro-parentheses): they declare first, g and i */
#define PSODA_EACH_GROUP(first, size, begin, end) \
    PSODA_ROLLED                                  \
    for (int first = (begin); (first) < (end); (first) += PSODA_GROUP(size))
#define PSODA_EACH_IN_GROUP(g, i, size, first, end) \
    PSODA_UNROLL                                    \
    for (int g = 0, i = first; g < PSODA_GROUP(size); g++, i = psoda_min_int((first) + g, (end)-1))
/* NOLINTEND(bugprone-macro-parentheses) */

PSODA_FN psoda_real psoda_one_if(psoda_mask mask)
{
    return psoda_select(mask, psoda_broadcast(1.0), psoda_broadcast(0.0));
}

#if PSODA_GPU

/* The compiler may not fuse this: the generator has said where to. */
PSODA_FN double psoda_multiply(double a, double b)
{
    return __dmul_rn(a, b);
}

PSODA_FN double psoda_fmin(double a, double b)
{
    return fmin(a, b);
}

PSODA_FN double psoda_fmax(double a, double b)
{
    return fmax(a, b);
}

/* One comparison of the high word as a float, for which anything past 1e306 is not finite. */
PSODA_FN double psoda_finite_or_zero(double x)
{
    return fabsf(__int_as_float(__double2hiint(x))) < (float)PSODA_INFINITY ? x : 0.0;
}

PSODA_FN double psoda_rsqrt(double x)
{
    return rsqrt(x);
}

/* CUDA's division branches to a slow path, and so keeps neighbouring ones from overlapping. What
 * follows has no branch and fewer operations, and is good to two ulps. */

/* The miss of a guess that is 0 or infinite is NaN, although the guess is right. This turns NaN
 * into a small positive number, in one single-precision operation on the high word. */
PSODA_FN double psoda_tame(double miss)
{
    const float high = fminf(__int_as_float(__double2hiint(miss)), 1.0F);
    return __hiloint2double(__float_as_int(high), __double2loint(miss));
}

/* A power of two near 1 / sqrt(|x|). Its product with x is far from both ends of the range. */
PSODA_FN double psoda_centring_scale(double x)
{
    return __hiloint2double(0x5fe00000 - ((__double2hiint(x) & 0x7fe00000) >> 1), 0);
}

/* 1 / (x psoda_centring_scale(x)). Divisions by the same x share it. */
PSODA_FN double psoda_centred_inverse(double x)
{
    const double centred = __dmul_rn(x, psoda_centring_scale(x));
    const double guess = psoda_rough_reciprocal(centred);
    const double miss = psoda_tame(fma(-centred, guess, 1.0));
    return fma(fma(miss, miss, miss), guess, guess);
}

PSODA_FN double psoda_invert(double x)
{
    return __dmul_rn(psoda_centred_inverse(x), psoda_centring_scale(x));
}

/* Scaling a first is exact, unless the quotient itself is out of range. */
PSODA_FN double psoda_divide(double a, double b)
{
    return __dmul_rn(__dmul_rn(a, psoda_centring_scale(b)), psoda_centred_inverse(b));
}

/* 1 / (x sqrt(x)), as guess^3 (1 - miss)^(-3/2). The guess is infinite for a subnormal x, as the
 * result must be. */
PSODA_FN double psoda_rsqrt_cubed(double x)
{
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double square = __dmul_rn(guess, guess);
    const double miss = psoda_tame(fma(-x, square, 1.0));
    return __dmul_rn(__dmul_rn(square, fabs(guess)), fma(miss, fma(miss, 1.875, 1.5), 1.0));
}

#else

PSODA_FN psoda_real psoda_multiply(psoda_real a, psoda_real b)
{
    return a * b;
}

PSODA_FN psoda_real psoda_finite_or_zero(psoda_real x)
{
    return psoda_select(psoda_size_of(x) < psoda_size_of(psoda_broadcast(PSODA_INFINITY)), x,
                        psoda_broadcast(0.0));
}

/* The C library's fmin and fmax are calls. */
PSODA_FN psoda_real psoda_fmin(psoda_real a, psoda_real b)
{
    return psoda_select((a <= b) | psoda_not(b >= -PSODA_INFINITY), a, b);
}

PSODA_FN psoda_real psoda_fmax(psoda_real a, psoda_real b)
{
    return psoda_select((a >= b) | psoda_not(b >= -PSODA_INFINITY), a, b);
}

PSODA_FN psoda_real psoda_rsqrt(psoda_real x)
{
    return 1.0 / psoda_sqrt(x);
}

PSODA_FN psoda_real psoda_invert(psoda_real x)
{
    return 1.0 / x;
}

PSODA_FN psoda_real psoda_divide(psoda_real a, psoda_real b)
{
    return a / b;
}

PSODA_FN psoda_real psoda_rsqrt_cubed(psoda_real x)
{
    return 1.0 / (x * psoda_sqrt(x));
}

#endif

#endif
