#include "model/equations.h"

#include <stdlib.h>
#include <string.h>

#include "model/analysis.h"
#include "model/c/read.h"
#include "model/error.h"

enum { MOST_PATTERN_ENTRIES = 20000000 };

static psoda_status check_pattern(const psoda_model_options *options, psoda_error *error)
{
    const int n = options->n_states;
    if (options->n_pattern > 0 && !options->pattern)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_pattern is %zu, but pattern is NULL",
                          options->n_pattern);
    if (options->pattern && options->n_pattern == 0)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "pattern is given, but n_pattern is 0; set it to the number of entries");
    if (options->n_pattern > MOST_PATTERN_ENTRIES)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_pattern is %zu; the limit is %d",
                          options->n_pattern, MOST_PATTERN_ENTRIES);
    for (size_t k = 0; k < options->n_pattern; k++) {
        const psoda_entry entry = options->pattern[k];
        if (entry.row < 0 || entry.row >= n || entry.column < 0 || entry.column >= n)
            return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                              "pattern[%zu] is (%d, %d); rows and columns must be from 0 to %d", k,
                              entry.row, entry.column, n - 1);
    }
    return PSODA_OK;
}

static psoda_status check_options(const psoda_model_options *options, psoda_error *error)
{
    const psoda_status status = psoda_check_sizes(options->n_states, options->n_params, error);
    if (status != PSODA_OK)
        return status;
    if (options->n_roots < 0 || options->n_roots > PSODA_MAX_ROOTS)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_roots is %d; it must be from 0 to %d",
                          options->n_roots, PSODA_MAX_ROOTS);
    if (options->n_observables < 0 || options->n_observables > PSODA_MAX_OBSERVABLES)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "n_observables is %d; it must be from 0 to %d",
                          options->n_observables, PSODA_MAX_OBSERVABLES);
    if ((unsigned)options->storage > PSODA_STORAGE_STRIDED)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "storage is %d, which is not a psoda_storage",
                          (int)options->storage);
    if (options->lower < 0 || options->upper < 0)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "lower is %d and upper is %d; neither may be negative", options->lower,
                          options->upper);
    if (!options->banded && (options->lower || options->upper))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "lower or upper is given, but banded is not set; set it too");
    if (options->banded && options->pattern)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "give either banded or pattern, not both");
    if (options->any_size &&
        (options->banded || options->pattern || options->n_roots || options->n_observables))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "a model of any size has no band, pattern, roots or observables");
    if (options->user_data && !options->any_size)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "user_data is given, but only an rhs of any size takes it; set any_size");
    return check_pattern(options, error);
}

typedef struct {
    const psoda_model_options *options;
    const psoda_graph *graph;     /* NULL for an opaque model */
    const psoda_reading *reading; /* of an opaque model */
    psoda_equations *equations;
    bool holding;
} request;

static void *kept_array(psoda_arena *arena, const void *items, size_t count, size_t size)
{
    return count ? psoda_keep(memcpy(psoda_allocate(arena, count, size), items, count * size))
                 : NULL;
}

static const char *kept_copy(psoda_arena *arena, const char *text)
{
    return kept_array(arena, text, strlen(text) + 1, 1);
}

static psoda_graph kept_graph(psoda_arena *arena, const psoda_graph *graph)
{
    psoda_graph copy = *graph;
    copy.buckets = NULL;
    copy.nodes = kept_array(arena, graph->nodes, (size_t)graph->n_nodes, sizeof *graph->nodes);
    copy.derivatives = kept_array(arena, graph->derivatives, (size_t)graph->n_states, sizeof(int));
    for (int kind = 0; kind < PSODA_OUTPUT_KINDS; kind++) {
        psoda_outputs *outputs = &copy.outputs[kind];
        outputs->nodes = kept_array(arena, outputs->nodes, (size_t)outputs->count, sizeof(int));
    }
    return copy;
}

static void analyse(psoda_arena *arena, void *data)
{
    const request *asked = data;
    const psoda_model_options *options = asked->options;
    psoda_equations *equations = asked->equations;
    equations->info.n_states = options->n_states;
    equations->info.n_params = options->n_params;
    equations->info.any_size = options->any_size;
    equations->info.n_roots = options->n_roots;
    equations->info.n_observables = options->n_observables;
    equations->storage = options->storage ? options->storage : PSODA_DEFAULT_STORAGE;
    if (asked->graph) {
        equations->info.holds_values = asked->holding;
        if (!asked->holding)
            equations->graph = kept_graph(arena, asked->graph);
        psoda_analyse_graph(equations, asked->graph, options);
        return;
    }
    equations->source = kept_copy(arena, asked->reading->text);
    equations->file_name = kept_copy(arena, options->file_name ? options->file_name : "model.c");
    equations->info.opaque_reason = kept_copy(arena, asked->reading->opaque_reason);
    equations->info.has_on_root = asked->reading->has_on_root;
    psoda_analyse_opaque(equations, asked->reading->has_jacobian, options);
}

