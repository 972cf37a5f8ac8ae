/* Each feature of the subset gives a graph that computes what the compiler does. */
#include <stdlib.h>

#include "model/c/read.h"
#include "tests/backend/emitted.h"
#include "tests/frontend/compare.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"
#include "tests/support/testset.h"

enum { STATES = 3, PARAMS = 3 };

/* clang-format off */
static const char *const exact[] = {
    /* Integers. */
    RHS("f[0] = 7 / 2 * y[0] + -7 / 2 + 1 / 3; f[1] = -7 % 3 + 7 % -3 * y[1];"
        "f[2] = (1 << 4 | 3) ^ (~5 & 12) + (-9 >> 1) + 010 + 0x1F + 'a' + '\\n';"),
    RHS("unsigned u = 0; u--; unsigned char c = 250; c += 10; short s = 40000;"
        "f[0] = u + 2u + c + s; f[1] = (-1 < 1u) + (-1L < 1u) + (0xFFFFFFFF + 1) + 4294967295 + 1;"
        "f[2] = (0x9E3779B97F4A7C15ull * 77 >> 11) * 0x1p-53 + (float)(1ull << 63) + (_Bool)0.1;"),
    "#include <stdlib.h>\n"
    RHS("int k = y[0] * 10, m = (int)p[0]; f[0] = k / 3 + k % 7 + (m ? k / m + k % m : 0);"
        "f[1] = (unsigned)k + (unsigned char)k + (signed char)(k * 9) + (k & 7) + (k >> 2);"
        "f[2] = (long)floor(t) % 2 + abs(k) + lround(y[1]) % 5 + ~k;"),
    RHS("int k = y[0] / 8; f[0] = copysign(1, k); f[1] = copysign(1, -k * 2); f[2] = atan2(k % 2, -1);"),
    RHS("f[0] = (y[0] > 0) - (y[0] < 0) + !y[1] + !!y[2]; f[1] = (t > 0) / 2 + (t > 0) / 2.0;"
        "f[2] = ((y[0] > 0) & (y[1] > 0)) + 2 * ((y[0] > 0) ^ (t > 0)) + (y[0] < y[1] < y[2]);"),
    /* Floats. */
    RHS("float a = y[0], b = 0.1f; a *= b; a += 0.1; f[0] = a / 3; f[1] = sqrtf(fabsf(a)) + 1e-3F;"
        "f[2] = (t > 0 ? 1 : 0.1f) + (float)16777217 + (int)(y[1] * 1e7) * 1.0f + sqrt(b);"),
    /* Arrays, tables and pointers. */
    "static const double k[2][3] = {{1, 2}, {[2] = 6}}, flat[][2] = {1, 2, 3, 4, 5};\n"
    "double never_written = 0.5; const int at[] = {2, [2] = 1};\n"
    RHS("static const float w[3] = {0.1, 0.2}; double s[2][3] = {0};"
        "for (int i = 0; i < 2; i++) for (int j = 0; j < 3; j++) s[i][j] += k[i][j] * y[at[j]];"
        "for (unsigned j = 0; j < sizeof at / sizeof *at; ++j)"
        "    f[j] = s[0][j] - s[1][j] + w[j] + flat[j][1] * never_written + sizeof flat;"),
    RHS("const double *v = y + 1, *end = &y[3]; double *out = f;"
        "for (const double *q = y; q != end; q++) *out++ = *q * (end - q) + v[-1] + 1[v];"
        "double m[2][2] = {{t, 1}, {2, 3}}, (*row)[2] = m; row++; f[0] += (*row)[1] + **m;"),
    "static void times(int n, double a[n][n], const double x[n], double *b) {"
    "  double sum[n]; for (int i = 0; i < n; i++) { sum[i] = 0;"
    "  for (int j = 0; j < n; j++) sum[i] += a[i][j] * x[j]; b[i] = sum[i] + sizeof sum; } }\n"
    RHS("const int n = 3; double a[n][n];"
        "for (int i = 0; i < n * n; i++) a[i / n][i % n] = p[i % n] + i; times(n, a, y, f);"),
    "#include <string.h>\n"
    RHS("double x[3]; memset(f, 0, 3 * sizeof *f); memcpy(x, y, sizeof x);"
        "memmove(x + 1, x, 2 * sizeof(double)); if (t > 0) f[1] += x[2]; f[2] -= x[1];"),
    "static const double at[] = {-3, -1, 0, 2, 3}, level[5][2] = {{1, 2}, {4, 3}, {2}, {8, 1}};\n"
    RHS("int k = 0; while (k < 3 && t > at[k + 1]) k++;"
        "f[0] = level[k][0] + (level[k + 1][0] - level[k][0]) * (t - at[k]) / (at[k + 1] - at[k]);"
        "f[1] = level[k][y[0] > 0]; f[2] = p[(int)fabs(y[1]) % 3];"),
    /* Types. */
    "#include <stdbool.h>\n#include <stdint.h>\n#include <float.h>\n#include <stddef.h>\n"
    "typedef double real, triple[3]; typedef enum { A, B = 2, C = B - 1, } species; enum sign { M = -1 };\n"
    "_Static_assert(C == 1, \"order\");\n"
    RHS("triple x = {y[B], y[C]}; species s = A; enum sign m = M; bool on = y[0]; uint8_t b = 300;"
        "f[A] = x[0] + x[2] + (s - 1 > 0) + (m < 0); f[B] = on + true + b + DBL_EPSILON;"
        "{ int real = 2; size_t n = real; f[C] = n * sizeof(int64_t); }"),
    "typedef struct { double x, y; } vec; struct body { vec at; int id; double mass[2]; char c; };\n"
    "static const struct body bodies[] = {{{1, 2}, 3, {4, 5}}, {.at.y = 7, 8, .mass[1] = 9}, 1, 2, 3};\n"
    "static vec longer(vec a, vec b) { a.x *= 2; if (a.x > b.x) return a; return (vec){b.y, b.x}; }\n"
    "struct rates { double k1, k2, k3; };\n"
    RHS("const struct rates *r = (const struct rates *)p; vec a = {y[0], y[1]}, b = bodies[1].at;"
        "struct body c = {a, 1}; const struct body *d = &bodies[2]; vec e = t > 0 ? a : b;"
        "b = longer(a, bodies[0].at); f[0] = b.x * r->k2 + a.x + e.y; f[1] = longer(b, a).y + d->id;"
        "f[2] = sizeof bodies + bodies[1].id + bodies[t > 0].mass[1] + c.at.y + c.mass[1];"),
    /* The preprocessor. */
    "#define N 3\n#define SQ(x) ((x) * (x))\n#define BAD(x) x + x\n#define K(i) k##i\n"
    "#define EACH(X) X(0) X(1) X(2)\n#define SET(i) f[i] = K(i) * SQ(SQ(y[i])) * BAD(2);\n"
    "#define FIRST(a, ...) a + REST(__VA_ARGS__)\n#define REST(a, b) (a - b)\n#define k0 k0\n"
    "#define NONE() 1\n#define ALIAS SQ\n#define JOIN(a, b, c) a##b##c\n"
    RHS("double k0 = 1, k1 = FIRST(1, (2, 5), N), k2 = ALIAS(NONE()) + JOIN(1, , 2), SQ = 2;"
        "EACH(SET) f[0] *= SQ;"),
    "#ifndef __MODEL_H__\n#define __MODEL_H__\n#include <math.h>\n#ifndef M_PI\n#define M_PI 3\n#endif\n"
    "#if !defined L && !defined M_EARTH && !defined INTERVAL\n#define LEVEL 2\n#endif\n"
    "#if LEVEL > 2 || defined(OTHER)\n#error no\n#elif defined LEVEL && (1 << 40) > UNSET\n"
    "#define A 1\n#if 0\ndon't read @ this\n#else\n#undef A\n#define A 2\n#endif\n#else\n#define A 3\n#endif\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n#pragma GCC diagnostic ignored \"-Wall\"\n#endif\n"
    RHS("f[0] = A * M_PI + M_E + M_SQRT1_2; f[1] = y[0] < INFINITY ? M_LN10 : NAN; f[2] = -HUGE_VAL;"),
    /* Functions. */
    "static inline PSODA_DEVICE double clamp(double x, double low, double high);\n"
    "__attribute__((unused)) static double power(double x, int n) { return n ? x * power(x, n - 1) : 1; }\n"
    "static void add(double *restrict to, const double *__restrict__ x) { if (*x < 0) return; *to += *x; }\n"
    "static int whole(double x) { return x; }\n"
    RHS("(void)t; for (int i = 0; i < 3; i++) { f[i] = clamp(y[i], -1, 2) + power(p[i], i); add(f + i, &y[i]); }"
        "if (p[0] > 1) return; f[0] = whole(y[0]) / 2;")
    "static inline double clamp(double x, double low, double high)"
    "{ if (x < low) return low; else if (x > high) return high; return x; }\n",
    "#include <stdio.h>\nstatic const char *const names[] = {\"a\", \"b\" \"c\"};\n"
    RHS("f[0] = y[1]; f[1] = -y[0]; f[2] = 0;")
    "int unused(void) { printf(\"%s\\n\", names[0]); goto end; end: return 0; }\n",
    /* Control. */
    RHS("double s = 0; int i; for (i = 0; i < 3; i++) { if (y[i] < -2) continue; if (y[i] > 2) break; s += y[i]; }"
        "f[0] = s; f[1] = i; i = 0; do { s *= 2; if (s > 5) break; } while (++i < 4 && s > -3); f[2] = s + i;"),
    RHS("f[0] = f[1] = f[2] = 0; for (int i = 0; i < 3; i++) switch (i + (int)p[0]) {"
        "case 0: f[i] += 1; case 1: case -1: f[i] += y[i]; break; default: f[i] = 7;"
        "case 3: if (t > 0) continue; f[i] -= 2; if (y[i] > 1) return; }"
        "switch (2) { case 1: f[0] = 1; break; case 2: f[1] += 2; }"),
    RHS("double a = 0, b; int n = 0; if (y[0] > 0 && (a = y[1]) > 0 || ++n > 5) b = 1; else b = 2;"
        "y[2] > 0 ? (void)(a += 1) : (void)n++; f[0] = a; f[1] = b + n; f[2] = 0;"
        "for (int i = 0; i < (t > 0 ? 2 : 3); i++) f[2] += y[i];"),
    RHS("double k; if (t < 1) k = 1; else if (t >= 1) k = 2; if (t > 0) f[0] = k; if (t <= 0) f[0] = -k;"
        "f[1] = isnan(sqrt(y[0])) + 2 * !isinf(1 / y[1]) + 4 * !isfinite(log(y[2])); f[2] = ldexp(y[0], 3);"),
    RHS("double \xCE\xB1 = y[0], \xC2\xB5 = 2; f[0] = \xCE\xB1 * \xC2\xB5; f<:1:> = 1.e1; f[2] = .5E-1;"),
};

