/* CVODE from SUNDIALS 7 on CPU threads, each of which keeps one integrator for all its systems. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include "benchmarks/measure/engine.h"
#include "benchmarks/measure/support.h"

const char *const bench_variants[] = {"cvode-adams", "cvode-bdf", NULL};
enum { ADAMS, BDF };

/* The non-stiff workloads take Adams under 2,000 steps; its budget only cuts the stiff ones short.
 */
enum { ADAMS_BUDGET = 10000, BDF_BUDGET = 1000000, SYSTEMS_PER_CLAIM = 4 };

/* The build compiles models/<name>.c with rhs renamed. In the order of bench_workloads. */
typedef void model_rhs(double t, const double *y, const double *p, double *f);
model_rhs rhs_lorenz, rhs_vanderpol, rhs_robertson, rhs_hires, rhs_pollu, rhs_pleiades,
    rhs_brusselator, rhs_duffing, rhs_hodgkin, rhs_kuramoto, rhs_cascade, rhs_clusters, rhs_front;
static model_rhs *const MODELS[BENCH_N_MODELS] = {
    rhs_lorenz,   rhs_vanderpol,   rhs_robertson, rhs_hires,   rhs_pollu,
    rhs_pleiades, rhs_brusselator, rhs_duffing,   rhs_hodgkin, rhs_kuramoto,
    rhs_cascade,  rhs_clusters,    rhs_front};

struct bench_engine {
    const bench_workload *shape;
    const bench_ensemble *ensemble;
    model_rhs *rhs;
    int variant, threads;
    char device[32];

    /* Of the solve under way. */
    size_t n_systems;
    double scale;
    atomic_size_t next_system;
    atomic_bool abandoned;
};

typedef struct {
    model_rhs *rhs;
    const double *params;
    SUNContext context;
    void *memory;
    N_Vector y;
    SUNMatrix matrix;
    SUNLinearSolver linear;
    SUNNonlinearSolver fixed_point;
} integrator;

static int call_model(sunrealtype t, N_Vector y, N_Vector f, void *data)
{
    const integrator *cvode = data;
    cvode->rhs(t, NV_DATA_S(y), cvode->params, NV_DATA_S(f));
    return 0;
}

static void check(int flag)
{
    if (flag != 0)
        bench_die("setting CVODE up failed with flag %d", flag);
}

static void choose_corrector(integrator *cvode, const bench_engine *engine)
{
    const int n = engine->shape->n_states, band = engine->shape->half_band;
    if (engine->variant == ADAMS) {
        cvode->fixed_point = SUNNonlinSol_FixedPoint(cvode->y, 0, cvode->context);
        check(CVodeSetNonlinearSolver(cvode->memory, cvode->fixed_point));
        return;
    }
    cvode->matrix =
        band ? SUNBandMatrix(n, band, band, cvode->context) : SUNDenseMatrix(n, n, cvode->context);
    cvode->linear = band ? SUNLinSol_Band(cvode->y, cvode->matrix, cvode->context)
                         : SUNLinSol_Dense(cvode->y, cvode->matrix, cvode->context);
    check(CVodeSetLinearSolver(cvode->memory, cvode->linear, cvode->matrix));
}

static void integrator_init(integrator *cvode, const bench_engine *engine)
{
    const bench_workload *shape = engine->shape;
    const bool adams = engine->variant == ADAMS;
    *cvode = (integrator){.rhs = engine->rhs};
    check(SUNContext_Create(SUN_COMM_NULL, &cvode->context));
    check(SUNContext_ClearErrHandlers(cvode->context));
    cvode->y = N_VNew_Serial(shape->n_states, cvode->context);
    check(cvode->y == NULL);
    check(N_VEnableFusedOps_Serial(cvode->y, SUNTRUE));
    N_VConst(0, cvode->y);
    cvode->memory = CVodeCreate(adams ? CV_ADAMS : CV_BDF, cvode->context);
    check(CVodeInit(cvode->memory, call_model, 0, cvode->y));
    check(CVodeSetUserData(cvode->memory, cvode));
    check(
        CVodeSStolerances(cvode->memory, shape->rtol * engine->scale, shape->atol * engine->scale));
    check(CVodeSetMaxNumSteps(cvode->memory, adams ? ADAMS_BUDGET : BDF_BUDGET));
    choose_corrector(cvode, engine);
}

