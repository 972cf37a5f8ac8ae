/* What is behind a psoda_solver. A stepper has one inside it. */
#ifndef PSODA_RUNTIME_SOLVER_H
#define PSODA_RUNTIME_SOLVER_H

#include "runtime/cpu.h"
#include "runtime/gpu.h"

struct psoda_solver {
    const psoda_model *model;
    psoda_solver_options wanted;
    bool chooses;        /* the device for each call, since a GPU may be usable */
    bool cpu_has_failed; /* to compile a kernel */
    psoda_cpu cpu;
    psoda_gpu *gpu; /* NULL until a call needs it; the report says which device runs */
    psoda_report report;
    char cpu_name[32];
    psoda_error no_gpu; /* why there is none */
    psoda_tables tables;
};

/* Chooses the call's kernels, which have at least these features, and the length of its launches.
 */
psoda_status psoda_plan_call(const psoda_solver *solver, unsigned features, psoda_call *call,
                             psoda_error *error);

#endif
