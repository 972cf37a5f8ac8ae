/* The typed tree that the parser makes and the machine runs. */
#ifndef PSODA_MODEL_C_SYNTAX_H
#define PSODA_MODEL_C_SYNTAX_H

#include <stdint.h>

#include "model/c/token.h"

typedef struct c_type c_type;
typedef struct c_symbol c_symbol;
typedef struct c_expression c_expression;
typedef struct c_statement c_statement;

/* Messages that both the parser and the machine give. */
#define C_SHARED_WRITE                                                                          \
    "it writes to %s, which is static or global, so threads would race; use a local variable, " \
    "a state or a parameter"
#define C_TOO_MANY_CELLS "its arrays hold more than the limit of %d values"

/* ---- Types. ---- */

/* Arithmetic kinds are in order of rank, so two operands convert to the larger. */
typedef enum {
    C_VOID,
    C_BOOL,
    C_CHAR,
    C_UCHAR,
    C_SHORT,
    C_USHORT,
    C_INT,
    C_UINT,
    C_LONG, /* long long too */
    C_ULONG,
    C_FLOAT,
    C_DOUBLE,
    C_POINTER,
    C_ARRAY,
    C_STRUCT,
    C_FUNCTION
} c_kind;

/* What a type shares with its const version. The machine keeps each scalar in one cell. */
typedef struct {
    long cells; /* 0 while the size is unknown; more than C_MAX_CELLS stands for any such size */
    long bytes, alignment;
    c_kind uniform;    /* the kind of every scalar in it, or C_VOID if they differ */
    long length;       /* of an array */
    bool varies;       /* the machine sets the size when it runs the declaration */
    c_symbol *members; /* of a struct, or a function's parameters */
} c_shape;

struct c_type {
    c_kind kind;
    bool is_const;
    int depth;
    const c_type *target; /* what it points to, holds or returns */
    c_shape *shape;
    c_statement *sizes; /* of a function: sets the lengths in its parameters' types */
};

static inline bool c_is_integer(c_kind kind)
{
    return kind >= C_BOOL && kind <= C_ULONG;
}

static inline bool c_is_arithmetic(c_kind kind)
{
    return kind >= C_BOOL && kind <= C_DOUBLE;
}

static inline bool c_is_address(c_kind kind)
{
    return kind == C_POINTER || kind == C_ARRAY;
}

static inline bool c_is_comparison(int operation)
{
    return operation == '<' || operation == '>' ||
           (operation >= C_LESS_EQUAL && operation <= C_NOT_EQUAL);
}

/* The usual arithmetic conversions. */
static inline c_kind c_common_kind(c_kind left, c_kind right)
{
    const c_kind larger = left > right ? left : right;
    return larger > C_INT ? larger : C_INT;
}

int psoda_c_scalar_bytes(c_kind kind);
c_type *psoda_c_new_type(c_reader *reader, c_place place, c_kind kind, const c_type *target);
void psoda_c_set_length(const c_type *array, long length);
/* Appends member, whose type is complete, to the layout of a struct. */
void psoda_c_lay_out(c_shape *shape, c_symbol *member);
/* The type without its array dimensions. */
const c_type *psoda_c_element_type(const c_type *type);

/* ---- Symbols. ---- */

typedef enum { C_VARIABLE, C_TYPE_NAME, C_ENUMERATOR, C_ROUTINE, C_TAG } c_symbol_kind;

struct c_symbol {
    c_symbol_kind kind;
    c_name *name; /* NULL for a parameter with none */
    c_place place;
    const c_type *type;
    c_symbol *next;     /* member or parameter */
    c_symbol *shadowed; /* the declaration that this one hides */
    int scope;
    int64_t number; /* an enumerator's value; a member's first cell */
    bool is_static, is_defined;
    bool has_varying_types; /* of a function */
    c_statement *body;      /* of a function; a variable's initialiser, as C_STOREs */
    int object;             /* where the machine has a variable now; 0 if nowhere */
    int calls;              /* in progress */
};

/* ---- Expressions. Conversions are left implicit: every value knows its kind. ---- */

typedef enum {
    C_INTEGER_LITERAL,
    C_REAL_LITERAL,
    C_STRING_LITERAL,
    C_UNREAD, /* makes the model opaque if it is run */
    C_NAME,
    C_COMPOUND_LITERAL,
    C_ELEMENT, /* left[right], or *left */
    C_MEMBER,
    C_ADDRESS,
    C_UNARY,
    C_BINARY,
    C_ASSIGNMENT, /* operation is 0 for a plain one */
    C_POSTFIX,    /* an assignment that gives the old value */
    C_CHOICE,
    C_CAST,
    C_CALL, /* left is the first argument */
    C_SIZE
} c_expression_kind;

struct c_expression {
    unsigned char kind, operation;
    bool is_constant, is_read_only;
    c_place place;
    const c_type *type;
    c_expression *left, *right;
    /* The next argument. Or, for a C_BINARY that is the left operand of another, that other: a
     * sum of any length is walked without recursion. */
    c_expression *next;
    union {
        int64_t integer;
        double real;
        const char *reason;
        c_symbol *symbol;
        c_expression *condition;
        const c_type *measured;
    };
};

/* ---- Statements. ---- */

typedef enum {
    C_EVALUATE,
    C_DECLARE,
    C_STORE,  /* expression, or zeros, into the part of a new variable at cell number */
    C_RESIZE, /* a varying array type takes the length that expression gives */
    C_BLOCK,
    C_BRANCH, /* alternative is another C_BRANCH, with no expression if it is a plain else */
    C_LOOP,
    C_DO_LOOP,
    C_SELECTION,
    C_LABEL, /* directly inside a C_SELECTION; no expression for default */
    C_LEAVE,
    C_REPEAT,
    C_GIVE_BACK
} c_statement_kind;

struct c_statement {
    c_statement_kind kind;
    c_place place;
    c_expression *expression, *step;
    c_statement *body, *alternative, *next;
    c_symbol *symbol;
    const c_type *type;
    int64_t number;
};

typedef C_LIST(c_symbol *) c_symbols;

/* Parses up to the C_END, and lists the variables with static storage. Functions stay bound to
 * their names. */
void psoda_c_parse(c_reader *reader, const c_token *tokens, c_symbols *statics);

/* The value of an #if. */
bool psoda_c_parse_condition(c_reader *reader, const c_token *tokens);

/* Whether the tokens define a function of that name. Needs no parse. */
bool psoda_c_defines(const c_tokens *tokens, const char *name);

/* ---- What the parser asks of the machine. ---- */

int64_t psoda_c_constant_value(c_reader *reader, const c_expression *expression);

/* Whether the library function of that name is known, and if so what it returns. */
bool psoda_c_library_result(const c_name *name, c_kind *result);

#endif
