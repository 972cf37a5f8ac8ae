/* A damped, driven Duffing oscillator. p: the drive's amplitude and frequency. */
#include <math.h>

void rhs(double t, const double *y, const double *p, double *f)
{
    f[0] = y[1];
    f[1] = p[0] * cos(p[1] * t) - 0.2 * y[1] - y[0] - y[0] * y[0] * y[0];
}
