/* Per model: the onestep family's arithmetic on vectors. Branch-free, for any PSODA_WIDTH.
 *
 * A stage number that picks coefficients is always a constant, so zeros cost nothing. Sums of
 * stages are taken over their first coefficient, which then joins h in one scalar factor. */

#include "solver/onestep/tableaux.h"

#define PSODA_STAGE(a, slot, i) PSODA_AT(a, stages, (slot)*PSODA_N(a) + (i))
#define PSODA_KEPT(a, row, i) PSODA_AT(a, kept, (row)*PSODA_N(a) + (i))

/* Where arrays are in memory, these stop the compiler from holding in registers what it has
 * stored, and from loading far ahead. */
#define PSODA_END_PHASE()          \
    do {                           \
        if (!PSODA_IN_REGISTERS)   \
            PSODA_PHASE_BARRIER(); \
    } while (0)
#define PSODA_END_COMPONENT(i)              \
    do {                                    \
        if (PSODA_UNROLLED && (i) % 4 == 3) \
            PSODA_END_PHASE();              \
    } while (0)

/* Runs the statement with the constant s in place of stage, from 1 up to count - 1, at most 9. The
 * cases are written out: given a loop, NVRTC optimises the statement for an unknown s first. */
#define PSODA_IF_STAGE(value, stage, count, statement) \
    if ((value) < (count) && (value) == (stage)) {     \
        const int s = value;                           \
        (statement);                                   \
    }
#define PSODA_IF_STAGES(first, ...)    \
    PSODA_IF_STAGE(first, __VA_ARGS__) \
    PSODA_IF_STAGE((first) + 1, __VA_ARGS__) PSODA_IF_STAGE((first) + 2, __VA_ARGS__)
#define PSODA_WITH_CONSTANT(...) \
    PSODA_IF_STAGES(1, __VA_ARGS__) PSODA_IF_STAGES(4, __VA_ARGS__) PSODA_IF_STAGES(7, __VA_ARGS__)

/* The sum of row[j] k[j] / row[0], for j below count. */
PSODA_FN psoda_real stage_sum(const double *row, const psoda_real *k, int count)
{
    /* cppcheck-suppress uninitvar ; count is at least 1 */
    psoda_real sum = k[0];
    PSODA_UNROLL
    for (int j = 1; j < count; j++) {
        if (row[j] != 0.0)
            sum = psoda_fma(psoda_broadcast(row[j] / row[0]), k[j], sum);
    }
    return sum;
}

PSODA_FN psoda_real state_weight(const solver_arrays *a, int i)
{
    return weight_at(a, i, PSODA_AT(a, state, i));
}

PSODA_FN void copy_state_to_y(const solver_arrays *a)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = PSODA_AT(a, state, i);
}

PSODA_FN void take_y_as_state(const solver_arrays *a, psoda_mask taken)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, state, i) = psoda_select(taken, PSODA_AT(a, y, i), PSODA_AT(a, state, i));
}

#include "solver/onestep/dense.h"
#if PSODA_HAS_EXPLICIT
#include "solver/onestep/explicit_stages.h"
#endif
#if PSODA_HAS_ROSENBROCK
#include "solver/onestep/rosenbrock_stages.h"
#endif
