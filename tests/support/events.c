#include "tests/support/events.h"

void give_event_buffers(psoda_batch *batch, size_t n_states, size_t max_events)
{
    batch->max_events = max_events;
    batch->event_counts = test_allocate(batch->n_systems, sizeof(unsigned));
    batch->events = test_allocate(batch->n_systems * max_events, sizeof(psoda_event));
    batch->event_y = test_allocate(batch->n_systems * max_events * n_states, sizeof(double));
}

const psoda_event *events_of(const psoda_batch *batch, size_t system)
{
    return batch->events + system * batch->max_events;
}

void assert_close(const char *label, size_t system, double got, double wanted, double allowed)
{
    if (!(fabs(got - wanted) <= allowed))
        ck_abort_msg("%s, system %zu: %.15g, wanted %.15g within %.2g", label, system, got, wanted,
                     allowed);
}

void assert_root_times(const psoda_batch *batch, size_t system, int root, const double *times,
                       size_t count, double allowed)
{
    const psoda_event *events = events_of(batch, system);
    size_t found = 0;
    for (size_t k = 0; k < batch->max_events; k++) {
        if (events[k].root != root)
            continue;
        if (found < count)
            assert_close("time of a root", system, events[k].t, times[found], allowed);
        found++;
    }
    assert_close("number of roots", system, (double)found, (double)count, 0);
}
