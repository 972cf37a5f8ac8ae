#include <polysoda/polysoda.h>
#include <stdio.h>

int main(void)
{
    const char *source = "void rhs(double t, const double *y, const double *p, double *f)"
                         "{ f[0] = -p[0] * y[0]; }";
    const psoda_model_options sizes = {.n_states = 1, .n_params = 1};
    double y0 = 1, end = 1, k[3] = {1, 2, 3}, y[3] = {0};
    psoda_outcome outcomes[3];
    const psoda_batch batch = {.n_systems = 3,
                               .n_times = 1,
                               .shared = {.y0 = &y0, .times = &end},
                               .per_system = {.params = k},
                               .y = y,
                               .outcomes = outcomes};
    psoda_model *model = NULL;
    psoda_solver *solver = NULL;
    psoda_error error = {0};
    if (psoda_model_from_source(source, &sizes, &model, &error) ||
        psoda_solver_create(model, NULL, &solver, &error) ||
        psoda_solve(solver, &batch, NULL, &error))
        (void)fprintf(stderr, "%s\n", error.message);
    for (int i = 0; i < 3 && !error.status; i++)
        printf("k = %g: y = %.4f\n", k[i], y[i]); /* NaN if it failed; outcomes[i] says why */
    psoda_solver_free(solver);
    psoda_model_free(model);
    return error.status;
}
