/* Rewrites a user's graph for speed. */
#ifndef PSODA_MODEL_SIMPLIFY_H
#define PSODA_MODEL_SIMPLIFY_H

#include "model/algebra.h"
#include "model/routine.h"

/* Builds in the algebra's graph what the wanted nodes of source need, and returns a term for each.
 * Whatever feeds a comparison or a rounding keeps C's arithmetic to the last bit, and with exact
 * so does all the rest. */
psoda_term *psoda_simplify(const psoda_algebra *algebra, const psoda_graph *source,
                           const psoda_stores *wanted, bool exact);

#endif
