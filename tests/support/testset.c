#include "tests/support/testset.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

extern const testset_problem testset_rober, testset_vdpol, testset_vdpol_mu1000, testset_orego,
    testset_hires, testset_pollu, testset_e5, testset_e5_t1e5, testset_chemakzo, testset_ringmod,
    testset_plei, testset_aren, testset_beam;

const testset_problem *const testset[TESTSET_PROBLEMS] = {
    &testset_rober, &testset_vdpol, &testset_vdpol_mu1000, &testset_orego,    &testset_hires,
    &testset_pollu, &testset_e5,    &testset_e5_t1e5,      &testset_chemakzo, &testset_ringmod,
    &testset_plei,  &testset_aren,  &testset_beam};

const testset_problem *testset_find(const char *name)
{
    for (int i = 0; i < TESTSET_PROBLEMS; i++)
        if (strcmp(testset[i]->name, name) == 0)
            return testset[i];
    return NULL;
}

double testset_digits(const testset_problem *problem, const testset_run *run, const double *y)
{
    double worst = 1e-16;
    for (int i = 0; i < problem->n_states; i++) {
        const double wanted = problem->reference[i];
        if (isnan(y[i]))
            return NAN;
        worst = fmax(worst, fabs(y[i] - wanted) / (fabs(wanted) + run->atol / run->rtol));
    }
    return -log10(worst);
}
