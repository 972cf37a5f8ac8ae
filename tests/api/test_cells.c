/* Cells advanced in place: layouts, masks, failures, times, scratch and graphs. */
#include <string.h>

#include "tests/support/cells.h"
#include "tests/support/cuda_buffers.h"
#include "tests/support/source.h"

enum { CELLS = 150, STATES = 3, PARAMS = 3 };
#define END 10.0

typedef struct {
    psoda_model *model;
    psoda_stepper *stepper;
    psoda_batch batch;
    psoda_cells done; /* packed, and advanced to END */
} sweep;

static sweep open_sweep(void)
{
    const test_model robertson = model_robertson();
    sweep made = {.model = test_read_model(&robertson), .batch = sweep_robertson(CELLS)};
    made.stepper =
        cells_open(made.model, (psoda_stepper_options){.max_cells = CELLS}, (psoda_options){0});
    made.done = cells_of_batch(made.model, made.batch);
    ck_assert_uint_eq(cells_advance(made.stepper, &made.done, 0, END).failed, 0);
    return made;
}

START_TEST(cells_agree_with_a_tight_batch)
{
    const sweep s = open_sweep();
    const double end = END;
    psoda_batch batch = s.batch;
    batch.n_times = 1;
    batch.shared.times = &end;
    const test_result wanted =
        test_solve(test_open_on(s.model, (psoda_solver_options){.device = PSODA_DEVICE_CPU}), batch,
                   (psoda_options){.rtol = 1e-10, .atol = 1e-14});
    const test_result got = {CELLS, 1, STATES, s.done.y, s.done.outcomes};
    for (size_t cell = 0; cell < CELLS; cell++) {
        assert_ending("cells", &got, cell, PSODA_SUCCESS);
        assert_row("cells", &got, cell, 0, test_row(&wanted, cell, 0), (test_margin){5e-5, 1e-8});
        ck_assert_double_eq(s.done.outcomes[cell].t_reached, END);
        ck_assert_uint_gt(s.done.outcomes[cell].rhs_calls, s.done.outcomes[cell].steps);
    }
}
END_TEST

static const psoda_strides layouts[] = {
    {1, CELLS + 7}, {8, 2}, {-STATES, 1}, {2, -2L * CELLS}, {STATES, -1}};

START_TEST(any_strides_give_the_same_bits_and_touch_nothing_else)
{
    enum { ROOM = 20 * CELLS, MIDDLE = ROOM / 2 };
    const sweep s = open_sweep();
    const psoda_strides strides = layouts[_i];
    double *y = cells_allocate(ROOM, sizeof *y);
    double *params = cells_allocate(ROOM, sizeof *params);
    double *wanted = test_allocate(ROOM, sizeof *wanted);
    for (int k = 0; k < CELLS * STATES; k++) {
        const ptrdiff_t place = MIDDLE + k / STATES * strides.cell + k % STATES * strides.value;
        y[place] = s.batch.per_system.y0[k];
        params[place] = s.batch.per_system.params[k];
        wanted[place] = s.done.y[k];
    }
    const psoda_cells cells = {CELLS,   y + MIDDLE,
                               strides, params + MIDDLE,
                               strides, .outcomes = cells_allocate(CELLS, sizeof(psoda_outcome))};
    cells_advance(s.stepper, &cells, 0, END);
    ck_assert_mem_eq(y, wanted, ROOM * sizeof *y);
}
END_TEST

START_TEST(cells_can_share_parameters)
{
    const sweep s = open_sweep();
    psoda_cells cells = cells_of_batch(s.model, s.batch);
    for (size_t cell = 0; cell < CELLS; cell++)
        memcpy(&cells.y[cell * STATES], s.batch.per_system.y0, STATES * sizeof(double));
    cells.param_strides = (psoda_strides){0, 1};
    cells_advance(s.stepper, &cells, 0, END);
    for (size_t cell = 0; cell < CELLS; cell++)
        ck_assert_mem_eq(&cells.y[cell * STATES], s.done.y, STATES * sizeof(double));
}
END_TEST

START_TEST(inactive_cells_are_left_alone)
{
    const double shares[] = {0.0, 0.05, 0.6};
    const psoda_outcome blank = {0};
    const sweep s = open_sweep();
    psoda_cells cells = cells_of_batch(s.model, s.batch);
    unsigned char *active = cells_allocate(CELLS, 1);
    for (size_t cell = 0; cell < CELLS; cell++)
        active[cell] = test_uniform(0, 1) < shares[_i] ? 255 : 0;
    cells.active = active;
    ck_assert_uint_eq(cells_advance(s.stepper, &cells, 0, END).failed, 0);
    for (size_t cell = 0; cell < CELLS; cell++) {
        const double *wanted = active[cell] ? s.done.y : s.batch.per_system.y0;
        ck_assert_mem_eq(&cells.y[cell * STATES], &wanted[cell * STATES], STATES * sizeof(double));
        ck_assert_mem_eq(&cells.outcomes[cell], active[cell] ? &s.done.outcomes[cell] : &blank,
                         sizeof blank);
    }
}
END_TEST

