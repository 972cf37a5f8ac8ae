/* Per model: closes a section, so that another model, or the user's own code, can follow. */

#include "psoda_names_end.h"

#undef PSODA_PREFIX
#undef PSODA_STATES
#undef PSODA_PARAMS
#undef PSODA_LOWER
#undef PSODA_UPPER
#undef PSODA_PLAIN_RHS
#undef PSODA_PLAIN_JACOBIAN
#undef PSODA_SPARSE_SLOTS
#undef PSODA_SPARSE_ROW_STARTS
#undef PSODA_SPARSE_DIAGONALS
#undef PSODA_SPARSE_COLUMNS
#undef PSODA_SPARSE_PIVOT_ROWS
#undef PSODA_SPARSE_COLOUR_COUNT
#undef PSODA_SPARSE_COLOURS
#undef PSODA_SPARSE_IN_PATTERN
#undef PSODA_SPARSE_NONZEROS
#undef PSODA_SPARSE_FACTOR
#undef PSODA_SPARSE_SOLVE
