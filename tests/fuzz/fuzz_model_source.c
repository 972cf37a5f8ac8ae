/* A libFuzzer harness for the model compiler, from source text to the written unit and back to
 * source. tests/fuzz/run.sh builds and runs it. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "state/key.h"

enum { STATES = 3, PARAMS = 3, ROOTS = 2, OBSERVABLES = 2 };
enum { LONGEST_PIECE = 256, LONGEST_READ_BACK = 1 << 20 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* What is written from a graph must be read into one again, unless it is past a limit. */
static void write_and_read(const psoda_model *model, const psoda_model_options *options)
{
    const psoda_model_info *info = psoda_model_describe(model);
    char *source = NULL;
    require(psoda_model_write_source(model, &source, NULL) == PSODA_OK);
    psoda_model *again = NULL;
    if (!info->opaque_reason && strlen(source) < LONGEST_READ_BACK) {
        require(psoda_model_from_source(source, options, &again, NULL) == PSODA_OK);
        require(!psoda_model_describe(again)->opaque_reason);
        require(psoda_model_describe(again)->has_on_root == info->has_on_root);
    }
    psoda_model_free(again);
    psoda_source_free(source);
}

static void compile(const char *source, const psoda_model_options *options)
{
    psoda_error error = {0};
    psoda_model *model = NULL;
    const psoda_status status = psoda_model_from_source(source, options, &model, &error);
    if (model)
        write_and_read(model, options);
    psoda_model_free(model);
    if (status != PSODA_OK) {
        require(status == PSODA_BAD_MODEL && error.status == status && error.message[0]);
        return;
    }
    psoda_equations *equations = NULL;
    require(psoda_equations_from_source(source, options, &equations, &error) == PSODA_OK);
    const unsigned keys[] = {PSODA_VARIANT(PSODA_KEY_LSODA, PSODA_WITH_OUTPUTS), PSODA_KEY_ONESTEP};
    const size_t count =
        psoda_equations_info(equations)->jacobian == PSODA_JACOBIAN_DIFFERENCES ? 1 : 2;
    char *unit = NULL;
    require(psoda_write_unit(equations, "fuzzed", keys, count, &unit, &error) == PSODA_OK);
    free(unit);
    psoda_equations_free(equations);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *source = calloc(size + 1, 1);
    if (!source)
        return 0;
    memcpy(source, data, size);
    compile(source,
            &(psoda_model_options){.n_states = STATES,
                                   .n_params = PARAMS,
                                   .n_roots = strstr(source, "roots") ? ROOTS : 0,
                                   .n_observables = strstr(source, "observe") ? OBSERVABLES : 0});
    free(source);
    return 0;
}

/* ---- Mutations that mostly keep the syntax, so that inputs get as far as the graph. ---- */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef enum { WORD, OPERATOR, STATEMENT, SPAN_KINDS } span_kind;

typedef struct {
    size_t start, length;
} span;

static bool belongs(span_kind kind, uint8_t byte)
{
    if (kind == WORD)
        return isalnum(byte) || byte == '_';
    return kind == OPERATOR ? byte && strchr("+-*/%<>=!&|^", byte) : !strchr(";{}", byte);
}

/* The run of such bytes at or after a random place. */
static span pick_span(const uint8_t *data, size_t size, span_kind kind, unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % size;
    while (start < size && !belongs(kind, data[start]))
        start++;
    while (start > 0 && belongs(kind, data[start - 1]))
        start--;
    size_t end = start;
    while (end < size && belongs(kind, data[end]))
        end++;
    return (span){start, end - start + (kind == STATEMENT && end < size)};
}

/* Replaces a word or an operator with another from the input, or repeats a statement elsewhere. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const span_kind kind = (span_kind)(rand_r(&seed) % (SPAN_KINDS + 1));
    if (kind == SPAN_KINDS || size == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    const span from = pick_span(data, size, kind, &seed);
    const span to = pick_span(data, size, kind, &seed);
    const size_t removed = kind == STATEMENT ? 0 : to.length;
    uint8_t piece[LONGEST_PIECE];
    if (from.length > sizeof piece || size - removed + from.length > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(piece, data + from.start, from.length);
    memmove(data + to.start + from.length, data + to.start + removed, size - to.start - removed);
    memcpy(data + to.start, piece, from.length);
    return size - removed + from.length;
}
