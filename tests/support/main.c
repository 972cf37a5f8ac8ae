#include "tests/support/main.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Shared with the children. */
static int *skip_count;

const char *test_path(const char *relative)
{
    static char path[PATH_MAX];
    const char *root = getenv("POLYSODA_SOURCE_DIR");
    if (!root)
        root = access(PSODA_SOURCE_DIR "/tests", R_OK) == 0 ? PSODA_SOURCE_DIR : ".";
    (void)snprintf(path, sizeof path, "%s/%s", root, relative);
    return path;
}

void test_note_skip(const char *reason)
{
    ++*skip_count;
    printf("SKIPPED %s: %s\n", tcase_name(), reason);
    (void)fflush(stdout);
}

/* Asks the driver itself, so that a fault in the library cannot pass for a missing GPU. */
static int count_gpus(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!driver)
        return 0;
    int (*initialise)(unsigned) = __extension__(int (*)(unsigned)) dlsym(driver, "cuInit");
    int (*get_count)(int *) = __extension__(int (*)(int *)) dlsym(driver, "cuDeviceGetCount");
    dlclose(driver);
    int count = 0;
    return initialise && get_count && initialise(0) == 0 && get_count(&count) == 0 ? count : 0;
}

bool test_has_gpu(void)
{
    const bool present = PSODA_HAVE_CUDA && count_gpus() > 0;
    const char *required = getenv("POLYSODA_REQUIRE_GPU");
    if (required && *required && strcmp(required, "0") != 0)
        ck_assert_msg(present, "POLYSODA_REQUIRE_GPU is set, but this build can reach no GPU");
    return present;
}

int main(void)
{
    /* cppcheck-suppress invalidFunctionArg ; -1 is what MAP_ANONYMOUS asks for */
    skip_count = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skip_count == MAP_FAILED)
        return EXIT_FAILURE;
    setenv("CK_DEFAULT_TIMEOUT", "600", 0);
    setenv("POLYSODA_CACHE_DIR", TEST_CACHE_DIR, 0);

    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (failures > 0)
        return EXIT_FAILURE;
    return *skip_count > 0 ? TEST_SKIP_STATUS : EXIT_SUCCESS;
}
