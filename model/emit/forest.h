/* Cuts a large routine into weighted sums and trees of few shapes, which pass values on through
 * work. One loop can then compute all the trees that share a shape. */
#ifndef PSODA_MODEL_EMIT_FOREST_H
#define PSODA_MODEL_EMIT_FOREST_H

#include "model/routine.h"

enum { PSODA_SUM_SHAPE = 0 };

typedef struct {
    int uses;
    bool stored;   /* the trees that use it read it from work */
    bool is_sum;   /* it ends a chain of additions that is computed as a weighted sum */
    bool absorbed; /* it is inside such a chain */
    bool is_term;  /* such a chain reads it from work, even if it is a leaf */
    bool is_rare;
    int shape, size, cost;   /* of the tree that it is the root of */
    int first_term, n_terms; /* of a sum, from the last that is added to the first */
} psoda_tree_node;

typedef struct {
    int node;
    double weight;
    int factor; /* a second node that it is multiplied by, or 0; the weight is then a sign */
} psoda_addend;

typedef struct {
    psoda_arena *arena;
    const psoda_routine *routine;
    const psoda_node *nodes;
    int n_nodes;
    psoda_tree_node *facts; /* for each node */
    PSODA_LIST(psoda_addend) terms;
    /* Trees whose leaves tell only the kind of each input. A constant that is not finite cannot go
     * in a table, and stands for itself. */
    psoda_graph *shapes;
    int work_shape; /* the leaf for a stored value */
} psoda_forest;

psoda_forest psoda_cut_into_trees(psoda_arena *arena, const psoda_routine *routine);

/* A node with its operands in the order of its shape's. */
psoda_node psoda_in_shape_order(const psoda_forest *forest, int index);

#endif
