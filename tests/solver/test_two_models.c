/* Two models fit in one translation unit, each with its own context, solver and n. */
#include "tests/solver/two_models.h"

#include "tests/solver/harness.h"

/* Solves one system from y = (1, 0, ...) to t = 1. */
static psoda_outcome run_kernel(const psoda_cpu_kernel *kernel, int n, const double *params,
                                double *y)
{
    const double y0[MOST_STATES] = {1.0};
    const double span[] = {0.0, 1.0};
    psoda_tolerance tolerances[MOST_STATES];
    psoda_outcome outcome = {0};
    psoda_tally tally = {0};
    unsigned next = 0;
    const psoda_job job = {.settings = settings_for(n, 1e-9, tolerances),
                           .n_systems = 1,
                           .n_times = 1,
                           .y0 = {y0, 0},
                           .params = {params, 0},
                           .t0 = {&span[0], 0},
                           .times = {&span[1], 0},
                           .y = y,
                           .outcomes = &outcome,
                           .tally = &tally,
                           .next = &next};
    double *scratch = calloc(kernel->needs[0].scratch + 1, sizeof *scratch);
    ck_assert_ptr_nonnull(scratch);
    kernel->run(&job, scratch, NULL, NULL);
    free(scratch);
    ck_assert_int_eq(outcome.ending, PSODA_SUCCESS);
    return outcome;
}

START_TEST(each_model_solves_its_own_equations)
{
    const double rates[] = {2.0, 1e5};
    double y[3] = {0.0, 7.0, 7.0};
    ck_assert(!run_kernel(&decay_cpu, 1, rates, y).stiff);
    ck_assert_double_eq_tol(y[0], exp(-2.0), 1e-7);
    ck_assert_double_eq(y[1], 7.0);

    ck_assert(run_kernel(&cascade_cpu, 3, rates, y).stiff);
    const double middle = 2.0 * exp(-2.0) / (1e5 - 2.0);
    ck_assert_double_eq_tol(y[1], middle, 1e-10);
    ck_assert_double_eq_tol(y[2], 1.0 - exp(-2.0) - middle, 1e-7);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("two models");
    tcase_add_test(tests, each_model_solves_its_own_equations);
    return suite_of("two models", tests);
}
