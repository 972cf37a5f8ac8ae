/* Valid C and C++. */
#include <math.h>
#include <polysoda/polysoda.h>
#include <stdio.h>
#include <string.h>

/* Solves y' = -k y with p[0] = 1, and prints k or the error. */
static void print_decay_rate(const psoda_model *model, psoda_device device)
{
    const double one = 1;
    double y = 0;
    psoda_outcome outcome;
    psoda_error error;
    psoda_solver_options where;
    psoda_options options;
    psoda_batch batch;
    memset(&where, 0, sizeof where);
    memset(&options, 0, sizeof options);
    memset(&batch, 0, sizeof batch);
    where.device = device;
    options.method = PSODA_METHOD_LSODA;
    batch.n_systems = batch.n_times = 1;
    batch.shared.y0 = batch.shared.params = batch.shared.times = &one;
    batch.y = &y;
    batch.outcomes = &outcome;

    psoda_solver *solver = NULL;
    if (psoda_solver_create(model, &where, &solver, &error) == PSODA_OK &&
        psoda_solve(solver, &batch, &options, &error) == PSODA_OK)
        printf("%.3f;", -log(y));
    else
        printf("%s;", error.message);
    psoda_solver_free(solver);
}
