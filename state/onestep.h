/* Per model: which formulas the onestep family uses, what it keeps, and where that goes under
 * automatic storage on a GPU. */

#define PSODA_HAS_EXPLICIT ((PSODA_KEY & PSODA_KEY_EXPLICIT) != 0)
#define PSODA_HAS_ROSENBROCK ((PSODA_KEY & PSODA_KEY_ROSENBROCK) != 0)

/* A formula's order is also that of its error estimate, per step. */
#if PSODA_KEY & PSODA_KEY_TIGHT
#define PSODA_EXPLICIT psoda_verner7
#define PSODA_EXPLICIT_ORDER 7
#define PSODA_EXPLICIT_STAGES 10
#define PSODA_EXPLICIT_DENSE_STAGES 16
#define PSODA_EXPLICIT_SOLUTION 10 /* the row of a */
#define PSODA_EXPLICIT_SLOTS 7
#define PSODA_EXPLICIT_TERMS 50 /* nonzero coefficients in a step */
#define PSODA_STABILITY_LIMIT 4.6F
#else
#define PSODA_EXPLICIT psoda_tsit5
#define PSODA_EXPLICIT_ORDER 5
#define PSODA_EXPLICIT_STAGES 7
#define PSODA_EXPLICIT_DENSE_STAGES 9
#define PSODA_EXPLICIT_SOLUTION 6
#define PSODA_EXPLICIT_SLOTS 6
#define PSODA_EXPLICIT_TERMS 28
#define PSODA_STABILITY_LIMIT 3.5F
#endif
#define PSODA_FIRST_SAME_AS_LAST (PSODA_EXPLICIT_SOLUTION < PSODA_EXPLICIT_STAGES)

/* RODAS loses its order on stiff components that follow a forcing; Rodas5P keeps it. */
#ifndef PSODA_ROSENBROCK_ORDER
#define PSODA_ROSENBROCK_ORDER ((PSODA_KEY & PSODA_KEY_TIGHT) || PSODA_DRIFTS ? 5 : 4)
#endif
#if PSODA_ROSENBROCK_ORDER == 5
#define PSODA_ROSENBROCK psoda_rodas5p
#define PSODA_ROSENBROCK_STAGES 8
#define PSODA_ROSENBROCK_FOLD 5 /* the last row of a */
#define PSODA_ROSENBROCK_TERMS 46
#else
#define PSODA_ROSENBROCK psoda_rodas4
#define PSODA_ROSENBROCK_STAGES 6
#define PSODA_ROSENBROCK_FOLD 4
#define PSODA_ROSENBROCK_TERMS 27
#endif

/* Of the interpolants. */
#define PSODA_EXPLICIT_DEGREE PSODA_EXPLICIT_ORDER
#define PSODA_ROSENBROCK_DEGREE (PSODA_ROSENBROCK_ORDER - 1)

/* Floating-point operations in one attempt. */
#define PSODA_EXPLICIT_COST(n)                                                    \
    ((PSODA_EXPLICIT_STAGES - PSODA_FIRST_SAME_AS_LAST) * 1.0F * PSODA_RHS_COST + \
     2.0F * PSODA_EXPLICIT_TERMS * (float)(n))
#define PSODA_ROSENBROCK_COST(n)                                            \
    (1.0F * PSODA_JACOBIAN_COST + PSODA_FACTOR_COST +                       \
     PSODA_ROSENBROCK_STAGES * (1.0F * PSODA_RHS_COST + PSODA_SOLVE_COST) + \
     2.0F * PSODA_ROSENBROCK_TERMS * (float)(n))

/* A Rosenbrock step looks at the Jacobian's diagonal at its end. The next step takes that
 * Jacobian over, unless it is so cheap that the rest of it is better left uncomputed. */
#define PSODA_REUSES_JACOBIAN (PSODA_IS_OPAQUE || PSODA_JACOBIAN_COST > 40 || PSODA_STATES > 10)

#define PSODA_ROWS_FOR(explicit_rows, rosenbrock_rows)                               \
    (PSODA_HAS_EXPLICIT * (explicit_rows) > PSODA_HAS_ROSENBROCK * (rosenbrock_rows) \
         ? (explicit_rows)                                                           \
         : (rosenbrock_rows))
#define PSODA_STAGE_ROWS PSODA_ROWS_FOR(PSODA_EXPLICIT_SLOTS, PSODA_ROSENBROCK_FOLD - 1)
#define PSODA_KEPT_ROWS \
    (PSODA_ROWS_FOR(PSODA_EXPLICIT_DENSE_STAGES, PSODA_ROSENBROCK_STAGES) + 1 + PSODA_HAS_EXPLICIT)

