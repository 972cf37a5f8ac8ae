/* Times one case from a folder that prepare.py wrote, and prints a line of CSV. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks/measure/gpu_memory.h"
#include "benchmarks/measure/support.h"
#include "polysoda/polysoda.h"

enum { FOLDER = 1, MECHANISM, CASE, DEVICE, METHOD, SYSTEMS, ARGUMENTS };
enum { LONGEST_PATH = 4096, REPEATS = 2 };

static const char *const cases[] = {"ignition", "cold", "burning", "burnt", NULL};
static const char *const devices[] = {"cpu", "cuda", NULL};
static const char *const methods[] = {"auto", "lsoda", "onestep", NULL};
static const double longest_delay = 100.0, restart_span = 1e-6;

/* A file's row is y0, the parameters, and Cantera's delay or final T, which may be NaN. The batch
 * repeats the rows. */
typedef struct {
    bool ignition, on_gpu;
    size_t n, n_params, n_rows, n_systems;
    double *rows;
} study;

static void check(psoda_status status, const psoda_error *error)
{
    if (status != PSODA_OK)
        bench_die("%s", error->message);
}

static void *read_part(char **arguments, const char *part, const char *suffix, size_t *size)
{
    char path[LONGEST_PATH];
    (void)snprintf(path, sizeof path, "%s/%s_%s.%s", arguments[FOLDER], arguments[MECHANISM], part,
                   suffix);
    return bench_read_file(path, size);
}

static size_t row_length(const study *run)
{
    return run->n + run->n_params + 1;
}

static psoda_model *load(char **arguments, study *run)
{
    char *source = read_part(arguments, run->ignition ? "ignition" : "cells", "c", NULL);
    const char *count = strstr(source, "STATES ");
    if (!count)
        bench_die("the model's first line does not give its STATES");
    const psoda_model_options options = {.n_states = (int)strtol(strchr(count, ' '), NULL, 10),
                                         .n_params = 1 + run->ignition,
                                         .n_roots = run->ignition};
    psoda_model *model;
    psoda_error error;
    check(psoda_model_from_source(source, &options, &model, &error), &error);
    free(source);
    size_t size;
    run->rows = read_part(arguments, arguments[CASE], "f64", &size);
    run->n = (size_t)options.n_states;
    run->n_params = (size_t)options.n_params;
    run->n_rows = size / sizeof(double) / row_length(run);
    if (run->n_rows == 0 || size != run->n_rows * row_length(run) * sizeof(double))
        bench_die("the states do not fit the model; run prepare.py again");
    return model;
}

/* Moves an array to where the solver works, and back. */
static void *send(const study *run, void *host, size_t size)
{
    if (!run->on_gpu)
        return host;
    void *array = bench_gpu_array(host, size);
    free(host);
    return array;
}

static void *fetch(const study *run, void *array, size_t size)
{
    if (!run->on_gpu)
        return array;
    void *host = bench_allocate(size, 1);
    bench_gpu_read(host, array, size);
    bench_gpu_free(array);
    return host;
}

static double *columns(const study *run, size_t first, size_t count)
{
    double *values = bench_allocate(run->n_systems * count, sizeof *values);
    for (size_t i = 0; i < run->n_systems; i++)
        memcpy(&values[i * count], &run->rows[i % run->n_rows * row_length(run) + first],
               count * sizeof *values);
    return send(run, values, run->n_systems * count * sizeof *values);
}

static void print_outcomes(const study *run, const double *y, const psoda_outcome *outcomes)
{
    double steps = 0.0, rhs_calls = 0.0, jacobians = 0.0, worst = 0.0;
    for (size_t i = 0; i < run->n_systems; i++) {
        const double expected = run->rows[(i % run->n_rows + 1) * row_length(run) - 1];
        const double found = run->ignition ? outcomes[i].t_reached : y[(i + 1) * run->n - 1];
        worst = fmax(worst, fabs(found / expected - 1.0));
        steps += outcomes[i].steps;
        rhs_calls += outcomes[i].rhs_calls;
        jacobians += outcomes[i].jacobians;
    }
    const double count = (double)run->n_systems;
    printf("%.1f,%.1f,%.1f,%.1e\n", steps / count, rhs_calls / count, jacobians / count, worst);
}

static void measure(char **arguments, const study *run, psoda_solver *solver)
{
    const size_t outcomes_size = run->n_systems * sizeof(psoda_outcome);
    double *y0 = columns(run, 0, run->n);
    double *params = columns(run, run->n, run->n_params);
    const psoda_batch batch = {.n_systems = run->n_systems,
                               .n_times = 1,
                               .shared.times = run->ignition ? &longest_delay : &restart_span,
                               .per_system = {.y0 = y0, .params = params},
                               .y = columns(run, 0, run->n),
                               .outcomes =
                                   send(run, bench_allocate(outcomes_size, 1), outcomes_size),
                               .memory = run->on_gpu ? PSODA_MEMORY_DEVICE : PSODA_MEMORY_HOST};
    const psoda_root_rule stop = {.action = PSODA_ROOT_STOP, .direction = 1};
    const psoda_options options = {
        .method = (psoda_method)bench_parse_choice(arguments[METHOD], methods, "the method"),
        .rtol = 1e-6,
        .atol = 1e-12,
        .root_rules = run->ignition ? &stop : NULL};
    double seconds = INFINITY, compile_seconds = 0.0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        psoda_error error;
        check(psoda_solve(solver, &batch, &options, &error), &error);
        seconds = fmin(seconds, psoda_solver_report(solver)->seconds);
        compile_seconds += psoda_solver_report(solver)->compile_seconds;
    }
    const psoda_report *report = psoda_solver_report(solver);
    printf("%s,%s,%s,%s,%zu,%.4g,%.1f,%zu,", arguments[MECHANISM], arguments[CASE],
           arguments[DEVICE], methods[report->method], run->n_systems,
           1e6 * seconds / (double)run->n_systems, compile_seconds, report->failures);
    double *y = fetch(run, batch.y, run->n_systems * run->n * sizeof *y);
    psoda_outcome *outcomes = fetch(run, batch.outcomes, outcomes_size);
    print_outcomes(run, y, outcomes);
    free(y);
    free(outcomes);
    (run->on_gpu ? bench_gpu_free : free)(y0);
    (run->on_gpu ? bench_gpu_free : free)(params);
}

int main(int count, char **arguments)
{
    if (count != ARGUMENTS)
        bench_die("usage: bench_chemistry FOLDER MECHANISM ignition|cold|burning|burnt cpu|cuda "
                  "auto|lsoda|onestep SYSTEMS");
    study run = {.ignition = bench_parse_choice(arguments[CASE], cases, "the case") == 0,
                 .on_gpu = bench_parse_choice(arguments[DEVICE], devices, "the device") == 1,
                 .n_systems = (size_t)bench_parse_count(arguments[SYSTEMS], "the systems")};
    psoda_model *model = load(arguments, &run);
    const psoda_solver_options options = {
        .device = run.on_gpu ? PSODA_DEVICE_CUDA : PSODA_DEVICE_CPU, .threads = 1};
    psoda_solver *solver;
    psoda_error error;
    check(psoda_solver_create(model, &options, &solver, &error), &error);
    measure(arguments, &run, solver);
    psoda_solver_free(solver);
    psoda_model_free(model);
    free(run.rows);
    return 0;
}
