/* Single steps of one formula, on a problem whose solution is known. */
#ifndef PSODA_TESTS_ONESTEP_ONE_STEP_H
#define PSODA_TESTS_ONESTEP_ONE_STEP_H

#include <math.h>

#define START_TIME 0.3

/* The solution is the same for any rate and coupling. With no coupling, state 0 is Prothero and
 * Robinson's problem and state 1 a quadrature. */
typedef struct {
    double rate, coupling;
} step_problem;

/* The largest errors of a step from the solution at START_TIME. */
typedef struct {
    double end[2], inside[2];
    double estimate; /* the one that the step would be judged by, had it no output inside */
} step_errors;

typedef step_errors step_function(step_problem problem, double h);

static inline double solution(int i, double t)
{
    return i == 0 ? 2 + sin(t) : exp(-t);
}

static void rhs(double t, const double *y, const double *p, double *f)
{
    const double u = solution(0, t);
    const double v = solution(1, t);
    f[0] = cos(t) + p[0] * (y[0] - u) + p[1] * (y[0] * y[1] * y[1] - u * v * v);
    f[1] = -v + p[1] * t * (sin(y[0]) - sin(u) + y[1] - v);
}

static void jacobian(double t, const double *y, const double *p, double *dfdy, double *dfdt)
{
    const double u = solution(0, t);
    const double v = solution(1, t);
    dfdy[0] = p[0] + p[1] * y[1] * y[1];
    dfdy[1] = p[1] * 2 * y[0] * y[1];
    dfdy[2] = p[1] * t * cos(y[0]);
    dfdy[3] = p[1] * t;
    dfdt[0] = -sin(t) - p[0] * cos(t) - p[1] * (cos(t) - 2 * u) * v * v;
    dfdt[1] = v + p[1] * (sin(y[0]) - sin(u) + y[1] - v) + p[1] * t * (v - cos(u) * cos(t));
}

#endif
