/* Devices, reports, messages, progress, and solvers among threads and processes. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/models.h"
#include "tests/support/small.h"

enum { SYSTEMS = 200, CALLERS = 4, MOST_CALLS = 300, CHILD_SECONDS = 300, MESSAGE_SIZE = 1024 };

static const psoda_options defaults = {0};

START_TEST(default_device_follows_the_batch)
{
    const test_model source = model_robertson();
    const psoda_solver_options two_threads = {.threads = 2};
    test_solver solver = {.model = test_read_model(&source)};
    ck_assert_int_eq(psoda_solver_create(solver.model, &two_threads, &solver.solver, NULL),
                     PSODA_OK);
    const psoda_report *report = psoda_solver_report(solver.solver);
    ck_assert_int_eq(report->device, PSODA_DEVICE_AUTO);
    for (int call = 0; call < 4; call++) {
        const bool small = call % 2 == 0;
        test_solve(solver, sweep_robertson(small ? 2 : 2000), defaults);
        ck_assert_int_eq(report->device, small ? PSODA_DEVICE_CPU : test_device());
        ck_assert_uint_eq(report->failures, 0);
        ck_assert_str_ne(report->device_name, "");
        if (call == 0 || test_on_gpu())
            ck_assert_int_eq(strstr(report->reason, "too small") != NULL, small);
    }
    psoda_solver_free(solver.solver);
}
END_TEST

START_TEST(absent_gpu_is_an_error)
{
    const test_model source = model_robertson();
    const psoda_solver_options absent = {.device = PSODA_DEVICE_CUDA,
                                         .cuda_index = test_on_gpu() ? 1000 : 0};
    psoda_solver *solver = NULL;
    psoda_error error;
    ck_assert_int_eq(psoda_solver_create(test_read_model(&source), &absent, &solver, &error),
                     PSODA_NO_DEVICE);
    ck_assert_int_eq(error.status, PSODA_NO_DEVICE);
    ck_assert_str_ne(error.message, "");
    ck_assert_ptr_null(solver);
}
END_TEST

START_TEST(report_describes_the_last_call)
{
    const small_problem problems[] = {{RICCATI, .p = {1}, .n_times = 1, .times = {1}},
                                      {RICCATI, .p = {NAN}, .n_times = 1, .times = {1}},
                                      {RICCATI, .p = {2}, .n_times = 1, .times = {1}}};
    const test_model model = small_model(RICCATI);
    const test_solver solver =
        test_open_on(test_read_model(&model), (psoda_solver_options){.threads = 3});
    const test_result result = test_solve(solver, small_batch(problems, 3), defaults);
    const psoda_report *report = psoda_solver_report(solver.solver);
    ck_assert_int_eq(report->device, test_device());
    ck_assert(test_on_gpu() || strstr(report->device_name, "3 threads"));
    ck_assert_str_ne(report->reason, "");
    ck_assert_uint_eq(report->failures, 2);
    ck_assert_double_gt(report->seconds, 0);
    ck_assert_double_ge(report->compile_seconds, 0);

    const test_variant *variant = test_current();
    ck_assert_int_ne(report->method, PSODA_METHOD_AUTO);
    ck_assert_int_eq(result.outcomes[0].method, report->method);
    ck_assert(!result.outcomes[0].retried);
    if (variant->method != PSODA_METHOD_AUTO) {
        ck_assert_int_eq(report->method, variant->method);
        ck_assert(!result.outcomes[2].retried);
    } else if (variant->opaque) {
        ck_assert_int_eq(report->method, PSODA_METHOD_LSODA);
    }

    test_solve(solver, small_batch(problems, 1), defaults);
    ck_assert_uint_eq(psoda_solver_report(solver.solver)->failures, 0);
}
END_TEST

START_TEST(auto_retries_a_numerical_failure)
{
    const small_problem problem = {RICCATI, .p = {1}, .n_times = 2, .times = {1, 2}};
    const test_result result = small_solve(&problem, 1, defaults);
    assert_stopped("pole", &result, 0, problem.t0, problem.times);
    ck_assert(result.outcomes->retried);
}
END_TEST

START_TEST(each_ending_has_its_own_message)
{
    static const char *const words[PSODA_BAD_PIVOTS + 1] = {
        [PSODA_NOT_FINITE] = "not finite",   [PSODA_STEP_TOO_SMALL] = "step size",
        [PSODA_NO_PROGRESS] = "no progress", [PSODA_STEP_BUDGET] = "step budget",
        [PSODA_ZERO_TOLERANCE] = "atol",     [PSODA_TOO_PRECISE] = "tol"};
    char texts[COUNT(words)][MESSAGE_SIZE];
    for (size_t i = 0; i < COUNT(words); i++) {
        const psoda_outcome outcome = {
            .t_reached = 12.625, .ending = (unsigned char)i, .method = PSODA_METHOD_LSODA};
        ck_assert_ptr_eq(psoda_outcome_message(&outcome, texts[i], MESSAGE_SIZE), texts[i]);
        ck_assert_msg(!words[i] || strstr(texts[i], words[i]), "%s", texts[i]);
        ck_assert_msg(i == PSODA_NOT_FINISHED || strstr(texts[i], "12.625"), "%s", texts[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            ck_assert_str_ne(texts[i], texts[earlier]);
    }
}
END_TEST

START_TEST(message_is_cut_to_fit)
{
    const psoda_outcome outcome = {.ending = PSODA_STEP_BUDGET, .retried = 1};
    char whole[MESSAGE_SIZE], cut[MESSAGE_SIZE];
    const size_t length = strlen(psoda_outcome_message(&outcome, whole, sizeof whole));
    for (size_t size = 0; size <= length; size++) {
        memset(cut, '#', sizeof cut);
        psoda_outcome_message(&outcome, cut, size);
        ck_assert_int_eq(cut[size], '#');
        ck_assert(size == 0 || (strlen(cut) == size - 1 && strncmp(cut, whole, size - 1) == 0));
    }
    psoda_outcome_message(&(psoda_outcome){.ending = 200}, cut, sizeof cut);
    ck_assert_str_ne(cut, "");
}
END_TEST

typedef struct {
    pthread_t caller;
    size_t total, finished, cancel_after;
    int calls;
    bool consistent, cancelled;
} progress_log;

static bool log_progress(size_t finished, size_t total, void *data)
{
    progress_log *seen = data;
    seen->consistent = seen->consistent && pthread_equal(pthread_self(), seen->caller) &&
                       total == seen->total && finished >= seen->finished && finished <= total;
    seen->finished = finished;
    seen->cancelled = seen->cancelled || finished >= seen->cancel_after;
    if (++seen->calls > MOST_CALLS) { /* fail, and do not hang, if finished never gets there */
        seen->consistent = false;
        return false;
    }
    return !seen->cancelled;
}