/* y' = p y^2 from 1 is 1 / (1 - p t). */
START_TEST(failed_cells_keep_their_state_and_are_counted)
{
    const test_model blow_up = {
        RHS("f[0] = p[0] * y[0] * y[0];"), NULL, {.n_states = 1, .n_params = 1}};
    psoda_stepper *stepper = cells_open(
        test_read_model(&blow_up), (psoda_stepper_options){.max_cells = 4}, (psoda_options){0});
    const psoda_cells cells = {.n_cells = 4,
                               .y = cells_copy((double[]){1, 1, 1, 1}, 4, sizeof(double)),
                               .params = cells_copy((double[]){0.5, 2, NAN, -1}, 4, sizeof(double)),
                               .outcomes = cells_allocate(4, sizeof(psoda_outcome)),
                               .hints = cells_allocate(4, sizeof(psoda_hint)),
                               .reached = cells_allocate(4, sizeof(double))};
    ck_assert_uint_eq(cells_advance(stepper, &cells, 0, 1).failed, 2);
    ck_assert_double_eq_tol(cells.y[0], 2, 1e-4);
    ck_assert_double_eq_tol(cells.y[3], 0.5, 1e-4);
    ck_assert(cells.y[1] == 1 && cells.y[2] == 1 && cells.hints[1].step == 0);
    ck_assert(!PSODA_ENDED_WELL(cells.outcomes[1].ending));
    ck_assert_int_eq(cells.outcomes[1].retried, test_current()->method == PSODA_METHOD_AUTO);
    ck_assert_double_eq_tol(cells.outcomes[1].t_reached, 0.5, 1e-3);
    ck_assert(cells.reached[1] > 1e6 && cells.reached[0] == cells.y[0]);
    ck_assert_int_eq(cells.outcomes[2].ending, PSODA_NOT_FINITE);

    /* The host's own retry: the failed cell alone, over a shorter span. */
    psoda_cells again = cells;
    again.active = cells_copy((unsigned char[]){0, 1, 0, 0}, 4, 1);
    ck_assert_uint_eq(cells_advance(stepper, &again, 0, 0.25).failed, 0);
    ck_assert_double_eq_tol(cells.y[1], 2, 1e-4);
}
END_TEST

START_TEST(each_cell_can_have_its_own_times)
{
    const test_model forced = {RHS("f[0] = cos(t);"), NULL, {.n_states = 1}};
    const double times[] = {0, 1, 2, -1, 3, 3, 0, INFINITY, NAN, 1};
    enum { COUNT = 5, SOUND = 3 };
    psoda_stepper *stepper = cells_open(
        test_read_model(&forced), (psoda_stepper_options){.max_cells = COUNT}, (psoda_options){0});
    const psoda_cells cells = {.n_cells = COUNT,
                               .y = cells_allocate(COUNT, sizeof(double)),
                               .outcomes = cells_allocate(COUNT, sizeof(psoda_outcome)),
                               .times = cells_copy(times, COUNT, 2 * sizeof(double)),
                               .time_stride = 2};
    ck_assert_uint_eq(cells_advance(stepper, &cells, NAN, NAN).failed, COUNT - SOUND);
    for (size_t cell = 0; cell < COUNT; cell++) {
        const double wanted = cell < SOUND ? sin(times[2 * cell + 1]) - sin(times[2 * cell]) : 0;
        ck_assert_double_eq_tol(cells.y[cell], wanted, 3e-5);
        ck_assert_int_eq(cells.outcomes[cell].ending,
                         cell < SOUND ? PSODA_SUCCESS : PSODA_BAD_CELL);
    }
}
END_TEST

