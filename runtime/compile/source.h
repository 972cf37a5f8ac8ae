/* A unit as the compilers get it. An opaque model's own source, which ends the unit, is put
 * between the headers of dialect/, so that it means the same to all of them. */
#ifndef PSODA_RUNTIME_COMPILE_SOURCE_H
#define PSODA_RUNTIME_COMPILE_SOURCE_H

#include "polysoda/polysoda.h"
#include "runtime/compile/files.h"

typedef struct {
    char *text;
    const char *opening;   /* the start of text, which must come before any system header */
    const char *user_text; /* points into the unit; NULL if it has no opaque model */
    psoda_path user_file;
    psoda_path user_folder;
    bool self_contained; /* includes only embedded and standard headers, so it can be cached */
} psoda_source;

/* The caller frees source->text, and keeps unit for as long as source. */
psoda_status psoda_prepare_source(const char *unit, psoda_source *source, psoda_error *error);

/* The start of a cache key: the text and all that it includes. */
psoda_hash psoda_hash_source(const psoda_source *source);

/* Gives PSODA_BAD_MODEL, with the errors in a compiler's log and the lines that they name. */
psoda_status psoda_report_rejection(const psoda_source *source, const char *compiler,
                                    const char *log, psoda_error *error);

#endif
