/* A unit with two opaque models of different sizes and matrices, for cc and for nvcc. */
#define PSODA_PREFIX decay
#define PSODA_STATES 1
#define PSODA_PARAMS 1
#define PSODA_PLAIN_RHS decay_rhs
#include "kernels/begin.h"
#include "kernels/end.h"

#define PSODA_PREFIX cascade
#define PSODA_STATES 3
#define PSODA_PARAMS 2
#define PSODA_MATRIX PSODA_BAND
#define PSODA_LOWER 1
#define PSODA_UPPER 0
#define PSODA_STORAGE PSODA_STRIDED
#define PSODA_PLAIN_RHS cascade_rhs
#include "kernels/begin.h"
#include "kernels/end.h"

#if defined(PSODA_STATES) || defined(PSODA_MATRIX) || defined(solver_context)
#error "a closed section must leave none of its macros behind"
#endif

static PSODA_DEVICE void decay_rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    f[0] = -p[0] * y[0];
}

static PSODA_DEVICE void cascade_rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    f[0] = -p[0] * y[0];
    f[1] = p[0] * y[0] - p[1] * y[1];
    f[2] = p[1] * y[1];
}
