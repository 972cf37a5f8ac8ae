/* Per model: LU with fixed diagonal pivots, in the order that the model compiler chose.
 * Branch-free, for any PSODA_WIDTH. Small patterns come as straight-line lists of steps, middling
 * ones as a list of pivots, and large ones as tables. Diagonal slots end up holding the reciprocals
 * of the pivots. */

/* If elimination lifts a diagonal entry this far above where it began, rounding has taken all
 * but six digits of the original. Unlike the size of a multiplier, this does not depend on the
 * units of the states. */
#define PSODA_MAX_PIVOT_GROWTH 1e10

#if PSODA_ROLLED_SPARSE || PSODA_IS_OPAQUE
PSODA_TABLE int sparse_row_starts[] = {PSODA_SPARSE_ROW_STARTS};
PSODA_TABLE int sparse_columns[] = {PSODA_SPARSE_COLUMNS};
PSODA_TABLE int sparse_pivot_rows[] = {PSODA_SPARSE_PIVOT_ROWS};
#endif

typedef struct {
    int diagonal; /* the slot of the current row's pivot */
    psoda_size start, peak;
    psoda_mask bad;
} pivot_watch;

PSODA_FN psoda_real begin_row(pivot_watch *watch, int diagonal, psoda_real entry, psoda_real shift)
{
    watch->diagonal = diagonal;
    const psoda_real shifted = psoda_sum(entry, -shift);
    watch->start = watch->peak = psoda_size_of(shifted);
    return shifted;
}

PSODA_FN psoda_real end_row(pivot_watch *watch, psoda_real pivot)
{
    watch->bad |= psoda_size_exceeds(watch->peak, watch->start, PSODA_MAX_PIVOT_GROWTH);
    return psoda_reciprocal(pivot);
}

PSODA_FN void subtract_product(psoda_real *target, psoda_real x, psoda_real y)
{
    *target = psoda_fma(-x, y, *target);
}

PSODA_FN psoda_real add_weighted(const solver_arrays *a, psoda_real sum, int slot, int column)
{
    return psoda_fma(psoda_abs(PSODA_AT(a, matrix, slot)),
                     psoda_rough_reciprocal(PSODA_AT(a, weight, column)), sum);
}

#define PSODA_M(slot) PSODA_AT(a, matrix, slot)

#if !PSODA_ROLLED_SPARSE

#define PSODA_SHIFT(slot) PSODA_M(slot) = begin_row(&watch, slot, PSODA_M(slot), shift);
#define PSODA_MULTIPLIER(slot, pivot) PSODA_M(slot) *= PSODA_M(pivot);
#define PSODA_UPDATE(slot, left, above)                              \
    subtract_product(&PSODA_M(slot), PSODA_M(left), PSODA_M(above)); \
    if ((slot) == watch.diagonal)                                    \
        watch.peak = psoda_size_max(watch.peak, PSODA_M(slot));
#define PSODA_PIVOT(slot) PSODA_M(slot) = end_row(&watch, PSODA_M(slot));

/* Replaces J by the factors of J - shift I, and returns where the pivots were bad. */
PSODA_FN psoda_mask matrix_factor(const solver_arrays *a, psoda_real shift)
{
    pivot_watch watch = {0, PSODA_ZERO_SIZE, PSODA_ZERO_SIZE, PSODA_NO_LANES};
    PSODA_SPARSE_FACTOR(PSODA_SHIFT, PSODA_MULTIPLIER, PSODA_UPDATE, PSODA_PIVOT)
    return watch.bad;
}

#define PSODA_SUBTRACT(row, slot, column) \
    subtract_product(&PSODA_AT(a, f, row), PSODA_M(slot), PSODA_AT(a, f, column));
#define PSODA_SCALE(row, slot) PSODA_AT(a, f, row) *= PSODA_M(slot);

/* Solves in place on f. */
PSODA_FN void matrix_solve(const solver_arrays *a)
{
    PSODA_SPARSE_SOLVE(PSODA_SUBTRACT, PSODA_SCALE)
}

