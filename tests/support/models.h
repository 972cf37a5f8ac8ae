/* Models that several test programs share, and so compile once. */
#ifndef PSODA_TESTS_SUPPORT_MODELS_H
#define PSODA_TESTS_SUPPORT_MODELS_H

#include "tests/support/solving.h"
#include "tests/support/testset.h"

enum { ADVECTION_SIDE = 5, ADVECTION_STATES = 25, HEAT_STATES = 70 };

test_model model_of_problem(const testset_problem *problem);

/* p = the rates 0.04, 3e7 and 1e4 in the classic problem. */
test_model model_robertson(void);
/* p = mu. */
test_model model_van_der_pol(void);
/* u(i,j)' = -2 u(i,j) + u(i-1,j) + u(i,j-1), with its band declared. */
test_model model_advection(void);
/* y[i]' = -p[0] y[i] + p[1] (y[i-1] - 2 y[i] + y[i+1]), zero at both ends, its band declared. */
test_model model_heat(void);

/* The solution that starts as the sum of the slowest mode and the fastest but nine. */
void heat_exact(const double *p, double t, double *y);

/* Seeded sweeps with per-system y0 and params and shared times. Van der Pol's mixes stiff systems
 * with non-stiff ones, and short runs with long ones. */
psoda_batch sweep_robertson(size_t n_systems);
psoda_batch sweep_van_der_pol(size_t n_systems);
psoda_batch sweep_heat(size_t n_systems);

#endif
