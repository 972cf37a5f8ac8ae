/* Comes between the kernels and an opaque model's source. */
#ifndef __CUDACC__

/* It has had its effect, and the source may define it again. */
#undef _GNU_SOURCE

/* A variable takes a name of its own, so that it can stand beside the function in one object. */
#define y0 psoda_users_y0
#define y1 psoda_users_y1
#define yn psoda_users_yn
#define j0 psoda_users_j0
#define j1 psoda_users_j1
#define jn psoda_users_jn
#define psoda_users_y0(x) psoda_bessel_y0(x)
#define psoda_users_y1(x) psoda_bessel_y1(x)
#define psoda_users_yn(n, x) psoda_bessel_yn(n, x)
#define psoda_users_j0(x) psoda_bessel_j0(x)
#define psoda_users_j1(x) psoda_bessel_j1(x)
#define psoda_users_jn(n, x) psoda_bessel_jn(n, x)
#define gamma psoda_users_gamma

#else

/* The CUDA compilers read C++. The source goes in a namespace, where its names hide CUDA's (min,
 * norm, y0). The standard headers come first, so that including them there does nothing. */
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace psoda_c
{

/* These hide C++'s overloads, with which sqrt of a float is a float and abs(0.5) is not 0. */
#define PSODA_C_UNARY(name)        \
    PSODA_FN double name(double x) \
    {                              \
        return ::name(x);          \
    }
#define PSODA_C_BINARY(name)                 \
    PSODA_FN double name(double x, double y) \
    {                                        \
        return ::name(x, y);                 \
    }
/* clang-format off */
PSODA_C_UNARY(sin) PSODA_C_UNARY(cos) PSODA_C_UNARY(tan)
PSODA_C_UNARY(asin) PSODA_C_UNARY(acos) PSODA_C_UNARY(atan)
PSODA_C_UNARY(sinh) PSODA_C_UNARY(cosh) PSODA_C_UNARY(tanh)
PSODA_C_UNARY(asinh) PSODA_C_UNARY(acosh) PSODA_C_UNARY(atanh)
PSODA_C_UNARY(exp) PSODA_C_UNARY(exp2) PSODA_C_UNARY(expm1)
PSODA_C_UNARY(log) PSODA_C_UNARY(log2) PSODA_C_UNARY(log10) PSODA_C_UNARY(log1p) PSODA_C_UNARY(logb)
PSODA_C_UNARY(sqrt) PSODA_C_UNARY(cbrt) PSODA_C_UNARY(fabs)
PSODA_C_UNARY(erf) PSODA_C_UNARY(erfc) PSODA_C_UNARY(tgamma) PSODA_C_UNARY(lgamma)
PSODA_C_UNARY(floor) PSODA_C_UNARY(ceil) PSODA_C_UNARY(trunc) PSODA_C_UNARY(round)
PSODA_C_UNARY(rint) PSODA_C_UNARY(nearbyint)
PSODA_C_BINARY(pow) PSODA_C_BINARY(atan2) PSODA_C_BINARY(hypot) PSODA_C_BINARY(copysign)
PSODA_C_BINARY(fmod) PSODA_C_BINARY(remainder) PSODA_C_BINARY(nextafter)
PSODA_C_BINARY(fmin) PSODA_C_BINARY(fmax) PSODA_C_BINARY(fdim)
PSODA_FN double fma(double x, double y, double z) { return ::fma(x, y, z); }
PSODA_FN double ldexp(double x, int power) { return ::ldexp(x, power); }
PSODA_FN double scalbn(double x, int power) { return ::scalbn(x, power); }
PSODA_FN int abs(int x) { return ::abs(x); }
/* clang-format on */

} // namespace psoda_c

/* Declares one of the source's functions, and passes the solver's calls on to it. */
#define PSODA_C_ENTRY(name, parameters, arguments) \
    PSODA_C_FUNCTION(void, name, parameters, arguments)
#define PSODA_C_FUNCTION(result, name, parameters, arguments) \
    namespace psoda_c::source                                 \
    {                                                         \
    static __device__ result name parameters;                 \
    }                                                         \
    static __device__ result name parameters                  \
    {                                                         \
        return psoda_c::source::name arguments;               \
    }

/* clang-format off */
#if PSODA_SOURCE_TAKES_SIZE
PSODA_C_FUNCTION(int, rhs, (int n, double t, const double *y, const double *p, double *f, void *u),
                 (n, t, y, p, f, u))
#else
PSODA_C_ENTRY(rhs, (double t, const double *y, const double *p, double *f), (t, y, p, f))
#endif
#if PSODA_SOURCE_HAS_SIZED_JACOBIAN
PSODA_C_ENTRY(jacobian, (int n, double t, const double *y, const double *p, double *dfdy,
                         double *dfdt, void *u), (n, t, y, p, dfdy, dfdt, u))
#endif
#if PSODA_SOURCE_HAS_JACOBIAN
PSODA_C_ENTRY(jacobian, (double t, const double *y, const double *p, double *dfdy, double *dfdt),
              (t, y, p, dfdy, dfdt))
#endif
#if PSODA_SOURCE_HAS_ROOTS
PSODA_C_ENTRY(roots, (double t, const double *y, const double *p, double *g), (t, y, p, g))
#endif
#if PSODA_SOURCE_HAS_ON_ROOT
PSODA_C_ENTRY(on_root, (double t, const int *fired, double *y, double *p), (t, fired, y, p))
#endif
#if PSODA_SOURCE_HAS_OBSERVE
PSODA_C_ENTRY(observe, (double t, const double *y, const double *p, double *v), (t, y, p, v))
#endif
/* clang-format on */

/* C's keywords that C++ lacks. */
#define restrict __restrict__
#define register
#undef _Bool
#define _Bool bool
#undef _Static_assert
#define _Static_assert static_assert
#define _Alignas alignas
#define _Alignof alignof

/* C++'s keywords that are ordinary names in C. */
#define catch psoda_users_catch
#define class psoda_users_class
#define concept psoda_users_concept
#define delete psoda_users_delete
#define explicit psoda_users_explicit
#define export psoda_users_export
#define friend psoda_users_friend
#define mutable psoda_users_mutable
#define new psoda_users_new
#define operator psoda_users_operator
#define private psoda_users_private
#define protected psoda_users_protected
#define public psoda_users_public
#define requires psoda_users_requires
#define template psoda_users_template
#define this psoda_users_this
#define throw psoda_users_throw
#define try psoda_users_try
#define using psoda_users_using
#define virtual psoda_users_virtual

/* C allows narrowing in an initialiser; rhs is defined without the __device__ declared above. */
#pragma nv_diag_suppress 2361, 2362, 20040

/* Of a function or variable that lacks PSODA_DEVICE nvcc only warns, and leaves the use out. */
#pragma nv_diag_error 20011, 20014, 20091, 20092, 20094, 20096

namespace psoda_c::source
{
#endif
