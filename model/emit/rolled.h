/* Writes a routine as loops over tables, so that its code stays small however large it is. */
#ifndef PSODA_MODEL_EMIT_ROLLED_H
#define PSODA_MODEL_EMIT_ROLLED_H

#include "model/routine.h"
#include "model/text.h"

typedef struct {
    const char *prefix; /* of the tables' names */
    const char *target; /* the lvalue of a store, with $0, $1 and $2 for its indices */
    const char *work;   /* the lvalue of temporary $0 */
} psoda_rolled_names;

/* Writes the tables, for file scope, and the function's body. Returns how many temporaries that
 * uses. */
int psoda_emit_rolled(psoda_text *tables, psoda_text *body, const psoda_routine *routine,
                      const psoda_rolled_names *names);

#endif
