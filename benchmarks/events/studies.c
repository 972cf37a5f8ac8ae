/* Times the population study and the spike counts at equal error, with arrays in host memory. Run
 * it from the repository's root. */
#include "benchmarks/events/studies.h"

#include <stdio.h>
#include <stdlib.h>

#include "benchmarks/events/timing.h"
#include "examples/pk_subjects.h"

enum { AUTO, LSODA, CVODE_ADAMS, CVODE_BDF, ENGINES };
static const char *const engine_names[ENGINES] = {"auto", "lsoda", "CVODE Adams", "CVODE BDF"};
static const double target_error = 1e-6;

typedef struct {
    study_kind kind;
    psoda_model *model;
    psoda_solver *solver;
    psoda_batch batch;
} study;

static void prepare_population(psoda_batch *batch)
{
    static const int concentration = CONCENTRATION;
    static const double no_drug[PK_STATES] = {0};
    const size_t n = batch->n_systems;
    double *params = bench_allocate(n, sizeof(double[PK_PARAMS]));
    double *times = bench_allocate(n, sizeof(double[PK_SAMPLES]));
    psoda_change *lines = bench_allocate(n, sizeof(psoda_change[PK_LINES]));
    unsigned *counts = bench_allocate(n, sizeof *counts);
    for (size_t i = 0; i < n; i++)
        counts[i] = enrol(i, params + i * PK_PARAMS, lines + i * PK_LINES, times + i * PK_SAMPLES);
    batch->n_times = PK_SAMPLES;
    batch->shared.y0 = no_drug;
    batch->per_system =
        (psoda_inputs){.params = params, .times = times, .schedule = lines, .n_changes = PK_LINES};
    batch->time_counts = counts;
    batch->columns = batch->summarised = &concentration;
    batch->n_columns = batch->n_summarised = 1;
    batch->summaries = bench_allocate(n, sizeof(psoda_summary));
}

static void prepare_spikes(psoda_batch *batch)
{
    static const double end = NEURON_MS;
    double *currents = bench_allocate(batch->n_systems, sizeof *currents);
    for (size_t i = 0; i < batch->n_systems; i++)
        currents[i] = neuron_current(i);
    batch->n_times = 1;
    batch->shared = (psoda_inputs){.y0 = neuron_at_rest, .times = &end};
    batch->per_system.params = currents;
    batch->max_events = MAX_SPIKES;
    batch->event_counts = bench_allocate(batch->n_systems, sizeof(unsigned));
    batch->events = bench_allocate(batch->n_systems, sizeof(psoda_event[MAX_SPIKES]));
}

/* Its memory lasts as long as the program. */
static void open_study(study *s, psoda_solver_options where, size_t n_systems)
{
    const psoda_model_options sizes[] = {{PK_STATES, PK_PARAMS, .n_observables = 1},
                                         {NEURON_STATES, 1, .n_roots = 1}};
    char *source = bench_read_file(s->kind == SPIKES ? "examples/neuron.c" : "examples/pk.c", NULL);
    s->solver = open_solver(source, sizes[s->kind], where, &s->model);
    free(source);
    s->batch = (psoda_batch){.n_systems = n_systems,
                             .y = bench_allocate(n_systems, sizeof(double[PK_SAMPLES])),
                             .outcomes = bench_allocate(n_systems, sizeof(psoda_outcome))};
    (s->kind == SPIKES ? prepare_spikes : prepare_population)(&s->batch);
}

/* Returns the seconds for each system. */
static double run(const study *s, int engine, double rtol, study_results results)
{
#ifdef BENCH_HAS_CVODE
    if (engine >= CVODE_ADAMS)
        return study_with_cvode(s->kind, engine == CVODE_BDF, rtol, results);
#endif
    const psoda_batch *batch = &s->batch;
    const psoda_root_rule rising = {.direction = 1};
    const psoda_options options = {engine == AUTO ? PSODA_METHOD_AUTO : PSODA_METHOD_LSODA, rtol,
                                   study_atol(rtol),
                                   .root_rules = s->kind == SPIKES ? &rising : NULL};
    const double seconds = time_solve(s->solver, batch, &options);
    if (psoda_solver_report(s->solver)->failures > 0)
        bench_die("%s failed at rtol %g", engine_names[engine], rtol);
    for (size_t i = 0; i < CHECKED; i++) {
        if (s->kind == POPULATION) {
            results[i][0] = batch->summaries[i].integral;
            results[i][1] = batch->summaries[i].max;
        } else {
            const unsigned count = batch->event_counts[i];
            results[i][0] = count;
            results[i][1] = count ? batch->events[i * MAX_SPIKES + (count - 1) % MAX_SPIKES].t : 0;
        }
    }
    return seconds / (double)batch->n_systems;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_error(study_results got, study_results wanted)
{
    double errors[CHECKED] = {0};
    for (size_t i = 0; i < CHECKED; i++)
        for (int k = 0; k < 2; k++)
            errors[i] = fmax(errors[i], fabs(got[i][k] - wanted[i][k]) / fmax(wanted[i][k], 1));
    qsort(errors, CHECKED, sizeof *errors, ascending);
    return errors[CHECKED / 2];
}

/* Tightens rtol until the error passes the target, and interpolates between the last two runs. */
static void measure(const study *s, int engine, study_results reference)
{
    double last_error = 0;
    double last_seconds = 0;
    for (int digits = 3; digits <= 10; digits++) {
        study_results results;
        const double seconds = run(s, engine, pow(10, -digits), results);
        const double error = median_error(results, reference);
        if (error <= target_error) {
            const double back =
                digits > 3 ? log(target_error / error) / log(last_error / error) : 0;
            printf("| %s | %s | 1e-%d | %.1e | %.4g |\n",
                   s->kind == SPIKES ? "spikes" : "population", engine_names[engine], digits, error,
                   1e6 * seconds * pow(last_seconds / seconds, back));
            return;
        }
        last_error = error;
        last_seconds = seconds;
    }
    bench_die("%s never agreed with the reference", engine_names[engine]);
}

int main(int argc, char **argv)
{
#ifdef BENCH_HAS_CVODE
    const int n_engines = ENGINES;
#else
    const int n_engines = CVODE_ADAMS;
#endif
    static study studies[] = {{.kind = POPULATION}, {.kind = SPIKES}};
    size_t n_systems = 10000;
    const psoda_solver_options where = read_arguments(argc, argv, &n_systems);
    if (n_systems < CHECKED)
        bench_die("give at least %d systems", CHECKED);
    printf("| Study | Solver | First rtol to pass | Its error | us a system at error %g |\n"
           "|---|---|---:|---:|---:|\n",
           target_error);
    for (int kind = POPULATION; kind <= SPIKES; kind++) {
        study *s = &studies[kind];
        open_study(s, where, n_systems);
        study few = *s;
        few.batch.n_systems = CHECKED;
        study_results reference;
        run(&few, LSODA, 1e-12, reference);
        for (int engine = 0; engine < n_engines; engine++)
            measure(s, engine, reference);
    }
    return 0;
}
