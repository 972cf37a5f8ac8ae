/* The parser's state, shared by its parts. It is recursive descent, and types each expression as
 * it goes. What it does not know makes the model opaque; only certain errors are refused. */
#ifndef PSODA_MODEL_C_PARSER_H
#define PSODA_MODEL_C_PARSER_H

#include "model/c/syntax.h"

/* Statements in order. Must not be copied once it has any. */
typedef struct {
    c_statement *first, *last;
} c_sequence;

typedef struct {
    c_reader *reader;
    const c_token *token; /* the next */
    const c_type *basic[C_POINTER];
    c_symbols declared; /* a stack of what is in scope */
    c_symbols *statics;
    int scope, depth;
    c_symbol *function; /* being defined */
    c_sequence *sizes;  /* takes the C_RESIZEs of a declarator; NULL where none may be */
    int loops, switches;
    bool is_condition; /* of an #if, where every integer is long */
} c_parser;

typedef struct {
    const c_type *type;
    int storage; /* C_TYPEDEF, C_STATIC, C_EXTERN or 0 */
} c_specifiers;

static inline int c_next_code(const c_parser *parser)
{
    return parser->token->name->code;
}

static inline bool c_is_identifier(const c_token *token)
{
    return token->kind == C_WORD && !token->name->code;
}

static inline bool c_accept(c_parser *parser, int code)
{
    const bool matches = c_next_code(parser) == code;
    parser->token += matches;
    return matches;
}

/* ---- parser.c ---- */

void psoda_c_expect(c_parser *parser, int character);
/* The next token is not what is wanted: an error if is_certain, else opaque. */
_Noreturn void psoda_c_unexpected(c_parser *parser, const char *wanted, bool is_certain);
/* Skips from an opening bracket to just after its partner. */
void psoda_c_skip_brackets(c_parser *parser);
/* Counts a level of recursion; the caller takes it off parser->depth again. */
void psoda_c_nest(c_parser *parser);
void psoda_c_close_scope(c_parser *parser);
c_symbol *psoda_c_new_symbol(c_parser *parser, c_symbol_kind kind, const c_token *name,
                             const c_type *type);
void psoda_c_bind(c_parser *parser, c_symbol *symbol);
c_statement *psoda_c_append(c_parser *parser, c_sequence *sequence, c_statement_kind kind);

/* ---- parse_type.c ---- */

bool psoda_c_begins_declaration(const c_token *token);
c_specifiers psoda_c_parse_specifiers(c_parser *parser);
/* *name stays NULL for an abstract declarator. */
const c_type *psoda_c_parse_declarator(c_parser *parser, const c_type *type, const c_token **name);
const c_type *psoda_c_parse_type_name(c_parser *parser);

/* ---- parse_declaration.c, parse_statement.c ---- */

void psoda_c_parse_declaration(c_parser *parser, c_sequence *sequence);
/* Sets variable->body, and completes its type. */
void psoda_c_parse_initialiser(c_parser *parser, c_symbol *variable);
/* From the opening brace, in the scope that is open. */
void psoda_c_parse_block(c_parser *parser, c_sequence *sequence);

/* ---- parse_expression.c, literal.c ---- */

c_expression *psoda_c_parse_expression(c_parser *parser);
c_expression *psoda_c_parse_assignment(c_parser *parser);
int64_t psoda_c_parse_constant(c_parser *parser);
c_expression *psoda_c_parse_literal(c_parser *parser);

/* ---- typing.c: each checks its operands. ---- */

c_expression *psoda_c_node(c_parser *parser, c_expression_kind kind, c_place place,
                           const c_type *type);
c_expression *psoda_c_integer_node(c_parser *parser, c_place place, c_kind kind, int64_t value);
c_expression *psoda_c_unread_node(c_parser *parser, c_place place, const c_type *type,
                                  const char *reason);
c_expression *psoda_c_unary_node(c_parser *parser, const c_token *sign, c_expression *operand);
c_expression *psoda_c_binary_node(c_parser *parser, const c_token *sign, c_expression *left,
                                  c_expression *right);
/* sign may be ++ or --, with no right. */
c_expression *psoda_c_assignment_node(c_parser *parser, const c_token *sign, c_expression *left,
                                      c_expression *right);
c_expression *psoda_c_element_node(c_parser *parser, c_place place, c_expression *array,
                                   c_expression *index);
c_expression *psoda_c_member_node(c_parser *parser, c_expression *whole, const c_token *name);
c_expression *psoda_c_choice_node(c_parser *parser, c_expression *condition, c_expression *yes,
                                  c_expression *no);
c_expression *psoda_c_cast_node(c_parser *parser, const c_type *type, c_expression *operand);
c_symbol *psoda_c_find_member(c_parser *parser, const c_type *type, const c_token *name);
void psoda_c_check_conversion(c_parser *parser, const c_expression *from, const c_type *to);
void psoda_c_check_condition(c_parser *parser, const c_expression *condition);

#endif