static const char *const rounded[] = {
    RHS("f[0] = exp(y[0]) * log(fabs(y[1]) + 2) * pow(fabs(p[0]), t) * cbrt(y[2]) * erfc(p[1]);"
        "f[1] = sin(y[0]) * cos(t) * tanh(y[1]) * atan2(y[0], y[2]) * hypot(p[0], 2) * expm1(1);"
        "f[2] = fmin(y[0], 1) + fmax(y[1], 2) + fmod(t, 0.7) + round(p[0]) + nearbyint(p[1]) + pow(2, 3);"),
    RHS("f[0] = expf(y[0]); f[1] = powf(2, y[1]); f[2] = erff(y[2]);"),
};
/* clang-format on */

static void compare(const char *source, int n_states, int n_params, double tolerance)
{
    assert_same_results(graph_of(source, n_states, n_params),
                        find_compiled(compile_source(source), "rhs"), tolerance, source);
}

START_TEST(features_give_the_compilers_values)
{
    compare(exact[_i], STATES, PARAMS, 0);
}
END_TEST

/* Later passes rearrange arithmetic, which must leave integers, floats and branches as they are. */
START_TEST(features_survive_into_emitted_code)
{
    const psoda_model_options options = {.n_states = STATES, .n_params = PARAMS};
    psoda_reading reading;
    ck_assert_int_eq(psoda_read_c(exact[_i], &options, &reading, NULL), PSODA_OK);
    free(reading.text);
    const emitted code = compile_emitted(reading.graph, STRAIGHT);
    compiled_rhs *rhs = find_compiled(compile_source(exact[_i]), "rhs");
    for (int point = 0; point < 200; point++) {
        double inputs[1 + STATES + PARAMS];
        double f[STATES];
        for (size_t i = 0; i < COUNT(inputs); i++)
            inputs[i] = test_uniform(-4, 4);
        rhs(inputs[0], inputs + 1, inputs + 1 + STATES, f);
        run_emitted(&code, inputs[0], inputs + 1, inputs + 1 + STATES);
        for (int i = 0; i < STATES; i++)
            if (code.f[i] != f[i] && !(fabs(code.f[i] - f[i]) <= 1e-12 * (1 + fabs(f[i]))))
                ck_abort_msg("f[%d] is %.17g, not %.17g\n%s", i, code.f[i], f[i], exact[_i]);
    }
}
END_TEST

