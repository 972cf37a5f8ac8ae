/* Room for events, and checks on single numbers, for the tests of roots and schedules. */
#ifndef PSODA_TESTS_SUPPORT_EVENTS_H
#define PSODA_TESTS_SUPPORT_EVENTS_H

#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { EVENT_VARIANTS = LSODA_GRAPH | LSODA_OPAQUE | ONESTEP_GRAPH };

void give_event_buffers(psoda_batch *batch, size_t n_states, size_t max_events);
const psoda_event *events_of(const psoda_batch *batch, size_t system);

void assert_close(const char *label, size_t system, double got, double wanted, double allowed);

/* For a batch with these buffers: root fired at count times, each within allowed of its own. */
void assert_root_times(const psoda_batch *batch, size_t system, int root, const double *times,
                       size_t count, double allowed);

#endif