#define PSODA_NORM_ENTRY(slot, column) sum = add_weighted(a, sum, slot, column);
#define PSODA_NORM_ROW(row, diagonal)                            \
    norm = psoda_size_max(norm, sum * PSODA_AT(a, weight, row)); \
    sum = psoda_broadcast(0.0);

/* The norm of the unfactored matrix that the weighted max norm induces. */
PSODA_FN psoda_real matrix_norm(const solver_arrays *a)
{
    psoda_size norm = PSODA_ZERO_SIZE;
    psoda_real sum = psoda_broadcast(0.0);
    PSODA_SPARSE_NONZEROS(PSODA_NORM_ENTRY, PSODA_NORM_ROW)
    (void)sum;
    return psoda_size_value(norm);
}

#elif defined(PSODA_SPARSE_PIVOTS)

#include "solver/linear/sparse_blocks.h"

#else

PSODA_TABLE int sparse_diagonals[] = {PSODA_SPARSE_DIAGONALS};

#define PSODA_SPREAD(slot) PSODA_AT(a, column, sparse_columns[slot])

/* Everything here is in global memory on a GPU, so loads go out in groups. */
#define PSODA_SLOT_GROUP 8
#define PSODA_EACH_SLOT(g, slot, first, end) \
    PSODA_EACH_IN_GROUP(g, slot, PSODA_SLOT_GROUP, first, end)

/* Copies these slots of a row to the full vector, or back. */
PSODA_FN void spread_slots(const solver_arrays *a, int begin, int end, bool back)
{
    PSODA_EACH_GROUP (first, PSODA_SLOT_GROUP, begin, end) {
        psoda_real values[PSODA_GROUP(PSODA_SLOT_GROUP)];
        PSODA_EACH_SLOT (g, slot, first, end)
            values[g] = back ? PSODA_SPREAD(slot) : PSODA_M(slot);
        PSODA_EACH_SLOT (g, slot, first, end)
            *(back ? &PSODA_M(slot) : &PSODA_SPREAD(slot)) = values[g];
    }
}

/* Eliminates this slot of L from the spread row. The watch sees the diagonal as it was before. */
PSODA_FN void eliminate_slot(const solver_arrays *a, int left, pivot_watch *watch)
{
    const int k = sparse_pivot_rows[sparse_columns[left]];
    const int end = sparse_row_starts[k + 1];
    const psoda_real diagonal = PSODA_SPREAD(watch->diagonal);
    const psoda_real multiplier = PSODA_SPREAD(left) * PSODA_M(sparse_diagonals[k]);
    PSODA_EACH_GROUP (first, PSODA_SLOT_GROUP, sparse_diagonals[k] + 1, end) {
        psoda_real values[PSODA_GROUP(PSODA_SLOT_GROUP)];
        PSODA_EACH_SLOT (g, above, first, end)
            values[g] = psoda_fma(-multiplier, PSODA_M(above), PSODA_SPREAD(above));
        PSODA_EACH_SLOT (g, above, first, end)
            PSODA_SPREAD(above) = values[g];
    }
    PSODA_M(left) = multiplier;
    watch->peak = psoda_size_max(watch->peak, diagonal);
}

/* Each row is spread over a full vector, eliminated there, and gathered again. */
PSODA_FN psoda_mask matrix_factor(const solver_arrays *a, psoda_real shift)
{
    pivot_watch watch = {0, PSODA_ZERO_SIZE, PSODA_ZERO_SIZE, PSODA_NO_LANES};
    for (int r = 0; r < PSODA_STATES; r++) {
        const int diagonal = sparse_diagonals[r];
        PSODA_M(diagonal) = begin_row(&watch, diagonal, PSODA_M(diagonal), shift);
        spread_slots(a, sparse_row_starts[r], sparse_row_starts[r + 1], false);
        for (int left = sparse_row_starts[r]; left < diagonal; left++)
            eliminate_slot(a, left, &watch);
        const psoda_real pivot = PSODA_SPREAD(diagonal);
        watch.peak = psoda_size_max(watch.peak, pivot);
        spread_slots(a, diagonal + 1, sparse_row_starts[r + 1], true);
        PSODA_M(diagonal) = end_row(&watch, pivot);
    }
    return watch.bad;
}

