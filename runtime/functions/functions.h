/* Models that are function pointers. Their kernels take any size, and are part of the library. */
#ifndef PSODA_RUNTIME_FUNCTIONS_FUNCTIONS_H
#define PSODA_RUNTIME_FUNCTIONS_FUNCTIONS_H

#include "kernels/model.h"

#define PSODA_MAX_FUNCTION_PARAMS 1024

#define PSODA_FUNCTION_BATCH (PSODA_WITH_NONNEGATIVE | PSODA_WITH_OUTPUTS)
#define PSODA_FUNCTION_CELLS (PSODA_WITH_NONNEGATIVE | PSODA_WITH_CELLS | PSODA_WITH_PAUSES)

/* What the kernels' settings point to. */
typedef struct {
    psoda_rhs_function *rhs;
    psoda_jacobian_function *jacobian;
    void *user_data;
} psoda_functions;

extern const psoda_cpu_kernel psoda_differenced_batch_cpu, psoda_differenced_cells_cpu;
extern const psoda_cpu_kernel psoda_supplied_batch_cpu, psoda_supplied_cells_cpu;
extern const psoda_cpu_kernel psoda_onestep_batch_cpu, psoda_onestep_cells_cpu;

#endif
