#include "model/graph.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/error.h"

enum { FIRST_CAPACITY = 64 };

static bool has_failed(const psoda_graph *graph)
{
    return !graph || graph->error.status != PSODA_OK;
}

void psoda_graph_out_of_memory(psoda_graph *graph)
{
    if (!has_failed(graph))
        psoda_set_error(&graph->error, PSODA_OUT_OF_MEMORY, "out of memory for the model's graph");
}

/* ---- Merging equal nodes. ---- */

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word ^ (word >> 32U)) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29U);
}

static bool same_node(const psoda_node *a, const psoda_node *b)
{
    return a->op == b->op && bits_of(a->value) == bits_of(b->value) &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* The bucket that holds node, or the empty one where it belongs. */
static int *find_bucket(const psoda_graph *graph, const psoda_node *node)
{
    uint64_t hash = mix(node->op, bits_of(node->value));
    for (int i = 0; i < PSODA_MAX_OPERANDS; i++)
        hash = mix(hash, (uint64_t)node->operands[i]);
    const uint64_t mask = 2 * (uint64_t)graph->capacity - 1;
    for (;; hash++) {
        int *bucket = &graph->buckets[hash & mask];
        if (*bucket == 0 || same_node(&graph->nodes[*bucket], node))
            return bucket;
    }
}

static bool reserve(psoda_graph *graph, int capacity)
{
    psoda_node *nodes = realloc(graph->nodes, (size_t)capacity * sizeof *nodes);
    if (!nodes)
        return false;
    graph->nodes = nodes;
    int *buckets = calloc(2 * (size_t)capacity, sizeof *buckets);
    if (!buckets)
        return false;
    free(graph->buckets);
    graph->buckets = buckets;
    graph->capacity = capacity;
    for (int i = 1; i < graph->n_nodes; i++)
        *find_bucket(graph, &nodes[i]) = i;
    return true;
}

int psoda_graph_find(const psoda_graph *graph, psoda_node node)
{
    return *find_bucket(graph, &node);
}

int psoda_graph_intern(psoda_graph *graph, psoda_node node)
{
    if (has_failed(graph))
        return 0;
    if (graph->n_nodes == graph->capacity && !reserve(graph, 2 * graph->capacity)) {
        psoda_graph_out_of_memory(graph);
        return 0;
    }
    int *bucket = find_bucket(graph, &node);
    const int existing = *bucket;
    if (existing)
        return existing;
    if (graph->n_nodes > graph->max_nodes) {
        psoda_set_error(&graph->error, PSODA_BAD_MODEL,
                        "the model needs more than %d operations, which is the limit for a graph",
                        graph->max_nodes);
        return 0;
    }
    graph->nodes[graph->n_nodes] = node;
    *bucket = graph->n_nodes++;
    return *bucket;
}

int psoda_graph_leaf(psoda_graph *graph, int op, double value)
{
    psoda_node node = {.op = (unsigned char)op, .is_polynomial = true, .value = value};
    if (op == PSODA_OP_STATE)
        node.depends = PSODA_ON_STATES;
    else if (op == PSODA_OP_TIME)
        node.depends = PSODA_ON_TIME;
    else if (op == PSODA_OP_FIRED)
        node.depends = PSODA_ON_FIRED;
    else if (op != PSODA_OP_CONSTANT)
        node.depends = PSODA_ON_PARAMS;
    return psoda_graph_intern(graph, node);
}

/* ---- Folding. ---- */

bool psoda_graph_node_is(const psoda_graph *graph, int node, double value)
{
    return graph->nodes[node].op == PSODA_OP_CONSTANT && graph->nodes[node].value == value;
}

static bool is_exactly(const psoda_graph *graph, int node, double value)
{
    return psoda_graph_node_is(graph, node, value) &&
           bits_of(graph->nodes[node].value) == bits_of(value);
}

/* The operand that stays when the other is the identity, or 0. */
static int other_than(const psoda_graph *graph, int a, int b, double identity)
{
    if (is_exactly(graph, a, identity))
        return b;
    return is_exactly(graph, b, identity) ? a : 0;
}

/* An existing node with the same value for every input, signed zeros and NaN included, or 0. */
static int equivalent(const psoda_graph *graph, int op, int a, int b, int c)
{
    const psoda_node *first = &graph->nodes[a];
    switch (op) {
    case PSODA_OP_NEGATE:
        return first->op == PSODA_OP_NEGATE ? first->operands[0] : 0;
    case PSODA_OP_ADD:
        return other_than(graph, a, b, -0.0);
    case PSODA_OP_SUBTRACT:
        return is_exactly(graph, b, 0.0) ? a : 0;
    case PSODA_OP_MULTIPLY:
        return other_than(graph, a, b, 1.0);
    case PSODA_OP_DIVIDE:
    case PSODA_OP_POW:
        return is_exactly(graph, b, 1.0) ? a : 0;
    case PSODA_OP_SELECT:
        if (first->op == PSODA_OP_CONSTANT)
            return first->value != 0.0 ? b : c;
        return b == c ? b : 0;
    default:
        return 0;
    }
}

/* Whether x settles an && or an || whatever the other operand is. */
static bool settles(const psoda_graph *graph, int op, int x)
{
    const psoda_node *node = &graph->nodes[x];
    if (node->op != PSODA_OP_CONSTANT)
        return false;
    return op == (node->value != 0.0 ? PSODA_OP_OR : PSODA_OP_AND);
}

static bool is_polynomial(const psoda_graph *graph, const psoda_node *node)
{
    const int op = node->op;
    if (op != PSODA_OP_NEGATE && op != PSODA_OP_ADD && op != PSODA_OP_SUBTRACT &&
        op != PSODA_OP_MULTIPLY && op != PSODA_OP_PRODUCT)
        return node->depends == PSODA_ON_PARAMS;
    return graph->nodes[node->operands[0]].is_polynomial &&
           (op == PSODA_OP_NEGATE || graph->nodes[node->operands[1]].is_polynomial);
}

static bool may_jump(const psoda_graph *graph, const psoda_node *node)
{
    const int op = node->op;
    bool jumps = psoda_operation_of(op)->is_truth ||
                 (op >= PSODA_OP_FLOOR && op <= PSODA_OP_RINT) ||
                 (op >= PSODA_OP_ATAN2 && op <= PSODA_OP_REMAINDER) || op == PSODA_OP_FABS ||
                 op == PSODA_OP_COPYSIGN;
    for (int k = 0; k < psoda_operation_of(op)->arity; k++)
        jumps |= graph->nodes[node->operands[k]].may_jump;
    return jumps && (node->depends & PSODA_ON_STATES);
}

int psoda_graph_node(psoda_graph *graph, int op, int a, int b, int c)
{
    if (has_failed(graph))
        return 0;
    const int existing = equivalent(graph, op, a, b, c);
    if (existing)
        return existing;
    psoda_node node = {.op = (unsigned char)op, .operands = {a, b, c}};
    if (psoda_operation_of(op)->commutes && a > b) {
        node.operands[0] = b;
        node.operands[1] = a;
    }
    double values[PSODA_MAX_OPERANDS];
    for (int i = 0; i < PSODA_MAX_OPERANDS; i++) {
        node.depends |= graph->nodes[node.operands[i]].depends;
        values[i] = graph->nodes[node.operands[i]].value;
    }
    if (!node.depends || settles(graph, op, a) || settles(graph, op, b))
        return psoda_graph_leaf(graph, PSODA_OP_CONSTANT, psoda_operation_apply(op, values));
    node.is_polynomial = is_polynomial(graph, &node);
    node.may_jump = may_jump(graph, &node);
    return psoda_graph_intern(graph, node);
}

/* ---- The public calls, which check their arguments. ---- */

psoda_status psoda_check_sizes(int n_states, int n_params, psoda_error *error)
{
    if (n_states < 1 || n_states > PSODA_MAX_STATES)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_states is %d; it must be from 1 to %d",
                          n_states, PSODA_MAX_STATES);
    if (n_params < 0 || n_params > PSODA_MAX_PARAMS)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_params is %d; it must be from 0 to %d",
                          n_params, PSODA_MAX_PARAMS);
    return PSODA_OK;
}

