/* Per model: opens the section that computes for PSODA_LANES systems at once. It takes the same
 * macros and emitted code as the section of the kernel itself, which follows kernels/lanes_end.h
 * and names this one's prefix in PSODA_SWEEPS. */

#include "solver/model_math.h"
#include "state/lanes.h"

#undef PSODA_WIDTH
#undef PSODA_LANE
#define PSODA_WIDTH PSODA_LANES
#include "psoda_names_wide.h"

#ifndef PSODA_KERNELS_LANES_BEGIN_H
#define PSODA_KERNELS_LANES_BEGIN_H
#undef PSODA_STATE_REAL_H
#undef PSODA_SOLVER_MODEL_MATH_H
#include "state/real.h"

#include "solver/model_math.h"
#else
#define PSODA_LANE(value, lane) ((value)[lane])
#endif

#include "solver/arithmetic.h"

#include "solver/onestep/lanes.h"
