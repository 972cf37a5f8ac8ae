/* Steppers and cells on the run's device, in memory that the test can read too. */
#ifndef PSODA_TESTS_SUPPORT_CELLS_H
#define PSODA_TESTS_SUPPORT_CELLS_H

#include "polysoda/cells.h"
#include "tests/support/models.h"

/* Zeroed; and a copy of the host's values. */
void *cells_allocate(size_t count, size_t size);
void *cells_copy(const void *values, size_t count, size_t size);

/* Sets the memory and the variant's method. */
psoda_stepper *cells_open(const psoda_model *model, psoda_stepper_options setup,
                          psoda_options options);

/* The batch's systems, packed. */
psoda_cells cells_of_batch(const psoda_model *model, psoda_batch batch);

/* Requires PSODA_OK, and waits. */
psoda_cell_counts cells_advance(psoda_stepper *stepper, const psoda_cells *cells, double t0,
                                double t1);

/* Packed cells have the same bits in y and in their outcomes. */
void assert_same_cells(const psoda_cells *a, const psoda_cells *b, size_t n_states);

#endif
