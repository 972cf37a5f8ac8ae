/* The rule for output times, which the host and the GPU both apply. */
#ifndef PSODA_KERNELS_TIMES_H
#define PSODA_KERNELS_TIMES_H

#include "state/portable.h"

/* The index of the first time that is out of order, or not a finite distance from t0; or count. */
PSODA_FN size_t psoda_first_bad_time(double t0, const double *times, size_t count)
{
    const double direction = times[count - 1] < t0 ? -1.0 : 1.0;
    for (size_t k = 0; k < count; k++)
        if (!(fabs(times[k] - t0) <= PSODA_HUGE))
            return k;
    for (size_t k = 0; k < count; k++)
        if (direction * times[k] < direction * (k > 0 ? times[k - 1] : t0))
            return k;
    return count;
}

#endif
