/* The examples' population study and spike counts, as workloads. */
#ifndef BENCHMARKS_EVENTS_STUDIES_H
#define BENCHMARKS_EVENTS_STUDIES_H

#include <math.h>

#include "polysoda/polysoda.h"

typedef enum { POPULATION, SPIKES } study_kind;

/* The first systems of a study are checked, by two numbers each: AUC and Cmax, or the count of
 * spikes and the time of the last. */
enum { CHECKED = 256, NEURON_STATES = 4, NEURON_MS = 100, MAX_SPIKES = 16 };
typedef double study_results[CHECKED][2];

static const double neuron_at_rest[NEURON_STATES] = {-65, 0.0529, 0.5961, 0.3177};

static inline double neuron_current(size_t neuron)
{
    return 20 * fmod((double)(neuron + 1) * M_SQRT2, 1.0);
}

static inline double study_atol(double rtol)
{
    return 1e-3 * rtol;
}

/* Solves the checked systems on one thread, and returns the seconds that each took. */
double study_with_cvode(study_kind kind, bool stiff, double rtol, study_results results);

#endif
