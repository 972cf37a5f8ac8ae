/* The studies as a user of CVODE would write them: a loop that restarts at each dose, AUC as one
 * more state, and the root finder for peaks and spikes. */
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <string.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include "benchmarks/events/studies.h"
#include "benchmarks/measure/support.h"
#include "examples/pk_subjects.h"

void pk_rhs(double t, const double *y, const double *p, double *f);
void neuron_rhs(double t, const double *y, const double *p, double *f);

enum { AUC = PK_STATES, STATES = 4, VOLUME = 1 };

typedef struct {
    study_kind kind;
    void *cvode;
    N_Vector state;
    double params[PK_PARAMS], inflow;
} runner;

static int checked(int flag)
{
    if (flag < 0)
        bench_die("CVODE failed with %s", CVodeGetReturnFlagName(flag));
    return flag;
}

static void evaluate(const runner *run, double t, const double *y, double *f)
{
    if (run->kind == SPIKES) {
        neuron_rhs(t, y, run->params, f);
        return;
    }
    pk_rhs(t, y, run->params, f);
    f[BLOOD] += run->inflow;
    f[AUC] = y[BLOOD] / run->params[VOLUME];
}

static int slopes(double t, N_Vector y, N_Vector f, void *run)
{
    evaluate(run, t, NV_DATA_S(y), NV_DATA_S(f));
    return 0;
}

static int peak_or_spike(double t, N_Vector y, double *g, void *data)
{
    const runner *run = data;
    double f[STATES];
    if (run->kind == POPULATION)
        evaluate(run, t, NV_DATA_S(y), f);
    *g = run->kind == POPULATION ? -f[BLOOD] : NV_Ith_S(y, 0);
    return 0;
}

static void follow_subject(runner *run, size_t subject, double *result)
{
    psoda_change lines[PK_LINES];
    double times[PK_SAMPLES];
    const unsigned n_samples = enrol(subject, run->params, lines, times);
    double *y = NV_DATA_S(run->state);
    memset(y, 0, STATES * sizeof *y);
    double t = 0;
    double peak = 0;
    for (unsigned doses = 0, sample = 0; sample < n_samples;) {
        const double next_dose =
            doses < lines[1].count ? lines[1].t + doses * lines[1].period : INFINITY;
        const bool infusing = t < lines[0].duration;
        const double stop = fmin(next_dose, infusing ? lines[0].duration : PK_HOURS);
        run->inflow = infusing ? lines[0].value : 0;
        checked(CVodeReInit(run->cvode, t, run->state));
        checked(CVodeSetStopTime(run->cvode, stop));
        while (t < stop) {
            checked(CVode(run->cvode, fmin(times[sample], stop), run->state, &t, CV_NORMAL));
            sample += t == times[sample];
            peak = fmax(peak, y[BLOOD]);
        }
        if (stop == next_dose) {
            y[GUT] += lines[1].value;
            doses++;
        }
    }
    result[0] = y[AUC];
    result[1] = peak / run->params[VOLUME];
}

static void follow_neuron(runner *run, size_t neuron, double *result)
{
    run->params[0] = neuron_current(neuron);
    memcpy(NV_DATA_S(run->state), neuron_at_rest, sizeof neuron_at_rest);
    checked(CVodeReInit(run->cvode, 0, run->state));
    result[0] = result[1] = 0;
    double t = 0;
    while (checked(CVode(run->cvode, NEURON_MS, run->state, &t, CV_NORMAL)) == CV_ROOT_RETURN) {
        result[0]++;
        result[1] = t;
    }
}

double study_with_cvode(study_kind kind, bool stiff, double rtol, study_results results)
{
    SUNContext context = NULL;
    checked(SUNContext_Create(SUN_COMM_NULL, &context));
    runner run = {kind, CVodeCreate(stiff ? CV_BDF : CV_ADAMS, context),
                  .state = N_VNew_Serial(STATES, context)};
    SUNMatrix matrix = SUNDenseMatrix(STATES, STATES, context);
    SUNLinearSolver linear = SUNLinSol_Dense(run.state, matrix, context);
    SUNNonlinearSolver iteration = SUNNonlinSol_FixedPoint(run.state, 0, context);
    N_VConst(0, run.state);
    checked(CVodeInit(run.cvode, slopes, 0, run.state));
    checked(CVodeSStolerances(run.cvode, rtol, study_atol(rtol)));
    checked(CVodeSetUserData(run.cvode, &run));
    checked(CVodeSetMaxNumSteps(run.cvode, 1000000));
    checked(stiff ? CVodeSetLinearSolver(run.cvode, linear, matrix)
                  : CVodeSetNonlinearSolver(run.cvode, iteration));
    checked(CVodeRootInit(run.cvode, 1, peak_or_spike));
    checked(CVodeSetRootDirection(run.cvode, (int[]){1}));
    checked(CVodeSetNoInactiveRootWarn(run.cvode));

    const double start = bench_seconds();
    for (size_t i = 0; i < CHECKED; i++)
        (kind == POPULATION ? follow_subject : follow_neuron)(&run, i, results[i]);
    const double seconds = bench_seconds() - start;

    CVodeFree(&run.cvode);
    SUNNonlinSolFree(iteration);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    N_VDestroy(run.state);
    SUNContext_Free(&context);
    return seconds / CHECKED;
}
