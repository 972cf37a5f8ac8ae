/* Defining and expanding macros (C11 6.10.3). */
#include <string.h>

#include "model/c/token.h"

struct c_macro {
    const c_token *body;
    int length;
    int n_parameters;
    bool takes_arguments, is_variadic;
    bool is_expanding;
};
typedef struct c_macro c_macro;

typedef struct {
    c_reader *reader;
    const c_token *input, *end;
    c_tokens pending; /* a stack of tokens to read before the input */
    int depth;
} expansion;

typedef struct {
    c_tokens written, expanded;
    bool is_expanded;
} argument;

/* ---- Definitions. ---- */

/* Numbers the parameters, and returns the position of the body. */
static int read_parameters(c_reader *reader, c_macro *macro, const c_token *tokens, int count)
{
    int at = 2;
    if (at < count && tokens[at].name->code == ')')
        return at + 1;
    for (; at + 1 < count; at += 2) {
        c_name *name = tokens[at].name;
        if (name->code == C_ELLIPSIS) {
            name = psoda_c_name(reader, "__VA_ARGS__", (int)strlen("__VA_ARGS__"));
            macro->is_variadic = true;
        } else if (tokens[at].kind != C_WORD) {
            break;
        }
        name->parameter = ++macro->n_parameters;
        if (tokens[at + 1].name->code == ')')
            return at + 2;
        if (tokens[at + 1].name->code != ',' || macro->is_variadic)
            break;
    }
    psoda_c_doubt(reader, tokens->place, "the parameters of macro %s are not understood",
                  tokens->name->text);
    return count;
}

void psoda_c_define(c_reader *reader, const c_token *tokens, int count, c_place place)
{
    if (count == 0 || tokens->kind != C_WORD)
        psoda_c_invalid(reader, place, "#define needs a name");
    c_macro *macro = C_NEW(reader, c_macro);
    macro->takes_arguments = count > 1 && tokens[1].name->code == '(' && !tokens[1].follows_space;
    const int first = macro->takes_arguments ? read_parameters(reader, macro, tokens, count) : 1;
    macro->length = count - first;
    c_token *body = psoda_c_allocate(reader, (size_t)macro->length * sizeof *body);
    for (int i = 0; i < macro->length; i++) {
        body[i] = tokens[first + i];
        if (body[i].name->parameter) {
            body[i].kind = C_PARAMETER;
            body[i].place = body[i].name->parameter - 1;
        }
    }
    for (int i = 0; i < first; i++)
        tokens[i].name->parameter = 0;
    psoda_c_name(reader, "__VA_ARGS__", (int)strlen("__VA_ARGS__"))->parameter = 0;
    macro->body = body;
    tokens->name->macro = macro;
}

/* ---- Reading, with rescanned tokens first. ---- */

static const c_token *peek(expansion *state)
{
    for (; state->pending.count; state->pending.count--) {
        const c_token *token = &state->pending.items[state->pending.count - 1];
        if (token->kind != C_MACRO_END)
            return token;
        token->name->macro->is_expanding = false;
    }
    return state->input < state->end ? state->input : NULL;
}

static bool take(expansion *state, c_token *token)
{
    const c_token *next = peek(state);
    if (!next)
        return false;
    *token = *next;
    if (state->pending.count)
        state->pending.count--;
    else
        state->input++;
    token->spent |= token->name->macro && token->name->macro->is_expanding;
    return true;
}

static void count_tokens(c_reader *reader, const c_token *call, int count)
{
    reader->macro_tokens += count;
    if (reader->macro_tokens > C_MAX_MACRO_TOKENS)
        psoda_c_refuse(reader, call->place, "macros expand to more than the limit of %d tokens",
                       C_MAX_MACRO_TOKENS);
}

static argument *read_arguments(expansion *state, const c_token *call)
{
    c_reader *reader = state->reader;
    const c_macro *macro = call->name->macro;
    const int wanted = macro->n_parameters;
    count_tokens(reader, call, wanted);
    argument *arguments = psoda_c_allocate(reader, (size_t)wanted * sizeof *arguments);
    c_token token;
    (void)take(state, &token);
    for (int at = 0, depth = 0; take(state, &token);) {
        const int code = token.name->code;
        depth += (code == '(') - (code == ')');
        count_tokens(reader, call, 1);
        if (depth < 0 && at + 1 + macro->is_variadic >= wanted)
            return arguments;
        const bool separates =
            code == ',' && depth == 0 && !(macro->is_variadic && at + 1 == wanted);
        at += separates;
        if (depth < 0 || at >= wanted)
            psoda_c_invalid(reader, call->place, "macro %s takes %d argument%s", call->name->text,
                            wanted, wanted == 1 ? "" : "s");
        if (!separates)
            C_PUSH(reader, &arguments[at].written, token);
    }
    psoda_c_doubt(reader, call->place, "the arguments of macro %s do not end before a # line",
                  call->name->text);
    return arguments;
}

