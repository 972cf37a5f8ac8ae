/* Per model: moves the arrays of a GPU kernel that takes n at run time out of the scratch, as far
 * as that n leaves room. */

/* The vectors that a model sees cannot be interleaved in the scratch. Local memory is, by the
 * hardware, so short ones go there. */
#define PSODA_SHORT_VECTOR 32

typedef struct {
    double y[PSODA_SHORT_VECTOR], f[PSODA_SHORT_VECTOR];
    double probe_y[PSODA_SHORT_VECTOR], probe_f[PSODA_SHORT_VECTOR];
} short_vectors;

PSODA_FN void prefer_local(solver_arrays *a, short_vectors *vectors, double *params)
{
    if (PSODA_CONSTANTS <= PSODA_SHORT_VECTOR)
        a->params = params;
    if (a->n > PSODA_SHORT_VECTOR)
        return;
    a->y = vectors->y;
    a->f = vectors->f;
    a->probe_y = vectors->probe_y;
    a->probe_f = vectors->probe_f;
}

#define PSODA_CLAIM_IF_ROOM(name, length)                                  \
    if ((length) <= room) {                                                \
        a->name = claim_array(&tiles, PSODA_HOME_##name, length, a->name); \
        room -= (length);                                                  \
    }

/* Shared memory takes the busiest, laid out as in the scratch. An odd length keeps the lanes' plain
 * vectors in different banks. */
PSODA_FN void prefer_shared(solver_arrays *a, double *shared)
{
    array_tiles tiles = {shared, NULL, (int)threadIdx.x};
    int room = PSODA_SPARE_SHARED;
    PSODA_CLAIM_IF_ROOM(y, a->n | 1)
    PSODA_CLAIM_IF_ROOM(f, a->n | 1)
    PSODA_BUSY_ARRAYS(PSODA_CLAIM_IF_ROOM, a->n)
}
