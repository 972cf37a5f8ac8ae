/* Against CVODE, run live at a far tighter tolerance. Builds with SUNDIALS 6 and 7. */
#include <string.h>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include "tests/support/models.h"

#if SUNDIALS_VERSION_MAJOR < 7
#define SUN_COMM_NULL NULL
#endif

enum { SYSTEMS = 16, OUTPUTS = 8, MOST_STATES = 8, CVODE_STEPS = 1000000 };

/* CVODE gets the equations as native code, so that it shares nothing with the C front end. */
typedef void native_rhs(const double *y, const double *p, double *f);

static void robertson(const double *y, const double *p, double *f)
{
    f[0] = -p[0] * y[0] + p[2] * y[1] * y[2];
    f[2] = p[1] * y[1] * y[1];
    f[1] = -f[0] - f[2];
}

static void van_der_pol(const double *y, const double *p, double *f)
{
    f[0] = y[1];
    f[1] = p[0] * (1 - y[0] * y[0]) * y[1] - y[0];
}

static void oregonator(const double *y, const double *p, double *f)
{
    f[0] = p[0] * (y[1] - y[0] * y[1] + y[0] - p[1] * y[0] * y[0]);
    f[1] = (y[2] - y[1] - y[0] * y[1]) / p[0];
    f[2] = p[2] * (y[0] - y[2]);
}

static void hires(const double *y, const double *p, double *f)
{
    f[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + p[1];
    f[1] = 1.71 * y[0] - 8.75 * y[1];
    f[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    f[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    f[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    f[5] = -p[0] * y[5] * y[7] + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    f[6] = p[0] * y[5] * y[7] - 1.81 * y[6];
    f[7] = -f[6];
}

typedef struct {
    const char *problem;
    native_rhs *rhs;
    double scale;        /* of the test set's parameters */
    double atol_by_rtol; /* the size below which a state is negligible */
    double end;
} comparison;

static const comparison comparisons[] = {
    {"ROBER", robertson, 1, 1e-6, 1e5},
    {"VDPOL_MU1000", van_der_pol, 1e-3, 1, 10},
    {"VDPOL_MU1000", van_der_pol, 1, 1e-3, 500},
    {"OREGO", oregonator, 1, 1, 16},
    {"HIRES", hires, 1, 1e-4, 200},
};

typedef struct {
    native_rhs *rhs;
    const double *params;
} cvode_model;

static int call_rhs(sunrealtype t, N_Vector y, N_Vector f, void *data)
{
    (void)t;
    const cvode_model *model = data;
    model->rhs(N_VGetArrayPointer(y), model->params, N_VGetArrayPointer(f));
    return 0;
}

static void solve_with_cvode(cvode_model *model, const testset_problem *problem,
                             const double *times, const psoda_options *tolerances,
                             double outputs[OUTPUTS][MOST_STATES])
{
    const size_t row_size = (size_t)problem->n_states * sizeof(double);
    SUNContext context = NULL;
    ck_assert_int_eq(SUNContext_Create(SUN_COMM_NULL, &context), 0);
    N_Vector y = N_VNew_Serial(problem->n_states, context);
    SUNMatrix matrix = SUNDenseMatrix(problem->n_states, problem->n_states, context);
    SUNLinearSolver linear = SUNLinSol_Dense(y, matrix, context);
    void *cvode = CVodeCreate(CV_BDF, context);
    memcpy(N_VGetArrayPointer(y), problem->y0, row_size);
    ck_assert_int_eq(CVodeInit(cvode, call_rhs, 0, y), CV_SUCCESS);
    ck_assert_int_eq(CVodeSStolerances(cvode, tolerances->rtol, tolerances->atol), CV_SUCCESS);
    ck_assert_int_eq(CVodeSetLinearSolver(cvode, linear, matrix), CV_SUCCESS);
    ck_assert_int_eq(CVodeSetUserData(cvode, model), CV_SUCCESS);
    ck_assert_int_eq(CVodeSetMaxNumSteps(cvode, CVODE_STEPS), CV_SUCCESS);
    for (int i = 0; i < OUTPUTS; i++) {
        sunrealtype reached = 0;
        ck_assert_int_eq(CVode(cvode, times[i], y, &reached, CV_NORMAL), CV_SUCCESS);
        memcpy(outputs[i], N_VGetArrayPointer(y), row_size);
    }
    CVodeFree(&cvode);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    N_VDestroy(y);
    SUNContext_Free(&context);
}

static double largest_error(const double *y, const double *wanted, int n_states, double floor)
{
    double largest = 0;
    for (int i = 0; i < n_states; i++)
        largest = fmax(largest, fabs(y[i] - wanted[i]) / (fabs(wanted[i]) + floor));
    return largest;
}

/* Each system is close to CVODE's tight solution, and on average the error is no more than a few
 * times CVODE's own at the same tolerances. */
START_TEST(parameter_sweep_agrees_with_cvode)
{
    const comparison *chosen = &comparisons[_i];
    const testset_problem *problem = testset_find(chosen->problem);
    const size_t n_params = (size_t)problem->n_params;
    double *params = test_allocate(SYSTEMS * n_params, sizeof(double));
    for (size_t i = 0; i < SYSTEMS * n_params; i++)
        params[i] = problem->params[i % n_params] * chosen->scale * test_uniform(0.9, 1.1);
    const double *times = test_even_times(0, chosen->end, OUTPUTS), floor = chosen->atol_by_rtol;
    const psoda_options options = {.rtol = 1e-7, .atol = 1e-7 * floor};
    const psoda_options tight = {.rtol = 1e-12, .atol = 1e-12 * floor};
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = OUTPUTS,
                               .shared = {.y0 = problem->y0, .times = times},
                               .per_system = {.params = params}};
    const test_model model = model_of_problem(problem);
    const test_result result = test_solve(test_open(&model), batch, options);

    double log_ratios = 0;
    for (size_t system = 0; system < SYSTEMS; system++) {
        cvode_model native = {chosen->rhs, params + system * n_params};
        double truth[OUTPUTS][MOST_STATES], peer[OUTPUTS][MOST_STATES], ours = 0, theirs = 0;
        solve_with_cvode(&native, problem, times, &tight, truth);
        solve_with_cvode(&native, problem, times, &options, peer);
        assert_ending(problem->name, &result, system, PSODA_SUCCESS);
        for (size_t time = 0; time < OUTPUTS; time++) {
            const double *y = test_row(&result, system, time);
            assert_row(problem->name, &result, system, time, truth[time],
                       (test_margin){200 * options.rtol, 200 * options.atol});
            ours = fmax(ours, largest_error(y, truth[time], problem->n_states, floor));
            theirs = fmax(theirs, largest_error(peer[time], truth[time], problem->n_states, floor));
        }
        log_ratios += log(ours / theirs);
    }
    ck_assert_double_le(exp(log_ratios / SYSTEMS), 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("cvode");
    test_add_loop(suite, parameter_sweep_agrees_with_cvode, EACH_FORM, COUNT(comparisons));
    return suite;
}
