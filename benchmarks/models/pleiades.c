/* Pleiades: seven bodies in a plane; non-stiff, with a costly right-hand side.
 * 28 states: x, y, x', y'. p = the 7 masses. */
#include <math.h>

void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    for (int a = 0; a < 14; a++)
        f[a] = y[14 + a], f[14 + a] = 0;
    for (int a = 0; a < 7; a++)
        for (int b = a + 1; b < 7; b++) {
            const double dx = y[b] - y[a], dy = y[7 + b] - y[7 + a], d2 = dx * dx + dy * dy;
            const double w = 1 / (d2 * sqrt(d2));
            f[14 + a] += p[b] * w * dx, f[21 + a] += p[b] * w * dy;
            f[14 + b] -= p[a] * w * dx, f[21 + b] -= p[a] * w * dy;
        }
}
