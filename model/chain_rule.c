#include "model/chain_rule.h"

#include <math.h>
#include <stdlib.h>

bool psoda_is_differentiable(int op, int operand)
{
    switch (op) {
    case PSODA_OP_FLOOR:
    case PSODA_OP_CEIL:
    case PSODA_OP_TRUNC:
    case PSODA_OP_ROUND:
    case PSODA_OP_RINT:
        return false;
    case PSODA_OP_COPYSIGN:
        return operand == 0;
    case PSODA_OP_SELECT:
        return operand != 0;
    default:
        return !psoda_operation_of(op)->is_truth;
    }
}

psoda_term psoda_finite(const psoda_algebra *algebra, psoda_term x)
{
    const int op = psoda_under(algebra, x).op;
    if (op == PSODA_OP_STATE || op == PSODA_OP_TIME || op == PSODA_OP_FINITE ||
        psoda_operation_of(op)->is_truth)
        return x;
    return (x < 0 ? -1 : 1) * psoda_apply(algebra, PSODA_OP_FINITE, abs(x), 0);
}

/* ---- Shorthand for the rules. ---- */

static psoda_term call(const psoda_algebra *algebra, int op, psoda_term x)
{
    return psoda_apply(algebra, op, x, 0);
}

static psoda_term scaled(const psoda_algebra *algebra, double factor, psoda_term x)
{
    return psoda_product(algebra, psoda_number(algebra, factor), x);
}

static psoda_term inverse(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_quotient(algebra, psoda_number(algebra, 1.0), x);
}

static psoda_term over(const psoda_algebra *algebra, psoda_term a, psoda_term b)
{
    return psoda_product(algebra, a, inverse(algebra, b));
}

static psoda_term square(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_product(algebra, x, x);
}

static psoda_term one_plus(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_sum(algebra, psoda_number(algebra, 1.0), x);
}

static psoda_term sign_of(const psoda_algebra *algebra, psoda_term x)
{
    return psoda_apply(algebra, PSODA_OP_COPYSIGN, psoda_number(algebra, 1.0), x);
}

/* ---- The rules. value is the result of the operation on x, or on a and b. ---- */

static psoda_term trigonometric_slope(const psoda_algebra *algebra, int op, psoda_term x,
                                      psoda_term value)
{
    switch (op) {
    case PSODA_OP_SIN:
        return call(algebra, PSODA_OP_COS, x);
    case PSODA_OP_COS:
        return -call(algebra, PSODA_OP_SIN, x);
    case PSODA_OP_TAN:
        return one_plus(algebra, square(algebra, value));
    case PSODA_OP_ASIN:
        return call(algebra, PSODA_OP_RSQRT, one_plus(algebra, -square(algebra, x)));
    case PSODA_OP_ACOS:
        return -call(algebra, PSODA_OP_RSQRT, one_plus(algebra, -square(algebra, x)));
    case PSODA_OP_ATAN:
        return inverse(algebra, one_plus(algebra, square(algebra, x)));
    case PSODA_OP_SINH:
        return call(algebra, PSODA_OP_COSH, x);
    case PSODA_OP_COSH:
        return call(algebra, PSODA_OP_SINH, x);
    case PSODA_OP_TANH:
        return one_plus(algebra, -square(algebra, value));
    case PSODA_OP_ASINH:
        return call(algebra, PSODA_OP_RSQRT, one_plus(algebra, square(algebra, x)));
    case PSODA_OP_ACOSH:
        return call(algebra, PSODA_OP_RSQRT, -one_plus(algebra, -square(algebra, x)));
    default: /* atanh */
        return inverse(algebra, one_plus(algebra, -square(algebra, x)));
    }
}

static psoda_term unary_slope(const psoda_algebra *algebra, int op, psoda_term x, psoda_term value)
{
    switch (op) {
    case PSODA_OP_FABS:
        return sign_of(algebra, x);
    case PSODA_OP_SQRT:
        return scaled(algebra, 0.5, inverse(algebra, value));
    case PSODA_OP_CBRT:
        return scaled(algebra, 1.0 / 3.0, inverse(algebra, square(algebra, value)));
    case PSODA_OP_RECIPROCAL:
        return -square(algebra, value);
    case PSODA_OP_RSQRT:
        return scaled(algebra, -0.5, psoda_product(algebra, value, square(algebra, value)));
    case PSODA_OP_RSQRT_CUBED:
        return scaled(algebra, -1.5, over(algebra, value, x));
    case PSODA_OP_EXP:
        return value;
    case PSODA_OP_EXP2:
        return scaled(algebra, M_LN2, value);
    case PSODA_OP_EXPM1:
        return call(algebra, PSODA_OP_EXP, x);
    case PSODA_OP_LOG:
        return inverse(algebra, x);
    case PSODA_OP_LOG2:
        return scaled(algebra, M_LOG2E, inverse(algebra, x));
    case PSODA_OP_LOG10:
        return scaled(algebra, M_LOG10E, inverse(algebra, x));
    case PSODA_OP_LOG1P:
        return inverse(algebra, one_plus(algebra, x));
    case PSODA_OP_ERF:
    case PSODA_OP_ERFC:
        return scaled(algebra, op == PSODA_OP_ERF ? M_2_SQRTPI : -M_2_SQRTPI,
                      call(algebra, PSODA_OP_EXP, -square(algebra, x)));
    case PSODA_OP_TGAMMA:
        return psoda_product(algebra, value, call(algebra, PSODA_OP_DIGAMMA, x));
    case PSODA_OP_LGAMMA:
        return call(algebra, PSODA_OP_DIGAMMA, x);
    default:
        return trigonometric_slope(algebra, op, x, value);
    }
}

