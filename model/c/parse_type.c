/* Specifiers and declarators (C11 6.7). */
#include <limits.h>

#include "model/c/parser.h"

bool psoda_c_begins_declaration(const c_token *token)
{
    const c_name *name = token->name;
    if (name->code)
        return name->code >= C_TYPEDEF && name->code <= C_STRUCT_WORD;
    return name->symbol && name->symbol->kind == C_TYPE_NAME;
}

static c_type *new_type(c_parser *parser, c_kind kind, const c_type *target)
{
    return psoda_c_new_type(parser->reader, parser->token->place, kind, target);
}

static const c_type *made_const(c_parser *parser, const c_type *type)
{
    c_type *copy = C_NEW(parser->reader, c_type);
    *copy = *type;
    copy->is_const = true;
    return copy;
}

/* Skips an attribute that leaves the meaning alone. */
static bool accept_attribute(c_parser *parser)
{
    if (!c_accept(parser, C_ATTRIBUTE))
        return false;
    const c_token *token = parser->token;
    for (psoda_c_skip_brackets(parser); token < parser->token; token++)
        if (token->kind == C_WORD &&
            !psoda_c_is_listed(token->name->text, " unused __unused__ always_inline noinline "
                                                  "__always_inline__ const pure hot cold "))
            psoda_c_give_up(parser->reader, token->place, "it uses the attribute %s",
                            token->name->text);
    return true;
}

static bool accept_qualifier(c_parser *parser, bool *is_const)
{
    *is_const |= c_next_code(parser) == C_CONST;
    return c_accept(parser, C_CONST) || c_accept(parser, C_IGNORED_WORD) ||
           accept_attribute(parser);
}

/* ---- enum and struct. ---- */

/* Finds or declares the tag that follows, if one does. */
static c_symbol *parse_tag(c_parser *parser, c_kind kind)
{
    const c_token *name = c_is_identifier(parser->token) ? parser->token++ : NULL;
    c_symbol *tag = name ? name->name->tag : NULL;
    const bool defines = c_next_code(parser) == '{';
    if (!name && !defines)
        psoda_c_unexpected(parser, "{", false);
    if (!tag || (defines && tag->scope != parser->scope)) {
        tag = psoda_c_new_symbol(parser, C_TAG, name, new_type(parser, kind, NULL));
        psoda_c_bind(parser, tag);
    } else if (name && ((defines && tag->is_defined) ||
                        (tag->type->kind == C_STRUCT) != (kind == C_STRUCT))) {
        psoda_c_invalid(parser->reader, name->place, "%s is defined twice", name->name->text);
    }
    tag->is_defined |= defines;
    return tag;
}

static const c_type *parse_enum(c_parser *parser)
{
    /* As in gcc and clang, the type is unsigned unless a value is negative. */
    c_symbol *tag = parse_tag(parser, C_UINT);
    if (!c_accept(parser, '{'))
        return tag->type;
    int64_t value = 0;
    do {
        if (c_next_code(parser) == '}')
            break;
        if (!c_is_identifier(parser->token))
            psoda_c_unexpected(parser, "a name", false);
        c_symbol *symbol =
            psoda_c_new_symbol(parser, C_ENUMERATOR, parser->token++, parser->basic[C_INT]);
        if (c_accept(parser, '='))
            value = psoda_c_parse_constant(parser);
        if (value < INT_MIN || value > INT_MAX)
            psoda_c_give_up(parser->reader, symbol->place, "an enum value does not fit an int");
        if (value < 0)
            tag->type = parser->basic[C_INT];
        symbol->number = value++;
        psoda_c_bind(parser, symbol);
    } while (c_accept(parser, ','));
    psoda_c_expect(parser, '}');
    return tag->type;
}

static const c_type *parse_struct(c_parser *parser)
{
    const c_type *type = parse_tag(parser, C_STRUCT)->type;
    if (!c_accept(parser, '{'))
        return type;
    c_sequence *sizes = parser->sizes;
    parser->sizes = NULL;
    c_shape shape = {.alignment = 1};
    for (c_symbol **link = &shape.members; !c_accept(parser, '}'); psoda_c_expect(parser, ';')) {
        const c_type *base = psoda_c_parse_specifiers(parser).type;
        do {
            const c_token *name = NULL;
            const c_type *member = psoda_c_parse_declarator(parser, base, &name);
            if (!name || !member->shape->cells || c_next_code(parser) == ':')
                psoda_c_give_up(parser->reader, parser->token->place,
                                "a struct has a bit-field, or a member with no name or size");
            *link = psoda_c_new_symbol(parser, C_VARIABLE, name, member);
            psoda_c_lay_out(&shape, *link);
            link = &(*link)->next;
        } while (c_accept(parser, ','));
    }
    *type->shape = shape;
    parser->sizes = sizes;
    return type;
}

