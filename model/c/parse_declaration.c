/* Declarations, initialisers and function definitions. */
#include "model/c/parser.h"

/* ---- Initialisers (C11 6.7.9), which become a list of stores. ---- */

typedef struct {
    c_parser *parser;
    c_sequence stores;
    c_expression *waiting; /* parsed, but not yet given a place */
} initialiser;

/* One element or member of an aggregate. */
typedef struct {
    const c_type *whole;
    long index;
    const c_symbol *member;
} cursor;

static void read_value(initialiser *state, const c_type *type, long cell);

static void add_store(initialiser *state, const c_type *type, long cell, c_expression *value)
{
    c_statement *store = psoda_c_append(state->parser, &state->stores, C_STORE);
    store->type = type;
    store->number = cell;
    store->expression = value;
}

static bool is_designator(const c_token *token)
{
    return token->name->code == '[' || token->name->code == '.';
}

static bool is_past_end(const cursor *at)
{
    if (at->whole->kind == C_STRUCT)
        return !at->member;
    return at->index < 0 || (at->whole->shape->length && at->index >= at->whole->shape->length);
}

static void read_designator(c_parser *parser, cursor *at)
{
    if (at->whole->kind == C_ARRAY && c_accept(parser, '[')) {
        at->index = psoda_c_parse_constant(parser);
        psoda_c_expect(parser, ']');
    } else if (c_accept(parser, '.') && c_is_identifier(parser->token)) {
        at->member = psoda_c_find_member(parser, at->whole, parser->token++);
    } else {
        psoda_c_unexpected(parser, "a designator", false);
    }
}

/* Whether a list goes on. One whose braces were left out ends when it is full. */
static bool accept_more(c_parser *parser, const cursor *at, bool has_braces)
{
    if (c_next_code(parser) != ',')
        return false;
    const c_token *next = parser->token + 1;
    const bool closes = next->name->code == '}';
    if (!has_braces && (closes || is_past_end(at) || is_designator(next)))
        return false;
    parser->token++;
    return !closes;
}

/* Returns the length that an array needs. */
static long read_list(initialiser *state, const c_type *type, long cell, bool has_braces)
{
    c_parser *parser = state->parser;
    psoda_c_nest(parser);
    cursor at = {.whole = type, .member = type->shape->members};
    long length = 0;
    do {
        const bool is_designated = !state->waiting && is_designator(parser->token);
        if (is_designated)
            read_designator(parser, &at);
        if (is_past_end(&at))
            psoda_c_invalid(parser->reader, parser->token->place,
                            "this value is outside the array or struct that it initialises");
        if (at.index > C_MAX_CELLS)
            psoda_c_give_up(parser->reader, parser->token->place, C_TOO_MANY_CELLS, C_MAX_CELLS);
        const c_type *part = at.member ? at.member->type : type->target;
        const long first = cell + (at.member ? at.member->number : at.index * part->shape->cells);
        if (is_designated && is_designator(parser->token) && part->kind >= C_ARRAY) {
            (void)read_list(state, part, first, false);
        } else {
            if (is_designated)
                psoda_c_expect(parser, '=');
            read_value(state, part, first);
        }
        at.member = at.member ? at.member->next : NULL;
        length = ++at.index > length ? at.index : length;
    } while (accept_more(parser, &at, has_braces));
    parser->depth--;
    return length;
}

static void read_braces(initialiser *state, const c_type *type, long cell)
{
    c_parser *parser = state->parser;
    psoda_c_nest(parser);
    add_store(state, type, cell, NULL);
    if (c_next_code(parser) != '}' && type->kind < C_ARRAY) {
        read_value(state, type, cell);
        (void)c_accept(parser, ',');
    } else if (c_next_code(parser) != '}') {
        const long length = read_list(state, type, cell, true);
        if (type->kind == C_ARRAY && !type->shape->length)
            psoda_c_set_length(type, length);
    }
    psoda_c_expect(parser, '}');
    parser->depth--;
}

static void read_value(initialiser *state, const c_type *type, long cell)
{
    c_parser *parser = state->parser;
    if (!state->waiting && c_accept(parser, '{')) {
        read_braces(state, type, cell);
        return;
    }
    c_expression *value = state->waiting ? state->waiting : psoda_c_parse_assignment(parser);
    if (value->kind == C_STRING_LITERAL && c_is_integer(psoda_c_element_type(type)->kind))
        psoda_c_give_up(parser->reader, value->place, "it keeps a string in an array");
    /* With no store yet this is the whole variable, whose braces cannot be left out. */
    if (state->stores.first && type->kind >= C_ARRAY &&
        (type->kind == C_ARRAY || value->type->shape != type->shape)) {
        state->waiting = value;
        (void)read_list(state, type, cell, false);
        return;
    }
    state->waiting = NULL;
    psoda_c_check_conversion(parser, value, type);
    add_store(state, type, cell, value);
}

