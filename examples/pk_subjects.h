/* Invents the subjects of a study of pk.c: their bodies, doses and sample times. */
#ifndef EXAMPLES_PK_SUBJECTS_H
#define EXAMPLES_PK_SUBJECTS_H

#include <math.h>
#include <polysoda/polysoda.h>

enum { GUT, BLOOD, TISSUES, PK_STATES, CONCENTRATION = PK_STATES };
enum { PK_PARAMS = 6, PK_LINES = 2, PK_SAMPLES = 12, PK_HOURS = 96 };

/* From 0 to 1: a different low-discrepancy sequence for each trait. */
static double trait(size_t subject, int which)
{
    static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29};
    return fmod((double)(subject + 1) * sqrt(primes[which]), 1.0);
}

/* Returns the number of samples. The last is at the end of the study. */
static unsigned enrol(size_t subject, double *params, psoda_change *lines, double *times)
{
    static const double typical[PK_PARAMS] = {1.2, 30, 60, 8, 60, 10};
    for (int k = 0; k < PK_PARAMS; k++)
        params[k] = typical[k] * exp(trait(subject, k) - 0.5);

    const int interval = subject % 2 ? 8 : 12;
    const double dose = 100 + 50 * floor(5 * trait(subject, 6));
    const psoda_change none = {.kind = PSODA_NOTHING};
    const psoda_change loading = {0, PSODA_INFUSION, BLOOD, .value = dose, .duration = 0.5};
    lines[0] = subject % 3 ? none : loading;
    lines[1] = (psoda_change){2 * trait(subject, 7), PSODA_BOLUS,        GUT,
                              .value = dose,         .period = interval, .count = 72 / interval};

    const unsigned count = 4 + (unsigned)((PK_SAMPLES - 3) * trait(subject, 8));
    for (unsigned k = 0; k < PK_SAMPLES; k++)
        times[k] = k + 1 < count ? PK_HOURS * (k + 1 - 0.5 * trait(subject, 9)) / count : PK_HOURS;
    return count;
}

#endif
