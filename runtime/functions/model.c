#include "runtime/functions/functions.h"

#include <stdlib.h>

#include "model/equations.h"
#include "runtime/checks.h"

#define BOTH_FORMS(key, name)                                               \
    {PSODA_VARIANT(key, PSODA_FUNCTION_BATCH), &psoda_##name##_batch_cpu},  \
    {                                                                       \
        PSODA_VARIANT(key, PSODA_FUNCTION_CELLS), &psoda_##name##_cells_cpu \
    }

static const psoda_built_kernel differenced[] = {BOTH_FORMS(PSODA_KEY_LSODA, differenced)};

/* The formulas of higher order serve every tolerance, which keeps the library small. */
static const psoda_built_kernel supplied[] = {
    BOTH_FORMS(PSODA_KEY_LSODA, supplied), BOTH_FORMS(PSODA_KEY_ONESTEP, onestep),
    BOTH_FORMS(PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT, onestep)};

typedef struct {
    psoda_model model; /* first, for psoda_model_free */
    psoda_functions functions;
} function_model;

psoda_status psoda_model_from_functions(psoda_rhs_function *rhs, psoda_jacobian_function *jacobian,
                                        const psoda_model_options *options, psoda_model **model,
                                        psoda_error *error)
{
    if (model)
        *model = NULL;
    if (!rhs || !options || !model)
        return PSODA_REFUSE("rhs, options and model must not be NULL");
    psoda_model_info info;
    const psoda_status status = psoda_describe_functions(options, jacobian != NULL, &info, error);
    if (status != PSODA_OK)
        return status;
    if (options->n_params > PSODA_MAX_FUNCTION_PARAMS)
        return PSODA_REFUSE("n_params is %d; a model made from functions takes %d at most, and any "
                            "more through user_data",
                            options->n_params, PSODA_MAX_FUNCTION_PARAMS);
    function_model *made = malloc(sizeof *made);
    if (!made)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the model");
    made->functions = (psoda_functions){rhs, jacobian, options->user_data};
    made->model = (psoda_model){.info = info,
                                .name = "functions",
                                .user = &made->functions,
                                .allocated = true,
                                .built = jacobian ? supplied : differenced,
                                .n_built = (jacobian ? sizeof supplied : sizeof differenced) /
                                           sizeof(psoda_built_kernel)};
    *model = &made->model;
    return PSODA_OK;
}
