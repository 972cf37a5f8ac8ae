/* The # lines. */
#include <stdio.h>
#include <string.h>

#include "model/c/syntax.h"

enum { HEADER_NAME_BYTES = 128 };

typedef struct {
    c_place place;
    bool is_active;
    bool is_settled; /* no later #elif or #else can be active */
} conditional;

typedef struct {
    c_reader *reader;
    c_tokens *output;
    C_LIST(conditional) conditionals;
} preprocessor;

/* The tokens after a directive's name. */
typedef struct {
    const char *name;
    c_place place;
    const c_token *tokens;
    int count;
} directive;

static void read_text(c_reader *reader, const char *text, c_tokens *output);

static bool is(const directive *line, const char *name)
{
    return strcmp(line->name, name) == 0;
}

static bool is_active(const preprocessor *state)
{
    const int count = state->conditionals.count;
    return count == 0 || state->conditionals.items[count - 1].is_active;
}

/* ---- Conditions. ---- */

static bool depends_on_compiler(const c_name *name)
{
    if (name->macro || psoda_c_is_listed(name->text, " __cplusplus __CUDACC__ __CUDACC_RTC__ "
                                                     "__CUDA_ARCH__ __NVCC__ _MSC_VER _WIN32 "
                                                     "_USE_MATH_DEFINES true false "))
        return false;
    const char *last = strrchr(name->text, 'H');
    const bool is_guard =
        last && last > name->text && last[-1] == '_' && strspn(last + 1, "_") == strlen(last + 1);
    return !is_guard && psoda_c_may_be_standard(name);
}

static bool is_defined(c_reader *reader, const c_token *token)
{
    if (depends_on_compiler(token->name) ||
        (reader->unlisted_names && !token->name->macro &&
         psoda_c_is_listed(token->name->text, " EOF RAND_MAX EXIT_SUCCESS EXIT_FAILURE assert ")))
        psoda_c_doubt(reader, token->place, "whether %s is defined depends on the compiler",
                      token->name->text);
    return token->name->macro != NULL;
}

static c_token truth_token(c_reader *reader, bool truth, c_place place)
{
    return (c_token){
        .name = psoda_c_name(reader, truth ? "1" : "0", 1), .place = place, .kind = C_NUMBER};
}

static c_tokens replace_defined(c_reader *reader, const directive *line)
{
    c_tokens replaced = {0};
    for (int i = 0; i < line->count; i++) {
        c_token token = line->tokens[i];
        if (strcmp(token.name->text, "defined") == 0) {
            const int bracket = i + 1 < line->count && line->tokens[i + 1].name->code == '(';
            i += 1 + 2 * bracket;
            if (i >= line->count || (bracket && line->tokens[i].name->code != ')'))
                psoda_c_invalid(reader, line->place, "defined needs one name");
            token =
                truth_token(reader, is_defined(reader, &line->tokens[i - bracket]), token.place);
        }
        C_PUSH(reader, &replaced, token);
    }
    return replaced;
}

static bool holds(c_reader *reader, const directive *line)
{
    if (line->count == 0)
        psoda_c_invalid(reader, line->place, "#%s needs a condition", line->name);
    if (is(line, "ifdef") || is(line, "ifndef"))
        return is_defined(reader, line->tokens) == is(line, "ifdef");
    const c_tokens replaced = replace_defined(reader, line);
    c_tokens tokens = {0};
    psoda_c_expand(reader, replaced.items, replaced.count, &tokens);
    for (int i = 0; i < tokens.count; i++) {
        c_token *token = &tokens.items[i];
        if (token->kind != C_WORD)
            continue;
        if (depends_on_compiler(token->name) || strcmp(token->name->text, "defined") == 0) {
            psoda_c_doubt(reader, line->place, "the value of %s depends on the compiler",
                          token->name->text);
            return false;
        }
        *token = truth_token(reader, false, token->place);
    }
    const c_token end = {.name = psoda_c_name(reader, "", 0), .place = line->place};
    C_PUSH(reader, &tokens, end);
    return psoda_c_parse_condition(reader, tokens.items);
}

static void open_conditional(preprocessor *state, const directive *line)
{
    conditional opened = {.place = line->place};
    opened.is_active = is_active(state) && holds(state->reader, line);
    opened.is_settled = opened.is_active || !is_active(state);
    C_PUSH(state->reader, &state->conditionals, opened);
}

