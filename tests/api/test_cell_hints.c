/* Warm restarts: they save steps, and never cost accuracy. */
#include <string.h>

#include "tests/support/cells.h"
#include "tests/support/source.h"

enum { CELLS = 64, STATES = 3 };

static psoda_stepper *open_stepper(const psoda_model *model)
{
    return cells_open(model, (psoda_stepper_options){.max_cells = CELLS}, (psoda_options){0});
}

static unsigned most_attempts(const psoda_cells *cells)
{
    unsigned most = 0;
    for (size_t cell = 0; cell < cells->n_cells; cell++) {
        const unsigned attempts = cells->outcomes[cell].steps + cells->outcomes[cell].rejections;
        most = attempts > most ? attempts : most;
    }
    return most;
}

/* Late in Robertson's problem the fastest rate is 1e4, and the state drifts slowly. Between calls,
 * the second run nudges it as transport would. */
START_TEST(a_quiet_stiff_cell_takes_one_or_two_steps)
{
    const test_model robertson = model_robertson();
    const psoda_model *model = test_read_model(&robertson);
    psoda_stepper *stepper = open_stepper(model);
    psoda_cells cells = cells_of_batch(model, sweep_robertson(CELLS));
    cells.hints = cells_allocate(CELLS, sizeof(psoda_hint));
    const double settled = 1e4;
    cells_advance(stepper, &cells, 0, settled);
    for (int call = 0; call < 20; call++) {
        for (size_t cell = 0; cell < CELLS && _i == 1; cell++)
            cells.y[cell * STATES + 2] *= 1 + test_uniform(-1e-9, 1e-9);
        ck_assert_uint_eq(cells_advance(stepper, &cells, settled + call, settled + call + 1).failed,
                          0);
        ck_assert_msg(call == 0 || most_attempts(&cells) <= 2, "call %d takes %u attempts", call,
                      most_attempts(&cells));
        ck_assert(cells.outcomes[0].stiff);
    }
    cells.hints = NULL;
    cells_advance(stepper, &cells, 0, 1);
    ck_assert_uint_gt(most_attempts(&cells), 4);
}
END_TEST

/* The first state rests at 0 until it is seeded, and then ignites to 1 if p is positive. A long
 * implicit step would put it out. The second keeps the cell stiff. */
static const test_model igniter = {RHS("f[0] = p[0] * y[0] * (1 - y[0]); f[1] = 1e7 * (1 - y[1]);"),
                                   NULL,
                                   {.n_states = 2, .n_params = 1}};

static psoda_cells settled_igniters(psoda_stepper *stepper, double rate)
{
    double *rates = cells_allocate(CELLS, sizeof *rates);
    for (size_t cell = 0; cell < CELLS; cell++)
        rates[cell] = rate;
    const psoda_cells cells = {.n_cells = CELLS,
                               .y = cells_allocate(CELLS, 2 * sizeof(double)),
                               .params = rates,
                               .outcomes = cells_allocate(CELLS, sizeof(psoda_outcome)),
                               .hints = cells_allocate(CELLS, sizeof(psoda_hint))};
    for (int call = 0; call < 3; call++)
        cells_advance(stepper, &cells, 0, 1);
    ck_assert_uint_le(most_attempts(&cells), 2);
    return cells;
}

START_TEST(a_cell_that_has_been_seeded_ignites)
{
    psoda_stepper *stepper = open_stepper(test_read_model(&igniter));
    const psoda_cells cells = settled_igniters(stepper, 1e6);
    for (size_t cell = 0; cell < CELLS; cell++)
        cells.y[2 * cell] = test_log_uniform(1e-8, 1e-2);
    ck_assert_uint_eq(cells_advance(stepper, &cells, 0, 1).failed, 0);
    for (size_t cell = 0; cell < CELLS; cell++)
        ck_assert_double_eq_tol(cells.y[2 * cell], 1, 1e-5);
}
END_TEST

START_TEST(a_cell_whose_parameter_has_changed_ignites)
{
    psoda_stepper *stepper = open_stepper(test_read_model(&igniter));
    const psoda_cells cells = settled_igniters(stepper, 0);
    for (size_t cell = 0; cell < CELLS; cell++)
        cells.y[2 * cell] = 1e-7;
    for (int call = 0; call < 3; call++)
        cells_advance(stepper, &cells, 0, 1);
    psoda_cells heated = cells;
    heated.params = cells_copy(&(double){1e6}, 1, sizeof(double));
    heated.param_strides = (psoda_strides){0, 1};
    cells_advance(stepper, &heated, 0, 1);
    for (size_t cell = 0; cell < CELLS; cell++)
        ck_assert_double_eq_tol(cells.y[2 * cell], 1, 1e-5);
}
END_TEST

/* The marks are left as they were, so that the steps are believed. */
START_TEST(any_step_in_a_hint_gives_the_right_answer)
{
    const float steps[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 1e-45F, -1e-30F, -0.0F};
    const test_model robertson = model_robertson();
    const psoda_model *model = test_read_model(&robertson);
    psoda_stepper *stepper = open_stepper(model);
    const psoda_batch batch = sweep_robertson(CELLS);
    psoda_cells warm = cells_of_batch(model, batch);
    const psoda_cells cold = cells_of_batch(model, batch);
    warm.hints = cells_allocate(CELLS, sizeof(psoda_hint));
    cells_advance(stepper, &warm, 0, 1);
    for (size_t cell = 0; cell < CELLS; cell++)
        warm.hints[cell].step = steps[cell % COUNT(steps)];
    ck_assert_uint_eq(cells_advance(stepper, &warm, 1, 100).failed, 0);
    cells_advance(stepper, &cold, 0, 100);
    for (int k = 0; k < CELLS * STATES; k++)
        ck_assert_double_eq_tol(warm.y[k], cold.y[k], 1e-4 * cold.y[k] + 1e-8);
}
END_TEST

Suite *test_suite(void)
{
    const unsigned both = LSODA_GRAPH | ONESTEP_GRAPH;
    Suite *suite = test_create_suite("cell hints");
    test_add_loop(suite, a_quiet_stiff_cell_takes_one_or_two_steps, both, 2);
    test_add(suite, a_cell_that_has_been_seeded_ignites, both);
    test_add(suite, a_cell_whose_parameter_has_changed_ignites, both);
    test_add(suite, any_step_in_a_hint_gives_the_right_answer, both);
    return suite;
}
