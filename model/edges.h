/* Finds the times at which a right-hand side jumps or kinks. */
#ifndef PSODA_MODEL_EDGES_H
#define PSODA_MODEL_EDGES_H

#include "model/arena.h"
#include "model/graph.h"

/* Builds in `graph` an expression of t, the direction and the parameters: the nearest edge of the
 * model's derivatives beyond t, or infinity times the direction. Returns 0 if it has no edges. */
int psoda_find_edges(psoda_arena *arena, const psoda_graph *model, psoda_graph *graph);

#endif
