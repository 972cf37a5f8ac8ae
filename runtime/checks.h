/* Refuses bad arguments before anything is written. */
#ifndef PSODA_RUNTIME_CHECKS_H
#define PSODA_RUNTIME_CHECKS_H

#include "model/error.h"
#include "polysoda/cells.h"
#include "runtime/call.h"

/* Needs an error in scope. */
#define PSODA_REFUSE(...) PSODA_FAIL(error, PSODA_BAD_ARGUMENT, __VA_ARGS__)

/* Begins a call: fills in its options, its job's settings, and the tables that they point to.
 * options may be NULL. */
psoda_status psoda_check_options(const psoda_model *model, const psoda_options *options,
                                 const psoda_tables *tables, psoda_call *call, psoda_error *error);

/* Lists the batch's arrays in the call, and checks all that needs no look at a per-system one. */
psoda_status psoda_check_batch(const psoda_batch *batch, psoda_call *call, psoda_error *error);

/* Adds an array to the call, and points the job's member at it. */
void psoda_list_array(psoda_call *call, const char *name, psoda_array_role role, const void *data,
                      size_t row_bytes, size_t member);

/* Whether times and schedules must be checked system by system. */
bool psoda_times_differ(const psoda_call *call);

/* Checks the times and schedule of one system of a job on the host. Messages call it by number. */
psoda_status psoda_check_system(const psoda_call *call, const psoda_job *job, size_t system,
                                size_t number, psoda_error *error);

/* Checks every system, unless that means reading device memory. */
psoda_status psoda_check_host_times(const psoda_call *call, psoda_error *error);

/* The bytes from the lowest of an array's values to the end of the highest. */
typedef struct {
    const char *name;
    const char *start, *end;
    bool written;
} psoda_span;

enum { PSODA_MAX_SPANS = 10 };

typedef struct {
    psoda_span of[PSODA_MAX_SPANS];
    int count;
} psoda_spans;

/* Checks the cells of a call, fills in their strides, and lists their arrays. */
psoda_status psoda_check_cells(const psoda_model_info *model, const psoda_stepper_options *setup,
                               const psoda_stepper_info *info, psoda_cells *cells,
                               psoda_spans *spans, psoda_error *error);

#endif
