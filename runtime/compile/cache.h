/* The disk cache of compiled kernels. It takes no locks: an entry appears whole, by renaming, and
 * ends in a checksum. Whatever goes wrong is a miss. */
#ifndef PSODA_RUNTIME_COMPILE_CACHE_H
#define PSODA_RUNTIME_COMPILE_CACHE_H

#include "runtime/compile/files.h"

/* All zero is an entry that is never found and never stored. */
typedef struct {
    bool usable;
    psoda_digest key;
    psoda_path folder;
    psoda_path path; /* the file starts with the payload, so dlopen can load it */
} psoda_cache_entry;

/* Makes the folder if need be. */
void psoda_cache_locate(psoda_cache_entry *entry, psoda_hash *key);

/* The caller frees payload->data. */
bool psoda_cache_read(const psoda_cache_entry *entry, psoda_bytes *payload);

/* Then drops the least recently used entries that are over the limit. */
bool psoda_cache_write(const psoda_cache_entry *entry, psoda_bytes payload);

#endif
