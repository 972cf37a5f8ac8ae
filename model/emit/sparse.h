/* Writes the PSODA_SPARSE_* macros, from which the solver builds its sparse LU. */
#ifndef PSODA_MODEL_EMIT_SPARSE_H
#define PSODA_MODEL_EMIT_SPARSE_H

#include "model/matrix.h"
#include "model/text.h"

void psoda_emit_sparse(psoda_text *text, const psoda_matrix_plan *plan,
                       psoda_jacobian_kind jacobian);

#endif
