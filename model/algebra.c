#include "model/algebra.h"

#include <math.h>
#include <stdlib.h>

/* Repeated multiplication loses up to half an ulp for each unit of the exponent. */
enum { LARGEST_EXPANDED_POWER = 16 };

psoda_node psoda_under(const psoda_algebra *algebra, psoda_term x)
{
    return algebra->graph->nodes[abs(x)];
}

static int make(const psoda_algebra *algebra, int op, int a, int b, int c)
{
    return psoda_arena_check(algebra->arena, algebra->graph,
                             psoda_graph_node(algebra->graph, op, a, b, c));
}

int psoda_node_for(const psoda_algebra *algebra, psoda_term x)
{
    return x < 0 ? make(algebra, PSODA_OP_NEGATE, -x, 0, 0) : x;
}

psoda_term psoda_leaf(const psoda_algebra *algebra, int op, double value)
{
    const int node = psoda_arena_check(algebra->arena, algebra->graph,
                                       psoda_graph_leaf(algebra->graph, op, fabs(value)));
    return signbit(value) ? -node : node;
}

psoda_term psoda_number(const psoda_algebra *algebra, double value)
{
    return psoda_leaf(algebra, PSODA_OP_CONSTANT, value);
}

static psoda_term term_for(const psoda_algebra *algebra, int node)
{
    const psoda_node made = psoda_under(algebra, node);
    if (made.op == PSODA_OP_CONSTANT)
        return psoda_number(algebra, made.value);
    return made.op == PSODA_OP_NEGATE ? -made.operands[0] : node;
}

psoda_term psoda_apply(const psoda_algebra *algebra, int op, psoda_term a, psoda_term b)
{
    const int left = psoda_node_for(algebra, a);
    const int right = psoda_node_for(algebra, b);
    return term_for(algebra, make(algebra, op, left, right, 0));
}

psoda_term psoda_choice(const psoda_algebra *algebra, psoda_term condition, psoda_term yes,
                        psoda_term no)
{
    const int first = psoda_node_for(algebra, yes);
    const int second = psoda_node_for(algebra, no);
    return term_for(algebra, make(algebra, PSODA_OP_SELECT, abs(condition), first, second));
}

bool psoda_is_zero(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_graph_node_is(algebra->graph, abs(x), 0.0);
}

static bool is_unit(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_graph_node_is(algebra->graph, abs(x), 1.0);
}

static bool is_constant(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_under(algebra, x).op == PSODA_OP_CONSTANT;
}

psoda_term psoda_sum(const psoda_algebra *algebra, psoda_term a, psoda_term b)
{
    if (psoda_is_zero(algebra, a))
        return b;
    if (psoda_is_zero(algebra, b))
        return a;
    if (a == -b)
        return psoda_number(algebra, 0.0);
    if ((a < 0) == (b < 0))
        return (a < 0 ? -1 : 1) * psoda_apply(algebra, PSODA_OP_ADD, abs(a), abs(b));
    const int plus = a < 0 ? b : a;
    const int minus = a < 0 ? -a : -b;
    const int reversed = psoda_graph_find(
        algebra->graph, (psoda_node){.op = PSODA_OP_SUBTRACT, .operands = {minus, plus}});
    return reversed ? -reversed : psoda_apply(algebra, PSODA_OP_SUBTRACT, plus, minus);
}

/* If x is itself a multiple, moves its constant into factor. */
static void gather_constants(const psoda_algebra *algebra, int *factor, int *x)
{
    const psoda_node inner = psoda_under(algebra, *x);
    if (!is_constant(algebra, *factor) || inner.op != PSODA_OP_PRODUCT)
        return;
    const int side = is_constant(algebra, inner.operands[0]) ? 0 : 1;
    if (!is_constant(algebra, inner.operands[side]))
        return;
    const double gathered =
        psoda_under(algebra, *factor).value * psoda_under(algebra, inner.operands[side]).value;
    if (isnormal(gathered)) {
        *factor = psoda_number(algebra, gathered);
        *x = inner.operands[1 - side];
    }
}

