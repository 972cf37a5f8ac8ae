/* What steppers, models of any size and in-kernel settings refuse, and in which words. */
#include <string.h>

#include "polysoda/context.h"
#include "tests/cells/decay.h"

enum { CELLS = 4 };

static psoda_error error;

static void assert_refused(psoda_status status, const char *words)
{
    ck_assert_int_eq(status, PSODA_BAD_ARGUMENT);
    ck_assert_msg(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
}

START_TEST(bad_set_ups_are_refused)
{
    psoda_model *model = decay_model();
    const struct {
        psoda_stepper_options setup;
        psoda_options options;
        const char *words;
    } cases[] = {{{0}, {0}, "max_cells is 0"},
                 {{.max_cells = (size_t)-1}, {0}, "max_cells"},
                 {{.max_cells = 1, .memory = (psoda_memory)2}, {0}, "memory is 2"},
                 {{.max_cells = 1, .threads = -1}, {0}, "threads"},
                 {{.max_cells = 1, .launch_attempts = 2000000000}, {0}, "launch_attempts"},
                 {{.max_cells = 1}, {.rtol = -1}, "rtol"},
                 {{.max_cells = 1}, {.steady_time = 1}, "steady_time"},
                 {{.max_cells = 1}, {.method = PSODA_METHOD_ONESTEP}, "Jacobian"}};
    psoda_stepper *stepper = NULL;
    for (size_t k = 0; k < COUNT(cases); k++) {
        assert_refused(
            psoda_stepper_create(model, &cases[k].setup, &cases[k].options, &stepper, &error),
            cases[k].words);
        ck_assert_ptr_null(stepper);
    }
    assert_refused(psoda_stepper_create(model, NULL, NULL, &stepper, &error), "NULL");
    psoda_model_free(model);
}
END_TEST

START_TEST(bad_cells_are_refused_before_anything_is_written)
{
    psoda_model *model = decay_model();
    psoda_stepper *stepper = NULL;
    const psoda_stepper_options setup = {.max_cells = CELLS};
    ck_assert_int_eq(psoda_stepper_create(model, &setup, NULL, &stepper, NULL), PSODA_OK);
    double y[CELLS * STATES] = {1};
    double other[64] = {1};
    psoda_outcome outcomes[CELLS] = {0};
    const psoda_cells good = {CELLS, y, .params = other, .outcomes = outcomes};
    psoda_cells cells;
#define REFUSED(change, words) \
    cells = good;              \
    (change);                  \
    assert_refused(psoda_advance(stepper, &cells, 0, 1, NULL, &error), words)
    REFUSED(cells.n_cells++, "max_cells");
    REFUSED(cells.y = NULL, "y is NULL");
    REFUSED(cells.params = NULL, "params is NULL");
    REFUSED(cells.outcomes = NULL, "outcomes is NULL");
    REFUSED(cells.y_strides.value = 1, "overlap");
    REFUSED(cells.y_strides.cell = 2, "overlap");
    REFUSED((cells.y_strides = (psoda_strides){1, -3}), "overlap");
    REFUSED((cells.y_strides = (psoda_strides){PTRDIFF_MIN, 1}), "overflow");
    REFUSED(cells.reached = y, "reached overlaps y");
    REFUSED(cells.hints = (psoda_hint *)(void *)&y[3], "hints overlaps y");
    REFUSED(cells.params = (double *)(void *)((char *)other + 4), "aligned");
    REFUSED(cells.time_stride = 2, "times is NULL");
    REFUSED(cells.scratch = other, "callers_scratch");
    REFUSED(cells.pause.records = other, "without pauses");
    REFUSED(cells.pause.resume = true, "records is NULL");
    assert_refused(psoda_advance(stepper, &good, 0, NAN, NULL, &error), "finite");
    assert_refused(psoda_advance(stepper, NULL, 0, 1, NULL, &error), "NULL");
    ck_assert_int_eq(psoda_advance(stepper, &(psoda_cells){0}, 0, 1, NULL, &error), PSODA_OK);
    ck_assert(y[0] == 1 && outcomes[0].ending == PSODA_NOT_FINISHED);
    psoda_stepper_free(stepper);
    psoda_model_free(model);
}
END_TEST

START_TEST(states_and_parameters_can_be_fields_of_one_struct)
{
    psoda_model *model = decay_model();
    psoda_stepper *stepper = NULL;
    const psoda_stepper_options setup = {.max_cells = 2};
    ck_assert_int_eq(psoda_stepper_create(model, &setup, NULL, &stepper, NULL), PSODA_OK);
    double fields[2][3] = {{1, 1, 0.5}, {1, 1, 2}};
    psoda_outcome outcomes[2];
    const psoda_cells cells = {2, fields[0], {3, 1}, &fields[0][2], {3, 1}, .outcomes = outcomes};
    ck_assert_int_eq(psoda_advance(stepper, &cells, 0, 1, NULL, NULL), PSODA_OK);
    ck_assert_double_eq_tol(fields[1][1], exp(-4), 1e-6);
    ck_assert_double_eq(fields[1][2], 2);
    psoda_stepper_free(stepper);
    psoda_model_free(model);
}
END_TEST

START_TEST(bad_models_of_any_size_are_refused)
{
    const struct {
        psoda_model_options options;
        const char *words;
    } cases[] = {{{0}, "n_states"},
                 {{.n_states = 1, .n_params = 1025}, "user_data"},
                 {{.n_states = 1, .n_roots = 1}, "roots"},
                 {{.n_states = 1, .banded = true}, "band"}};
    psoda_model *model = NULL;
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_refused(psoda_model_from_functions(decay, NULL, &cases[k].options, &model, &error),
                       cases[k].words);
    assert_refused(psoda_model_from_functions(NULL, NULL, &cases[0].options, &model, &error),
                   "NULL");
    const psoda_model_options lost_data = {.n_states = 1, .user_data = &error};
    assert_refused(psoda_model_from_source("", &lost_data, &model, &error), "any_size");
}
END_TEST

START_TEST(options_that_a_kernel_cannot_take_are_refused)
{
    enum { MANY = 70 };
    psoda_settings settings;
    double atols[MANY] = {0};
    atols[MANY - 1] = 1;
    const psoda_options uneven = {.rtol = 1e-6, .atols = atols};
    const psoda_options floored = {.nonnegative = &(int){0}, .n_nonnegative = 1};
    assert_refused(psoda_make_settings(MANY, &uneven, &settings, &error), "state 69");
    assert_refused(psoda_make_settings(1, &floored, &settings, &error), "nonnegative");
    assert_refused(psoda_make_settings(0, NULL, &settings, &error), "n_states");
    ck_assert_int_eq(psoda_make_settings(MANY, NULL, &settings, &error), PSODA_OK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cell arguments");
    TCase *tests = tcase_create("refusals");
    tcase_add_test(tests, bad_set_ups_are_refused);
    tcase_add_test(tests, bad_cells_are_refused_before_anything_is_written);
    tcase_add_test(tests, states_and_parameters_can_be_fields_of_one_struct);
    tcase_add_test(tests, bad_models_of_any_size_are_refused);
    tcase_add_test(tests, options_that_a_kernel_cannot_take_are_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
