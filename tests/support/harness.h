/* Runs one test body for each method and form of model, on the device that the environment names.
 *
 *   PSODA_TEST_DEVICE   cpu (the default) or cuda; with no GPU, cuda skips the program
 *   PSODA_TEST_STORAGE  auto, local or strided; by default the library's own
 *   PSODA_TEST_SEED     a number in place of 1, to look for rare faults
 *   CK_RUN_CASE         one variant, such as lsoda-graph
 *
 * Whatever these functions return is freed when the test ends. */
#ifndef PSODA_TESTS_SUPPORT_HARNESS_H
#define PSODA_TESTS_SUPPORT_HARNESS_H

#include <check.h>
#include <math.h>
#include <stdint.h>

#include "polysoda/polysoda.h"
#include "tests/support/main.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Variants ---- */

enum {
    LSODA_GRAPH = 1 << 0,
    LSODA_OPAQUE = 1 << 1,   /* difference Jacobians */
    LSODA_SUPPLIED = 1 << 2, /* opaque, with the model's jacobian function */
    ONESTEP_GRAPH = 1 << 3,
    ONESTEP_SUPPLIED = 1 << 4,
    AUTO_GRAPH = 1 << 5,
    AUTO_OPAQUE = 1 << 6,

    EACH_METHOD = LSODA_GRAPH | ONESTEP_GRAPH | AUTO_GRAPH,
    EACH_FORM = EACH_METHOD | LSODA_OPAQUE | AUTO_OPAQUE,
    EACH_VARIANT = EACH_FORM | LSODA_SUPPLIED | ONESTEP_SUPPLIED
};

typedef struct {
    const char *name;
    psoda_method method;
    bool opaque, supplied;
} test_variant;

Suite *test_create_suite(const char *name);
void test_add(Suite *suite, const TTest *test, unsigned chosen);
/* As test_add, with _i running from 0 to count - 1. */
void test_add_loop(Suite *suite, const TTest *test, unsigned chosen, size_t count);

/* The variant of the running test. */
const test_variant *test_current(void);
bool test_on_gpu(void);
psoda_device test_device(void);
psoda_storage test_storage(void);

/* ---- Resources ---- */

void test_defer(void (*release)(void *), void *resource);
void *test_allocate(size_t count, size_t size); /* zeroed */

/* Seeded: each test draws the same sequence on every run. */
double test_uniform(double low, double high);
double test_log_uniform(double low, double high);

#endif
