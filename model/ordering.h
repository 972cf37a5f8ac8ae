/* The plan of a sparse LU factorisation with diagonal pivots in a fill-reducing order. */
#ifndef PSODA_MODEL_ORDERING_H
#define PSODA_MODEL_ORDERING_H

#include "model/pattern.h"

/* Slots number the entries of L + U row by row, with rows and columns both in pivot order. */
typedef struct {
    int n, n_slots;
    double updates;  /* multiply-adds in one factorisation */
    int *row_starts; /* n + 1: the first slot of the r-th pivot's row */
    int *diagonals;  /* the slot of the r-th pivot */
    int *columns;    /* for each slot, its state */
    int *in_pattern; /* for each slot, 1, or 0 if it is fill */
    int *pivot_rows; /* for each state, the r at which it is the pivot */
} psoda_sparse_lu;

/* Returns false as soon as the plan is known to pass either limit, so that its time is at most
 * that of one such factorisation. The arrays of lu are kept. */
bool psoda_plan_lu(psoda_arena *arena, const psoda_pattern *pattern, double most_updates,
                   int most_slots, psoda_sparse_lu *lu);

/* The slot of an entry of L + U, by its states. */
int psoda_lu_slot(const psoda_sparse_lu *lu, int row, int column);

#endif
