#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/c/token.h"

enum { FIRST_NAME_CAPACITY = 1024, LONGEST_PUNCTUATOR = 3, ASCII_END = 0x80 };

/* clang-format off */
static const struct {
    const char *text;
    int code;
} spellings[] = {
    {"->", C_ARROW}, {"++", C_INCREMENT}, {"--", C_DECREMENT}, {"<<", C_SHIFT_LEFT},
    {">>", C_SHIFT_RIGHT}, {"<=", C_LESS_EQUAL}, {">=", C_GREATER_EQUAL}, {"==", C_EQUAL},
    {"!=", C_NOT_EQUAL}, {"&&", C_AND}, {"||", C_OR}, {"##", C_PASTE}, {"...", C_ELLIPSIS},
    {"<:", '['}, {":>", ']'}, {"<%", '{'}, {"%>", '}'}, {"%:", '#'},
    {"+=", C_COMPOUND + '+'}, {"-=", C_COMPOUND + '-'}, {"*=", C_COMPOUND + '*'},
    {"/=", C_COMPOUND + '/'}, {"%=", C_COMPOUND + '%'}, {"&=", C_COMPOUND + '&'},
    {"|=", C_COMPOUND + '|'}, {"^=", C_COMPOUND + '^'}, {"<<=", C_COMPOUND + C_SHIFT_LEFT},
    {">>=", C_COMPOUND + C_SHIFT_RIGHT},
    {"if", C_IF}, {"else", C_ELSE}, {"for", C_FOR}, {"while", C_WHILE}, {"do", C_DO},
    {"switch", C_SWITCH}, {"case", C_CASE}, {"default", C_DEFAULT}, {"break", C_BREAK},
    {"continue", C_CONTINUE}, {"return", C_RETURN}, {"goto", C_GOTO}, {"sizeof", C_SIZEOF},
    {"_Static_assert", C_STATIC_ASSERT}, {"typedef", C_TYPEDEF}, {"static", C_STATIC},
    {"extern", C_EXTERN}, {"const", C_CONST}, {"inline", C_IGNORED_WORD},
    {"__inline", C_IGNORED_WORD}, {"__inline__", C_IGNORED_WORD}, {"restrict", C_IGNORED_WORD},
    {"__restrict", C_IGNORED_WORD}, {"__restrict__", C_IGNORED_WORD}, {"register", C_IGNORED_WORD},
    {"auto", C_IGNORED_WORD}, {"__attribute__", C_ATTRIBUTE}, {"void", C_VOID_WORD},
    {"_Bool", C_BOOL_WORD}, {"char", C_CHAR_WORD}, {"short", C_SHORT_WORD}, {"int", C_INT_WORD},
    {"long", C_LONG_WORD}, {"float", C_FLOAT_WORD}, {"double", C_DOUBLE_WORD},
    {"signed", C_SIGNED_WORD}, {"unsigned", C_UNSIGNED_WORD}, {"enum", C_ENUM_WORD},
    {"struct", C_STRUCT_WORD}, {"union", C_UNREAD_WORD}, {"volatile", C_UNREAD_WORD},
    {"asm", C_UNREAD_WORD}, {"typeof", C_UNREAD_WORD}, {"_Complex", C_UNREAD_WORD},
    {"_Atomic", C_UNREAD_WORD}, {"_Thread_local", C_UNREAD_WORD}, {"_Generic", C_UNREAD_WORD},
    {"_Alignas", C_UNREAD_WORD}, {"_Alignof", C_UNREAD_WORD}, {"_Noreturn", C_UNREAD_WORD},
    {"_Pragma", C_UNREAD_WORD}, {"__typeof__", C_UNREAD_WORD}, {"__asm__", C_UNREAD_WORD},
    {"__extension__", C_UNREAD_WORD}, {"__thread", C_UNREAD_WORD},
};
/* clang-format on */

/* What word processors and papers put in formulas. Other characters may be part of a name. */
static const struct {
    long first, last;
    const char *description;
} strays[] = {
    {0xA0, 0xA0, "a non-breaking space; use a plain space"},
    {0x202F, 0x202F, "a non-breaking space; use a plain space"},
    {0x2000, 0x200A, "a Unicode space; use a plain space"},
    {0x3000, 0x3000, "a Unicode space; use a plain space"},
    {0x200B, 0x200F, "an invisible character; delete it"},
    {0xAD, 0xAD, "an invisible hyphen; delete it"},
    {0xFEFF, 0xFEFF, "a byte-order mark inside the file; delete it"},
    {0x2212, 0x2212, "a Unicode minus sign; use -"},
    {0x2010, 0x2015, "a Unicode dash; use -"},
    {0x2018, 0x201F, "a curly quote; use ' or \""},
    {0xD7, 0xD7, "a multiplication sign; use *"},
    {0xB7, 0xB7, "a multiplication dot; use *"},
    {0xF7, 0xF7, "a division sign; use /"},
    {0x80, 0xA9, "not part of C"},
    {0xAB, 0xB1, "not part of C"},
    {0x2016, 0x206F, "not part of C"},
    {0x2190, 0x2BFF, "not part of C"},
    {0xFF01, 0xFF5E, "a full-width character; use the ASCII one"},
};

