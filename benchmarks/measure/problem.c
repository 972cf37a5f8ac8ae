#include "benchmarks/measure/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks/measure/support.h"

enum { PATH_SIZE = 128, LONG_RUN_STEPS = 10000 };

static const double P99_ALLOWANCE = 3;    /* times LSODA's own 99th percentile */
static const double SHORT_SPAN = 0.05;    /* of a long run */
static const double PARAM_SPREAD = 1.001; /* keeps copies of one problem out of lockstep */

static bench_errors read_target(const char *name)
{
    static const char path[] = "benchmarks/targets.csv";
    char *text = bench_read_file(path, NULL);
    char *row = strstr(text, name), *rest = NULL;
    if (!row)
        bench_die("%s has no row for %s", path, name);
    const char *median = strtok_r(row + strlen(name), ",", &rest);
    const char *p99 = strtok_r(NULL, "\r\n", &rest);
    if (!median || !p99)
        bench_die("%s: the row for %s is incomplete", path, name);
    const bench_errors target = {bench_parse_positive(median, path),
                                 P99_ALLOWANCE * bench_parse_positive(p99, path)};
    free(text);
    return target;
}

static bench_problem from_workload(const bench_workload *workload)
{
    bench_problem problem = {.shape = *workload};
    if (workload - bench_workloads < BENCH_N_WORKLOADS)
        problem.target = read_target(workload->name);
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "benchmarks/models/%s.c", workload->name);
    problem.source = bench_read_file(path, NULL);

    size_t size;
    snprintf(path, sizeof path, "benchmarks/reference/%s.f64", workload->name);
    problem.reference = bench_read_file(path, &size);
    const size_t row = (size_t)workload->n_states * sizeof(double);
    problem.n_reference = size / row;
    if (size == 0 || size % row != 0 || problem.n_reference > BENCH_REFERENCE_SYSTEMS)
        bench_die("%s has the wrong size", path);
    return problem;
}

static void *copy_of(const void *data, size_t size)
{
    return memcpy(bench_allocate(size, 1), data, size);
}

static bench_problem from_testset(const testset_problem *published, bool full_span)
{
    const int n = published->n_states;
    const testset_run *nominal = &published->odepack[1];
    const bool cut = !full_span && nominal->steps > LONG_RUN_STEPS;
    const size_t n_systems = n <= 8 ? 1 << 17 : n <= 32 ? 1 << 15 : 1 << 11;
    return (bench_problem){.shape = {.name = published->name,
                                     .n_states = n,
                                     .n_params = published->n_params,
                                     .t_end = published->t_end * (cut ? SHORT_SPAN : 1),
                                     .rtol = nominal->rtol,
                                     .atol = nominal->atol,
                                     .n_systems = n_systems,
                                     .driven = true},
                           .published = published,
                           .source = copy_of(published->source, strlen(published->source) + 1),
                           .reference = copy_of(published->reference, (size_t)n * sizeof(double)),
                           .n_reference = cut ? 0 : 1};
}

bench_problem bench_problem_load(const char *name, bool full_span)
{
    const bench_workload *workload = bench_workload_named(name);
    if (workload)
        return from_workload(workload);
    const testset_problem *published = testset_find(name);
    if (!published)
        bench_die("there is no workload or test-set problem '%s'", name);
    return from_testset(published, full_span);
}

void bench_problem_free(bench_problem *problem)
{
    free(problem->source);
    free(problem->reference);
}

/* System 0 is the problem as published. */
static void set_up_copy(const testset_problem *published, size_t system, double *y0, double *params)
{
    memcpy(y0, published->y0, (size_t)published->n_states * sizeof *y0);
    for (int j = 0; j < published->n_params; j++)
        params[j] =
            published->params[j] * (system ? bench_factor(system, (uint64_t)j, PARAM_SPREAD) : 1);
}

static void set_up_plain(const bench_workload *shape, size_t system, double *y0, double *params)
{
    for (int j = 0; j < shape->n_states; j++)
        y0[j] = 1;
    for (int j = 0; j < shape->n_params; j++)
        params[j] = bench_factor(system, (uint64_t)j, 2);
}

bench_ensemble bench_ensemble_draw(const bench_problem *problem, size_t n_systems, size_t n_times)
{
    const size_t n = (size_t)problem->shape.n_states, n_params = (size_t)problem->shape.n_params;
    const bench_ensemble ensemble = {.n_systems = n_systems,
                                     .n_times = n_times,
                                     .times = bench_allocate(n_times, sizeof(double)),
                                     .y0 = bench_allocate(n_systems * n, sizeof(double)),
                                     .params = bench_allocate(n_systems * n_params, sizeof(double)),
                                     .y = bench_allocate(n_systems * n_times * n, sizeof(double)),
                                     .outcomes = bench_allocate(n_systems, sizeof(psoda_outcome))};
    for (size_t k = 0; k < n_times; k++)
        ensemble.times[k] = problem->shape.t_end * ((double)(k + 1) / (double)n_times);
    for (size_t i = 0; i < n_systems; i++) {
        double *y0 = ensemble.y0 + i * n, *params = ensemble.params + i * n_params;
        if (problem->published)
            set_up_copy(problem->published, i, y0, params);
        else if (problem->shape.set_up)
            problem->shape.set_up(i, y0, params);
        else
            set_up_plain(&problem->shape, i, y0, params);
    }
    return ensemble;
}

void bench_ensemble_free(bench_ensemble *ensemble)
{
    free(ensemble->times);
    free(ensemble->y0);
    free(ensemble->params);
    free(ensemble->y);
    free(ensemble->outcomes);
}

static double system_error(const bench_workload *shape, const double *y, const double *reference)
{
    double worst = 0;
    for (int j = 0; j < shape->n_states; j++) {
        if (!isfinite(y[j]))
            return INFINITY;
        const double size = fabs(reference[j]) + shape->atol / shape->rtol;
        worst = fmax(worst, fabs(y[j] - reference[j]) / size);
    }
    return worst;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

bench_errors bench_errors_of(const bench_problem *problem, const bench_ensemble *ensemble)
{
    const size_t count = problem->n_reference, n = (size_t)problem->shape.n_states;
    if (count == 0)
        return (bench_errors){NAN, NAN};
    double errors[BENCH_REFERENCE_SYSTEMS];
    for (size_t i = 0; i < count; i++)
        errors[i] =
            system_error(&problem->shape, ensemble->y + ((i + 1) * ensemble->n_times - 1) * n,
                         problem->reference + i * n);
    qsort(errors, count, sizeof *errors, ascending);
    const double last = (double)(count - 1);
    return (bench_errors){errors[lrint(0.5 * last)], errors[lrint(0.99 * last)]};
}
