/* Which kernels a call runs, and in what order. */
#ifndef PSODA_RUNTIME_PLAN_H
#define PSODA_RUNTIME_PLAN_H

#include "kernels/job.h"
#include "polysoda/polysoda.h"

enum { PSODA_MAX_PASSES = 5 };

/* Pass 0 takes every system; each later one, those that earlier passes put on its list. */
typedef struct {
    unsigned key;
    unsigned retry_endings; /* of a retry: which failures it takes. Otherwise 0 */
    bool start_stiff;
} psoda_pass;

typedef struct {
    psoda_method method; /* of the first attempt */
    int n_passes;
    psoda_pass passes[PSODA_MAX_PASSES];
} psoda_plan;

/* Bit K is set for each kernel key K that method can ever need for this model on the device. */
unsigned psoda_keys_needed(const psoda_model_info *info, psoda_method method, psoda_device device);

/* Plans with only the keys that are available. rtol is the tightest that the call asks for. */
psoda_status psoda_make_plan(const psoda_model_info *info, psoda_method method, double rtol,
                             psoda_device device, unsigned available, psoda_plan *plan,
                             psoda_error *error);

/* The same for a CPU on which the model's onestep kernels have vector lanes. */
psoda_status psoda_plan_with_lanes(const psoda_model_info *info, psoda_method method, double rtol,
                                   unsigned available, psoda_plan *plan, psoda_error *error);

/* The most systems in host memory that these CPU threads finish sooner than a GPU. */
size_t psoda_largest_cpu_batch(const psoda_model_info *info, int threads, bool lanes);

/* Whether the plan hands systems from kernel to kernel, and so needs a record for each. */
bool psoda_plan_hands_on(const psoda_plan *plan);

/* The counters of one piece of a batch, zeroed before its first pass. */
typedef struct {
    psoda_tally tally;
    unsigned next[PSODA_MAX_PASSES];
    unsigned listed[PSODA_MAX_PASSES];
} psoda_counters;

/* Makes job that of the given pass. lists has n_systems entries for each pass after the first.
 * Neither it nor counters is read, so both may be on a device. */
void psoda_prepare_pass(const psoda_plan *plan, int index, psoda_counters *counters,
                        unsigned *lists, psoda_job *job);

#endif
