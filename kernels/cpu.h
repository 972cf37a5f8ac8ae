/* Per model: the loop that a CPU thread runs. */

#define PSODA_POLL_ATTEMPTS 64U

PSODA_FN bool cpu_is_cancelled(const psoda_job *job, psoda_poll *poll, void *poll_data)
{
    if (poll)
        poll(poll_data);
    return psoda_atomic_read(&job->tally->cancel) != 0;
}

/* The places in the pass that one thread has claimed and not yet begun. */
typedef struct {
    unsigned next, end;
    unsigned finished; /* systems not yet added to the tally */
} cpu_claim;

PSODA_FN void cpu_report(const psoda_job *job, cpu_claim *claim)
{
    if (claim->finished > 0)
        psoda_atomic_add(&job->tally->finished, claim->finished);
    claim->finished = 0;
}

/* Whether there is a system at claim->next. */
PSODA_FN bool cpu_has_system(const psoda_job *job, cpu_claim *claim)
{
    const unsigned count = systems_in_pass(job);
    if (claim->next == claim->end && claim->end < count) {
        /* Enough at a time that threads rarely meet at the counter, few enough to end together. */
        const unsigned grain = 1 + (unsigned)psoda_min_int((int)(count / 2048), 63);
        cpu_report(job, claim);
        claim->next = psoda_atomic_add(job->next, grain);
        claim->end = claim->next + grain;
    }
    return claim->next < count;
}

#if PSODA_IN_LANES
#include "kernels/cpu_lanes.h"
#else
PSODA_CALLED_FN void cpu_run(const psoda_job *job, double *scratch, psoda_poll *poll,
                             void *poll_data)
{
    solver_context ctx = {0};
    PSODA_PLACE_ARRAYS(&ctx.arrays, &job->settings, scratch, NULL, 0);
    cpu_claim claim = {0, 0, 0};
    unsigned attempts = 0;
    bool cancelled = psoda_atomic_read(&job->tally->cancel) != 0;
    while (cpu_has_system(job, &claim)) {
        const unsigned system = system_begin(&ctx, job, claim.next++);
        while (ctx.health.ending == PSODA_RUNNING && !cancelled) {
            system_attempt(&ctx, job, system, family_demand(&ctx));
            if (++attempts % PSODA_POLL_ATTEMPTS == 0)
                cancelled = cpu_is_cancelled(job, poll, poll_data);
        }
        if (ctx.health.ending == PSODA_RUNNING)
            ctx.health.ending = PSODA_NOT_FINISHED;
        claim.finished += system_end(&ctx, job, system);
    }
    cpu_report(job, &claim);
}
#endif

__attribute__((visibility("default"))) const psoda_cpu_kernel PSODA_JOIN(PSODA_PREFIX, cpu) = {
    /* NOLINTNEXTLINE(bugprone-branch-clone): some builds have one lane */
    PSODA_NEEDS, cpu_run, PSODA_IN_LANES ? PSODA_LANES : 1};
