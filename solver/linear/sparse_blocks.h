/* Per model: the sparse LU of a matrix with some tens of states.
 *
 * What pivot k does is the same for every row below it. So a loop takes a block of rows into
 * registers, and straight-line code applies each pivot that they need. The code is as long as U,
 * and each load from U serves the whole block. Rows and columns are numbered in pivot order. */

#define PSODA_BLOCK_ROWS (!PSODA_GPU || PSODA_STATES <= 28 ? 4 : PSODA_STATES <= 56 ? 2 : 1)
#define PSODA_MASK_WORDS ((PSODA_STATES + PSODA_SPARSE_MASK_BITS - 1) / PSODA_SPARSE_MASK_BITS)
#define PSODA_MASK_HAS(mask, k) \
    ((mask)[(k) / PSODA_SPARSE_MASK_BITS] >> (k) % PSODA_SPARSE_MASK_BITS & 1)

/* For each row, the columns that it has. */
PSODA_TABLE int sparse_masks[] = {PSODA_SPARSE_MASKS};
/* For each slot of L, the slot across the diagonal from it, or 0. */
PSODA_TABLE short sparse_mirrors[] = {PSODA_SPARSE_MIRRORS};

typedef struct {
    int mask[PSODA_MASK_WORDS]; /* empty once the row is done */
    int slot;                   /* the next one to load, or of L to store */
    psoda_size peak;            /* of the terms that its diagonal has received */
} block_row;

PSODA_FN void start_block_row(block_row *row, int r)
{
    PSODA_UNROLL
    for (int word = 0; word < PSODA_MASK_WORDS; word++)
        row->mask[word] = r < PSODA_STATES ? sparse_masks[r * PSODA_MASK_WORDS + word] : 0;
    row->slot = sparse_row_starts[psoda_min_int(r, PSODA_STATES)];
    row->peak = PSODA_ZERO_SIZE;
}

PSODA_FN void load_block(const psoda_real *matrix, int first, block_row *rows,
                         psoda_real (*block)[PSODA_BLOCK_ROWS])
{
    PSODA_UNROLL
    for (int b = 0; b < PSODA_BLOCK_ROWS; b++) {
        start_block_row(&rows[b], first + b);
        int slot = rows[b].slot;
        PSODA_UNROLL
        for (int k = 0; k < PSODA_STATES; k++) {
            const int has = PSODA_MASK_HAS(rows[b].mask, k);
            block[k][b] = has ? PSODA_J(matrix, slot) : psoda_broadcast(0.0);
            slot += has;
        }
    }
}

/* Turns a row's diagonal into the reciprocal of its pivot. */
PSODA_FN void finish_block_row(pivot_watch *watch, block_row *row, psoda_real *diagonal,
                               psoda_real pivot, psoda_real shift)
{
    begin_row(watch, row->slot, *diagonal, shift);
    watch->peak = row->peak;
    *diagonal = end_row(watch, pivot - shift);
    PSODA_UNROLL
    for (int word = 0; word < PSODA_MASK_WORDS; word++)
        row->mask[word] = 0;
}

PSODA_FN bool block_needs_pivot(const block_row *rows, int k)
{
    int needed = 0;
    PSODA_UNROLL
    for (int b = 0; b < PSODA_BLOCK_ROWS; b++)
        needed |= PSODA_MASK_HAS(rows[b].mask, k);
    return needed;
}

/* Turns the block's entries in column k into multipliers, and stores those that L has. */
PSODA_FN void take_multipliers(psoda_real *matrix, block_row *rows, psoda_real *entries, int k,
                               psoda_real inverse_pivot)
{
    PSODA_UNROLL
    for (int b = 0; b < PSODA_BLOCK_ROWS; b++)
        entries[b] *= inverse_pivot;
    PSODA_UNROLL
    for (int b = 0; b < PSODA_BLOCK_ROWS; b++) {
        if (!PSODA_MASK_HAS(rows[b].mask, k))
            continue;
        const int mirror = sparse_mirrors[rows[b].slot];
        if (mirror)
            rows[b].peak = psoda_size_max(rows[b].peak, entries[b] * PSODA_J(matrix, mirror));
        PSODA_J(matrix, rows[b].slot++) = entries[b];
    }
}