/* ---- Specifiers. ---- */

static unsigned word_bit(int code)
{
    return 1U << (unsigned)(code - C_VOID_WORD);
}

static c_kind kind_of_words(c_parser *parser, unsigned words)
{
    static const struct {
        int word;
        c_kind kind;
    } kinds[] = {{C_VOID_WORD, C_VOID},     {C_BOOL_WORD, C_BOOL}, {C_FLOAT_WORD, C_FLOAT},
                 {C_DOUBLE_WORD, C_DOUBLE}, {C_CHAR_WORD, C_CHAR}, {C_SHORT_WORD, C_SHORT},
                 {C_LONG_WORD, C_LONG}};
    if (words & word_bit(C_LONG_WORD) && words & word_bit(C_DOUBLE_WORD))
        psoda_c_give_up(parser->reader, parser->token[-1].place,
                        "it uses long double, which a graph cannot");
    c_kind kind = C_INT;
    for (int i = C_COUNT(kinds) - 1; i >= 0; i--)
        if (words & word_bit(kinds[i].word))
            kind = kinds[i].kind;
    const bool is_unsigned =
        words & word_bit(C_UNSIGNED_WORD) || (words == word_bit(C_CHAR_WORD) && CHAR_MIN == 0);
    return is_unsigned && kind >= C_CHAR && kind <= C_LONG ? (c_kind)(kind + 1) : kind;
}

c_specifiers psoda_c_parse_specifiers(c_parser *parser)
{
    psoda_c_nest(parser);
    c_specifiers found = {0};
    unsigned words = 0;
    bool is_const = false;
    while (psoda_c_begins_declaration(parser->token)) {
        const int code = c_next_code(parser);
        if (!code && (words || found.type))
            break; /* a new variable hides the typedef */
        if (accept_qualifier(parser, &is_const))
            continue;
        const c_token *token = parser->token++;
        if (!code)
            found.type = token->name->symbol->type;
        else if (code <= C_EXTERN)
            found.storage = code;
        else if (code < C_ENUM_WORD)
            words |= word_bit(code);
        else
            found.type = code == C_ENUM_WORD ? parse_enum(parser) : parse_struct(parser);
    }
    if (!words == !found.type)
        psoda_c_unexpected(parser, "a type", false);
    if (!found.type)
        found.type = parser->basic[kind_of_words(parser, words)];
    if (is_const)
        found.type = made_const(parser, found.type);
    parser->depth--;
    return found;
}

/* ---- Declarators. ---- */

static const c_type *parse_suffixes(c_parser *parser, const c_type *type);

static void vary(c_parser *parser, const c_type *array, c_expression *length)
{
    if (!parser->sizes)
        psoda_c_give_up(parser->reader, parser->token->place,
                        "the length of this array is not a constant");
    c_statement *resize = psoda_c_append(parser, parser->sizes, C_RESIZE);
    resize->type = array;
    resize->expression = length;
    array->shape->varies = true;
    if (parser->function)
        parser->function->has_varying_types = true;
}

static const c_type *parse_array(c_parser *parser, const c_type *element)
{
    bool is_const = false;
    while (c_accept(parser, C_STATIC) || accept_qualifier(parser, &is_const))
        continue;
    if (c_next_code(parser) == '*' && parser->token[1].name->code == ']')
        psoda_c_unexpected(parser, "a length", false);
    c_expression *length = c_next_code(parser) == ']' ? NULL : psoda_c_parse_assignment(parser);
    psoda_c_expect(parser, ']');
    element = parse_suffixes(parser, element);
    if (!element->shape->cells && !element->shape->varies)
        psoda_c_give_up(parser->reader, parser->token->place, "an array's elements have no size");
    const c_type *array = new_type(parser, C_ARRAY, element);
    if (!length)
        return array;
    if (!c_is_integer(length->type->kind))
        psoda_c_invalid(parser->reader, length->place, "an array's length must be an integer");
    if (!length->is_constant || element->shape->varies) {
        vary(parser, array, length);
        return array;
    }
    const int64_t count = psoda_c_constant_value(parser->reader, length);
    if (count <= 0)
        psoda_c_give_up(parser->reader, length->place, "an array's length is not positive");
    psoda_c_set_length(array, count);
    return array;
}

