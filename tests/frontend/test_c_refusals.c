/* Wrong models are refused by name, and valid C outside the subset is opaque with a reason. */
#include <stdlib.h>
#include <string.h>

#include "model/c/read.h"
#include "tests/frontend/compare.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"

typedef struct {
    const char *source, *message;
} example;

#define SET "f[0] = f[1] = 0; "

/* Two states and one parameter. A body starts on line 3. */
/* clang-format off */
static const example refused[] = {
    {RHS("f[0] = 1;\n  f[1] = y[2];\n"), "cell.c:4: y[2] is outside y: n_states is 2\n    f[1] = y[2];"},
    {RHS(SET "f[0] = p[1];"), "cell.c:3: p[1] is outside p: n_params is 1"},
    {RHS("for (int i = 0; i <= 2; i++) f[i] = 0;"), "f[2] is outside f"},
    {RHS("for (int i = 0; i < 2; i++) f[i] = y[i] > 0 ? y[i - 1] : 0;"), "y[-1] is outside y"},
    {RHS(SET "if (t > 1) f[5] = 0;"), "f[5] is outside f"},
    {RHS(SET "f[0] = j0(t) + y[2];"), "y[2] is outside y"},
    {"static double last(const double *v) {\nreturn v[1]; }\n" RHS(SET "f[0] = last(y + 1);"),
     "cell.c:2: y[2] is outside y"},
    {RHS(SET "double k[3] = {0}; f[0] = k[3];"), "index 3 is outside k, which has 3 elements"},
    {RHS(SET "double k[2][2] = {0}; f[0] = k[0][2];"), "index 2 is outside a row of k"},
    {RHS(SET "double k[2], *q = k; q[2] = 0;"), "index 2 is outside k"},
    {RHS(SET "double k[2] = {1, 2, 3};"), "outside the array"},
    {"#include <string.h>\n" RHS("memset(f, 0, 3 * sizeof *f);"), "f[2] is outside f"},
    {RHS("f[0] = 1;"), "cell.c:1: rhs never sets f[1]; n_states is 2"},
    {RHS("f[0] = 1; f[1] += y[0];"), "f[1] is read before it is set"},
    {RHS(SET "double sum; sum += y[0];"), "sum is read before it is set"},
    {RHS(SET "double k[2]; k[0] = 1; f[0] = k[1];"), "k[1] is read before it is set"},
    {RHS(SET "y[0] = 0;"), "writes to y, which is read-only"},
    {RHS(SET "double *q = (double *)p; if (t > 0) *q = 0;"), "writes to p, which is read-only"},
    {RHS(SET "static int calls; calls++;"), "writes to calls, which is static or global"},
    {"double work[2];\n" RHS(SET "double *w = work; w[0] = 1;"), "writes to work, which is static"},
    {"double k; void set_up(void) { k = 2; }\n" RHS(SET "f[0] = k;"), "cell.c:1: it writes to k"},
    {RHS(SET "static double k = p[0];"), "cannot be initialised from p"},
    {RHS(SET "int n = 0; f[0] = 1 / n;"), "divides an integer by zero"},
    {RHS(SET "f[0] = 100000 * 100000;"), "100000 * 100000 overflows"},
    {RHS(SET "f[0] = 1 << 32;"), "shifts a 32-bit integer by 32"},
    {RHS(SET "f[0] = (int)1e10;"), "1e+10 does not fit"},
    {"void derivatives(void) {}", "cell.c: the source does not define void rhs(double t, const"},
    {"\nvoid rhs(double t, double *y, double *p, double *f) {}", "cell.c:2: rhs must be declared"},
    {"int rhs(double t, const double *y, const double *p, double *f) { return 0; }", "must be declared"},
    {"void rhs(double t, const double *y, double *f) {}", "rhs must be declared"},
    {"", "the source is empty"},
    /* Certain errors. */
    {RHS("f[0] = 1\nf[1] = 2;"), "cell.c:3: expected ; before f\n    f[0] = 1"},
    {RHS(SET "f[0] = (1 + y[0];"), "expected ) before ;"},
    {RHS(SET "f[0] = 1 + ;"), "expected a value before ;"},
    {RHS(SET "if (t > 0) {"), "expected } at the end of the source"},
    {RHS(SET "f[0] = k3 * y[0];"), "k3 is not declared"},
    {RHS(SET "f[0] = y[0] - y0;"), "y0 is not declared"},
    {RHS(SET "f[0] = y[0]^2;"), "write pow(x, n)"},
    {RHS(SET "f[0] = y[0]**2;"), "write pow(x, n)"},
    {RHS(SET "f[0] = t % 24;"), "write fmod(x, n)"},
    {RHS(SET "f[0] = y(1);"), "an index takes [ ]"},
    {RHS(SET "f[0] = 2 * y;"), "is an index missing?"},
    {RHS(SET "f[0] = 1.0d-3;"), "write e for the d"},
    {RHS(SET "f[0] = pow(t);"), "pow takes 2 arguments"},
    {RHS(SET "double a = 1; double a = 2;"), "a is declared twice"},
    {RHS(SET "const int n = 2; double a[n] = {1, 2};"), "give the length with enum or #define"},
    {"#define A(x) x\n" RHS(SET "f[0] = A(1, 2);"), "macro A takes 1 argument"},
    {"#if 1\n" RHS(SET), "cell.c:1: this #if has no #endif"},
    {"#error choose a variant\n" RHS(SET), "#error choose a variant"},
    {RHS(SET "/* to do"), "cell.c:3: this comment is never closed"},
    /* Text. Lines are counted as an editor shows them. */
    {"\xEF\xBB\xBF#define A \\\r\n y[7]\r\r" RHS(SET "f[0] = A;"), "cell.c:6: y[7] is outside"},
    {"\xFF\xFEv", "UTF-16"},
    {"v", "UTF-16"},
    {RHS(SET "f[0] =\xC2\xA0y[0];"), "U+00A0 is a non-breaking space"},
    {RHS(SET "f[0] = 1e\xE2\x88\x92" "3;"), "U+2212 is a Unicode minus sign"},
    {RHS(SET "f[0] = \xE2\x80\x93y[0];"), "U+2013 is a Unicode dash"},
    {RHS(SET "f[0] = \x96y[0];"), "byte 0x96 is not UTF-8"},
};

