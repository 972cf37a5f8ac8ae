#include "model/c/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/c/machine.h"
#include "model/text.h"

/* A function that the library calls: on_root, which has no output, or name(t, y, p, output). */
typedef struct {
    const char *name;
    const char *output, *length_name;
    int length;
    void (*set_output)(psoda_graph *graph, int index, psoda_expr value);
} entry_point;

static const entry_point on_root = {.name = "on_root"};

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
enum { RHS, ROOTS, OBSERVE, N_ENTRIES };

/* ---- Entry points. ---- */

static bool is_array_of(const c_symbol *parameter, c_kind kind, bool is_const)
{
    const c_type *type = parameter->type;
    return type->kind == C_POINTER && type->target->kind == kind &&
           type->target->is_const == is_const;
}

static bool has_signature(const c_type *function, const entry_point *entry)
{
    const c_symbol *parameter = function->shape->members;
    if (function->target->kind != C_VOID || !parameter || parameter->type->kind != C_DOUBLE)
        return false;
    const int n_inputs = entry->output ? 2 : 1;
    for (int i = 1; i < N_ARGUMENTS; i++) {
        const c_kind kind = !entry->output && i == 1 ? C_INT : C_DOUBLE;
        parameter = parameter->next;
        if (!parameter || !is_array_of(parameter, kind, i <= n_inputs))
            return false;
    }
    return !parameter->next;
}

static psoda_word signature_of(const entry_point *entry)
{
    if (!entry->output)
        return psoda_word_of("void on_root(double t, const int *fired, double *y, double *p)");
    return psoda_word_of("void %s(double t, const double *y, const double *p, double *%s)",
                         entry->name, entry->output);
}

_Noreturn static void refuse_missing(c_reader *reader, const entry_point *entry)
{
    psoda_c_refuse(reader, C_NOWHERE, "the source does not define %s", signature_of(entry).text);
}

static c_symbol *find_function(c_reader *reader, const entry_point *entry)
{
    c_symbol *function = psoda_c_name(reader, entry->name, (int)strlen(entry->name))->symbol;
    if (!function || function->kind != C_ROUTINE || !function->body)
        refuse_missing(reader, entry);
    if (!has_signature(function->type, entry))
        psoda_c_refuse(reader, function->place, "%s must be declared %s", entry->name,
                       signature_of(entry).text);
    return function;
}

/* An optional function and its count go together. A header that was not read may define it. */
static void check_count(c_reader *reader, const c_tokens *tokens, const entry_point *entry)
{
    const bool is_defined = psoda_c_defines(tokens, entry->name);
    if (is_defined && entry->length == 0)
        psoda_c_refuse(reader, C_NOWHERE,
                       "the source defines %s, but %s is 0; set that to the number of values that "
                       "it gives, or rename the function if it is only a helper",
                       entry->name, entry->length_name);
    if (!is_defined && entry->length > 0 && !reader->guessing)
        psoda_c_refuse(reader, C_NOWHERE, "%s is %d, but the source does not define %s",
                       entry->length_name, entry->length, signature_of(entry).text);
}

/* ---- Running. ---- */

