#include <string.h>

#include "model/c/parser.h"

static c_expression *parse_unary(c_parser *parser);

/* ---- Names and calls. ---- */

static c_expression *parse_call(c_parser *parser, const c_token *name, c_symbol *function)
{
    c_expression *call = psoda_c_node(parser, C_CALL, name->place, function->type->target);
    call->symbol = function;
    const c_symbol *parameter = function->type->shape->members;
    psoda_c_expect(parser, '(');
    if (c_accept(parser, ')'))
        return call;
    c_expression **link = &call->left;
    do {
        *link = psoda_c_parse_assignment(parser);
        if (parameter) {
            psoda_c_check_conversion(parser, *link, parameter->type);
            parameter = parameter->next;
        }
        link = &(*link)->next;
    } while (c_accept(parser, ','));
    psoda_c_expect(parser, ')');
    return call;
}

/* A function that the source has not declared: the library's, or an unknown one. */
static c_symbol *undeclared_function(c_parser *parser, const c_token *name)
{
    c_kind result = C_INT;
    if (!psoda_c_library_result(name->name, &result))
        parser->reader->guessing = true;
    const c_type *type = parser->basic[result == C_POINTER ? C_VOID : result];
    if (result == C_POINTER)
        type = psoda_c_new_type(parser->reader, name->place, C_POINTER, type);
    type = psoda_c_new_type(parser->reader, name->place, C_FUNCTION, type);
    return psoda_c_new_symbol(parser, C_ROUTINE, name, type);
}

static c_expression *undeclared_name(c_parser *parser, const c_token *name)
{
    c_reader *reader = parser->reader;
    if (parser->token->kind == C_STRING || parser->token->kind == C_CHARACTER)
        psoda_c_give_up(reader, name->place, "it uses a wide string or character");
    c_kind result = C_VOID;
    /* The name of a Bessel function, with no call, is a missing variable. */
    const bool is_function = psoda_c_library_result(name->name, &result) &&
                             !psoda_c_is_listed(name->name->text, " y0 y1 yn j0 j1 jn ");
    if (!is_function && !reader->unlisted_names && !reader->guessing &&
        !psoda_c_may_be_standard(name->name))
        psoda_c_refuse(reader, name->place, "%s is not declared", name->name->text);
    psoda_c_doubt(reader, name->place, "it uses %s, which the source does not declare",
                  name->name->text);
    return psoda_c_unread_node(parser, name->place, parser->basic[C_INT], "an unknown name");
}

static c_expression *parse_name(c_parser *parser)
{
    const c_token *name = parser->token++;
    c_symbol *symbol = name->name->symbol;
    const bool is_called = c_next_code(parser) == '(';
    if (!symbol)
        return is_called ? parse_call(parser, name, undeclared_function(parser, name))
                         : undeclared_name(parser, name);
    if (symbol->kind == C_ENUMERATOR)
        return psoda_c_integer_node(parser, name->place, C_INT, symbol->number);
    if (symbol->kind == C_ROUTINE && is_called)
        return parse_call(parser, name, symbol);
    if (symbol->kind == C_ROUTINE)
        psoda_c_give_up(parser->reader, name->place, "it uses a pointer to the function %s",
                        name->name->text);
    if (symbol->kind != C_VARIABLE)
        psoda_c_give_up(parser->reader, name->place, "the type %s is not understood here",
                        name->name->text);
    c_expression *node = psoda_c_node(parser, C_NAME, name->place, symbol->type);
    node->symbol = symbol;
    return node;
}

/* ---- Operands. ---- */

static c_expression *parse_primary(c_parser *parser)
{
    const c_token *token = parser->token;
    if (token->kind == C_NUMBER || token->kind == C_CHARACTER || token->kind == C_STRING)
        return psoda_c_parse_literal(parser);
    if (c_is_identifier(token))
        return parse_name(parser);
    if (!c_accept(parser, '(')) {
        const int code = token->name->code;
        psoda_c_unexpected(parser, "a value",
                           code == C_ELSE || (code && code < C_ARROW && strchr(";,)]}/%=", code)));
    }
    c_expression *inner = psoda_c_parse_expression(parser);
    psoda_c_expect(parser, ')');
    return inner;
}

/* One suffix, or NULL if none follows. */
static c_expression *parse_suffix(c_parser *parser, c_expression *operand)
{
    const c_token *sign = parser->token;
    if (c_accept(parser, '[')) {
        c_expression *index = psoda_c_parse_expression(parser);
        psoda_c_expect(parser, ']');
        return psoda_c_element_node(parser, sign->place, operand, index);
    }
    if (c_accept(parser, '.') || c_accept(parser, C_ARROW)) {
        if (!c_is_identifier(parser->token))
            psoda_c_unexpected(parser, "the name of a member", true);
        if (sign->name->code == C_ARROW)
            operand = psoda_c_element_node(parser, sign->place, operand, NULL);
        return psoda_c_member_node(parser, operand, parser->token++);
    }
    if (c_accept(parser, C_INCREMENT) || c_accept(parser, C_DECREMENT)) {
        c_expression *node = psoda_c_assignment_node(parser, sign, operand, NULL);
        node->kind = C_POSTFIX;
        return node;
    }
    if (sign->name->code != '(')
        return NULL;
    const c_type *type = operand->type->kind == C_POINTER ? operand->type->target : operand->type;
    if (type->kind == C_FUNCTION)
        psoda_c_give_up(parser->reader, sign->place, "it calls through a pointer to a function");
    psoda_c_invalid(parser->reader, sign->place,
                    "what comes before ( is not a function; an index takes [ ], and a product *");
}