/* f at the diagonal's state, less the products over the slots from begin up to end. */
PSODA_FN psoda_real substitute(const solver_arrays *a, int diagonal, int begin, int end)
{
    psoda_real value = PSODA_AT(a, f, sparse_columns[diagonal]);
    PSODA_EACH_GROUP (first, PSODA_SLOT_GROUP, begin, end) {
        psoda_real entries[PSODA_GROUP(PSODA_SLOT_GROUP)], values[PSODA_GROUP(PSODA_SLOT_GROUP)];
        PSODA_EACH_SLOT (g, slot, first, end) {
            entries[g] = PSODA_M(slot);
            /* cppcheck-suppress arrayIndexOutOfBounds ; the last row has begin equal to end */
            values[g] = PSODA_AT(a, f, sparse_columns[slot]);
        }
        PSODA_EACH_SLOT (g, slot, first, end)
            value = slot == first + g ? psoda_fma(-entries[g], values[g], value) : value;
    }
    return value;
}

PSODA_FN void matrix_solve(const solver_arrays *a)
{
    for (int r = 0; r < PSODA_STATES; r++) {
        const int diagonal = sparse_diagonals[r];
        PSODA_AT(a, f, sparse_columns[diagonal]) =
            substitute(a, diagonal, sparse_row_starts[r], diagonal);
    }
    for (int r = PSODA_STATES - 1; r >= 0; r--) {
        const int diagonal = sparse_diagonals[r];
        const psoda_real inverse = PSODA_M(diagonal);
        PSODA_AT(a, f, sparse_columns[diagonal]) =
            substitute(a, diagonal, diagonal + 1, sparse_row_starts[r + 1]) * inverse;
    }
}

PSODA_FN psoda_real matrix_norm(const solver_arrays *a)
{
    psoda_size norm = PSODA_ZERO_SIZE;
    for (int r = 0; r < PSODA_STATES; r++) {
        psoda_real sum = psoda_broadcast(0.0);
        const int end = sparse_row_starts[r + 1];
        PSODA_EACH_GROUP (first, PSODA_SLOT_GROUP, sparse_row_starts[r], end) {
            PSODA_EACH_SLOT (g, slot, first, end) {
                const psoda_real more = add_weighted(a, sum, slot, sparse_columns[slot]);
                sum = slot == first + g ? more : sum;
            }
        }
        norm = psoda_size_max(norm, sum * PSODA_AT(a, weight, sparse_columns[sparse_diagonals[r]]));
    }
    return psoda_size_value(norm);
}

#endif

#if PSODA_IS_OPAQUE
PSODA_TABLE unsigned char sparse_in_pattern[] = {PSODA_SPARSE_IN_PATTERN};

/* Runs the statement with slot and j set, for each entry of row i that may be nonzero. */
#define PSODA_EACH_IN_ROW(a, i, statement)                             \
    for (int slot = sparse_row_starts[sparse_pivot_rows[i]];           \
         slot < sparse_row_starts[sparse_pivot_rows[i] + 1]; slot++) { \
        const int j = sparse_columns[slot];                            \
        if (sparse_in_pattern[slot]) {                                 \
            statement;                                                 \
        }                                                              \
    }
#endif

#if PSODA_JACOBIAN == PSODA_DIFFERENCES
PSODA_TABLE int sparse_colours[] = {PSODA_SPARSE_COLOURS};

PSODA_FN int matrix_colour(const solver_arrays *a, int j)
{
    (void)a;
    return sparse_colours[j];
}

PSODA_FN int matrix_find_colour(const solver_arrays *a, int i, int colour, int *found)
{
    int column = -1;
    PSODA_EACH_IN_ROW(
        a, i, if (matrix_colour(a, j) == colour) {
            column = j;
            *found = slot;
        })
    return column;
}
#endif
