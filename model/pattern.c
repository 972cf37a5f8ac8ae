#include "model/pattern.h"

#include <stdlib.h>

/* A stable counting sort into rows, with rows and columns exchanged. */
static psoda_pattern transposed_from(psoda_arena *arena, int n, const psoda_entry *entries,
                                     int count)
{
    /* starts is one place late while it serves as the cursors. */
    const psoda_pattern made = {n, PSODA_NEW(arena, int, n + 2), PSODA_NEW(arena, int, count)};
    for (int k = 0; k < count; k++)
        made.starts[entries[k].column + 2]++;
    for (int i = 2; i <= n; i++)
        made.starts[i] += made.starts[i - 1];
    for (int k = 0; k < count; k++)
        made.columns[made.starts[entries[k].column + 1]++] = entries[k].row;
    return made;
}

/* Also sorts each row, and drops repeats. */
static psoda_pattern transpose(psoda_arena *arena, const psoda_pattern *pattern)
{
    const int n = pattern->n;
    psoda_entry *entries = PSODA_NEW(arena, psoda_entry, pattern->starts[n]);
    int *seen_before = PSODA_NEW(arena, int, n); /* the row after the last that had this column */
    int count = 0;
    for (int row = 0; row < n; row++) {
        for (int k = pattern->starts[row]; k < pattern->starts[row + 1]; k++) {
            const int column = pattern->columns[k];
            if (seen_before[column] <= row)
                entries[count++] = (psoda_entry){row, column};
            seen_before[column] = row + 1;
        }
    }
    return transposed_from(arena, n, entries, count);
}

psoda_pattern psoda_pattern_of(psoda_arena *arena, int n, const psoda_entry *entries, int count)
{
    const psoda_pattern by_column = transposed_from(arena, n, entries, count);
    return transpose(arena, &by_column);
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

bool psoda_pattern_has(const psoda_pattern *pattern, int row, int column)
{
    const int start = pattern->starts[row];
    return bsearch(&column, pattern->columns + start, (size_t)(pattern->starts[row + 1] - start),
                   sizeof column, compare_ints) != NULL;
}

/* Colouring looks at each pair of entries in a row. Rows that are long enough to make that slow
 * need many colours in any case. */
static bool is_worth_colouring(const psoda_pattern *pattern)
{
    const double most_pairs = 2e9;
    double pairs = 0.0;
    for (int row = 0; row < pattern->n; row++) {
        const double length = pattern->starts[row + 1] - pattern->starts[row];
        pairs += length * length / 2.0;
    }
    return pairs <= most_pairs;
}

int psoda_colour_columns(psoda_arena *arena, const psoda_pattern *pattern, int *colours)
{
    if (!is_worth_colouring(pattern)) {
        for (int column = 0; column < pattern->n; column++)
            colours[column] = column;
        return pattern->n;
    }
    const psoda_pattern by_column = transpose(arena, pattern);
    int *barred_for = PSODA_NEW(arena, int, pattern->n + 1); /* for each colour, a column plus 1 */
    int count = 0;
    for (int column = 0; column < pattern->n; column++) {
        for (int at = by_column.starts[column]; at < by_column.starts[column + 1]; at++) {
            const int *other = &pattern->columns[pattern->starts[by_column.columns[at]]];
            for (; *other < column; other++)
                barred_for[colours[*other]] = column + 1;
        }
        int colour = 0;
        while (barred_for[colour] == column + 1)
            colour++;
        colours[column] = colour;
        if (colour == count)
            count++;
    }
    return count;
}
