/* The rules for one system's times and schedule, which the host and the GPU both apply. */
#ifndef PSODA_KERNELS_TIMES_H
#define PSODA_KERNELS_TIMES_H

#include "kernels/job.h"

typedef enum {
    PSODA_NO_FLAW,
    PSODA_FLAW_TIME_COUNT,
    PSODA_FLAW_TIME_NOT_FINITE,
    PSODA_FLAW_TIME_ORDER,
    /* The rest are in a line of a schedule. */
    PSODA_FLAW_KIND,
    PSODA_FLAW_NOT_FINITE,
    PSODA_FLAW_ORDER,
    PSODA_FLAW_INDEX,
    PSODA_FLAW_DURATION,
    PSODA_FLAW_REPEAT,
    PSODA_FLAW_TOO_EARLY
} psoda_flaw_kind;

typedef struct {
    psoda_flaw_kind kind;
    unsigned place; /* which time, or which line */
    bool shared;    /* of the shared schedule */
} psoda_flaw;

PSODA_FN psoda_flaw psoda_flaw_in_times(double t0, const double *times, unsigned count,
                                        double direction)
{
    psoda_flaw flaw = {PSODA_FLAW_TIME_NOT_FINITE, 0, false};
    for (flaw.place = 0; flaw.place < count; flaw.place++)
        if (!(fabs(times[flaw.place] - t0) <= PSODA_HUGE))
            return flaw;
    flaw.kind = PSODA_FLAW_TIME_ORDER;
    for (flaw.place = 0; flaw.place < count; flaw.place++)
        if (direction * times[flaw.place] <
            direction * (flaw.place > 0 ? times[flaw.place - 1] : t0))
            return flaw;
    flaw.kind = PSODA_NO_FLAW;
    return flaw;
}

/* start and previous are t0 and the time of the line before, times direction. */
PSODA_FN psoda_flaw_kind psoda_flaw_in_line(const psoda_job *job, const psoda_change *line,
                                            double direction, double start, double previous)
{
    const bool of_parameter = line->kind == PSODA_SET_PARAM || line->kind == PSODA_LINEAR_PARAM;
    const bool of_state = line->kind == PSODA_BOLUS || line->kind == PSODA_SET_STATE;
    const int limit = of_parameter ? job->n_params : job->settings.n_states;
    if (line->kind < PSODA_BREAKPOINT || line->kind > PSODA_LINEAR_PARAM)
        return PSODA_FLAW_KIND;
    if (!(fabs(line->t) <= PSODA_HUGE && fabs(line->value) <= PSODA_HUGE))
        return PSODA_FLAW_NOT_FINITE;
    if (direction * line->t < previous)
        return PSODA_FLAW_ORDER;
    if (line->kind != PSODA_BREAKPOINT && (line->index < 0 || line->index >= limit))
        return PSODA_FLAW_INDEX;
    if (line->kind == PSODA_INFUSION ? !(line->duration > 0.0) : line->duration != 0.0)
        return PSODA_FLAW_DURATION;
    if (!(line->period >= 0.0 && line->period <= PSODA_HUGE) || line->count < 0 ||
        (line->period == 0.0 ? line->count > 1 : line->kind == PSODA_LINEAR_PARAM))
        return PSODA_FLAW_REPEAT;
    const bool early = direction * line->t < start - 4 * PSODA_EPSILON * fabs(start);
    return early && (of_state || (of_parameter && line->period > 0.0)) ? PSODA_FLAW_TOO_EARLY
                                                                       : PSODA_NO_FLAW;
}

PSODA_FN psoda_flaw psoda_flaw_in_schedule(const psoda_job *job, const psoda_change *lines,
                                           unsigned count, double t0, double direction)
{
    psoda_flaw flaw = {PSODA_NO_FLAW, 0, lines == job->shared_schedule};
    double previous = -PSODA_INFINITY;
    for (; flaw.place < count; flaw.place++) {
        const psoda_change *line = &lines[flaw.place];
        if (line->kind == PSODA_NOTHING)
            continue;
        flaw.kind = psoda_flaw_in_line(job, line, direction, direction * t0, previous);
        if (flaw.kind != PSODA_NO_FLAW)
            break;
        previous = direction * line->t;
    }
    return flaw;
}

PSODA_FN psoda_flaw psoda_find_flaw(const psoda_job *job, size_t system)
{
    const unsigned count = job->time_counts ? job->time_counts[system] : job->n_times;
    psoda_flaw flaw = {PSODA_FLAW_TIME_COUNT, count, false};
    if (count < 1 || count > job->n_times)
        return flaw;
    const double t0 = *psoda_row(job->t0, system);
    const double *times = psoda_row(job->times, system);
    const double direction = times[count - 1] < t0 ? -1.0 : 1.0;
    /* What is shared is checked again only where t0 or the direction can differ. */
    const bool differs =
        system == 0 || job->t0.stride > 0 || job->times.stride > 0 || job->time_counts;
    flaw.kind = PSODA_NO_FLAW;
    if (differs)
        flaw = psoda_flaw_in_times(t0, times, count, direction);
    if (flaw.kind == PSODA_NO_FLAW && differs)
        flaw =
            psoda_flaw_in_schedule(job, job->shared_schedule, job->n_shared_changes, t0, direction);
    if (flaw.kind == PSODA_NO_FLAW && job->own_schedule)
        flaw = psoda_flaw_in_schedule(job, job->own_schedule + system * job->n_own_changes,
                                      job->n_own_changes, t0, direction);
    return flaw;
}

#endif