/* The last system needs half a billion steps, so the call can only end by being cancelled. */
START_TEST(cancel_stops_a_system_midway)
{
    small_problem *problems = test_allocate(SYSTEMS, sizeof *problems);
    for (size_t i = 0; i < SYSTEMS; i++)
        problems[i] = (small_problem){OSCILLATOR, .p = {1e-3}, .y0 = {1, 0}, .n_times = 2,
                                      .times = {1, i + 1 < SYSTEMS ? 2 : 5e8}};
    const test_model model = small_model(OSCILLATOR);
    const test_solver solver =
        test_open_on(test_read_model(&model), (psoda_solver_options){.threads = _i ? 3 : 1});
    psoda_batch batch = small_batch(problems, SYSTEMS);
    const test_result result = test_give_outputs(solver, &batch);
    progress_log seen = {pthread_self(), SYSTEMS, .cancel_after = SYSTEMS / 2, .consistent = true};
    const psoda_options options = {.method = test_current()->method,
                                   .max_step = 1,
                                   .max_steps = 1000000000,
                                   .progress = log_progress,
                                   .progress_data = &seen};
    psoda_error error;
    ck_assert_int_eq(psoda_solve(solver.solver, &batch, &options, &error), PSODA_CANCELLED);
    ck_assert_int_eq(error.status, PSODA_CANCELLED);
    ck_assert(seen.consistent);
    ck_assert_uint_lt(seen.finished, SYSTEMS);
    assert_ending("cancelled", &result, SYSTEMS - 1, PSODA_NOT_FINISHED);
    ck_assert_double_nan(test_row(&result, SYSTEMS - 1, 1)[0]);
    assert_ending("before the cancel", &result, 0, PSODA_SUCCESS);

    const test_result after = test_solve(solver, small_batch(problems, SYSTEMS - 1), defaults);
    assert_exact("after a cancel", problems, &after, (test_margin){1e-4, 1e-7});
}
END_TEST

