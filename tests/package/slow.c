#include "factor.h"

PSODA_DEVICE double rate(double k)
{
    return FACTOR * k;
}

void rhs(double t, const double *y, const double *p, double *f)
{
    f[0] = -rate(p[0]) * y[0];
}