PSODA_FN void update_block(psoda_real *entries, const psoda_real *multipliers, psoda_real above)
{
    PSODA_UNROLL
    for (int b = 0; b < PSODA_BLOCK_ROWS; b++)
        subtract_product(&entries[b], multipliers[b], above);
}

#define PSODA_STORE_UPPER(k, j, slot) PSODA_J(matrix, slot) = block[j][(k) % PSODA_BLOCK_ROWS];
#define PSODA_UPDATE_BLOCK(k, j, slot) update_block(block[j], block[k], PSODA_J(matrix, slot));
#define PSODA_PIVOT_STEP(k, diagonal, stores, updates)                                      \
    if (first == (k) - (k) % PSODA_BLOCK_ROWS) {                                            \
        finish_block_row(&watch, &rows[(k) % PSODA_BLOCK_ROWS], &PSODA_J(matrix, diagonal), \
                         block[k][(k) % PSODA_BLOCK_ROWS], shift);                          \
        stores                                                                              \
    }                                                                                       \
    if (block_needs_pivot(rows, k)) {                                                       \
        const psoda_real inverse_pivot = PSODA_J(matrix, diagonal);                         \
        take_multipliers(matrix, rows, block[k], k, inverse_pivot);                         \
        updates                                                                             \
    }

PSODA_CALLED_FN psoda_mask factor_in_blocks(psoda_real *matrix, psoda_real shift)
{
    pivot_watch watch = {0, PSODA_ZERO_SIZE, PSODA_ZERO_SIZE, PSODA_NO_LANES};
    PSODA_ROLLED
    for (int first = 0; first < PSODA_STATES; first += PSODA_BLOCK_ROWS) {
        block_row rows[PSODA_BLOCK_ROWS];
        psoda_real block[PSODA_STATES][PSODA_BLOCK_ROWS];
        load_block(matrix, first, rows, block);
        PSODA_SPARSE_PIVOTS(PSODA_PIVOT_STEP, PSODA_STORE_UPPER, PSODA_UPDATE_BLOCK)
    }
    return watch.bad;
}

#define PSODA_SUBTRACT_HELD(row, slot, column) \
    subtract_product(&x[row], PSODA_J(matrix, slot), x[column]);
#define PSODA_SCALE_HELD(row, slot) x[row] *= PSODA_J(matrix, slot);

PSODA_CALLED_FN void solve_in_registers(const psoda_real *matrix, psoda_real *f)
{
    psoda_real x[PSODA_STATES];
    PSODA_UNROLL
    for (int i = 0; i < PSODA_STATES; i++)
        x[i] = PSODA_Y(f, i);
    PSODA_SPARSE_SOLVE(PSODA_SUBTRACT_HELD, PSODA_SCALE_HELD)
    PSODA_UNROLL
    for (int i = 0; i < PSODA_STATES; i++)
        PSODA_Y(f, i) = x[i];
}

#define PSODA_HELD_ENTRY(slot, column) \
    sum = psoda_fma(psoda_abs(PSODA_J(matrix, slot)), scales[column], sum);
#define PSODA_HELD_ROW(row, diagonal)                                      \
    norm = psoda_size_max(norm, sum * weight[(row)*PSODA_STRIDE(weight)]); \
    sum = psoda_broadcast(0.0);

PSODA_CALLED_FN psoda_real norm_in_registers(const psoda_real *matrix, const psoda_real *weight)
{
    psoda_real scales[PSODA_STATES];
    PSODA_UNROLL
    for (int i = 0; i < PSODA_STATES; i++)
        scales[i] = psoda_rough_reciprocal(weight[i * PSODA_STRIDE(weight)]);
    psoda_size norm = PSODA_ZERO_SIZE;
    psoda_real sum = psoda_broadcast(0.0);
    PSODA_SPARSE_NONZEROS(PSODA_HELD_ENTRY, PSODA_HELD_ROW)
    (void)sum;
    return psoda_size_value(norm);
}

PSODA_FN psoda_mask matrix_factor(const solver_arrays *a, psoda_real shift)
{
    return factor_in_blocks(a->matrix, shift);
}

PSODA_FN void matrix_solve(const solver_arrays *a)
{
    solve_in_registers(a->matrix, a->f);
}

PSODA_FN psoda_real matrix_norm(const solver_arrays *a)
{
    return norm_in_registers(a->matrix, a->weight);
}
