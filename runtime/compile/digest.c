#include "runtime/compile/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 64, BLOCK_WORDS = 16, LENGTH_BYTES = 8, WORD_DIGITS = 8 };

static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t x, int bits)
{
    return (x >> bits) | (x << (32 - bits));
}

static void expand(const unsigned char *block, uint32_t *schedule)
{
    for (int i = 0; i < BLOCK_WORDS; i++, block += 4)
        schedule[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = BLOCK_WORDS; i < ROUNDS; i++) {
        const uint32_t early = schedule[i - 15];
        const uint32_t late = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(early, 7) ^ rotate(early, 18) ^ (early >> 3)) +
                      schedule[i - 7] + (rotate(late, 17) ^ rotate(late, 19) ^ (late >> 10));
    }
}

static void compress(psoda_hash *hash)
{
    uint32_t schedule[ROUNDS];
    uint32_t v[PSODA_HASH_WORDS];
    expand(hash->block, schedule);
    memcpy(v, hash->state, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        const uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
        const uint32_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               choice + round_constants[i] + schedule[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) + majority;
        const uint32_t next[] = {first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < PSODA_HASH_WORDS; i++)
        hash->state[i] += v[i];
}

psoda_hash psoda_hash_start(void)
{
    return (psoda_hash){.state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                  0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

void psoda_hash_bytes(psoda_hash *hash, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    while (size > 0) {
        const size_t used = hash->size % PSODA_HASH_BLOCK;
        const size_t taken = size < PSODA_HASH_BLOCK - used ? size : PSODA_HASH_BLOCK - used;
        memcpy(hash->block + used, next, taken);
        hash->size += taken;
        next += taken;
        size -= taken;
        if (used + taken == PSODA_HASH_BLOCK)
            compress(hash);
    }
}

void psoda_hash_text(psoda_hash *hash, const char *text)
{
    psoda_hash_bytes(hash, text, strlen(text) + 1);
}

psoda_digest psoda_hash_finish(psoda_hash *hash)
{
    const uint64_t bits = hash->size * 8;
    psoda_hash_bytes(hash, "\x80", 1);
    while (hash->size % PSODA_HASH_BLOCK != PSODA_HASH_BLOCK - LENGTH_BYTES)
        psoda_hash_bytes(hash, "", 1);
    for (int i = LENGTH_BYTES - 1; i >= 0; i--) {
        const unsigned char byte = (unsigned char)(bits >> (8 * i));
        psoda_hash_bytes(hash, &byte, 1);
    }
    psoda_digest digest;
    for (size_t i = 0; i < PSODA_HASH_WORDS; i++)
        (void)snprintf(digest.hex + i * WORD_DIGITS, WORD_DIGITS + 1, "%08" PRIx32, hash->state[i]);
    return digest;
}
