#include "model/c/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/c/machine.h"

/* A function that the library calls as name(t, y, p, output). */
typedef struct {
    const char *name;
    const char *output, *length_name;
    int length;
    void (*set_output)(psoda_graph *graph, int index, psoda_expr value);
} entry_point;

typedef struct {
    c_value t, y, p;
} inputs;

typedef struct {
    const char *source;
    const psoda_model_options *options;
    psoda_reading *reading;
    psoda_graph *graph;
} request;

enum { N_ARGUMENTS = 4 };

/* ---- Entry points. ---- */

static bool is_array_of_doubles(const c_symbol *parameter, bool is_const)
{
    const c_type *type = parameter->type;
    return type->kind == C_POINTER && type->target->kind == C_DOUBLE &&
           type->target->is_const == is_const;
}

static bool has_signature(const c_type *function)
{
    const c_symbol *parameter = function->shape->members;
    if (function->target->kind != C_VOID || !parameter || parameter->type->kind != C_DOUBLE)
        return false;
    for (int i = 1; i < N_ARGUMENTS; i++) {
        parameter = parameter->next;
        if (!parameter || !is_array_of_doubles(parameter, i < N_ARGUMENTS - 1))
            return false;
    }
    return !parameter->next;
}

#define SIGNATURE "void %s(double t, const double *y, const double *p, double *%s)"

_Noreturn static void refuse_missing(c_reader *reader, const entry_point *entry)
{
    psoda_c_refuse(reader, C_NOWHERE, "the source does not define " SIGNATURE, entry->name,
                   entry->output);
}

static c_symbol *find_function(c_reader *reader, const entry_point *entry)
{
    c_symbol *function = psoda_c_name(reader, entry->name, (int)strlen(entry->name))->symbol;
    if (!function || function->kind != C_ROUTINE || !function->body)
        refuse_missing(reader, entry);
    if (!has_signature(function->type))
        psoda_c_refuse(reader, function->place, "%s must be declared " SIGNATURE, entry->name,
                       entry->name, entry->output);
    return function;
}

/* ---- Running. ---- */

static c_value create_array(c_machine *machine, const char *name, const char *length_name,
                            int length)
{
    c_reader *reader = machine->reader;
    const c_type *type =
        psoda_c_new_type(reader, 0, C_ARRAY, psoda_c_new_type(reader, 0, C_DOUBLE, NULL));
    psoda_c_set_length(type, length);
    const c_value pointer = psoda_c_create(machine, type, NULL);
    c_object *object = psoda_c_object_of(machine, &pointer);
    object->name = name;
    object->length_name = length_name;
    return pointer;
}

static c_value unknown_double(c_machine *machine, psoda_expr leaf)
{
    return (c_value){
        .kind = C_DOUBLE, .state = C_SET, .node = psoda_c_checked_node(machine, leaf.id)};
}

static c_value create_input(c_machine *machine, const char *name, const char *length_name,
                            int length, psoda_expr (*leaf)(psoda_graph *, int))
{
    const c_value pointer = create_array(machine, name, length_name, length);
    c_object *object = psoda_c_object_of(machine, &pointer);
    object->is_read_only = true;
    for (int i = 0; i < length; i++)
        machine->cells.items[object->base + i].value =
            unknown_double(machine, leaf(machine->graph, i));
    return pointer;
}

static void create_statics(c_machine *machine, const c_symbols *statics)
{
    for (int i = 0; i < statics->count; i++) {
        c_symbol *variable = statics->items[i];
        machine->place = variable->place;
        const c_value address = psoda_c_create(machine, variable->type, variable);
        psoda_c_store(machine, &address, variable->type, NULL);
    }
    for (int i = 0; i < statics->count; i++) {
        const c_value address = psoda_c_address_of(machine, statics->items[i]);
        psoda_c_initialise(machine, statics->items[i], &address);
    }
    for (int i = 1; i < machine->objects.count; i++)
        machine->objects.items[i].is_shared = true;
}

