/* Per model: the loop that a CPU thread runs. */

#define PSODA_POLL_ATTEMPTS 64U

PSODA_FN bool cpu_is_cancelled(const psoda_job *job, psoda_poll *poll, void *poll_data)
{
    if (poll)
        poll(poll_data);
    return psoda_atomic_read(&job->tally->cancel) != 0;
}

PSODA_CALLED_FN void cpu_run(const psoda_job *job, double *scratch, psoda_poll *poll,
                             void *poll_data)
{
    solver_context ctx;
    PSODA_PLACE_ARRAYS(&ctx.arrays, &job->settings, scratch, NULL, 0);
    const unsigned count = systems_in_pass(job);
    /* Enough at a time that threads rarely meet at the counter, few enough to end together. */
    const unsigned grain = 1 + (unsigned)psoda_min_int((int)(count / 2048), 63);
    unsigned attempts = 0;
    bool cancelled = psoda_atomic_read(&job->tally->cancel) != 0;
    for (unsigned first; (first = psoda_atomic_add(job->next, grain)) < count;) {
        unsigned finished = 0;
        for (unsigned place = first; place < first + grain && place < count; place++) {
            const unsigned system = system_begin(&ctx, job, place);
            while (ctx.health.ending == PSODA_RUNNING && !cancelled) {
                system_attempt(&ctx, job, system, family_demand(&ctx));
                if (++attempts % PSODA_POLL_ATTEMPTS == 0)
                    cancelled = cpu_is_cancelled(job, poll, poll_data);
            }
            if (ctx.health.ending == PSODA_RUNNING)
                ctx.health.ending = PSODA_NOT_FINISHED;
            finished += system_end(&ctx, job, system);
        }
        psoda_atomic_add(&job->tally->finished, finished);
    }
}

__attribute__((visibility("default")))
const psoda_cpu_kernel PSODA_JOIN(PSODA_PREFIX, cpu) = {PSODA_NEEDS, cpu_run};
