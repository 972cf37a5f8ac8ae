/* Graphs for testing the model compiler. The caller frees each. */
#ifndef PSODA_TESTS_BACKEND_GRAPHS_H
#define PSODA_TESTS_BACKEND_GRAPHS_H

#include "model/graph.h"

psoda_graph *empty_graph(int n_states, int n_params);
psoda_graph *graph_from_source(const char *source, int n_states, int n_params);

/* An irregular network of 3 n reactions, each with its own parameter, that conserves the sum of
 * the states. A few species take part in many; some rates saturate. */
psoda_graph *network_graph(int n);

/* The heat equation on n points between zeros, with diffusivity p[0]. */
psoda_graph *heat_graph(int n);

/* Each state grows at a rate in proportion to itself and to a sum over all the states; without
 * all_coupled, only the first does. The sum has a select for each term. */
psoda_graph *mean_field_graph(int n, bool all_coupled);

/* Sums, signs, multiples and truths of recent nodes, shared in every way. Its values are whole
 * numbers if those of t, y and its one parameter are. */
psoda_graph *tangled_graph(int n_states);

/* Random expressions in t and three parameters, finite for inputs from 0.5 to 1.5. */
psoda_graph *random_graph(int n_states, int operations);

#endif
