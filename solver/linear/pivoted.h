/* Per model: LU with partial pivoting, for dense and band matrices. One system at a time.
 *
 * The factorisation is left-looking: each column in turn receives all earlier eliminations, as a
 * right-hand side would. That stores each entry once, and lets a dense column sit in registers.
 * Diagonal slots end up holding the reciprocals of the pivots. */

#define PSODA_ENTRY(a, i, j) PSODA_AT(a, matrix, PSODA_SLOT_IN(PSODA_N(a), i, j))

#if PSODA_UNROLLED
#define PSODA_UNROLL_SOLVE PSODA_UNROLL
#else
#define PSODA_UNROLL_SOLVE PSODA_ROLLED
#endif

/* A vector in registers can only be indexed by constants. */
typedef struct {
    double *values;
    int stride;
    bool in_registers;
} lu_vector;

#define PSODA_ELEMENT(vector, i) (vector).values[(i) * (vector).stride]

PSODA_FN int last_row_below(const solver_arrays *a, int j)
{
    return psoda_min_int(j + PSODA_BELOW(PSODA_N(a)), PSODA_N(a) - 1);
}

PSODA_FN int first_row_above(const solver_arrays *a, int j)
{
    (void)a;
    if (PSODA_MATRIX == PSODA_DENSE)
        return 0;
    return psoda_max_int(j - PSODA_ABOVE(PSODA_N(a)) - PSODA_BELOW(PSODA_N(a)), 0);
}

/* Exchanges elements k and row, where k <= row <= last. */
PSODA_FN void exchange_rows(lu_vector b, int k, int row, int last)
{
    if (row == k)
        return;
    const double top = PSODA_ELEMENT(b, k);
    if (!b.in_registers) {
        PSODA_ELEMENT(b, k) = PSODA_ELEMENT(b, row);
        PSODA_ELEMENT(b, row) = top;
        return;
    }
    double found = top;
    PSODA_UNROLL_SOLVE
    for (int i = k + 1; i <= last; i++) {
        const double value = PSODA_ELEMENT(b, i);
        found = i == row ? value : found;
        PSODA_ELEMENT(b, i) = i == row ? top : value;
    }
    PSODA_ELEMENT(b, k) = found;
}

/* b[i] -= b[k] * matrix(i, k), for i from first to last. */
PSODA_FN void subtract_column(const solver_arrays *a, lu_vector b, int k, int first, int last)
{
    const double factor = -PSODA_ELEMENT(b, k);
#if PSODA_GPU
    /* Loads go out in groups, since the compiler cannot move one past a store that may alias. */
    enum { GROUP = PSODA_MATRIX == PSODA_BAND || PSODA_STATES == 0 ? 4 : 8 };
    for (; !b.in_registers && first <= last; first += GROUP) {
        double results[GROUP];
        PSODA_UNROLL
        for (int d = 0; d < GROUP; d++)
            if (first + d <= last)
                results[d] = fma(factor, PSODA_ENTRY(a, first + d, k), PSODA_ELEMENT(b, first + d));
        PSODA_UNROLL
        for (int d = 0; d < GROUP; d++)
            if (first + d <= last)
                PSODA_ELEMENT(b, first + d) = results[d];
    }
    if (!b.in_registers)
        return;
#endif
    PSODA_UNROLL_SOLVE
    for (int i = first; i <= last; i++)
        PSODA_ELEMENT(b, i) = psoda_fma(factor, PSODA_ENTRY(a, i, k), PSODA_ELEMENT(b, i));
}

/* Applies step k of the elimination to b. */
PSODA_FN void eliminate(const solver_arrays *a, lu_vector b, int k)
{
    const int last = last_row_below(a, k);
    exchange_rows(b, k, (int)psoda_to_bits(PSODA_AT(a, pivots, k)), last);
    subtract_column(a, b, k, k + 1, last);
}

/* Finishes column j in place: brings up the largest entry, and turns the rest into multipliers. */
PSODA_FN void choose_pivot(const solver_arrays *a, int j)
{
    const lu_vector column = {&PSODA_ENTRY(a, 0, j), PSODA_STRIDE(matrix), PSODA_UNROLLED_MATRIX};
    const int last = last_row_below(a, j);
    int row = j;
    double pivot = PSODA_ELEMENT(column, j);
    for (int i = j + 1; i <= last; i++) {
        const double value = PSODA_ELEMENT(column, i);
        row = fabs(value) > fabs(pivot) ? i : row;
        pivot = fabs(value) > fabs(pivot) ? value : pivot;
    }
    PSODA_AT(a, pivots, j) = psoda_from_bits(row);
    exchange_rows(column, j, row, last);
    const double inverse = psoda_reciprocal(pivot);
    PSODA_ELEMENT(column, j) = inverse;
    for (int i = j + 1; i <= last; i++)
        PSODA_ELEMENT(column, i) *= inverse;
}

