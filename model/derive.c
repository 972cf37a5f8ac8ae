/* Forward differentiation is quadratic in the length of a sum, and reverse differentiation repeats
 * shared work for each row. So the graph is cut into regions, each of which reaches the outputs
 * only through its head. One reverse sweep gives each head's derivatives with respect to the heads
 * that its region reads, and one forward sweep chains those into sparse gradients. */
#include "model/derive.h"

#include <stdlib.h>

#include "model/chain_rule.h"

/* Past these, differences cost less than compiling the derivatives would. */
enum { MOST_GRADIENT_TERMS = 8000000, MOST_PARTIALS = 1000000 };

typedef struct {
    int head;          /* of the node's region; 0 if no output varies with the node */
    bool hidden;       /* the outputs may be finite although this node is not */
    psoda_term weight; /* d head / d node */
    int last_link;     /* of a head, plus 1 */
    int first, count;  /* of a head: where its gradient is */
} node_facts;

typedef struct {
    int target; /* a head, or a column */
    psoda_term value;
    int previous; /* of the same head, plus 1 */
} link;

/* Adds up the terms that have the same target. */
typedef struct {
    psoda_term *totals;
    psoda_ints targets;
} accumulator;

typedef struct {
    const psoda_algebra *algebra;
    int n, n_nodes;
    bool holding;
    node_facts *facts;
    PSODA_LIST(link) links, gradients;
    accumulator by_head, by_column;
    long terms;
} deriver;

static bool passes_on(const deriver *derive, psoda_node node, int operand)
{
    return psoda_under(derive->algebra, node.operands[operand]).depends > PSODA_ON_PARAMS &&
           psoda_is_differentiable(node.op, operand) &&
           !(derive->holding && node.op == PSODA_OP_HOLD);
}

/* Whether op is sure to be infinite or NaN when this operand is. */
static bool shows_overflow(int op, int operand)
{
    return op == PSODA_OP_ADD || op == PSODA_OP_SUBTRACT || op == PSODA_OP_NEGATE ||
           op == PSODA_OP_PRODUCT || op == PSODA_OP_MULTIPLY || op == PSODA_OP_HOLD ||
           (operand == 0 && (op == PSODA_OP_QUOTIENT || op == PSODA_OP_DIVIDE));
}

static void find_regions(deriver *derive, const psoda_term *f)
{
    node_facts *facts = derive->facts;
    for (int i = 0; i < derive->n; i++)
        facts[abs(f[i])].head = abs(f[i]);
    for (int i = derive->n_nodes - 1; i > 0; i--) {
        const psoda_node node = psoda_under(derive->algebra, i);
        for (int k = 0; facts[i].head && k < PSODA_MAX_OPERANDS; k++) {
            if (!passes_on(derive, node, k))
                continue;
            const int operand = node.operands[k];
            node_facts *below = &facts[operand];
            const bool is_leaf = !psoda_under(derive->algebra, operand).operands[0];
            const bool is_shared = below->head && below->head != facts[i].head;
            below->head = is_leaf || is_shared ? operand : facts[i].head;
            below->hidden = below->hidden || facts[i].hidden || !shows_overflow(node.op, k);
        }
    }
}

static psoda_term add_to(const deriver *derive, psoda_term total, psoda_term x)
{
    return total ? psoda_sum(derive->algebra, total, x) : x;
}

static void sweep_backward(deriver *derive)
{
    const psoda_algebra *algebra = derive->algebra;
    node_facts *facts = derive->facts;
    for (int i = derive->n_nodes - 1; i > 0; i--) {
        const psoda_node node = psoda_under(algebra, i);
        const int head = facts[i].head;
        const psoda_term weight = head == i ? psoda_number(algebra, 1.0) : facts[i].weight;
        for (int k = 0; head && k < PSODA_MAX_OPERANDS; k++) {
            if (!passes_on(derive, node, k))
                continue;
            const int operand = node.operands[k];
            const psoda_term value = psoda_chain_rule(algebra, i, k, weight, facts[i].hidden);
            if (facts[operand].head == operand) {
                PSODA_PUSH(algebra->arena, derive->links,
                           (link){operand, value, facts[head].last_link});
                facts[head].last_link = derive->links.count;
            } else {
                facts[operand].weight = add_to(derive, facts[operand].weight, value);
            }
        }
    }
}

