/* The derivative of lgamma, which math.h lacks. Generated code and the model compiler share it. */
#ifndef PSODA_SOLVER_DIGAMMA_H
#define PSODA_SOLVER_DIGAMMA_H

#include "state/portable.h"

/* Reflects x to the right of 1/2, steps it up to where the asymptotic series is good to an ulp,
 * and sums that series. */
PSODA_CALLED_FN double psoda_digamma_of(double x)
{
    const double pi = 3.141592653589793;
    const double series_start = 16.0;
    double sum = 0.0;
    if (x < 0.5) {
        sum = -pi / tan(pi * (x - rint(x)));
        x = 1.0 - x;
    }
    while (x < series_start) {
        sum -= 1.0 / x;
        x += 1.0;
    }
    const double u = 1.0 / (x * x);
    const double tail =
        u * (1.0 / 12 - u * (1.0 / 120 - u * (1.0 / 252 - u * (1.0 / 240 - u * (1.0 / 132)))));
    return sum + log(x) - 0.5 / x - tail;
}

#endif
