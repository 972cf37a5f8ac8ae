/* Correct digits and steps on the IVP test set, beside ODEPACK's. Single runs scatter by a digit,
 * so the means decide. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/models.h"

/* One GPU thread takes up to 200 microseconds a step, which rules out RINGMOD and BEAM. */
enum { MOST_CPU_STEPS = 200000, MOST_GPU_STEPS = 20000 };

typedef struct {
    const testset_problem *problem;
    test_solver solver;
    psoda_method method;
    int n_runs;
    psoda_batch batches[TESTSET_TOLERANCES];
    psoda_status status;
    psoda_error error;
    pthread_t thread;
} problem_runs;

typedef struct {
    int runs, misses;
    double digits, log_steps; /* sums, relative to ODEPACK */
} score;

static void *solve_runs(void *data)
{
    problem_runs *runs = data;
    for (int i = 0; i < runs->n_runs && runs->status == PSODA_OK; i++) {
        const testset_run *odepack = &runs->problem->odepack[i];
        const psoda_options options = {
            .method = runs->method, .rtol = odepack->rtol, .atol = odepack->atol};
        runs->status = psoda_solve(runs->solver.solver, &runs->batches[i], &options, &runs->error);
    }
    return NULL;
}

static void prepare_runs(problem_runs *runs, const testset_problem *problem)
{
    const unsigned most_steps = test_on_gpu() ? MOST_GPU_STEPS : MOST_CPU_STEPS;
    *runs = (problem_runs){.problem = problem, .method = test_current()->method};
    while (runs->n_runs < TESTSET_TOLERANCES && problem->odepack[runs->n_runs].steps < most_steps)
        runs->n_runs++;
    if (runs->n_runs == 0)
        return;
    const test_model model = model_of_problem(problem);
    runs->solver = test_open(&model);
    for (int i = 0; i < runs->n_runs; i++) {
        runs->batches[i] = (psoda_batch){
            .n_systems = 1,
            .n_times = 1,
            .shared = {.y0 = problem->y0, .params = problem->params, .times = &problem->t_end}};
        test_give_outputs(runs->solver, &runs->batches[i]);
    }
}

static void judge_run(score *total, const testset_problem *problem, const testset_run *odepack,
                      const psoda_batch *batch)
{
    const psoda_outcome *outcome = batch->outcomes;
    const bool finished = outcome->ending == PSODA_SUCCESS;
    if (finished && strcmp(problem->name, "E5") == 0)
        return; /* rounding decides its digits */
    const double digits = testset_digits(problem, odepack, batch->y);
    if (!finished || !(digits >= fmin(odepack->fewest_digits, -log10(odepack->rtol)) - 1)) {
        char text[512];
        printf("%s at rtol %g: %.2f digits, ODEPACK %.2f; %s\n", problem->name, odepack->rtol,
               digits, odepack->digits, psoda_outcome_message(outcome, text, sizeof text));
        total->misses++;
        return;
    }
    total->runs++;
    total->digits += digits - odepack->digits;
    total->log_steps += log((double)outcome->steps / odepack->steps);
}

/* A thread for each problem lets the kernels compile side by side. */
static score score_test_set(void)
{
    problem_runs *all = test_allocate(TESTSET_PROBLEMS, sizeof *all);
    for (int i = 0; i < TESTSET_PROBLEMS; i++)
        prepare_runs(&all[i], testset[i]);
    for (int i = 0; i < TESTSET_PROBLEMS; i++)
        ck_assert_int_eq(pthread_create(&all[i].thread, NULL, solve_runs, &all[i]), 0);
    for (int i = 0; i < TESTSET_PROBLEMS; i++)
        pthread_join(all[i].thread, NULL);

    score total = {0};
    for (int i = 0; i < TESTSET_PROBLEMS; i++) {
        ck_assert_msg(all[i].status == PSODA_OK, "%s: %s", testset[i]->name, all[i].error.message);
        for (int k = 0; k < all[i].n_runs; k++)
            judge_run(&total, testset[i], &testset[i]->odepack[k], &all[i].batches[k]);
    }
    return total;
}

START_TEST(test_set_is_solved_as_well_as_by_odepack)
{
    const test_variant *variant = test_current();
    const score total = score_test_set();
    const double gain = total.digits / total.runs, ratio = exp(total.log_steps / total.runs);
    printf("%s: %d misses in %d runs; against ODEPACK %+.2f digits, %.2fx the steps\n",
           variant->name, total.misses, total.misses + total.runs, gain, ratio);
    (void)fflush(stdout);
    ck_assert_int_eq(total.misses, 0);
    ck_assert_double_ge(gain, variant->method == PSODA_METHOD_AUTO ? 0.0 : -0.2);
    if (variant->method == PSODA_METHOD_LSODA)
        ck_assert_double_le(ratio, 1.1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("accuracy");
    test_add(suite, test_set_is_solved_as_well_as_by_odepack, EACH_METHOD | LSODA_OPAQUE);
    return suite;
}
