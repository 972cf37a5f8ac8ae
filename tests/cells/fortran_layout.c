/* What C says of the types that bindings/fortran/polysoda.f90 mirrors, for fortran_module.f90. */
#include <polysoda/cells.h>

size_t c_fact(int k);

size_t c_fact(int k)
{
    static const size_t facts[] = {sizeof(psoda_error),
                                   sizeof(psoda_outcome),
                                   sizeof(psoda_hint),
                                   sizeof(psoda_model_options),
                                   sizeof(psoda_options),
                                   sizeof(psoda_solver_options),
                                   sizeof(psoda_inputs),
                                   sizeof(psoda_batch),
                                   sizeof(psoda_stepper_options),
                                   sizeof(psoda_strides),
                                   sizeof(psoda_pause),
                                   sizeof(psoda_cells),
                                   sizeof(psoda_cell_counts),
                                   sizeof(psoda_stepper_info),
                                   sizeof(psoda_change),
                                   sizeof(psoda_root_rule),
                                   sizeof(psoda_event),
                                   sizeof(psoda_summary),
                                   PSODA_LINEAR_PARAM,
                                   PSODA_ROOT_IGNORE,
                                   PSODA_CANCELLED,
                                   PSODA_BAD_CELL,
                                   PSODA_STORAGE_STRIDED};
    return facts[k - 1];
}