/* ---- Replacing. ---- */

static void expand(expansion *state, c_tokens *output);

static const c_tokens *expanded(const expansion *state, const c_token *call, argument *given)
{
    if (state->depth >= C_MAX_MACRO_NESTING)
        psoda_c_refuse(state->reader, call->place, "macro calls nest deeper than the limit of %d",
                       C_MAX_MACRO_NESTING);
    if (!given->is_expanded && given->written.count) {
        expansion inner = {.reader = state->reader,
                           .input = given->written.items,
                           .end = given->written.items + given->written.count,
                           .depth = state->depth + 1};
        expand(&inner, &given->expanded);
    }
    given->is_expanded = true;
    return &given->expanded;
}

/* Joins right to the end of left, if together they are one token. */
static bool paste(c_reader *reader, const c_token *call, c_token *left, const c_token *right)
{
    if (left->name->code == ',') /* the idiom , ## __VA_ARGS__ */
        return false;
    const size_t left_length = (size_t)left->name->length;
    const size_t right_length = (size_t)right->name->length;
    count_tokens(reader, call, (int)(left_length + right_length));
    char *text = psoda_c_allocate(reader, left_length + right_length + 1);
    memcpy(text, left->name->text, left_length);
    memcpy(text + left_length, right->name->text, right_length);
    c_tokens joined = {0};
    if (strcmp(text, "/*") != 0)
        psoda_c_lex(reader, text, &joined);
    if (joined.count != 2) {
        psoda_c_doubt(reader, call->place, "## in macro %s does not give one token",
                      call->name->text);
        return false;
    }
    *left = (c_token){.name = joined.items->name, .kind = joined.items->kind, .place = left->place};
    return true;
}

/* Pushes the macro's body in order, with its arguments in place. */
static void substitute(expansion *state, const c_token *call, argument *arguments)
{
    c_reader *reader = state->reader;
    const c_macro *macro = call->name->macro;
    c_tokens *output = &state->pending;
    bool has_left = false; /* the operand before a ## was not empty */
    for (int i = 0; i < macro->length; i++) {
        const bool joins = i > 0 && macro->body[i - 1].name->code == C_PASTE;
        c_token token = macro->body[i];
        if (token.name->code == C_PASTE)
            continue;
        if (arguments && token.name->code == '#' && i + 1 < macro->length) {
            /* What a string holds never matters to a graph. */
            token = (c_token){.name = psoda_c_name(reader, "\"\"", 2), .kind = C_STRING};
            i++;
        }
        const c_tokens single = {.items = &token, .count = 1};
        const c_tokens *piece = &single;
        if (arguments && token.kind == C_PARAMETER) {
            argument *given = &arguments[token.place];
            const bool is_pasted =
                joins || (i + 1 < macro->length && macro->body[i + 1].name->code == C_PASTE);
            piece = is_pasted ? &given->written : expanded(state, call, given);
        }
        token.place = call->place;
        count_tokens(reader, call, piece->count + (piece->count == 0));
        const bool joined = joins && has_left && piece->count &&
                            paste(reader, call, &output->items[output->count - 1], piece->items);
        for (int j = joined; j < piece->count; j++)
            C_PUSH(reader, output, piece->items[j]);
        has_left = piece->count || (joins && has_left);
    }
}

static void replace(expansion *state, const c_token *call)
{
    c_macro *macro = call->name->macro;
    argument *arguments = macro->takes_arguments ? read_arguments(state, call) : NULL;
    const c_token end = {.name = call->name, .kind = C_MACRO_END};
    C_PUSH(state->reader, &state->pending, end);
    int low = state->pending.count;
    substitute(state, call, arguments);
    for (int high = state->pending.count - 1; low < high; low++, high--) {
        const c_token swapped = state->pending.items[low];
        state->pending.items[low] = state->pending.items[high];
        state->pending.items[high] = swapped;
    }
    macro->is_expanding = true;
}

static bool is_call(expansion *state, const c_token *token)
{
    if (!token->name->macro || token->spent)
        return false;
    if (!token->name->macro->takes_arguments)
        return true;
    const c_token *next = peek(state);
    return next && next->name->code == '(';
}

static void expand(expansion *state, c_tokens *output)
{
    for (c_token token; take(state, &token);) {
        if (is_call(state, &token))
            replace(state, &token);
        else
            C_PUSH(state->reader, output, token);
    }
}

void psoda_c_expand(c_reader *reader, const c_token *input, int count, c_tokens *output)
{
    expansion state = {.reader = reader, .input = input, .end = input + count};
    expand(&state, output);
}
