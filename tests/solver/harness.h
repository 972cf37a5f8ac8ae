/* What the white-box tests share: settings, seeded numbers, and one face for every section. */
#ifndef PSODA_TESTS_SOLVER_HARNESS_H
#define PSODA_TESTS_SOLVER_HARNESS_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "state/portable.h"
#include "state/settings.h"
#include "tests/support/main.h"

/* A test's own name for something in the open section. */
#define OWN(name) PSODA_JOIN(PSODA_PREFIX, name)
#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))

enum { MOST_STATES = 24, OUTPUTS = 16, RECORD_ROOM = 4096 };

/* From -1 to 1. */
static inline double draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) * 0x1p-52 - 1.0;
}

static inline bool same_bits(const double *a, const double *b, int count)
{
    for (int i = 0; i < count; i++)
        if (psoda_to_bits(a[i]) != psoda_to_bits(b[i]))
            return false;
    return true;
}

/* tolerances has room for n. */
static inline psoda_settings settings_for(int n, double rtol, psoda_tolerance *tolerances)
{
    psoda_settings settings = {.tolerances = tolerances,
                               .typical_rtol = rtol,
                               .min_step = PSODA_SHORTEST_STEP,
                               .max_step = INFINITY,
                               .max_steps = 1000000,
                               .max_adams_order = PSODA_MAX_ADAMS_ORDER,
                               .max_bdf_order = PSODA_MAX_BDF_ORDER,
                               .n_states = n};
    for (int i = 0; i < n; i++)
        settings.near_tolerances[i] = tolerances[i] = (psoda_tolerance){rtol, rtol / 100};
    return settings;
}

/* The chain model's user data. */
typedef struct {
    int n; /* as the last call was told */
    unsigned calls;
    unsigned first_bad, last_bad; /* the calls, counted from 1, that return status */
    int status;
} model_log;

typedef struct {
    int n;
    double damping, rate; /* the chain model's parameters */
    double rtol, end;
} chain_problem;

/* One system, with all that it reads and writes. It points into itself, so it cannot be moved. */
typedef struct {
    psoda_settings settings;
    psoda_tolerance tolerances[MOST_STATES];
    model_log log;
    double params[2], y0[MOST_STATES], times[OUTPUTS], y[OUTPUTS * MOST_STATES];
    psoda_outcome outcome;
    void *context;
} test_lane;

static inline void set_up_lane(test_lane *lane, chain_problem problem)
{
    *lane = (test_lane){.params = {problem.damping, problem.rate}, .y0 = {2.0}};
    lane->settings = settings_for(problem.n, problem.rtol, lane->tolerances);
    lane->settings.user = &lane->log;
    lane->y0[problem.n - 1] = -0.0;
    for (int k = 0; k < OUTPUTS; k++)
        lane->times[k] = problem.end * (k + 1) / OUTPUTS;
}

typedef struct test_solver test_solver;
typedef void test_script(const test_solver *solver, test_lane *lanes, int count);

/* driven.h makes one of these for a section. */
struct test_solver {
    /* Gives each lane a poisoned context, all in one tile if they fit, and runs the script. */
    void (*play)(test_lane *lanes, int count, test_script *script);
    void (*start)(test_lane *lane);
    bool (*is_running)(const test_lane *lane);
    int (*demand)(const test_lane *lane);
    void (*attempt)(test_lane *lane, int demand);
    void (*finish)(test_lane *lane);
    /* Saves the context, poisons it, and loads it again. */
    void (*reload)(test_lane *lane);
};

/* The plainest script: each lane in turn makes one attempt, until all have ended. */
static inline void take_turns(const test_solver *solver, test_lane *lanes, int count)
{
    for (int k = 0; k < count; k++)
        solver->start(&lanes[k]);
    for (bool running = true; running;) {
        running = false;
        for (int k = 0; k < count; k++) {
            if (solver->is_running(&lanes[k])) {
                solver->attempt(&lanes[k], solver->demand(&lanes[k]));
                running = true;
            }
        }
    }
    for (int k = 0; k < count; k++)
        solver->finish(&lanes[k]);
}

static inline void play_alone(const test_solver *solver, test_lane *lane, chain_problem problem,
                              test_script *script)
{
    set_up_lane(lane, problem);
    solver->play(lane, 1, script);
}

/* Both succeeded, by the same steps and with the same bits. */
static inline void assert_same_run(const test_lane *a, const test_lane *b)
{
    ck_assert_int_eq(a->outcome.ending, PSODA_SUCCESS);
    ck_assert_int_eq(b->outcome.ending, PSODA_SUCCESS);
    ck_assert_uint_eq(a->outcome.steps, b->outcome.steps);
    ck_assert_uint_eq(a->outcome.rejections, b->outcome.rejections);
    ck_assert_uint_eq(a->outcome.switches, b->outcome.switches);
    ck_assert(same_bits(a->y, b->y, COUNT(a->y)));
}

/* And by the same work. */
static inline void assert_same_work(const test_lane *a, const test_lane *b)
{
    assert_same_run(a, b);
    ck_assert_uint_eq(a->outcome.rhs_calls, b->outcome.rhs_calls);
    ck_assert_uint_eq(a->outcome.jacobians, b->outcome.jacobians);
}

/* Low and high Adams orders, switches both ways, BDF for long, and backward time. */
enum { CHAIN_STATES = 5, CHAIN_PROBLEMS = 6, SMOOTH_PROBLEM = 1, SWITCHING_PROBLEM = 3 };
static inline chain_problem chain_problem_at(int index, int n)
{
    const chain_problem problems[CHAIN_PROBLEMS] = {
        {n, 1.0, 1.0, 1e-4, 20.0},    {n, 0.0, 0.1, 1e-13, 60.0}, {n, 0.5, 0.2, 1e-9, 20.0},
        {n, 200.0, 1.0, 1e-7, 400.0}, {n, 1.0, 1e5, 1e-6, 10.0},  {n, -0.5, -1.0, 1e-8, -10.0}};
    return problems[index];
}

static inline Suite *suite_of(const char *name, TCase *tests)
{
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    return suite;
}

#endif
