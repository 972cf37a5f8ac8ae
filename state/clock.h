/* The driver's part of the context, which is the same for every model and family. */
#ifndef PSODA_STATE_CLOCK_H
#define PSODA_STATE_CLOCK_H

#include "state/portable.h"

/* Values of psoda_health.ending beyond those of psoda_ending. */
enum {
    PSODA_RUNNING = 64,
    PSODA_HANDED_ON /* needs a formula that this kernel lacks */
};

/* Every time here runs forwards: in a backward integration it is minus the model's time.
 * Now is origin + elapsed. The origin catches up now and then, so that steps keep their digits
 * however large t is. */
typedef struct {
    double origin;
    double elapsed;
    double to_output; /* from the origin to the next output time */
    double to_stop;   /* from the origin to the time that no step may pass */
    double horizon;
    double h;     /* the step that the family proposes */
    double h_cap; /* max_step, or the local output spacing */
    unsigned next_output;
    int backward;
} psoda_clock;

typedef struct {
    unsigned steps, rejections, rhs_calls, jacobians, switches;
} psoda_counts;

/* What tells a system that is working hard from one that will never finish. */
typedef struct {
    double pace_mark; /* the time at which the current window of steps began */
    float pace;       /* the share of the remaining span that the window before covered */
    int ending;
    int failures;       /* rejections since the last accepted step */
    int lost_reviews;   /* in a row, with h below the rounding of t */
    int bad_pivots;     /* factorisations that the fixed pivot order spoiled */
    int saw_not_finite; /* since the last review */
} psoda_health;

/* What is already known when a family starts. */
typedef struct {
    double h;  /* a step length that suited the system; 0 to have one estimated */
    int stiff; /* 1 to start with the stiff formula */
} psoda_start;

/* One attempt, as the driver sets it for a family. */
typedef struct {
    double length;     /* positive; at most clock.h */
    double h;          /* negative in a backward integration */
    bool has_output;   /* the step reaches an output time that is not the last */
    bool interpolates; /* and goes past it */
    int demand;        /* the largest family_demand among the lanes that attempt together */
} psoda_step;

typedef enum {
    PSODA_ACCEPTED,
    PSODA_INACCURATE, /* failed the error test */
    PSODA_DIVERGED,   /* the corrector did not converge */
    PSODA_TRIAL_NOT_FINITE,
    PSODA_BAD_PIVOT
} psoda_verdict;

/* Converts either way between the model's time and the clock's. */
PSODA_FN double psoda_oriented(const psoda_clock *clock, double t)
{
    return clock->backward ? -t : t;
}

/* The model's time at offset (>= 0) from now. Rounding never carries it past the horizon. */
PSODA_FN double psoda_time_at(const psoda_clock *clock, double offset)
{
    const double t = clock->origin + (clock->elapsed + offset);
    return psoda_oriented(clock, psoda_min(t, clock->horizon));
}

PSODA_FN double psoda_time_left(const psoda_clock *clock)
{
    return (clock->horizon - clock->origin) - clock->elapsed;
}

#endif
