/* Writes the model_* functions of a graph. */
#ifndef PSODA_MODEL_EMIT_FUNCTIONS_H
#define PSODA_MODEL_EMIT_FUNCTIONS_H

#include "model/analysis.h"
#include "model/text.h"

typedef struct {
    const char *prefix;
    bool sparse; /* the Jacobian goes to numbered slots */
    bool with_jacobian, with_time_derivative, with_observe;
    bool always_rolled; /* else only the functions that are large */
} psoda_function_request;

/* macros gets what must be defined before the solver is included, and code what follows it. */
void psoda_emit_functions(psoda_text *macros, psoda_text *code, const psoda_equations *equations,
                          const psoda_function_request *request);

#endif
