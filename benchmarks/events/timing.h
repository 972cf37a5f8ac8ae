#ifndef BENCHMARKS_EVENTS_TIMING_H
#define BENCHMARKS_EVENTS_TIMING_H

#include "benchmarks/measure/support.h"
#include "polysoda/polysoda.h"

/* From the arguments "cpu|cuda [systems]". The CPU gets one thread, as CVODE does. */
static inline psoda_solver_options read_arguments(int argc, char **argv, size_t *n_systems)
{
    if (argc < 2 || argc > 3)
        bench_die("usage: %s cpu|cuda [systems]", argv[0]);
    const int on_gpu = bench_parse_choice(argv[1], (const char *[]){"cpu", "cuda", NULL}, "device");
    if (argc == 3)
        *n_systems = (size_t)bench_parse_count(argv[2], "systems");
    return (psoda_solver_options){on_gpu ? PSODA_DEVICE_CUDA : PSODA_DEVICE_CPU, .threads = 1};
}

static inline psoda_solver *open_solver(const char *source, psoda_model_options sizes,
                                        psoda_solver_options where, psoda_model **model)
{
    psoda_solver *solver = NULL;
    psoda_error error;
    if (psoda_model_from_source(source, &sizes, model, &error) != PSODA_OK ||
        psoda_solver_create(*model, &where, &solver, &error) != PSODA_OK)
        bench_die("%s", error.message);
    return solver;
}

/* The shorter of two solves, without compiling. */
static inline double time_solve(psoda_solver *solver, const psoda_batch *batch,
                                const psoda_options *options)
{
    double best = 0;
    for (int run = 0; run < 2; run++) {
        psoda_error error;
        if (psoda_solve(solver, batch, options, &error) != PSODA_OK)
            bench_die("%s", error.message);
        const double seconds = psoda_solver_report(solver)->seconds;
        best = run == 0 || seconds < best ? seconds : best;
    }
    return best;
}

#endif