/* ---- Names. ---- */

static c_name **find_name(const c_reader *reader, const char *text, int length)
{
    uint64_t hash = 0xCBF29CE484222325ULL; /* FNV-1a */
    for (int i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001B3ULL;
    for (hash ^= hash >> 32U;; hash++) {
        c_name **slot = &reader->names[hash & (uint64_t)(reader->name_capacity - 1)];
        if (!*slot || ((*slot)->length == length && !memcmp((*slot)->text, text, (size_t)length)))
            return slot;
    }
}

static void grow_names(c_reader *reader)
{
    c_name **old = reader->names;
    const int old_capacity = reader->name_capacity;
    reader->name_capacity = old ? 2 * old_capacity : FIRST_NAME_CAPACITY;
    reader->names = psoda_c_allocate(reader, (size_t)reader->name_capacity * sizeof(c_name *));
    for (int i = 0; old && i < old_capacity; i++)
        if (old[i])
            *find_name(reader, old[i]->text, old[i]->length) = old[i];
}

c_name *psoda_c_name(c_reader *reader, const char *text, int length)
{
    if (!reader->names || 2 * reader->n_names >= reader->name_capacity)
        grow_names(reader);
    c_name **slot = find_name(reader, text, length);
    if (!*slot) {
        *slot = psoda_c_allocate(reader, sizeof(c_name) + (size_t)length + 1);
        (*slot)->length = length;
        memcpy((*slot)->text, text, (size_t)length);
        reader->n_names++;
    }
    return *slot;
}

static void name_keywords(c_reader *reader)
{
    for (const char *single = "()[]{}.,;:?~!%^&*-+=<>/|#"; *single; single++)
        psoda_c_name(reader, single, 1)->code = (unsigned char)*single;
    for (int i = 0; i < C_COUNT(spellings); i++)
        psoda_c_name(reader, spellings[i].text, (int)strlen(spellings[i].text))->code =
            spellings[i].code;
}

/* ---- Characters. ---- */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void psoda_c_clean_text(c_reader *reader, const char *source)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (starts_with(source, "\xFF\xFE") || starts_with(source, "\xFE\xFF"))
        psoda_c_refuse(reader, C_NOWHERE, "the source is UTF-16; save it as UTF-8");
    if (starts_with(source, byte_order_mark))
        source += strlen(byte_order_mark);
    const size_t length = strnlen(source, (size_t)C_MAX_SOURCE_BYTES + 1);
    if (length > C_MAX_SOURCE_BYTES)
        psoda_c_refuse(reader, C_NOWHERE, "the source is longer than the limit of %d MiB",
                       C_MAX_SOURCE_BYTES >> 20);
    if (length <= 1) /* as a C string, UTF-16 ends at its first zero byte */
        psoda_c_refuse(reader, C_NOWHERE,
                       "the source is empty, or is UTF-16; it must be UTF-8 and define rhs");
    char *text = reader->reading->text = malloc(length + 2);
    if (!text)
        psoda_c_out_of_memory(reader);
    size_t used = 0;
    for (size_t i = 0; i < length; i++)
        if (source[i] != '\r' || source[i + 1] != '\n')
            text[used++] = (char)(source[i] == '\r' ? '\n' : source[i]);
    if (used && text[used - 1] != '\n')
        text[used++] = '\n';
    text[used] = '\0';
}

/* The length of the UTF-8 character at text, or 0 if it is malformed. */
static int decode(const char *text, long *code_point)
{
    const unsigned lead = (unsigned char)text[0];
    if (lead < 0xC2U || lead > 0xF4U)
        return 0;
    const unsigned length = 2U + (lead >= 0xE0U) + (lead >= 0xF0U);
    unsigned long bits = lead & (0x7FU >> length);
    for (unsigned i = 1; i < length; i++) {
        if (((unsigned char)text[i] & 0xC0U) != 0x80U)
            return 0;
        bits = bits << 6U | ((unsigned char)text[i] & 0x3FU);
    }
    *code_point = (long)bits;
    return (int)length;
}