/* Applies eliminations 0 to j - 1 to column j. */
PSODA_FN void update_column(const solver_arrays *a, int j)
{
#if PSODA_COLUMN_IN_REGISTERS
    const lu_vector column = {a->column, PSODA_STRIDE(column), true};
    PSODA_EACH_STATE (i, a)
        PSODA_ELEMENT(column, i) = PSODA_ENTRY(a, i, j);
    PSODA_EACH_STATE (k, a)
        if (k < j)
            eliminate(a, column, k);
    PSODA_EACH_STATE (i, a)
        PSODA_ENTRY(a, i, j) = PSODA_ELEMENT(column, i);
#else
    const lu_vector column = {&PSODA_ENTRY(a, 0, j), PSODA_STRIDE(matrix), false};
    for (int k = first_row_above(a, j); k < j; k++)
        eliminate(a, column, k);
#endif
}

/* Replaces J by the factors of J - shift I. Pivoting leaves no bad pivots to report; a singular
 * matrix gives solutions that are not finite. */
PSODA_FN bool matrix_factor(const solver_arrays *a, double shift)
{
    PSODA_UNROLL_MATRIX
    for (int j = 0; j < PSODA_N(a); j++) {
        PSODA_ENTRY(a, j, j) -= shift;
        update_column(a, j);
        choose_pivot(a, j);
    }
    return false;
}

/* Solves in place on f. */
PSODA_FN void matrix_solve(const solver_arrays *a)
{
    const lu_vector b = {a->f, PSODA_STRIDE(f), PSODA_UNROLLED};
    PSODA_UNROLL_SOLVE
    for (int k = 0; k < PSODA_N(a) - 1; k++)
        eliminate(a, b, k);
    PSODA_UNROLL_SOLVE
    for (int k = PSODA_N(a) - 1; k >= 0; k--) {
        PSODA_ELEMENT(b, k) *= PSODA_ENTRY(a, k, k);
        subtract_column(a, b, k, first_row_above(a, k), k - 1);
    }
}

/* Runs the statement with slot and j set, for each entry of row i that may be nonzero. */
#define PSODA_EACH_IN_ROW(a, i, statement)                                         \
    for (int j = psoda_max_int((i)-PSODA_BELOW(PSODA_N(a)), 0);                    \
         j <= psoda_min_int((i) + PSODA_ABOVE(PSODA_N(a)), PSODA_N(a) - 1); j++) { \
        const int slot = PSODA_SLOT_IN(PSODA_N(a), i, j);                          \
        statement;                                                                 \
    }

/* The norm of the unfactored matrix that the weighted max norm induces. */
PSODA_FN double matrix_norm(const solver_arrays *a)
{
    psoda_size norm = PSODA_ZERO_SIZE;
    PSODA_UNROLL_MATRIX
    for (int i = 0; i < PSODA_N(a); i++) {
        double sum = 0.0;
        PSODA_UNROLL_STATES
        PSODA_EACH_IN_ROW(a, i,
                          sum = psoda_fma(fabs(PSODA_AT(a, matrix, slot)),
                                          psoda_rough_reciprocal(PSODA_AT(a, weight, j)), sum))
        norm = psoda_size_max(norm, sum * PSODA_AT(a, weight, i));
    }
    return psoda_size_value(norm);
}

/* Columns of one colour share no row, so one evaluation of the model differences them all. */
PSODA_FN int matrix_colour(const solver_arrays *a, int j)
{
    (void)a;
    return PSODA_MATRIX == PSODA_DENSE ? j : j % PSODA_COLOURS(PSODA_N(a));
}

/* The column of that colour which row i may depend on, and its slot; or -1. */
PSODA_FN int matrix_find_colour(const solver_arrays *a, int i, int colour, int *slot)
{
    int j = colour;
    if (PSODA_MATRIX == PSODA_BAND) {
        const int colours = PSODA_COLOURS(PSODA_N(a));
        const int last = i + PSODA_ABOVE(PSODA_N(a));
        j = last - (last - colour + colours) % colours;
        if (j < 0 || j >= PSODA_N(a))
            return -1;
    }
    *slot = PSODA_SLOT_IN(PSODA_N(a), i, j);
    return j;
}
