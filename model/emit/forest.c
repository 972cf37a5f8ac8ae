/* Values with several users go to work, which leaves a forest. A stencil's trees repeat and stay
 * whole. A network's rare trees lose their sums to one general loop, after which what remains
 * mostly repeats; if that is still too much code, the rarest are cut into single operations. */
#include "model/emit/forest.h"

#include <limits.h>
#include <math.h>

enum {
    LARGEST_TREE = 96,  /* nodes */
    CODE_BUDGET = 1500, /* the cost of one tree of each shape */
    FEWEST_REPEATS = 4  /* for a tree with sums to be worth a loop */
};

static bool is_leaf(const psoda_forest *forest, int node)
{
    return !forest->nodes[node].operands[0];
}

static bool is_addition(const psoda_forest *forest, int node)
{
    return forest->nodes[node].op == PSODA_OP_ADD || forest->nodes[node].op == PSODA_OP_SUBTRACT;
}

/* Whether the node is computed within the task of its only user. */
static bool is_inner(const psoda_forest *forest, int node)
{
    return !is_leaf(forest, node) && !forest->facts[node].stored;
}

/* ---- Shapes. ---- */

static int intern_shape(psoda_forest *forest, psoda_node shape)
{
    return psoda_arena_check(forest->arena, forest->shapes,
                             psoda_graph_intern(forest->shapes, shape));
}

/* The node as its user's tree sees it. */
static psoda_tree_node as_operand(const psoda_forest *forest, int node)
{
    if (forest->facts[node].stored)
        return (psoda_tree_node){.shape = forest->work_shape, .size = 1, .cost = 1};
    return forest->facts[node];
}

psoda_node psoda_in_shape_order(const psoda_forest *forest, int index)
{
    psoda_node node = forest->nodes[index];
    const int left = node.operands[0];
    const int right = node.operands[1];
    if (psoda_operation_of(node.op)->commutes &&
        as_operand(forest, left).shape > as_operand(forest, right).shape) {
        node.operands[0] = right;
        node.operands[1] = left;
    }
    return node;
}

static void limit_size(psoda_forest *forest, int node, int largest)
{
    const int *operands = forest->nodes[node].operands;
    int size = 1;
    for (int k = 0; k < PSODA_MAX_OPERANDS; k++)
        size += as_operand(forest, operands[k]).size;
    for (int k = 0; k < PSODA_MAX_OPERANDS && size > largest; k++) {
        if (forest->facts[operands[k]].size >= largest / PSODA_MAX_OPERANDS)
            forest->facts[operands[k]].stored = true;
    }
}

static void find_shapes(psoda_forest *forest, int largest)
{
    for (int i = 1; i < forest->n_nodes; i++) {
        psoda_tree_node *facts = &forest->facts[i];
        if (facts->is_sum || facts->absorbed) {
            facts->shape = PSODA_SUM_SHAPE;
            continue;
        }
        limit_size(forest, i, largest);
        psoda_node shape = psoda_in_shape_order(forest, i);
        facts->size = 1;
        facts->cost = psoda_operation_of(shape.op)->cost + 1;
        for (int k = 0; k < PSODA_MAX_OPERANDS && shape.operands[k]; k++) {
            const psoda_tree_node operand = as_operand(forest, shape.operands[k]);
            shape.operands[k] = operand.shape;
            facts->size += operand.size;
            facts->cost += operand.cost;
        }
        if (isfinite(shape.value))
            shape.value = 0.0;
        facts->shape = intern_shape(forest, shape);
    }
}

/* The roots of the forest. A stored value that is also an output is listed once. */
static psoda_ints find_roots(const psoda_forest *forest)
{
    psoda_ints roots = {0};
    for (int i = 1; i < forest->n_nodes; i++) {
        if (forest->facts[i].stored)
            PSODA_PUSH(forest->arena, roots, i);
    }
    for (int k = 0; k < forest->routine->stores.count; k++) {
        if (is_inner(forest, forest->routine->stores.items[k].node))
            PSODA_PUSH(forest->arena, roots, forest->routine->stores.items[k].node);
    }
    return roots;
}

/* Marks the nodes of the trees that are too large, or repeat too seldom to fit the budget. */
static void mark_rare(psoda_forest *forest, int fewest_repeats)
{
    const psoda_ints roots = find_roots(forest);
    int *repeats = PSODA_NEW(forest->arena, int, forest->shapes->n_nodes);
    for (int k = 0; k < roots.count; k++)
        repeats[forest->facts[roots.items[k]].shape]++;
    for (int i = 1; i < forest->n_nodes; i++)
        forest->facts[i].is_rare = false;
    for (double code = INFINITY; code > CODE_BUDGET; fewest_repeats *= 2) {
        code = 0.0;
        for (int k = 0; k < roots.count; k++) {
            psoda_tree_node *root = &forest->facts[roots.items[k]];
            if (root->is_sum)
                continue;
            root->is_rare = repeats[root->shape] < fewest_repeats || root->size > LARGEST_TREE;
            code += root->is_rare ? 0.0 : (double)root->cost / repeats[root->shape];
        }
    }
    for (int i = forest->n_nodes - 1; i > 0; i--) {
        for (int k = 0; k < PSODA_MAX_OPERANDS && forest->facts[i].is_rare; k++) {
            if (is_inner(forest, forest->nodes[i].operands[k]))
                forest->facts[forest->nodes[i].operands[k]].is_rare = true;
        }
    }
}

/* ---- Sums. ---- */

/* Takes the signs and a constant factor that only this term uses into its weight. A product of two
 * stored values needs no place of its own either. */
