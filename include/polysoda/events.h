/* Schedules, roots and summaries. Valid in host and device code. */
#ifndef POLYSODA_EVENTS_H
#define POLYSODA_EVENTS_H

typedef enum {
    PSODA_NOTHING,     /* pads the end of a short row of a per-system schedule */
    PSODA_BREAKPOINT,  /* the model jumps or kinks here */
    PSODA_BOLUS,       /* y[index] += value */
    PSODA_INFUSION,    /* f[index] += value, for duration */
    PSODA_SET_STATE,   /* y[index] = value */
    PSODA_SET_PARAM,   /* p[index] = value; a run of these is a table with step interpolation */
    PSODA_LINEAR_PARAM /* the same, and then a straight line to the next such point for index */
} psoda_change_kind;

/* One line of a schedule. Lines are in order of t, the way the integration runs. An output at the
 * same time sees the state after the change. */
typedef struct {
    double t;
    int kind; /* a psoda_change_kind */
    int index;
    double value;
    double duration;
    double period;   /* if positive, it happens again this much later, */
    long long count; /* and this many times in all; 0 is without end */
} psoda_change;

typedef enum {
    PSODA_ROOT_DEFAULT, /* CHANGE if the model has on_root, else RECORD */
    PSODA_ROOT_RECORD,
    PSODA_ROOT_CHANGE, /* record it, call on_root, and go on */
    PSODA_ROOT_STOP,   /* record it, and end with PSODA_STOPPED_AT_ROOT */
    PSODA_ROOT_IGNORE
} psoda_root_action;

typedef struct {
    int action;    /* a psoda_root_action */
    int direction; /* 1: only when g rises as the integration goes on; -1: only when it falls */
    int at_start;  /* 1: also at t0, if g is already past zero in that direction */
} psoda_root_rule;

typedef struct {
    double t;
    int root;
    int direction; /* 1 if g rose, -1 if it fell */
} psoda_event;

/* Of one quantity, from t0 to the time reached. All NaN for a system that failed. */
typedef struct {
    double integral;
    double min, t_min;
    double max, t_max;
} psoda_summary;

#endif