void psoda_c_parse_initialiser(c_parser *parser, c_symbol *variable)
{
    const c_type *type = variable->type;
    if (type->shape->varies)
        psoda_c_invalid(parser->reader, variable->place,
                        "an array whose length is a variable, even a const one, cannot have an "
                        "initialiser in C; give the length with enum or #define");
    if (type->kind == C_ARRAY && !type->shape->length) /* the open type may be a typedef's */
        variable->type = psoda_c_new_type(parser->reader, variable->place, C_ARRAY, type->target);
    else if (!type->shape->cells)
        psoda_c_give_up(parser->reader, variable->place, "this variable has no known size");
    initialiser state = {.parser = parser};
    read_value(&state, variable->type, 0);
    variable->body = state.stores.first;
}

/* ---- Declarations. ---- */

/* The symbol for a function or global, which may have been declared before. */
static c_symbol *declare_linked(c_parser *parser, c_symbol_kind kind, const c_token *name,
                                const c_type *type)
{
    c_symbol *symbol = name->name->symbol;
    if (!symbol || symbol->kind != kind || symbol->scope > 0) {
        symbol = psoda_c_new_symbol(parser, kind, name, type);
        symbol->is_static = true;
        psoda_c_bind(parser, symbol);
        return symbol;
    }
    const c_type *earlier = symbol->type;
    const bool differs = earlier->kind != type->kind ||
                         (type->kind == C_STRUCT && earlier->shape != type->shape) ||
                         (type->target && earlier->target->kind != type->target->kind) ||
                         (type->target && type->target->kind == C_STRUCT &&
                          earlier->target->shape != type->target->shape);
    if (differs)
        psoda_c_invalid(parser->reader, name->place, "%s was declared with another type",
                        name->name->text);
    if (!symbol->body && (kind == C_ROUTINE || type->shape->cells))
        symbol->type = type;
    return symbol;
}

static void define_function(c_parser *parser, const c_token *name, const c_type *type)
{
    c_symbol *function = declare_linked(parser, C_ROUTINE, name, type);
    if (function->body)
        psoda_c_invalid(parser->reader, name->place, "%s is defined twice", name->name->text);
    function->place = name->place;
    function->has_varying_types = type->sizes != NULL;
    parser->function = function;
    parser->scope++;
    for (c_symbol *parameter = type->shape->members; parameter; parameter = parameter->next)
        psoda_c_bind(parser, parameter);
    c_sequence whole = {0};
    c_statement *block = psoda_c_append(parser, &whole, C_BLOCK);
    c_sequence body = {0};
    psoda_c_parse_block(parser, &body);
    block->body = body.first;
    function->body = block;
    psoda_c_close_scope(parser);
    parser->function = NULL;
}

static void declare_variable(c_parser *parser, const c_token *name, const c_type *type, int storage,
                             c_sequence *sequence)
{
    c_symbol *variable = NULL;
    if (!sequence || storage == C_EXTERN) {
        variable = declare_linked(parser, C_VARIABLE, name, type);
    } else {
        variable = psoda_c_new_symbol(parser, C_VARIABLE, name, type);
        variable->is_static = storage == C_STATIC;
        psoda_c_bind(parser, variable);
    }
    if (c_accept(parser, '=')) {
        if (variable->body)
            psoda_c_invalid(parser->reader, name->place, "%s is defined twice", name->name->text);
        psoda_c_parse_initialiser(parser, variable);
    } else if (storage == C_EXTERN) {
        return;
    }
    if (!variable->is_static)
        psoda_c_append(parser, sequence, C_DECLARE)->symbol = variable;
    else if (!variable->is_defined)
        C_PUSH(parser->reader, parser->statics, variable);
    variable->is_defined = true;
}

static void parse_static_assertion(c_parser *parser, c_place place)
{
    psoda_c_expect(parser, '(');
    if (!psoda_c_parse_constant(parser))
        psoda_c_invalid(parser->reader, place, "this static assertion fails");
    if (c_accept(parser, ','))
        (void)psoda_c_parse_assignment(parser);
    psoda_c_expect(parser, ')');
    psoda_c_expect(parser, ';');
}

/* sequence is NULL outside a function. */
void psoda_c_parse_declaration(c_parser *parser, c_sequence *sequence)
{
    if (c_accept(parser, C_STATIC_ASSERT)) {
        parse_static_assertion(parser, parser->token[-1].place);
        return;
    }
    const c_specifiers specifiers = psoda_c_parse_specifiers(parser);
    if (c_accept(parser, ';'))
        return;
    do {
        const c_token *name = NULL;
        parser->sizes = sequence;
        const c_type *type = psoda_c_parse_declarator(parser, specifiers.type, &name);
        parser->sizes = NULL;
        if (!name)
            psoda_c_unexpected(parser, "a name", false);
        if (specifiers.storage == C_TYPEDEF) {
            psoda_c_bind(parser, psoda_c_new_symbol(parser, C_TYPE_NAME, name, type));
        } else if (type->kind != C_FUNCTION) {
            declare_variable(parser, name, type, specifiers.storage, sequence);
        } else if (!sequence && c_next_code(parser) == '{') {
            define_function(parser, name, type);
            return;
        } else {
            (void)declare_linked(parser, C_ROUTINE, name, type);
        }
    } while (c_accept(parser, ','));
    psoda_c_expect(parser, ';');
}
