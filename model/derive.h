/* Exact derivatives of a graph. */
#ifndef PSODA_MODEL_DERIVE_H
#define PSODA_MODEL_DERIVE_H

#include "model/algebra.h"

typedef struct {
    int row, column;
    psoda_term value;
} psoda_partial;

typedef PSODA_LIST(psoda_partial) psoda_partials;

/* Lists, row by row, each derivative of f[0..n) that is not identically zero. Column n is time.
 * Returns false if that takes too many operations. */
bool psoda_derive(const psoda_algebra *algebra, const psoda_term *f, int n, bool holding,
                  psoda_partials *partials);

#endif
