/* Per model: what the lsoda family keeps, and where it goes under automatic storage on a GPU. */

/* BDF, and Adams at most tolerances, needs only the low rows of the history. */
#define PSODA_LOW_ROWS (PSODA_MAX_BDF_ORDER + 1)
#define PSODA_ROWS (PSODA_MAX_ADAMS_ORDER + 1)

/* A Jacobian outlives its factorisation where it costs more to evaluate than to store. */
#ifndef PSODA_KEEPS_JACOBIAN
#define PSODA_KEEPS_JACOBIAN \
    (PSODA_STATES == 0 ||    \
     (PSODA_JACOBIAN_COST > 6 * PSODA_SLOTS(PSODA_STATES) && PSODA_JACOBIAN_COST > 1000))
#endif

#define PSODA_FAMILY_ARRAYS(ARRAY, n)                                                    \
    ARRAY(low_rows, PSODA_LOW_ROWS *(n), PSODA_SAVED) /* row j holds h^j y^(j) / j! */   \
    ARRAY(high_rows, (PSODA_ROWS - PSODA_LOW_ROWS) * (n), PSODA_SAVED)                   \
    ARRAY(slope, n, PSODA_TRANSIENT)      /* the predicted h y' */                       \
    ARRAY(correction, n, PSODA_SAVED)     /* corrected minus predicted h y' */           \
    ARRAY(old_correction, n, PSODA_SAVED) /* of the step before a review of the order */ \
    ARRAY(kept_jacobian, PSODA_KEEPS_JACOBIAN ? PSODA_SLOTS(n) : 0, PSODA_SAVED)
#define PSODA_MATRIX_LIFE PSODA_SAVED

typedef struct {
    double h;    /* the rows are scaled by this */
    int order;   /* of the next attempt */
    int top;     /* the highest row that is not zero: the order of the last attempt */
    int stiff;   /* 1 if the next attempt is BDF */
    int pending; /* the formula of an accepted step that the rows do not show yet, or 0 */
} lsoda_history;

typedef struct {
    double shift;      /* the matrix holds the factors of J - shift I; 0 if it must be remade */
    float contraction; /* of the corrector's error, per iteration */
    int matrix_age;    /* in steps */
    int jacobian_age;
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
    int held_back;        /* reviews in a row at which stability, not accuracy, set h */
} lsoda_switching;

typedef struct {
    lsoda_history history;
    lsoda_corrector corrector;
    lsoda_control control;
    lsoda_switching switching;
} family_state;

/* The hottest arrays take shared memory while enough warps still fit beside them. */
#define PSODA_SHARED_IF_ROOM(doubles) \
    ((doubles) <= PSODA_SHARED_DOUBLES / 4 ? PSODA_SHARED : PSODA_STRIDED)

#ifndef PSODA_AUTO_y
#define PSODA_AUTO_y (PSODA_UNROLLED ? PSODA_LOCAL : PSODA_SHARED_IF_ROOM(2 * PSODA_STATES))
#endif
#ifndef PSODA_AUTO_params
#define PSODA_AUTO_params (PSODA_CONSTANTS <= 8 ? PSODA_LOCAL : PSODA_STRIDED)
#endif
#ifndef PSODA_AUTO_low_rows
#define PSODA_AUTO_low_rows \
    (PSODA_UNROLLED ? PSODA_SHARED_IF_ROOM(PSODA_LOW_ROWS * PSODA_STATES) : PSODA_STRIDED)
#endif
#ifndef PSODA_AUTO_high_rows
#define PSODA_AUTO_high_rows (PSODA_STATES <= 3 ? PSODA_SHARED : PSODA_STRIDED)
#endif
#ifndef PSODA_AUTO_weight
#define PSODA_AUTO_weight                \
    (!PSODA_UNROLLED     ? PSODA_STRIDED \
     : PSODA_STATES <= 8 ? PSODA_LOCAL   \
                         : PSODA_SHARED_IF_ROOM((PSODA_LOW_ROWS + 3) * PSODA_STATES))
#endif
#ifndef PSODA_AUTO_slope
#define PSODA_AUTO_slope PSODA_AUTO_weight
#endif
#ifndef PSODA_AUTO_correction
#define PSODA_AUTO_correction PSODA_AUTO_weight
#endif
#ifndef PSODA_AUTO_old_correction
#define PSODA_AUTO_old_correction \
    PSODA_AUTO_high_rows
#endif
#ifndef PSODA_AUTO_matrix
#define PSODA_AUTO_matrix                                         \
    ((PSODA_MATRIX == PSODA_SPARSE && !PSODA_IS_OPAQUE            \
          ? PSODA_UNROLLED && PSODA_SLOTS(PSODA_STATES) <= 32     \
          : PSODA_UNROLLED_MATRIX && PSODA_MATRIX == PSODA_DENSE) \
         ? PSODA_LOCAL                                            \
     : PSODA_STATES <= 8 ? PSODA_SHARED                           \
                         : PSODA_STRIDED)
#endif

#define PSODA_HOME_low_rows PSODA_HOME(PSODA_AUTO_low_rows)
#define PSODA_HOME_high_rows PSODA_HOME(PSODA_AUTO_high_rows)
#define PSODA_HOME_slope PSODA_HOME(PSODA_AUTO_slope)
#define PSODA_HOME_correction PSODA_HOME(PSODA_AUTO_correction)
#define PSODA_HOME_old_correction PSODA_HOME(PSODA_AUTO_old_correction)
#define PSODA_HOME_kept_jacobian PSODA_HOME(PSODA_STRIDED)

/* Warps that must fit on a multiprocessor, which caps the registers; and the most worth running. */
#ifndef PSODA_MIN_WARPS
#define PSODA_MIN_WARPS (PSODA_STATES > 0 && PSODA_STATES <= 3 && PSODA_RHS_COST < 100 ? 16 : 1)
#endif
#ifndef PSODA_MAX_WARPS
#define PSODA_MAX_WARPS 32
#endif
