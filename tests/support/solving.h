/* Solves in the running test's variant, and judges the results. */
#ifndef PSODA_TESTS_SUPPORT_SOLVING_H
#define PSODA_TESTS_SUPPORT_SOLVING_H

#include "tests/support/harness.h"

typedef struct {
    const char *rhs;
    const char *jacobian;        /* for the supplied variants */
    psoda_model_options options; /* the variant sets opaque; a graph gets no band or pattern */
} test_model;

typedef struct {
    psoda_model *model;
    psoda_solver *solver;
} test_solver;

typedef struct {
    size_t n_systems, n_times, n_states;
    double *y;
    psoda_outcome *outcomes;
} test_result;

/* A value is right within absolute + relative |wanted|. */
typedef struct {
    double relative, absolute;
} test_margin;

psoda_model *test_read_model(const test_model *model);
/* The device is the run's own unless options names one. */
test_solver test_open_on(psoda_model *model, psoda_solver_options options);
test_solver test_open(const test_model *model);

/* Points the batch at outputs whose every byte is marked, so that any write shows. */
test_result test_give_outputs(test_solver solver, psoda_batch *batch);
bool test_untouched(const test_result *result);

/* Gives the batch outputs, sets the variant's method, and requires PSODA_OK. */
test_result test_solve(test_solver solver, psoda_batch batch, psoda_options options);

const double *test_row(const test_result *result, size_t system, size_t time);

/* count times that divide the span from start to end evenly; start is not one of them. */
double *test_even_times(double start, double end, size_t count);

/* These name the system in their message, after label. */
void assert_ending(const char *label, const test_result *result, size_t system,
                   psoda_ending ending);
void assert_row(const char *label, const test_result *result, size_t system, size_t time,
                const double *wanted, test_margin margin);
/* A failure, with finite outputs up to t_reached and NaN beyond it. */
void assert_stopped(const char *label, const test_result *result, size_t system, double t0,
                    const double *times);
/* The system's message contains words. */
void assert_says(const test_result *result, size_t system, const char *words);

/* Outputs and outcomes have the same bits. */
bool test_same_system(const test_result *a, size_t in_a, const test_result *b, size_t in_b);
void assert_same_results(const char *label, const test_result *a, const test_result *b);

#endif
