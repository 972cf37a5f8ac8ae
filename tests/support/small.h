/* Equations of one or two states, most with closed forms. To save compiles they share two models,
 * one autonomous and one not, in which a last parameter picks the equation. With
 * PSODA_TEST_SEPARATE set, each is a model of its own. */
#ifndef PSODA_TESTS_SUPPORT_SMALL_H
#define PSODA_TESTS_SUPPORT_SMALL_H

#include "tests/support/solving.h"

enum { SMALL_STATES = 2, SMALL_PARAMS = 4, SMALL_TIMES = 64 };

/* small.c has the equations. Those of one state leave y[1] as it is. */
typedef enum {
    DECAY_CHAIN,
    OSCILLATOR,
    RICCATI,
    GOMPERTZ,
    CONVERSION,
    SATURATION,
    EQUILIBRIUM,
    FOLLOWER,
    FIRST_TIMED,
    PROTHERO_ROBINSON = FIRST_TIMED,
    FENCED,
    DRY_FRICTION,
    EXPIRING_FORCE,
    POWER_LAW,
    SQUARE_PULSE,
    SMOOTH_PULSE,
    SLOWING_OSCILLATOR,
    LOG_PARABOLA,
    SMALL_EQUATIONS
} small_equation;

typedef struct {
    small_equation equation;
    double p[SMALL_PARAMS + 1]; /* the last is filled in with the equation */
    double y0[SMALL_STATES];
    double t0;
    size_t n_times;
    double times[SMALL_TIMES];
} small_problem;

test_model small_model(small_equation equation);

/* Every input is per system. The problems have one equation and one n_times. */
psoda_batch small_batch(const small_problem *problems, size_t count);
test_result small_solve(const small_problem *problems, size_t count, psoda_options options);

void small_space_evenly(small_problem *problem, double end, size_t n_times);
void small_exact(const small_problem *problem, double t, double *y);

/* Each system succeeded, reached its last time, and agrees with the closed form. */
void assert_exact(const char *label, const small_problem *problems, const test_result *result,
                  test_margin margin);
void assert_steps_at_most(const char *label, const test_result *result, unsigned most);

#endif
