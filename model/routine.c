#include "model/routine.h"

/* A kept value takes a register pair or a load all through the solve. So a value is computed
 * afresh if that costs no more than this, from values that are kept anyway. */
enum { RECOMPUTE_IN_RHS = 1, RECOMPUTE_ELSEWHERE = 4, TOO_COSTLY = 1000 };

/* A parameter with this many users is kept in place of the cheap things made from it. */
enum { MANY_USERS = 3 };

/* Gives the uses of each node that the stores need, without looking beneath the nodes in cut. */
static int *count_uses_above(psoda_arena *arena, const psoda_graph *graph,
                             const psoda_routine *routines, int n_routines, const int *cut)
{
    int *uses = PSODA_NEW(arena, int, graph->n_nodes);
    for (int r = 0; r < n_routines; r++) {
        for (int k = 0; k < routines[r].stores.count; k++)
            uses[routines[r].stores.items[k].node]++;
    }
    for (int i = graph->n_nodes - 1; i > 0; i--) {
        for (int k = 0; k < PSODA_MAX_OPERANDS && uses[i] && !(cut && cut[i]); k++)
            uses[graph->nodes[i].operands[k]]++;
    }
    uses[0] = 0;
    return uses;
}

int *psoda_count_uses(psoda_arena *arena, const psoda_routine *routine)
{
    return count_uses_above(arena, routine->graph, routine, 1, NULL);
}

/* Marks the nodes that are to be read from p, should a routine need them. */
static int *choose_kept(psoda_arena *arena, const psoda_graph *graph, const psoda_routine *routines)
{
    int *fixed = PSODA_NEW(arena, int, graph->n_nodes);
    for (int i = 1; i < graph->n_nodes; i++)
        fixed[i] =
            graph->nodes[i].depends == PSODA_ON_PARAMS && graph->nodes[i].op != PSODA_OP_NEGATE;
    const int *read = count_uses_above(arena, graph, routines, PSODA_ROUTINE_PREPARE, fixed);
    const int *read_by_rhs = count_uses_above(arena, graph, &routines[PSODA_ROUTINE_RHS], 1, fixed);
    const int *users = count_uses_above(arena, graph, &routines[PSODA_ROUTINE_RHS], 1, NULL);

    int *kept = PSODA_NEW(arena, int, graph->n_nodes);
    int *afresh = PSODA_NEW(arena, int, graph->n_nodes); /* the cost of computing each */
    for (int i = 1; i < graph->n_nodes; i++) {
        const psoda_node *node = &graph->nodes[i];
        int cost = node->op == PSODA_OP_PARAM ? TOO_COSTLY : psoda_operation_of(node->op)->cost;
        for (int k = 0; k < PSODA_MAX_OPERANDS; k++)
            cost += afresh[node->operands[k]];
        const int allowed = read_by_rhs[i] ? RECOMPUTE_IN_RHS : RECOMPUTE_ELSEWHERE;
        kept[i] = fixed[i] && (read[i] || users[i] >= MANY_USERS) && cost > allowed;
        if (!kept[i])
            afresh[i] = cost < TOO_COSTLY ? cost : TOO_COSTLY;
    }
    return kept;
}

/* places is NULL, or has for each kept node its index in p, plus 1. */
static void extract(psoda_arena *arena, const psoda_graph *whole, const int *places,
                    psoda_routine *routine)
{
    psoda_graph *graph = psoda_arena_graph(arena, true);
    int *copies = count_uses_above(arena, whole, routine, 1, places);
    for (int i = 1; i < whole->n_nodes; i++) {
        if (!copies[i])
            continue;
        psoda_node node = whole->nodes[i];
        if (places && places[i])
            node = (psoda_node){.op = PSODA_OP_KEPT, .value = places[i] - 1};
        for (int k = 0; k < PSODA_MAX_OPERANDS; k++)
            node.operands[k] = copies[node.operands[k]];
        copies[i] = psoda_arena_check(arena, graph, psoda_graph_intern(graph, node));
        routine->cost += psoda_operation_of(node.op)->cost;
    }
    for (int k = 0; k < routine->stores.count; k++)
        routine->stores.items[k].node = copies[routine->stores.items[k].node];
    routine->graph = graph;
    psoda_keep(routine->stores.items);
}

void psoda_extract_routine(psoda_arena *arena, const psoda_graph *whole, psoda_routine *routine)
{
    extract(arena, whole, NULL, routine);
}

void psoda_split_routines(psoda_arena *arena, const psoda_graph *whole,
                          psoda_routine routines[PSODA_ROUTINE_COUNT])
{
    int *places = choose_kept(arena, whole, routines);
    const int *read = count_uses_above(arena, whole, routines, PSODA_ROUTINE_PREPARE, places);
    psoda_stores *kept = &routines[PSODA_ROUTINE_PREPARE].stores;
    for (int i = 1; i < whole->n_nodes; i++) {
        if (places[i] && read[i]) {
            PSODA_PUSH(arena, *kept, (psoda_store){i, {kept->count}});
            places[i] = kept->count;
        }
    }
    for (int r = 0; r <= PSODA_ROUTINE_PREPARE; r++)
        extract(arena, whole, r == PSODA_ROUTINE_PREPARE ? NULL : places, &routines[r]);
}
