/* Included for each kernel, after its prefix, features, key and kind of Jacobian. */
#define PSODA_STATES 0
#define PSODA_PARAMS 0
#define PSODA_COUNTS_PARAMS 1
#define PSODA_CONSTANTS PSODA_MAX_FUNCTION_PARAMS
#define PSODA_RHS_FUNCTION call_rhs
#define PSODA_JACOBIAN_FUNCTION call_jacobian
#include "kernels/begin.h"
#include "kernels/end.h"
