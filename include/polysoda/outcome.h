/* How one system's integration ended. Valid in host and device code. */
#ifndef POLYSODA_OUTCOME_H
#define POLYSODA_OUTCOME_H

typedef enum {
    PSODA_METHOD_AUTO,   /* picks a family from the model and the tolerances */
    PSODA_METHOD_LSODA,  /* Adams 1-12 and BDF 1-5 */
    PSODA_METHOD_ONESTEP /* explicit Runge-Kutta and Rosenbrock */
} psoda_method;

/* Zero is not success, so that an outcome which nothing wrote never reads as one. */
typedef enum {
    PSODA_NOT_FINISHED,    /* the call was cancelled first */
    PSODA_SUCCESS,         /* every output is finite and passed the error test */
    PSODA_NOT_FINITE,      /* NaN or infinity in y0, or from the model at every step size */
    PSODA_STEP_TOO_SMALL,  /* the step size fell below min_step or the rounding of t */
    PSODA_NO_PROGRESS,     /* far too slow to reach the horizon, and not speeding up */
    PSODA_STEP_BUDGET,     /* max_steps steps were not enough */
    PSODA_ZERO_TOLERANCE,  /* atol is zero for a state that is zero */
    PSODA_TOO_PRECISE,     /* the tolerances ask for more digits than a double has */
    PSODA_MODEL_FAILED,    /* the model reported an error that no shorter step mends */
    PSODA_BAD_PIVOTS,      /* the sparse pivot order failed and no pivoting kernel could run */
    PSODA_CHATTERING,      /* events come ever faster, or without end */
    PSODA_NEGATIVE_STATE,  /* the model drives a non-negative state below zero */
    PSODA_STOPPED_AT_ROOT, /* as asked; later outputs are NaN */
    PSODA_STEADY,          /* likewise */
    PSODA_PAUSED,          /* a cell that a later call can resume */
    PSODA_BAD_CELL         /* a cell's own times are not finite, or its size is out of range */
} psoda_ending;

/* Whether an ending is a success or a stop that the caller asked for. */
#define PSODA_ENDED_WELL(ending) \
    ((ending) == PSODA_SUCCESS || (ending) == PSODA_STOPPED_AT_ROOT || (ending) == PSODA_STEADY)

typedef struct {
    double t_reached;
    unsigned steps;      /* accepted */
    unsigned rejections; /* attempts that were not */
    unsigned rhs_calls;  /* including those spent on difference Jacobians */
    unsigned jacobians;
    unsigned switches;     /* between non-stiff and stiff formulas, in either direction */
    unsigned char ending;  /* a psoda_ending */
    unsigned char method;  /* the psoda_method that gave this result; never AUTO */
    unsigned char stiff;   /* 1 if it ended on a stiff formula */
    unsigned char retried; /* 1 if a first attempt failed and the system was run again */
} psoda_outcome;

/* Carries a cell's formula and step size from one call to the next. All zero is no hint. */
typedef struct {
    float step;              /* negative for the stiff formula */
    unsigned short marks[2]; /* of the state and parameters that the step suited */
} psoda_hint;

#endif