static psoda_addend weighted(psoda_forest *forest, psoda_addend at)
{
    while (is_inner(forest, at.node)) {
        const psoda_node *node = &forest->nodes[at.node];
        const int side = forest->nodes[node->operands[0]].op == PSODA_OP_CONSTANT ? 0 : 1;
        const psoda_node *factor = &forest->nodes[node->operands[side]];
        const bool is_multiple = node->op == PSODA_OP_PRODUCT && fabs(at.weight) == 1.0 &&
                                 factor->op == PSODA_OP_CONSTANT && isfinite(factor->value);
        const bool is_pair = node->op == PSODA_OP_PRODUCT && fabs(at.weight) == 1.0 &&
                             forest->facts[at.node].uses == 1 &&
                             forest->facts[node->operands[0]].stored &&
                             forest->facts[node->operands[1]].stored;
        if (is_pair) {
            forest->facts[at.node].absorbed = true;
            return (psoda_addend){node->operands[0], at.weight, node->operands[1]};
        }
        if (node->op != PSODA_OP_NEGATE && !is_multiple)
            break;
        forest->facts[at.node].absorbed = forest->facts[at.node].uses == 1;
        at = is_multiple ? (psoda_addend){node->operands[1 - side], at.weight * factor->value, 0}
                         : (psoda_addend){node->operands[0], -at.weight, 0};
    }
    return at;
}

static bool continues_chain(const psoda_forest *forest, int node)
{
    return is_inner(forest, node) && is_addition(forest, node);
}

/* Follows one operand down each addition, so that the terms are still added in the same order. */
static void flatten(psoda_forest *forest, int root)
{
    psoda_addend rest = {root, 1.0, 0};
    if (!is_addition(forest, root))
        rest = (psoda_addend){forest->nodes[root].operands[0], -1.0, 0};
    do {
        const psoda_node *node = &forest->nodes[rest.node];
        forest->facts[rest.node].absorbed = rest.node != root;
        const psoda_addend sides[] = {
            {node->operands[0], rest.weight, 0},
            {node->operands[1], node->op == PSODA_OP_ADD ? rest.weight : -rest.weight, 0}};
        const int onward = continues_chain(forest, sides[0].node) ? 0 : 1;
        PSODA_PUSH(forest->arena, forest->terms, weighted(forest, sides[1 - onward]));
        rest = sides[onward];
    } while (continues_chain(forest, rest.node));
    PSODA_PUSH(forest->arena, forest->terms, weighted(forest, rest));
}

static void separate_sums(psoda_forest *forest)
{
    for (int i = forest->n_nodes - 1; i > 0; i--) {
        psoda_tree_node *facts = &forest->facts[i];
        const bool is_negated_sum = forest->nodes[i].op == PSODA_OP_NEGATE &&
                                    continues_chain(forest, forest->nodes[i].operands[0]);
        if (!facts->is_rare || facts->absorbed || !(is_addition(forest, i) || is_negated_sum))
            continue;
        facts->is_sum = true;
        facts->first_term = forest->terms.count;
        flatten(forest, i);
        facts->n_terms = forest->terms.count - facts->first_term;
        for (int k = facts->first_term; k < forest->terms.count; k++) {
            const int node = forest->terms.items[k].node;
            forest->facts[node].is_term = true;
            forest->facts[node].stored = !is_leaf(forest, node);
        }
    }
}

/* ---- Cutting. ---- */

static void store_shared(psoda_forest *forest)
{
    const int *uses = psoda_count_uses(forest->arena, forest->routine);
    for (int i = forest->n_nodes - 1; i > 0; i--) {
        psoda_tree_node *facts = &forest->facts[i];
        facts->uses += uses[i];
        /* Each user of a negation repeats it, and so uses its operand. */
        if (forest->nodes[i].op == PSODA_OP_NEGATE)
            forest->facts[forest->nodes[i].operands[0]].uses += facts->uses - 1;
        else
            facts->stored = facts->uses > 1 && !is_leaf(forest, i);
    }
}

/* Stores the operands that trees may not hold: sums, and if asked, all those of rare trees. */
static void store_operands(psoda_forest *forest, bool of_rare_trees)
{
    for (int i = 1; i < forest->n_nodes; i++) {
        const psoda_tree_node *user = &forest->facts[i];
        for (int k = 0; k < PSODA_MAX_OPERANDS && !user->is_sum && !user->absorbed; k++) {
            const int operand = forest->nodes[i].operands[k];
            if (is_inner(forest, operand))
                forest->facts[operand].stored =
                    forest->facts[operand].is_sum || (of_rare_trees && user->is_rare);
        }
    }
}

psoda_forest psoda_cut_into_trees(psoda_arena *arena, const psoda_routine *routine)
{
    psoda_forest forest = {.arena = arena,
                           .routine = routine,
                           .nodes = routine->graph->nodes,
                           .n_nodes = routine->graph->n_nodes,
                           .shapes = psoda_arena_graph(arena, false)};
    forest.facts = PSODA_NEW(arena, psoda_tree_node, forest.n_nodes);
    forest.work_shape = intern_shape(&forest, (psoda_node){.op = PSODA_OP_WORK});
    store_shared(&forest);

    find_shapes(&forest, INT_MAX);
    mark_rare(&forest, FEWEST_REPEATS);
    separate_sums(&forest);
    store_operands(&forest, false);

    find_shapes(&forest, LARGEST_TREE);
    mark_rare(&forest, 1);
    store_operands(&forest, true);

    find_shapes(&forest, LARGEST_TREE);
    return forest;
}
