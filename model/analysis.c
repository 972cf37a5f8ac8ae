#include "model/analysis.h"

#include <stdlib.h>

#include "model/derive.h"
#include "model/error.h"
#include "model/events.h"
#include "model/simplify.h"

/* Guesses for opaque models. */
enum { COST_PER_STATE = 12, COST_PER_NONZERO = 2 };

double psoda_jacobian_cost(const psoda_equations *equations, const psoda_matrix_form *form)
{
    const psoda_model_info *info = &equations->info;
    if (info->jacobian == PSODA_JACOBIAN_EXACT)
        return equations->routines[PSODA_ROUTINE_JACOBIAN].cost;
    const double entries_cost = COST_PER_NONZERO * (double)info->nonzeros;
    if (info->jacobian == PSODA_JACOBIAN_SUPPLIED)
        return info->rhs_cost + entries_cost;
    return form->groups * info->rhs_cost + entries_cost;
}

static void describe_matrix(psoda_equations *equations)
{
    const psoda_matrix_form *best = &equations->matrix.best;
    psoda_model_info *info = &equations->info;
    info->matrix = best->kind;
    info->nonzeros = equations->matrix.nonzeros;
    info->factor_cost = best->factor_cost;
    info->solve_cost = best->solve_cost;
    info->jacobian_cost = psoda_jacobian_cost(equations, best);
}

static psoda_pattern stated_pattern(psoda_arena *arena, const psoda_model_options *options)
{
    return psoda_pattern_of(arena, options->n_states, options->pattern, (int)options->n_pattern);
}

static void plan_stated_matrix(psoda_equations *equations, const psoda_model_options *options)
{
    const int n = options->n_states;
    if (options->pattern) {
        const psoda_pattern pattern = stated_pattern(&equations->arena, options);
        equations->matrix = psoda_plan_pattern(
            &equations->arena, &pattern, equations->info.jacobian == PSODA_JACOBIAN_DIFFERENCES);
    } else if (options->banded) {
        equations->matrix = psoda_plan_band(n, options->lower, options->upper);
    } else {
        equations->matrix = psoda_plan_band(n, n, n);
    }
}

void psoda_analyse_opaque(psoda_equations *equations, bool has_jacobian,
                          const psoda_model_options *options)
{
    psoda_model_info *info = &equations->info;
    info->autonomous = options->autonomous;
    info->jacobian = has_jacobian ? PSODA_JACOBIAN_SUPPLIED : PSODA_JACOBIAN_DIFFERENCES;
    info->rhs_cost = (double)COST_PER_STATE * options->n_states;
    plan_stated_matrix(equations, options);
    describe_matrix(equations);
}

/* ---- Graphs. ---- */

static bool is_autonomous(const psoda_algebra *algebra, const psoda_term *f,
                          const psoda_model_options *options)
{
    for (int i = 0; i < options->n_states; i++) {
        if (!(psoda_under(algebra, f[i]).depends & PSODA_ON_TIME))
            continue;
        if (options->autonomous)
            PSODA_ABANDON(algebra->arena, PSODA_BAD_MODEL,
                          "autonomous is set, but f[%d] depends on t; leave autonomous unset", i);
        return false;
    }
    return true;
}

/* A state that moves at a fixed rate is t under another name. Whatever is not a polynomial in it
 * can be a pulse, which a long step would miss. */
static bool reads_a_clock(const psoda_algebra *algebra, const psoda_term *f)
{
    const psoda_graph *graph = algebra->graph;
    bool *timed = PSODA_NEW(algebra->arena, bool, graph->n_nodes);
    for (int i = 1; i < graph->n_nodes; i++) {
        const psoda_node *node = &graph->nodes[i];
        if (node->op == PSODA_OP_STATE) {
            const psoda_term rate = f[(int)node->value];
            timed[i] = psoda_under(algebra, rate).depends <= PSODA_ON_PARAMS &&
                       !psoda_is_zero(algebra, rate);
        }
        for (int k = 0; k < PSODA_MAX_OPERANDS; k++)
            timed[i] = timed[i] || timed[node->operands[k]];
        if (timed[i] && !node->is_polynomial)
            return true;
    }
    return false;
}

