/* An edge counts only while its node can reach a derivative or a root. So a pulse train that is
 * switched off, as by `t < 168 && fmod(t, 24) < 1`, does not go on stopping the solver. */
#include "model/edges.h"

#include <math.h>

#include "model/pieces.h"

/* What lies in a node or beneath it. */
typedef enum { SMOOTH, FEW_EDGES, REPEATING_EDGES } roughness;

typedef struct {
    psoda_pieces pieces;
    roughness *roughness;
    int *matters; /* for each rough node of the model a condition, or 0 for never */
} finder;

static void find_roughness(finder *find)
{
    for (int k = 0; k < find->pieces.edges.count; k++) {
        const psoda_edge *edge = &find->pieces.edges.items[k];
        find->roughness[edge->owner] = edge->repeats ? REPEATING_EDGES : FEW_EDGES;
    }
    for (int i = 1; i < find->pieces.model->n_nodes; i++) {
        for (int k = 0; k < PSODA_MAX_OPERANDS; k++) {
            const roughness below = find->roughness[find->pieces.model->nodes[i].operands[k]];
            find->roughness[i] = below > find->roughness[i] ? below : find->roughness[i];
        }
    }
}

/* The operand that can shut the others off, or -1. It always matters, so the smoother is best. */
static int gate_of(const finder *find, const psoda_node *node)
{
    const bool known[] = {find->pieces.lines[node->operands[0]].offset,
                          find->pieces.lines[node->operands[1]].offset};
    if (node->op == PSODA_OP_SELECT)
        return known[0] ? 0 : -1;
    if (node->op != PSODA_OP_AND && node->op != PSODA_OP_OR && node->op != PSODA_OP_MULTIPLY)
        return -1;
    if (known[0] && known[1])
        return find->roughness[node->operands[1]] < find->roughness[node->operands[0]];
    return known[0] ? 0 : (known[1] ? 1 : -1);
}

/* The condition under which the node's operand k matters through it. */
static int matters_through(const finder *find, int index, int k)
{
    const psoda_pieces *pieces = &find->pieces;
    const psoda_node *node = &find->pieces.model->nodes[index];
    const int gate = gate_of(find, node);
    if (gate < 0 || gate == k)
        return find->matters[index];
    int open = psoda_line_truth(pieces, pieces->lines[node->operands[gate]]);
    if (node->op == PSODA_OP_OR || k == 2)
        open = psoda_piece_node(pieces, PSODA_OP_NOT, open, 0);
    return psoda_piece_node(pieces, PSODA_OP_AND, find->matters[index], open);
}

static void find_what_matters(finder *find)
{
    const psoda_pieces *pieces = &find->pieces;
    for (int i = 0; i < find->pieces.model->n_states; i++)
        find->matters[find->pieces.model->derivatives[i]] = psoda_piece_number(pieces, 1.0);
    const psoda_outputs *roots = &pieces->model->outputs[PSODA_OUTPUT_ROOTS];
    for (int k = 0; k < roots->count; k++)
        find->matters[roots->nodes[k]] = psoda_piece_number(pieces, 1.0);
    for (int i = find->pieces.model->n_nodes - 1; i > 0; i--) {
        for (int k = 0; k < PSODA_MAX_OPERANDS && find->matters[i]; k++) {
            const int operand = find->pieces.model->nodes[i].operands[k];
            if (find->roughness[operand] == SMOOTH)
                continue;
            const int here = matters_through(find, i, k);
            int *matters = &find->matters[operand];
            if (*matters && *matters != here)
                *matters = psoda_piece_node(pieces, PSODA_OP_OR, *matters, here);
            else if (!psoda_graph_node_is(pieces->graph, here, 0.0))
                *matters = here;
        }
    }
}

/* In pairs, so that rolled code has few stages. */
static int least_of(const psoda_pieces *pieces, psoda_ints times)
{
    for (int gap = 1; gap < times.count; gap *= 2) {
        for (int k = 0; k + gap < times.count; k += 2 * gap)
            times.items[k] =
                psoda_piece_node(pieces, PSODA_OP_FMIN, times.items[k], times.items[k + gap]);
    }
    return times.items[0];
}

int psoda_find_edges(psoda_arena *arena, const psoda_graph *model, psoda_graph *graph)
{
    finder find = {psoda_find_pieces(arena, model, graph),
                   PSODA_NEW(arena, roughness, model->n_nodes),
                   PSODA_NEW(arena, int, model->n_nodes)};
    const psoda_pieces *pieces = &find.pieces;
    find_roughness(&find);
    find_what_matters(&find);

    const int never = psoda_piece_number(pieces, INFINITY);
    psoda_ints times = {0};
    for (int k = 0; k < pieces->edges.count; k++) {
        const psoda_edge edge = pieces->edges.items[k];
        if (!find.matters[edge.owner])
            continue;
        const int is_ahead = psoda_piece_node(pieces, PSODA_OP_GREATER, edge.time, pieces->now);
        const int if_ahead = psoda_piece_select(pieces, is_ahead, edge.time, never);
        PSODA_PUSH(arena, times,
                   psoda_piece_select(pieces, find.matters[edge.owner], if_ahead, never));
    }
    if (times.count == 0)
        return 0;
    return psoda_piece_node(pieces, PSODA_OP_MULTIPLY, pieces->direction, least_of(pieces, times));
}
