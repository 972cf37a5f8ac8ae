/* Per model: opens a unit's section, with the solver and the kernel for one model and key.
 * docs/architecture.md lists the macros that come first. kernels/end.h closes the section. */

#include "kernels/atomics.h"
#include "kernels/job.h"
#include "kernels/times.h"

#include "solver/solver.h"

#include "kernels/system.h"

#if PSODA_GPU
#include "kernels/cuda.h"
#else
#include "kernels/cpu.h"
#endif
