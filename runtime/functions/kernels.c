#include "runtime/functions/functions.h"

static int call_rhs(int n, double t, const double *y, const double *p, double *f, void *user)
{
    const psoda_functions *functions = user;
    return functions->rhs(n, t, y, p, f, functions->user_data);
}

static void call_jacobian(int n, double t, const double *y, const double *p, double *dfdy,
                          double *dfdt, void *user)
{
    const psoda_functions *functions = user;
    functions->jacobian(n, t, y, p, dfdy, dfdt, functions->user_data);
}

#define PSODA_PREFIX psoda_differenced_batch
#define PSODA_FEATURES PSODA_FUNCTION_BATCH
#include "runtime/functions/section.h"

#define PSODA_PREFIX psoda_differenced_cells
#define PSODA_FEATURES PSODA_FUNCTION_CELLS
#include "runtime/functions/section.h"

#define PSODA_PREFIX psoda_supplied_batch
#define PSODA_FEATURES PSODA_FUNCTION_BATCH
#define PSODA_JACOBIAN PSODA_SUPPLIED
#include "runtime/functions/section.h"

#define PSODA_PREFIX psoda_supplied_cells
#define PSODA_FEATURES PSODA_FUNCTION_CELLS
#define PSODA_JACOBIAN PSODA_SUPPLIED
#include "runtime/functions/section.h"

#define PSODA_PREFIX psoda_onestep_batch
#define PSODA_FEATURES PSODA_FUNCTION_BATCH
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#define PSODA_JACOBIAN PSODA_SUPPLIED
#include "runtime/functions/section.h"

#define PSODA_PREFIX psoda_onestep_cells
#define PSODA_FEATURES PSODA_FUNCTION_CELLS
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#define PSODA_JACOBIAN PSODA_SUPPLIED
#include "runtime/functions/section.h"
