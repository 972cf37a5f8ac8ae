/* A translation unit has one width. */
#define PSODA_WIDTH 4

#define PSODA_PREFIX wide_standard
#define PSODA_KEY PSODA_KEY_ONESTEP
#define PSODA_ROSENBROCK_ORDER 4
#include "tests/onestep/lanes_section.h"

#define PSODA_PREFIX wide_tight
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#include "tests/onestep/lanes_section.h"
