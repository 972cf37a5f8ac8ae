#include "model/operation.h"

#include <math.h>
#include <string.h>

#include "solver/digamma.h"

typedef struct {
    psoda_operation operation;
    double (*unary)(double);
    double (*binary)(double, double);
} table_row;

/* lgamma itself writes to a global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* clang-format off */
#define UNARY(f, cost) {{#f, "psoda_" #f "($0)", 1, cost, false, false}, f, NULL}
#define BINARY(f, cost) {{#f, "psoda_" #f "($0, $1)", 2, cost, false, false}, NULL, f}
#define PLAIN(code, arity, cost, commutes) {{NULL, code, arity, cost, false, commutes}, NULL, NULL}
#define TRUTH(code, arity, commutes) {{NULL, code, arity, 1, true, commutes}, NULL, NULL}
/* clang-format on */

static const table_row table[PSODA_NODE_KINDS] = {
    [PSODA_OP_NEGATE] = PLAIN("-$0", 1, 0, false),
    [PSODA_OP_NOT] = TRUTH("psoda_not($0)", 1, false),
    [PSODA_OP_TO_FLOAT] = PLAIN("psoda_to_float($0)", 1, 4, false),
    [PSODA_OP_HOLD] = PLAIN("$0", 1, 0, false),
    [PSODA_OP_FABS] = {{"fabs", "psoda_abs($0)", 1, 0, false, false}, fabs, NULL},
    [PSODA_OP_SQRT] = UNARY(sqrt, 9),
    [PSODA_OP_CBRT] = UNARY(cbrt, 20),
    [PSODA_OP_EXP] = UNARY(exp, 18),
    [PSODA_OP_EXP2] = UNARY(exp2, 18),
    [PSODA_OP_EXPM1] = UNARY(expm1, 22),
    [PSODA_OP_LOG] = UNARY(log, 30),
    [PSODA_OP_LOG2] = UNARY(log2, 32),
    [PSODA_OP_LOG10] = UNARY(log10, 32),
    [PSODA_OP_LOG1P] = UNARY(log1p, 35),
    [PSODA_OP_SIN] = UNARY(sin, 20),
    [PSODA_OP_COS] = UNARY(cos, 20),
    [PSODA_OP_TAN] = UNARY(tan, 35),
    [PSODA_OP_ASIN] = UNARY(asin, 30),
    [PSODA_OP_ACOS] = UNARY(acos, 30),
    [PSODA_OP_ATAN] = UNARY(atan, 30),
    [PSODA_OP_SINH] = UNARY(sinh, 35),
    [PSODA_OP_COSH] = UNARY(cosh, 25),
    [PSODA_OP_TANH] = UNARY(tanh, 30),
    [PSODA_OP_ASINH] = UNARY(asinh, 55),
    [PSODA_OP_ACOSH] = UNARY(acosh, 55),
    [PSODA_OP_ATANH] = UNARY(atanh, 45),
    [PSODA_OP_ERF] = UNARY(erf, 45),
    [PSODA_OP_ERFC] = UNARY(erfc, 60),
    [PSODA_OP_TGAMMA] = UNARY(tgamma, 90),
    [PSODA_OP_LGAMMA] = {{"lgamma", "psoda_lgamma($0)", 1, 90, false, false}, log_gamma, NULL},
    [PSODA_OP_FLOOR] = UNARY(floor, 2),
    [PSODA_OP_CEIL] = UNARY(ceil, 2),
    [PSODA_OP_TRUNC] = UNARY(trunc, 2),
    [PSODA_OP_ROUND] = UNARY(round, 4),
    [PSODA_OP_RINT] = UNARY(rint, 2),
    [PSODA_OP_ADD] = PLAIN("$0 + $1", 2, 1, true),
    [PSODA_OP_SUBTRACT] = PLAIN("$0 - $1", 2, 1, false),
    [PSODA_OP_MULTIPLY] = PLAIN("psoda_multiply($0, $1)", 2, 1, true),
    [PSODA_OP_DIVIDE] = PLAIN("$0 / $1", 2, 9, false),
    [PSODA_OP_POW] = BINARY(pow, 90),
    [PSODA_OP_ATAN2] = BINARY(atan2, 45),
    [PSODA_OP_HYPOT] = BINARY(hypot, 18),
    [PSODA_OP_FMOD] = BINARY(fmod, 30),
    [PSODA_OP_REMAINDER] = BINARY(remainder, 35),
    [PSODA_OP_FMIN] = BINARY(fmin, 1),
    [PSODA_OP_FMAX] = BINARY(fmax, 1),
    [PSODA_OP_FDIM] = BINARY(fdim, 2),
    [PSODA_OP_COPYSIGN] = BINARY(copysign, 1),
    [PSODA_OP_LESS] = TRUTH("$0 < $1", 2, false),
    [PSODA_OP_LESS_EQUAL] = TRUTH("$0 <= $1", 2, false),
    [PSODA_OP_GREATER] = TRUTH("$0 > $1", 2, false),
    [PSODA_OP_GREATER_EQUAL] = TRUTH("$0 >= $1", 2, false),
    [PSODA_OP_EQUAL] = TRUTH("$0 == $1", 2, true),
    [PSODA_OP_NOT_EQUAL] = TRUTH("$0 != $1", 2, true),
    [PSODA_OP_AND] = TRUTH("$0 & $1", 2, true),
    [PSODA_OP_OR] = TRUTH("$0 | $1", 2, true),
    [PSODA_OP_SELECT] = PLAIN("psoda_select($0, $1, $2)", 3, 1, false),
    [PSODA_OP_CONSTANT] = PLAIN("psoda_broadcast($0)", 0, 0, false),
    [PSODA_OP_TIME] = PLAIN("t", 0, 0, false),
    [PSODA_OP_STATE] = PLAIN("PSODA_Y(y, $0)", 0, 0, false),
    [PSODA_OP_PARAM] = PLAIN("given[$0]", 0, 0, false),
    [PSODA_OP_FIRED] = PLAIN("psoda_broadcast((double)fired[$0])", 0, 0, false),
    [PSODA_OP_DIRECTION] = PLAIN("direction", 0, 0, false),
    [PSODA_OP_KEPT] = PLAIN("PSODA_P(p, $0)", 0, 0, false),
    [PSODA_OP_WORK] = PLAIN("PSODA_WORK(work, $0)", 0, 0, false),
    [PSODA_OP_ARGUMENT] = PLAIN("a$0", 0, 0, false),
    [PSODA_OP_PRODUCT] = PLAIN("psoda_multiply($0, $1)", 2, 1, true),
    [PSODA_OP_QUOTIENT] = PLAIN("psoda_divide($0, $1)", 2, 6, false),
    [PSODA_OP_RECIPROCAL] = PLAIN("psoda_invert($0)", 1, 5, false),
    [PSODA_OP_RSQRT] = PLAIN("psoda_rsqrt($0)", 1, 6, false),
    [PSODA_OP_RSQRT_CUBED] = PLAIN("psoda_rsqrt_cubed($0)", 1, 6, false),
    [PSODA_OP_DIGAMMA] = {{NULL, "psoda_digamma($0)", 1, 90, false, false}, psoda_digamma_of, NULL},
    [PSODA_OP_FINITE] = PLAIN("psoda_finite_or_zero($0)", 1, 0, false),
};