static void run(c_machine *machine, const entry_point *entry, c_symbol *function,
                const inputs *given)
{
    machine->place = function->place;
    const c_value output = create_array(machine, entry->output, entry->length_name, entry->length);
    const c_value arguments[N_ARGUMENTS] = {given->t, given->y, given->p, output};
    for (int i = 0; i < N_ARGUMENTS; i++)
        C_PUSH(machine->reader, &machine->arguments, arguments[i]);
    (void)psoda_c_call(machine, function, N_ARGUMENTS);
    const c_cell *cells = &machine->cells.items[psoda_c_object_of(machine, &output)->base];
    for (int i = 0; i < entry->length; i++) {
        if (cells[i].value.state == C_UNSET)
            psoda_c_refuse(machine->reader, function->place, "%s never sets %s[%d]; %s is %d",
                           entry->name, entry->output, i, entry->length_name, entry->length);
        c_value element = output;
        element.first = element.last = i;
        element = psoda_c_load(machine, &element, C_DOUBLE);
        entry->set_output(machine->graph, i, (psoda_expr){psoda_c_node_of(machine, &element)});
    }
}

/* Characters that are not C are named first, as they cause confusing errors further on. */
static void check_characters(c_reader *reader, const c_tokens *tokens)
{
    for (int i = 0; i < tokens->count; i++)
        if (tokens->items[i].kind == C_STRAY)
            psoda_c_report_stray(reader, &tokens->items[i]);
}

static void read_source(c_machine *machine, const char *source)
{
    c_reader *reader = machine->reader;
    const psoda_model_options *options = reader->options;
    const entry_point rhs = {"rhs", "f", "n_states", options->n_states, psoda_graph_set_derivative};
    C_PUSH(reader, &machine->objects, (c_object){.name = "NULL"});

    psoda_c_clean_text(reader, source);
    c_tokens tokens = {0};
    psoda_c_preprocess(reader, &tokens);
    reader->reading->has_jacobian = psoda_c_defines(&tokens, "jacobian");
    if (reader->guessing)
        return;
    check_characters(reader, &tokens);
    if (options->opaque) {
        if (!psoda_c_defines(&tokens, rhs.name))
            refuse_missing(reader, &rhs);
        return;
    }
    c_symbols statics = {0};
    psoda_c_parse(reader, tokens.items, &statics);
    c_symbol *function = find_function(reader, &rhs);
    create_statics(machine, &statics);
    inputs given = {.t = unknown_double(machine, psoda_graph_time(machine->graph))};
    given.y = create_input(machine, "y", "n_states", options->n_states, psoda_graph_state);
    given.p = create_input(machine, "p", "n_params", options->n_params, psoda_graph_param);
    run(machine, &rhs, function, &given);
}

static void read_model(psoda_arena *arena, void *data)
{
    const request *asked = data;
    c_reader reader = {.options = asked->options, .reading = asked->reading, .arena = arena};
    c_machine machine = {.reader = &reader, .graph = asked->graph};
    reader.machine = &machine;
    read_source(&machine, asked->source);
}

psoda_status psoda_read_c(const char *source, const psoda_model_options *options,
                          psoda_reading *reading, psoda_error *error)
{
    *reading = (psoda_reading){0};
    psoda_graph *graph = NULL;
    psoda_status status = psoda_graph_create(options->n_states, options->n_params, &graph, error);
    if (status != PSODA_OK)
        return status;
    psoda_arena arena = {0};
    status = psoda_arena_run(&arena, read_model, &(request){source, options, reading, graph}, NULL);
    if (options->opaque)
        (void)snprintf(reading->opaque_reason, sizeof reading->opaque_reason,
                       "the opaque option is set");
    if (status == PSODA_OK && !reading->opaque_reason[0])
        reading->graph = graph;
    else
        psoda_graph_free(graph);
    if (status != PSODA_OK) {
        free(reading->text);
        *reading = (psoda_reading){0};
        if (error)
            *error = arena.error;
    }
    return status;
}