static psoda_status make_one(request asked, psoda_equations **equations, psoda_error *error)
{
    asked.equations = calloc(1, sizeof *asked.equations);
    if (!asked.equations)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the model");
    const psoda_status status = psoda_arena_run(&asked.equations->arena, analyse, &asked, error);
    if (status == PSODA_OK)
        *equations = asked.equations;
    else
        psoda_equations_free(asked.equations);
    return status;
}

static psoda_status make_equations(request asked, psoda_equations **equations, psoda_error *error)
{
    psoda_status status = make_one(asked, equations, error);
    if (status != PSODA_OK || !asked.graph || !psoda_graph_holds_values(asked.graph))
        return status;
    psoda_equations *exact = *equations;
    asked.holding = true;
    status = make_one(asked, &exact->held, error);
    if (status != PSODA_OK) {
        psoda_equations_free(exact);
        *equations = NULL;
        return status;
    }
    /* Users see lsoda's matrix, and whether onestep can have an exact one. */
    exact->described = exact->held->info;
    exact->described.jacobian = exact->info.jacobian;
    return PSODA_OK;
}

psoda_status psoda_equations_from_source(const char *source, const psoda_model_options *options,
                                         psoda_equations **equations, psoda_error *error)
{
    *equations = NULL;
    if (!source)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "source must not be NULL");
    if (!options)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "options must not be NULL: it gives n_states and n_params");
    psoda_reading reading;
    psoda_status status = check_options(options, error);
    if (status == PSODA_OK)
        status = psoda_read_c(source, options, &reading, error);
    if (status != PSODA_OK)
        return status;
    status =
        make_equations((request){options, reading.graph, &reading, NULL, false}, equations, error);
    psoda_graph_free(reading.graph);
    free(reading.text);
    return status;
}

psoda_status psoda_describe_functions(const psoda_model_options *options, bool has_jacobian,
                                      psoda_model_info *info, psoda_error *error)
{
    char no_text[] = "";
    const psoda_reading reading = {.text = no_text, .has_jacobian = has_jacobian};
    psoda_model_options full = *options;
    full.any_size = true;
    psoda_equations *equations = NULL;
    psoda_status status = check_options(&full, error);
    if (status == PSODA_OK)
        status =
            make_equations((request){.options = &full, .reading = &reading}, &equations, error);
    if (status != PSODA_OK)
        return status;
    *info = equations->info;
    info->opaque_reason = "it is a function pointer";
    psoda_equations_free(equations);
    return PSODA_OK;
}

static psoda_status check_graph(const psoda_graph *graph, const psoda_model_options *options,
                                psoda_error *error)
{
    const psoda_status status = psoda_graph_check_complete(graph, error);
    if (status != PSODA_OK)
        return status;
    if ((options->n_states && options->n_states != graph->n_states) ||
        (options->n_params && options->n_params != graph->n_params))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "options has n_states = %d and n_params = %d, but the graph has %d and "
                          "%d; leave them at zero",
                          options->n_states, options->n_params, graph->n_states, graph->n_params);
    const int n_roots = graph->outputs[PSODA_OUTPUT_ROOTS].count;
    const int n_observables = graph->outputs[PSODA_OUTPUT_OBSERVABLES].count;
    if ((options->n_roots && options->n_roots != n_roots) ||
        (options->n_observables && options->n_observables != n_observables))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "options has n_roots = %d and n_observables = %d, but the graph has %d "
                          "and %d; leave them at zero",
                          options->n_roots, options->n_observables, n_roots, n_observables);
    if (options->opaque || options->any_size)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "%s is set, but it applies only to source",
                          options->opaque ? "opaque" : "any_size");
    return PSODA_OK;
}

psoda_status psoda_equations_from_graph(const psoda_graph *graph,
                                        const psoda_model_options *options,
                                        psoda_equations **equations, psoda_error *error)
{
    *equations = NULL;
    psoda_model_options full = options ? *options : (psoda_model_options){0};
    psoda_status status = check_graph(graph, &full, error);
    if (status != PSODA_OK)
        return status;
    full.n_states = graph->n_states;
    full.n_params = graph->n_params;
    full.n_roots = graph->outputs[PSODA_OUTPUT_ROOTS].count;
    full.n_observables = graph->outputs[PSODA_OUTPUT_OBSERVABLES].count;
    status = check_options(&full, error);
    if (status != PSODA_OK)
        return status;
    return make_equations((request){&full, graph, NULL, NULL, false}, equations, error);
}

void psoda_equations_free(psoda_equations *equations)
{
    while (equations) {
        psoda_equations *held = equations->held;
        psoda_arena_free(&equations->arena);
        free(equations);
        equations = held;
    }
}

const psoda_model_info *psoda_equations_info(const psoda_equations *equations)
{
    return equations->held ? &equations->described : &equations->info;
}
