/* The command line of polysoda-compile. */
#ifndef PSODA_TOOLS_ARGUMENTS_H
#define PSODA_TOOLS_ARGUMENTS_H

#include "polysoda/polysoda.h"
#include "state/key.h"

/* Asks for the header of calls inside a kernel. */
#define TOOL_IN_KERNEL PSODA_FEATURE_SETS
/* Leaves out the kernels of psoda_solve. */
#define TOOL_NO_BATCHES (2 * PSODA_FEATURE_SETS)

typedef struct {
    psoda_model_options model;
    psoda_entry *pattern; /* the caller frees it */
    const char *name;
    const char *output;
    const char *image; /* only embed this fatbin */
    unsigned methods;  /* one bit for each psoda_method */
    unsigned features; /* bits of PSODA_FEATURES, and the two above */
    bool gpu;
    bool help;
} tool_arguments;

extern const char tool_usage[];

psoda_status parse_arguments(int count, char **words, tool_arguments *arguments,
                             psoda_error *error);

/* Refuses a file that is not text. The caller frees *text. */
psoda_status read_text_file(const char *path, char **text, psoda_error *error);

#endif
