/* What every test program shares. Check runs each test in a child process of its own. */
#ifndef PSODA_TESTS_SUPPORT_MAIN_H
#define PSODA_TESTS_SUPPORT_MAIN_H

#include <check.h>
#include <stdbool.h>

/* Each program defines this. */
Suite *test_suite(void);

/* The path of a file of the repository, valid until the next call. The root is
 * $POLYSODA_SOURCE_DIR, else where it was at build time, else the working directory. */
const char *test_path(const char *relative);

/* Leaves the test. Unless another test fails, ctest lists the whole program as skipped, so keep
 * such tests in programs of their own. */
#define TEST_SKIP(reason)       \
    do {                        \
        test_note_skip(reason); \
        return;                 \
    } while (0)

/* Skips the test if there is no GPU, or fails it if $POLYSODA_REQUIRE_GPU is set. */
#define TEST_NEEDS_GPU()                   \
    do {                                   \
        if (!test_has_gpu())               \
            TEST_SKIP("this needs a GPU"); \
    } while (0)

void test_note_skip(const char *reason);

/* Call only inside a test: CUDA does not survive Check's fork. */
bool test_has_gpu(void);

#endif