static c_expression *parse_suffixes(c_parser *parser, c_expression *operand)
{
    const int depth = parser->depth;
    for (c_expression *longer; (longer = parse_suffix(parser, operand)); operand = longer)
        psoda_c_nest(parser);
    parser->depth = depth;
    return operand;
}

static bool begins_type_name(const c_parser *parser)
{
    return c_next_code(parser) == '(' && psoda_c_begins_declaration(parser->token + 1);
}

static const c_type *parse_bracketed_type(c_parser *parser)
{
    psoda_c_expect(parser, '(');
    const c_type *type = psoda_c_parse_type_name(parser);
    psoda_c_expect(parser, ')');
    return type;
}

static c_expression *parse_compound_literal(c_parser *parser, const c_type *type)
{
    c_symbol *variable = psoda_c_new_symbol(parser, C_VARIABLE, NULL, type);
    psoda_c_parse_initialiser(parser, variable);
    c_expression *node = psoda_c_node(parser, C_COMPOUND_LITERAL, variable->place, variable->type);
    node->symbol = variable;
    return parse_suffixes(parser, node);
}

static c_expression *parse_size(c_parser *parser, c_place place)
{
    const c_type *type =
        begins_type_name(parser) ? parse_bracketed_type(parser) : parse_unary(parser)->type;
    const c_shape *shape = type->shape;
    if (parser->reader->guessing) /* the type may be a guess */
        return psoda_c_unread_node(parser, place, parser->basic[C_ULONG],
                                   "sizeof after a call to an unknown function");
    c_expression *node = psoda_c_node(parser, C_SIZE, place, parser->basic[C_ULONG]);
    node->measured = type;
    node->is_constant = !shape->varies;
    return node;
}

static c_expression *parse_prefixed(c_parser *parser)
{
    const c_token *sign = parser->token;
    if (begins_type_name(parser)) {
        const c_type *type = parse_bracketed_type(parser);
        return c_next_code(parser) == '{' ? parse_compound_literal(parser, type)
                                          : psoda_c_cast_node(parser, type, parse_unary(parser));
    }
    if (c_accept(parser, C_SIZEOF))
        return parse_size(parser, sign->place);
    if (c_accept(parser, '*'))
        return psoda_c_element_node(parser, sign->place, parse_unary(parser), NULL);
    if (c_accept(parser, C_INCREMENT) || c_accept(parser, C_DECREMENT))
        return psoda_c_assignment_node(parser, sign, parse_unary(parser), NULL);
    const int code = sign->name->code;
    if (!code || code >= C_ARROW || !strchr("+-!~&", code))
        return parse_suffixes(parser, parse_primary(parser));
    parser->token++;
    return psoda_c_unary_node(parser, sign, parse_unary(parser));
}

static c_expression *parse_unary(c_parser *parser)
{
    psoda_c_nest(parser);
    c_expression *node = parse_prefixed(parser);
    parser->depth--;
    return node;
}

/* ---- Operators between operands. ---- */

/* 0 if code is no such operator. */
static int precedence(int code)
{
    /* clang-format off */
    static const unsigned char levels[C_OR + 1] = {
        [C_OR] = 1, [C_AND] = 2, ['|'] = 3, ['^'] = 4, ['&'] = 5, [C_EQUAL] = 6, [C_NOT_EQUAL] = 6,
        ['<'] = 7, ['>'] = 7, [C_LESS_EQUAL] = 7, [C_GREATER_EQUAL] = 7, [C_SHIFT_LEFT] = 8,
        [C_SHIFT_RIGHT] = 8, ['+'] = 9, ['-'] = 9, ['*'] = 10, ['/'] = 10, ['%'] = 10};
    /* clang-format on */
    return code <= C_OR ? levels[code] : 0;
}

static c_expression *parse_binary(c_parser *parser, int weakest)
{
    c_expression *left = parse_unary(parser);
    while (precedence(c_next_code(parser)) >= weakest) {
        const c_token *sign = parser->token++;
        c_expression *right = parse_binary(parser, precedence(sign->name->code) + 1);
        left = psoda_c_binary_node(parser, sign, left, right);
    }
    return left;
}

static c_expression *parse_choice(c_parser *parser)
{
    c_expression *condition = parse_binary(parser, 1);
    if (!c_accept(parser, '?'))
        return condition;
    psoda_c_nest(parser);
    c_expression *yes = psoda_c_parse_expression(parser);
    psoda_c_expect(parser, ':');
    c_expression *no = parse_choice(parser);
    parser->depth--;
    return psoda_c_choice_node(parser, condition, yes, no);
}

c_expression *psoda_c_parse_assignment(c_parser *parser)
{
    c_expression *left = parse_choice(parser);
    if (c_next_code(parser) != '=' && c_next_code(parser) < C_COMPOUND)
        return left;
    const c_token *sign = parser->token++;
    psoda_c_nest(parser);
    c_expression *right = psoda_c_parse_assignment(parser);
    parser->depth--;
    return psoda_c_assignment_node(parser, sign, left, right);
}

c_expression *psoda_c_parse_expression(c_parser *parser)
{
    c_expression *left = psoda_c_parse_assignment(parser);
    while (c_next_code(parser) == ',') {
        const c_token *sign = parser->token++;
        left = psoda_c_binary_node(parser, sign, left, psoda_c_parse_assignment(parser));
    }
    return left;
}

int64_t psoda_c_parse_constant(c_parser *parser)
{
    const c_expression *node = parse_choice(parser);
    if (!node->is_constant || !c_is_integer(node->type->kind))
        psoda_c_give_up(parser->reader, node->place, "this is not an integer constant");
    return psoda_c_constant_value(parser->reader, node);
}
