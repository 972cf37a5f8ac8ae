/* The cells of one call of psoda_advance. Valid in host and device code. */
#ifndef POLYSODA_CELL_DATA_H
#define POLYSODA_CELL_DATA_H

#ifndef __CUDACC_RTC__
#include <stdbool.h>
#include <stddef.h>
#endif

#include "polysoda/outcome.h"

/* Value i of cell c is at c * cell + i * value, counted in doubles. If both are zero, the values of
 * each cell are adjacent, and the cells follow each other. */
typedef struct {
    ptrdiff_t cell, value;
} psoda_strides;

/* Lets cells stop between steps with the ending PSODA_PAUSED, and go on in a later call with the
 * bits of an unbroken one. A paused cell's y stays as it was. */
typedef struct {
    double *records;   /* n_cells times the stepper's record_length; NULL: no cell pauses */
    unsigned attempts; /* pause after this many, accepted or not; 0 for no limit */
    bool at_time;      /* pause after the first step that reaches t */
    bool resume; /* go on with the paused cells alone; y, params and the times are as before */
    double t;
} psoda_pause;

/* Every array is in the stepper's memory. */
typedef struct {
    size_t n_cells;
    double *y; /* advanced in place; a cell that fails keeps its values */
    psoda_strides y_strides;
    const double *params;
    psoda_strides param_strides; /* {0, 1} gives all cells the same */
    psoda_outcome *outcomes;     /* [n_cells]: how each ended, and what it cost */

    /* All optional. */
    const unsigned char *active; /* [n_cells]; nothing of a cell with 0 here is read or written */
    psoda_hint *hints;           /* [n_cells]; zero them once, and keep them between calls */
    const int *sizes;            /* [n_cells], each at most n_states; for a model of any size */
    const double *times;   /* t0 and t1, read when the cells are, in place of the call's own */
    ptrdiff_t time_stride; /* from one cell's pair of times to the next's; 0 if all share one */
    double *reached;       /* laid out like y: gets the state at t_reached, however a cell ends */
    void *scratch;         /* the stepper's scratch_bytes, if it has callers_scratch */
    psoda_pause pause;
} psoda_cells;

#endif
