/* Per model: opens a unit's section, with the solver and the kernel for one model and key; or,
 * given a PSODA_NAME, with the calls for a user's own kernel. docs/architecture.md lists the macros
 * that come first. kernels/end.h closes the section. */

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(__CUDACC__)
#error "the solver must see NaN to fail a system; build it with -fno-fast-math"
#endif

#include "kernels/atomics.h"
#include "kernels/job.h"
#include "kernels/times.h"

#ifdef PSODA_NAME
#define PSODA_INTERPOLATES 1
#if PSODA_STATES > 0 && !(defined(PSODA_STORAGE) && PSODA_STORAGE == PSODA_STRIDED)
#define PSODA_TILE 1
#endif
#endif

#include "solver/solver.h"

#ifdef PSODA_RHS_FUNCTION
#include "kernels/function_model.h"
#endif

#ifdef PSODA_NAME
#include "kernels/lone_output.h"
#include "solver/derivatives.h"

#include "kernels/in_kernel.h"
#else
#include "kernels/snapshot.h"

#include "kernels/pass.h"
#if PSODA_HAS(CELLS)
#include "kernels/lone_output.h"

#include "kernels/cell.h"
#else
#include "kernels/system.h"
#endif
#if PSODA_GPU
#include "kernels/cuda.h"
#else
#include "kernels/cpu.h"
#endif
#endif