/* There are more of these endless systems than lanes or threads, so most never start. */
START_TEST(cancel_marks_systems_that_never_started)
{
    const small_problem endless = {OSCILLATOR, .p = {1e-3}, .y0 = {1, 0}, .n_times = 1,
                                   .times = {5e8}};
    const test_model model = small_model(OSCILLATOR);
    const test_solver solver = test_open(&model);
    psoda_batch batch = {
        .n_systems = 400000, .n_times = 1, .shared = small_batch(&endless, 1).per_system};
    const test_result result = test_give_outputs(solver, &batch);
    progress_log seen = {pthread_self(), batch.n_systems, .consistent = true};
    const psoda_options options = {.method = test_current()->method,
                                   .max_step = 1,
                                   .max_steps = 1000000000,
                                   .progress = log_progress,
                                   .progress_data = &seen};
    ck_assert_int_eq(psoda_solve(solver.solver, &batch, &options, NULL), PSODA_CANCELLED);
    for (size_t i = 0; i < batch.n_systems; i++) {
        assert_ending("cancelled", &result, i, PSODA_NOT_FINISHED);
        if (!isnan(test_row(&result, i, 0)[0]) || !isnan(test_row(&result, i, 0)[1]))
            ck_abort_msg("system %zu has an output that it never reached", i);
    }
}
END_TEST

START_TEST(watching_progress_changes_nothing)
{
    const test_model model = model_van_der_pol();
    const test_solver solver = test_open(&model);
    const psoda_batch batch = sweep_van_der_pol(5000);
    progress_log seen = {pthread_self(), batch.n_systems, .cancel_after = SIZE_MAX,
                         .consistent = true};
    const test_result watched = test_solve(
        solver, batch, (psoda_options){.progress = log_progress, .progress_data = &seen});
    const test_result unwatched = test_solve(solver, batch, defaults);
    ck_assert(seen.consistent);
    assert_same_results("watched", &watched, &unwatched);
}
END_TEST

typedef struct {
    const psoda_model *model;
    psoda_solver_options where;
    psoda_options options;
    psoda_batch batch;
    test_result result;
    psoda_status status;
    psoda_device used;
} whole_call;

static whole_call prepare_call(test_solver like, psoda_batch batch, psoda_device device)
{
    whole_call call = {like.model,
                       {.device = device, .threads = 2},
                       {.method = test_current()->method},
                       .batch = batch};
    call.result = test_give_outputs(like, &call.batch);
    return call;
}

/* Makes no assertion, so that any thread or child may run it. */
static void *make_call(void *data)
{
    whole_call *call = data;
    psoda_solver *solver = NULL;
    call->status = psoda_solver_create(call->model, &call->where, &solver, NULL);
    if (call->status == PSODA_OK) {
        call->status = psoda_solve(solver, &call->batch, &call->options, NULL);
        call->used = psoda_solver_report(solver)->device;
    }
    psoda_solver_free(solver);
    return NULL;
}

