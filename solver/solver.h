/* Per model: the whole solver for one system, in the order that its parts depend on each other.
 * A header with no include guard, like this one, is included once for each model. */

#include "solver/arithmetic.h"

#include "state/context.h"

#ifdef PSODA_PLAIN_RHS
#include "solver/plain_model.h"
#endif
#include "solver/evaluate.h"

#if PSODA_HAS_MATRIX
#if PSODA_MATRIX != PSODA_SPARSE
#include "solver/linear/pivoted.h"
#endif
#include "solver/linear/jacobian.h"
#endif

#if PSODA_IS_LSODA
#include "solver/lsoda/family.h"
#else
#include "solver/onestep/family.h"
#endif

#include "solver/outputs.h"

#include "solver/probe.h"
#if !PSODA_SMOOTH
#include "solver/sliding.h"
#endif
#if !PSODA_AUTONOMOUS
#include "solver/singular.h"
#endif

#include "solver/health.h"
#if PSODA_HAS(SCHEDULE)
#include "solver/schedule.h"
#endif
#if PSODA_SCANS
#include "solver/samples.h"
#if PSODA_ROOTS > 0
#include "solver/roots.h"

#include "solver/actions.h"
#endif
#if PSODA_HAS(SUMMARIES)
#include "solver/summaries.h"
#endif
#include "solver/scan.h"
#endif

#include "solver/driver.h"