static void continue_conditional(preprocessor *state, const directive *line)
{
    if (state->conditionals.count == 0)
        psoda_c_refuse(state->reader, line->place, "#%s has no #if", line->name);
    conditional *open = &state->conditionals.items[state->conditionals.count - 1];
    if (is(line, "endif")) {
        state->conditionals.count--;
        return;
    }
    open->is_active = !open->is_settled && (is(line, "else") || holds(state->reader, line));
    open->is_settled |= open->is_active;
}

/* ---- Other directives. ---- */

/* Reads text of the library's own, as if it stood at place. */
static void read_built_in(c_reader *reader, const char *text, c_place place, c_tokens *output)
{
    const int first = output->count;
    read_text(reader, text, output);
    for (int i = first; i < output->count; i++)
        output->items[i].place = place;
}

static void include(preprocessor *state, const directive *line)
{
    char name[HEADER_NAME_BYTES] = "";
    for (int i = 0; i < line->count; i++) {
        const size_t used = strlen(name);
        (void)snprintf(name + used, sizeof name - used, "%s", line->tokens[i].name->text);
    }
    const c_header *header = NULL;
    if (strlen(name) > 2 && (name[0] == '<' || name[0] == '"')) {
        name[strlen(name) - 1] = '\0';
        memmove(name, name + 1, strlen(name));
        header = psoda_c_find_header(name);
    }
    if (!header) {
        psoda_c_doubt(state->reader, line->place, "it includes %s, which is not read", name);
        return;
    }
    state->reader->unlisted_names |= !header->is_complete;
    read_built_in(state->reader, header->text, line->place, state->output);
}

static void obey(preprocessor *state, const directive *line)
{
    c_reader *reader = state->reader;
    const char *first = line->count ? line->tokens->name->text : "";
    if (psoda_c_is_listed(line->name, " if ifdef ifndef "))
        open_conditional(state, line);
    else if (psoda_c_is_listed(line->name, " elif else endif "))
        continue_conditional(state, line);
    else if (is(line, "elifdef") || is(line, "elifndef"))
        psoda_c_doubt(reader, line->place, "#%s depends on the compiler", line->name);
    else if (!is_active(state) || is(line, "line") || is(line, "warning"))
        return;
    else if (is(line, "define"))
        psoda_c_define(reader, line->tokens, line->count, line->place);
    else if (is(line, "undef") && line->count)
        line->tokens->name->macro = NULL;
    else if (is(line, "include"))
        include(state, line);
    else if (is(line, "error") && !reader->guessing)
        psoda_c_refuse(reader, line->place, "the source stops with #error");
    else if (!is(line, "pragma") || psoda_c_is_listed(first, " pack push_macro pop_macro STDC "))
        psoda_c_doubt(reader, line->place, "#%s %s is not understood", line->name, first);
}

static bool begins_directive(const c_token *token)
{
    return token->starts_line && token->name->code == '#';
}

static void read_text(c_reader *reader, const char *text, c_tokens *output)
{
    preprocessor state = {.reader = reader, .output = output};
    c_tokens tokens = {0};
    psoda_c_lex(reader, text, &tokens);
    for (const c_token *first = tokens.items, *end; first->kind != C_END; first = end) {
        const bool is_directive = begins_directive(first);
        end = first + 1;
        while (end->kind != C_END && !(is_directive ? end->starts_line : begins_directive(end)))
            end++;
        const int count = (int)(end - first);
        if (!is_directive && is_active(&state))
            psoda_c_expand(reader, first, count, output);
        else if (is_directive && count > 1 && first[1].kind != C_NUMBER) /* a line marker */
            obey(&state, &(directive){first[1].name->text, first->place, first + 2, count - 2});
    }
    if (state.conditionals.count)
        psoda_c_refuse(reader, state.conditionals.items->place, "this #if has no #endif");
}

void psoda_c_preprocess(c_reader *reader, c_tokens *output)
{
    read_built_in(reader, psoda_c_prelude, 0, output);
    read_text(reader, reader->reading->text, output);
    const c_token end = {.name = psoda_c_name(reader, "", 0),
                         .place = output->count ? output->items[output->count - 1].place : 0};
    C_PUSH(reader, output, end);
}
