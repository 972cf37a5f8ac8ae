/* The functions of a generated model, each as a graph of its own. */
#ifndef PSODA_MODEL_ROUTINE_H
#define PSODA_MODEL_ROUTINE_H

#include "model/arena.h"
#include "model/graph.h"

enum { PSODA_STORE_INDICES = 3 };

typedef struct {
    int node;
    int indices[PSODA_STORE_INDICES]; /* the row; in a Jacobian also the column and sparse slot */
} psoda_store;

typedef PSODA_LIST(psoda_store) psoda_stores;

typedef struct {
    const psoda_graph *graph; /* every node is needed */
    psoda_stores stores;
    double cost;
} psoda_routine;

typedef enum {
    PSODA_ROUTINE_RHS,
    PSODA_ROUTINE_JACOBIAN,
    PSODA_ROUTINE_TIME_DERIVATIVE,
    PSODA_ROUTINE_PREPARE, /* runs once for each system, and stores what the others read from p */
    PSODA_ROUTINE_COUNT
} psoda_routine_kind;

/* Takes routines whose stores name nodes of whole, and gives each its own graph and cost. Work on
 * the parameters alone moves to the last, where that pays. All that they point to is kept. */
void psoda_split_routines(psoda_arena *arena, const psoda_graph *whole,
                          psoda_routine routines[PSODA_ROUTINE_COUNT]);

/* For each node, how many operands and stores read it. */
int *psoda_count_uses(psoda_arena *arena, const psoda_routine *routine);

#endif