static void integrator_free(integrator *cvode)
{
    CVodeFree(&cvode->memory);
    SUNNonlinSolFree(cvode->fixed_point);
    SUNLinSolFree(cvode->linear);
    SUNMatDestroy(cvode->matrix);
    N_VDestroy(cvode->y);
    SUNContext_Free(&cvode->context);
}

static unsigned count(const integrator *cvode, int (*get)(void *, long *))
{
    long value = 0;
    check(get(cvode->memory, &value));
    return (unsigned)value;
}

static psoda_outcome success(const integrator *cvode)
{
    psoda_outcome outcome = {.ending = PSODA_SUCCESS,
                             .steps = count(cvode, CVodeGetNumSteps),
                             .rejections = count(cvode, CVodeGetNumErrTestFails) +
                                           count(cvode, CVodeGetNumStepSolveFails),
                             .rhs_calls = count(cvode, CVodeGetNumRhsEvals)};
    if (cvode->linear) {
        outcome.rhs_calls += count(cvode, CVodeGetNumLinRhsEvals);
        outcome.jacobians = count(cvode, CVodeGetNumJacEvals);
    }
    return outcome;
}

/* One failure disqualifies a run, so the systems after it are left unfinished. */
static void solve_system(bench_engine *engine, integrator *cvode, size_t system)
{
    const bench_ensemble *ensemble = engine->ensemble;
    const size_t n = (size_t)engine->shape->n_states;
    double *y = ensemble->y + system * ensemble->n_times * n, t;
    memcpy(NV_DATA_S(cvode->y), ensemble->y0 + system * n, n * sizeof *y);
    cvode->params = ensemble->params + system * (size_t)engine->shape->n_params;
    check(CVodeReInit(cvode->memory, 0, cvode->y));
    size_t k = 0;
    while (k < ensemble->n_times && !engine->abandoned &&
           CVode(cvode->memory, ensemble->times[k], cvode->y, &t, CV_NORMAL) == CV_SUCCESS)
        memcpy(y + k++ * n, NV_DATA_S(cvode->y), n * sizeof *y);
    if (k == ensemble->n_times) {
        ensemble->outcomes[system] = success(cvode);
    } else {
        engine->abandoned = true;
        y[(ensemble->n_times - 1) * n] = NAN;
        ensemble->outcomes[system] = (psoda_outcome){.ending = PSODA_NOT_FINISHED};
    }
}

static void *solve_share(void *data)
{
    bench_engine *engine = data;
    integrator cvode;
    integrator_init(&cvode, engine);
    for (size_t first;
         (first = atomic_fetch_add(&engine->next_system, SYSTEMS_PER_CLAIM)) < engine->n_systems;)
        for (size_t i = first; i < first + SYSTEMS_PER_CLAIM && i < engine->n_systems; i++)
            solve_system(engine, &cvode, i);
    integrator_free(&cvode);
    return NULL;
}

bench_engine *bench_engine_open(const bench_problem *problem, const bench_ensemble *ensemble,
                                int variant, const bench_settings *settings)
{
    if (settings->device != PSODA_DEVICE_CPU || problem->published)
        bench_die("CVODE runs on the CPU only, and not on the test set");
    bench_engine *engine = bench_allocate(1, sizeof *engine);
    engine->shape = bench_workload_named(problem->shape.name);
    engine->rhs = MODELS[engine->shape - bench_workloads];
    engine->ensemble = ensemble;
    engine->variant = variant;
    engine->threads = settings->threads;
    snprintf(engine->device, sizeof engine->device, "CPU, %d thread%s", engine->threads,
             engine->threads == 1 ? "" : "s");
    return engine;
}

void bench_engine_close(bench_engine *engine)
{
    free(engine);
}

bool bench_engine_solve(bench_engine *engine, size_t n_systems, double scale, bench_timing *timing)
{
    engine->n_systems = n_systems;
    engine->scale = scale;
    engine->next_system = 0;
    engine->abandoned = false;
    const double start = bench_seconds();
    bench_in_parallel(n_systems < (size_t)engine->threads ? (int)n_systems : engine->threads,
                      solve_share, engine);
    *timing = (bench_timing){.seconds = bench_seconds() - start,
                             .method = engine->variant == ADAMS ? "adams" : "bdf",
                             .device = engine->device};
    return true;
}

/* The results are in the ensemble already. */
void bench_engine_fetch(bench_engine *engine, size_t n_systems)
{
    (void)engine;
    (void)n_systems;
}