psoda_status psoda_graph_create(int n_states, int n_params, psoda_graph **graph, psoda_error *error)
{
    if (!graph)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "graph must not be NULL");
    *graph = NULL;
    const psoda_status status = psoda_check_sizes(n_states, n_params, error);
    if (status != PSODA_OK)
        return status;
    psoda_graph *made = calloc(1, sizeof *made);
    if (made)
        made->derivatives = calloc((size_t)n_states, sizeof *made->derivatives);
    if (!made || !made->derivatives || !reserve(made, FIRST_CAPACITY)) {
        psoda_graph_free(made);
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the model's graph");
    }
    made->n_states = n_states;
    made->n_params = n_params;
    made->max_nodes = PSODA_MAX_NODES;
    made->nodes[made->n_nodes++] = (psoda_node){.op = PSODA_OP_NONE, .value = NAN};
    *graph = made;
    return PSODA_OK;
}

void psoda_graph_free(psoda_graph *graph)
{
    if (!graph)
        return;
    free(graph->nodes);
    free(graph->buckets);
    free(graph->derivatives);
    for (int kind = 0; kind < PSODA_OUTPUT_KINDS; kind++)
        free(graph->outputs[kind].nodes);
    free(graph);
}

psoda_status psoda_graph_status(const psoda_graph *graph, psoda_error *error)
{
    if (!graph)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "graph must not be NULL");
    if (error && has_failed(graph))
        *error = graph->error;
    return graph->error.status;
}

