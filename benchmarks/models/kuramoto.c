/* 16 phase oscillators, each pulled by their mean field. p: the coupling, and the spread of their
 * frequencies. */
#include <math.h>

enum { OSCILLATORS = 16 };

void rhs(double t, const double *y, const double *p, double *f)
{
    double sines[OSCILLATORS], cosines[OSCILLATORS], mean_sine = 0, mean_cosine = 0;
    for (int i = 0; i < OSCILLATORS; i++) {
        sines[i] = sin(y[i]);
        cosines[i] = cos(y[i]);
        mean_sine += sines[i] / OSCILLATORS;
        mean_cosine += cosines[i] / OSCILLATORS;
    }
    for (int i = 0; i < OSCILLATORS; i++)
        f[i] =
            1 + p[1] * i / OSCILLATORS + p[0] * (mean_sine * cosines[i] - mean_cosine * sines[i]);
}
