/* Hodgkin and Huxley's squid axon: the potential in mV, and the gates m, h and n; time is in ms.
 * p[0] is the applied current, in microamperes per square centimetre. */
static double opening(double x)
{
    return fabs(x) < 1e-6 ? 1 + x / 2 : -x / expm1(-x);
}

void rhs(double t, const double *y, const double *p, double *f)
{
    const double v = y[0];
    const double m = y[1];
    const double h = y[2];
    const double n = y[3];
    f[0] =
        p[0] - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) - 0.3 * (v + 54.387);
    f[1] = opening(0.1 * (v + 40)) * (1 - m) - 4 * exp(-(v + 65) / 18) * m;
    f[2] = 0.07 * exp(-0.05 * (v + 65)) * (1 - h) - h / (1 + exp(-0.1 * (v + 35)));
    f[3] = 0.1 * opening(0.1 * (v + 55)) * (1 - n) - 0.125 * exp(-0.0125 * (v + 65)) * n;
}

/* A spike is a rise through 0 mV. */
void roots(double t, const double *y, const double *p, double *g)
{
    g[0] = y[0];
}
