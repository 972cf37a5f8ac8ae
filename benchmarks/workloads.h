/* The seven ensembles that the speed goals refer to, then six that show how far the figures carry.
 * Their equations are in models/<name>.c. */
#ifndef BENCHMARKS_WORKLOADS_H
#define BENCHMARKS_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BENCH_N_WORKLOADS = 7,
    BENCH_N_MODELS = 13,
    BENCH_REFERENCE_SYSTEMS = 1024 /* the most rows of reference/<name>.f64 */
};

/* Every workload runs from t = 0 to t_end. */
typedef struct {
    const char *name;
    int n_states, n_params;
    int half_band; /* of the Jacobian; 0 if it is not banded */
    bool driven;   /* rhs depends on t */
    double t_end;
    double rtol, atol; /* nominal */
    size_t n_systems;  /* of a GPU batch */
    void (*set_up)(uint64_t system, double *y0, double *params);
} bench_workload;

extern const bench_workload bench_workloads[BENCH_N_MODELS];

/* NULL if there is none of that name. */
const bench_workload *bench_workload_named(const char *name);

/* Draw number `draw` (under 64) of a system, uniform on [0, 1). */
double bench_uniform(uint64_t system, uint64_t draw);

/* The same draw, log-uniform on [1 / spread, spread). */
double bench_factor(uint64_t system, uint64_t draw, double spread);

#endif