static void check_stated_structure(psoda_arena *arena, const psoda_entry *entries, int count,
                                   const psoda_model_options *options)
{
    const psoda_pattern stated = stated_pattern(arena, options);
    for (int k = 0; k < count; k++) {
        const int row = entries[k].row;
        const int column = entries[k].column;
        if (options->banded && (row - column > options->lower || column - row > options->upper))
            PSODA_ABANDON(arena, PSODA_BAD_MODEL,
                          "f[%d] depends on y[%d], which is outside the band with lower = %d and "
                          "upper = %d; widen the band, or leave it out and it will be found",
                          row, column, options->lower, options->upper);
        if (options->pattern && !psoda_pattern_has(&stated, row, column))
            PSODA_ABANDON(arena, PSODA_BAD_MODEL,
                          "f[%d] depends on y[%d], which is not in pattern; add that entry, or "
                          "leave pattern out and it will be found",
                          row, column);
    }
}

static void plan_exact_matrix(psoda_equations *equations, const psoda_partials *partials,
                              const psoda_model_options *options)
{
    psoda_arena *arena = &equations->arena;
    psoda_entry *entries = PSODA_NEW(arena, psoda_entry, partials->count);
    int count = 0;
    for (int k = 0; k < partials->count; k++) {
        if (partials->items[k].column < options->n_states)
            entries[count++] = (psoda_entry){partials->items[k].row, partials->items[k].column};
    }
    check_stated_structure(arena, entries, count, options);
    const psoda_pattern pattern = psoda_pattern_of(arena, options->n_states, entries, count);
    equations->matrix = psoda_plan_pattern(arena, &pattern, false);
}

static int compare_by_slot(const void *a, const void *b)
{
    return ((const psoda_store *)a)->indices[2] - ((const psoda_store *)b)->indices[2];
}

static void store_partials(psoda_equations *equations, const psoda_algebra *algebra,
                           const psoda_partials *partials)
{
    const int n = equations->info.n_states;
    const psoda_matrix_plan *matrix = &equations->matrix;
    psoda_stores *jacobian = &equations->routines[PSODA_ROUTINE_JACOBIAN].stores;
    psoda_store *in_time = PSODA_NEW(algebra->arena, psoda_store, n);
    for (int row = 0; row < n; row++)
        in_time[row] = (psoda_store){psoda_number(algebra, 0.0), {row}};
    for (int k = 0; k < partials->count; k++) {
        const int row = partials->items[k].row;
        const int column = partials->items[k].column;
        const int node = psoda_node_for(algebra, partials->items[k].value);
        if (column == n) {
            in_time[row].node = node;
            continue;
        }
        const int slot = matrix->best.kind == PSODA_MATRIX_SPARSE
                             ? psoda_lu_slot(&matrix->lu, row, column)
                             : row * n + column;
        PSODA_PUSH(algebra->arena, *jacobian, (psoda_store){node, {row, column, slot}});
    }
    if (jacobian->count > 0)
        qsort(jacobian->items, (size_t)jacobian->count, sizeof *jacobian->items, compare_by_slot);
    if (!equations->info.autonomous)
        equations->routines[PSODA_ROUTINE_TIME_DERIVATIVE].stores = (psoda_stores){in_time, n};
}

void psoda_analyse_graph(psoda_equations *equations, const psoda_graph *graph,
                         const psoda_model_options *options)
{
    psoda_arena *arena = &equations->arena;
    psoda_model_info *info = &equations->info;
    const psoda_algebra algebra = {arena, psoda_arena_graph(arena, false)};
    psoda_routine *rhs = &equations->routines[PSODA_ROUTINE_RHS];
    rhs->stores = psoda_list_stores(arena, graph->derivatives, info->n_states);
    const psoda_term *f = psoda_simplify(&algebra, graph, &rhs->stores, false);
    info->autonomous =
        is_autonomous(&algebra, f, options) && (options->autonomous || !reads_a_clock(&algebra, f));
    for (int i = 0; i < info->n_states; i++)
        rhs->stores.items[i].node = psoda_node_for(&algebra, f[i]);

    psoda_partials partials = {0};
    if (psoda_derive(&algebra, f, info->n_states, info->holds_values, &partials)) {
        info->jacobian = PSODA_JACOBIAN_EXACT;
        plan_exact_matrix(equations, &partials, options);
        store_partials(equations, &algebra, &partials);
    } else {
        info->jacobian = PSODA_JACOBIAN_DIFFERENCES;
        plan_stated_matrix(equations, options);
    }
    psoda_split_routines(arena, algebra.graph, equations->routines);
    info->rhs_cost = rhs->cost;
    describe_matrix(equations);
    psoda_analyse_events(equations, graph);
}
