/* Seeded random programs, read into graphs and also built by the C compiler.
 * POLYSODA_RANDOM_BATCHES=n runs n batches in place of the usual few. */
#include <stdlib.h>
#include <string.h>

#include "tests/frontend/compare.h"
#include "tests/support/harness.h"

enum { STATES = 3, PARAMS = 2, BATCHES = 3, PROGRAMS = 50, DEPTH = 3 };

/* The grammar. A capital after $ stands for a rule, and # for the program's number. The first
 * n_leaves forms of a rule end the recursion. Values stay small, so nothing is undefined. */
typedef struct {
    char name;
    int n_leaves;
    const char *forms[32];
} rule;

/* clang-format off */
static const rule rules[] = {
    {'D', 12, {"t", "y[$X]", "y[$X]", "p[1]", "a", "b", "v[$X]", "f[$X]", "x", "0.3", "0.1f", "s.w",
               "($D + $D)", "($D - $I)", "$D * $D", "$I * $D", "($D / (1 + fabs($D)))", "(- $D)",
               "($C ? $D : $I)", "($C ? $D : $D)", "((float)$D)", "(x * $I + 0.7f)", "floor($D)",
               "fmax($D, $D)", "sqrt(fabs($D))", "((double)$U / 4e9)", "pure#($D, $I)",
               "v[($I % 3 + 3) % 3]"}},
    {'I', 8, {"j", "k", "i", "c", "2", "7", "(-3)", "s.n",
              "($I + $I)", "($I - $I)", "($I * $I % 101)", "($I / 3)", "($I % 5)", "(- $I)", "(~$I)",
              "($I / (1 + abs($I)))", "($I % (-1 - abs($I)))", "((int)fmod($D, 50))", "$C", "$C",
              "($C ? $I : $I)", "((signed char)$U)", "((unsigned char)$I)", "((int)($U % 97))",
              "($I >> 1)", "($I & 15)", "((_Bool)($D))"}},
    {'U', 3, {"u", "5u", "4000000000u",
              "($U + $I)", "($U - $U)", "($U * 1001)", "($U / 7)", "($U >> 3)", "($U << 9)", "(~$U)",
              "((unsigned)$I)", "($C ? $U : $I)", "(- $U)"}},
    {'C', 4, {"(y[$X] > 0)", "(t < 1)", "(i == 1)", "(j < k)",
              "($D < $D)", "($D >= $I)", "($I == $I)", "($I <= $I)", "($I < $U)", "($D != $D)",
              "($C && $C)", "($C || $D)", "($I && $C)", "(!$I)", "($C ^ $C)", "($C | $C)"}},
    {'X', 4, {"0", "1", "2", "i % 3"}},
    /* Assignments, statements, and statements that may be inside a loop. */
    {'A', 14, {"a = fmod($D, 9);", "b += fmod($D, 2);", "x = fmod($D, 9);", "v[$X] = fmod($D, 9);",
               "f[$X] += fmod($D, 3);", "f[$X] = fmod($D, 9);", "j = $I % 50;", "k = fmod($D, 20);",
               "u += $U;", "c += $I;", "k /= 1.5;", "s.n = j--;", "s = (pair){fmod($D, 5), $I % 9};",
               "s = $C ? s : (pair){a, k};"}},
    {'S', 2, {"$A", "$A $A", "$S $S", "$S $S $S", "if ($C) { $S }", "if ($C) { $S } else { $S }",
              "if ($C) { $S } else if ($C) { $S } else { $S }", "if ($C) { $A $R }",
              "for (int i = 0; i < 3; i++) { $L $L }", "{ int i = 0; while (i++ < 2 && $C) { $L } }",
              "{ int i = 0; do { $L } while (++i < 2); }", "{ double r = a; double a = -r; $S }",
              "switch ($I % 4) { case 0: $S case -1: $S break; default: $S break; case 2: $S }",
              "if ($C && (j = (j + 1) % 9) > 2) { $S }", "$C ? (a = b) : (k = j);", "$H"}},
    {'L', 3, {"$A", "if ($C) break;", "if ($C) continue;", "$S", "$S", "$L $L",
              "if ($C) { $L } else { $L }", "if ($C) { $A break; } else { $L }",
              "if ($C) { $L continue; } $L", "if ($C) { $L $R }",
              "switch ($I % 3) { case 1: $L case 0: $L break; default: $L }"}},
};

