/* Builds the cheapest node for a value, to within a few ulps and the sign of a zero.
 *
 * A term is a node's number, or minus that number for its negation. Signs thus cost no operation,
 * and values that differ only in sign share their work. */
#ifndef PSODA_MODEL_ALGEBRA_H
#define PSODA_MODEL_ALGEBRA_H

#include "model/arena.h"
#include "model/graph.h"

typedef int psoda_term;

typedef struct {
    psoda_arena *arena;
    psoda_graph *graph;
} psoda_algebra;

/* A copy of the node under the term's sign. */
psoda_node psoda_under(const psoda_algebra *algebra, psoda_term x);

/* A node that has the term's value, sign and all. */
int psoda_node_for(const psoda_algebra *algebra, psoda_term x);

bool psoda_is_zero(const psoda_algebra *algebra, psoda_term x);

psoda_term psoda_leaf(const psoda_algebra *algebra, int op, double value);
psoda_term psoda_number(const psoda_algebra *algebra, double value);

/* These two give op exactly as it stands. */
psoda_term psoda_apply(const psoda_algebra *algebra, int op, psoda_term a, psoda_term b);
psoda_term psoda_choice(const psoda_algebra *algebra, psoda_term condition, psoda_term yes,
                        psoda_term no);

/* These two take x - x and 0 x to be 0. */
psoda_term psoda_sum(const psoda_algebra *algebra, psoda_term a, psoda_term b);
psoda_term psoda_product(const psoda_algebra *algebra, psoda_term a, psoda_term b);

psoda_term psoda_quotient(const psoda_algebra *algebra, psoda_term a, psoda_term b);
psoda_term psoda_power(const psoda_algebra *algebra, psoda_term base, psoda_term exponent);

#endif