/* b a^b / a spares a second pow. At a = 0 the slope is 1 if b is 1, and else 0 or infinite. */
static psoda_term power_slope(const psoda_algebra *algebra, psoda_term a, psoda_term b,
                              psoda_term value)
{
    const psoda_term at_zero = psoda_apply(algebra, PSODA_OP_EQUAL, b, psoda_number(algebra, 1.0));
    const psoda_term elsewhere = psoda_product(algebra, b, psoda_quotient(algebra, value, a));
    return psoda_choice(algebra, a, elsewhere, at_zero);
}

static psoda_term binary_slope(const psoda_algebra *algebra, psoda_node node, int operand,
                               psoda_term value)
{
    const psoda_term a = node.operands[0];
    const psoda_term b = node.operands[1];
    const bool first = operand == 0;
    switch (node.op) {
    case PSODA_OP_DIVIDE:
    case PSODA_OP_QUOTIENT:
        return first ? inverse(algebra, b) : -over(algebra, value, b);
    case PSODA_OP_POW:
        return first ? power_slope(algebra, a, b, value)
                     : psoda_product(algebra, value, call(algebra, PSODA_OP_LOG, a));
    case PSODA_OP_ATAN2: {
        const psoda_term a_squared = square(algebra, a);
        return over(algebra, first ? b : -a, psoda_sum(algebra, a_squared, square(algebra, b)));
    }
    case PSODA_OP_HYPOT:
        return over(algebra, first ? a : b, value);
    case PSODA_OP_FMOD:
    case PSODA_OP_REMAINDER:
        return first ? psoda_number(algebra, 1.0) : over(algebra, psoda_sum(algebra, value, -a), b);
    case PSODA_OP_FDIM:
        return (first ? 1 : -1) * psoda_apply(algebra, PSODA_OP_GREATER, a, b);
    case PSODA_OP_COPYSIGN: {
        const psoda_term sign = sign_of(algebra, a);
        return psoda_product(algebra, sign, sign_of(algebra, b));
    }
    default: /* a product */
        return first ? b : a;
    }
}

/* weight where the condition has the wanted truth, and 0 elsewhere. */
static psoda_term masked(const psoda_algebra *algebra, psoda_term weight, psoda_term condition,
                         bool wanted)
{
    const psoda_term zero = psoda_number(algebra, 0.0);
    const psoda_term size = abs(weight);
    return (weight < 0 ? -1 : 1) *
           psoda_choice(algebra, condition, wanted ? size : zero, wanted ? zero : size);
}

psoda_term psoda_chain_rule(const psoda_algebra *algebra, int node, int operand, psoda_term weight,
                            bool hidden)
{
    const psoda_node at = psoda_under(algebra, node);
    switch (at.op) {
    case PSODA_OP_ADD:
    case PSODA_OP_HOLD:
    case PSODA_OP_TO_FLOAT:
        return weight;
    case PSODA_OP_NEGATE:
        return -weight;
    case PSODA_OP_SUBTRACT:
        return operand == 0 ? weight : -weight;
    case PSODA_OP_SELECT:
        return masked(algebra, weight, at.operands[0], operand == 1);
    case PSODA_OP_FMIN:
    case PSODA_OP_FMAX:
        return masked(algebra, weight, psoda_apply(algebra, PSODA_OP_EQUAL, node, at.operands[0]),
                      operand == 0);
    default:
        break;
    }
    const psoda_term slope = at.operands[1] ? binary_slope(algebra, at, operand, node)
                                            : unary_slope(algebra, at.op, at.operands[0], node);
    const bool is_safe = !hidden && (at.op == PSODA_OP_PRODUCT || at.op == PSODA_OP_MULTIPLY ||
                                     at.op == PSODA_OP_EXP);
    return psoda_product(algebra, weight, is_safe ? slope : psoda_finite(algebra, slope));
}
