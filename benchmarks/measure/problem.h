/* A workload or a test-set problem in one form, and ensembles drawn from it. */
#ifndef BENCHMARKS_MEASURE_PROBLEM_H
#define BENCHMARKS_MEASURE_PROBLEM_H

#include <stdbool.h>

#include "benchmarks/workloads.h"
#include "polysoda/outcome.h"
#include "tests/support/testset.h"

typedef struct {
    double median, p99;
} bench_errors;

/* With neither shape.set_up nor published, the states start at 1 and the parameters are near 1. */
typedef struct {
    bench_workload shape;
    const testset_problem *published; /* NULL unless it is from the test set */
    char *source;
    double *reference; /* final states of the first n_reference systems */
    size_t n_reference;
    bench_errors target; /* the most that counts as equal error; zero but for the seven workloads */
} bench_problem;

/* Unless full_span, the test set's two very long runs are cut short, and so have no reference. */
bench_problem bench_problem_load(const char *name, bool full_span);
void bench_problem_free(bench_problem *problem);

/* The first n_systems systems of a problem, with room for their results at evenly spaced times. */
typedef struct {
    size_t n_systems, n_times;
    double *times, *y0, *params, *y;
    psoda_outcome *outcomes;
} bench_ensemble;

bench_ensemble bench_ensemble_draw(const bench_problem *problem, size_t n_systems, size_t n_times);
void bench_ensemble_free(bench_ensemble *ensemble);

/* At the end, over the systems that have a reference, all of which the ensemble must hold; NaN if
 * there are none. */
bench_errors bench_errors_of(const bench_problem *problem, const bench_ensemble *ensemble);

#endif
