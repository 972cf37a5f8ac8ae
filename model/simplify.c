#include "model/simplify.h"

#include <math.h>
#include <stdlib.h>

/* What the users of a node ask of it. */
enum {
    USED = 1,
    USED_AGAIN = 2,
    ZERO_SIGN = 4, /* the sign of a zero matters, as in a divisor */
    EXACT = 8      /* an ulp could change the result by much more, as in floor(t / 24) */
};

static bool jumps_with(int op, int operand)
{
    switch (op) {
    case PSODA_OP_TO_FLOAT:
    case PSODA_OP_FLOOR:
    case PSODA_OP_CEIL:
    case PSODA_OP_TRUNC:
    case PSODA_OP_ROUND:
    case PSODA_OP_RINT:
    case PSODA_OP_FMOD:
    case PSODA_OP_REMAINDER:
        return true;
    case PSODA_OP_COPYSIGN:
        return operand == 1;
    case PSODA_OP_SELECT:
        return operand == 0;
    case PSODA_OP_POW: /* a negative base needs a whole exponent */
        return operand == 1;
    default:
        return psoda_operation_of(op)->is_truth;
    }
}

/* Whether an ulp could put the first operand outside the domain, as in sqrt(1 - y / K) at K. */
static bool may_leave_domain(const psoda_graph *graph, const psoda_node *node)
{
    const int inner = graph->nodes[node->operands[0]].op;
    const psoda_node *second = &graph->nodes[node->operands[1]];
    if (node->op == PSODA_OP_ASIN || node->op == PSODA_OP_ACOS)
        return inner == PSODA_OP_DIVIDE;
    const bool is_root = node->op == PSODA_OP_SQRT ||
                         (node->op == PSODA_OP_POW && (second->op != PSODA_OP_CONSTANT ||
                                                       second->value != rint(second->value)));
    return is_root && inner == PSODA_OP_SUBTRACT;
}

/* Whether the sign of a zero operand matters, given whether that of a zero result does. */
static bool needs_zero_sign(const psoda_graph *graph, const psoda_node *node, int operand,
                            bool result_needs)
{
    const psoda_node *second = &graph->nodes[node->operands[1]];
    switch (node->op) {
    case PSODA_OP_DIVIDE:
        return operand == 1 || result_needs;
    case PSODA_OP_MULTIPLY:
        return node->operands[0] != node->operands[1] && result_needs;
    case PSODA_OP_POW:
        if (second->op != PSODA_OP_CONSTANT)
            return true;
        return fmod(second->value, 2.0) != 0.0 && (second->value < 0.0 || result_needs);
    case PSODA_OP_ATAN2:
    case PSODA_OP_TGAMMA:
        return true;
    case PSODA_OP_FABS:
    case PSODA_OP_HYPOT:
    case PSODA_OP_EXP:
    case PSODA_OP_COS:
        return false;
    default:
        return result_needs;
    }
}

static void ask(unsigned char *needs, int node, unsigned more)
{
    needs[node] |= more | (needs[node] ? USED_AGAIN : USED);
}

static unsigned char *find_needs(psoda_arena *arena, const psoda_graph *graph,
                                 const psoda_stores *wanted, unsigned of_each)
{
    unsigned char *needs = PSODA_NEW(arena, unsigned char, graph->n_nodes);
    for (int i = 0; i < wanted->count; i++)
        ask(needs, wanted->items[i].node, of_each);
    for (int i = graph->n_nodes - 1; i > 0; i--) {
        const psoda_node *node = &graph->nodes[i];
        for (int k = 0; needs[i] && k < psoda_operation_of(node->op)->arity; k++) {
            const bool exact =
                (needs[i] & EXACT) || jumps_with(node->op, k) || may_leave_domain(graph, node);
            const bool zero_sign = needs_zero_sign(graph, node, k, needs[i] & ZERO_SIGN);
            ask(needs, node->operands[k], (exact ? EXACT : 0) | (zero_sign ? ZERO_SIGN : 0));
        }
    }
    return needs;
}

