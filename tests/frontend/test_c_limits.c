/* Large sources are read, those past a limit are stopped, and any allocation may fail. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/c/read.h"
#include "tests/frontend/compare.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"

#define OPENING "void rhs(double t, const double *y, const double *p, double *f) {\n"

/* What docs/models.md promises; the sanitizers pad every frame. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { STACK_BYTES = 8 << 20 };
#elif defined(__has_feature)
enum { STACK_BYTES = __has_feature(address_sanitizer) ? 8 << 20 : 1 << 20 };
#else
enum { STACK_BYTES = 1 << 20 };
#endif

/* The source is start, count times opening, middle, count times closing, and end. */
typedef struct {
    const char *start, *opening, *middle, *closing, *end;
    int count;
    psoda_status status;
    const char *message;
} excess;

/* clang-format off */
static const excess excesses[] = {
    {RHS("f[0] = 0;"), "        ", "", "", "", 2200000, PSODA_BAD_MODEL, "limit of 16 MiB"},
    {"#define D(x) x x\n", "D(", "a", ")", "", 40, PSODA_BAD_MODEL, "limit of 8000000 tokens"},
    {"#define I(x) x\n", "I(", "a", ")", "", 1000, PSODA_BAD_MODEL, "nest deeper than the limit of 200"},
    {"#define J(x) x##x\n#define D(x) J(x)\n", "D(", "a", ")", "", 40, PSODA_BAD_MODEL, "8000000 tokens"},
    {OPENING "f[0] = ", "(", "t", ")", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "f[0] = ", "- ", "t", "", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "f[0] = ", "t ? 1 : ", "t", "", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING, "f[0] = ", "t", "", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "f[0] = ", "t||t&&t==t<t+t*sin(", "t", ")", ";}", 250, PSODA_OK, "limit of 600"},
    {OPENING, "{", "f[0] = 0;", "}", "}", 100000, PSODA_OK, "limit of 256"},
    {OPENING, "if (t) ", "f[0] = 0;", "", "}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "double a = ", "{", "0", "}", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "double ", "(", "a", ")", ";}", 100000, PSODA_OK, "limit of 256"},
    {OPENING "double ", "*", "a", "", ";}", 100000, PSODA_OK, "limit of 256"},
    {"", "struct {", "int a;", "} a;", RHS(""), 100000, PSODA_OK, "limit of 256"},
    {"#if ", "(", "1", ")", "\n#endif\n", 100000, PSODA_OK, "limit of 256"},
    {"double g(double x) { return g(x); }" RHS("f[0] = g(t);"), "", "", "", "", 0, PSODA_OK, "limit of 600"},
    {RHS("double a[100000][100000];"), "", "", "", "", 0, PSODA_OK, "limit of 2000000 values"},
    {RHS("for (;;);"), "", "", "", "", 0, PSODA_OK, "limit of 4000000 times"},
    {RHS("for (int i = 0;; i++) { const double a[50] = {0}; for (int j = 0; j < 1; j++) (void)a; }"),
     "", "", "", "", 0, PSODA_OK, "limit of 100000000 steps"},
    {RHS("for (f[0] = t;;) f[0] = f[0] * f[0] + t;"), "", "", "", "", 0, PSODA_OK, "2000000 operations"},
    {RHS("double a[300] = {0}; f[0] = a[(int)t];"), "", "", "", "", 0, PSODA_OK, "limit of 256 elements"},
};
/* clang-format on */

typedef struct {
    text source;
    psoda_status status;
    psoda_reading reading;
    psoda_error error;
} attempt;

static void *read_source(void *data)
{
    attempt *run = data;
    const psoda_model_options options = {.n_states = 1};
    run->status = psoda_read_c(run->source.data, &options, &run->reading, &run->error);
    return NULL;
}

