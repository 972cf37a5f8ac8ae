/* Starts a unit that has an opaque model. */
#if !defined(__CUDACC__) && !defined(PSODA_BEFORE_UNIT_H)
#define PSODA_BEFORE_UNIT_H

/* Beyond ISO C, math.h takes names that modellers use for variables. Hide those declarations. */
#define y0 psoda_hidden_y0
#define y1 psoda_hidden_y1
#define yn psoda_hidden_yn
#define j0 psoda_hidden_j0
#define j1 psoda_hidden_j1
#define jn psoda_hidden_jn
#define gamma psoda_hidden_gamma
#include <math.h>
#undef y0
#undef y1
#undef yn
#undef j0
#undef j1
#undef jn
#undef gamma

/* Calls still reach the Bessel functions. */
double psoda_bessel_y0(double) __asm__("y0");
double psoda_bessel_y1(double) __asm__("y1");
double psoda_bessel_yn(int, double) __asm__("yn");
double psoda_bessel_j0(double) __asm__("j0");
double psoda_bessel_j1(double) __asm__("j1");
double psoda_bessel_jn(int, double) __asm__("jn");

#endif
