/* Building units with NVRTC, which needs no GPU. */
#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>

#include "runtime/compile.h"
#include "tests/compile/fixture.h"

#define DOUBLING SIGNATURE "{ f[0] = 2 * y[0]; }"
#define NEEDS_TOOLKIT()   \
    if (!PSODA_HAVE_CUDA) \
    TEST_SKIP("this build has no CUDA toolkit")

enum { HOPPER = 90, FROM_THE_FUTURE = 990, KEPLER = 35 };

static char *build(const char *source, int architecture)
{
    void *image = NULL;
    psoda_error error = {0};
    const psoda_status status =
        psoda_compile_for_gpu(tiny_unit("models/model.c", source), architecture, &image, &error);
    ck_assert_msg(status == PSODA_OK, "%s", error.message);
    return image;
}

static void expect_cubin(const char *source)
{
    char *image = build(source, HOPPER);
    ck_assert_mem_eq(image, ELFMAG, SELFMAG);
    free(image);
}

static void expect_in_ptx(const char *source, const char *words)
{
    char *ptx = build(source, FROM_THE_FUTURE);
    ck_assert_msg(strstr(ptx, ".entry evaluate") && strstr(ptx, words), "no %s in %s", words, ptx);
    free(ptx);
}

static psoda_error refusal(const char *source, int architecture, psoda_status expected)
{
    void *image = &image;
    psoda_error error = {0};
    ck_assert_int_eq(
        psoda_compile_for_gpu(tiny_unit("model.c", source), architecture, &image, &error),
        expected);
    ck_assert_ptr_null(image);
    return error;
}

START_TEST(awkward_names_compile_without_loading_the_driver)
{
    NEEDS_TOOLKIT();
    expect_cubin(awkward_source);
    ck_assert_ptr_null(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
}
END_TEST

START_TEST(math_follows_the_rules_of_c)
{
    NEEDS_TOOLKIT();
    expect_in_ptx(SIGNATURE "{ f[0] = sqrt((float)y[0]); }", "sqrt.rn.f64");
    expect_in_ptx("#include <stdlib.h>\n" SIGNATURE "{ f[0] = abs(y[0]); }", "abs.s32");
}
END_TEST

START_TEST(an_error_quotes_the_source)
{
    NEEDS_TOOLKIT();
    psoda_error error =
        refusal(SIGNATURE "\n{\n    double work[(int)y[0]];\n}\n", HOPPER, PSODA_BAD_MODEL);
    ASSERT_MENTIONS(error, "model.c(3)");
    ASSERT_MENTIONS(error, "double work[(int)y[0]];");
    error =
        refusal("double hill(double);" SIGNATURE "{ f[0] = hill(t); }", HOPPER, PSODA_BAD_MODEL);
    ASSERT_MENTIONS(error, "hill");
}
END_TEST

START_TEST(a_gpu_that_is_too_old_is_named)
{
    NEEDS_TOOLKIT();
    const psoda_error error = refusal(DOUBLING, KEPLER, PSODA_NO_COMPILER);
    ASSERT_MENTIONS(error, "sm_35");
}
END_TEST

START_TEST(a_missing_nvrtc_says_what_to_install)
{
    setenv("POLYSODA_NVRTC", _i ? "libm.so.6" : "/absent/libnvrtc.so", 1);
    const psoda_error error = refusal(DOUBLING, HOPPER, PSODA_NO_COMPILER);
    ASSERT_MENTIONS(error, "Install the CUDA toolkit");
}
END_TEST

START_TEST(each_architecture_has_its_own_entry)
{
    NEEDS_TOOLKIT();
    for (int pass = 0; pass < 2; pass++) {
        expect_cubin(DOUBLING);
        expect_in_ptx(DOUBLING, ".target");
        ck_assert_uint_eq(count_matches("cache/*/*"), 2);
    }
}
END_TEST

START_TEST(an_edited_header_is_read_again)
{
    NEEDS_TOOLKIT();
    const char *source = "#include \"rate.h\"\n" SIGNATURE "{ f[0] = y[0] * RATE; }";
    write_text("models/rate.h", "#define RATE 4\n");
    expect_in_ptx(source, "0d4010000000000000");
    write_text("models/rate.h", "#define RATE 8\n");
    expect_in_ptx(source, "0d4020000000000000");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("compiling for the GPU");
    TCase *tests = sandboxed_case("NVRTC");
    tcase_add_test(tests, awkward_names_compile_without_loading_the_driver);
    tcase_add_test(tests, math_follows_the_rules_of_c);
    tcase_add_test(tests, an_error_quotes_the_source);
    tcase_add_test(tests, a_gpu_that_is_too_old_is_named);
    tcase_add_loop_test(tests, a_missing_nvrtc_says_what_to_install, 0, 2);
    tcase_add_test(tests, each_architecture_has_its_own_entry);
    tcase_add_test(tests, an_edited_header_is_read_again);
    suite_add_tcase(suite, tests);
    return suite;
}
