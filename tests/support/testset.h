/* Thirteen problems with published solutions, and what ODEPACK's LSODA achieves on them. */
#ifndef PSODA_TESTS_SUPPORT_TESTSET_H
#define PSODA_TESTS_SUPPORT_TESTSET_H

enum { TESTSET_PROBLEMS = 13, TESTSET_TOLERANCES = 4 };

/* ODEPACK's LSODA, as SciPy ships it, with dense difference Jacobians. */
typedef struct {
    double rtol, atol;
    unsigned steps, rhs_calls, jacobians;
    double digits;
    double fewest_digits, most_digits; /* the scatter over perturbed runs */
} testset_run;

/* Every problem starts at t = 0. */
typedef struct {
    const char *name;
    const char *source; /* defines rhs */
    int n_states, n_params;
    const double *params, *y0;
    double t_end;
    const double *reference; /* y(t_end) */
    testset_run odepack[TESTSET_TOLERANCES];
} testset_problem;

extern const testset_problem *const testset[TESTSET_PROBLEMS];

/* NULL if there is none of that name. */
const testset_problem *testset_find(const char *name);

/* The correct digits of y, in the test set's mixed measure; NaN if y has one. */
double testset_digits(const testset_problem *problem, const testset_run *run, const double *y);

#endif