bool psoda_graph_check_index(psoda_graph *graph, const char *array, int index, bool of_states)
{
    if (has_failed(graph))
        return false;
    const int count = of_states ? graph->n_states : graph->n_params;
    if (index < 0 || index >= count)
        psoda_set_error(&graph->error, PSODA_BAD_MODEL, "%s[%d] is out of range: %s is %d", array,
                        index, of_states ? "n_states" : "n_params", count);
    return !has_failed(graph);
}

bool psoda_graph_check_expr(psoda_graph *graph, psoda_expr x)
{
    if (!has_failed(graph) && (x.id < 1 || x.id >= graph->n_nodes))
        psoda_set_error(&graph->error, PSODA_BAD_ARGUMENT,
                        "the expression with id %d was not made by this graph", x.id);
    return !has_failed(graph);
}

static bool check_op(psoda_graph *graph, psoda_op op, int arity)
{
    if (!has_failed(graph) &&
        ((unsigned)op >= PSODA_OP_COUNT || psoda_operation_of((int)op)->arity != arity))
        psoda_set_error(&graph->error, PSODA_BAD_ARGUMENT, "op %d is not a %s operation", (int)op,
                        arity == 1 ? "unary" : "binary");
    return !has_failed(graph);
}

psoda_expr psoda_graph_time(psoda_graph *graph)
{
    return (psoda_expr){psoda_graph_leaf(graph, PSODA_OP_TIME, 0.0)};
}

psoda_expr psoda_graph_state(psoda_graph *graph, int index)
{
    const bool valid = psoda_graph_check_index(graph, "y", index, true);
    return (psoda_expr){valid ? psoda_graph_leaf(graph, PSODA_OP_STATE, index) : 0};
}

psoda_expr psoda_graph_param(psoda_graph *graph, int index)
{
    const bool valid = psoda_graph_check_index(graph, "p", index, false);
    return (psoda_expr){valid ? psoda_graph_leaf(graph, PSODA_OP_PARAM, index) : 0};
}

psoda_expr psoda_graph_constant(psoda_graph *graph, double value)
{
    return (psoda_expr){psoda_graph_leaf(graph, PSODA_OP_CONSTANT, value)};
}

psoda_expr psoda_graph_unary(psoda_graph *graph, psoda_op op, psoda_expr x)
{
    const bool valid = check_op(graph, op, 1) && psoda_graph_check_expr(graph, x);
    return (psoda_expr){valid ? psoda_graph_node(graph, (int)op, x.id, 0, 0) : 0};
}

psoda_expr psoda_graph_binary(psoda_graph *graph, psoda_op op, psoda_expr left, psoda_expr right)
{
    const bool valid = check_op(graph, op, 2) && psoda_graph_check_expr(graph, left) &&
                       psoda_graph_check_expr(graph, right);
    return (psoda_expr){valid ? psoda_graph_node(graph, (int)op, left.id, right.id, 0) : 0};
}

psoda_expr psoda_graph_select(psoda_graph *graph, psoda_expr condition, psoda_expr yes,
                              psoda_expr no)
{
    if (!psoda_graph_check_expr(graph, condition) || !psoda_graph_check_expr(graph, yes) ||
        !psoda_graph_check_expr(graph, no))
        return (psoda_expr){0};
    return (psoda_expr){psoda_graph_node(graph, PSODA_OP_SELECT, condition.id, yes.id, no.id)};
}

bool psoda_graph_is_constant(const psoda_graph *graph, psoda_expr x, double *value)
{
    if (!graph || x.id < 1 || x.id >= graph->n_nodes || graph->nodes[x.id].op != PSODA_OP_CONSTANT)
        return false;
    if (value)
        *value = graph->nodes[x.id].value;
    return true;
}

/* ---- The interpreter. ---- */

void psoda_graph_values(const psoda_graph *graph, double t, const double *y, const double *p,
                        double *values)
{
    for (int i = 0; i < graph->n_nodes; i++) {
        const psoda_node *node = &graph->nodes[i];
        const int *operands = node->operands;
        if (operands[0]) {
            const double x[] = {values[operands[0]], values[operands[1]], values[operands[2]]};
            values[i] = psoda_operation_apply(node->op, x);
        } else if (node->op == PSODA_OP_STATE) {
            values[i] = y[(int)node->value];
        } else if (node->op == PSODA_OP_PARAM) {
            values[i] = p[(int)node->value];
        } else if (node->op == PSODA_OP_FIRED) {
            values[i] = 0.0;
        } else {
            values[i] = node->op == PSODA_OP_TIME ? t : node->value;
        }
    }
}

bool psoda_graph_evaluate(const psoda_graph *graph, double t, const double *y, const double *p,
                          double *f)
{
    double *values = calloc((size_t)graph->n_nodes, sizeof *values);
    if (!values)
        return false;
    psoda_graph_values(graph, t, y, p, values);
    for (int i = 0; i < graph->n_states; i++)
        f[i] = values[graph->derivatives[i]];
    free(values);
    return true;
}
