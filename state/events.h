/* Per model: what schedules, roots, summaries and the steady-state test keep. */

#define PSODA_QUANTITIES(n) ((n) + PSODA_OBSERVABLES)
#define PSODA_OBSERVES (PSODA_OBSERVABLES > 0 && (PSODA_HAS(OUTPUTS) || PSODA_HAS(SUMMARIES)))
/* Only the right-hand side runs on prepared constants; the rest takes the parameters as given. */
#define PSODA_KEEPS_GIVEN (PSODA_HAS(SCHEDULE) || PSODA_ROOTS > 0 || PSODA_OBSERVES)

/* A scan samples the roots, then the summarised quantities, at this many points of an interval.
 * Two more rows hold the ends of a root's bracket. */
#define PSODA_SAMPLES 5
#define PSODA_SAMPLE_ROWS (PSODA_SAMPLES + 2)
#define PSODA_WATCHED(n) (PSODA_ROOTS + (PSODA_HAS(SUMMARIES) ? PSODA_QUANTITIES(n) : 0))
#define PSODA_ROOT_NOTES 9
#define PSODA_TOTALS 5
/* Roots within this share of a step are simultaneous. */
#define PSODA_ROOT_MARGIN 1e-12
#define PSODA_PROBE_SHARE 1e-3 /* of the interval in which a root was found; see root_findings */

/* The states that the roots read, if a graph shows that they are few. */
#ifdef PSODA_ROOT_STATES
#define PSODA_ROOTS_READ_FEW 1
#else
#define PSODA_ROOTS_READ_FEW 0
#define PSODA_ROOT_STATES 0
#endif
PSODA_TABLE int root_states[] = {PSODA_ROOT_STATES};

/* As PSODA_EACH_STATE, but over those alone if for_roots, which is a constant. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares i */
#define PSODA_EACH_WANTED(i, arrays, for_roots)                                               \
    PSODA_UNROLL_STATES                                                                       \
    for (int place = 0, i = 0;                                                                \
         place < ((for_roots) ? (int)(sizeof root_states / sizeof(int)) : PSODA_N(arrays)) && \
         (i = (for_roots) ? root_states[place] : place, true);                                \
         place++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define PSODA_IF(condition, length) ((condition) ? (length) : 0)
#define PSODA_EVENT_ARRAYS(ARRAY, n)                                                              \
    ARRAY(given, PSODA_IF(PSODA_KEEPS_GIVEN, PSODA_PARAMS), PSODA_SAVED)                          \
    ARRAY(values, PSODA_ROOTS + PSODA_IF(PSODA_OBSERVES, PSODA_OBSERVABLES), PSODA_TRANSIENT)     \
    ARRAY(clipped, PSODA_IF(PSODA_HAS(NONNEGATIVE), n), PSODA_TRANSIENT)                          \
    ARRAY(nearby, PSODA_IF(PSODA_HAS_ON_ROOT, n), PSODA_TRANSIENT) /* a state beside y */         \
    ARRAY(inflow, PSODA_IF(PSODA_HAS(SCHEDULE), n), PSODA_SAVED)   /* of the running infusions */ \
    ARRAY(ramps, PSODA_IF(PSODA_HAS(SCHEDULE), 2 * PSODA_PARAMS), PSODA_SAVED) /* value, slope */ \
    ARRAY(first_sample, PSODA_WATCHED(n), PSODA_SAVED)                                            \
    ARRAY(samples, (PSODA_SAMPLE_ROWS - 1) * PSODA_WATCHED(n), PSODA_TRANSIENT)                   \
    ARRAY(root_notes, PSODA_ROOT_NOTES *PSODA_ROOTS, PSODA_SAVED)                                 \
    ARRAY(totals, PSODA_IF(PSODA_HAS(SUMMARIES), PSODA_TOTALS *PSODA_QUANTITIES(n)), PSODA_SAVED) \
    ARRAY(anchor, PSODA_IF(PSODA_HAS(OUTPUTS), n), PSODA_SAVED) /* a state that may be steady */

/* A few roots' samples fit in shared memory beside the family's arrays. */
#define PSODA_FEW_ROOTS (PSODA_ROOTS <= 2 && !PSODA_HAS(SUMMARIES) && PSODA_STATES <= 8)
#define PSODA_HOME_given PSODA_PLAIN_HOME(PSODA_PARAMS)
#define PSODA_HOME_values PSODA_PLAIN_HOME(PSODA_ROOTS + PSODA_OBSERVABLES)
#define PSODA_HOME_clipped PSODA_HOME_y
#define PSODA_HOME_nearby PSODA_HOME_y
#define PSODA_HOME_inflow PSODA_HOME(PSODA_STRIDED)
#define PSODA_HOME_ramps PSODA_HOME(PSODA_STRIDED)
#define PSODA_HOME_first_sample PSODA_HOME_samples
#define PSODA_HOME_samples PSODA_HOME(PSODA_FEW_ROOTS ? PSODA_SHARED : PSODA_STRIDED)
#define PSODA_HOME_root_notes PSODA_HOME(PSODA_STRIDED)
#define PSODA_HOME_totals PSODA_HOME(PSODA_STRIDED)
#define PSODA_HOME_anchor PSODA_HOME(PSODA_STRIDED)

/* Only lines from oldest up to over may still be at work; lines from next on have not begun. */
typedef struct {
    unsigned oldest, over, next;
} schedule_cursor;

typedef struct {
#if PSODA_HAS(SCHEDULE)
    double next_change; /* the time of the next scheduled stop, or infinity */
    double done_until;  /* everything scheduled up to this time has happened */
    double ramp_origin; /* the time at which the ramps have their stored values */
    schedule_cursor shared, own;
    int infusing, ramping;
#endif
#if PSODA_SCANS
    double reach;            /* the length of the scan's next interval; 0 before the first */
    unsigned count;          /* of roots found */
    unsigned count_reviewed; /* at the last review of the system's health */
#endif
#if PSODA_HAS(OUTPUTS)
    double anchor_time;
#endif
#if !PSODA_SMOOTH
    double slide_mark; /* the time of the last review for sliding */
#endif
    int unused; /* C has no empty structs */
} event_state;

/* What the roots reached at one time ask for. */
typedef struct {
    int fired[PSODA_ROOTS + 1]; /* 1 for each root whose action is to change the system */
    bool changes, stops;
    bool smooth;  /* g passed through zero, and did not jump over it */
    double probe; /* a short time on g's own scale; 0 if a change brought the roots about */
} root_findings;
