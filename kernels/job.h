/* What the runtime hands a kernel, and what a kernel says it needs. Shared by host and device. */
#ifndef PSODA_KERNELS_JOB_H
#define PSODA_KERNELS_JOB_H

#include "state/key.h"
#include "state/portable.h"
#include "state/settings.h"

#include "polysoda/cell_data.h"

/* A lane's system number, when it has none. */
#define PSODA_NO_SYSTEM 0xffffffffU

/* Row s of an input starts at values + s * stride; a shared input has stride 0. */
typedef struct {
    const double *values;
    size_t stride;
} psoda_rows;

PSODA_FN const double *psoda_row(psoda_rows rows, size_t system)
{
    return rows.values + system * rows.stride;
}

/* Systems that one pass leaves for a later one. */
typedef struct {
    unsigned *systems; /* NULL: there is no such pass */
    unsigned *count;
} psoda_list;

/* Shared by all the passes of a job. */
typedef struct {
    unsigned finished;
    unsigned failed, paused; /* as in psoda_cell_counts */
    unsigned cancel;
    unsigned full_event_buffers;
    unsigned first_bad_system; /* the lowest whose times or schedule are wrong */
    unsigned suspended_warps;  /* that the last launch left with work to do */
} psoda_tally;

/* When a launch ends, done or not. Zero is no limit. */
typedef struct {
    long long cycles;
    unsigned attempts;
    bool resume; /* from the launch before */
} psoda_slices;

typedef struct {
    psoda_settings settings;
    int n_params;
    unsigned n_systems;
    unsigned n_times;
    psoda_rows y0, params, t0, times;
    double *y;
    psoda_outcome *outcomes;
    const psoda_change *shared_schedule, *own_schedule;
    unsigned n_shared_changes, n_own_changes;
    const unsigned *time_counts;
    double *final_y;
    psoda_summary *summaries;
    unsigned *event_counts;
    psoda_event *events;
    double *event_y;
    unsigned max_events;

    psoda_cells cells; /* with their strides filled in */
    double span[2];    /* t0 and t1, for cells that bring no times */

    psoda_slices slices;
    psoda_tally *tally;
    double *scratch;
    unsigned threads; /* that share a pass on the CPU */

    unsigned *next;         /* how many systems this pass has taken */
    psoda_list source;      /* if there is one, only these systems */
    psoda_list hand_on;     /* for systems that need a formula which this kernel lacks */
    psoda_list retry;       /* for systems that end in one of retry_endings */
    unsigned retry_endings; /* one bit for each psoda_ending */
    double *records;        /* saved states: value k of system s is at k * n_systems + s */
    bool resume;            /* start from the records, not from y0 */
    bool retrying;          /* outcomes holds the first attempt */
} psoda_job;

PSODA_FN bool psoda_is_sliced(const psoda_job *job)
{
    return job->slices.attempts > 0 || job->slices.cycles > 0;
}

/* All sizes count doubles. */
typedef struct {
    unsigned long long scratch; /* for each lane */
    unsigned long long local;   /* for each lane, on its stack */
    unsigned shared;            /* for each lane */
    unsigned record;            /* for each system that is handed on */
    unsigned snapshot;          /* for each system that pauses */
    unsigned max_warps;         /* on one multiprocessor */
    unsigned block_warps;       /* the most in a block */
} psoda_needs;

/* A kernel states its needs for 0, 1 and 2 states. They differ only if it takes its size at run
 * time, and are then quadratics in that. */
#define PSODA_NEEDS_SAMPLES 3

/* A CPU worker calls this between systems and every few hundred steps. */
typedef void psoda_poll(void *data);

typedef struct {
    psoda_needs needs[PSODA_NEEDS_SAMPLES];
    /* Solves systems until the job has none left. poll may be NULL. */
    void (*run)(const psoda_job *job, double *scratch, psoda_poll *poll, void *poll_data);
    int lanes; /* systems in one vector */
} psoda_cpu_kernel;

#endif
