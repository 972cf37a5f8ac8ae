/* Tokens, and the stages that make them: the lexer and the preprocessor. */
#ifndef PSODA_MODEL_C_TOKEN_H
#define PSODA_MODEL_C_TOKEN_H

#include "model/c/reader.h"

/* Keywords, and punctuators of several characters. The code of any other is its character. */
enum {
    C_ARROW = 128,
    C_INCREMENT,
    C_DECREMENT,
    C_SHIFT_LEFT,
    C_SHIFT_RIGHT,
    C_LESS_EQUAL,
    C_GREATER_EQUAL,
    C_EQUAL,
    C_NOT_EQUAL,
    C_AND,
    C_OR,
    C_PASTE,
    C_ELLIPSIS,
    C_IF,
    C_ELSE,
    C_FOR,
    C_WHILE,
    C_DO,
    C_SWITCH,
    C_CASE,
    C_DEFAULT,
    C_BREAK,
    C_CONTINUE,
    C_RETURN,
    C_GOTO,
    C_SIZEOF,
    C_STATIC_ASSERT,
    /* From here to C_STRUCT_WORD, each can begin a declaration. */
    C_TYPEDEF,
    C_STATIC,
    C_EXTERN,
    C_CONST,
    C_IGNORED_WORD, /* such as inline or restrict */
    C_ATTRIBUTE,
    C_VOID_WORD,
    C_BOOL_WORD,
    C_CHAR_WORD,
    C_SHORT_WORD,
    C_INT_WORD,
    C_LONG_WORD,
    C_FLOAT_WORD,
    C_DOUBLE_WORD,
    C_SIGNED_WORD,
    C_UNSIGNED_WORD,
    C_ENUM_WORD,
    C_STRUCT_WORD,
    C_UNREAD_WORD,   /* a keyword outside the subset */
    C_COMPOUND = 256 /* plus an operator's code: its assignment, such as += */
};

/* A spelling. There is one for each, so they compare by address. */
struct c_name {
    struct c_macro *macro;
    struct c_symbol *symbol, *tag; /* the innermost declarations */
    int code;                      /* 0 if neither keyword nor punctuator */
    int parameter;                 /* 1 + its position in the macro being defined */
    int length;
    char text[];
};

typedef enum {
    C_END,
    C_WORD,
    C_NUMBER,
    C_CHARACTER,
    C_STRING,
    C_PUNCTUATOR,
    C_STRAY,
    /* Inside the preprocessor only. */
    C_PARAMETER,
    C_MACRO_END
} c_token_kind;

typedef struct {
    c_name *name;
    c_place place; /* in a macro's definition, a C_PARAMETER has its position here */
    unsigned char kind;
    bool starts_line, follows_space;
    bool spent; /* the name of a macro, met inside that macro: never expanded */
} c_token;

typedef C_LIST(c_token) c_tokens;

c_name *psoda_c_name(c_reader *reader, const char *text, int length);

/* Sets reading->text from the source as it was saved. */
void psoda_c_clean_text(c_reader *reader, const char *source);

/* Appends the tokens of text, and a C_END. */
void psoda_c_lex(c_reader *reader, const char *text, c_tokens *tokens);

/* Stops with a message that names a C_STRAY. */
_Noreturn void psoda_c_report_stray(c_reader *reader, const c_token *token);

/* tokens are what follows #define. */
void psoda_c_define(c_reader *reader, const c_token *tokens, int count, c_place place);

/* Appends the input with its macros replaced. */
void psoda_c_expand(c_reader *reader, const c_token *input, int count, c_tokens *output);

/* Appends the preprocessed tokens of reading->text, and a C_END. */
void psoda_c_preprocess(c_reader *reader, c_tokens *output);

typedef struct {
    const char *name;
    const char *text;
    bool is_complete; /* every name that it lacks passes psoda_c_may_be_standard */
} c_header;

/* What every model starts with. */
extern const char psoda_c_prelude[];

/* The standard header of that name, or NULL if it is none that can be read. */
const c_header *psoda_c_find_header(const char *name);

/* Whether a compiler or a standard header might define this name, though the reader does not. */
bool psoda_c_may_be_standard(const c_name *name);

#endif
