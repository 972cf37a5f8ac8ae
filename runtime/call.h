/* One call of psoda_solve, checked, as the back ends receive it. */
#ifndef PSODA_RUNTIME_CALL_H
#define PSODA_RUNTIME_CALL_H

#include "kernels/model.h"
#include "polysoda/cells.h"
#include "runtime/plan.h"

/* A larger batch goes in pieces, which keeps system numbers and working memory small. */
#define PSODA_MAX_PIECE ((size_t)1 << 24)

enum { PSODA_MAX_SYMBOL = 256, PSODA_MAX_ARRAYS = 24 };

typedef enum {
    PSODA_SHARED_ARRAY, /* one row, on the host */
    PSODA_INPUT_ARRAY,  /* these two have a row for each system, in the batch's memory */
    PSODA_OUTPUT_ARRAY
} psoda_array_role;

/* An array that a job points to. */
typedef struct {
    const char *name;
    psoda_array_role role;
    size_t row_bytes;
    size_t member; /* the offset of its pointer in psoda_job */
} psoda_array;

/* Options as the kernels read them, with room for a model's states and roots. */
typedef struct {
    psoda_tolerance *tolerances;
    double *floors;
    psoda_root_rule *root_rules;
} psoda_tables;

typedef struct {
    const psoda_model *model;
    const psoda_batch *batch;
    psoda_options options;
    psoda_job job; /* for the whole batch, in the caller's arrays, bar n_systems */
    psoda_array arrays[PSODA_MAX_ARRAYS];
    int n_arrays;
    double tightest_rtol;
    psoda_plan plan;
    unsigned features; /* of every kernel in it */

    size_t finished, failures, full_event_buffers; /* in the pieces so far */
    double compile_seconds;
    double next_report; /* when progress is next due */
    bool cancelled;
} psoda_call;

char *psoda_array_in(const psoda_job *job, const psoda_array *array);
void psoda_place_array(psoda_job *job, const psoda_array *array, const void *data);

/* Describes count systems from first, in the caller's own arrays. */
void psoda_describe_piece(const psoda_call *call, size_t first, size_t count, psoda_job *job);

void psoda_add_piece(psoda_call *call, size_t count, const psoda_tally *tally);

/* What a kernel needs for the call's model, from the samples that it states. */
psoda_needs psoda_needs_of(const psoda_call *call, const psoda_needs *samples);

/* The room that the plan's lists take for this many systems, rounded up to align what follows. */
size_t psoda_list_bytes(const psoda_call *call, size_t systems);

const psoda_cell_counts *psoda_counts_in(const psoda_counters *counters);

/* How many the process may use. */
int psoda_count_cores(void);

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
