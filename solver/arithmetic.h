/* Per model: the arrays and the branch-free arithmetic on them, which builds at any PSODA_WIDTH. */

#include "solver/model_math.h"
#include "state/key.h"
#include "state/portable.h"
#include "state/settings.h"
#include "state/step.h"

#include "psoda_names.h"

#include "state/shape.h"
#if PSODA_IS_LSODA
#include "state/lsoda.h"
#else
#include "state/onestep.h"
#endif

#include "state/clock.h"
#include "state/events.h"

#include "state/arrays.h"

#include "solver/model.h"
#include "solver/vectors.h"
#if PSODA_HAS_MATRIX && PSODA_MATRIX == PSODA_SPARSE
#include "solver/linear/sparse.h"
#endif
#if PSODA_IS_LSODA
#include "solver/lsoda/history.h"
#include "solver/lsoda/iteration.h"
#else
#include "solver/onestep/arithmetic.h"
#endif
