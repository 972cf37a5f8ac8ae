#include "tests/compile/fixture.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/compile.h"

const char awkward_source[] =
    "#include <float.h>\n"
    "#include <math.h>\n"
    "#include <stdbool.h>\n"
    "#include <stdint.h>\n"
    "#include <stdlib.h>\n"
    "static const double y0 = 1, gamma = 2;\n"
    "double y1 = 3;\n"
    "static const double far[] = {INFINITY, NAN, HUGE_VAL, DBL_MAX};\n"
    "typedef struct { double class, new; } pair;\n"
    "_Static_assert(sizeof(int64_t) == 8 && INT32_MAX > 0, \"sizes\");\n"
    "double max(double a, double b) { return a > b ? a : b; }\n"
    "double norm(double x) { return 5 * x; }\n"
    "double sleep(double x) { return 6 * x; }\n"
    "#define min(a, b) ((a) < (b) ? (a) : (b))\n"
    "void rhs(double t, const double *restrict y, const double p[], double *restrict f)\n"
    "{\n"
    "    register int j1 = (int)y[0];\n"
    "    const _Bool this = isnan(far[j1]) && isinf(far[0]) && M_PI > 3;\n"
    "    const pair two = {.class = j1, .new = sqrt(j1)};\n"
    "    f[0] = y0 + gamma + y1 + max(y[0], 4) + norm(y[0]) + sleep(y[0]) + min(y[0], 2) + this +\n"
    "           two.class + two.new + pow(j1, 2) + fmax(0, y[0]) + j0(y[0] - 1);\n"
    "} // no newline \\";

static psoda_path sandbox;
static size_t descriptors;

size_t count_matches(const char *pattern)
{
    glob_t matches = {0};
    const size_t count = glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    globfree(&matches);
    return count;
}

psoda_path only_match(const char *pattern)
{
    glob_t matches = {0};
    ck_assert_int_eq(glob(pattern, 0, NULL, &matches), 0);
    ck_assert_uint_eq(matches.gl_pathc, 1);
    psoda_path path;
    ck_assert(realpath(matches.gl_pathv[0], path.text));
    globfree(&matches);
    return path;
}

void write_text(const char *name, const char *text)
{
    ck_assert(psoda_write_file(".", name, text, strlen(text)));
}

static void enter_sandbox(void)
{
    sandbox = (psoda_path){"/tmp/polysoda test's $folder XXXXXX"};
    ck_assert(mkdtemp(sandbox.text) && chdir(sandbox.text) == 0 && mkdir("tmp", S_IRWXU) == 0);
    setenv("TMPDIR", only_match("tmp").text, 1);
    setenv("POLYSODA_CACHE_DIR", "cache", 1);
    unsetenv("POLYSODA_CACHE_MB");
    descriptors = count_matches("/proc/self/fd/*");
}

static void leave_sandbox(void)
{
    const size_t leftovers = count_matches("tmp/*") + count_matches("cache/*/partial-*");
    psoda_remove_tree(sandbox.text);
    ck_assert_uint_eq(leftovers, 0);
    ck_assert_uint_eq(count_matches("/proc/self/fd/*"), descriptors);
}

TCase *sandboxed_case(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, enter_sandbox, leave_sandbox);
    return tests;
}

const char *tiny_unit(const char *file_name, const char *source)
{
    enum { ROOM = 4096 };
    static _Thread_local char unit[ROOM];
    const int length = snprintf(unit, sizeof unit,
                                "#include \"state/portable.h\"\n"
                                "static PSODA_DEVICE " SIGNATURE ";\n"
                                "#if PSODA_GPU\n"
                                "extern \"C\" __global__\n"
                                "#endif\n"
                                "void evaluate(const double *y, double *f) { rhs(0, y, 0, f); }\n"
                                "#line 1 \"%s\"\n%s",
                                file_name, source);
    ck_assert_int_lt(length, ROOM);
    return unit;
}

double evaluate_on_cpu(const char *file_name, const char *source)
{
    void *library = NULL;
    psoda_error error = {0};
    const psoda_status status =
        psoda_compile_for_cpu(tiny_unit(file_name, source), &library, &error);
    ck_assert_msg(status == PSODA_OK, "%s", error.message);
    typedef void kernel(const double *, double *);
    kernel *evaluate = __extension__(kernel *) dlsym(library, "evaluate");
    const double y = 1;
    double f = 0;
    evaluate(&y, &f);
    dlclose(library);
    return f;
}
