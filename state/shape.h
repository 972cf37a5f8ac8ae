/* Per model: the sizes that follow from what the unit defines. */

#ifndef PSODA_KEY
#define PSODA_KEY PSODA_KEY_LSODA
#endif
#ifndef PSODA_FEATURES
#define PSODA_FEATURES 0
#endif
#ifndef PSODA_ROOTS
#define PSODA_ROOTS 0
#endif
#ifndef PSODA_OBSERVABLES
#define PSODA_OBSERVABLES 0
#endif
#ifndef PSODA_HAS_ON_ROOT
#define PSODA_HAS_ON_ROOT 0
#endif
#ifndef PSODA_HAS_EDGES
#define PSODA_HAS_EDGES 0
#endif
#ifndef PSODA_STORAGE
#define PSODA_STORAGE PSODA_AUTO
#endif
#ifndef PSODA_MATRIX
#define PSODA_MATRIX PSODA_DENSE
#endif
#ifndef PSODA_JACOBIAN
#define PSODA_JACOBIAN PSODA_DIFFERENCES
#endif
#ifndef PSODA_POLYNOMIAL
#define PSODA_POLYNOMIAL 0
#endif
#ifndef PSODA_SMOOTH
#define PSODA_SMOOTH 0
#endif
#ifndef PSODA_AUTONOMOUS
#define PSODA_AUTONOMOUS 0
#endif
#ifndef PSODA_CONSTANTS
#define PSODA_CONSTANTS PSODA_PARAMS
#endif
#ifndef PSODA_TEMPORARIES
#define PSODA_TEMPORARIES 0
#endif
#ifndef PSODA_ROLLED_MODEL
#define PSODA_ROLLED_MODEL 0
#endif
#ifndef PSODA_RHS_IN_PARTS
#define PSODA_RHS_IN_PARTS 0
#endif
#ifndef PSODA_EVENT_FN
#define PSODA_EVENT_FN PSODA_FN
#endif
#ifndef PSODA_MODEL_FN
#define PSODA_MODEL_FN PSODA_FN
#endif

#define PSODA_HAS(feature) ((PSODA_FEATURES & PSODA_WITH_##feature) != 0)
#define PSODA_ONE_OUTPUT (PSODA_HAS(ONE_TIME) || PSODA_HAS(CELLS))
/* Roots and summaries look inside every step. */
#define PSODA_SCANS (PSODA_ROOTS > 0 || PSODA_HAS(SUMMARIES))
/* A schedule can make parameters, and so any model, depend on t. */
#define PSODA_DRIFTS (!PSODA_AUTONOMOUS || PSODA_HAS(SCHEDULE))
#define PSODA_IS_LSODA ((PSODA_KEY & PSODA_KEY_ONESTEP) == 0)
#define PSODA_HAS_MATRIX (PSODA_IS_LSODA || (PSODA_KEY & PSODA_KEY_ROSENBROCK))
/* The author's own C sees plain arrays; emitted code takes any stride. */
#define PSODA_IS_OPAQUE (PSODA_JACOBIAN != PSODA_EXACT)

/* The number of states, given a solver_arrays pointer. PSODA_STATES is 0 when it is known only
 * at run time. */
#define PSODA_N(arrays) (PSODA_STATES ? PSODA_STATES : (arrays)->n)

/* Column-major, with room above a band for what row exchanges bring in. */
#if PSODA_MATRIX == PSODA_DENSE
#define PSODA_BELOW(n) ((n)-1)
#define PSODA_ABOVE(n) ((n)-1)
#define PSODA_SLOTS(n) ((n) * (n))
#define PSODA_SLOT_IN(n, i, j) ((j) * (n) + (i))
#define PSODA_COLOURS(n) (n)
#elif PSODA_MATRIX == PSODA_BAND
#define PSODA_BELOW(n) PSODA_LOWER
#define PSODA_ABOVE(n) PSODA_UPPER
#define PSODA_SLOTS(n) ((n) * (2 * PSODA_LOWER + PSODA_UPPER + 1))
#define PSODA_SLOT_IN(n, i, j) \
    ((j) * (2 * PSODA_LOWER + PSODA_UPPER) + (i) + PSODA_LOWER + PSODA_UPPER)