/* The model is fresh, so the callers also race to load its kernels. */
START_TEST(solvers_share_a_model_between_threads)
{
    const test_model model = model_van_der_pol();
    const test_solver solver = test_open(&model);
    whole_call calls[CALLERS];
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        calls[i] = prepare_call(solver, sweep_van_der_pol(SYSTEMS), test_device());
        calls[i].options.rtol = calls[i].options.atol = 1e-5 / (i + 1);
    }
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, make_call, &calls[i]), 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < CALLERS; i++) {
        ck_assert_int_eq(calls[i].status, PSODA_OK);
        const test_result alone = test_solve(solver, calls[i].batch, calls[i].options);
        assert_same_results("concurrent", &calls[i].result, &alone);
    }
}
END_TEST

/* Returns 0, or the number of the step that went wrong. CUDA does not survive fork, so there the
 * parent's solver must refuse, and a new one must take the CPU. */
static int solve_in_child(test_solver inherited, whole_call *call, const test_result *on_cpu)
{
    alarm(CHILD_SECONDS);
    const psoda_status status = psoda_solve(inherited.solver, &call->batch, &call->options, NULL);
    if (test_on_gpu() ? status == PSODA_OK
                      : status != PSODA_OK || !test_same_system(&call->result, 0, on_cpu, 0))
        return 1;
    make_call(call);
    if (call->status != PSODA_OK || call->used != PSODA_DEVICE_CPU)
        return 2;
    for (size_t i = 0; i < on_cpu->n_systems; i++)
        if (!test_same_system(&call->result, i, on_cpu, i))
            return 3;
    return 0;
}

START_TEST(child_solves_after_fork)
{
    const test_model source = model_robertson();
    psoda_model *model = test_read_model(&source);
    const test_solver solver = test_open_on(model, (psoda_solver_options){.threads = 3});
    const test_solver cpu = test_open_on(model, (psoda_solver_options){.device = PSODA_DEVICE_CPU});
    const psoda_batch batch = sweep_robertson(SYSTEMS);
    const test_result before = test_solve(solver, batch, defaults);
    const test_result on_cpu = test_solve(cpu, batch, defaults);
    whole_call call = prepare_call(solver, batch, PSODA_DEVICE_AUTO);

    const pid_t child = fork();
    if (child == 0)
        _exit(solve_in_child(solver, &call, &on_cpu));
    int status = 0;
    ck_assert_int_gt(child, 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(WIFEXITED(status), "the child died of signal %d", WTERMSIG(status));
    ck_assert_int_eq(WEXITSTATUS(status), 0);
    const test_result after = test_solve(solver, batch, defaults);
    assert_same_results("parent", &after, &before);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("solver_handles");
    if (!test_on_gpu()) /* whatever this machine has */
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    test_add(suite, default_device_follows_the_batch, AUTO_GRAPH);
    test_add(suite, absent_gpu_is_an_error, AUTO_GRAPH);
    test_add(suite, report_describes_the_last_call, EACH_FORM);
    test_add(suite, auto_retries_a_numerical_failure, AUTO_GRAPH | AUTO_OPAQUE);
    test_add(suite, each_ending_has_its_own_message, AUTO_GRAPH);
    test_add(suite, message_is_cut_to_fit, AUTO_GRAPH);
    test_add_loop(suite, cancel_stops_a_system_midway, EACH_METHOD, test_on_gpu() ? 1 : 2);
    test_add(suite, cancel_marks_systems_that_never_started, EACH_METHOD);
    test_add(suite, watching_progress_changes_nothing, EACH_METHOD);
    test_add(suite, solvers_share_a_model_between_threads, EACH_FORM);
    test_add(suite, child_solves_after_fork, LSODA_GRAPH);
    return suite;
}
