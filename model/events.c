#include "model/events.h"

#include "model/edges.h"
#include "model/simplify.h"

psoda_stores psoda_list_stores(psoda_arena *arena, const int *nodes, int count)
{
    psoda_stores stores = {0};
    for (int i = 0; i < count; i++)
        PSODA_PUSH(arena, stores, (psoda_store){nodes[i], {i}});
    return stores;
}

psoda_stores psoda_list_changes(psoda_arena *arena, const psoda_graph *graph)
{
    psoda_stores changes = {0};
    for (int kind = PSODA_OUTPUT_NEW_STATES; kind <= PSODA_OUTPUT_NEW_PARAMS; kind++) {
        const bool of_states = kind == PSODA_OUTPUT_NEW_STATES;
        const int unchanged = of_states ? PSODA_OP_STATE : PSODA_OP_PARAM;
        for (int i = 0; i < graph->outputs[kind].count; i++) {
            const int node = graph->outputs[kind].nodes[i];
            if (node && (graph->nodes[node].op != unchanged || graph->nodes[node].value != i))
                PSODA_PUSH(
                    arena, changes,
                    (psoda_store){node, {changes.count, (of_states ? 0 : graph->n_states) + i}});
        }
    }
    return changes;
}

static psoda_routine make_routine(psoda_arena *arena, const psoda_graph *graph, psoda_stores stores,
                                  bool exact)
{
    psoda_routine routine = {.stores = stores};
    const psoda_algebra algebra = {arena, psoda_arena_graph(arena, false)};
    if (stores.count > 0) {
        const psoda_term *terms = psoda_simplify(&algebra, graph, &stores, exact);
        for (int k = 0; k < stores.count; k++)
            stores.items[k].node = psoda_node_for(&algebra, terms[k]);
    }
    psoda_extract_routine(arena, algebra.graph, &routine);
    return routine;
}

static psoda_routine make_next_edge(psoda_arena *arena, const psoda_graph *graph)
{
    psoda_graph *whole = psoda_arena_graph(arena, false);
    const int edge = psoda_find_edges(arena, graph, whole);
    psoda_routine routine = {.stores = psoda_list_stores(arena, &edge, edge != 0)};
    psoda_extract_routine(arena, whole, &routine);
    return routine;
}

void psoda_analyse_events(psoda_equations *equations, const psoda_graph *graph)
{
    psoda_arena *arena = &equations->arena;
    psoda_routine *routines = equations->routines;
    const psoda_outputs *roots = &graph->outputs[PSODA_OUTPUT_ROOTS];
    const psoda_outputs *observables = &graph->outputs[PSODA_OUTPUT_OBSERVABLES];
    /* Exact, so that a root changes sign just where the same test in rhs flips. */
    routines[PSODA_ROUTINE_ROOTS] =
        make_routine(arena, graph, psoda_list_stores(arena, roots->nodes, roots->count), true);
    routines[PSODA_ROUTINE_ON_ROOT] =
        make_routine(arena, graph, psoda_list_changes(arena, graph), true);
    routines[PSODA_ROUTINE_OBSERVE] = make_routine(
        arena, graph, psoda_list_stores(arena, observables->nodes, observables->count), false);
    if (!equations->info.autonomous || roots->count > 0)
        routines[PSODA_ROUTINE_NEXT_EDGE] = make_next_edge(arena, graph);
    equations->info.has_on_root = psoda_graph_has_on_root(graph);
    equations->info.has_edges = routines[PSODA_ROUTINE_NEXT_EDGE].stores.count > 0;
}