static void accumulate(const deriver *derive, accumulator *sums, int target, psoda_term x)
{
    if (!sums->totals[target])
        PSODA_PUSH(derive->algebra->arena, sums->targets, target);
    sums->totals[target] = add_to(derive, sums->totals[target], x);
}

static psoda_term take_total(accumulator *sums, int target)
{
    const psoda_term total = sums->totals[target];
    sums->totals[target] = 0;
    return total;
}

static bool is_over_budget(const deriver *derive)
{
    return derive->terms > MOST_GRADIENT_TERMS ||
           derive->algebra->graph->n_nodes - derive->n_nodes > PSODA_MAX_NODES;
}

/* Leaves the gradient of a head in by_column. */
static void chain_links(deriver *derive, int head)
{
    derive->by_head.targets.count = 0;
    for (int at = derive->facts[head].last_link; at; at = derive->links.items[at - 1].previous) {
        const link read = derive->links.items[at - 1];
        accumulate(derive, &derive->by_head, read.target, read.value);
    }
    for (int i = 0; i < derive->by_head.targets.count; i++) {
        const int below = derive->by_head.targets.items[i];
        const psoda_term weight = take_total(&derive->by_head, below);
        const node_facts *facts = &derive->facts[below];
        if (psoda_is_zero(derive->algebra, weight) || is_over_budget(derive))
            continue;
        derive->terms += facts->count;
        for (int k = 0; k < facts->count; k++) {
            const link entry = derive->gradients.items[facts->first + k];
            accumulate(derive, &derive->by_column, entry.target,
                       psoda_product(derive->algebra, weight, entry.value));
        }
    }
}

/* Finite factors can still overflow, except in a polynomial whose own value has not. */
static psoda_term guarded(const deriver *derive, psoda_term x)
{
    return psoda_under(derive->algebra, x).is_polynomial ? x : psoda_finite(derive->algebra, x);
}

static void find_gradient(deriver *derive, int head)
{
    const psoda_algebra *algebra = derive->algebra;
    const psoda_node node = psoda_under(algebra, head);
    accumulator *sums = &derive->by_column;
    sums->targets.count = 0;
    if (node.op == PSODA_OP_STATE || node.op == PSODA_OP_TIME)
        accumulate(derive, sums, node.op == PSODA_OP_TIME ? derive->n : (int)node.value,
                   psoda_number(algebra, 1.0));
    chain_links(derive, head);

    node_facts *facts = &derive->facts[head];
    facts->first = derive->gradients.count;
    for (int i = 0; i < sums->targets.count; i++) {
        const int column = sums->targets.items[i];
        psoda_term value = take_total(sums, column);
        if (facts->hidden)
            value = guarded(derive, value);
        if (!psoda_is_zero(algebra, value))
            PSODA_PUSH(algebra->arena, derive->gradients, (link){column, value, 0});
    }
    facts->count = derive->gradients.count - facts->first;
}

bool psoda_derive(const psoda_algebra *algebra, const psoda_term *f, int n, bool holding,
                  psoda_partials *partials)
{
    psoda_arena *arena = algebra->arena;
    deriver derive = {
        .algebra = algebra, .n = n, .n_nodes = algebra->graph->n_nodes, .holding = holding};
    derive.facts = PSODA_NEW(arena, node_facts, derive.n_nodes);
    derive.by_head.totals = PSODA_NEW(arena, psoda_term, derive.n_nodes);
    derive.by_column.totals = PSODA_NEW(arena, psoda_term, n + 1);
    find_regions(&derive, f);
    sweep_backward(&derive);
    for (int i = 1; i < derive.n_nodes; i++) {
        if (derive.facts[i].head == i)
            find_gradient(&derive, i);
        if (is_over_budget(&derive))
            return false;
    }
    for (int row = 0; row < n; row++) {
        const node_facts *facts = &derive.facts[abs(f[row])];
        if (partials->count + facts->count > MOST_PARTIALS)
            return false;
        for (int k = 0; k < facts->count; k++) {
            const link entry = derive.gradients.items[facts->first + k];
            const psoda_term value = guarded(&derive, f[row] < 0 ? -entry.value : entry.value);
            PSODA_PUSH(arena, *partials, (psoda_partial){row, entry.target, value});
        }
    }
    return true;
}