START_TEST(math_functions_agree_to_their_rounding)
{
    compare(rounded[_i], STATES, PARAMS, _i == 0 ? 1e-14 : 3e-7);
}
END_TEST

START_TEST(the_test_set_is_read)
{
    compare(testset[_i]->source, testset[_i]->n_states, testset[_i]->n_params, 1e-12);
}
END_TEST

START_TEST(what_c_leaves_undefined_is_not_a_number)
{
    const psoda_graph *graph =
        graph_of(RHS("double k; if (t > 0) k = 2; f[0] = k; if (t > 0) f[1] = 1;"
                     "f[2] = p[(int)t + 2];"),
                 STATES, PARAMS);
    const double values[STATES] = {4, 5, 6};
    double f[STATES];
    ck_assert(psoda_graph_evaluate(graph, 0.5, values, values, f));
    ck_assert(f[0] == 2 && f[1] == 1 && f[2] == 6);
    ck_assert(psoda_graph_evaluate(graph, -3, values, values, f));
    ck_assert(isnan(f[0]) && isnan(f[1]) && isnan(f[2]));
}
END_TEST

START_TEST(a_branch_keeps_no_trace_of_what_it_replaces)
{
    const psoda_graph *graph =
        graph_of(RHS("double a = y[0]; if (t > 0) a = p[0]; else a = 1; f[0] = a;"), 1, 1);
    ck_assert_int_eq(graph->nodes[graph->derivatives[0]].depends, PSODA_ON_TIME | PSODA_ON_PARAMS);
}
END_TEST

