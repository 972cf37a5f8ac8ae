#include "decay.h"

int main(void)
{
    const char *source = "void rhs(double t, const double *y, const double *p, double *f)\n"
                         "{ f[0] = -4 * p[0] * y[0]; }";
    const psoda_model_options options = {.n_states = 1, .n_params = 1};
    psoda_model *model = NULL;
    if (psoda_model_from_source(source, &options, &model, NULL) != PSODA_OK)
        return 1;
    print_decay_rate(model, PSODA_DEVICE_CPU);
    psoda_model_free(model);
    return 0;
}
