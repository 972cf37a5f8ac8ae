/* Per model: every array of the solver, and where it lives. No other folder declares one.
 * The family's header adds its own, and gives each array a PSODA_AUTO_ home for the GPU. */

/* In a CPU kernel with lanes every array is in a tile, which one section sees as vectors. */
#ifndef PSODA_IN_LANES
#define PSODA_IN_LANES 0
#endif

/* Lanes interleaved in one tile of the strided buffer or of shared memory. */
#ifndef PSODA_TILE
#define PSODA_TILE (PSODA_GPU ? 32 : PSODA_IN_LANES ? PSODA_LANES / PSODA_WIDTH : 1)
#endif

/* A CPU thread keeps a small model's arrays on its stack. */
#define PSODA_FITS_STACK \
    (PSODA_STATES <= 128 && PSODA_SLOTS(PSODA_STATES) <= 4096 && PSODA_TEMPORARIES <= 4096)

#define PSODA_HOME(automatic)                                                              \
    (PSODA_STORAGE == PSODA_STRIDED || PSODA_STATES == 0 || PSODA_IN_LANES ? PSODA_STRIDED \
     : PSODA_STORAGE == PSODA_LOCAL                                        ? PSODA_LOCAL   \
     : PSODA_GPU                                                           ? (automatic)   \
     : PSODA_FITS_STACK                                                    ? PSODA_LOCAL   \
                                                                           : PSODA_STRIDED)

/* For arrays that an opaque model sees, and so cannot be interleaved. Local memory is coalesced,
 * but CUDA reserves it for every thread that could be resident, so it takes only short ones. */
#define PSODA_PLAIN_HOME(length)                                                              \
    (PSODA_STATES > 0 && !PSODA_IN_LANES && (PSODA_STORAGE == PSODA_LOCAL || (length) <= 256) \
         ? PSODA_LOCAL                                                                        \
         : PSODA_CONTIGUOUS)
#define PSODA_MODEL_HOME(length, automatic) \
    (PSODA_IS_OPAQUE ? PSODA_PLAIN_HOME(length) : PSODA_HOME(automatic))

#define PSODA_HOME_y PSODA_MODEL_HOME(PSODA_STATES, PSODA_AUTO_y)
#define PSODA_HOME_f PSODA_HOME_y
#define PSODA_HOME_probe_y PSODA_HOME_y
#define PSODA_HOME_probe_f PSODA_HOME_y
#define PSODA_HOME_params PSODA_MODEL_HOME(PSODA_CONSTANTS, PSODA_AUTO_params)
#define PSODA_HOME_work PSODA_HOME(PSODA_STRIDED)
#define PSODA_HOME_weight PSODA_HOME(PSODA_AUTO_weight)
#define PSODA_HOME_matrix PSODA_HOME(PSODA_AUTO_matrix)
#define PSODA_HOME_pivots PSODA_HOME_matrix
#define PSODA_HOME_increments PSODA_HOME_matrix
#define PSODA_HOME_column PSODA_HOME(PSODA_UNROLLED ? PSODA_LOCAL : PSODA_STRIDED)
#define PSODA_HOME_supplied PSODA_PLAIN_HOME(PSODA_STATES *PSODA_STATES)
#define PSODA_HOME_supplied_dfdt PSODA_HOME_y

/* A dense matrix is factored a column at a time in registers; a large sparse one, a row at a time.
 */
#define PSODA_COLUMN_IN_REGISTERS (PSODA_MATRIX == PSODA_DENSE && PSODA_UNROLLED)
#define PSODA_WITH_MATRIX(condition, length) (PSODA_HAS_MATRIX && (condition) ? (length) : 0)

/* Whether an array matters between attempts, and so belongs in a saved record. */
#define PSODA_SAVED 1
#define PSODA_TRANSIENT 0

#define PSODA_ARRAYS(ARRAY, n)                                                                    \
    ARRAY(y, n, PSODA_TRANSIENT) /* the model's argument */                                       \
    ARRAY(f, n, PSODA_TRANSIENT) /* its result; linear systems are solved in place here */        \
    ARRAY(params, PSODA_CONSTANTS, PSODA_TRANSIENT) /* made again from the caller's on loading */ \
    ARRAY(work, PSODA_TEMPORARIES, PSODA_TRANSIENT)                                               \
    ARRAY(weight, n, PSODA_TRANSIENT) /* 1 / (rtol |y| + atol) */                                 \
    PSODA_FAMILY_ARRAYS(ARRAY, n)                                                                 \
    PSODA_EVENT_ARRAYS(ARRAY, n)                                                                  \
    ARRAY(matrix, PSODA_WITH_MATRIX(1, PSODA_SLOTS(n)), PSODA_MATRIX_LIFE)                        \
    ARRAY(pivots, PSODA_WITH_MATRIX(PSODA_MATRIX != PSODA_SPARSE, n), PSODA_MATRIX_LIFE)          \
    ARRAY(column, PSODA_WITH_MATRIX(PSODA_COLUMN_IN_REGISTERS || PSODA_ROLLED_SPARSE, n),         \
          PSODA_TRANSIENT)                                                                        \
    ARRAY(increments, PSODA_WITH_MATRIX(PSODA_JACOBIAN == PSODA_DIFFERENCES, n), PSODA_TRANSIENT) \
    ARRAY(probe_y, PSODA_WITH_MATRIX(PSODA_JACOBIAN == PSODA_DIFFERENCES, n), PSODA_TRANSIENT)    \
    ARRAY(probe_f, PSODA_WITH_MATRIX(PSODA_JACOBIAN == PSODA_DIFFERENCES, n), PSODA_TRANSIENT)    \
    ARRAY(supplied, PSODA_WITH_MATRIX(PSODA_JACOBIAN == PSODA_SUPPLIED, (n) * (n)),               \
          PSODA_TRANSIENT)                                                                        \
    ARRAY(supplied_dfdt, PSODA_WITH_MATRIX(PSODA_JACOBIAN == PSODA_SUPPLIED, n), PSODA_TRANSIENT)

