/* Steppers of one model on several threads. CI runs this under ThreadSanitizer too. */
#include <pthread.h>

#include "tests/support/cells.h"
#include "tests/support/cuda_buffers.h"

enum { THREADS = 4, CELLS = 200, STATES = 3, CALLS = 10 };

typedef struct {
    const psoda_model *model;
    psoda_cells cells;
    void *stream;
    psoda_error error;
    pthread_t thread;
} simulation;

static void *simulate(void *data)
{
    simulation *own = data;
    const psoda_stepper_options setup = {.max_cells = CELLS,
                                         .threads = 2,
                                         .memory =
                                             own->stream ? PSODA_MEMORY_DEVICE : PSODA_MEMORY_HOST};
    psoda_stepper *stepper = NULL;
    psoda_cell_counts counts;
    psoda_status status = psoda_stepper_create(own->model, &setup, NULL, &stepper, &own->error);
    for (int call = 0; call < CALLS && status == PSODA_OK; call++)
        status = psoda_advance(stepper, &own->cells, call, call + 1, own->stream, &own->error);
    if (status == PSODA_OK)
        psoda_stepper_wait(stepper, own->stream, &counts, &own->error);
    psoda_stepper_free(stepper);
    return NULL;
}

START_TEST(steppers_on_threads_give_the_bits_of_one_alone)
{
    const test_model robertson = model_robertson();
    const psoda_model *model = test_read_model(&robertson);
    const psoda_batch batch = sweep_robertson(CELLS);
    simulation *all = test_allocate(THREADS + 1, sizeof *all);
    for (int k = 0; k <= THREADS; k++) {
        all[k].model = model;
        all[k].cells = cells_of_batch(model, batch);
        all[k].cells.hints = cells_allocate(CELLS, sizeof(psoda_hint));
        all[k].stream = test_on_gpu() ? cuda_create_stream() : NULL;
    }
    for (int k = 0; k < THREADS; k++)
        ck_assert_int_eq(pthread_create(&all[k].thread, NULL, simulate, &all[k]), 0);
    for (int k = 0; k < THREADS; k++)
        ck_assert_int_eq(pthread_join(all[k].thread, NULL), 0);
    simulate(&all[THREADS]);
    for (int k = 0; k < THREADS; k++) {
        ck_assert_msg(all[k].error.status == PSODA_OK, "%s", all[k].error.message);
        ck_assert_int_eq(all[k].cells.outcomes[CELLS - 1].ending, PSODA_SUCCESS);
        assert_same_cells(&all[k].cells, &all[THREADS].cells, STATES);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("concurrent steppers");
    test_add(suite, steppers_on_threads_give_the_bits_of_one_alone, AUTO_GRAPH);
    return suite;
}
