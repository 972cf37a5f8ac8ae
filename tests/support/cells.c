#include "tests/support/cells.h"

#include <string.h>

#include "tests/support/cuda_buffers.h"

void *cells_allocate(size_t count, size_t size)
{
    return test_on_gpu() ? cuda_allocate_managed(count * size + 1) : test_allocate(count, size);
}

void *cells_copy(const void *values, size_t count, size_t size)
{
    return memcpy(cells_allocate(count, size), values, count * size);
}

static void release_stepper(void *stepper)
{
    psoda_stepper_free(stepper);
}

psoda_stepper *cells_open(const psoda_model *model, psoda_stepper_options setup,
                          psoda_options options)
{
    setup.memory = test_on_gpu() ? PSODA_MEMORY_DEVICE : PSODA_MEMORY_HOST;
    options.method = test_current()->method;
    psoda_stepper *stepper = NULL;
    psoda_error error;
    ck_assert_msg(psoda_stepper_create(model, &setup, &options, &stepper, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(release_stepper, stepper);
    return stepper;
}

psoda_cells cells_of_batch(const psoda_model *model, psoda_batch batch)
{
    const psoda_model_info *info = psoda_model_describe(model);
    const size_t column = batch.n_systems * sizeof(double);
    return (psoda_cells){.n_cells = batch.n_systems,
                         .y = cells_copy(batch.per_system.y0, (size_t)info->n_states, column),
                         .params =
                             cells_copy(batch.per_system.params, (size_t)info->n_params, column),
                         .outcomes = cells_allocate(batch.n_systems, sizeof(psoda_outcome))};
}

psoda_cell_counts cells_advance(psoda_stepper *stepper, const psoda_cells *cells, double t0,
                                double t1)
{
    psoda_error error;
    psoda_cell_counts counts;
    ck_assert_msg(psoda_advance(stepper, cells, t0, t1, NULL, &error) == PSODA_OK, "%s",
                  error.message);
    ck_assert_msg(psoda_stepper_wait(stepper, NULL, &counts, &error) == PSODA_OK, "%s",
                  error.message);
    return counts;
}

void assert_same_cells(const psoda_cells *a, const psoda_cells *b, size_t n_states)
{
    const test_result one = {a->n_cells, 1, n_states, a->y, a->outcomes};
    const test_result other = {b->n_cells, 1, n_states, b->y, b->outcomes};
    assert_same_results("cells", &one, &other);
}
