/* A private cache and temporary folder for each test, and units too small to need the solver. */
#ifndef PSODA_TESTS_COMPILE_FIXTURE_H
#define PSODA_TESTS_COMPILE_FIXTURE_H

#include "runtime/compile/files.h"
#include "tests/support/main.h"

#define SIGNATURE "void rhs(double t, const double *y, const double *p, double *f)"

/* Valid C that C++, CUDA's built-ins or math.h would trip over. f[0] is 28 if y[0] is 1. */
extern const char awkward_source[];

/* Each test of the case runs in a new working directory, with cache/ and tmp/ in it. */
TCase *sandboxed_case(const char *name);

/* An opaque model's unit whose only kernel, evaluate, calls rhs. Valid until the thread's next
 * call. */
const char *tiny_unit(const char *file_name, const char *source);

/* Builds for the CPU and returns f[0] at y[0] = 1. */
double evaluate_on_cpu(const char *file_name, const char *source);

void write_text(const char *name, const char *text);
size_t count_matches(const char *pattern);
psoda_path only_match(const char *pattern);

#define ASSERT_MENTIONS(error, words) \
    ck_assert_msg(strstr((error).message, words), "no '%s' in: %s", words, (error).message)

#endif
