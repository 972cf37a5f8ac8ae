/* What each kind of node in a graph computes. */
#ifndef PSODA_MODEL_OPERATION_H
#define PSODA_MODEL_OPERATION_H

#include "polysoda/graph.h"

/* The kinds of node beyond those of psoda_op. */
enum {
    PSODA_OP_NONE = PSODA_OP_COUNT, /* node 0, which stands for a failure */
    PSODA_OP_CONSTANT,
    PSODA_OP_TIME,
    PSODA_OP_STATE,
    PSODA_OP_PARAM,
    PSODA_OP_FIRED,
    PSODA_OP_SELECT,
    /* Only the compiler makes the rest. */
    PSODA_OP_DIRECTION,   /* of the integration: 1 or -1 */
    PSODA_OP_KEPT,        /* a value that model_prepare stored */
    PSODA_OP_WORK,        /* a value that an earlier loop stored */
    PSODA_OP_ARGUMENT,    /* an input of a loop's body */
    PSODA_OP_PRODUCT,     /* a multiplication that may be fused with a sum */
    PSODA_OP_QUOTIENT,    /* a division that may be off by an ulp or two */
    PSODA_OP_RECIPROCAL,  /* 1 / x, likewise */
    PSODA_OP_RSQRT,       /* 1 / sqrt(x) */
    PSODA_OP_RSQRT_CUBED, /* 1 / (x sqrt(x)) */
    PSODA_OP_DIGAMMA,
    PSODA_OP_FINITE, /* x if it is finite, else 0 */
    PSODA_NODE_KINDS
};

enum { PSODA_MAX_OPERANDS = 3 };

/* In C source, the result of a function of this name is held. */
#define PSODA_HOLD_NAME "psoda_hold"

typedef struct {
    const char *name; /* in math.h, or NULL */
    const char *code; /* as emitted, with $0, $1 and $2 for the operands or a leaf's index */
    int arity;
    int cost;      /* in double-precision instructions, roughly */
    bool is_truth; /* gives 1 or 0; code gives a mask */
    bool commutes;
} psoda_operation;

const psoda_operation *psoda_operation_of(int op);

/* Whether op asks only if this operand is true. */
bool psoda_tests_operand(int op, int operand);

/* The value of an operation that has operands. */
double psoda_operation_apply(int op, const double x[PSODA_MAX_OPERANDS]);

#endif
