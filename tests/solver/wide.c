/* The solver's arithmetic on vectors of four systems. A translation unit has one width. */
#define PSODA_WIDTH 4

#define PSODA_PREFIX wide
#include "tests/solver/width_section.h"

/* The onestep family's arithmetic must build at this width too. */
#define PSODA_PREFIX wide_onestep
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_PARAMS 2
#include "tests/solver/ring_pattern.h"

#include "solver/arithmetic.h"

#include "tests/solver/chain_model.h"

#include "kernels/end.h"
