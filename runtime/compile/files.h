/* Whole files and folders. A function that returns false has set errno. */
#ifndef PSODA_RUNTIME_COMPILE_FILES_H
#define PSODA_RUNTIME_COMPILE_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/compile/digest.h"

typedef struct {
    char *data; /* from malloc */
    size_t size;
} psoda_bytes;

typedef struct {
    char text[PATH_MAX];
} psoda_path;

/* NULL if the variable is unset or empty. */
const char *psoda_environment(const char *name);

bool psoda_join_path(psoda_path *path, const char *folder, const char *name);

/* Puts a zero after the data. */
bool psoda_read_file(const char *path, psoda_bytes *bytes);

bool psoda_write_all(int descriptor, const void *data, size_t size);

/* Makes the folders on the way. */
bool psoda_write_file(const char *folder, const char *name, const void *data, size_t size);

/* Writes the headers that a unit includes. */
bool psoda_write_headers(const char *folder);

/* Makes, for the owner alone, each missing folder before the last slash. */
bool psoda_make_parents(const char *path);

void psoda_remove_tree(const char *folder);

/* Adds the file's real path, size and time, which tell one version of a tool from another. */
bool psoda_hash_file_identity(psoda_hash *hash, const char *path);

#endif
