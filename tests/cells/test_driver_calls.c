/* What calls on a GPU ask of the driver, with a stand-in for it. NVRTC compiles the real kernels.
 */
#include <stdlib.h>

#include "polysoda/cells.h"
#include "runtime/call.h"
#include "tests/cells/mock_driver.h"
#include "tests/compile/fixture.h"
#include "tests/support/harness.h"
#include "tests/support/source.h"

enum { CELLS = 5000 };

static double y[CELLS];
static psoda_outcome outcomes[CELLS];
static psoda_model *model;
static psoda_stepper *stepper;
static psoda_error error;

#define REQUIRE(call) ck_assert_msg((call) == PSODA_OK, "%s", error.message)

static void begin(void)
{
    mock = (mock_driver){0};
    REQUIRE(psoda_model_from_source(RHS("f[0] = -y[0];"), &(psoda_model_options){.n_states = 1},
                                    &model, &error));
}

static void end(void)
{
    psoda_stepper_free(stepper);
    psoda_model_free(model);
    stepper = NULL;
    ck_assert_int_eq(mock.context_depth, 0);
}

/* Then forgets what the set-up asked. */
static void open_stepper(psoda_stepper_options setup)
{
    setup.max_cells = CELLS;
    setup.memory = PSODA_MEMORY_DEVICE;
    REQUIRE(psoda_stepper_create(model, &setup, NULL, &stepper, &error));
    mock = (mock_driver){.stream = &stepper};
}

static void advance(size_t count, void *scratch)
{
    const psoda_cells cells = {count, y, .outcomes = outcomes, .scratch = scratch};
    REQUIRE(psoda_advance(stepper, &cells, 2, 3, mock.stream, &error));
}

START_TEST(a_call_is_two_launches_on_the_callers_stream_and_scratch)
{
    open_stepper((psoda_stepper_options){.callers_scratch = true});
    const size_t bytes = psoda_stepper_describe(stepper)->scratch_bytes;
    char *scratch = malloc(bytes);
    const size_t counts[] = {CELLS, 1, 700, 0};
    for (size_t k = 0; k < COUNT(counts); k++)
        advance(counts[k], scratch);
    ck_assert_int_eq(mock.launches, 6);
    ck_assert_int_eq(mock.allocations + mock.waits + mock.on_other_streams, 0);
    ck_assert(mock.job.retrying && mock.job.span[1] == 3 && mock.job.n_systems == 700);
    ck_assert((char *)(mock.job.source.systems + 700) <= (char *)mock.job.scratch);
    ck_assert((char *)mock.job.source.systems == scratch && mock.scratch_end == scratch + bytes);

    psoda_cell_counts read;
    mock.job.tally->failed = 4;
    REQUIRE(psoda_stepper_wait(stepper, mock.stream, &read, &error));
    ck_assert(read.failed == 4 && psoda_stepper_describe(stepper)->counts->failed == 4);
    free(scratch);
}
END_TEST

START_TEST(a_watchdog_makes_launches_short_except_in_a_graph)
{
    mock.has_watchdog = true;
    open_stepper((psoda_stepper_options){0});
    mock.launches_to_suspend = 3;
    advance(CELLS, NULL);
    ck_assert(mock.launches == 5 && mock.resumes == 3 && mock.job.slices.cycles > 0);
    ck_assert_int_eq(mock.allocations + mock.on_other_streams, 0);

    mock = (mock_driver){.stream = &stepper, .capturing = true};
    advance(CELLS, NULL);
    ck_assert(mock.launches == 2 && mock.waits == 0 && !psoda_is_sliced(&mock.job));
}
END_TEST

