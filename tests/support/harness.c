#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/source.h"

enum { MOST_RESOURCES = 4096 };

static const test_variant variants[] = {
    {"lsoda-graph", PSODA_METHOD_LSODA, false, false},
    {"lsoda-opaque", PSODA_METHOD_LSODA, true, false},
    {"lsoda-supplied", PSODA_METHOD_LSODA, true, true},
    {"onestep-graph", PSODA_METHOD_ONESTEP, false, false},
    {"onestep-supplied", PSODA_METHOD_ONESTEP, true, true},
    {"auto-graph", PSODA_METHOD_AUTO, false, false},
    {"auto-opaque", PSODA_METHOD_AUTO, true, false},
};

static TCase *cases[COUNT(variants)];
static const test_variant *current;
static uint64_t random_state;
static size_t n_resources;
static struct {
    void (*release)(void *);
    void *resource;
} resources[MOST_RESOURCES];

/* The index of the variable's value among choices; 0 if it is unset. */
static int choice_from(const char *variable, const char *const *choices, int count)
{
    const char *value = getenv(variable);
    if (!value || !*value)
        return 0;
    for (int i = 0; i < count; i++)
        if (strcmp(value, choices[i]) == 0)
            return i;
    (void)fprintf(stderr, "%s is \"%s\"; see tests/support/harness.h\n", variable, value);
    exit(EXIT_FAILURE);
}

bool test_on_gpu(void)
{
    return choice_from("PSODA_TEST_DEVICE", (const char *[]){"cpu", "cuda"}, 2) == 1;
}

psoda_device test_device(void)
{
    return test_on_gpu() ? PSODA_DEVICE_CUDA : PSODA_DEVICE_CPU;
}

psoda_storage test_storage(void)
{
    static const char *const names[] = {[PSODA_STORAGE_DEFAULT] = "default",
                                        [PSODA_STORAGE_AUTO] = "auto",
                                        [PSODA_STORAGE_LOCAL] = "local",
                                        [PSODA_STORAGE_STRIDED] = "strided"};
    return (psoda_storage)choice_from("PSODA_TEST_STORAGE", names, COUNT(names));
}

const test_variant *test_current(void)
{
    return current;
}

void test_defer(void (*release)(void *), void *resource)
{
    ck_assert_uint_lt(n_resources, MOST_RESOURCES);
    resources[n_resources].release = release;
    resources[n_resources++].resource = resource;
}

void *test_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    ck_assert_ptr_nonnull(memory);
    test_defer(free, memory);
    return memory;
}

/* Knuth's 64-bit linear congruential generator; its high 53 bits make the fraction. */
double test_uniform(double low, double high)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(random_state >> 11), -53);
}

double test_log_uniform(double low, double high)
{
    return exp(test_uniform(log(low), log(high)));
}

static void release_resources(void)
{
    while (n_resources > 0) {
        n_resources--;
        resources[n_resources].release(resources[n_resources].resource);
    }
}

static void begin_test(int variant)
{
    release_resources(); /* without fork, a failed test skips its teardown */
    current = &variants[variant];
    const char *seed = getenv("PSODA_TEST_SEED");
    random_state = seed ? strtoull(seed, NULL, 10) : 1;
}

/* Check's fixtures take no argument. */
#define FIXTURE(variant)              \
    static void begin_##variant(void) \
    {                                 \
        begin_test(variant);          \
    }
FIXTURE(0)
FIXTURE(1)
FIXTURE(2)
FIXTURE(3)
FIXTURE(4)
FIXTURE(5)
FIXTURE(6)
static const SFun fixtures[COUNT(variants)] = {begin_0, begin_1, begin_2, begin_3,
                                               begin_4, begin_5, begin_6};

void test_add_loop(Suite *suite, const TTest *test, unsigned chosen, size_t count)
{
    for (size_t i = 0; i < COUNT(variants); i++) {
        if (!(chosen >> i & 1U))
            continue;
        if (!cases[i]) {
            cases[i] = tcase_create(variants[i].name);
            tcase_add_checked_fixture(cases[i], fixtures[i], release_resources);
            suite_add_tcase(suite, cases[i]);
        }
        tcase_add_loop_test(cases[i], test, 0, (int)count);
    }
}

void test_add(Suite *suite, const TTest *test, unsigned chosen)
{
    test_add_loop(suite, test, chosen, 1);
}

/* CUDA takes half a second to start and does not survive fork, so all tests share this process,
 * and an idle solver keeps the context alive between them. */
static void open_gpu_or_skip(void)
{
    static psoda_model *model;
    static psoda_solver *solver;
    const char *required = getenv("POLYSODA_REQUIRE_GPU");
    if ((!required || !*required || strcmp(required, "0") == 0) && !test_has_gpu()) {
        printf("SKIPPED: this needs a GPU\n");
        exit(TEST_SKIP_STATUS);
    }
    const psoda_model_options one_state = {.n_states = 1};
    const psoda_solver_options cuda = {.device = PSODA_DEVICE_CUDA};
    psoda_error error;
    psoda_status status = psoda_model_from_source(RHS("f[0] = 0;"), &one_state, &model, &error);
    if (status == PSODA_OK)
        status = psoda_solver_create(model, &cuda, &solver, &error);
    if (status != PSODA_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    setenv("CK_FORK", "no", 1);
}

Suite *test_create_suite(const char *name)
{
    if (test_on_gpu())
        open_gpu_or_skip();
    return suite_create(name);
}
