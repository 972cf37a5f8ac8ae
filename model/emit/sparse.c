#include "model/emit/sparse.h"

#define NEXT_LINE " \\\n   "

enum { MASK_BITS = 31 }; /* of an int */

static void print_list(psoda_text *text, const char *name, const int *items, int count)
{
    psoda_print(text, "#define PSODA_SPARSE_%s ", name);
    psoda_print_ints(text, items, count);
    psoda_print(text, "\n");
}

static int state_of(const psoda_sparse_lu *lu, int r)
{
    return lu->columns[lu->diagonals[r]];
}

static void print_nonzeros(psoda_text *text, const psoda_sparse_lu *lu)
{
    psoda_print(text, "#define PSODA_SPARSE_NONZEROS(ENTRY, ROW_END)");
    for (int r = 0; r < lu->n; r++) {
        psoda_print(text, NEXT_LINE);
        for (int slot = lu->row_starts[r]; slot < lu->row_starts[r + 1]; slot++) {
            if (lu->in_pattern[slot])
                psoda_print(text, " ENTRY(%d, %d)", slot, lu->columns[slot]);
        }
        psoda_print(text, " ROW_END(%d, %d)", state_of(lu, r), lu->diagonals[r]);
    }
    psoda_print(text, "\n");
}

static void print_factor(psoda_text *text, const psoda_sparse_lu *lu)
{
    psoda_print(text, "#define PSODA_SPARSE_FACTOR(SHIFT, MULTIPLIER, UPDATE, PIVOT)");
    for (int r = 0; r < lu->n; r++) {
        psoda_print(text, NEXT_LINE " SHIFT(%d)", lu->diagonals[r]);
        for (int left = lu->row_starts[r]; left < lu->diagonals[r]; left++) {
            const int k = lu->pivot_rows[lu->columns[left]];
            psoda_print(text, NEXT_LINE " MULTIPLIER(%d, %d)", left, lu->diagonals[k]);
            for (int above = lu->diagonals[k] + 1; above < lu->row_starts[k + 1]; above++)
                psoda_print(text, " UPDATE(%d, %d, %d)",
                            psoda_lu_slot(lu, state_of(lu, r), lu->columns[above]), left, above);
        }
        psoda_print(text, " PIVOT(%d)", lu->diagonals[r]);
    }
    psoda_print(text, "\n");
}

static void print_subtract(psoda_text *text, const psoda_sparse_lu *lu, int r, int slot)
{
    psoda_print(text, " SUBTRACT(%d, %d, %d)", state_of(lu, r), slot, lu->columns[slot]);
}

static void print_solve(psoda_text *text, const psoda_sparse_lu *lu)
{
    psoda_print(text, "#define PSODA_SPARSE_SOLVE(SUBTRACT, SCALE)");
    for (int r = 0; r < lu->n; r++) {
        if (lu->row_starts[r] < lu->diagonals[r])
            psoda_print(text, NEXT_LINE);
        for (int slot = lu->row_starts[r]; slot < lu->diagonals[r]; slot++)
            print_subtract(text, lu, r, slot);
    }
    for (int r = lu->n - 1; r >= 0; r--) {
        psoda_print(text, NEXT_LINE);
        for (int slot = lu->row_starts[r + 1] - 1; slot > lu->diagonals[r]; slot--)
            print_subtract(text, lu, r, slot);
        psoda_print(text, " SCALE(%d, %d)", state_of(lu, r), lu->diagonals[r]);
    }
    psoda_print(text, "\n");
}

static void print_upper(psoda_text *text, const psoda_sparse_lu *lu, int k, const char *macro)
{
    psoda_print(text, "," NEXT_LINE);
    for (int slot = lu->diagonals[k] + 1; slot < lu->row_starts[k + 1]; slot++)
        psoda_print(text, " %s(%d, %d, %d)", macro, k, lu->pivot_rows[lu->columns[slot]], slot);
}

static void print_pivots(psoda_text *text, const psoda_sparse_lu *lu)
{
    psoda_print(text, "#define PSODA_SPARSE_PIVOTS(STEP, STORE, UPDATE)");
    for (int k = 0; k < lu->n; k++) {
        psoda_print(text, NEXT_LINE " STEP(%d, %d", k, lu->diagonals[k]);
        print_upper(text, lu, k, "STORE");
        print_upper(text, lu, k, "UPDATE");
        psoda_print(text, ")");
    }
    psoda_print(text, "\n");
}

static void print_block_tables(psoda_text *text, const psoda_sparse_lu *lu)
{
    const int words = (lu->n + MASK_BITS - 1) / MASK_BITS;
    int *masks = PSODA_NEW(text->arena, int, lu->n *words);
    int *mirrors = PSODA_NEW(text->arena, int, lu->n_slots);
    for (int r = 0; r < lu->n; r++) {
        for (int slot = lu->row_starts[r]; slot < lu->row_starts[r + 1]; slot++) {
            const int k = lu->pivot_rows[lu->columns[slot]];
            masks[r * words + k / MASK_BITS] |= 1 << k % MASK_BITS;
            if (k > r || !(masks[k * words + r / MASK_BITS] >> r % MASK_BITS & 1))
                continue;
            mirrors[slot] = psoda_lu_slot(lu, lu->columns[slot], state_of(lu, r));
        }
    }
    psoda_print(text, "#define PSODA_SPARSE_MASK_BITS %d\n", MASK_BITS);
    print_list(text, "MASKS", masks, lu->n * words);
    print_list(text, "MIRRORS", mirrors, lu->n_slots);
}

void psoda_emit_sparse(psoda_text *text, const psoda_matrix_plan *plan,
                       psoda_jacobian_kind jacobian)
{
    const psoda_sparse_lu *lu = &plan->lu;
    psoda_print(text, "#define PSODA_SPARSE_SLOTS %d\n", lu->n_slots);
    print_list(text, "ROW_STARTS", lu->row_starts, lu->n + 1);
    print_list(text, "DIAGONALS", lu->diagonals, lu->n);
    print_list(text, "COLUMNS", lu->columns, lu->n_slots);
    print_list(text, "PIVOT_ROWS", lu->pivot_rows, lu->n);
    if (jacobian == PSODA_JACOBIAN_DIFFERENCES) {
        psoda_print(text, "#define PSODA_SPARSE_COLOUR_COUNT %d\n", plan->best.groups);
        print_list(text, "COLOURS", plan->colours, lu->n);
    }
    if (jacobian != PSODA_JACOBIAN_EXACT)
        print_list(text, "IN_PATTERN", lu->in_pattern, lu->n_slots);
    if (plan->unrolled)
        print_factor(text, lu);
    if (plan->in_blocks) {
        print_pivots(text, lu);
        print_block_tables(text, lu);
    }
    if (plan->unrolled || plan->in_blocks) {
        print_nonzeros(text, lu);
        print_solve(text, lu);
    }
}
