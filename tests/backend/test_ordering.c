/* Pivot orders, fill, colours and the choice of matrix. */
#include "model/matrix.h"
#include "tests/support/harness.h"

typedef bool entry_test(int row, int column, int n);

typedef struct {
    int n;
    entry_test *has;
    psoda_matrix_kind best, pivoted;
    int most_slots, most_colours;
} example;

static bool diagonal(int row, int column, int n)
{
    (void)n;
    return row == column;
}

static bool full(int row, int column, int n)
{
    return row < n && column < n;
}

static bool tridiagonal(int row, int column, int n)
{
    (void)n;
    return row - column <= 1 && column - row <= 1;
}

static bool only_upper_band(int row, int column, int n)
{
    (void)n;
    return column >= row && column - row <= 3;
}

/* Fills completely in its natural order. */
static bool arrow(int row, int column, int n)
{
    return row == 0 || column == 0 || diagonal(row, column, n);
}

static bool ring_without_diagonal(int row, int column, int n)
{
    return column == (row + 1) % n;
}

static bool grid(int row, int column, int n)
{
    const int side = (int)lround(sqrt(n));
    const int across = row % side - column % side;
    const int down = row / side - column / side;
    return across * across + down * down <= 1;
}

static bool scattered(int row, int column, int n)
{
    return (row * 7919 + column * column * 31 + row * column) % n < 3;
}

static const example examples[] = {
    {1, full, PSODA_MATRIX_SPARSE, PSODA_MATRIX_DENSE, 1, 1},
    {3, full, PSODA_MATRIX_SPARSE, PSODA_MATRIX_DENSE, 9, 3},
    {60, full, PSODA_MATRIX_DENSE, PSODA_MATRIX_DENSE, 0, 0},
    {50, diagonal, PSODA_MATRIX_SPARSE, PSODA_MATRIX_BAND, 50, 1},
    {100, tridiagonal, PSODA_MATRIX_SPARSE, PSODA_MATRIX_BAND, 298, 3},
    {2000, only_upper_band, PSODA_MATRIX_BAND, PSODA_MATRIX_BAND, 0, 0},
    {2000, arrow, PSODA_MATRIX_SPARSE, PSODA_MATRIX_DENSE, 5998, 2000},
    {40, ring_without_diagonal, PSODA_MATRIX_SPARSE, PSODA_MATRIX_DENSE, 120, 1},
    /* In its natural order this grid takes 180,000 slots. */
    {45 * 45, grid, PSODA_MATRIX_SPARSE, PSODA_MATRIX_BAND, 60000, 8},
    {211, scattered, PSODA_MATRIX_SPARSE, PSODA_MATRIX_DENSE, 211 * 211 / 4, 211},
};

/* Lists every entry twice, and backwards. */
static psoda_pattern pattern_for(psoda_arena *arena, const example *given)
{
    const int n = given->n;
    PSODA_LIST(psoda_entry) entries = {0};
    for (int k = n * n - 1; k >= 0; k--) {
        for (int copy = 0; copy < 2 && given->has(k / n, k % n, n); copy++)
            PSODA_PUSH(arena, entries, (psoda_entry){k / n, k % n});
    }
    const psoda_pattern pattern = psoda_pattern_of(arena, n, entries.items, entries.count);
    ck_assert_int_eq(pattern.starts[n], entries.count / 2);
    return pattern;
}

/* The slots are in order, and hold the pattern and every entry that elimination touches. */
static void assert_complete(const psoda_sparse_lu *lu, const example *given, size_t nonzeros)
{
    double updates = 0.0;
    for (int r = 0; r < lu->n; r++) {
        const int row = lu->columns[lu->diagonals[r]];
        bool right = lu->pivot_rows[row] == r;
        for (int slot = lu->row_starts[r]; slot < lu->row_starts[r + 1]; slot++) {
            const int k = lu->pivot_rows[lu->columns[slot]];
            right = right && psoda_lu_slot(lu, row, lu->columns[slot]) == slot &&
                    (k < r) == (slot < lu->diagonals[r]) &&
                    lu->in_pattern[slot] == given->has(row, lu->columns[slot], lu->n);
            nonzeros -= (size_t)lu->in_pattern[slot];
            for (int above = lu->diagonals[k] + 1; k < r && above < lu->row_starts[k + 1];
                 above++) {
                const int column = lu->columns[above];
                right = right && lu->columns[psoda_lu_slot(lu, row, column)] == column;
                updates++;
            }
        }
        ck_assert_msg(right, "pivot row %d is wrong", r);
    }
    ck_assert_uint_eq(nonzeros, 0);
    ck_assert(updates == lu->updates);
}

static void assert_coloured(psoda_arena *arena, const psoda_pattern *pattern,
                            const psoda_matrix_plan *plan)
{
    int *last_row = PSODA_NEW(arena, int, plan->best.groups);
    for (int row = 0; row < pattern->n; row++) {
        for (int k = pattern->starts[row]; k < pattern->starts[row + 1]; k++) {
            const int colour = plan->colours[pattern->columns[k]];
            ck_assert(colour < plan->best.groups && last_row[colour] <= row);
            last_row[colour] = row + 1;
        }
    }
}

static void check_example(psoda_arena *arena, void *data)
{
    const example *given = data;
    const psoda_pattern pattern = pattern_for(arena, given);
    const psoda_matrix_plan plan = psoda_plan_pattern(arena, &pattern, true);
    ck_assert_int_eq(plan.best.kind, given->best);
    ck_assert_int_eq(plan.pivoted.kind, given->pivoted);
    if (plan.best.kind != PSODA_MATRIX_SPARSE)
        return;
    ck_assert_int_le(plan.lu.n_slots, given->most_slots);
    ck_assert_int_le(plan.best.groups, given->most_colours);
    assert_complete(&plan.lu, given, plan.nonzeros);
    assert_coloured(arena, &pattern, &plan);
}

START_TEST(plans)
{
    psoda_arena arena = {0};
    example given = examples[_i];
    ck_assert_int_eq(psoda_arena_run(&arena, check_example, &given, NULL), PSODA_OK);
    psoda_arena_free(&arena);
}
END_TEST

START_TEST(a_band_wider_than_the_matrix_is_dense)
{
    const psoda_matrix_plan plan = psoda_plan_band(5, 2000000000, 2000000000);
    ck_assert_int_eq(plan.best.kind, PSODA_MATRIX_DENSE);
    ck_assert_uint_eq(plan.nonzeros, 25);
    ck_assert_uint_eq(psoda_plan_band(10, 1, 2).nonzeros, 10 + 9 + 9 + 8);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("ordering");
    test_add_loop(suite, plans, AUTO_GRAPH, COUNT(examples));
    test_add(suite, a_band_wider_than_the_matrix_is_dense, AUTO_GRAPH);
    return suite;
}
