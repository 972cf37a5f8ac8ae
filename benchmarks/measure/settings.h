/* The command line of a measuring program. */
#ifndef BENCHMARKS_MEASURE_SETTINGS_H
#define BENCHMARKS_MEASURE_SETTINGS_H

#include "polysoda/polysoda.h"

enum { BENCH_LIST_SIZE = 32 };

typedef struct {
    const char *problems[BENCH_LIST_SIZE];
    int variants[BENCH_LIST_SIZE];      /* positions in bench_variants */
    double tolerances[BENCH_LIST_SIZE]; /* none: search for the target error */
    int n_problems, n_variants, n_tolerances;
    bool tolerances_are_rtols; /* and not scales of the nominal ones */
    const char *device_word;
    psoda_device device;
    bool on_gpu; /* the arrays too */
    bool full_spans;
    psoda_storage storage;
    int cores, threads, repeats;
    /* A size of 0 is the problem's batch on a GPU, and enough to time on the CPU. */
    size_t batches[BENCH_LIST_SIZE];
    int n_batches;
    size_t n_times;
} bench_settings;

bench_settings bench_settings_parse(int argc, char **argv);

#endif
