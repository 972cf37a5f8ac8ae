#include "tests/support/models.h"

#include "tests/support/source.h"

test_model model_of_problem(const testset_problem *problem)
{
    return (test_model){.rhs = problem->source,
                        .options = {.n_states = problem->n_states, .n_params = problem->n_params}};
}

test_model model_robertson(void)
{
    test_model model = model_of_problem(testset_find("ROBER"));
    model.jacobian = JACOBIAN("dfdy[0] = -p[0]; dfdy[1] = p[2]*y[2]; dfdy[2] = p[2]*y[1];\n"
                              "dfdy[7] = 2.0*p[1]*y[1];\n"
                              "for (int j = 0; j < 3; j++) dfdy[3+j] = -dfdy[j] - dfdy[6+j];\n");
    return model;
}

test_model model_van_der_pol(void)
{
    test_model model = model_of_problem(testset_find("VDPOL_MU1000"));
    model.jacobian = JACOBIAN("dfdy[1] = 1.0;\n"
                              "dfdy[2] = -2.0*p[0]*y[0]*y[1] - 1.0;\n"
                              "dfdy[3] = p[0]*(1.0 - y[0]*y[0]);\n");
    return model;
}

test_model model_advection(void)
{
    return (test_model){
        .rhs = RHS("for (int k = 0; k < 25; k++)\n"
                   "  f[k] = -2.0*y[k] + (k % 5 ? y[k-1] : 0.0) + (k >= 5 ? y[k-5] : 0.0);\n"),
        .jacobian = JACOBIAN("for (int k = 0; k < 25; k++) {\n"
                             "  dfdy[25*k + k] = -2.0;\n"
                             "  if (k % 5) dfdy[25*k + k - 1] = 1.0;\n"
                             "  if (k >= 5) dfdy[25*k + k - 5] = 1.0;\n"
                             "}\n"),
        .options = {.n_states = ADVECTION_STATES, .banded = true, .lower = ADVECTION_SIDE}};
}

test_model model_heat(void)
{
    return (test_model){
        .rhs = RHS("for (int i = 0; i < 70; i++) {\n"
                   "  double left = i > 0 ? y[i-1] : 0.0, right = i < 69 ? y[i+1] : 0.0;\n"
                   "  f[i] = p[1]*(left - 2.0*y[i] + right) - p[0]*y[i];\n"
                   "}\n"),
        .options = {
            .n_states = HEAT_STATES, .n_params = 2, .banded = true, .lower = 1, .upper = 1}};
}

void heat_exact(const double *p, double t, double *y)
{
    const int modes[] = {1, HEAT_STATES - 9};
    for (int i = 0; i < HEAT_STATES; i++) {
        y[i] = 0;
        for (size_t k = 0; k < COUNT(modes); k++) {
            const double angle = M_PI * modes[k] / (HEAT_STATES + 1);
            y[i] += sin(angle * (i + 1)) * exp(-(p[0] + 2 * p[1] * (1 - cos(angle))) * t);
        }
    }
}

static psoda_batch sweep(size_t n_systems, const double *y0, const double *params,
                         const double *times, size_t n_times)
{
    return (psoda_batch){.n_systems = n_systems,
                         .n_times = n_times,
                         .shared = {.times = times},
                         .per_system = {.y0 = y0, .params = params}};
}

psoda_batch sweep_robertson(size_t n_systems)
{
    static const double times[] = {0.01, 1, 100, 1e4};
    const double *rates = testset_find("ROBER")->params;
    double *y0 = test_allocate(3 * n_systems, sizeof(double));
    double *params = test_allocate(3 * n_systems, sizeof(double));
    for (size_t i = 0; i < n_systems; i++) {
        y0[3 * i] = test_uniform(0.5, 1.5);
        for (size_t k = 0; k < 3; k++)
            params[3 * i + k] = rates[k] * test_log_uniform(0.2, 5);
    }
    return sweep(n_systems, y0, params, times, COUNT(times));
}

psoda_batch sweep_van_der_pol(size_t n_systems)
{
    static const double times[] = {0.5, 4, 12};
    double *y0 = test_allocate(2 * n_systems, sizeof(double));
    double *params = test_allocate(n_systems, sizeof(double));
    for (size_t i = 0; i < n_systems; i++) {
        y0[2 * i] = test_uniform(1.5, 2.5);
        y0[2 * i + 1] = test_uniform(-1, 1);
        params[i] = test_log_uniform(0.1, 1000);
    }
    return sweep(n_systems, y0, params, times, COUNT(times));
}

psoda_batch sweep_heat(size_t n_systems)
{
    static const double times[] = {0.001, 0.1, 1};
    double *y0 = test_allocate(HEAT_STATES * n_systems, sizeof(double));
    double *params = test_allocate(2 * n_systems, sizeof(double));
    for (size_t i = 0; i < n_systems; i++) {
        params[2 * i] = test_uniform(0, 1);
        params[2 * i + 1] = test_log_uniform(0.1, 3000);
        heat_exact(&params[2 * i], 0, &y0[HEAT_STATES * i]);
    }
    return sweep(n_systems, y0, params, times, COUNT(times));
}