#define PSODA_COLOURS(n) (PSODA_LOWER + PSODA_UPPER + 1)
#else
#define PSODA_SLOTS(n) PSODA_SPARSE_SLOTS
#define PSODA_COLOURS(n) PSODA_SPARSE_COLOUR_COUNT
#endif
#define PSODA_SLOT(i, j) PSODA_SLOT_IN(PSODA_STATES, i, j)

#if PSODA_MATRIX == PSODA_SPARSE && !defined(PSODA_SPARSE_FACTOR)
#define PSODA_ROLLED_SPARSE 1
#else
#define PSODA_ROLLED_SPARSE 0
#endif

/* Operation counts steer what is kept and when lanes wait. These stand in where none are given. */
#ifndef PSODA_RHS_COST
#define PSODA_RHS_COST (8 * PSODA_STATES)
#endif
#ifndef PSODA_JACOBIAN_COST
#define PSODA_JACOBIAN_COST (PSODA_COLOURS(PSODA_STATES) * PSODA_RHS_COST)
#endif
#ifndef PSODA_SOLVE_COST
#define PSODA_SOLVE_COST (2 * PSODA_SLOTS(PSODA_STATES))
#endif
#ifndef PSODA_FACTOR_COST
/* NOLINTNEXTLINE(bugprone-integer-division): costs are whole numbers */
#define PSODA_FACTOR_COST (PSODA_SOLVE_COST / 3 * PSODA_COLOURS(PSODA_STATES))
#endif

/* Whether a kernel fits in half the registers without spilling much. */
#define PSODA_IS_LIGHT                                                                \
    (PSODA_STATES > 0 && PSODA_STATES <= 3 && PSODA_RHS_COST < 100 && !PSODA_SCANS && \
     !PSODA_HAS(SCHEDULE))

/* Whether the right-hand side is straight code too long for a GPU's instruction cache. */
#define PSODA_IN_STEP (PSODA_GPU && PSODA_RHS_IN_PARTS && PSODA_RHS_COST > 1200)

/* Vectors can be in registers only if every loop over them is unrolled. */
#ifndef PSODA_UNROLLED
#define PSODA_UNROLLED                                                             \
    (PSODA_GPU && PSODA_STATES > 0 && PSODA_STATES <= 32 && !PSODA_ROLLED_MODEL && \
     !(PSODA_HAS_MATRIX && PSODA_ROLLED_SPARSE))
#endif
/* With few warps, only many loads in flight hide the wait for global memory. lsoda has a row of
 * history to load for each state, and so needs fewer states at a time. A run-time
 * size may be small. */
#define PSODA_VECTOR_UNROLL (PSODA_STATES == 0 ? 4 : PSODA_IS_LSODA ? 8 : 16)
#if PSODA_UNROLLED
#define PSODA_UNROLL_STATES PSODA_UNROLL
#else
#define PSODA_UNROLL_STATES PSODA_UNROLL_BY(PSODA_VECTOR_UNROLL)
#endif
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares i */
#define PSODA_EACH_STATE(i, arrays) \
    PSODA_UNROLL_STATES             \
    for (int i = 0; i < PSODA_N(arrays); i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Likewise for a dense matrix. */
#define PSODA_UNROLLED_MATRIX (PSODA_UNROLLED && PSODA_STATES <= (PSODA_IS_LSODA ? 8 : 4))
#if PSODA_UNROLLED_MATRIX
#define PSODA_UNROLL_MATRIX PSODA_UNROLL
#else
#define PSODA_UNROLL_MATRIX PSODA_ROLLED
#endif

/* Shared memory on one multiprocessor, in doubles for each lane of a tile, less what CUDA keeps.
 * A user's kernel gets the least, since its types must have one size on every GPU and on the host.
 */
#ifdef PSODA_NAME
#define PSODA_SHARED_DOUBLES 240
#elif PSODA_GPU && (__CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030)
#define PSODA_SHARED_DOUBLES 896
#elif PSODA_GPU && __CUDA_ARCH__ == 800
#define PSODA_SHARED_DOUBLES 640
#elif PSODA_GPU && __CUDA_ARCH__ > 800
#define PSODA_SHARED_DOUBLES 384
#else
#define PSODA_SHARED_DOUBLES 240
#endif
