#include "model/c/parser.h"

static void parse_statement(c_parser *parser, c_sequence *sequence);

/* A statement in a scope of its own, as a C_BLOCK. */
static c_statement *parse_body(c_parser *parser)
{
    c_sequence whole = {0};
    c_statement *block = psoda_c_append(parser, &whole, C_BLOCK);
    c_sequence inside = {0};
    parser->scope++;
    if (c_next_code(parser) == '{')
        psoda_c_parse_block(parser, &inside);
    else
        parse_statement(parser, &inside);
    psoda_c_close_scope(parser);
    block->body = inside.first;
    return block;
}

static c_expression *parse_condition(c_parser *parser)
{
    psoda_c_expect(parser, '(');
    c_expression *condition = psoda_c_parse_expression(parser);
    psoda_c_check_condition(parser, condition);
    psoda_c_expect(parser, ')');
    return condition;
}

/* An expression, or none, and the character that ends it. */
static c_expression *parse_clause(c_parser *parser, int end)
{
    c_expression *expression = c_next_code(parser) == end ? NULL : psoda_c_parse_expression(parser);
    psoda_c_expect(parser, end);
    return expression;
}

static void parse_if(c_parser *parser, c_sequence *sequence)
{
    c_statement *branch = psoda_c_append(parser, sequence, C_BRANCH);
    for (;;) {
        if (c_accept(parser, C_IF))
            branch->expression = parse_condition(parser);
        branch->body = parse_body(parser);
        if (!branch->expression || !c_accept(parser, C_ELSE))
            return;
        branch = branch->alternative = psoda_c_append(parser, &(c_sequence){0}, C_BRANCH);
    }
}

/* ---- Loops. ---- */

static c_statement *parse_loop_body(c_parser *parser)
{
    parser->loops++;
    c_statement *body = parse_body(parser);
    parser->loops--;
    return body;
}

static void parse_for(c_parser *parser, c_sequence *sequence)
{
    c_statement *block = psoda_c_append(parser, sequence, C_BLOCK);
    c_sequence inside = {0};
    parser->scope++;
    psoda_c_expect(parser, '(');
    if (psoda_c_begins_declaration(parser->token)) {
        psoda_c_parse_declaration(parser, &inside);
    } else {
        c_statement *first = psoda_c_append(parser, &inside, C_EVALUATE);
        first->expression = parse_clause(parser, ';');
    }
    c_statement *loop = psoda_c_append(parser, &inside, C_LOOP);
    loop->expression = parse_clause(parser, ';');
    if (loop->expression)
        psoda_c_check_condition(parser, loop->expression);
    loop->step = parse_clause(parser, ')');
    loop->body = parse_loop_body(parser);
    psoda_c_close_scope(parser);
    block->body = inside.first;
}

static void parse_while(c_parser *parser, c_statement *loop)
{
    loop->expression = parse_condition(parser);
    loop->body = parse_loop_body(parser);
}

static void parse_do(c_parser *parser, c_statement *loop)
{
    loop->body = parse_loop_body(parser);
    if (!c_accept(parser, C_WHILE))
        psoda_c_unexpected(parser, "while", true);
    loop->expression = parse_condition(parser);
    psoda_c_expect(parser, ';');
}

/* ---- Blocks and switches. ---- */

static void parse_item(c_parser *parser, c_sequence *sequence)
{
    if (parser->token->kind == C_END)
        psoda_c_unexpected(parser, "}", true);
    if (psoda_c_begins_declaration(parser->token) || c_next_code(parser) == C_STATIC_ASSERT)
        psoda_c_parse_declaration(parser, sequence);
    else
        parse_statement(parser, sequence);
}

void psoda_c_parse_block(c_parser *parser, c_sequence *sequence)
{
    psoda_c_expect(parser, '{');
    while (!c_accept(parser, '}'))
        parse_item(parser, sequence);
}

static void parse_label(c_parser *parser, c_statement *label)
{
    if (parser->token++->name->code == C_CASE)
        label->expression =
            psoda_c_integer_node(parser, label->place, C_LONG, psoda_c_parse_constant(parser));
    psoda_c_expect(parser, ':');
}

static void parse_switch(c_parser *parser, c_statement *selection)
{
    selection->expression = parse_condition(parser);
    if (!c_is_integer(selection->expression->type->kind))
        psoda_c_invalid(parser->reader, selection->place, "switch needs an integer");
    psoda_c_expect(parser, '{');
    c_sequence inside = {0};
    parser->scope++;
    parser->switches++;
    while (!c_accept(parser, '}')) {
        if (c_next_code(parser) == C_CASE || c_next_code(parser) == C_DEFAULT)
            parse_label(parser, psoda_c_append(parser, &inside, C_LABEL));
        else
            parse_item(parser, &inside);
    }
    parser->switches--;
    psoda_c_close_scope(parser);
    selection->body = inside.first;
}

/* ---- Jumps. ---- */

static void parse_return(c_parser *parser, c_statement *jump)
{
    const c_type *result = parser->function->type->target;
    jump->expression = parse_clause(parser, ';');
    if (jump->expression && result->kind != C_VOID)
        psoda_c_check_conversion(parser, jump->expression, result);
}

static void parse_loop_jump(c_parser *parser, c_sequence *sequence)
{
    const bool leaves = c_next_code(parser) == C_BREAK;
    if (!parser->loops && !(leaves && parser->switches))
        psoda_c_invalid(parser->reader, parser->token->place, "%s is outside any loop",
                        parser->token->name->text);
    (void)psoda_c_append(parser, sequence, leaves ? C_LEAVE : C_REPEAT);
    parser->token++;
    psoda_c_expect(parser, ';');
}

static void parse_goto(c_parser *parser, c_statement *jump)
{
    jump->expression = psoda_c_unread_node(parser, jump->place, parser->basic[C_VOID], "goto");
    if (!c_is_identifier(parser->token))
        psoda_c_unexpected(parser, "a label", false);
    parser->token++;
    psoda_c_expect(parser, ';');
}

static void parse_statement(c_parser *parser, c_sequence *sequence)
{
    psoda_c_nest(parser);
    while (c_is_identifier(parser->token) && parser->token[1].name->code == ':')
        parser->token += 2;
    const int code = c_next_code(parser);
    if (code == '{') {
        c_statement *block = psoda_c_append(parser, sequence, C_BLOCK);
        block->body = parse_body(parser)->body;
    } else if (code == C_IF) {
        parse_if(parser, sequence);
    } else if (code == C_BREAK || code == C_CONTINUE) {
        parse_loop_jump(parser, sequence);
    } else if (c_accept(parser, C_FOR)) {
        parse_for(parser, sequence);
    } else if (c_accept(parser, C_WHILE)) {
        parse_while(parser, psoda_c_append(parser, sequence, C_LOOP));
    } else if (c_accept(parser, C_DO)) {
        parse_do(parser, psoda_c_append(parser, sequence, C_DO_LOOP));
    } else if (c_accept(parser, C_SWITCH)) {
        parse_switch(parser, psoda_c_append(parser, sequence, C_SELECTION));
    } else if (c_accept(parser, C_RETURN)) {
        parse_return(parser, psoda_c_append(parser, sequence, C_GIVE_BACK));
    } else if (c_accept(parser, C_GOTO)) {
        parse_goto(parser, psoda_c_append(parser, sequence, C_EVALUATE));
    } else if (code != '}' || parser->token[-1].name->code != ':') { /* a label may end a block */
        c_statement *statement = psoda_c_append(parser, sequence, C_EVALUATE);
        statement->expression = parse_clause(parser, ';');
    }
    parser->depth--;
}
