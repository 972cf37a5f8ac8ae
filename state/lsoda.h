/* Per model: what the lsoda family keeps, and where it goes under automatic storage on a GPU. */

/* BDF, and Adams at most tolerances, needs only the low rows of the history. */
#define PSODA_LOW_ROWS (PSODA_MAX_BDF_ORDER + 1)
#define PSODA_ROWS (PSODA_MAX_ADAMS_ORDER + 1)

/* A cell's call is often a step or two, so it clears the high rows only if it comes to need them.
 * A snapshot would copy them. */
#ifdef PSODA_NAME
#define PSODA_CLEARS_LATE 1
#else
#define PSODA_CLEARS_LATE (PSODA_HAS(CELLS) && !PSODA_HAS(PAUSES))
#endif

/* A Jacobian outlives its factorisation where it costs more to evaluate than to store. */
#define PSODA_KEEPS_JACOBIAN                                                    \
    (PSODA_STATES == 0 ||                                                       \
     (PSODA_JACOBIAN_COST / (PSODA_GPU ? 20 : 6) > PSODA_SLOTS(PSODA_STATES) && \
      PSODA_JACOBIAN_COST > 1000))

#define PSODA_FAMILY_ARRAYS(ARRAY, n)                                                    \
    ARRAY(low_rows, PSODA_LOW_ROWS *(n), PSODA_SAVED) /* row j holds h^j y^(j) / j! */   \
    ARRAY(high_rows, (PSODA_ROWS - PSODA_LOW_ROWS) * (n), PSODA_SAVED)                   \
    ARRAY(slope, n, PSODA_TRANSIENT)      /* the predicted h y' */                       \
    ARRAY(correction, n, PSODA_SAVED)     /* corrected minus predicted h y' */           \
    ARRAY(old_correction, n, PSODA_SAVED) /* of the step before a review of the order */ \
    ARRAY(kept_jacobian, PSODA_KEEPS_JACOBIAN ? PSODA_SLOTS(n) : 0, PSODA_SAVED)
/* Those that a step uses most, in that order. */
#define PSODA_BUSY_ARRAYS(ARRAY, n) \
    ARRAY(correction, n)            \
    ARRAY(weight, n)                \
    ARRAY(slope, n)                 \
    ARRAY(low_rows, PSODA_LOW_ROWS *(n)) ARRAY(pivots, n) ARRAY(matrix, PSODA_SLOTS(n))
#define PSODA_MATRIX_LIFE PSODA_SAVED

typedef struct {
    double h;          /* the rows are scaled by this */
    int order;         /* of the next attempt */
    int top;           /* the highest row that is not zero: the order of the last attempt */
    int stiff;         /* 1 if the next attempt is BDF */
    int pending;       /* the formula of an accepted step that the rows do not show yet, or 0 */
    int has_high_rows; /* they have been cleared */
} lsoda_history;

typedef struct {
    double shift;      /* the matrix holds the factors of J - shift I; 0 if it must be remade */
    float contraction; /* of the corrector's error, per iteration */
    int matrix_age;    /* in steps */
    int jacobian_age;
    int doubtful; /* the Jacobian was taken with a state near its atol */
} lsoda_corrector;

typedef struct {
    int hold;         /* steps until the order is reviewed */
    int setbacks;     /* rejections since a hold last ran its course */
    float max_growth; /* of h, at the next review */
} lsoda_control;

typedef struct {
    float stiffness;      /* |h| times the Lipschitz constant, as last estimated */
    float peak_stiffness; /* the largest estimate since the last review; 0 if there was none */
    int wait;             /* steps until a switch may be considered */
    int decays;           /* that is of a decaying mode, and no artefact of the weights */
    int held_back;        /* reviews in a row at which stability, not accuracy, set h */
} lsoda_switching;

typedef struct {
    lsoda_history history;
    lsoda_corrector corrector;
    lsoda_control control;
    lsoda_switching switching;
} family_state;

/* Small arrays stay in registers. The others take shared memory in order of need, each if four
 * warps still fit on a multiprocessor with it: few warps that never wait outrun many that do.
 * These are constants, and not macros, since each builds on those before. */
#define PSODA_LSODA(name) PSODA_JOIN(PSODA_PREFIX, name)
#define PSODA_SHARED_IF_ROOM(after, length) \
    (PSODA_LSODA(after) + (length) <= PSODA_SHARED_DOUBLES / 4 ? PSODA_SHARED : PSODA_STRIDED)
#define PSODA_TAKE(name, after, home, length) \
    PSODA_LSODA(name) = PSODA_LSODA(after) + ((home) == PSODA_SHARED ? (length) : 0)

#define PSODA_VECTORS_IN_REGISTERS (PSODA_UNROLLED && PSODA_STATES <= 8)
/* The smallest models run 16 warps on half the registers, and have shared memory to spare. */
#ifdef PSODA_NAME
#define PSODA_IS_TINY 0 /* a user's kernel has no such cap */
#else
#define PSODA_IS_TINY \
    (PSODA_UNROLLED && PSODA_STATES <= 3 && PSODA_RHS_COST < 100 && PSODA_CONSTANTS <= 8)
