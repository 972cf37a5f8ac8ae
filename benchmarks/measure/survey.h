/* The untimed first pass: it compiles the kernels, measures errors on the reference systems, and
 * settles which tolerances are worth timing. */
#ifndef BENCHMARKS_MEASURE_SURVEY_H
#define BENCHMARKS_MEASURE_SURVEY_H

#include "benchmarks/measure/problem.h"
#include "benchmarks/measure/settings.h"

typedef struct {
    double scale;
    bench_errors errors;
    size_t failures;
} bench_probe;

/* One variant on one problem. */
typedef struct {
    const bench_problem *problem;
    int variant;
    bench_probe probes[BENCH_LIST_SIZE];
    int n_probes; /* 0 if the engine could not run */
    double compile_seconds;
} bench_case;

/* Fills in the probes of every case, on all cores. */
void bench_survey(bench_case *cases, int n_cases, const bench_settings *settings);

size_t bench_count_failures(const psoda_outcome *outcomes, size_t n_systems);

#endif