static const example opaque[] = {
    {RHS(SET "\nwhile (f[0] < y[0]) f[0] += 0.5;"), "cell.c:4: when this loop ends depends on"},
    {RHS(SET "for (int i = 0; i < (int)p[0]; i++) f[i] = 1;"), "unless a value prevents it, f[2]"},
    {RHS(SET "int n = p[0]; for (int i = 0; i < 2; i++) if (i + 1 < n) f[i] = y[i + 1];"), "unless a value"},
    {RHS(SET "f[t > 0] = 1;"), "writes to f at an index that depends on"},
    {RHS(SET "const double *v = t > 0 ? y : p; f[0] = *v;"), "a pointer that is chosen by a value"},
    {RHS(SET "if (t > 0) goto end; f[0] = 1; end:;"), "it uses goto"},
    {RHS(SET "long double x = y[0]; f[0] = x;"), "long double"},
    {RHS(SET "f[0] = 0.1L * y[0];"), "long double"},
    {RHS(SET "volatile double x = y[0]; f[0] = x;"), "it uses volatile"},
    {RHS(SET "union { double d; long n; } u = {t}; f[0] = u.n;"), "it uses union"},
    {RHS(SET "f[0] = *(const long *)y;"), "reads memory as another type"},
    {RHS(SET "struct { int n; double x; } s = {1, 2}; f[0] = *(double *)((char *)&s + 8);"), "another type"},
    {RHS(SET "f[0] = (int)y[0] | 6;"), "the bits of an integer"},
    {RHS(SET "f[0] = (long)(1e17 * t) + 1;"), "more digits than a double has"},
    {RHS(SET "f[0] = fma(y[0], y[1], t);"), "it calls fma"},
    {RHS(SET "double whole; f[0] = modf(t, &whole) + whole;"), "it calls modf"},
    {"#include <stdio.h>\n" RHS(SET "fprintf(stderr, \"%g\", t);"), "it uses stderr"},
    {"#include <stdlib.h>\n" RHS(SET "double *w = malloc(8); *w = 1; free(w);"), "it calls malloc"},
    {"#include <complex.h>\n" RHS(SET "f[0] = creal(cexp(I * t));"), "cell.c:1: it includes complex.h"},
    {"#ifdef __GNUC__\n#endif\n" RHS(SET), "whether __GNUC__ is defined depends on the compiler"},
    {"static double twice(double g(double), double x) { return g(g(x)); }\n" RHS(SET "f[0] = twice(sin, t);"),
     "pointer to a function"},
    {"static double half(double x) { return x > 1 ? half(x / 2) : x; }\n" RHS(SET "f[0] = half(t);"),
     "nest deeper than the limit"},
    {RHS(SET "f[0] = ({ double x = t; x; });"), "{ is not understood"},
    {RHS(SET "f[0] = t ?: 1;"), ": is not understood"},
    {RHS(SET "switch ((int)t) { case 1 ... 3: f[0] = 1; }"), "... is not understood"},
    {RHS(SET "switch ((int)t) { case 0: if (t > 0.5) { case 1: f[0] = 1; } }"), "case is not understood"},
    {RHS(SET "__typeof__(t) x = t; f[0] = x;"), "__typeof__"},
    {RHS(SET "unsigned __int128 x = 1; f[0] = x;"), "__int128"},
    {RHS(SET "double __attribute__((vector_size(16))) v = {1, 2}; f[0] = v[1];"), "vector_size"},
};
/* clang-format on */

