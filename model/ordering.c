/* Markowitz's rule on the diagonal: the next pivot is the one whose elimination takes the fewest
 * updates. It follows the unsymmetric pattern, which in kinetics fills much less than A + A'. */
#include "model/ordering.h"

#include <limits.h>

/* A row or a column. */
typedef struct {
    psoda_ints entries; /* all that it has ever had */
    int active;         /* those off the diagonal that are not yet eliminated */
} line;

typedef struct {
    psoda_arena *arena;
    int n, n_slots;
    line *rows, *columns;
    unsigned char *present; /* n by n bits; pages that stay zero are never touched */
    bool *eliminated;
    int *winners; /* a tournament: state i enters at n + i, and the next pivot wins at 1 */
} elimination;

static long long price(const elimination *matrix, int i)
{
    if (matrix->eliminated[i])
        return LLONG_MAX;
    return (long long)matrix->rows[i].active * matrix->columns[i].active;
}

static void play(elimination *matrix, size_t match)
{
    const int a = matrix->winners[2 * match];
    const int b = matrix->winners[2 * match + 1];
    const bool tied = price(matrix, a) == price(matrix, b);
    matrix->winners[match] = (tied ? a < b : price(matrix, a) < price(matrix, b)) ? a : b;
}

static void replay(elimination *matrix, int state)
{
    for (size_t match = (size_t)(matrix->n + state) / 2; match > 0; match /= 2)
        play(matrix, match);
}

static void insert(elimination *matrix, int row, int column)
{
    const size_t bit = (size_t)row * (size_t)matrix->n + (size_t)column;
    const unsigned char mask = 1U << (bit % CHAR_BIT);
    if (matrix->present[bit / CHAR_BIT] & mask)
        return;
    matrix->present[bit / CHAR_BIT] |= mask;
    matrix->n_slots++;
    PSODA_PUSH(matrix->arena, matrix->rows[row].entries, column);
    PSODA_PUSH(matrix->arena, matrix->columns[column].entries, row);
    matrix->rows[row].active += row != column;
    matrix->columns[column].active += row != column;
}

static elimination start_elimination(psoda_arena *arena, const psoda_pattern *pattern)
{
    const int n = pattern->n;
    elimination matrix = {.arena = arena, .n = n};
    matrix.rows = PSODA_NEW(arena, line, n);
    matrix.columns = PSODA_NEW(arena, line, n);
    matrix.present = PSODA_NEW(arena, unsigned char, (size_t)n *(size_t)n / CHAR_BIT + 1);
    matrix.eliminated = PSODA_NEW(arena, bool, n);
    matrix.winners = PSODA_NEW(arena, int, 2 * n);
    for (int row = 0; row < n; row++) {
        insert(&matrix, row, row);
        for (int k = pattern->starts[row]; k < pattern->starts[row + 1]; k++)
            insert(&matrix, row, pattern->columns[k]);
        matrix.winners[n + row] = row;
    }
    for (int match = n - 1; match > 0; match--)
        play(&matrix, (size_t)match);
    return matrix;
}

/* Lists the active entries of the pivot's line, and takes the pivot from the lines that cross it.
 */
static void detach(elimination *matrix, const line *from, line *crossing, psoda_ints *active)
{
    active->count = 0;
    for (int k = 0; k < from->entries.count; k++) {
        const int other = from->entries.items[k];
        if (!matrix->eliminated[other]) {
            PSODA_PUSH(matrix->arena, *active, other);
            crossing[other].active--;
        }
    }
}

static void eliminate(elimination *matrix, int pivot, int most_slots, psoda_ints *below,
                      psoda_ints *right)
{
    matrix->eliminated[pivot] = true;
    detach(matrix, &matrix->columns[pivot], matrix->rows, below);
    detach(matrix, &matrix->rows[pivot], matrix->columns, right);
    for (int i = 0; i < below->count && matrix->n_slots <= most_slots; i++) {
        for (int j = 0; j < right->count; j++)
            insert(matrix, below->items[i], right->items[j]);
    }
    replay(matrix, pivot);
    for (int i = 0; i < below->count; i++)
        replay(matrix, below->items[i]);
    for (int j = 0; j < right->count; j++)
        replay(matrix, right->items[j]);
}

static void number_slots(const elimination *matrix, const psoda_pattern *pattern, const int *order,
                         psoda_sparse_lu *lu)
{
    psoda_arena *arena = matrix->arena;
    const int n = matrix->n;
    lu->n = n;
    lu->n_slots = matrix->n_slots;
    lu->row_starts = psoda_keep(PSODA_NEW(arena, int, n + 1));
    lu->diagonals = psoda_keep(PSODA_NEW(arena, int, n));
    lu->pivot_rows = psoda_keep(PSODA_NEW(arena, int, n));
    lu->columns = psoda_keep(PSODA_NEW(arena, int, lu->n_slots));
    lu->in_pattern = psoda_keep(PSODA_NEW(arena, int, lu->n_slots));
    int *next_slot = PSODA_NEW(arena, int, n);
    for (int r = 0; r < n; r++) {
        lu->pivot_rows[order[r]] = r;
        next_slot[order[r]] = lu->row_starts[r];
        lu->row_starts[r + 1] = lu->row_starts[r] + matrix->rows[order[r]].entries.count;
    }
    for (int r = 0; r < n; r++) {
        const int column = order[r];
        const psoda_ints *rows = &matrix->columns[column].entries;
        lu->diagonals[r] = next_slot[column];
        for (int k = 0; k < rows->count; k++) {
            const int slot = next_slot[rows->items[k]]++;
            lu->columns[slot] = column;
            lu->in_pattern[slot] = psoda_pattern_has(pattern, rows->items[k], column);
        }
    }
}

bool psoda_plan_lu(psoda_arena *arena, const psoda_pattern *pattern, double most_updates,
                   int most_slots, psoda_sparse_lu *lu)
{
    if (pattern->starts[pattern->n] > most_slots)
        return false;
    elimination matrix = start_elimination(arena, pattern);
    int *order = PSODA_NEW(arena, int, pattern->n);
    psoda_ints below = {0};
    psoda_ints right = {0};
    lu->updates = 0.0;
    for (int r = 0; r < pattern->n; r++) {
        order[r] = matrix.winners[1];
        lu->updates += (double)price(&matrix, order[r]);
        if (lu->updates > most_updates)
            return false;
        eliminate(&matrix, order[r], most_slots, &below, &right);
        if (matrix.n_slots > most_slots)
            return false;
    }
    number_slots(&matrix, pattern, order, lu);
    return true;
}

int psoda_lu_slot(const psoda_sparse_lu *lu, int row, int column)
{
    int low = lu->row_starts[lu->pivot_rows[row]];
    int high = lu->row_starts[lu->pivot_rows[row] + 1] - 1;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (lu->pivot_rows[lu->columns[middle]] < lu->pivot_rows[column])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
