/* Per model: the loop of a CPU thread that runs PSODA_LANES systems in each vector.
 *
 * The thread has a bank of lanes for each formula. A system that changes formula trades places with
 * a lane of the other bank, or else waits, and its bank with it. With both banks full one of them
 * is always pure, so sweeps run full until the systems run out. */

#define PSODA_POLL_SWEEPS 32U
#define PSODA_ALL_LANES ((1U << PSODA_LANES) - 1)
/* NOLINTBEGIN(bugprone-macro-parentheses): lane is declared here */
#define PSODA_EACH_LANE(lane, bits) \
    for (unsigned left = (bits), lane; left && (lane = __builtin_ctz(left), true); left &= left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    solver_context contexts[PSODA_LANES];
    unsigned systems[PSODA_LANES];
    unsigned busy;      /* a bit for each lane that has a system */
    unsigned misplaced; /* those that need the other formula */
    bool stiff;
    double *tile;
} lane_bank;

typedef struct {
    lane_bank banks[2]; /* explicit, and Rosenbrock */
    cpu_claim claim;
    unsigned room; /* for more systems */
    bool cancelled;
} lane_thread;

/* Hiding the address keeps gcc from working it out afresh at every use. */
PSODA_FN solver_context *context_of(lane_bank *bank, unsigned lane)
{
    solver_context *ctx = &bank->contexts[lane];
    __asm__("" : "+r"(ctx));
    return ctx;
}

/* Gives a lane's context its views. */
PSODA_CALLED_FN void place_lane(lane_bank *bank, const psoda_job *job, unsigned lane)
{
    PSODA_PLACE_ARRAYS(&bank->contexts[lane].arrays, &job->settings, bank->tile, NULL, (int)lane);
}

PSODA_CALLED_FN void end_lane(lane_thread *thread, lane_bank *bank, const psoda_job *job,
                              unsigned lane)
{
    solver_context *ctx = &bank->contexts[lane];
    if (ctx->health.ending == PSODA_RUNNING)
        ctx->health.ending = PSODA_NOT_FINISHED;
    thread->claim.finished += system_end(ctx, job, bank->systems[lane]);
    bank->busy &= ~(1U << lane);
    bank->misplaced &= ~(1U << lane);
    thread->room++;
}

PSODA_FN void review_lane(lane_thread *thread, lane_bank *bank, const psoda_job *job, unsigned lane)
{
    const solver_context *ctx = context_of(bank, lane);
    if (PSODA_RARELY(ctx->health.ending != PSODA_RUNNING))
        end_lane(thread, bank, job, lane);
    else if (PSODA_RARELY(family_is_stiff(ctx) != bank->stiff))
        bank->misplaced |= 1U << lane;
}

PSODA_CALLED_FN void refill_lanes(lane_thread *thread, const psoda_job *job)
{
    while (thread->room > 0 && cpu_has_system(job, &thread->claim)) {
        lane_bank *bank = &thread->banks[thread->banks[0].busy == PSODA_ALL_LANES];
        const unsigned lane = __builtin_ctz(~bank->busy);
        place_lane(bank, job, lane);
        bank->systems[lane] = system_begin(&bank->contexts[lane], job, thread->claim.next++);
        bank->busy |= 1U << lane;
        thread->room--;
        if (thread->cancelled)
            end_lane(thread, bank, job, lane);
        else
            review_lane(thread, bank, job, lane);
    }
}

PSODA_FN void trade_values(double *one, double *other, int stride, int length)
{
    for (int i = 0; i < length; i++) {
        const double value = one[i * stride];
        one[i * stride] = other[i * stride];
        other[i * stride] = value;
    }
}

#define PSODA_TRADE(name, length) trade_values(one.name, other.name, PSODA_STRIDE(name), length);
#define PSODA_TRADE_SAVED(name, length, life) \
    PSODA_TRADE(name, (life) == PSODA_SAVED ? (length) : 0)

/* A misplaced system has just started or switched, so its matrix holds nothing yet. */
PSODA_FN void trade_contexts(solver_context *first, solver_context *second)
{
    const solver_arrays one = first->arrays;
    const solver_arrays other = second->arrays;
    PSODA_ARRAYS(PSODA_TRADE_SAVED, PSODA_STATES)
    PSODA_TRADE(f, PSODA_STATES)
    PSODA_TRADE(params, PSODA_CONSTANTS)
    const solver_context moved = *first;
    *first = *second;
    *second = moved;
    first->arrays = one;
    second->arrays = other;
}

/* Moves systems from a bank to lanes of the other that are misplaced too, or else free. */
PSODA_CALLED_FN void sort_lanes(lane_bank *from, lane_bank *to, const psoda_job *job)
{
    while (from->misplaced && (to->misplaced || to->busy != PSODA_ALL_LANES)) {
        const unsigned lane = __builtin_ctz(from->misplaced);
        const unsigned target = __builtin_ctz(to->misplaced ? to->misplaced : ~to->busy);
        if (!to->misplaced) {
            place_lane(to, job, target);
            from->busy &= ~(1U << lane);
        }
        trade_contexts(&from->contexts[lane], &to->contexts[target]);
        const unsigned system = from->systems[lane];
        from->systems[lane] = to->misplaced ? to->systems[target] : PSODA_NO_SYSTEM;
        to->systems[target] = system;
        from->misplaced &= ~(1U << lane);
        to->misplaced &= ~(1U << target);
        to->busy |= 1U << target;
    }
}