typedef struct {
    const psoda_algebra *algebra;
    const psoda_graph *source;
    const unsigned char *needs;
    const psoda_term *terms; /* for each node of source */
} rewriter;

/* 0 x is dropped, as for the zeros of a stoichiometric table, unless it is all that would show
 * that x is NaN. */
static bool must_multiply(const rewriter *rewrite, int node, int zero, int x)
{
    if (!psoda_is_zero(rewrite->algebra, rewrite->terms[zero]))
        return false;
    const psoda_node other = psoda_under(rewrite->algebra, rewrite->terms[x]);
    if (other.op == PSODA_OP_CONSTANT || (rewrite->needs[node] & ZERO_SIGN))
        return true;
    return other.operands[0] && !(rewrite->needs[x] & USED_AGAIN);
}

/* A cheaper form of an operation, or 0 if it must stand as it is. */
static psoda_term cheaper_form(const rewriter *rewrite, int index)
{
    const psoda_algebra *algebra = rewrite->algebra;
    const psoda_node *node = &rewrite->source->nodes[index];
    const int left = node->operands[0];
    const int right = node->operands[1];
    const psoda_term a = rewrite->terms[left];
    const psoda_term b = rewrite->terms[right];
    switch (node->op) {
    case PSODA_OP_ADD:
    case PSODA_OP_SUBTRACT:
        if ((rewrite->needs[index] & ZERO_SIGN) || abs(a) == abs(b))
            return 0;
        return psoda_sum(algebra, a, node->op == PSODA_OP_ADD ? b : -b);
    case PSODA_OP_MULTIPLY:
        if (must_multiply(rewrite, index, left, right) ||
            must_multiply(rewrite, index, right, left))
            return psoda_apply(algebra, PSODA_OP_PRODUCT, a, b);
        return psoda_product(algebra, a, b);
    case PSODA_OP_DIVIDE:
        return psoda_quotient(algebra, a, b);
    case PSODA_OP_POW:
        return psoda_power(algebra, a, b);
    default:
        return 0;
    }
}

static psoda_term rewrite_node(const rewriter *rewrite, int index)
{
    const psoda_algebra *algebra = rewrite->algebra;
    const psoda_node *node = &rewrite->source->nodes[index];
    if (!node->operands[0])
        return psoda_leaf(algebra, node->op, node->value);
    const psoda_term cheaper = rewrite->needs[index] & EXACT ? 0 : cheaper_form(rewrite, index);
    if (cheaper)
        return cheaper;
    const psoda_term a = rewrite->terms[node->operands[0]];
    const psoda_term b = rewrite->terms[node->operands[1]];
    if (node->op == PSODA_OP_SELECT)
        return psoda_choice(algebra, a, b, rewrite->terms[node->operands[2]]);
    if (node->op == PSODA_OP_POW && psoda_graph_node_is(rewrite->source, node->operands[1], 2.0))
        return psoda_apply(algebra, PSODA_OP_MULTIPLY, a, a);
    return psoda_apply(algebra, node->op, a, b);
}

psoda_term *psoda_simplify(const psoda_algebra *algebra, const psoda_graph *source,
                           const psoda_stores *wanted, bool exact)
{
    psoda_term *terms = PSODA_NEW(algebra->arena, psoda_term, source->n_nodes);
    const rewriter rewrite = {algebra, source,
                              find_needs(algebra->arena, source, wanted, exact ? EXACT : 0), terms};
    for (int i = 1; i < source->n_nodes; i++) {
        if (rewrite.needs[i])
            terms[i] = rewrite_node(&rewrite, i);
    }
    psoda_term *results = PSODA_NEW(algebra->arena, psoda_term, wanted->count);
    for (int i = 0; i < wanted->count; i++)
        results[i] = terms[wanted->items[i].node];
    return results;
}
