/* The in-kernel calls as plain C. in_kernel_gpu.cu runs the same cases on a GPU. */
#include "tests/cells/in_kernel_cases.h"

#include <stdlib.h>
#include <string.h>

#include "polysoda/cells.h"
#include "robertson_model.h"
#include "tests/support/main.h"

START_TEST(every_lane_passes)
{
    fixture given;
    ck_assert(make_settings(&given));
    given.circle_scratch = malloc(strided_circle_scratch_length(2, LANES) * sizeof(double));
    given.decay_scratch = malloc(decay_scratch_length(LARGEST, LANES) * sizeof(double));
    for (int lane = 0; lane < LANES; lane++) {
        const int line = run_case(_i, &given, lane);
        ck_assert_msg(line == 0, "lane %d fails at in_kernel_cases.h:%d", lane, line);
    }
    free(given.circle_scratch);
    free(given.decay_scratch);
}
END_TEST

START_TEST(a_context_gives_the_bits_of_the_host_call)
{
    const double rates[] = {0.04, 3e7, 1e4};
    double y[2][3] = {{1, 0, 0}, {1, 0, 0}};
    psoda_hint hints[2] = {0};
    psoda_outcome outcome;
    psoda_settings settings;
    psoda_stepper *stepper = NULL;
    const psoda_stepper_options setup = {.max_cells = 1};
    const psoda_cells cells = {1, y[0], .params = rates, .outcomes = &outcome, .hints = hints};
    ck_assert_int_eq(psoda_stepper_create(robertson_model(), &setup, NULL, &stepper, NULL),
                     PSODA_OK);
    ck_assert_int_eq(psoda_make_settings(3, NULL, &settings, NULL), PSODA_OK);
    PSODA_CONTEXT(robertson_lsoda, c, &settings);
    for (int t = 0; t < 3; t++) {
        ck_assert_int_eq(psoda_advance(stepper, &cells, t, t + 1, NULL, NULL), PSODA_OK);
        robertson_lsoda_start(&c, t, t + 1, y[1], 1, rates, &hints[1]);
        ck_assert_uint_eq(robertson_lsoda_finish(&c, y[1], 1, &hints[1]).rhs_calls,
                          outcome.rhs_calls);
        ck_assert_mem_eq(y[0], y[1], sizeof y[0]);
    }
    psoda_stepper_free(stepper);
}
END_TEST

START_TEST(a_model_for_cells_alone_refuses_a_batch)
{
    const double values[] = {1, 1, 1};
    double y[3];
    psoda_outcome outcome;
    const psoda_batch batch = {
        1, 1, {.y0 = values, .params = values, .times = values}, .y = y, .outcomes = &outcome};
    psoda_solver *solver = NULL;
    psoda_error error;
    ck_assert_int_eq(psoda_solver_create(robertson_model(), NULL, &solver, NULL), PSODA_OK);
    ck_assert_int_eq(psoda_solve(solver, &batch, NULL, &error), PSODA_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "no_batches"));
    psoda_solver_free(solver);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("in kernel");
    TCase *tests = tcase_create("cases");
    tcase_add_loop_test(tests, every_lane_passes, 0, CASES);
    tcase_add_test(tests, a_context_gives_the_bits_of_the_host_call);
    tcase_add_test(tests, a_model_for_cells_alone_refuses_a_batch);
    suite_add_tcase(suite, tests);
    return suite;
}