#endif
#define PSODA_MATRIX_IN_REGISTERS                            \
    (PSODA_MATRIX == PSODA_SPARSE && !PSODA_IS_OPAQUE        \
         ? PSODA_UNROLLED && PSODA_SLOTS(PSODA_STATES) <= 32 \
         : PSODA_UNROLLED_MATRIX && PSODA_MATRIX == PSODA_DENSE)
#define PSODA_MATRIX_DOUBLES (PSODA_SLOTS(PSODA_STATES) + 2 * PSODA_IS_OPAQUE * PSODA_STATES)

/* A model that is called, not inlined, takes y from memory, and shared memory is the nearest. */
#define PSODA_CALLS_ON_CHIP \
    (PSODA_IN_STEP &&       \
     (PSODA_LOW_ROWS + 5) * PSODA_STATES + PSODA_MATRIX_DOUBLES <= PSODA_SHARED_DOUBLES / 4)
#define PSODA_AUTO_y                                             \
    ((PSODA_UNROLLED && !PSODA_CALLS_ON_CHIP) || PSODA_IS_OPAQUE \
         ? PSODA_LOCAL                                           \
         : PSODA_SHARED_IF_ROOM(nothing, 2 * PSODA_STATES))
#define PSODA_AUTO_weight                                                         \
    (PSODA_VECTORS_IN_REGISTERS ? PSODA_LOCAL                                     \
     : PSODA_UNROLLED           ? PSODA_SHARED_IF_ROOM(after_y, 2 * PSODA_STATES) \
                                : PSODA_STRIDED)
#define PSODA_AUTO_correction PSODA_AUTO_weight
/* With y in shared memory too, a whole iteration stays on the chip, which is worth half the warps.
 */
#define PSODA_ITERATES_ON_CHIP       \
    (PSODA_AUTO_y == PSODA_SHARED && \
     2 * PSODA_STATES + PSODA_MATRIX_DOUBLES <= PSODA_SHARED_DOUBLES / 2)
#define PSODA_AUTO_matrix                                       \
    (PSODA_MATRIX_IN_REGISTERS && !PSODA_IS_TINY ? PSODA_LOCAL  \
     : PSODA_ITERATES_ON_CHIP                    ? PSODA_SHARED \
                              : PSODA_SHARED_IF_ROOM(after_weight, PSODA_MATRIX_DOUBLES))
#define PSODA_AUTO_low_rows PSODA_SHARED_IF_ROOM(after_matrix, PSODA_LOW_ROWS *PSODA_STATES)
#define PSODA_AUTO_slope                                                                \
    (PSODA_AUTO_weight == PSODA_SHARED ? PSODA_SHARED_IF_ROOM(after_rows, PSODA_STATES) \
                                       : PSODA_AUTO_weight)
#define PSODA_AUTO_params                                         \
    (PSODA_IS_TINY                                 ? PSODA_SHARED \
     : PSODA_CONSTANTS <= 8 && !PSODA_ROLLED_MODEL ? PSODA_LOCAL  \
                                                   : PSODA_STRIDED)
#define PSODA_AUTO_high_rows PSODA_STRIDED
#define PSODA_AUTO_old_correction (PSODA_IS_TINY ? PSODA_SHARED : PSODA_STRIDED)

enum {
    PSODA_LSODA(nothing),
    PSODA_TAKE(after_y, nothing, PSODA_AUTO_y, 2 * PSODA_STATES),
    PSODA_TAKE(after_weight, after_y, PSODA_AUTO_weight, 2 * PSODA_STATES),
    PSODA_TAKE(after_matrix, after_weight, PSODA_AUTO_matrix, PSODA_MATRIX_DOUBLES),
    PSODA_TAKE(after_rows, after_matrix, PSODA_AUTO_low_rows, PSODA_LOW_ROWS *PSODA_STATES)
};

#define PSODA_HOME_low_rows PSODA_HOME(PSODA_AUTO_low_rows)
#define PSODA_HOME_high_rows PSODA_HOME(PSODA_AUTO_high_rows)
#define PSODA_HOME_slope PSODA_HOME(PSODA_AUTO_slope)
#define PSODA_HOME_correction PSODA_HOME(PSODA_AUTO_correction)
#define PSODA_HOME_old_correction PSODA_HOME(PSODA_AUTO_old_correction)
#define PSODA_HOME_kept_jacobian PSODA_HOME(PSODA_STRIDED)

/* Warps that must fit on a multiprocessor, which caps the registers; and the most worth running. */
#define PSODA_MIN_WARPS (PSODA_IS_LIGHT ? 16 : 1)
/* Where the history is all that leaves the multiprocessor, four warps keep it in the L2 cache. */
#define PSODA_MAX_WARPS \
    (PSODA_HOME_matrix == PSODA_SHARED && PSODA_HOME_low_rows == PSODA_STRIDED ? 4 : 32)
