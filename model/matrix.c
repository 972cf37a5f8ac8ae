#include "model/matrix.h"

#include <math.h>

enum {
    MOST_UNROLLED_UPDATES = 2500,
    MOST_UNROLLED_SLOTS = 1000,
    MOST_STATES_IN_BLOCKS = 128,
    MOST_SLOTS_IN_BLOCKS = 6000,
    MOST_SPARSE_UPDATES = 500000000,
    MOST_SPARSE_SLOTS = 2000000,
    PIVOT_COST = 4 /* a reciprocal */
};

/* A rolled sparse LU reads an index for each operation, so it must save this factor. */
static const double sparse_overhead = 1.5;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

psoda_matrix_plan psoda_plan_band(int n, int lower, int upper)
{
    lower = smaller(lower, n - 1);
    upper = smaller(upper, n - 1);
    /* Row exchanges widen U by the lower bandwidth. */
    const bool is_band = 2 * lower + upper + 1 < n;
    psoda_matrix_plan plan = {.lower = lower, .upper = upper};
    psoda_matrix_form form = {.kind = is_band ? PSODA_MATRIX_BAND : PSODA_MATRIX_DENSE,
                              .groups = is_band ? lower + upper + 1 : n};
    for (int rest = 0; rest < n; rest++) {
        const double below = is_band ? smaller(rest, lower) : rest;
        const double right = is_band ? smaller(rest, lower + upper) : rest;
        form.factor_cost += below * (2.0 * right + 2.0) + PIVOT_COST;
        form.solve_cost += 2.0 * (below + right) + 1.0;
        plan.nonzeros += (size_t)(smaller(rest, lower) + smaller(rest, upper) + 1);
    }
    plan.best = plan.pivoted = form;
    return plan;
}

static psoda_matrix_plan plan_enclosing_band(const psoda_pattern *pattern)
{
    int lower = 0;
    int upper = 0;
    for (int row = 0; row < pattern->n; row++) {
        for (int k = pattern->starts[row]; k < pattern->starts[row + 1]; k++) {
            const int offset = pattern->columns[k] - row;
            lower = -offset > lower ? -offset : lower;
            upper = offset > upper ? offset : upper;
        }
    }
    return psoda_plan_band(pattern->n, lower, upper);
}

static psoda_matrix_form sparse_form(const psoda_sparse_lu *lu)
{
    psoda_matrix_form form = {.kind = PSODA_MATRIX_SPARSE,
                              .groups = lu->n,
                              .factor_cost = 2.0 * lu->updates,
                              .solve_cost = 2.0 * lu->n_slots - lu->n};
    for (int r = 0; r < lu->n; r++)
        form.factor_cost += lu->diagonals[r] - lu->row_starts[r] + PIVOT_COST;
    return form;
}

static double step_cost(const psoda_matrix_form *form)
{
    return form->factor_cost + form->solve_cost;
}

psoda_matrix_plan psoda_plan_pattern(psoda_arena *arena, const psoda_pattern *pattern,
                                     bool with_colours)
{
    psoda_matrix_plan plan = plan_enclosing_band(pattern);
    plan.nonzeros = (size_t)pattern->starts[pattern->n];
    const double worthwhile = step_cost(&plan.pivoted) / sparse_overhead;
    const double most_updates =
        fmin(fmax(worthwhile / 2.0, MOST_UNROLLED_UPDATES), MOST_SPARSE_UPDATES);
    if (!psoda_plan_lu(arena, pattern, most_updates, MOST_SPARSE_SLOTS, &plan.lu))
        return plan;
    const psoda_matrix_form sparse = sparse_form(&plan.lu);
    plan.unrolled =
        plan.lu.updates <= MOST_UNROLLED_UPDATES && plan.lu.n_slots <= MOST_UNROLLED_SLOTS;
    if (!plan.unrolled && step_cost(&sparse) > worthwhile)
        return plan;
    plan.best = sparse;
    plan.in_blocks = !plan.unrolled && pattern->n <= MOST_STATES_IN_BLOCKS &&
                     plan.lu.n_slots <= MOST_SLOTS_IN_BLOCKS;
    if (with_colours) {
        plan.colours = psoda_keep(PSODA_NEW(arena, int, pattern->n));
        plan.best.groups = psoda_colour_columns(arena, pattern, plan.colours);
    }
    return plan;
}
