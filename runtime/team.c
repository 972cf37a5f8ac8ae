#include "runtime/team.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/atomics.h"
#include "model/error.h"

/* Starting and joining a thread takes this long, so a short job is done alone, or by a few. */
#define START_SECONDS 3e-5
#define ALONE_SECONDS 5e-5
/* The calling thread's stack is not ours to size, so it runs only kernels that need little. */
#define CALLER_STACK_BYTES ((size_t)192 << 10)
#define MODEL_STACK_BYTES ((size_t)8 << 20)
#define WAIT_NANOSECONDS 20000000L

typedef struct psoda_team psoda_team;

typedef struct {
    const psoda_team *team;
    double *scratch;
    pthread_t thread;
} worker;

struct psoda_team {
    const psoda_cpu_kernel *kernel;
    psoda_needs needs;
    const psoda_job *job;
    psoda_call *call;
    unsigned systems;
    double began;
    int wanted, started;
    worker *workers;
};

static double *allocate_scratch(const psoda_team *team)
{
    return malloc((team->needs.scratch + 1) * sizeof(double));
}

static void *work(void *data)
{
    const worker *self = data;
    self->team->kernel->run(self->team->job, self->scratch, NULL, NULL);
    return NULL;
}

/* Brings the workers up to this many, if the system allows. */
static void recruit(psoda_team *team, int count)
{
    const int wanted = team->wanted;
    pthread_attr_t attributes;
    team->wanted = 0; /* after a failure, for good */
    if (!team->workers)
        team->workers = calloc((size_t)wanted, sizeof *team->workers);
    if (!team->workers || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, MODEL_STACK_BYTES + team->needs.local * sizeof(double));
    for (; team->started < count; team->started++) {
        worker *next = &team->workers[team->started];
        next->team = team;
        next->scratch = allocate_scratch(team);
        if (!next->scratch || pthread_create(&next->thread, &attributes, work, next) != 0) {
            free(next->scratch);
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    team->wanted = team->started == count ? wanted : 0;
}

/* With T seconds of work left, k threads take k START_SECONDS + T / k. Systems that are under way
 * count as finished, so T errs low at first, and more workers follow as it rises. */
static void recruit_if_worthwhile(psoda_team *team)
{
    const double elapsed = psoda_seconds() - team->began;
    const double taken = fmax(psoda_atomic_read(team->job->next), 1);
    const double left = team->systems - taken;
    if (elapsed < ALONE_SECONDS || left <= 0)
        return;
    const double work = elapsed * (team->started + 1) * left / taken;
    const double shares = ceil(left / fmax(0.5 * team->kernel->lanes, 1));
    const double count =
        fmin(sqrt(work / START_SECONDS), fmin(team->started + shares, team->wanted));
    if ((int)count > team->started)
        recruit(team, (int)count);
}

/* The calling thread's chores, between its own steps or while it waits. */
static void supervise(void *data)
{
    psoda_team *team = data;
    psoda_tally *tally = team->job->tally;
    if (team->started < team->wanted)
        recruit_if_worthwhile(team);
    if (psoda_progress_is_due(team->call) &&
        psoda_report_progress(team->call, psoda_atomic_read(&tally->finished)))
        psoda_atomic_add(&tally->cancel, 1);
}

static void wait_for(psoda_team *team, const worker *other)
{
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += WAIT_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / 1000000000L;
        deadline.tv_nsec %= 1000000000L;
        if (pthread_timedjoin_np(other->thread, NULL, &deadline) == 0)
            return;
        supervise(team);
    }
}

psoda_status psoda_run_team(const psoda_cpu_kernel *kernel, const psoda_job *job, int threads,
                            psoda_call *call, psoda_error *error)
{
    const unsigned count = job->source.systems ? *job->source.count : job->n_systems;
    psoda_team team = {
        kernel, psoda_needs_of(call, kernel->needs), job, call, count, psoda_seconds(), 0, 0, NULL};
    team.wanted = count < (unsigned)threads ? (int)count : threads;
    bool ran = false;
    if (team.needs.local * sizeof(double) > CALLER_STACK_BYTES) {
        recruit(&team, team.wanted);
        ran = team.started > 0;
    } else {
        double *scratch = allocate_scratch(&team);
        team.wanted--;
        ran = scratch != NULL;
        if (ran)
            kernel->run(job, scratch, supervise, &team);
        free(scratch);
    }
    for (int i = 0; i < team.started; i++) {
        wait_for(&team, &team.workers[i]);
        free(team.workers[i].scratch);
    }
    free(team.workers);
    if (ran)
        return PSODA_OK;
    return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY,
                      "out of host memory for the %llu bytes that one system needs; a band or "
                      "pattern would shrink its matrix",
                      (team.needs.scratch + team.needs.local) * sizeof(double));
}