START_TEST(a_cell_that_stops_at_a_root_takes_the_state_there)
{
    const test_model falling = {RHS("f[0] = -1;") "void roots(double t, const double *y, const "
                                                  "double *p, double *g) { g[0] = y[0] - 0.25; }",
                                NULL,
                                {.n_states = 1, .n_roots = 1}};
    const psoda_root_rule stop = {.action = PSODA_ROOT_STOP};
    psoda_stepper *stepper =
        cells_open(test_read_model(&falling), (psoda_stepper_options){.max_cells = 2},
                   (psoda_options){.root_rules = &stop});
    const psoda_cells cells = {.n_cells = 2,
                               .y = cells_copy((double[]){1, 5}, 2, sizeof(double)),
                               .outcomes = cells_allocate(2, sizeof(psoda_outcome))};
    ck_assert_uint_eq(cells_advance(stepper, &cells, 0, 2).failed, 0);
    ck_assert_int_eq(cells.outcomes[0].ending, PSODA_STOPPED_AT_ROOT);
    ck_assert_double_eq_tol(cells.outcomes[0].t_reached, 0.75, 1e-8);
    ck_assert_double_eq_tol(cells.y[0], 0.25, 1e-8);
    ck_assert_double_eq_tol(cells.y[1], 3, 1e-8);
}
END_TEST

START_TEST(the_caller_can_bring_the_scratch)
{
    const sweep s = open_sweep();
    psoda_stepper *stepper =
        cells_open(s.model, (psoda_stepper_options){.max_cells = CELLS, .callers_scratch = true},
                   (psoda_options){0});
    const size_t bytes = psoda_stepper_describe(stepper)->scratch_bytes;
    psoda_cells cells = cells_of_batch(s.model, s.batch);
    char *scratch = memset(cells_allocate(bytes + 1, 1), -1, bytes + 1);
    cells.scratch = scratch;
    cells_advance(stepper, &cells, 0, END);
    assert_same_cells(&cells, &s.done, STATES);
    ck_assert_int_eq(scratch[bytes], (char)-1);
}
END_TEST

START_TEST(a_graph_replays_with_new_times)
{
    const sweep s = open_sweep();
    psoda_cells direct = cells_of_batch(s.model, s.batch);
    psoda_cells replayed = cells_of_batch(s.model, s.batch);
    double *times = cells_allocate(2, sizeof *times);
    direct.hints = cells_allocate(CELLS, sizeof(psoda_hint));
    replayed.hints = cells_allocate(CELLS, sizeof(psoda_hint));
    replayed.times = times;
    void *stream = cuda_create_stream();
    cuda_begin_capture(stream);
    const psoda_status status = psoda_advance(s.stepper, &replayed, 0, 0, stream, NULL);
    void *graph = cuda_end_capture(stream);
    ck_assert_int_eq(status, PSODA_OK);
    ck_assert_int_eq(replayed.outcomes[0].ending, PSODA_NOT_FINISHED);
    for (int k = 1; k <= 3; k++) {
        psoda_cell_counts counts;
        times[0] = times[1];
        times[1] += k;
        cuda_launch_graph(graph, stream);
        ck_assert_int_eq(psoda_stepper_wait(s.stepper, stream, &counts, NULL), PSODA_OK);
        ck_assert_uint_eq(counts.failed, 0);
        cells_advance(s.stepper, &direct, times[0], times[1]);
        assert_same_cells(&replayed, &direct, STATES);
    }
}
END_TEST

START_TEST(host_arrays_are_refused_by_a_gpu)
{
    const sweep s = open_sweep();
    psoda_cells cells = s.done;
    psoda_error error;
    cells.hints = test_allocate(CELLS, sizeof(psoda_hint));
    ck_assert_int_eq(psoda_advance(s.stepper, &cells, 0, 1, NULL, &error), PSODA_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "hints is not in device memory"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("cells");
    test_add(suite, cells_agree_with_a_tight_batch, EACH_METHOD | LSODA_OPAQUE);
    test_add_loop(suite, any_strides_give_the_same_bits_and_touch_nothing_else,
                  AUTO_GRAPH | LSODA_OPAQUE, COUNT(layouts));
    test_add(suite, cells_can_share_parameters, AUTO_GRAPH);
    test_add_loop(suite, inactive_cells_are_left_alone, LSODA_GRAPH | AUTO_GRAPH, 3);
    test_add(suite, failed_cells_keep_their_state_and_are_counted, LSODA_GRAPH | AUTO_GRAPH);
    test_add(suite, each_cell_can_have_its_own_times, ONESTEP_GRAPH);
    test_add(suite, a_cell_that_stops_at_a_root_takes_the_state_there, ONESTEP_GRAPH);
    test_add(suite, the_caller_can_bring_the_scratch, LSODA_GRAPH | AUTO_GRAPH);
    if (test_on_gpu()) {
        test_add(suite, a_graph_replays_with_new_times, LSODA_GRAPH | AUTO_GRAPH);
        test_add(suite, host_arrays_are_refused_by_a_gpu, AUTO_GRAPH);
    }
    return suite;
}