static const psoda_model_options options = {.n_states = 2, .n_params = 1, .file_name = "cell.c"};

static void assert_contains(const char *message, const example *wanted)
{
    ck_assert_msg(strstr(message, wanted->message), "\"%s\" lacks \"%s\", for\n%s", message,
                  wanted->message, wanted->source);
}

START_TEST(wrong_models_are_refused_by_name)
{
    psoda_model *model = NULL;
    psoda_error error = {0};
    const psoda_status status =
        psoda_model_from_source(refused[_i].source, &options, &model, &error);
    assert_contains(model ? "accepted" : error.message, &refused[_i]);
    ck_assert_int_eq(status, PSODA_BAD_MODEL);
    ck_assert_int_eq(psoda_model_from_source(refused[_i].source, &options, &model, NULL), status);
}
END_TEST

START_TEST(other_valid_c_is_opaque_with_a_reason)
{
    (void)compile_source(opaque[_i].source);
    psoda_model *model = NULL;
    psoda_error error = {0};
    const psoda_status status =
        psoda_model_from_source(opaque[_i].source, &options, &model, &error);
    ck_assert_msg(status == PSODA_OK, "%s", error.message);
    const char *reason = psoda_model_describe(model)->opaque_reason;
    assert_contains(reason ? reason : "a graph", &opaque[_i]);
    psoda_model_free(model);
}
END_TEST

static bool has_jacobian(const char *source, bool forced)
{
    psoda_model_options chosen = options;
    chosen.opaque = forced;
    psoda_reading reading;
    ck_assert_int_eq(psoda_read_c(source, &chosen, &reading, NULL), PSODA_OK);
    ck_assert(!forced || (!reading.graph && reading.opaque_reason[0]));
    psoda_graph_free(reading.graph);
    free(reading.text);
    return reading.has_jacobian;
}

START_TEST(a_jacobian_is_found_only_where_it_is_defined)
{
    ck_assert(has_jacobian(RHS(SET) JACOBIAN(""), _i));
    ck_assert(has_jacobian("#include \"own.h\"\n" RHS(SET "asm(\"\");") JACOBIAN(""), _i));
    ck_assert(has_jacobian("#define NAMED(x) void x(void)\n" RHS(SET) "NAMED(jacobian) {}", _i));
    ck_assert(!has_jacobian(RHS(SET) "/*" JACOBIAN("") "*/", _i));
    ck_assert(!has_jacobian(RHS(SET) "#if 0\n" JACOBIAN("") "#endif\n", _i));
    ck_assert(!has_jacobian("void helper(double *jacobian) {}\n" RHS(SET), _i));
    ck_assert(has_jacobian(RHS(SET) "void (jacobian)(void) {}", _i));
    ck_assert(!has_jacobian("void jacobian(void);\n" RHS(SET), _i));
    ck_assert(!has_jacobian(RHS(SET "int jacobian = 1; if (jacobian) {}"), _i));
}
END_TEST

START_TEST(a_forced_opaque_model_still_needs_rhs)
{
    const psoda_model_options forced = {.n_states = 1, .opaque = true};
    psoda_reading reading;
    psoda_error error;
    ck_assert_int_eq(psoda_read_c(JACOBIAN(""), &forced, &reading, &error), PSODA_BAD_MODEL);
    ck_assert_ptr_nonnull(strstr(error.message, "model.c: the source does not define void rhs"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("c_refusals");
    test_add_loop(suite, wrong_models_are_refused_by_name, AUTO_GRAPH, COUNT(refused));
    test_add_loop(suite, other_valid_c_is_opaque_with_a_reason, AUTO_GRAPH, COUNT(opaque));
    test_add_loop(suite, a_jacobian_is_found_only_where_it_is_defined, AUTO_GRAPH, 2);
    test_add(suite, a_forced_opaque_model_still_needs_rhs, AUTO_GRAPH);
    return suite;
}
