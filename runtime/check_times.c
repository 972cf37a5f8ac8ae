/* Puts into words what is wrong with a system's times or schedule. */
#include "runtime/checks.h"

#include <stdio.h>

#include "kernels/times.h"

bool psoda_times_differ(const psoda_call *call)
{
    const psoda_job *job = &call->job;
    return job->t0.stride > 0 || job->times.stride > 0 || job->time_counts || job->own_schedule;
}

static psoda_status refuse_times(psoda_flaw flaw, double t0, const double *times, const char *whose,
                                 psoda_error *error)
{
    const unsigned k = flaw.place;
    if (flaw.kind == PSODA_FLAW_TIME_COUNT)
        return PSODA_REFUSE("time_counts%s is %u; it must be from 1 to n_times", whose, k);
    if (!isfinite(t0))
        return PSODA_REFUSE("t0%s is %g; it must be finite", whose, t0);
    if (flaw.kind == PSODA_FLAW_TIME_NOT_FINITE)
        return PSODA_REFUSE("times[%u]%s is %g; times must be a finite distance from t0", k, whose,
                            times[k]);
    return PSODA_REFUSE("times[%u]%s is %.17g, out of order after %s%.17g; times must run one way "
                        "from t0, so sort them",
                        k, whose, times[k], k > 0 ? "" : "t0 = ", k > 0 ? times[k - 1] : t0);
}

static const char *const line_flaws[] = {
    [PSODA_FLAW_KIND] = "has a kind that is no psoda_change_kind",
    [PSODA_FLAW_NOT_FINITE] = "has a time or value that is not finite",
    [PSODA_FLAW_ORDER] = "is out of order; sort the lines the way the integration runs",
    [PSODA_FLAW_INDEX] = "has an index that is no state or parameter of the model",
    [PSODA_FLAW_DURATION] =
        "has a wrong duration; an infusion needs a positive one, and nothing else has any",
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one message */
    [PSODA_FLAW_REPEAT] = "has a wrong period or count; a count needs a positive, finite period, "
                          "and the points of a linear table cannot repeat",
    [PSODA_FLAW_TOO_EARLY] =
        "comes before t0, where it would be lost; start earlier, or put its effect in y0 or params",
};

psoda_status psoda_check_system(const psoda_call *call, const psoda_job *job, size_t system,
                                size_t number, psoda_error *error)
{
    const psoda_flaw flaw = psoda_find_flaw(job, system);
    if (flaw.kind == PSODA_NO_FLAW)
        return PSODA_OK;
    char whose[48] = "";
    if (psoda_times_differ(call))
        (void)snprintf(whose, sizeof whose, " of system %zu", number);
    if (flaw.kind < PSODA_FLAW_KIND)
        return refuse_times(flaw, *psoda_row(job->t0, system), psoda_row(job->times, system), whose,
                            error);
    const psoda_change *lines =
        flaw.shared ? job->shared_schedule : job->own_schedule + system * job->n_own_changes;
    return PSODA_REFUSE("line %u of the %sschedule%s, at t = %g, %s", flaw.place,
                        /* The flaw was found there. */
                        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference) */
                        flaw.shared ? "shared " : "", whose, lines[flaw.place].t,
                        line_flaws[flaw.kind]);
}

psoda_status psoda_check_host_times(const psoda_call *call, psoda_error *error)
{
    const bool differ = psoda_times_differ(call);
    if (differ && call->batch->memory == PSODA_MEMORY_DEVICE)
        return PSODA_OK;
    for (size_t system = 0; system < (differ ? call->batch->n_systems : 1); system++)
        if (psoda_check_system(call, &call->job, system, system, error) != PSODA_OK)
            return PSODA_BAD_ARGUMENT;
    return PSODA_OK;
}
