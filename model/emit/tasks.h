/* Puts the trees and sums of a forest in an order in which they can run, alike ones together. */
#ifndef PSODA_MODEL_EMIT_TASKS_H
#define PSODA_MODEL_EMIT_TASKS_H

#include "model/emit/forest.h"

/* A leaf of a tree, or a term of a sum. */
typedef struct {
    int index;    /* in y, p or work */
    double value; /* a constant, or a term's weight */
    int factor;   /* in work: a term's second value, or -1 */
} psoda_input;

typedef struct {
    int shape;                /* PSODA_SUM_SHAPE, or the root of a tree in shapes */
    const psoda_store *store; /* where the value goes; NULL if to work */
    int work;                 /* its index there */
    int first, count;         /* of its inputs; for a tree, its leaves from left to right */
    int node, level;
} psoda_task;

typedef struct {
    const psoda_graph *shapes;
    PSODA_LIST(psoda_task) tasks;
    PSODA_LIST(psoda_input) inputs;
    int n_work;
} psoda_tasks;

psoda_tasks psoda_find_tasks(psoda_arena *arena, const psoda_routine *routine);

#endif
