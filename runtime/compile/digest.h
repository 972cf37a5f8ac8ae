/* SHA-256 (FIPS 180-4), for the cache's keys and checksums. */
#ifndef PSODA_RUNTIME_COMPILE_DIGEST_H
#define PSODA_RUNTIME_COMPILE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { PSODA_HASH_WORDS = 8, PSODA_HASH_BLOCK = 64, PSODA_DIGEST_LENGTH = 64 };

typedef struct {
    uint32_t state[PSODA_HASH_WORDS];
    unsigned char block[PSODA_HASH_BLOCK];
    uint64_t size;
} psoda_hash;

typedef struct {
    char hex[PSODA_DIGEST_LENGTH + 1];
} psoda_digest;

psoda_hash psoda_hash_start(void);
void psoda_hash_bytes(psoda_hash *hash, const void *bytes, size_t size);

/* Includes the terminator, so that "ab", "c" differs from "a", "bc". */
void psoda_hash_text(psoda_hash *hash, const char *text);

psoda_digest psoda_hash_finish(psoda_hash *hash);

#endif
