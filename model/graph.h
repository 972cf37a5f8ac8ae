/* The expression graph. Equal nodes are merged, and a node's operands always come before it, so
 * every pass is a loop over the nodes and no depth of expression can exhaust the stack. */
#ifndef PSODA_MODEL_GRAPH_H
#define PSODA_MODEL_GRAPH_H

#include "model/operation.h"
#include "polysoda/graph.h"

/* Bits of psoda_node.depends. */
enum { PSODA_ON_PARAMS = 1, PSODA_ON_TIME = 2, PSODA_ON_STATES = 4, PSODA_ON_FIRED = 8 };

typedef struct {
    unsigned char op; /* a psoda_op, or one of the kinds in operation.h */
    unsigned char depends;
    bool is_polynomial;               /* in time and the states */
    bool may_jump;                    /* as the states change; x / fabs(x) does */
    int operands[PSODA_MAX_OPERANDS]; /* 0 where there is none */
    double value;                     /* of a constant; the index of any other leaf */
} psoda_node;

typedef struct {
    int *nodes; /* 0 for one that is not set */
    int count, capacity;
} psoda_outputs;

enum {
    PSODA_OUTPUT_ROOTS,
    PSODA_OUTPUT_OBSERVABLES,
    PSODA_OUTPUT_NEW_STATES,
    PSODA_OUTPUT_NEW_PARAMS,
    PSODA_OUTPUT_KINDS
};

struct psoda_graph {
    int n_states, n_params;
    psoda_node *nodes;
    int n_nodes, capacity, max_nodes;
    int *buckets;     /* 2 capacity of them, open addressing; 0 is empty */
    int *derivatives; /* for each state a node, or 0 if it is not set */
    psoda_outputs outputs[PSODA_OUTPUT_KINDS];
    psoda_error error;
};

/* Refuses sizes that no model may have. */
psoda_status psoda_check_sizes(int n_states, int n_params, psoda_error *error);

/* These make the graph fail if an argument is wrong, and tell whether it is still sound. */
bool psoda_graph_check_index(psoda_graph *graph, const char *array, int index, bool of_states);
bool psoda_graph_check_expr(psoda_graph *graph, psoda_expr x);

/* Refuses a graph that has failed, or lacks a part. */
psoda_status psoda_graph_check_complete(const psoda_graph *graph, psoda_error *error);

bool psoda_graph_has_on_root(const psoda_graph *graph);
bool psoda_graph_holds_values(const psoda_graph *graph);

/* The node for op on operands that are in the graph (0 for those that op lacks), folded where
 * that keeps every IEEE result. 0 once the graph has failed. */
int psoda_graph_node(psoda_graph *graph, int op, int a, int b, int c);
int psoda_graph_leaf(psoda_graph *graph, int op, double value);

/* Adds a node as it stands, unless an equal one is there. 0 once the graph has failed. */
int psoda_graph_intern(psoda_graph *graph, psoda_node node);

/* The node that is equal to this one, or 0. */
int psoda_graph_find(const psoda_graph *graph, psoda_node node);

/* Whether node is the constant value, of either sign if that is zero. */
bool psoda_graph_node_is(const psoda_graph *graph, int node, double value);

/* Makes the graph fail for lack of memory, unless it has failed already. */
void psoda_graph_out_of_memory(psoda_graph *graph);

/* Interprets the graph: values gets one number for each node. No root has fired. */
void psoda_graph_values(const psoda_graph *graph, double t, const double *y, const double *p,
                        double *values);

/* Interprets the derivatives into f; one that is not set is NaN. False if memory ran out. */
bool psoda_graph_evaluate(const psoda_graph *graph, double t, const double *y, const double *p,
                          double *f);

#endif
