#include "tests/frontend/compare.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/c/read.h"
#include "runtime/compile.h"
#include "tests/support/harness.h"

enum { POINTS = 40, LONGEST_PIECE = 8192 };

static void free_graph(void *graph)
{
    psoda_graph_free(graph);
}

static void close_library(void *library)
{
    dlclose(library);
}

const psoda_graph *graph_of(const char *source, int n_states, int n_params)
{
    const psoda_model_options options = {.n_states = n_states, .n_params = n_params};
    psoda_reading reading;
    psoda_error error;
    const psoda_status status = psoda_read_c(source, &options, &reading, &error);
    ck_assert_msg(status == PSODA_OK, "%s\n%.2000s", error.message, source);
    free(reading.text);
    ck_assert_msg(reading.graph, "%s\n%.2000s", reading.opaque_reason, source);
    test_defer(free_graph, reading.graph);
    return reading.graph;
}

void *compile_source(const char *source)
{
    text unit = {0};
    append(&unit,
           "#include <math.h>\n#define PSODA_DEVICE\n#pragma GCC visibility push(default)\n");
    repeat(&unit, source, 1);
    void *library = NULL;
    psoda_error error;
    const psoda_status status = psoda_compile_for_cpu(unit.data, &library, &error);
    free(unit.data);
    ck_assert_msg(status == PSODA_OK, "%s", error.message);
    test_defer(close_library, library);
    return library;
}

compiled_rhs *find_compiled(void *library, const char *name)
{
    void *address = dlsym(library, name);
    ck_assert_msg(address, "%s is missing", name);
    compiled_rhs *rhs = NULL;
    memcpy(&rhs, &address, sizeof rhs);
    return rhs;
}

static double draw(int point)
{
    const double value = test_uniform(-4, 4);
    return point % 4 == 0 ? trunc(value) : value;
}

void assert_same_results(const psoda_graph *graph, compiled_rhs *rhs, double tolerance,
                         const char *source)
{
    const size_t n = (size_t)graph->n_states;
    const size_t n_inputs = n + (size_t)graph->n_params;
    double *y = test_allocate(n_inputs + 2 * n, sizeof *y);
    double *read = y + n_inputs;
    double *compiled = read + n;
    for (int point = 0; point < POINTS; point++) {
        const double t = draw(point);
        for (size_t i = 0; i < n_inputs; i++)
            y[i] = draw(point);
        rhs(t, y, y + n, compiled);
        ck_assert(psoda_graph_evaluate(graph, t, y, y + n, read));
        for (size_t i = 0; i < n; i++)
            if (!(read[i] == compiled[i] || (isnan(read[i]) && isnan(compiled[i])) ||
                  fabs(read[i] - compiled[i]) < tolerance * fabs(compiled[i])))
                ck_abort_msg(
                    "f[%zu] is %.17g, but compiled %.17g, at t = %.17g, y[0] = %.17g\n%.3000s", i,
                    read[i], compiled[i], t, y[0], source);
    }
}

void repeat(text *to, const char *piece, int count)
{
    const size_t length = strlen(piece);
    const size_t needed = to->length + length * (size_t)count + 1;
    if (needed > to->capacity) {
        to->capacity = 2 * needed;
        char *larger = realloc(to->data, to->capacity);
        if (!larger)
            abort();
        to->data = larger;
    }
    for (int i = 0; i < count; i++, to->length += length)
        memcpy(to->data + to->length, piece, length + 1);
}

void append(text *to, const char *format, ...)
{
    char piece[LONGEST_PIECE];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start has just run */
    const int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (length >= LONGEST_PIECE)
        abort();
    repeat(to, piece, 1);
}
