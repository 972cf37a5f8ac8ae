/* Hodgkin and Huxley's squid axon. p: the applied current, and the sodium conductance. */
#include <math.h>

void rhs(double t, const double *y, const double *p, double *f)
{
    const double v = y[0], m = y[1], h = y[2], n = y[3];
    const double sodium = p[1] * m * m * m * h * (v - 50);
    const double potassium = 36 * n * n * n * n * (v + 77);
    f[0] = p[0] - sodium - potassium - 0.3 * (v + 54.4);
    f[1] = 0.1 * (v + 40) / (1 - exp(-(v + 40) / 10)) * (1 - m) - 4 * exp(-(v + 65) / 18) * m;
    f[2] = 0.07 * exp(-(v + 65) / 20) * (1 - h) - h / (1 + exp(-(v + 35) / 10));
    f[3] = 0.01 * (v + 55) / (1 - exp(-(v + 55) / 10)) * (1 - n) - 0.125 * exp(-(v + 65) / 80) * n;
}
