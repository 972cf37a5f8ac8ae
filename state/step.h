/* What the driver and the families share, the same for every model. */
#ifndef PSODA_STATE_STEP_H
#define PSODA_STATE_STEP_H

#include "polysoda/outcome.h"
#include "state/portable.h"

/* Values of psoda_health.ending beyond those of psoda_ending. */
enum {
    PSODA_RUNNING = 64,
    PSODA_HANDED_ON /* needs a formula that this kernel lacks */
};

/* Failures that the method may be to blame for, one bit each. */
#define PSODA_NUMERICAL_ENDINGS                                                      \
    (1U << PSODA_NOT_FINITE | 1U << PSODA_STEP_TOO_SMALL | 1U << PSODA_NO_PROGRESS | \
     1U << PSODA_STEP_BUDGET | 1U << PSODA_BAD_PIVOTS)
#define PSODA_IS_NUMERICAL(ending) (PSODA_NUMERICAL_ENDINGS >> (ending)&1)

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
    bool for_roots;    /* interpolation may skip the states that no root reads */
} psoda_step;

typedef enum {
    PSODA_ACCEPTED,
    PSODA_INACCURATE, /* failed the error test */
    PSODA_DIVERGED,   /* the corrector did not converge */
    PSODA_TRIAL_NOT_FINITE,
    PSODA_BAD_PIVOT
} psoda_verdict;

#endif