#define PSODA_VIEW_MEMBER(name, length, life) psoda_real *name;
typedef struct {
    PSODA_ARRAYS(PSODA_VIEW_MEMBER, 0)
    const psoda_settings *settings;
    int n; /* read it through PSODA_N */
} solver_arrays;

#define PSODA_STRIDE_IN(home) ((home) == PSODA_STRIDED || (home) == PSODA_SHARED ? PSODA_TILE : 1)
/* Strides are constants, since a home expands to hundreds of tokens and every access needs one. */
#define PSODA_STRIDE(name) PSODA_JOIN(PSODA_PREFIX, name##_stride)
#define PSODA_AT(arrays, name, i) (arrays)->name[(i)*PSODA_JOIN(PSODA_PREFIX, name##_stride)]
#define PSODA_DECLARE_STRIDE(name, length, life) \
    PSODA_JOIN(PSODA_PREFIX, name##_stride) = PSODA_STRIDE_IN(PSODA_HOME_##name),
/* NOLINTNEXTLINE(bugprone-branch-clone): a CPU's strides are all 1 */
enum { PSODA_ARRAYS(PSODA_DECLARE_STRIDE, 0) };

/* How emitted code indexes its arguments. */
#define PSODA_Y(vector, i) (vector)[(i)*PSODA_STRIDE(y)]
#define PSODA_P(vector, i) (vector)[(i)*PSODA_STRIDE(params)]
#define PSODA_J(vector, i) (vector)[(i)*PSODA_STRIDE(matrix)]
#define PSODA_WORK(vector, i) (vector)[(i)*PSODA_STRIDE(work)]

/* Doubles that one lane needs in each kind of memory, and in a record. */
/* NOLINTBEGIN(bugprone-macro-parentheses): each is a term of a sum */
#define PSODA_ADD_SCRATCH(name, length, life) \
    +(PSODA_HOME_##name == PSODA_STRIDED || PSODA_HOME_##name == PSODA_CONTIGUOUS ? (length) : 0)
#define PSODA_ADD_SHARED(name, length, life) +(PSODA_HOME_##name == PSODA_SHARED ? (length) : 0)
#define PSODA_ADD_LOCAL(name, length, life) +(PSODA_HOME_##name == PSODA_LOCAL ? (length) : 0)
#define PSODA_ADD_SAVED(name, length, life) +((life) == PSODA_SAVED ? (length) : 0)
/* NOLINTEND(bugprone-macro-parentheses) */
#define PSODA_SCRATCH_LENGTH(n) (0ULL PSODA_ARRAYS(PSODA_ADD_SCRATCH, n))
#define PSODA_SHARED_LENGTH(n) (0U PSODA_ARRAYS(PSODA_ADD_SHARED, n))
#define PSODA_LOCAL_LENGTH(n) (0ULL PSODA_ARRAYS(PSODA_ADD_LOCAL, n))
#define PSODA_SAVED_LENGTH(n) (0U PSODA_ARRAYS(PSODA_ADD_SAVED, n))

/* The unclaimed rest of a tile in each memory, and this lane's place in it. */
typedef struct {
    psoda_real *scratch, *shared;
    int lane;
} array_tiles;

PSODA_FN psoda_real *claim_array(array_tiles *tiles, int home, int length, psoda_real *local)
{
    if (home == PSODA_LOCAL || (length == 0 && !PSODA_IN_LANES))
        return local;
    psoda_real **tile = home == PSODA_SHARED ? &tiles->shared : &tiles->scratch;
    psoda_real *start = *tile;
    *tile += (size_t)length * PSODA_TILE;
    return start + (size_t)tiles->lane * (home == PSODA_CONTIGUOUS ? length : 1);
}

/* A scalar CPU thread places its arrays once for many systems, so it can afford to clear them. */
#if PSODA_GPU || PSODA_WIDTH > 1
#define PSODA_LOCAL_START
#else
#define PSODA_LOCAL_START = {0}
#endif

/* Each local array is its own variable: one indexed at run time would otherwise drag the rest,
 * and the context's scalars, out of registers. */
#define PSODA_DECLARE_LOCAL(name, length, life)                              \
    psoda_real local_##name[PSODA_HOME_##name == PSODA_LOCAL && (length) > 0 \
                                ? (length)                                   \
                                : 1] PSODA_LOCAL_START;
#define PSODA_CLAIM_VIEW(name, length, life) \
    views->name = claim_array(&tiles, PSODA_HOME_##name, length, local_##name);

/* Declares the local arrays in the caller's scope, and points *arrays at all of them. */
#define PSODA_PLACE_ARRAYS(arrays, batch_settings, scratch_tile, shared_tile, tile_lane) \
    PSODA_ARRAYS(PSODA_DECLARE_LOCAL, PSODA_STATES)                                      \
    do {                                                                                 \
        solver_arrays *views = arrays;                                                   \
        array_tiles tiles = {scratch_tile, shared_tile, tile_lane};                      \
        views->settings = batch_settings;                                                \
        views->n = (batch_settings)->n_states;                                           \
        PSODA_ARRAYS(PSODA_CLAIM_VIEW, PSODA_N(views))                                   \
    } while (0)