#ifndef PSODA_INTERPOLATES
#define PSODA_INTERPOLATES (!PSODA_ONE_OUTPUT || PSODA_SCANS)
#endif

#define PSODA_FAMILY_ARRAYS(ARRAY, n)                                                         \
    ARRAY(state, n, PSODA_SAVED)                                                              \
    ARRAY(stages, PSODA_STAGE_ROWS *(n), PSODA_TRANSIENT)                                     \
    ARRAY(coupling, PSODA_WITH_MATRIX(1, n), PSODA_TRANSIENT) /* sum c_sj k_j / c_s0 */       \
    ARRAY(diagonal, PSODA_WITH_MATRIX(1, n), PSODA_TRANSIENT) /* of J, at the step's start */ \
    ARRAY(drift, PSODA_WITH_MATRIX(PSODA_DRIFTS, n), PSODA_TRANSIENT) /* df/dt */             \
    ARRAY(kept, PSODA_INTERPOLATES ? PSODA_KEPT_ROWS *(n) : 0,                                \
          PSODA_TRANSIENT) /* every stage, and then the interpolant */
/* Those that a step uses most, in that order. */
#define PSODA_BUSY_ARRAYS(ARRAY, n)      \
    ARRAY(state, n)                      \
    ARRAY(stages, PSODA_STAGE_ROWS *(n)) \
    ARRAY(coupling, PSODA_WITH_MATRIX(1, n)) ARRAY(matrix, PSODA_WITH_MATRIX(1, PSODA_SLOTS(n)))
#define PSODA_MATRIX_LIFE PSODA_TRANSIENT

typedef struct {
    float last_ideal; /* the step that would have suited the last one, over clock.h; or 0 */
    float max_growth;
    float evidence; /* for the other formula */
    int stiff;      /* 1 if the next attempt is Rosenbrock */
    /* f, or the Jacobian if stiff, is that of the state. A record holds neither, so loading
     * clears this. A kernel with only the explicit formula never loads one. */
    int fresh;
    int hold; /* outputs to land on before the interpolant is tried again */
} family_state;

/* Small models keep everything in registers. Others give shared memory to their arrays, the
 * hottest first. Few warps fit then, but they outrun many that wait for global memory. */
#define PSODA_MATRIX_DOUBLES PSODA_WITH_MATRIX(1, PSODA_SLOTS(PSODA_STATES))
#define PSODA_MATRIX_MAY_BE_REGISTERS                 \
    (PSODA_UNROLLED &&                                \
     (PSODA_MATRIX == PSODA_SPARSE ? !PSODA_IS_OPAQUE \
                                   : PSODA_MATRIX == PSODA_DENSE && PSODA_UNROLLED_MATRIX))
#define PSODA_REGISTER_DOUBLES 112
#define PSODA_IN_REGISTERS                                                             \
    (PSODA_UNROLLED && (PSODA_STAGE_ROWS + 3 + PSODA_HAS_ROSENBROCK) * PSODA_STATES +  \
                               PSODA_MATRIX_MAY_BE_REGISTERS * PSODA_MATRIX_DOUBLES <= \
                           PSODA_REGISTER_DOUBLES)

