/* Options common to a batch, checked and with defaults filled in. A kernel gets them by value. */
#ifndef PSODA_STATE_SETTINGS_H
#define PSODA_STATE_SETTINGS_H

#include "polysoda/events.h"
#include "polysoda/outcome.h"

#ifndef __CUDACC__
#include <stdbool.h>
#include <stddef.h>
#endif

#define PSODA_MAX_ADAMS_ORDER 12
#define PSODA_MAX_BDF_ORDER 5

/* No step is shorter, so that 1 / h is always finite. */
#define PSODA_SHORTEST_STEP 1e-290

/* Up to this many states, tolerances ride in the kernel's arguments and cost no loads. */
#define PSODA_NEAR_TOLERANCES 64

typedef struct {
    double relative, absolute;
} psoda_tolerance;

typedef struct {
    psoda_tolerance near_tolerances[PSODA_NEAR_TOLERANCES];
    const psoda_tolerance *tolerances; /* one for each state */
    double typical_rtol;               /* the largest; guides the first step */
    double first_step;                 /* 0: estimate it */
    double min_step, max_step;
    unsigned max_steps;
    int max_adams_order, max_bdf_order;
    bool follow_outputs;               /* cap the step at the spacing of the output times */
    bool start_stiff;                  /* lsoda starts in BDF */
    const double *floors;              /* for each state, 0 or minus infinity */
    const psoda_root_rule *root_rules; /* with no PSODA_ROOT_DEFAULT left */
    const int *columns, *summarised;   /* quantities; no columns means the states */
    int n_columns, n_summarised;
    double least_atol;  /* for observables */
    double steady_time; /* 0: never stop at a steady state */
    int n_states;       /* for kernels whose size is known only at run time */
    void *user;         /* handed to the model */
} psoda_settings;

#endif
