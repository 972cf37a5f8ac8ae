/* Per model: closes a section with lanes, and goes back to one system at a time. */

#include "kernels/end.h"

#undef PSODA_WIDTH
#undef PSODA_LANE
#define PSODA_WIDTH 1
#define PSODA_LANE(value, lane) (value)
#include "psoda_names_wide.h"
