/* One call of psoda_solve, checked, as the back ends receive it. */
#ifndef PSODA_RUNTIME_CALL_H
#define PSODA_RUNTIME_CALL_H

#include "kernels/model.h"
#include "runtime/plan.h"

/* A larger batch goes in pieces, which keeps system numbers and working memory small. */
#define PSODA_MAX_PIECE ((size_t)1 << 24)

enum { PSODA_MAX_SYMBOL = 256 };

typedef enum { PSODA_Y0, PSODA_PARAMETERS, PSODA_T0, PSODA_TIMES, PSODA_INPUTS } psoda_input_index;

typedef struct {
    const char *name;
    const double *values;
    size_t length; /* of one row */
    bool shared;
} psoda_input;

typedef struct {
    const psoda_model *model;
    const psoda_batch *batch;
    psoda_options options;
    psoda_input inputs[PSODA_INPUTS];
    psoda_settings settings; /* with tolerances on the host */
    double tightest_rtol;
    psoda_plan plan;
    unsigned features; /* of every kernel in it */

    size_t finished, failures; /* in the pieces so far */
    double compile_seconds;
    double next_report; /* when progress is next due */
    bool cancelled;
} psoda_call;

/* Checks all that needs no look at per-system arrays. tolerances has room for n_states. */
psoda_status psoda_check_call(const psoda_model *model, const psoda_batch *batch,
                              const psoda_options *options, psoda_tolerance *tolerances,
                              psoda_call *call, psoda_error *error);

/* Whether the times must be checked system by system. */
bool psoda_times_differ(const psoda_call *call);

/* Checks one system's times, on the host. */
psoda_status psoda_check_times(const psoda_call *call, size_t system, double t0,
                               const double *times, psoda_error *error);

/* Checks the times of every system, unless that means reading device memory. */
psoda_status psoda_check_host_times(const psoda_call *call, psoda_error *error);

/* Describes count systems from first, in the caller's own arrays. */
void psoda_describe_piece(const psoda_call *call, size_t first, size_t count, psoda_job *job);

psoda_rows *psoda_job_input(psoda_job *job, psoda_input_index index);

/* A monotonic clock. */
double psoda_seconds(void);

bool psoda_progress_is_due(const psoda_call *call);

/* Tells the callback, with this many finished in the current piece. Returns whether to cancel. */
bool psoda_report_progress(psoda_call *call, size_t finished);

/* The variant of the kernel for this pass of the plan. */
unsigned psoda_pass_variant(const psoda_call *call, int index);

/* The name under which the kernel of this variant exports symbol. */
void psoda_symbol_name(const psoda_model *model, unsigned variant, const char *symbol, char *name,
                       size_t size);

#endif
