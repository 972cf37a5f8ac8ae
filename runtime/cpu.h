/* The CPU back end. Its threads live only within a call, so a forked child can use it too. */
#ifndef PSODA_RUNTIME_CPU_H
#define PSODA_RUNTIME_CPU_H

#include "runtime/call.h"

typedef struct {
    int threads;
    const psoda_cpu_kernel *kernels[PSODA_VARIANTS];
    void *libraries[PSODA_VARIANTS];
} psoda_cpu;

/* threads is 0 for one on each core that the process may use. */
void psoda_cpu_open(psoda_cpu *cpu, const psoda_model *model, int threads);
void psoda_cpu_close(psoda_cpu *cpu);

/* Whether the model's onestep kernels with these features run several systems in each vector. */
bool psoda_cpu_has_lanes(const psoda_model *model, unsigned features);

psoda_status psoda_cpu_load(psoda_cpu *cpu, psoda_call *call, unsigned variant, psoda_error *error);

/* Runs the plan on one job. lists has room for each of its systems in each pass but the first. */
psoda_status psoda_cpu_run_passes(psoda_cpu *cpu, psoda_call *call, psoda_job *job, unsigned *lists,
                                  psoda_counters *counters, psoda_error *error);

psoda_status psoda_cpu_solve(psoda_cpu *cpu, psoda_call *call, psoda_error *error);

#endif
