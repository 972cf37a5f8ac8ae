/* Writes a routine as straight-line code. */
#ifndef PSODA_MODEL_EMIT_STRAIGHT_H
#define PSODA_MODEL_EMIT_STRAIGHT_H

#include "model/routine.h"
#include "model/text.h"

/* target is the lvalue of a store, with $0, $1 and $2 for its indices. With in_order, the stores
 * keep their order and each value is computed just before it is first needed. */
void psoda_emit_straight(psoda_text *text, const psoda_routine *routine, const char *target,
                         bool in_order, int indent);

typedef struct {
    int count, temporaries;
} psoda_parts;

/* Writes functions of at most about the largest size, which do the routine when they are called in
 * turn with the same work array. head opens each, with $0 for its number. */
psoda_parts psoda_emit_parts(psoda_text *text, const psoda_routine *routine, const char *target,
                             const char *head, int largest);

#endif
