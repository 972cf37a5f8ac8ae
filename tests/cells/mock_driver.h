/* A stand-in for libcuda that runs nothing, and notes what it was asked. Its device memory is the
 * host's. */
#ifndef PSODA_TESTS_CELLS_MOCK_DRIVER_H
#define PSODA_TESTS_CELLS_MOCK_DRIVER_H

#include "kernels/job.h"

enum { MOCK_SCRATCH = 10, MOCK_SNAPSHOT = 20 }; /* what every kernel says it needs */

typedef struct {
    /* Set by the test. */
    bool has_watchdog, capturing;
    int launches_to_suspend, launches_to_hand_on;
    void *stream;

    int allocations, waits, launches, resumes, on_other_streams, context_depth;
    psoda_job job;           /* of the last launch */
    const char *scratch_end; /* the highest that any launch would have used */
} mock_driver;

extern mock_driver mock;

#endif
