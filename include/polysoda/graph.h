/* Building a model as an expression graph, for programs that generate their equations.
 *
 * Errors are sticky: after the first, every call gives an expression with id 0, and
 * psoda_model_from_graph reports that first error. A graph is for one thread at a time. */
#ifndef POLYSODA_GRAPH_H
#define POLYSODA_GRAPH_H

#include "polysoda.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PSODA_MAX_STATES = 20000,
    PSODA_MAX_PARAMS = 1000000,
    PSODA_MAX_ROOTS = 20000,
    PSODA_MAX_OBSERVABLES = 100000,
    PSODA_MAX_NODES = 2000000
};

typedef struct psoda_graph psoda_graph;

/* A double in the graph that made it. Expressions that are built alike have the same id. */
typedef struct {
    int id;
} psoda_expr;

/* Each means what it does in C. A truth is 1 or 0, and any value but 0 counts as true. */
typedef enum {
    /* One operand. */
    PSODA_OP_NEGATE,
    PSODA_OP_NOT,
    PSODA_OP_TO_FLOAT, /* (double)(float)x */
    PSODA_OP_HOLD,     /* x, but a constant in lsoda's Newton matrix; see docs/graphs.md */
    PSODA_OP_FABS,
    PSODA_OP_SQRT,
    PSODA_OP_CBRT,
    PSODA_OP_EXP,
    PSODA_OP_EXP2,
    PSODA_OP_EXPM1,
    PSODA_OP_LOG,
    PSODA_OP_LOG2,
    PSODA_OP_LOG10,
    PSODA_OP_LOG1P,
    PSODA_OP_SIN,
    PSODA_OP_COS,
    PSODA_OP_TAN,
    PSODA_OP_ASIN,
    PSODA_OP_ACOS,
    PSODA_OP_ATAN,
    PSODA_OP_SINH,
    PSODA_OP_COSH,
    PSODA_OP_TANH,
    PSODA_OP_ASINH,
    PSODA_OP_ACOSH,
    PSODA_OP_ATANH,
    PSODA_OP_ERF,
    PSODA_OP_ERFC,
    PSODA_OP_TGAMMA,
    PSODA_OP_LGAMMA,
    PSODA_OP_FLOOR,
    PSODA_OP_CEIL,
    PSODA_OP_TRUNC,
    PSODA_OP_ROUND,
    PSODA_OP_RINT,
    /* Two operands. */
    PSODA_OP_ADD,
    PSODA_OP_SUBTRACT,
    PSODA_OP_MULTIPLY,
    PSODA_OP_DIVIDE,
    PSODA_OP_POW,
    PSODA_OP_ATAN2,
    PSODA_OP_HYPOT,
    PSODA_OP_FMOD,
    PSODA_OP_REMAINDER,
    PSODA_OP_FMIN,
    PSODA_OP_FMAX,
    PSODA_OP_FDIM,
    PSODA_OP_COPYSIGN,
    PSODA_OP_LESS,
    PSODA_OP_LESS_EQUAL,
    PSODA_OP_GREATER,
    PSODA_OP_GREATER_EQUAL,
    PSODA_OP_EQUAL,
    PSODA_OP_NOT_EQUAL,
    PSODA_OP_AND,
    PSODA_OP_OR,
    PSODA_OP_COUNT
} psoda_op;

/* Finds an operation by its name in math.h, such as "pow". Returns its number of operands, or 0 if
 * there is none of that name. */
int psoda_op_named(const char *name, psoda_op *op);

psoda_status psoda_graph_create(int n_states, int n_params, psoda_graph **graph,
                                psoda_error *error);
void psoda_graph_free(psoda_graph *graph);

/* The graph's first error, or PSODA_OK. */
psoda_status psoda_graph_status(const psoda_graph *graph, psoda_error *error);

psoda_expr psoda_graph_time(psoda_graph *graph);
psoda_expr psoda_graph_state(psoda_graph *graph, int index);
psoda_expr psoda_graph_param(psoda_graph *graph, int index);
psoda_expr psoda_graph_constant(psoda_graph *graph, double value);
psoda_expr psoda_graph_unary(psoda_graph *graph, psoda_op op, psoda_expr x);
psoda_expr psoda_graph_binary(psoda_graph *graph, psoda_op op, psoda_expr left, psoda_expr right);

/* condition ? yes : no. The branch not taken may be NaN or infinite, and has no effect. */
psoda_expr psoda_graph_select(psoda_graph *graph, psoda_expr condition, psoda_expr yes,
                              psoda_expr no);

/* Whether x folded to a constant; if so, and value is not NULL, which. */
bool psoda_graph_is_constant(const psoda_graph *graph, psoda_expr x, double *value);

/* dy[index]/dt = value. Every state needs one; a later call replaces an earlier one. */
void psoda_graph_set_derivative(psoda_graph *graph, int index, psoda_expr value);

/* A root function, whose changes of sign are events, and a derived quantity to output. The model
 * has one more of each than the highest index that was set, and none may be left out. */
void psoda_graph_set_root(psoda_graph *graph, int index, psoda_expr value);
void psoda_graph_set_observable(psoda_graph *graph, int index, psoda_expr value);

/* 1 if that root acts now, else 0. Only new states and new parameters may depend on it. */
psoda_expr psoda_graph_fired(psoda_graph *graph, int root);

/* on_root: what y[index] or p[index] becomes when any root acts. Every value is computed from the
 * old states and parameters. One that is not set stays as it is. */
void psoda_graph_set_new_state(psoda_graph *graph, int index, psoda_expr value);
void psoda_graph_set_new_param(psoda_graph *graph, int index, psoda_expr value);

/* Copies what it needs, so the graph may be freed or changed afterwards. options may be NULL; its
 * sizes may be left at zero. */
psoda_status psoda_model_from_graph(const psoda_graph *graph, const psoda_model_options *options,
                                    psoda_model **model, psoda_error *error);

/* Writes the model as a C file that needs only math.h: rhs, and roots, on_root and observe if it
 * has them. psoda_model_from_source and polysoda_add_model read it back to the same values. */
psoda_status psoda_graph_write_source(const psoda_graph *graph, char **source, psoda_error *error);

/* The same from a model. An opaque one gives its own source; one built ahead of time is refused. */
psoda_status psoda_model_write_source(const psoda_model *model, char **source, psoda_error *error);

/* Frees what either of those two gave. */
void psoda_source_free(char *source);

#ifdef __cplusplus
}
#endif

#endif
