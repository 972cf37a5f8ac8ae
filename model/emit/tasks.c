#include "model/emit/tasks.h"

#include <limits.h>
#include <stdlib.h>

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* A task reads only what those of lower levels have stored. */
static int *find_levels(const psoda_forest *forest)
{
    int *levels = PSODA_NEW(forest->arena, int, forest->n_nodes);
    for (int i = 1; i < forest->n_nodes; i++) {
        const psoda_tree_node *facts = &forest->facts[i];
        for (int k = 0; k < facts->n_terms; k++) {
            const psoda_addend term = forest->terms.items[facts->first_term + k];
            levels[i] = larger(levels[i], larger(levels[term.node], levels[term.factor]) + 1);
        }
        for (int k = 0; k < PSODA_MAX_OPERANDS && !facts->is_sum; k++) {
            const int operand = forest->nodes[i].operands[k];
            levels[i] = larger(levels[i], levels[operand] + forest->facts[operand].stored);
        }
    }
    return levels;
}

static int compare_tasks(const void *first, const void *second)
{
    const psoda_task *a = first;
    const psoda_task *b = second;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    if (a->shape != b->shape)
        return a->shape - b->shape;
    return a->store ? (int)(a->store - b->store) : a->node - b->node;
}

static void list_tasks(const psoda_forest *forest, psoda_tasks *found)
{
    const int *levels = find_levels(forest);
    for (int i = 1; i < forest->n_nodes; i++) {
        const psoda_tree_node *facts = &forest->facts[i];
        if (facts->stored || facts->is_term)
            PSODA_PUSH(forest->arena, found->tasks,
                       (psoda_task){.shape = facts->shape, .node = i, .level = levels[i]});
    }
    for (int k = 0; k < forest->routine->stores.count; k++) {
        const psoda_store *store = &forest->routine->stores.items[k];
        const psoda_tree_node *facts = &forest->facts[store->node];
        PSODA_PUSH(forest->arena, found->tasks,
                   (psoda_task){.shape = facts->stored ? forest->work_shape : facts->shape,
                                .store = store,
                                .node = store->node,
                                .level = INT_MAX});
    }
    if (found->tasks.count > 0)
        qsort(found->tasks.items, (size_t)found->tasks.count, sizeof(psoda_task), compare_tasks);
}

typedef struct {
    const psoda_forest *forest;
    psoda_tasks *found;
    int *places; /* in work, for each node that is there by now */
    psoda_ints pending;
} gatherer;

static void gather_terms(gatherer *gather, const psoda_task *task)
{
    const psoda_forest *forest = gather->forest;
    const psoda_tree_node *facts = &forest->facts[task->node];
    for (int k = facts->n_terms - 1; k >= 0; k--) {
        const psoda_addend term = forest->terms.items[facts->first_term + k];
        PSODA_PUSH(forest->arena, gather->found->inputs,
                   (psoda_input){gather->places[term.node], term.weight,
                                 term.factor ? gather->places[term.factor] : -1});
    }
}

static void gather_leaves(gatherer *gather, const psoda_task *task)
{
    const psoda_forest *forest = gather->forest;
    PSODA_PUSH(forest->arena, gather->pending, task->node);
    while (gather->pending.count > 0) {
        const int index = gather->pending.items[--gather->pending.count];
        const psoda_node node = psoda_in_shape_order(forest, index);
        psoda_input input = {0, node.value, -1};
        if (forest->facts[index].stored && (index != task->node || task->store)) {
            input.index = gather->places[index];
        } else if (node.operands[0]) {
            for (int k = psoda_operation_of(node.op)->arity - 1; k >= 0; k--)
                PSODA_PUSH(forest->arena, gather->pending, node.operands[k]);
            continue;
        } else if (node.op != PSODA_OP_CONSTANT) {
            input.index = (int)node.value;
        }
        PSODA_PUSH(forest->arena, gather->found->inputs, input);
    }
}

psoda_tasks psoda_find_tasks(psoda_arena *arena, const psoda_routine *routine)
{
    const psoda_forest forest = psoda_cut_into_trees(arena, routine);
    psoda_tasks found = {.shapes = forest.shapes};
    list_tasks(&forest, &found);
    gatherer gather = {&forest, &found, PSODA_NEW(arena, int, forest.n_nodes), {0}};
    for (int k = 0; k < found.tasks.count; k++) {
        psoda_task *task = &found.tasks.items[k];
        task->first = found.inputs.count;
        if (task->shape == PSODA_SUM_SHAPE)
            gather_terms(&gather, task);
        else
            gather_leaves(&gather, task);
        task->count = found.inputs.count - task->first;
        if (!task->store)
            task->work = gather.places[task->node] = found.n_work++;
    }
    return found;
}