const psoda_operation *psoda_operation_of(int op)
{
    return &table[op].operation;
}

bool psoda_tests_operand(int op, int operand)
{
    return op == PSODA_OP_NOT || op == PSODA_OP_AND || op == PSODA_OP_OR ||
           (op == PSODA_OP_SELECT && operand == 0);
}

int psoda_op_named(const char *name, psoda_op *op)
{
    for (int i = 0; name && i < PSODA_OP_COUNT; i++) {
        const psoda_operation *operation = &table[i].operation;
        if (operation->name && strcmp(operation->name, name) == 0) {
            if (op)
                *op = (psoda_op)i;
            return operation->arity;
        }
    }
    return 0;
}

static bool is_true(int op, double a, double b)
{
    switch (op) {
    case PSODA_OP_NOT:
        return a == 0.0;
    case PSODA_OP_LESS:
        return a < b;
    case PSODA_OP_LESS_EQUAL:
        return a <= b;
    case PSODA_OP_GREATER:
        return a > b;
    case PSODA_OP_GREATER_EQUAL:
        return a >= b;
    case PSODA_OP_EQUAL:
        return a == b;
    case PSODA_OP_NOT_EQUAL:
        return a != b;
    case PSODA_OP_AND:
        return a != 0.0 && b != 0.0;
    default:
        return a != 0.0 || b != 0.0;
    }
}

double psoda_operation_apply(int op, const double x[PSODA_MAX_OPERANDS])
{
    if (table[op].unary)
        return table[op].unary(x[0]);
    if (table[op].binary)
        return table[op].binary(x[0], x[1]);
    switch (op) {
    case PSODA_OP_NEGATE:
        return -x[0];
    case PSODA_OP_TO_FLOAT:
        return (double)(float)x[0];
    case PSODA_OP_HOLD:
        return x[0];
    case PSODA_OP_ADD:
        return x[0] + x[1];
    case PSODA_OP_SUBTRACT:
        return x[0] - x[1];
    case PSODA_OP_MULTIPLY:
    case PSODA_OP_PRODUCT:
        return x[0] * x[1];
    case PSODA_OP_DIVIDE:
    case PSODA_OP_QUOTIENT:
        return x[0] / x[1];
    case PSODA_OP_SELECT:
        return x[0] != 0.0 ? x[1] : x[2];
    case PSODA_OP_RSQRT_CUBED:
        return 1.0 / (x[0] * sqrt(x[0]));
    case PSODA_OP_RECIPROCAL:
        return 1.0 / x[0];
    case PSODA_OP_RSQRT:
        return 1.0 / sqrt(x[0]);
    case PSODA_OP_FINITE:
        return isfinite(x[0]) ? x[0] : 0.0;
    default:
        return is_true(op, x[0], x[1]) ? 1.0 : 0.0;
    }
}
