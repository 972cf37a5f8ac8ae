/* The solver inside your own kernel, or in plain C on the CPU. Include this once for each model,
 * after the model's functions and these macros, which it undefines:
 *
 *   PSODA_NAME               begins the names below
 *   PSODA_STATES             0 to take the size at run time
 *   PSODA_PARAMS
 *   PSODA_RHS_FUNCTION       a psoda_rhs_function, marked PSODA_DEVICE (from polysoda/context.h)
 * and optionally
 *   PSODA_JACOBIAN_FUNCTION  a psoda_jacobian_function
 *   PSODA_KEY                PSODA_KEY_ONESTEP, which needs the Jacobian, and perhaps
 *                            | PSODA_KEY_TIGHT; lsoda by default
 *   PSODA_STORAGE            PSODA_STRIDED, for PSODA_STRIDED_CONTEXT
 *   PSODA_AUTONOMOUS         1 if f does not depend on t
 *   PSODA_MATRIX             PSODA_BAND, with PSODA_LOWER and PSODA_UPPER
 *
 * polysoda_add_model with FEATURES in_kernel writes a header with the same calls. Declare a
 * context c with PSODA_CONTEXT. Values of y are stride apart, and a hint may be NULL.
 *
 *   void NAME_start(&c, t0, t_end, y, stride, params, const psoda_hint *hint)
 *       Begins an integration that never passes t_end. A context may start again at any time.
 *   bool NAME_step(&c)
 *       Takes one step; false if the integration had ended or has now failed.
 *   bool NAME_advance(&c, t)
 *       Steps until t is reached or passed; false if the integration ends short of it.
 *   bool NAME_interpolate(&c, t, int derivative, double *values, stride)
 *       Gives y (derivative 0) or a derivative; false, with nothing written, unless t is in the
 *       step that NAME_step or NAME_advance took last.
 *   double NAME_time(&c)
 *   psoda_outcome NAME_finish(&c, double *y, stride, psoda_hint *hint)
 *       Goes on to t_end, and writes y if that succeeds.
 *   void NAME_resize(&c, n)
 *       With PSODA_STATES 0, before NAME_start: n is at most the settings' n_states. */

#include "context.h"

#if !defined(PSODA_NAME) || !defined(PSODA_STATES) || !defined(PSODA_PARAMS) || \
    !defined(PSODA_RHS_FUNCTION)
#error "define PSODA_NAME, PSODA_STATES, PSODA_PARAMS and PSODA_RHS_FUNCTION first"
#endif

#include "state/key.h"

#ifdef PSODA_JACOBIAN_FUNCTION
#define PSODA_JACOBIAN PSODA_SUPPLIED
#endif
#if defined(PSODA_KEY) && (PSODA_KEY & PSODA_KEY_ONESTEP) != 0 && \
    ((PSODA_KEY & PSODA_KEY_ONESTEP) != PSODA_KEY_ONESTEP || !defined(PSODA_JACOBIAN_FUNCTION))
#error "onestep needs PSODA_KEY_ONESTEP and a PSODA_JACOBIAN_FUNCTION"
#endif

#define PSODA_PREFIX PSODA_JOIN(psoda, PSODA_NAME)
#define PSODA_FEATURES PSODA_WITH_ONE_TIME
#include "kernels/begin.h"
#include "kernels/end.h"
