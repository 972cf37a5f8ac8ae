/* The solver under measurement. A program links one engine: polysoda's or CVODE's. */
#ifndef BENCHMARKS_MEASURE_ENGINE_H
#define BENCHMARKS_MEASURE_ENGINE_H

#include "benchmarks/measure/problem.h"
#include "benchmarks/measure/settings.h"

typedef struct bench_engine bench_engine;

/* The ways in which the engine can be set up; ends with NULL. */
extern const char *const bench_variants[];

typedef struct {
    double seconds; /* of the solve alone */
    double compile_seconds;
    const psoda_model_info *model; /* NULL if the engine counts no operations */
    const char *method;            /* the family that ran */
    const char *device;            /* lasts until the engine's next call */
} bench_timing;

/* Puts the ensemble on the device. The arguments must outlive the engine.
 * This and bench_engine_solve print the cause when they fail. */
bench_engine *bench_engine_open(const bench_problem *problem, const bench_ensemble *ensemble,
                                int variant, const bench_settings *settings);
void bench_engine_close(bench_engine *engine);

/* Solves the first n_systems systems, with both nominal tolerances times scale. */
bool bench_engine_solve(bench_engine *engine, size_t n_systems, double scale, bench_timing *timing);

/* Brings that many outcomes, and the final states that have a reference, into the ensemble. */
void bench_engine_fetch(bench_engine *engine, size_t n_systems);

#endif
