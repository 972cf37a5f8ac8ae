/* The routines that the solver calls between steps: roots, observe, on_root and next_edge. */
#ifndef PSODA_MODEL_EVENTS_H
#define PSODA_MODEL_EVENTS_H

#include "model/analysis.h"

/* Fills in those routines, and what the info says of them. info.autonomous is set already. */
void psoda_analyse_events(psoda_equations *equations, const psoda_graph *graph);

/* Stores of the nodes, each with its index. */
psoda_stores psoda_list_stores(psoda_arena *arena, const int *nodes, int count);

/* The states and then the parameters that on_root changes. A store's first index is its place in
 * the list; its second is in y, or is n_states more than that in p. */
psoda_stores psoda_list_changes(psoda_arena *arena, const psoda_graph *graph);

#endif