#define LOCALS "double a = y[0], b = -1.5, v[3] = {y[1], p[0]}; float x = y[2]; int i = 0, j = 4, " \
               "k = p[0]; unsigned u = 3; signed char c = 100; pair s = {t, 2};\n"
#define RESULTS "f[0] += a + x + s.w + v[0]; f[1] += b + j + s.n + v[1]; f[2] += k + c + v[2] + u % 1009;"

static const char program[] =
    "static double pure#(double d, int n) { if (d > n) return n / 2; for (int i = 0; i < 2; i++) "
    "{ if (d < -i) return i; d /= 2; } return fmod(d, 7); }\n"
    "static void helper#(double t, const double *y, const double *p, double *f) {\n" LOCALS
    "$S\n" RESULTS "}\n"
    "@void rhs(double t, const double *y, const double *p, double *f) {\n" LOCALS
    "f[0] = f[1] = f[2] = 0;\n$S\n$S\n$S\n" RESULTS "}\n";
/* clang-format on */

static const char preamble[] = "#include <stdlib.h>\ntypedef struct { double w; int n; } pair;\n";

typedef struct {
    text source;
    int number;
    bool in_rhs;
} generator;

static void generate(generator *state, const char *form, int depth);

static void apply(generator *state, char name, int depth)
{
    if (name == 'R' || name == 'H') {
        const char *call = state->in_rhs ? "helper#(a, y, p, v);" : "$A";
        generate(state, name == 'R' ? RESULTS " return;" : call, depth);
        return;
    }
    const rule *chosen = rules;
    while (chosen->name != name)
        chosen++;
    int count = chosen->n_leaves;
    while (depth > 0 && chosen->forms[count])
        count++;
    const char *form = chosen->forms[(int)test_uniform(0, count)];
    generate(state, form, name == 'A' ? 2 : depth - 1);
}

static void generate(generator *state, const char *form, int depth)
{
    for (; *form; form++) {
        if (*form == '$')
            apply(state, *++form, depth);
        else if (*form == '#')
            append(&state->source, "%d", state->number);
        else if (*form == '@')
            state->in_rhs = true;
        else
            repeat(&state->source, (const char[]){*form, '\0'}, 1);
    }
}

START_TEST(random_programs_give_the_compilers_values)
{
    for (int i = 0; i < _i; i++) /* each batch draws other programs */
        for (int skipped = 0; skipped < 1000003; skipped++)
            (void)test_uniform(0, 1);
    text sources[PROGRAMS];
    text batch = {0};
    repeat(&batch, preamble, 1);
    for (int i = 0; i < PROGRAMS; i++) {
        generator state = {.number = i};
        repeat(&state.source, preamble, 1);
        generate(&state, program, DEPTH);
        sources[i] = state.source;
        append(&batch, "#undef rhs\n#define rhs rhs%d\n", i);
        repeat(&batch, state.source.data + strlen(preamble), 1);
    }
    void *library = compile_source(batch.data);
    free(batch.data);
    for (int i = 0; i < PROGRAMS; i++) {
        text name = {0};
        append(&name, "rhs%d", i);
        assert_same_results(graph_of(sources[i].data, STATES, PARAMS),
                            find_compiled(library, name.data), 0, sources[i].data);
        free(name.data);
        free(sources[i].data);
    }
}
END_TEST

Suite *test_suite(void)
{
    const char *asked = getenv("POLYSODA_RANDOM_BATCHES");
    Suite *suite = test_create_suite("c_random");
    test_add_loop(suite, random_programs_give_the_compilers_values, AUTO_GRAPH,
                  asked ? strtoul(asked, NULL, 10) : BATCHES);
    return suite;
}
