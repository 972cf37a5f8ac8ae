/* What every model that is called inside a kernel shares. polysoda/device.h describes the calls. */
#ifndef POLYSODA_CONTEXT_H
#define POLYSODA_CONTEXT_H

#include "polysoda.h"
#include "state/portable.h"
#include "state/settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* On the host: checks the options, and puts them in a form that a kernel takes by value. Afterwards
 * settings->user may be set, for the model. options may be NULL. The model's header fixes the
 * method; nonnegative, root_rules, steady_time and progress do not apply. */
psoda_status psoda_make_settings(int n_states, const psoda_options *options,
                                 psoda_settings *settings, psoda_error *error);

#ifdef __cplusplus
}
#endif

/* Declares a model_context called variable, with its arrays in the thread's own memory. The
 * settings must outlast it. */
#define PSODA_CONTEXT(model, variable, settings) \
    model##_busy_memory variable##_busy_memory;  \
    PSODA_SHARED_CONTEXT(model, variable, settings, variable##_busy_memory)

/* The same, with the arrays that every step writes in busy: this thread's own element of a
 * __shared__ array of model_busy_memory. lsoda is faster so. */
#define PSODA_SHARED_CONTEXT(model, variable, settings, busy) \
    model##_registers variable##_registers;                   \
    model##_memory variable##_memory;                         \
    model##_context variable;                                 \
    model##_place_locally(&(variable), settings, &variable##_registers, variable##_memory, busy)

/* The same for a model with strided storage or of any size. scratch has
 * model_scratch_length(n_states, slots) doubles, in global or shared memory, and contexts that
 * live at the same time take different slots. Neighbouring threads should take neighbouring ones.
 */
#define PSODA_STRIDED_CONTEXT(model, variable, settings, scratch, slot) \
    model##_registers variable##_registers;                             \
    model##_context variable;                                           \
    model##_place_in_scratch(&(variable), settings, &variable##_registers, scratch, slot)

#endif
