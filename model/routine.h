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
    PSODA_ROUTINE_PREPARE, /* runs once for each system, and stores what those above read from p */
    /* These read the caller's own parameters. */
    PSODA_ROUTINE_ROOTS,
    PSODA_ROUTINE_OBSERVE,
    PSODA_ROUTINE_ON_ROOT,
    PSODA_ROUTINE_NEXT_EDGE,
    PSODA_ROUTINE_COUNT
} psoda_routine_kind;

/* Takes a routine whose stores name nodes of whole, and gives it its own graph and cost. All that
 * it points to is kept. */
void psoda_extract_routine(psoda_arena *arena, const psoda_graph *whole, psoda_routine *routine);

/* The same for the routines up to PREPARE. Work on the parameters alone moves to that one, where
 * it pays. */
void psoda_split_routines(psoda_arena *arena, const psoda_graph *whole,
                          psoda_routine routines[PSODA_ROUTINE_COUNT]);

/* For each node, how many operands and stores read it. */
int *psoda_count_uses(psoda_arena *arena, const psoda_routine *routine);

#endif
