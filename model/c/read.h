/* The C front end: reads the source text of a model into an expression graph. */
#ifndef PSODA_MODEL_C_READ_H
#define PSODA_MODEL_C_READ_H

#include "polysoda/polysoda.h"

struct psoda_graph;

typedef struct {
    struct psoda_graph *graph;      /* every f set; the caller frees it. NULL for an opaque model */
    char opaque_reason[512];        /* "model.c:12: ..." if there is no graph, else empty */
    bool has_jacobian, has_on_root; /* the source defines them */
    /* The source as a compiler should see it: no byte-order mark, and LF after every line.
     * The caller frees it. */
    char *text;
} psoda_reading;

/* Uses the counts, file_name and opaque of the options, which the caller has checked.
 * With opaque set it builds no graph, and only looks for the functions that the source defines.
 * Returns PSODA_BAD_MODEL, with the user's file, line and text, or PSODA_OUT_OF_MEMORY; *reading
 * then holds nothing to free. */
psoda_status psoda_read_c(const char *source, const psoda_model_options *options,
                          psoda_reading *reading, psoda_error *error);

#endif
