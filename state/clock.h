/* Per model: where a system is in time. */

/* Every time here runs forwards: in a backward integration it is minus the model's time.
 * Now is origin + elapsed. The origin catches up now and then, so that steps keep their digits
 * however large t is. */
typedef struct {
    double origin;
    double elapsed;
    double to_output; /* from the origin to the next output time or scheduled stop */
    double to_stop;   /* from the origin to the time that no step may pass */
    double horizon;
    double h;     /* the step that the family proposes */
    double h_cap; /* max_step, or the local output spacing */
#if PSODA_HAS(SCHEDULE)
    /* The model's time stays between these, a few ulps inside the stops on either side, so that
     * it never sees the far side of a jump. */
    double earliest, latest;
#endif
    unsigned next_output;
    int backward;
} psoda_clock;

/* Converts either way between the model's time and the clock's. */
PSODA_FN double psoda_oriented(const psoda_clock *clock, double t)
{
    return clock->backward ? -t : t;
}

/* The model's time at the clock's time t. Rounding never carries it past the horizon. */
PSODA_FN double psoda_model_time(const psoda_clock *clock, double t)
{
#if PSODA_HAS(SCHEDULE)
    return psoda_oriented(clock, psoda_min(psoda_max(t, clock->earliest), clock->latest));
#else
    return psoda_oriented(clock, psoda_min(t, clock->horizon));
#endif
}

/* The same at offset (>= 0) from now. */
PSODA_FN double psoda_time_at(const psoda_clock *clock, double offset)
{
    return psoda_model_time(clock, clock->origin + (clock->elapsed + offset));
}

PSODA_FN double psoda_time_left(const psoda_clock *clock)
{
    return (clock->horizon - clock->origin) - clock->elapsed;
}

/* Moves the origin up to now; elapsed keeps what rounding drops. */
PSODA_FN void move_origin(psoda_clock *clock)
{
    const double now = clock->origin + clock->elapsed;
    const double moved = now - clock->origin;
    clock->elapsed = (clock->origin - (now - moved)) + (clock->elapsed - moved);
    clock->origin = now;
}