static const char *describe_stray(long code_point)
{
    for (int i = 0; i < C_COUNT(strays); i++)
        if (code_point >= strays[i].first && code_point <= strays[i].last)
            return strays[i].description;
    return NULL;
}

void psoda_c_report_stray(c_reader *reader, const c_token *token)
{
    const char *text = token->name->text;
    const unsigned byte = (unsigned char)text[0];
    long code_point = 0;
    if (decode(text, &code_point))
        psoda_c_invalid(reader, token->place, "U+%04lX is %s", (unsigned long)code_point,
                        describe_stray(code_point));
    if (byte >= ASCII_END)
        psoda_c_invalid(reader, token->place, "byte 0x%02X is not UTF-8; save the file as UTF-8",
                        byte);
    if (byte == '"' || byte == '\'')
        psoda_c_invalid(reader, token->place, "this %c is never closed", (int)byte);
    if (byte == '\\')
        psoda_c_give_up(reader, token->place, "a backslash inside a line is not understood");
    if (byte < ' ' || byte > '~')
        psoda_c_invalid(reader, token->place, "control character 0x%02X is not part of C", byte);
    psoda_c_invalid(reader, token->place, "%c is not part of C", (int)byte);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The length of the character at text if it can be part of a name, or 0. */
static int word_character(const char *text)
{
    const char c = *text;
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$')
        return 1;
    long code_point = 0;
    const int length = decode(text, &code_point);
    return length && !describe_stray(code_point) ? length : 0;
}

/* ---- Tokens. ---- */

static const char *end_of_word(const char *text, bool is_number)
{
    for (;;) {
        if (is_number && *text && strchr("eEpP", *text) && (text[1] == '+' || text[1] == '-'))
            text += 2;
        else if (is_number && *text == '.')
            text++;
        else if (word_character(text))
            text += word_character(text);
        else
            return text;
    }
}

static const char *end_of_quoted(const char *text, unsigned char *kind)
{
    const char quote = *text++;
    for (; *text && *text != '\n' && *text != quote; text++)
        if (*text == '\\' && text[1])
            text++;
    if (*text != quote)
        return text;
    *kind = quote == '"' ? C_STRING : C_CHARACTER;
    return text + 1;
}

static const char *end_of_token(const c_reader *reader, const char *text, unsigned char *kind)
{
    const bool is_number = is_digit(*text) || (*text == '.' && is_digit(text[1]));
    if (is_number || word_character(text)) {
        *kind = is_number ? C_NUMBER : C_WORD;
        return end_of_word(text, is_number);
    }
    *kind = C_STRAY;
    if (*text == '"' || *text == '\'')
        return end_of_quoted(text, kind);
    for (int length = (int)strnlen(text, LONGEST_PUNCTUATOR); length > 0; length--) {
        const c_name *name = *find_name(reader, text, length);
        if (name && name->code) {
            *kind = C_PUNCTUATOR;
            return text + length;
        }
    }
    long code_point = 0;
    const int length = decode(text, &code_point);
    return text + (length ? length : 1);
}

static const char *without_splices(c_reader *reader, const char *text)
{
    if (!strchr(text, '\\'))
        return text;
    char *joined = psoda_c_allocate(reader, strlen(text) + 1);
    for (char *end = joined; *text;) {
        const int splice = psoda_c_splice_length(text);
        if (splice)
            text += splice;
        else
            *end++ = *text++;
    }
    return joined;
}

/* Skips what comes before a token, and notes it in the token. */
static const char *skip_space(c_reader *reader, const char *start, const char *at, c_token *token)
{
    for (;; token->follows_space = true) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            token->starts_line |= *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && *at != '\n')
                at++;
        } else if (at[0] == '/' && at[1] == '*') {
            const c_place opening = (c_place)(at - start);
            for (at += 2; at[0] != '*' || at[1] != '/'; at++)
                if (!*at)
                    psoda_c_refuse(reader, opening, "this comment is never closed");
            at += 2;
        } else {
            return at;
        }
    }
}

void psoda_c_lex(c_reader *reader, const char *text, c_tokens *tokens)
{
    if (!reader->names)
        name_keywords(reader);
    const char *start = without_splices(reader, text);
    for (const char *at = start;;) {
        c_token token = {.starts_line = at == start};
        at = skip_space(reader, start, at, &token);
        const char *end = *at ? end_of_token(reader, at, &token.kind) : at;
        token.place = (c_place)(at - start);
        token.name = psoda_c_name(reader, at, (int)(end - at));
        token.starts_line |= token.kind == C_END;
        C_PUSH(reader, tokens, token);
        if (token.kind == C_END)
            return;
        at = end;
    }
}
