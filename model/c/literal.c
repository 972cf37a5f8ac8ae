/* Numbers, characters and strings. */
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/c/parser.h"

static c_expression *not_a_number(c_parser *parser, const c_token *token, const char *suffix)
{
    const char *text = token->name->text;
    /* gcc would take Fortran's 1.0d-3 as 1.0 - 3. */
    if ((suffix[0] == 'd' || suffix[0] == 'D') && suffix[1 + strspn(suffix + 1, "0123456789")] == 0)
        psoda_c_refuse(parser->reader, token->place, "%s is not a C number; write e for the %c",
                       text, suffix[0]);
    psoda_c_give_up(parser->reader, token->place, "the number %s is not understood", text);
}

static c_expression *real_literal(c_parser *parser, const c_token *token)
{
    const char *text = token->name->text;
    /* The host program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        psoda_c_out_of_memory(parser->reader);
    char *suffix = NULL;
    double value = strtod_l(text, &suffix, plain);
    const bool is_float = strcasecmp(suffix, "f") == 0;
    if (is_float)
        value = (double)strtof_l(text, NULL, plain);
    freelocale(plain);
    if (strcasecmp(suffix, "l") == 0)
        return psoda_c_unread_node(parser, token->place, parser->basic[C_DOUBLE], "long double");
    if (*suffix && !is_float)
        return not_a_number(parser, token, suffix);
    c_expression *literal = psoda_c_node(parser, C_REAL_LITERAL, token->place,
                                         parser->basic[is_float ? C_FLOAT : C_DOUBLE]);
    literal->real = value;
    literal->is_constant = true;
    return literal;
}

static c_expression *integer_literal(c_parser *parser, const c_token *token)
{
    const char *text = token->name->text;
    const bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix = NULL;
    errno = 0;
    const uint64_t value = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    const bool is_unsigned = strpbrk(suffix, "uU") != NULL;
    const bool may_be_unsigned = is_unsigned || text[0] == '0';
    if (errno || (value > INT64_MAX && !may_be_unsigned) ||
        (*suffix && !psoda_c_is_listed(suffix, " u U l L ll LL ul uL Ul UL lu lU Lu LU ull uLL "
                                               "Ull ULL llu llU LLu LLU ")))
        return not_a_number(parser, token, suffix);
    c_kind kind = is_unsigned || value > INT64_MAX ? C_ULONG : C_LONG;
    if (!strpbrk(suffix, "lL") && !parser->is_condition) {
        if (value <= INT_MAX && !is_unsigned)
            kind = C_INT;
        else if (value <= UINT_MAX && may_be_unsigned)
            kind = C_UINT;
    }
    return psoda_c_integer_node(parser, token->place, kind, (int64_t)value);
}

static c_expression *character_literal(c_parser *parser, const c_token *token)
{
    static const char escapes[] = "0nt\\'\"";
    static const char meanings[] = "\0\n\t\\'\"";
    const char *text = token->name->text + 1;
    const int length = token->name->length - 2;
    if (length == 1 && (unsigned char)text[0] <= '~')
        return psoda_c_integer_node(parser, token->place, C_INT, text[0]);
    const char *escape = length == 2 && text[0] == '\\' ? strchr(escapes, text[1]) : NULL;
    if (escape)
        return psoda_c_integer_node(parser, token->place, C_INT, meanings[escape - escapes]);
    return psoda_c_unread_node(parser, token->place, parser->basic[C_INT],
                               "an unusual character constant");
}

c_expression *psoda_c_parse_literal(c_parser *parser)
{
    const c_token *token = parser->token++;
    if (token->kind == C_CHARACTER)
        return character_literal(parser, token);
    if (token->kind == C_NUMBER) {
        const bool is_hexadecimal = strncasecmp(token->name->text, "0x", 2) == 0;
        const bool is_real = strpbrk(token->name->text, is_hexadecimal ? "pP" : ".eE") != NULL;
        return is_real ? real_literal(parser, token) : integer_literal(parser, token);
    }
    while (parser->token->kind == C_STRING)
        parser->token++;
    /* Its length stays unknown. */
    const c_type *type =
        psoda_c_new_type(parser->reader, token->place, C_ARRAY, parser->basic[C_CHAR]);
    return psoda_c_node(parser, C_STRING_LITERAL, token->place, type);
}
