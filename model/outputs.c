/* What a graph computes besides its derivatives: roots, observables and the changes at a root. */
#include <stdlib.h>
#include <string.h>

#include "model/error.h"
#include "model/graph.h"

static bool check_range(psoda_graph *graph, const char *array, int index, int limit)
{
    if (psoda_graph_status(graph, NULL) == PSODA_OK && (index < 0 || index >= limit))
        psoda_set_error(&graph->error, PSODA_BAD_MODEL,
                        "%s %d is out of range: the index must be from 0 to %d", array, index,
                        limit - 1);
    return psoda_graph_status(graph, NULL) == PSODA_OK;
}

static void set_output(psoda_graph *graph, psoda_outputs *outputs, int index, psoda_expr value)
{
    if (index >= outputs->capacity) {
        const int capacity = 2 * index + 1;
        int *nodes = realloc(outputs->nodes, (size_t)capacity * sizeof *nodes);
        if (!nodes) {
            psoda_graph_out_of_memory(graph);
            return;
        }
        memset(nodes + outputs->count, 0, (size_t)(capacity - outputs->count) * sizeof *nodes);
        outputs->nodes = nodes;
        outputs->capacity = capacity;
    }
    outputs->nodes[index] = value.id;
    if (index >= outputs->count)
        outputs->count = index + 1;
}

static bool check_unfired(psoda_graph *graph, const char *array, int index, psoda_expr value)
{
    if (psoda_graph_check_expr(graph, value) && (graph->nodes[value.id].depends & PSODA_ON_FIRED))
        psoda_set_error(&graph->error, PSODA_BAD_MODEL,
                        "%s %d depends on psoda_graph_fired, as only a new state or parameter may",
                        array, index);
    return psoda_graph_status(graph, NULL) == PSODA_OK;
}

void psoda_graph_set_derivative(psoda_graph *graph, int index, psoda_expr value)
{
    if (psoda_graph_check_index(graph, "f", index, true) &&
        check_unfired(graph, "derivative", index, value))
        graph->derivatives[index] = value.id;
}

void psoda_graph_set_root(psoda_graph *graph, int index, psoda_expr value)
{
    if (check_range(graph, "root", index, PSODA_MAX_ROOTS) &&
        check_unfired(graph, "root", index, value))
        set_output(graph, &graph->outputs[PSODA_OUTPUT_ROOTS], index, value);
}

void psoda_graph_set_observable(psoda_graph *graph, int index, psoda_expr value)
{
    if (check_range(graph, "observable", index, PSODA_MAX_OBSERVABLES) &&
        check_unfired(graph, "observable", index, value))
        set_output(graph, &graph->outputs[PSODA_OUTPUT_OBSERVABLES], index, value);
}

psoda_expr psoda_graph_fired(psoda_graph *graph, int root)
{
    const bool valid = check_range(graph, "root", root, PSODA_MAX_ROOTS);
    return (psoda_expr){valid ? psoda_graph_leaf(graph, PSODA_OP_FIRED, root) : 0};
}

void psoda_graph_set_new_state(psoda_graph *graph, int index, psoda_expr value)
{
    if (psoda_graph_check_index(graph, "y", index, true) && psoda_graph_check_expr(graph, value))
        set_output(graph, &graph->outputs[PSODA_OUTPUT_NEW_STATES], index, value);
}

void psoda_graph_set_new_param(psoda_graph *graph, int index, psoda_expr value)
{
    if (psoda_graph_check_index(graph, "p", index, false) && psoda_graph_check_expr(graph, value))
        set_output(graph, &graph->outputs[PSODA_OUTPUT_NEW_PARAMS], index, value);
}

bool psoda_graph_has_on_root(const psoda_graph *graph)
{
    return graph->outputs[PSODA_OUTPUT_NEW_STATES].count > 0 ||
           graph->outputs[PSODA_OUTPUT_NEW_PARAMS].count > 0;
}

/* ---- Whether a graph is a whole model. ---- */

static psoda_status check_no_gaps(const psoda_outputs *outputs, const char *name,
                                  psoda_error *error)
{
    for (int i = 0; i < outputs->count; i++) {
        if (!outputs->nodes[i])
            return PSODA_FAIL(error, PSODA_BAD_MODEL,
                              "%s %d is never set, though %s %d is; call psoda_graph_set_%s for it",
                              name, i, name, outputs->count - 1, name);
    }
    return PSODA_OK;
}

static psoda_status check_on_root(const psoda_graph *graph, psoda_error *error)
{
    const int n_roots = graph->outputs[PSODA_OUTPUT_ROOTS].count;
    if (!psoda_graph_has_on_root(graph))
        return PSODA_OK;
    if (n_roots == 0)
        return PSODA_FAIL(error, PSODA_BAD_MODEL,
                          "a new state or parameter is set, but there is no root to bring it "
                          "about; call psoda_graph_set_root");
    for (int i = 1; i < graph->n_nodes; i++) {
        if (graph->nodes[i].op == PSODA_OP_FIRED && graph->nodes[i].value >= n_roots)
            return PSODA_FAIL(error, PSODA_BAD_MODEL,
                              "psoda_graph_fired was called for root %d, which is never set",
                              (int)graph->nodes[i].value);
    }
    return PSODA_OK;
}

psoda_status psoda_graph_check_complete(const psoda_graph *graph, psoda_error *error)
{
    psoda_status status = psoda_graph_status(graph, error);
    for (int i = 0; status == PSODA_OK && i < graph->n_states; i++) {
        if (!graph->derivatives[i])
            return PSODA_FAIL(error, PSODA_BAD_MODEL,
                              "f[%d] is never set; call psoda_graph_set_derivative for each state",
                              i);
    }
    if (status == PSODA_OK)
        status = check_no_gaps(&graph->outputs[PSODA_OUTPUT_ROOTS], "root", error);
    if (status == PSODA_OK)
        status = check_no_gaps(&graph->outputs[PSODA_OUTPUT_OBSERVABLES], "observable", error);
    return status == PSODA_OK ? check_on_root(graph, error) : status;
}

bool psoda_graph_holds_values(const psoda_graph *graph)
{
    for (int i = 1; i < graph->n_nodes; i++) {
        if (graph->nodes[i].op == PSODA_OP_HOLD)
            return true;
    }
    return false;
}
