/* polysoda: ensembles of independent ODE systems on a GPU or on CPU threads.
 *
 * In every options struct, zero is the default. A function that takes a psoda_error fills it in
 * on failure, unless it is NULL. The library never prints or exits. */
#ifndef POLYSODA_POLYSODA_H
#define POLYSODA_POLYSODA_H

#include <stdbool.h>
#include <stddef.h>

#include "events.h"
#include "outcome.h"

#ifdef __cplusplus
extern "C" {
#endif

const char *psoda_version(void);

/* ---- Errors of a call; psoda_outcome tells how each system ended. ---- */

typedef enum {
    PSODA_OK,
    PSODA_BAD_ARGUMENT,
    PSODA_BAD_MODEL,     /* the source or graph is wrong, or past a limit */
    PSODA_NO_DEVICE,     /* the GPU asked for is absent or cannot run this model */
    PSODA_NO_COMPILER,   /* a kernel is needed, and the compiler for it is missing or unusable */
    PSODA_OUT_OF_MEMORY, /* on the host or the device */
    PSODA_DEVICE_FAULT,  /* the CUDA driver reported an error */
    PSODA_CANCELLED      /* the progress callback asked to stop */
} psoda_status;

typedef struct {
    psoda_status status;
    char message[2048]; /* names the cause and the remedy */
} psoda_error;

/* ---- Models: immutable, and safe to share between threads. ---- */

typedef struct psoda_model psoda_model;

/* Where a GPU thread keeps its arrays. */
typedef enum {
    PSODA_STORAGE_DEFAULT, /* the POLYSODA_STORAGE that the library was built with */
    PSODA_STORAGE_AUTO,    /* registers, shared memory or the strided buffer, chosen per array */
    PSODA_STORAGE_LOCAL,   /* thread-local memory */
    PSODA_STORAGE_STRIDED  /* a global buffer with the lanes of a warp interleaved */
} psoda_storage;

/* df[row]/dy[column] may be nonzero. */
typedef struct {
    int row, column;
} psoda_entry;

typedef struct {
    int n_states;
    int n_params;
    int n_roots;           /* values that the source's roots function sets */
    int n_observables;     /* values that its observe function sets */
    const char *file_name; /* for messages; "model.c" by default */
    psoda_storage storage;
    bool opaque; /* compile the source as it stands, without reading it into a graph */

    /* What the author knows of an opaque model. A graph shows all this by itself. */
    bool autonomous; /* rhs does not depend on t */
    bool banded;     /* df[i]/dy[j] is zero unless i - lower <= j <= i + upper */
    int lower, upper;
    const psoda_entry *pattern; /* or: only these entries of the Jacobian can be nonzero */
    size_t n_pattern;

    /* The source's rhs is a psoda_rhs_function, and n_states only the largest n. Such a model is
     * opaque and dense, and one kernel serves every size. */
    bool any_size;
    void *user_data; /* for a psoda_rhs_function and its Jacobian */
} psoda_model_options;

/* Reads C source that defines rhs and, optionally, jacobian. Kernels are compiled when a solver
 * first needs them. The source is trusted native code. */
psoda_status psoda_model_from_source(const char *source, const psoda_model_options *options,
                                     psoda_model **model, psoda_error *error);

/* Returns 0; or more, if a shorter step may avoid the trouble; or less, if nothing will. */
typedef int psoda_rhs_function(int n, double t, const double *y, const double *p, double *f,
                               void *user_data);
/* dfdy is row-major and n by n; both outputs arrive zeroed. */
typedef void psoda_jacobian_function(int n, double t, const double *y, const double *p,
                                     double *dfdy, double *dfdt, void *user_data);

/* A model of any size up to n_states, for the CPU, that needs no compiler. jacobian may be NULL.
 * Several threads call the functions at once. */
psoda_status psoda_model_from_functions(psoda_rhs_function *rhs, psoda_jacobian_function *jacobian,
                                        const psoda_model_options *options, psoda_model **model,
                                        psoda_error *error);

/* Free a model after its solvers. Models built by polysoda_add_model need no freeing. */
void psoda_model_free(psoda_model *model);

typedef enum { PSODA_MATRIX_DENSE, PSODA_MATRIX_BAND, PSODA_MATRIX_SPARSE } psoda_matrix_kind;

typedef enum {
    PSODA_JACOBIAN_DIFFERENCES,
    PSODA_JACOBIAN_SUPPLIED, /* the opaque model's own jacobian function */
    PSODA_JACOBIAN_EXACT     /* derived from the graph */
} psoda_jacobian_kind;

typedef struct {
    int n_states;
    int n_params;
    int n_roots;
    int n_observables;
    bool any_size;
    bool has_on_root;
    bool has_edges;            /* the graph shows jumps in t, at which the solver stops */
    const char *opaque_reason; /* why there is no graph; NULL if there is one */
    bool autonomous;
    bool holds_values; /* the matrix described is lsoda's, which leaves out what is held */
    psoda_jacobian_kind jacobian;
    psoda_matrix_kind matrix;
    size_t nonzeros; /* of the Jacobian, as far as is known */
    /* Estimated floating-point operations for one call of each. */
    double rhs_cost, jacobian_cost, factor_cost, solve_cost;
} psoda_model_info;

const psoda_model_info *psoda_model_describe(const psoda_model *model);

/* ---- Solvers: a model on a device, with its kernels and scratch. One thread at a time. ---- */

typedef struct psoda_solver psoda_solver;

typedef enum {
    PSODA_DEVICE_AUTO, /* for each call: the GPU, unless the batch is small or there is none */
    PSODA_DEVICE_CPU,
    PSODA_DEVICE_CUDA /* an error if there is none */
} psoda_device;

typedef struct {
    psoda_device device;
    int cuda_index;      /* which GPU */
    int threads;         /* on the CPU; by default one for each core that the process may use */
    size_t memory_limit; /* bytes of GPU memory that the solver may take; by default what is free */
    /* A GPU that drives a display stops a kernel that runs for seconds, so there the work goes in
     * short launches, with the same results. A positive number asks for launches of that many
     * attempts on any GPU; a negative one, for whole launches. */
    long launch_attempts;
} psoda_solver_options;

/* options may be NULL. */
psoda_status psoda_solver_create(const psoda_model *model, const psoda_solver_options *options,
                                 psoda_solver **solver, psoda_error *error);
void psoda_solver_free(psoda_solver *solver);

/* ---- Solving. ---- */

typedef struct {
    const double *y0;     /* n_states values */
    const double *params; /* n_params values */
    const double *t0;     /* one value; 0 if given in neither place */
    const double *times;  /* n_times values, in order from t0, forwards or backwards */
    const psoda_change *schedule;
    size_t n_changes; /* lines of the schedule */
} psoda_inputs;

typedef enum { PSODA_MEMORY_HOST, PSODA_MEMORY_DEVICE } psoda_memory;

/* Each input is given in one of shared and per_system, but a schedule may be in both. A quantity
 * is a state, by its index, or observable k as n_states + k. */
typedef struct {
    size_t n_systems;
    size_t n_times;
    psoda_inputs shared;     /* one copy for all systems, always in host memory */
    psoda_inputs per_system; /* one row for each system */
    double *y;               /* [n_systems][n_times][n_states]; NaN where not reached */
    psoda_outcome *outcomes; /* [n_systems] */

    /* All optional. */
    const unsigned *time_counts; /* [n_systems]: how many of its n_times each system has */
    const int *columns; /* on the host: the quantities that y holds, in place of the states */
    size_t n_columns;
    double *final_y;       /* [n_systems][n_states]: the state at t_reached */
    const int *summarised; /* on the host: the quantities to summarise */
    size_t n_summarised;
    psoda_summary *summaries; /* [n_systems][n_summarised] */
    unsigned *event_counts;   /* [n_systems]: roots found, even those that events has no room for */
    size_t max_events;
    psoda_event *events; /* [n_systems][max_events]; t is NaN past the count */
    double *event_y;     /* [n_systems][max_events][n_states], before any change */

    psoda_memory memory; /* where the arrays with a row for each system are */
    void *stream;        /* the cudaStream_t that device memory is ready on */
} psoda_batch;

/* Called on the solving thread about ten times a second. Return false to cancel. */
typedef bool psoda_progress(size_t finished, size_t total, void *data);

typedef struct {
    psoda_method method;
    /* Each step's error in y[i] is kept under rtol |y[i]| + atol. They are 1e-6 and 1e-9 if both
     * are zero and neither array is given. */
    double rtol, atol;
    const double *rtols, *atols; /* n_states host values, in place of the scalar */
    /* Magnitudes, whichever way time runs. */
    double first_step, min_step, max_step;
    int max_adams_order; /* 1 to 12; lsoda only */
    int max_bdf_order;   /* 1 to 5; lsoda only */
    long max_steps;      /* for each system; a million by default, at most a billion */
    const psoda_root_rule *root_rules; /* n_roots host values */
    const int *nonnegative;            /* on the host: states that may not go below zero */
    size_t n_nonnegative;
    /* If positive, a system ends with PSODA_STEADY once it has stayed within the tolerances of one
     * state for this long, with nothing left on its schedule. */
    double steady_time;
    psoda_progress *progress;
    void *progress_data;
} psoda_options;

/* Integrates every system and returns when the results are in place. options may be NULL.
 * PSODA_OK means that the batch ran: batch->outcomes tells how each system ended. */
psoda_status psoda_solve(psoda_solver *solver, const psoda_batch *batch,
                         const psoda_options *options, psoda_error *error);

/* The strings belong to the solver, and last until its next call. */
typedef struct {
    psoda_device device;       /* CPU or CUDA */
    const char *device_name;   /* "NVIDIA H100 80GB HBM3", "CPU, 16 threads" */
    const char *reason;        /* why that device */
    psoda_method method;       /* the family that went first */
    size_t failures;           /* systems that did not end well */
    size_t full_event_buffers; /* systems with more roots than max_events, if events was given */
    double seconds;            /* wall time, less compile_seconds */
    double compile_seconds;    /* spent compiling and loading kernels */
} psoda_report;

/* Describes the last psoda_solve; before the first, only a device that was asked for. */
const psoda_report *psoda_solver_report(const psoda_solver *solver);

/* Writes the cause, time and remedy in words, as snprintf would, and returns text. */
const char *psoda_outcome_message(const psoda_outcome *outcome, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
