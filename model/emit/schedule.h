/* Orders the statements of straight-line code so that few values are alive at once. A step is a
 * node, or n_nodes + k for store k. */
#ifndef PSODA_MODEL_EMIT_SCHEDULE_H
#define PSODA_MODEL_EMIT_SCHEDULE_H

#include "model/routine.h"

typedef struct {
    bool is_statement;
    int reads[PSODA_MAX_OPERANDS]; /* the statements whose values it takes, once each; then 0 */
} psoda_statement;

/* With in_order, the stores keep their order and each value comes just before its first use. */
psoda_ints psoda_schedule_short(psoda_arena *arena, const psoda_routine *routine, bool in_order);

/* For code with more values than registers. Lists only statements. */
psoda_ints psoda_schedule_long(psoda_arena *arena, const psoda_routine *routine,
                               const psoda_statement *steps);

#endif
