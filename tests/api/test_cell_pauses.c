/* Work that is broken off and taken up again has the bits and the counts of an unbroken run. */
#include "tests/support/cells.h"

enum { CELLS = 100, STATES = 2 };
#define END 3.0

typedef struct {
    psoda_model *model;
    psoda_batch batch;
    psoda_stepper *stepper;
    psoda_cells unbroken, broken;
} comparison;

static comparison open_comparison(void)
{
    const test_model van_der_pol = model_van_der_pol();
    comparison c = {.model = test_read_model(&van_der_pol), .batch = sweep_van_der_pol(CELLS)};
    c.stepper = cells_open(c.model, (psoda_stepper_options){.max_cells = CELLS, .pauses = true},
                           (psoda_options){0});
    c.unbroken = cells_of_batch(c.model, c.batch);
    c.broken = cells_of_batch(c.model, c.batch);
    const size_t length = psoda_stepper_describe(c.stepper)->record_length;
    c.broken.pause.records = cells_allocate(CELLS * length, sizeof(double));
    c.broken.reached = cells_allocate(CELLS, STATES * sizeof(double));
    ck_assert_uint_eq(cells_advance(c.stepper, &c.unbroken, 0, END).failed, 0);
    return c;
}

START_TEST(cells_resume_after_some_attempts)
{
    comparison c = open_comparison();
    unsigned calls = 1;
    c.broken.pause.attempts = _i == 0 ? 1 : 7;
    for (; cells_advance(c.stepper, &c.broken, 0, END).paused > 0; calls++) {
        c.broken.pause.resume = true;
        for (size_t cell = 0; cell < CELLS; cell++) {
            const psoda_outcome *outcome = &c.broken.outcomes[cell];
            if (outcome->ending == PSODA_PAUSED &&
                (outcome->steps + outcome->rejections != calls * c.broken.pause.attempts ||
                 c.broken.y[cell * STATES] != c.batch.per_system.y0[cell * STATES]))
                ck_abort_msg("cell %zu paused wrongly in call %u", cell, calls);
        }
    }
    ck_assert_uint_gt(calls, 3);
    assert_same_cells(&c.broken, &c.unbroken, STATES);
}
END_TEST

START_TEST(cells_resume_after_a_time)
{
    comparison c = open_comparison();
    c.broken.pause.at_time = true;
    c.broken.pause.t = 0.5;
    ck_assert_uint_gt(cells_advance(c.stepper, &c.broken, 0, END).paused, CELLS / 2);

    psoda_cells direct = cells_of_batch(c.model, c.batch);
    double *times = cells_allocate(CELLS, 2 * sizeof *times);
    for (size_t cell = 0; cell < CELLS; cell++) {
        times[2 * cell + 1] = c.broken.outcomes[cell].t_reached;
        ck_assert_double_ge(times[2 * cell + 1], 0.5);
    }
    direct.times = times;
    direct.time_stride = 2;
    cells_advance(c.stepper, &direct, 0, 0);
    for (int k = 0; k < CELLS * STATES; k++)
        ck_assert_double_eq_tol(c.broken.reached[k], direct.y[k], 1e-3);

    c.broken.pause.at_time = false;
    c.broken.pause.resume = true;
    ck_assert_uint_eq(cells_advance(c.stepper, &c.broken, 0, END).paused, 0);
    assert_same_cells(&c.broken, &c.unbroken, STATES);
}
END_TEST

START_TEST(short_launches_of_cells_change_nothing)
{
    comparison c = open_comparison();
    psoda_stepper *stepper =
        cells_open(c.model, (psoda_stepper_options){.max_cells = CELLS, .launch_attempts = 5},
                   (psoda_options){0});
    ck_assert_int_eq(psoda_stepper_describe(stepper)->short_launches, test_on_gpu());
    const psoda_cells cells = cells_of_batch(c.model, c.batch);
    cells_advance(stepper, &cells, 0, END);
    assert_same_cells(&cells, &c.unbroken, STATES);
}
END_TEST

Suite *test_suite(void)
{
    const unsigned variants = LSODA_GRAPH | LSODA_OPAQUE | ONESTEP_GRAPH | ONESTEP_SUPPLIED;
    Suite *suite = test_create_suite("cell pauses");
    test_add_loop(suite, cells_resume_after_some_attempts, variants, 2);
    test_add(suite, cells_resume_after_a_time, variants);
    test_add(suite, short_launches_of_cells_change_nothing, variants);
    return suite;
}