static c_symbol *parse_parameter(c_parser *parser)
{
    const c_token *name = NULL;
    const c_type *type = psoda_c_parse_specifiers(parser).type;
    type = psoda_c_parse_declarator(parser, type, &name);
    if (type->kind == C_ARRAY) {
        /* Its own length means nothing, and need not be known. */
        if (parser->sizes->last && parser->sizes->last->type == type)
            parser->sizes->last->kind = C_EVALUATE;
        type = new_type(parser, C_POINTER,
                        type->is_const ? made_const(parser, type->target) : type->target);
    } else if (type->kind == C_FUNCTION) {
        type = new_type(parser, C_POINTER, type);
    }
    c_symbol *parameter = psoda_c_new_symbol(parser, C_VARIABLE, name, type);
    psoda_c_bind(parser, parameter);
    return parameter;
}

static const c_type *parse_function(c_parser *parser, const c_type *result)
{
    if (result->kind == C_ARRAY || result->kind == C_FUNCTION)
        psoda_c_invalid(parser->reader, parser->token->place, "a function cannot return that");
    c_type *function = new_type(parser, C_FUNCTION, result);
    if (c_next_code(parser) == C_VOID_WORD && parser->token[1].name->code == ')')
        parser->token++;
    if (c_accept(parser, ')'))
        return function;
    c_sequence *outer_sizes = parser->sizes;
    c_sequence *sizes = C_NEW(parser->reader, c_sequence);
    parser->sizes = sizes;
    parser->scope++;
    c_symbol **link = &function->shape->members;
    do {
        if (c_accept(parser, C_ELLIPSIS))
            break;
        *link = parse_parameter(parser);
        link = &(*link)->next;
    } while (c_accept(parser, ','));
    psoda_c_expect(parser, ')');
    psoda_c_close_scope(parser);
    parser->sizes = outer_sizes;
    function->sizes = sizes->first;
    return function;
}

static const c_type *parse_suffixes(c_parser *parser, const c_type *type)
{
    psoda_c_nest(parser);
    if (c_accept(parser, '['))
        type = parse_array(parser, type);
    else if (c_accept(parser, '('))
        type = parse_function(parser, type);
    parser->depth--;
    return type;
}

/* In (*a)[3] what follows the brackets applies first. */
static const c_type *parse_bracketed(c_parser *parser, const c_type *type, const c_token **name)
{
    const c_token *inside = parser->token + 1;
    psoda_c_skip_brackets(parser);
    type = parse_suffixes(parser, type);
    const c_token *end = parser->token;
    parser->token = inside;
    type = psoda_c_parse_declarator(parser, type, name);
    psoda_c_expect(parser, ')');
    parser->token = end;
    return type;
}

const c_type *psoda_c_parse_declarator(c_parser *parser, const c_type *type, const c_token **name)
{
    psoda_c_nest(parser);
    while (c_accept(parser, '*')) {
        c_type *pointer = new_type(parser, C_POINTER, type);
        while (accept_qualifier(parser, &pointer->is_const))
            continue;
        type = pointer;
    }
    if (c_next_code(parser) == '(' && parser->token[1].name->code != ')' &&
        !psoda_c_begins_declaration(parser->token + 1)) {
        type = parse_bracketed(parser, type, name);
    } else {
        if (c_is_identifier(parser->token))
            *name = parser->token++;
        /* In double __complex__ z, the first word is no name. */
        if (*name && c_is_identifier(parser->token) && psoda_c_may_be_standard((*name)->name))
            psoda_c_give_up(parser->reader, (*name)->place, "it uses %s, which a graph cannot",
                            (*name)->name->text);
        type = parse_suffixes(parser, type);
    }
    while (accept_attribute(parser))
        continue;
    parser->depth--;
    return type;
}

const c_type *psoda_c_parse_type_name(c_parser *parser)
{
    c_sequence *sizes = parser->sizes;
    parser->sizes = NULL;
    const c_token *name = NULL;
    const c_type *type = psoda_c_parse_specifiers(parser).type;
    type = psoda_c_parse_declarator(parser, type, &name);
    if (name)
        psoda_c_invalid(parser->reader, name->place, "expected ) before %s", name->name->text);
    parser->sizes = sizes;
    return type;
}