static c_value create_array(c_machine *machine, c_kind kind, const char *name,
                            const char *length_name, int length)
{
    c_reader *reader = machine->reader;
    const c_type *type =
        psoda_c_new_type(reader, 0, C_ARRAY, psoda_c_new_type(reader, 0, kind, NULL));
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
    const c_value pointer = create_array(machine, C_DOUBLE, name, length_name, length);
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

static void call(c_machine *machine, c_symbol *function, const c_value arguments[N_ARGUMENTS])
{
    for (int i = 0; i < N_ARGUMENTS; i++)
        C_PUSH(machine->reader, &machine->arguments, arguments[i]);
    (void)psoda_c_call(machine, function, N_ARGUMENTS);
}

static psoda_expr element_of(c_machine *machine, c_value array, int index)
{
    array.first = array.last = index;
    const c_value element = psoda_c_load(machine, &array, C_DOUBLE);
    return (psoda_expr){psoda_c_node_of(machine, &element)};
}

static void run(c_machine *machine, const entry_point *entry, c_symbol *function,
                const inputs *given)
{
    machine->place = function->place;
    const c_value output =
        create_array(machine, C_DOUBLE, entry->output, entry->length_name, entry->length);
    call(machine, function, (const c_value[]){given->t, given->y, given->p, output});
    const c_cell *cells = &machine->cells.items[psoda_c_object_of(machine, &output)->base];
    for (int i = 0; i < entry->length; i++) {
        if (cells[i].value.state == C_UNSET)
            psoda_c_refuse(machine->reader, function->place, "%s never sets %s[%d]; %s is %d",
                           entry->name, entry->output, i, entry->length_name, entry->length);
        entry->set_output(machine->graph, i, element_of(machine, output, i));
    }
}

/* It changes y and p, and so runs last. */
static void run_on_root(c_machine *machine, c_symbol *function, const inputs *given)
{
    const psoda_model_options *options = machine->reader->options;
    psoda_graph *graph = machine->graph;
    machine->place = function->place;
    const c_value fired = create_array(machine, C_INT, "fired", "n_roots", options->n_roots);
    c_object *object = psoda_c_object_of(machine, &fired);
    object->is_read_only = true;
    for (int k = 0; k < options->n_roots; k++) {
        c_value *flag = &machine->cells.items[object->base + k].value;
        *flag = psoda_c_any_integer(C_BOOL,
                                    psoda_c_checked_node(machine, psoda_graph_fired(graph, k).id));
        flag->kind = C_INT;
    }
    psoda_c_object_of(machine, &given->y)->is_read_only = false;
    psoda_c_object_of(machine, &given->p)->is_read_only = false;
    call(machine, function, (const c_value[]){given->t, fired, given->y, given->p});
    for (int i = 0; i < options->n_states; i++)
        psoda_graph_set_new_state(graph, i, element_of(machine, given->y, i));
    for (int i = 0; i < options->n_params; i++)
        psoda_graph_set_new_param(graph, i, element_of(machine, given->p, i));
}

static void run_all(c_machine *machine, const c_symbols *statics,
                    const entry_point entries[N_ENTRIES])
{
    c_reader *reader = machine->reader;
    const psoda_model_options *options = reader->options;
    c_symbol *functions[N_ENTRIES];
    for (int k = 0; k < N_ENTRIES; k++)
        functions[k] = entries[k].length > 0 ? find_function(reader, &entries[k]) : NULL;
    c_symbol *action = reader->reading->has_on_root ? find_function(reader, &on_root) : NULL;
    create_statics(machine, statics);
    inputs given = {.t = unknown_double(machine, psoda_graph_time(machine->graph))};
    given.y = create_input(machine, "y", "n_states", options->n_states, psoda_graph_state);
    given.p = create_input(machine, "p", "n_params", options->n_params, psoda_graph_param);
    for (int k = 0; k < N_ENTRIES; k++) {
        if (functions[k])
            run(machine, &entries[k], functions[k], &given);
    }
    if (action)
        run_on_root(machine, action, &given);
    if (psoda_graph_status(machine->graph, NULL) == PSODA_OUT_OF_MEMORY)
        psoda_c_out_of_memory(reader);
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
    const entry_point entries[N_ENTRIES] = {
        {"rhs", "f", "n_states", options->n_states, psoda_graph_set_derivative},
        {"roots", "g", "n_roots", options->n_roots, psoda_graph_set_root},
        {"observe", "values", "n_observables", options->n_observables, psoda_graph_set_observable}};
    C_PUSH(reader, &machine->objects, (c_object){.name = "NULL"});

    psoda_c_clean_text(reader, source);
    c_tokens tokens = {0};
    psoda_c_preprocess(reader, &tokens);
    reader->reading->has_jacobian = psoda_c_defines(&tokens, "jacobian");
    reader->reading->has_on_root = psoda_c_defines(&tokens, on_root.name);
    if (!reader->guessing)
        check_characters(reader, &tokens);
    check_count(reader, &tokens, &entries[ROOTS]);
    check_count(reader, &tokens, &entries[OBSERVE]);
    if (reader->reading->has_on_root && options->n_roots == 0)
        psoda_c_refuse(
            reader, C_NOWHERE,
            "the source defines on_root, but n_roots is 0; define roots and set n_roots");
    if (reader->guessing)
        return;
    if (options->opaque || options->any_size) {
        if (!psoda_c_defines(&tokens, entries[RHS].name))
            refuse_missing(reader, &entries[RHS]);
        return;
    }
    c_symbols statics = {0};
    psoda_c_parse(reader, tokens.items, &statics);
    run_all(machine, &statics, entries);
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
    if (options->opaque || options->any_size)
        (void)snprintf(reading->opaque_reason, sizeof reading->opaque_reason,
                       "the %s option is set", options->any_size ? "any_size" : "opaque");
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
