/* The parser's entry points, scopes and messages. */
#include "model/c/parser.h"

#include <string.h>

void psoda_c_unexpected(c_parser *parser, const char *wanted, bool is_certain)
{
    c_reader *reader = parser->reader;
    const c_token *token = parser->token;
    const char *text = token->name->text;
    if (token->kind == C_STRAY)
        psoda_c_report_stray(reader, token);
    if (token->kind == C_END)
        psoda_c_invalid(reader, token->place, "expected %s at the end of the %s", wanted,
                        parser->is_condition ? "line" : "source");
    if (token->name->code == C_UNREAD_WORD ||
        (c_is_identifier(token) && !token->name->symbol && psoda_c_may_be_standard(token->name)))
        psoda_c_give_up(reader, token->place, "it uses %s, which a graph cannot", text);
    if (is_certain)
        psoda_c_invalid(reader, token->place, "expected %s before %s", wanted, text);
    psoda_c_give_up(reader, token->place, "%s is not understood here (expected %s)", text, wanted);
}

/* Whether no dialect of C lets token go on from a finished expression or declarator. */
static bool cannot_continue(const c_token *token)
{
    const int code = token->name->code;
    if (token->kind == C_WORD)
        return code ? code != C_ATTRIBUTE && code != C_UNREAD_WORD
                    : token->name->symbol || !psoda_c_may_be_standard(token->name);
    return token->kind == C_NUMBER || (code && code < C_ARROW && strchr(";)]}", code));
}

void psoda_c_expect(c_parser *parser, int character)
{
    if (c_accept(parser, character))
        return;
    const bool is_certain = strchr(";)](", character) && cannot_continue(parser->token);
    /* The mistake is on the line that lacks the semicolon. */
    if (character == ';' && is_certain)
        psoda_c_invalid(parser->reader, parser->token[-1].place, "expected ; before %s",
                        parser->token->name->text);
    psoda_c_unexpected(parser, (const char[]){(char)character, '\0'}, is_certain);
}

static int bracket_step(const c_token *token)
{
    const int code = token->name->code;
    return (code == '(' || code == '[' || code == '{') -
           (code == ')' || code == ']' || code == '}');
}

void psoda_c_skip_brackets(c_parser *parser)
{
    int depth = 0;
    do {
        if (parser->token->kind == C_END)
            psoda_c_unexpected(parser, "a closing bracket", true);
        psoda_c_spend(parser->reader, parser->token->place, 1);
        depth += bracket_step(parser->token++);
    } while (depth > 0);
}

void psoda_c_nest(c_parser *parser)
{
    if (++parser->depth > C_MAX_NESTING)
        psoda_c_give_up(parser->reader, parser->token->place,
                        "it nests deeper than the limit of %d", C_MAX_NESTING);
}

/* ---- Scopes. ---- */

static c_symbol **binding_of(const c_symbol *symbol)
{
    return symbol->kind == C_TAG ? &symbol->name->tag : &symbol->name->symbol;
}

c_symbol *psoda_c_new_symbol(c_parser *parser, c_symbol_kind kind, const c_token *name,
                             const c_type *type)
{
    c_symbol *symbol = C_NEW(parser->reader, c_symbol);
    symbol->kind = kind;
    symbol->name = name ? name->name : NULL;
    symbol->place = (name ? name : parser->token)->place;
    symbol->type = type;
    return symbol;
}

void psoda_c_bind(c_parser *parser, c_symbol *symbol)
{
    if (!symbol->name)
        return;
    c_symbol *earlier = *binding_of(symbol);
    if (earlier && earlier->scope == parser->scope &&
        (symbol->kind != C_TYPE_NAME || earlier->kind != C_TYPE_NAME))
        psoda_c_invalid(parser->reader, symbol->place, "%s is declared twice", symbol->name->text);
    symbol->shadowed = earlier;
    symbol->scope = parser->scope;
    *binding_of(symbol) = symbol;
    C_PUSH(parser->reader, &parser->declared, symbol);
}

void psoda_c_close_scope(c_parser *parser)
{
    for (; parser->declared.count; parser->declared.count--) {
        const c_symbol *symbol = parser->declared.items[parser->declared.count - 1];
        if (symbol->scope < parser->scope)
            break;
        *binding_of(symbol) = symbol->shadowed;
    }
    parser->scope--;
}

c_statement *psoda_c_append(c_parser *parser, c_sequence *sequence, c_statement_kind kind)
{
    c_statement *statement = C_NEW(parser->reader, c_statement);
    statement->kind = kind;
    statement->place = parser->token->place;
    *(sequence->last ? &sequence->last->next : &sequence->first) = statement;
    return sequence->last = statement;
}

/* ---- Entry points. ---- */

static c_parser start(c_reader *reader, const c_token *tokens)
{
    c_parser parser = {.reader = reader, .token = tokens};
    for (int kind = C_VOID; kind < C_POINTER; kind++)
        parser.basic[kind] = psoda_c_new_type(reader, tokens->place, (c_kind)kind, NULL);
    return parser;
}

void psoda_c_parse(c_reader *reader, const c_token *tokens, c_symbols *statics)
{
    c_parser parser = start(reader, tokens);
    parser.statics = statics;
    while (parser.token->kind != C_END)
        if (!c_accept(&parser, ';'))
            psoda_c_parse_declaration(&parser, NULL);
}

bool psoda_c_parse_condition(c_reader *reader, const c_token *tokens)
{
    c_parser parser = start(reader, tokens);
    parser.is_condition = true;
    parser.basic[C_INT] = parser.basic[C_LONG];
    const int64_t value = psoda_c_parse_constant(&parser);
    if (parser.token->kind != C_END)
        psoda_c_unexpected(&parser, "the end of the line", false);
    return value != 0;
}

/* "name(" or "(name)(", but not the last parameter of some other function. */
static bool starts_declarator(const c_tokens *tokens, int name)
{
    const c_token *token = &tokens->items[name];
    if (name == 0 || name + 2 >= tokens->count)
        return false;
    return token[1].name->code == '(' || (token[-1].name->code == '(' &&
                                          token[1].name->code == ')' && token[2].name->code == '(');
}

bool psoda_c_defines(const c_tokens *tokens, const char *name)
{
    int braces = 0;
    bool is_named = false; /* in the declaration so far */
    for (int i = 0; i < tokens->count; i++) {
        const c_token *token = &tokens->items[i];
        const int code = token->name->code;
        if (is_named && code == '{' && token[-1].name->code == ')')
            return true;
        braces += (code == '{') - (code == '}');
        if (code == ';' || code == '{')
            is_named = false;
        else if (braces <= 0 && strcmp(token->name->text, name) == 0)
            is_named |= starts_declarator(tokens, i);
    }
    return false;
}