psoda_term psoda_product(const psoda_algebra *algebra, psoda_term a, psoda_term b)
{
    const int sign = (a < 0) == (b < 0) ? 1 : -1;
    int first = abs(is_constant(algebra, b) ? b : a);
    int second = abs(is_constant(algebra, b) ? a : b);
    if (psoda_is_zero(algebra, a) || psoda_is_zero(algebra, b))
        return psoda_number(algebra, 0.0);
    gather_constants(algebra, &first, &second);
    if (is_unit(algebra, first))
        return sign * second;
    return sign * psoda_apply(algebra, PSODA_OP_PRODUCT, first, second);
}

/* The x for which node is x sqrt(x) or sqrt(x)^3, or 0. */
static int cubed_root_of(const psoda_algebra *algebra, psoda_node node)
{
    for (int side = 0; side < 2 && node.op == PSODA_OP_PRODUCT; side++) {
        const int root = node.operands[side];
        const int rest = node.operands[1 - side];
        if (psoda_under(algebra, root).op != PSODA_OP_SQRT)
            continue;
        const int x = psoda_under(algebra, root).operands[0];
        const psoda_node square = {.op = PSODA_OP_PRODUCT, .operands = {root, root}};
        if (rest == x || rest == psoda_graph_find(algebra->graph, square))
            return x;
    }
    return 0;
}

static bool varies(psoda_node node)
{
    return node.depends > PSODA_ON_PARAMS;
}

/* 1 / divisor if it is better to multiply a by that, or else 0. */
static psoda_term inverse_for(const psoda_algebra *algebra, psoda_term a, int divisor)
{
    const psoda_node node = psoda_under(algebra, divisor);
    if (node.op == PSODA_OP_CONSTANT)
        return isnormal(1.0 / node.value) ? psoda_number(algebra, 1.0 / node.value) : 0;
    if (!varies(node))
        return psoda_apply(algebra, PSODA_OP_DIVIDE, psoda_number(algebra, 1.0), divisor);
    if (node.op == PSODA_OP_SQRT)
        return psoda_apply(algebra, PSODA_OP_RSQRT, node.operands[0], 0);
    const int radicand = cubed_root_of(algebra, node);
    if (radicand)
        return psoda_apply(algebra, PSODA_OP_RSQRT_CUBED, radicand, 0);
    return is_unit(algebra, a) ? psoda_apply(algebra, PSODA_OP_RECIPROCAL, divisor, 0) : 0;
}

psoda_term psoda_quotient(const psoda_algebra *algebra, psoda_term a, psoda_term b)
{
    const int sign = (a < 0) == (b < 0) ? 1 : -1;
    if (!varies(psoda_under(algebra, a)) && !varies(psoda_under(algebra, b)))
        return sign * psoda_apply(algebra, PSODA_OP_DIVIDE, abs(a), abs(b));
    const psoda_term inverse = psoda_is_zero(algebra, a) ? 0 : inverse_for(algebra, a, abs(b));
    if (inverse)
        return sign * psoda_product(algebra, abs(a), inverse);
    return sign * psoda_apply(algebra, PSODA_OP_QUOTIENT, abs(a), abs(b));
}

static psoda_term whole_power(const psoda_algebra *algebra, psoda_term base, unsigned exponent)
{
    psoda_term power = psoda_number(algebra, 1.0);
    for (; exponent; exponent >>= 1U) {
        if (exponent & 1U)
            power = psoda_product(algebra, power, base);
        if (exponent > 1)
            base = psoda_product(algebra, base, base);
    }
    return power;
}

psoda_term psoda_power(const psoda_algebra *algebra, psoda_term base, psoda_term exponent)
{
    if (base > 0 && psoda_graph_node_is(algebra->graph, base, 2.0))
        return psoda_apply(algebra, PSODA_OP_EXP2, exponent, 0);
    const double size = psoda_under(algebra, exponent).value;
    if (!is_constant(algebra, exponent) || is_constant(algebra, base) ||
        !(size <= LARGEST_EXPANDED_POWER) || 2.0 * size != floor(2.0 * size))
        return psoda_apply(algebra, PSODA_OP_POW, base, exponent);
    psoda_term power = whole_power(algebra, base, (unsigned)size);
    if (size != floor(size))
        power = psoda_product(algebra, power, psoda_apply(algebra, PSODA_OP_SQRT, base, 0));
    return exponent > 0 ? power : psoda_quotient(algebra, psoda_number(algebra, 1.0), power);
}
