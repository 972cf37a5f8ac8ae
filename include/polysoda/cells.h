/* Advancing the cells of a simulation in place, from the host. See docs/simulation-codes.md. */
#ifndef POLYSODA_CELLS_H
#define POLYSODA_CELLS_H

#include "cell_data.h"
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