START_TEST(a_batch_is_short_under_a_watchdog_unless_told_not_to_be)
{
    mock.has_watchdog = true;
    mock.launches_to_suspend = 2;
    psoda_solver *solver = NULL;
    const psoda_solver_options where = {.device = PSODA_DEVICE_CUDA, .launch_attempts = -_i};
    const double one = 1;
    const psoda_batch batch = {CELLS, 1, {.y0 = &one, .times = &one}, .y = y, .outcomes = outcomes};
    REQUIRE(psoda_solver_create(model, &where, &solver, &error));
    REQUIRE(psoda_solve(solver, &batch, NULL, &error));
    ck_assert_int_eq(mock.resumes, _i == 0 ? 2 : 0);
    psoda_solver_free(solver);
}
END_TEST

START_TEST(a_model_of_any_size_compiles_for_the_gpu)
{
    static const char source[] =
        "int rhs(int n, double t, const double *y, const double *p, double *f, void *user)\n"
        "{ for (int i = 0; i < n; i++) f[i] = -y[i]; return 0; }\n"
        "void jacobian(int n, double t, const double *y, const double *p, double *dfdy,\n"
        "              double *dfdt, void *user) { for (int i = 0; i < n; i++) dfdy[i * n + i] = "
        "-1; }\n";
    psoda_model_free(model);
    REQUIRE(psoda_model_from_source(source, &(psoda_model_options){.n_states = 1, .any_size = true},
                                    &model, &error));
    open_stepper((psoda_stepper_options){.pauses = true});
    advance(CELLS, NULL);
    ck_assert_int_eq(mock.launches, 2);
}
END_TEST

/* The first solve is not stiff, and the second is. */
START_TEST(a_quick_rosenbrock_kernel_is_compiled_early_but_launched_only_if_needed)
{
    const bool quick = _i == 0;
    const char *coupled = RHS("double s = 0; for (int i = 0; i < 13; i++) s += y[i];"
                              "for (int i = 0; i < 13; i++) f[i] = -s * y[i];");
    static const double ones[13] = {1};
    const psoda_batch batch = {1, 1, {.y0 = ones, .times = ones}, .y = y, .outcomes = outcomes};
    psoda_solver *solver = NULL;
    if (!quick) {
        psoda_model_free(model);
        REQUIRE(psoda_model_from_source(coupled, &(psoda_model_options){.n_states = 13}, &model,
                                        &error));
    }
    REQUIRE(psoda_solver_create(model, &(psoda_solver_options){.device = PSODA_DEVICE_CUDA},
                                &solver, &error));
    REQUIRE(psoda_solve(solver, &batch, NULL, &error));
    ck_assert_uint_eq(count_matches("cache/*/*"), quick && psoda_count_cores() > 1 ? 2 : 1);
    ck_assert_int_eq(mock.launches, 1);
    if (quick) {
        mock = (mock_driver){.launches_to_hand_on = 1};
        REQUIRE(psoda_solve(solver, &batch, NULL, &error));
        ck_assert_uint_eq(count_matches("cache/*/*"), 2);
        ck_assert(mock.launches == 2 && mock.job.resume);
    }
    psoda_solver_free(solver);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("driver calls");
    if (!PSODA_HAVE_CUDA) {
        test_note_skip("this build has no CUDA");
        return suite;
    }
    TCase *tests = tcase_create("mock");
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_test(tests, a_call_is_two_launches_on_the_callers_stream_and_scratch);
    tcase_add_test(tests, a_watchdog_makes_launches_short_except_in_a_graph);
    tcase_add_loop_test(tests, a_batch_is_short_under_a_watchdog_unless_told_not_to_be, 0, 2);
    tcase_add_test(tests, a_model_of_any_size_compiles_for_the_gpu);
    suite_add_tcase(suite, tests);

    TCase *uncached = sandboxed_case("first solve");
    tcase_add_checked_fixture(uncached, begin, end);
    tcase_add_loop_test(
        uncached, a_quick_rosenbrock_kernel_is_compiled_early_but_launched_only_if_needed, 0, 2);
    suite_add_tcase(suite, uncached);
    return suite;
}