PSODA_FN void repeat_in_idle_lanes(psoda_lane_sweep *sweep)
{
    const int first = __builtin_ctz(sweep->active);
    PSODA_EACH_LANE (lane, PSODA_ALL_LANES & ~sweep->active) {
        sweep->length[lane] = sweep->length[first];
        sweep->h[lane] = sweep->h[first];
        sweep->origin[lane] = sweep->origin[first];
        sweep->elapsed[lane] = sweep->elapsed[first];
        sweep->horizon[lane] = sweep->horizon[first];
    }
}

/* One attempt for every system of a bank. */
PSODA_FN void attempt_bank(lane_thread *thread, lane_bank *bank, const psoda_job *job,
                           psoda_lane_sweep *sweep)
{
    planned_step plans[PSODA_LANES];
    sweep->active = bank->busy;
    sweep->interpolates = 0;
    sweep->fresh = true;
    PSODA_EACH_LANE (lane, bank->busy) {
        solver_context *ctx = context_of(bank, lane);
        const system_io io = io_of(ctx, job, bank->systems[lane]);
        plans[lane] = driver_plan(ctx, &io, 0);
        family_join_sweep(ctx, plans[lane].step, sweep, (int)lane);
    }
    repeat_in_idle_lanes(sweep);
    if (bank->stiff)
        PSODA_JOIN(PSODA_SWEEPS, rosenbrock)(&job->settings, bank->tile, sweep);
    else
        PSODA_JOIN(PSODA_SWEEPS, explicit)(&job->settings, bank->tile, sweep);
    family_review_sweep(sweep, bank->stiff);
    PSODA_EACH_LANE (lane, bank->busy) {
        solver_context *ctx = context_of(bank, lane);
        const system_io io = io_of(ctx, job, bank->systems[lane]);
        family_trial trial;
        const psoda_verdict verdict =
            family_leave_sweep(ctx, plans[lane].step, sweep, (int)lane, &trial);
        driver_conclude(ctx, &io, plans[lane], &trial, verdict);
        review_lane(thread, bank, job, lane);
    }
}

/* A full bank if there is a pure one; otherwise pure ones take turns. NULL if both are empty. */
PSODA_FN lane_bank *next_bank(lane_thread *thread, unsigned turn)
{
    lane_bank *first = &thread->banks[turn % 2];
    lane_bank *second = &thread->banks[1 - turn % 2];
    const unsigned ready = first->misplaced ? 0 : first->busy;
    const unsigned rival = second->misplaced ? 0 : second->busy;
    if (ready == PSODA_ALL_LANES || (ready && rival != PSODA_ALL_LANES))
        return first;
    return rival ? second : NULL;
}

PSODA_CALLED_FN void poll_lanes(lane_thread *thread, const psoda_job *job, psoda_poll *poll,
                                void *poll_data)
{
    cpu_report(job, &thread->claim);
    thread->cancelled = cpu_is_cancelled(job, poll, poll_data);
    for (int k = 0; k < 2 && thread->cancelled; k++) {
        PSODA_EACH_LANE (lane, thread->banks[k].busy)
            end_lane(thread, &thread->banks[k], job, lane);
    }
}

PSODA_CALLED_FN void cpu_run(const psoda_job *job, double *scratch, psoda_poll *poll,
                             void *poll_data)
{
    const size_t vector_bytes = PSODA_LANES * sizeof(double);
    double *tiles = scratch + (-(size_t)scratch % vector_bytes) / sizeof(double);
    /* No thread holds more than its share, so that a small batch still reaches other cores. Half a
     * vector costs little more than one lane, and less than starting threads for it. */
    const unsigned even = job->threads > 1 ? (systems_in_pass(job) - 1) / job->threads + 1 : ~0U;
    const unsigned share = even > PSODA_LANES / 2 ? even : PSODA_LANES / 2;
    lane_thread thread = {.room = share < 2 * PSODA_LANES ? share : 2 * PSODA_LANES,
                          .cancelled = psoda_atomic_read(&job->tally->cancel) != 0};
    for (int k = 0; k < 2; k++) {
        thread.banks[k].stiff = k == 1;
        thread.banks[k].tile = tiles + k * PSODA_SCRATCH_LENGTH(PSODA_STATES) * PSODA_LANES;
    }
    psoda_lane_sweep sweep = {0};
    for (unsigned sweeps = 1;; sweeps++) {
        if (thread.room > 0)
            refill_lanes(&thread, job);
        for (int k = 0; k < 2; k++)
            if (thread.banks[k].misplaced)
                sort_lanes(&thread.banks[k], &thread.banks[!k], job);
        lane_bank *bank = next_bank(&thread, sweeps / PSODA_POLL_SWEEPS);
        if (!bank)
            break;
        attempt_bank(&thread, bank, job, &sweep);
        if (sweeps % PSODA_POLL_SWEEPS == 0)
            poll_lanes(&thread, job, poll, poll_data);
    }
    cpu_report(job, &thread.claim);
}