/* ---- Files as they are saved. ---- */

static const char saved[] = "/* d\xC3\xA9"
                            "bit \xE2\x88\x92 \xB5M */\n"
                            "#define RATE(x) \\\n  (0.25 * (x)) // halved \\\n twice\n"
                            "void rhs(double t, const double *y, const double *p, double *f)\n"
                            "{\n\tf[0] = RA\\\nTE(y[0]); // first\n\ff[0] += p[0];\n}";

START_TEST(every_way_of_saving_gives_the_same_graph)
{
    static const char *const endings[] = {"\n", "\r\n", "\r", " \n"};
    text source = {0};
    repeat(&source, _i % 2 ? "\xEF\xBB\xBF" : "", 1);
    for (const char *at = saved; *at; at++)
        repeat(&source, *at == '\n' ? endings[_i / 2] : (const char[]){*at, '\0'}, 1);
    const psoda_graph *graph = graph_of(source.data, 1, 1);
    free(source.data);
    double f = 0;
    ck_assert(psoda_graph_evaluate(graph, 0, &(double){2}, &(double){3}, &f));
    ck_assert_double_eq(f, 3.5);
    ck_assert_int_eq(graph->n_nodes, graph_of(saved, 1, 1)->n_nodes);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("c_subset");
    test_add_loop(suite, features_give_the_compilers_values, AUTO_GRAPH, COUNT(exact));
    test_add_loop(suite, features_survive_into_emitted_code, AUTO_GRAPH, COUNT(exact));
    test_add_loop(suite, math_functions_agree_to_their_rounding, AUTO_GRAPH, COUNT(rounded));
    test_add_loop(suite, the_test_set_is_read, AUTO_GRAPH, TESTSET_PROBLEMS);
    test_add(suite, what_c_leaves_undefined_is_not_a_number, AUTO_GRAPH);
    test_add(suite, a_branch_keeps_no_trace_of_what_it_replaces, AUTO_GRAPH);
    test_add_loop(suite, every_way_of_saving_gives_the_same_graph, AUTO_GRAPH, 8);
    return suite;
}
