/* Writes the model_* functions of a graph. */
#ifndef PSODA_MODEL_EMIT_FUNCTIONS_H
#define PSODA_MODEL_EMIT_FUNCTIONS_H

#include "model/analysis.h"
#include "model/text.h"

/* All but the first let small graphs test the code that large ones get. */
typedef enum {
    PSODA_LAYOUT_BY_SIZE,
    PSODA_LAYOUT_ROLLED,
    PSODA_LAYOUT_TINY_PARTS
} psoda_layout_rule;

typedef struct {
    const char *prefix;
    bool sparse; /* the Jacobian goes to numbered slots */
    bool with_jacobian, with_time_derivative, with_observe;
    psoda_layout_rule layout;
} psoda_function_request;

/* macros gets what must be defined before the solver is included, and code what follows it. */
void psoda_emit_functions(psoda_text *macros, psoda_text *code, const psoda_equations *equations,
                          const psoda_function_request *request);

#endif
