/* Building units with the system C compiler. */
#include <signal.h>
#include <stdlib.h>

#include "runtime/compile.h"
#include "tests/compile/fixture.h"

#define DOUBLING SIGNATURE "{ f[0] = 2 * y[0]; }"

static psoda_error refusal(const char *file_name, const char *source, psoda_status expected)
{
    void *library = &library;
    psoda_error error = {0};
    ck_assert_int_eq(psoda_compile_for_cpu(tiny_unit(file_name, source), &library, &error),
                     expected);
    ck_assert_int_eq(error.status, expected);
    ck_assert_ptr_null(library);
    ck_assert_int_eq(psoda_compile_for_cpu(tiny_unit(file_name, source), &library, NULL), expected);
    return error;
}

START_TEST(awkward_names_mean_what_their_author_meant)
{
    ck_assert_double_eq(evaluate_on_cpu("model.c", awkward_source), 28);
}
END_TEST

START_TEST(math_needs_no_include)
{
    ck_assert_double_eq_tol(evaluate_on_cpu("model.c", SIGNATURE "{ f[0] = exp(y[0]) / M_E; }"), 1,
                            1e-15);
}
END_TEST

START_TEST(a_source_may_ask_for_gnu_functions)
{
    const char *source = "#define _GNU_SOURCE 1\n#include <math.h>\n" SIGNATURE
                         "{ double s, c; sincos(y[0], &s, &c); f[0] = exp10(s * s + c * c); }";
    ck_assert_double_eq_tol(evaluate_on_cpu("model.c", source), 10, 1e-13);
}
END_TEST

START_TEST(an_error_quotes_the_source_and_not_a_file_of_that_name)
{
    write_text("my model.c", "unrelated\nunrelated\nunrelated\n");
    const psoda_error error =
        refusal("my model.c", SIGNATURE "\n{\n    f[0] = rate * y[0];\n}\n", PSODA_BAD_MODEL);
    ASSERT_MENTIONS(error, "my model.c:3:");
    ASSERT_MENTIONS(error, "f[0] = rate * y[0];");
    ck_assert_ptr_null(strstr(error.message, "unrelated"));
}
END_TEST

START_TEST(missing_functions_are_errors)
{
    psoda_error error = refusal("model.c", SIGNATURE "{ f[0] = hill(t); }", PSODA_BAD_MODEL);
    ASSERT_MENTIONS(error, "implicit declaration of function 'hill'");
    error =
        refusal("model.c", "double hill(double);" SIGNATURE "{ f[0] = hill(t); }", PSODA_BAD_MODEL);
    ASSERT_MENTIONS(error, "undefined reference to `hill'");
}
END_TEST

START_TEST(a_missing_or_broken_compiler_says_what_to_install)
{
    setenv("POLYSODA_CC", _i ? "false" : "no-such-compiler", 1);
    const psoda_error error = refusal("model.c", DOUBLING, PSODA_NO_COMPILER);
    ASSERT_MENTIONS(error, "apt install gcc");
}
END_TEST

START_TEST(the_compiler_may_be_several_words)
{
    setenv("CC", "no-such-compiler", 1);
    setenv("POLYSODA_CC", "env cc -DRATE=7", 1);
    ck_assert_double_eq(evaluate_on_cpu("model.c", SIGNATURE "{ f[0] = RATE; }"), 7);
    setenv("POLYSODA_CC", "env cc -DRATE=8", 1);
    ck_assert_double_eq(evaluate_on_cpu("model.c", SIGNATURE "{ f[0] = RATE; }"), 8);
}
END_TEST

START_TEST(the_environment_may_have_no_path)
{
    unsetenv("POLYSODA_CC");
    unsetenv("CC");
    unsetenv("PATH");
    ck_assert_double_eq(evaluate_on_cpu("model.c", DOUBLING), 2);
}
END_TEST

START_TEST(a_kernel_refuses_flags_that_hide_nan)
{
    setenv("POLYSODA_CFLAGS", "-ffast-math", 1);
    void *library = NULL;
    psoda_error error;
    ck_assert_int_ne(psoda_compile_for_cpu("#include \"kernels/begin.h\"\n", &library, &error),
                     PSODA_OK);
    ASSERT_MENTIONS(error, "-fno-fast-math");
}
END_TEST

START_TEST(an_unusable_temporary_folder_is_named)
{
    setenv("TMPDIR", "absent", 1);
    const psoda_error error = refusal("model.c", DOUBLING, PSODA_NO_COMPILER);
    ASSERT_MENTIONS(error, "TMPDIR");
}
END_TEST

START_TEST(an_edited_header_is_read_again)
{
    const char *source = "#  include \"rate.h\"\n" SIGNATURE "{ f[0] = RATE; }";
    write_text("models/rate.h", "#define RATE 1\n");
    ck_assert_double_eq(evaluate_on_cpu("models/model.c", source), 1);
    write_text("models/rate.h", "#define RATE 2\n");
    ck_assert_double_eq(evaluate_on_cpu("models/model.c", source), 2);
}
END_TEST

START_TEST(the_program_may_ignore_its_children)
{
    ck_assert(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    ck_assert_double_eq(evaluate_on_cpu("model.c", DOUBLING), 2);
    refusal("model.c", SIGNATURE "{ f[0] = ; }", PSODA_BAD_MODEL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("compiling for the CPU");
    TCase *tests = sandboxed_case("cc");
    tcase_add_test(tests, awkward_names_mean_what_their_author_meant);
    tcase_add_test(tests, math_needs_no_include);
    tcase_add_test(tests, a_source_may_ask_for_gnu_functions);
    tcase_add_test(tests, an_error_quotes_the_source_and_not_a_file_of_that_name);
    tcase_add_test(tests, missing_functions_are_errors);
    tcase_add_loop_test(tests, a_missing_or_broken_compiler_says_what_to_install, 0, 2);
    tcase_add_test(tests, the_compiler_may_be_several_words);
    tcase_add_test(tests, the_environment_may_have_no_path);
    tcase_add_test(tests, a_kernel_refuses_flags_that_hide_nan);
    tcase_add_test(tests, an_unusable_temporary_folder_is_named);
    tcase_add_test(tests, an_edited_header_is_read_again);
    tcase_add_test(tests, the_program_may_ignore_its_children);
    suite_add_tcase(suite, tests);
    return suite;
}
