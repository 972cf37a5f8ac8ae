#include "factor.h"

PSODA_DEVICE double rate(double k)
{
    return FACTOR * k;
}

void rhs(double t, const double *y, const double *p, double *f)
{
    double (*const law)(double) = rate;
    f[0] = -law(p[0]) * y[0];
}
