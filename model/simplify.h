/* Rewrites a user's graph for speed. */
#ifndef PSODA_MODEL_SIMPLIFY_H
#define PSODA_MODEL_SIMPLIFY_H

#include "model/algebra.h"

/* Builds the derivatives of source in the algebra's graph, and returns a term for each. Whatever
 * feeds a comparison or a rounding keeps C's arithmetic to the last bit. */
psoda_term *psoda_simplify(const psoda_algebra *algebra, const psoda_graph *source);

#endif
