/* The calls that give a model back as C source. */
#include <stdlib.h>
#include <string.h>

#include "model/analysis.h"
#include "model/emit/plain.h"

typedef struct {
    const psoda_graph *graph;
    const char *own_source; /* of an opaque model */
    char **source;
} request;

static void write_source(psoda_arena *arena, void *data)
{
    const request *asked = data;
    psoda_text text = {.arena = arena};
    if (!asked->own_source)
        psoda_emit_plain(&text, asked->graph);
    *asked->source = strdup(asked->own_source ? asked->own_source : text.characters);
    if (!*asked->source)
        PSODA_ABANDON(arena, PSODA_OUT_OF_MEMORY, "out of memory for the model's source");
}

static psoda_status answer(request asked, psoda_error *error)
{
    psoda_arena arena = {0};
    return psoda_arena_run(&arena, write_source, &asked, error);
}

psoda_status psoda_graph_write_source(const psoda_graph *graph, char **source, psoda_error *error)
{
    if (!source)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "source must not be NULL");
    *source = NULL;
    const psoda_status status = psoda_graph_check_complete(graph, error);
    return status == PSODA_OK ? answer((request){graph, NULL, source}, error) : status;
}

psoda_status psoda_equations_write_source(const psoda_equations *equations, char **source,
                                          psoda_error *error)
{
    return answer((request){&equations->graph, equations->source, source}, error);
}

void psoda_source_free(char *source)
{
    free(source);
}
