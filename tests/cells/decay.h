/* y[i]' = -p[0] (i + 1) y[i], as a function pointer, so that no test here needs a compiler. */
#ifndef PSODA_TESTS_CELLS_DECAY_H
#define PSODA_TESTS_CELLS_DECAY_H

#include "polysoda/cells.h"
#include "tests/support/harness.h"

enum { STATES = 2 };

static int decay(int n, double t, const double *y, const double *p, double *f, void *user)
{
    (void)t;
    (void)user;
    for (int i = 0; i < n; i++)
        f[i] = -p[0] * (i + 1) * y[i];
    return 0;
}

static psoda_model *decay_model(void)
{
    const psoda_model_options options = {.n_states = STATES, .n_params = 1, .autonomous = true};
    psoda_model *model = NULL;
    ck_assert_int_eq(psoda_model_from_functions(decay, NULL, &options, &model, NULL), PSODA_OK);
    return model;
}

#endif