#define PSODA_SHARED_AFTER_y (PSODA_UNROLLED || PSODA_IS_OPAQUE ? 0 : 2 * PSODA_STATES)
#define PSODA_SHARED_AFTER_matrix (PSODA_SHARED_AFTER_y + PSODA_MATRIX_DOUBLES)
#define PSODA_SHARED_AFTER_stages (PSODA_SHARED_AFTER_matrix + PSODA_STAGE_ROWS * PSODA_STATES)
#define PSODA_SHARED_AFTER_state (PSODA_SHARED_AFTER_stages + PSODA_STATES)
#define PSODA_SHARED_AFTER_params (PSODA_SHARED_AFTER_state + PSODA_CONSTANTS)
#define PSODA_SHARED_IF_ROOM(name, warps) \
    (PSODA_SHARED_AFTER_##name <= PSODA_SHARED_DOUBLES / (warps) ? PSODA_SHARED : PSODA_STRIDED)

#define PSODA_AUTO_y (PSODA_UNROLLED ? PSODA_LOCAL : PSODA_SHARED_IF_ROOM(y, 2))
#define PSODA_AUTO_matrix                                              \
    (PSODA_IN_REGISTERS && PSODA_MATRIX_MAY_BE_REGISTERS ? PSODA_LOCAL \
                                                         : PSODA_SHARED_IF_ROOM(matrix, 2))
#define PSODA_AUTO_stages (PSODA_IN_REGISTERS ? PSODA_LOCAL : PSODA_SHARED_IF_ROOM(stages, 4))
#define PSODA_AUTO_state (PSODA_IN_REGISTERS ? PSODA_LOCAL : PSODA_SHARED_IF_ROOM(state, 4))
#define PSODA_AUTO_params                                                    \
    (!PSODA_ROLLED_MODEL && PSODA_CONSTANTS <= (PSODA_IN_REGISTERS ? 16 : 8) \
         ? PSODA_LOCAL                                                       \
         : PSODA_SHARED_IF_ROOM(params, 4))
#define PSODA_AUTO_coupling (PSODA_UNROLLED ? PSODA_LOCAL : PSODA_STRIDED)
#define PSODA_AUTO_diagonal (PSODA_IN_REGISTERS ? PSODA_LOCAL : PSODA_STRIDED)

/* Whether the kernel's warp interpolates its lanes' outputs together. That takes one formula,
 * stages that all lanes can read, and outputs that are plain states which no event disturbs. */
#ifdef PSODA_NAME
#define PSODA_WARP_OUTPUTS 0
#endif
#ifndef PSODA_WARP_OUTPUTS
#define PSODA_WARP_OUTPUTS                                                                      \
    (PSODA_GPU && PSODA_HAS_EXPLICIT != PSODA_HAS_ROSENBROCK && PSODA_STORAGE != PSODA_LOCAL && \
     PSODA_STATES > 0 && PSODA_ROOTS == 0 && (PSODA_FEATURES & ~PSODA_WITH_PAUSES) == 0)
#endif
/* A lane takes a run of outputs, which share loads where registers allow, and stages
 * them in shared memory some states at a time. An odd length avoids bank conflicts. */
#define PSODA_RUN_OUTPUTS (PSODA_STATES <= 4 ? 2 : 1)
#define PSODA_STAGED_STATES (PSODA_STATES < 8 ? PSODA_STATES : 8)
#define PSODA_STAGED_VALUES (PSODA_RUN_OUTPUTS * PSODA_STAGED_STATES)
#define PSODA_STAGING_LENGTH (PSODA_STAGED_VALUES | 1)
#define PSODA_STAGES_ARE_STAGING \
    (PSODA_HOME_stages == PSODA_SHARED && PSODA_STAGE_ROWS * PSODA_STATES >= PSODA_STAGING_LENGTH)
#define PSODA_OWN_STAGING \
    (PSODA_WARP_OUTPUTS && !PSODA_STAGES_ARE_STAGING ? PSODA_STAGING_LENGTH : 0)

#define PSODA_AUTO_kept \
    ((PSODA_SCANS || PSODA_WARP_OUTPUTS) && PSODA_STATES <= 4 ? PSODA_SHARED : PSODA_STRIDED)
#define PSODA_AUTO_weight PSODA_STRIDED /* unused: weights cost less to make than to keep */

#define PSODA_HOME_state PSODA_HOME(PSODA_AUTO_state)
#define PSODA_HOME_stages PSODA_HOME(PSODA_AUTO_stages)
#define PSODA_HOME_coupling PSODA_HOME(PSODA_AUTO_coupling)
#define PSODA_HOME_diagonal PSODA_HOME(PSODA_AUTO_diagonal)
#define PSODA_HOME_drift PSODA_HOME_diagonal
#define PSODA_HOME_kept PSODA_HOME(PSODA_AUTO_kept)

/* One copy of the model and of the solve serves all stages, unless they are short. */
#define PSODA_UNROLLED_STAGES                  \
    (PSODA_STATES > 0 && PSODA_STATES <= 12 && \
     PSODA_RHS_COST + PSODA_HAS_ROSENBROCK * PSODA_SOLVE_COST <= 200)
#if PSODA_UNROLLED_STAGES
#define PSODA_UNROLL_STAGES PSODA_UNROLL
#else
#define PSODA_UNROLL_STAGES PSODA_ROLLED
#endif

/* Warps that must fit on a multiprocessor, which caps the registers; and the most worth running. */
#define PSODA_MIN_WARPS (!PSODA_IS_LIGHT ? 1 : PSODA_WARP_OUTPUTS ? 12 : 16)
#define PSODA_MAX_WARPS 32
