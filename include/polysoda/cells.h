/* Advancing the cells of a simulation in place, from the host. See docs/simulation-codes.md. */
#ifndef POLYSODA_CELLS_H
#define POLYSODA_CELLS_H

#include "polysoda.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A model and its options on one device, with every kernel loaded. It serves one thread and one
 * stream at a time; steppers are independent of each other. */
typedef struct psoda_stepper psoda_stepper;

typedef struct {
    size_t max_cells;     /* the most in one call */
    psoda_memory memory;  /* where the cells are, and so whether the CPU or a GPU advances them */
    int cuda_index;       /* which GPU */
    int threads;          /* on the CPU; by default one for each core that the process may use */
    long launch_attempts; /* as in psoda_solver_options */
    bool callers_scratch; /* each call brings its scratch, and the stepper takes none */
    bool pauses;          /* calls may bring a psoda_pause */
} psoda_stepper_options;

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

/* Takes all the memory and compiles all the kernels that later calls need. options may be NULL;
 * its progress callback and steady_time do not apply to cells. */
psoda_status psoda_stepper_create(const psoda_model *model, const psoda_stepper_options *setup,
                                  const psoda_options *options, psoda_stepper **stepper,
                                  psoda_error *error);

/* Free a stepper once its calls have ended, and before its model. */
void psoda_stepper_free(psoda_stepper *stepper);

/* Advances the cells from t0 to t1. On a GPU it only queues work on stream, a cudaStream_t: it
 * neither allocates nor waits, and a CUDA graph can capture it. The exception is a stepper that
 * keeps its launches short, which waits unless it is being captured. On the CPU, stream is not
 * used, and the cells are done on return. */
psoda_status psoda_advance(psoda_stepper *stepper, const psoda_cells *cells, double t0, double t1,
                           void *stream, psoda_error *error);

typedef struct {
    unsigned failed; /* cells that did not end well, other than the paused */
    unsigned paused;
} psoda_cell_counts;

/* Waits for stream, and gives the counts of the last call or replay of a graph. */
psoda_status psoda_stepper_wait(psoda_stepper *stepper, void *stream, psoda_cell_counts *counts,
                                psoda_error *error);

typedef struct {
    const char *device_name;
    psoda_method method;             /* the family that goes first */
    size_t scratch_bytes;            /* what a call uses */
    size_t record_length;            /* doubles that one paused cell takes */
    const psoda_cell_counts *counts; /* the last call's, in the stepper's memory, for a kernel */
    bool short_launches;
} psoda_stepper_info;

const psoda_stepper_info *psoda_stepper_describe(const psoda_stepper *stepper);

/* How many GPUs this process can see; 0 without a driver. */
int psoda_gpu_count(void);

#ifdef __cplusplus
}
#endif

#endif