START_TEST(a_limit_stops_the_reading_on_a_small_stack)
{
    const excess *example = &excesses[_i];
    attempt run = {0};
    repeat(&run.source, example->start, 1);
    repeat(&run.source, example->opening, example->count);
    repeat(&run.source, example->middle, 1);
    repeat(&run.source, example->closing, example->count);
    repeat(&run.source, example->end, 1);
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, read_source, &run), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    const char *message = run.status ? run.error.message : run.reading.opaque_reason;
    ck_assert_msg(strstr(message, example->message), "\"%s\"", message);
    ck_assert_int_eq(run.status, example->status);
    free(run.source.data);
    free(run.reading.text);
}
END_TEST

/* ---- Below the limits. ---- */

static double value_of(text *source, double t)
{
    const psoda_graph *graph = graph_of(source->data, 1, 0);
    free(source->data);
    double f = 0;
    ck_assert(psoda_graph_evaluate(graph, t, &(double){2}, NULL, &f));
    return f;
}

START_TEST(a_sum_of_megabytes_is_read)
{
    enum { TERMS = 300000 };
    text source = {0};
    append(&source, OPENING "f[0] = 0");
    for (int i = 1; i <= TERMS; i++)
        append(&source, " + %d * y[0]", i);
    append(&source, ";}");
    ck_assert_double_eq(value_of(&source, 0), TERMS * (TERMS + 1.0));
}
END_TEST

START_TEST(a_long_chain_of_else_if_is_read)
{
    text source = {0};
    append(&source, OPENING);
    for (int i = 1; i <= 20000; i++)
        append(&source, "if (t < %d) f[0] = %d * y[0]; else\n", i, i);
    append(&source, "f[0] = 0;}");
    ck_assert_double_eq(value_of(&source, 12344.5), 2 * 12345);
}
END_TEST

/* Were a branch to cost as much as all the variables, this would pass the limit on steps. */
START_TEST(branches_in_a_long_loop_cost_only_what_they_write)
{
    enum { STATES = 20000 };
    static const char source[] =
        "static double flux(double x) { if (x < 0) return 0; return x * x; }\n" RHS(
            "for (int i = 0; i < 20000; i++) {"
            "  if (y[i] > p[0]) f[i] = flux(y[i]); else f[i] = -y[i];"
            "  if (i == 0 || y[i - 1] < 0) continue;"
            "  f[i] += y[i - 1]; }");
    const psoda_graph *graph = graph_of(source, STATES, 1);
    ck_assert_int_lt(graph->n_nodes, 15L * STATES);
    assert_same_results(graph, find_compiled(compile_source(source), "rhs"), 0, source);
}
END_TEST

/* ---- Failing allocations. ---- */

static long successes_left = -1;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

static bool may_allocate(void)
{
    return successes_left < 0 || successes_left-- > 0;
}

void *__wrap_malloc(size_t size)
{
    return may_allocate() ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size)
{
    return may_allocate() ? __real_realloc(memory, size) : NULL;
}

START_TEST(any_allocation_may_fail)
{
    static char source[] = "#define SQ(x) ((x) * (x))\n" RHS(
        "double a[900]; f[0] = 0;"
        "for (int i = 0; i < 900; i++) if (y[0] > i) f[0] += a[i] = SQ(y[0] - i);");
    for (long successes = 0;; successes++) {
        attempt run = {.source.data = source};
        successes_left = successes;
        read_source(&run);
        const bool failed = successes_left < 0;
        successes_left = -1;
        ck_assert_int_eq(run.status, failed ? PSODA_OUT_OF_MEMORY : PSODA_OK);
        ck_assert(failed == !run.reading.graph);
        psoda_graph_free(run.reading.graph);
        free(run.reading.text);
        if (!failed) {
            ck_assert_int_gt(successes, 10);
            return;
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("c_limits");
    test_add_loop(suite, a_limit_stops_the_reading_on_a_small_stack, AUTO_GRAPH, COUNT(excesses));
    test_add(suite, a_sum_of_megabytes_is_read, AUTO_GRAPH);
    test_add(suite, a_long_chain_of_else_if_is_read, AUTO_GRAPH);
    test_add(suite, branches_in_a_long_loop_cost_only_what_they_write, AUTO_GRAPH);
    test_add(suite, any_allocation_may_fail, AUTO_GRAPH);
    return suite;
}
