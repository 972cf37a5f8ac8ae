/* The public calls that make and describe models. */
#include "kernels/model.h"

#include <stdlib.h>

#include "model/equations.h"
#include "model/error.h"

/* Takes over equations. */
static psoda_status wrap(psoda_equations *equations, const psoda_model_options *options,
                         psoda_model **model, psoda_error *error)
{
    *model = malloc(sizeof **model);
    if (!*model) {
        psoda_equations_free(equations);
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the model");
    }
    **model = (psoda_model){.info = *psoda_equations_info(equations),
                            .name = "model",
                            .user = options ? options->user_data : NULL,
                            .allocated = true,
                            .equations = equations};
    return PSODA_OK;
}

psoda_status psoda_model_from_source(const char *source, const psoda_model_options *options,
                                     psoda_model **model, psoda_error *error)
{
    if (!model)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "model must not be NULL");
    *model = NULL;
    psoda_equations *equations;
    const psoda_status status = psoda_equations_from_source(source, options, &equations, error);
    return status == PSODA_OK ? wrap(equations, options, model, error) : status;
}

psoda_status psoda_model_from_graph(const psoda_graph *graph, const psoda_model_options *options,
                                    psoda_model **model, psoda_error *error)
{
    if (!model)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "model must not be NULL");
    *model = NULL;
    psoda_equations *equations;
    const psoda_status status = psoda_equations_from_graph(graph, options, &equations, error);
    return status == PSODA_OK ? wrap(equations, options, model, error) : status;
}

psoda_status psoda_model_write_source(const psoda_model *model, char **source, psoda_error *error)
{
    if (source)
        *source = NULL;
    if (!model || !source)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "model and source must not be NULL");
    if (!model->equations)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "the model %s was built ahead of time, and keeps no source", model->name);
    return psoda_equations_write_source(model->equations, source, error);
}

void psoda_model_free(psoda_model *model)
{
    if (!model || !model->allocated)
        return;
    psoda_equations_free(model->equations);
    free(model);
}

const psoda_model_info *psoda_model_describe(const psoda_model *model)
{
    return model ? &model->info : NULL;
}
