/* Batches in device memory, streams, and the limit on what a solver may take. */
#include <string.h>

#include "tests/support/cuda_buffers.h"
#include "tests/support/models.h"
#include "tests/support/small.h"

enum { SYSTEMS = 1000, MEBIBYTE = 1 << 20 };

static const psoda_options defaults = {0};

static psoda_status try_solve(test_solver solver, const psoda_batch *batch, psoda_error *error)
{
    const psoda_options options = {.method = test_current()->method};
    return psoda_solve(solver.solver, batch, &options, error);
}

static void check_solves_on_device(test_solver solver, const psoda_batch *on_device,
                                   const test_result *outputs, const test_result *wanted)
{
    psoda_error error;
    ck_assert_msg(try_solve(solver, on_device, &error) == PSODA_OK, "%s", error.message);
    cuda_download_result(on_device, outputs);
    assert_same_results("device memory", outputs, wanted);
}

/* Every input is per system; time runs both ways; and every tenth system fails. */
static psoda_batch mixed_batch(size_t n_systems, size_t n_times)
{
    small_problem *problems = test_allocate(n_systems, sizeof *problems);
    for (size_t i = 0; i < n_systems; i++) {
        const double sign = i % 2 ? -1 : 1;
        problems[i] =
            (small_problem){FOLLOWER, .p = {sign * test_log_uniform(2, 1e5), i % 10 ? sign : NAN},
                            .y0 = {test_uniform(1, 2), 0}, .t0 = test_uniform(-1, 1)};
        small_space_evenly(&problems[i], sign * test_uniform(2, 3), n_times);
    }
    return small_batch(problems, n_systems);
}

START_TEST(device_memory_gives_the_bits_of_host_memory)
{
    const test_model model = _i ? model_robertson() : small_model(FOLLOWER);
    const test_solver solver = test_open(&model);
    psoda_batch batch = _i ? sweep_robertson(SYSTEMS) : mixed_batch(SYSTEMS, 5);
    const test_result wanted = test_solve(solver, batch, defaults);
    const test_result outputs = test_give_outputs(solver, &batch);
    const psoda_batch on_device = cuda_upload_batch(solver, batch);
    check_solves_on_device(solver, &on_device, &outputs, &wanted);
    ck_assert_uint_eq(psoda_solver_report(solver.solver)->failures, _i ? 0 : SYSTEMS / 10);
}
END_TEST

/* y0 and the times hold the outputs' marks until a late copy on the caller's stream. */
START_TEST(solve_waits_for_the_callers_stream)
{
    const test_model model = small_model(FOLLOWER);
    const test_solver solver = test_open(&model);
    psoda_batch batch = mixed_batch(SYSTEMS, SMALL_STATES);
    const test_result wanted = test_solve(solver, batch, defaults);
    const test_result outputs = test_give_outputs(solver, &batch);
    psoda_batch on_device = cuda_upload_batch(solver, batch);

    const size_t size = sizeof(double) * SYSTEMS * SMALL_STATES;
    double *late_y0 = cuda_upload(outputs.y, size), *late_times = cuda_upload(outputs.y, size);
    on_device.stream = cuda_create_stream();
    cuda_copy_late(late_y0, on_device.per_system.y0, size, on_device.stream);
    cuda_copy_late(late_times, on_device.per_system.times, size, on_device.stream);
    on_device.per_system.y0 = late_y0;
    on_device.per_system.times = late_times;
    check_solves_on_device(solver, &on_device, &outputs, &wanted);
}
END_TEST

START_TEST(bad_times_on_the_device_are_refused)
{
    const test_model model = small_model(FOLLOWER);
    const test_solver solver = test_open(&model);
    psoda_batch batch = mixed_batch(SYSTEMS, 3);
    const test_result wanted = test_solve(solver, batch, defaults);
    const test_result outputs = test_give_outputs(solver, &batch);
    const psoda_batch on_device = cuda_upload_batch(solver, batch);

    double times[3 * SYSTEMS];
    memcpy(times, batch.per_system.times, sizeof times);
    times[3 * SYSTEMS - 2] = _i ? NAN : 100;
    psoda_batch spoilt = on_device;
    spoilt.per_system.times = cuda_upload(times, sizeof times);
    psoda_error error;
    ck_assert_int_eq(try_solve(solver, &spoilt, &error), PSODA_BAD_ARGUMENT);
    ck_assert_msg(strstr(error.message, "times"), "%s", error.message);
    cuda_download_result(&on_device, &outputs);
    ck_assert(test_untouched(&outputs));
    check_solves_on_device(solver, &on_device, &outputs, &wanted);
}
END_TEST

START_TEST(callers_context_is_restored)
{
    const test_model model = model_robertson();
    cuda_set_context(NULL);
    test_solve(test_open(&model), sweep_robertson(1), defaults);
    ck_assert_ptr_null(cuda_current_context());
}
END_TEST

/* On the CPU the limit has nothing to bound. */
START_TEST(batch_larger_than_the_limit_goes_through_in_pieces)
{
    const test_model model = small_model(FOLLOWER);
    const test_solver unlimited = test_open(&model);
    const test_solver limited =
        test_open_on(unlimited.model, (psoda_solver_options){.memory_limit = (size_t)2 * MEBIBYTE});
    const psoda_batch batch = mixed_batch(5010, SMALL_TIMES); /* 8 MB */
    const test_result wanted = test_solve(unlimited, batch, defaults);
    const test_result result = test_solve(limited, batch, defaults);
    assert_same_results("in pieces", &result, &wanted);
    ck_assert_uint_eq(psoda_solver_report(limited.solver)->failures, batch.n_systems / 10);
}
END_TEST

START_TEST(system_larger_than_the_limit_is_refused)
{
    const test_model model = model_robertson();
    const test_solver unlimited = test_open(&model);
    const test_solver limited =
        test_open_on(unlimited.model, (psoda_solver_options){.memory_limit = (size_t)2 * MEBIBYTE});
    const psoda_batch fitting = sweep_robertson(2);
    psoda_batch batch = fitting;
    batch.n_times = 200000; /* 4.8 MB of outputs for each system */
    batch.shared.times = test_even_times(0, 1, batch.n_times);
    const test_result outputs = test_give_outputs(limited, &batch);
    psoda_error error;
    ck_assert_int_eq(try_solve(limited, &batch, &error), PSODA_OUT_OF_MEMORY);
    ck_assert_msg(strstr(error.message, "memory"), "%s", error.message);
    ck_assert(test_untouched(&outputs));

    const test_result after = test_solve(limited, fitting, defaults);
    const test_result wanted = test_solve(unlimited, fitting, defaults);
    assert_same_results("after a refusal", &after, &wanted);
}
END_TEST

START_TEST(gpu_agrees_with_the_cpu_within_the_tolerances)
{
    const test_model model = model_robertson();
    const test_solver gpu = test_open(&model);
    const test_solver cpu =
        test_open_on(gpu.model, (psoda_solver_options){.device = PSODA_DEVICE_CPU});
    const psoda_batch batch = sweep_robertson(SYSTEMS);
    const test_result result = test_solve(gpu, batch, defaults);
    const test_result wanted = test_solve(cpu, batch, defaults);
    for (size_t i = 0; i < SYSTEMS; i++)
        for (size_t time = 0; time < batch.n_times; time++)
            assert_row("GPU", &result, i, time, test_row(&wanted, i, time),
                       (test_margin){5e-5, 5e-8});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("device_memory");
    test_add(suite, batch_larger_than_the_limit_goes_through_in_pieces, EACH_METHOD);
    if (!test_on_gpu())
        return suite;
    test_add_loop(suite, device_memory_gives_the_bits_of_host_memory, EACH_METHOD, 2);
    test_add(suite, solve_waits_for_the_callers_stream, LSODA_GRAPH | AUTO_GRAPH);
    test_add_loop(suite, bad_times_on_the_device_are_refused, AUTO_GRAPH, 2);
    test_add(suite, callers_context_is_restored, AUTO_GRAPH);
    test_add(suite, system_larger_than_the_limit_is_refused, LSODA_GRAPH | AUTO_GRAPH);
    test_add(suite, gpu_agrees_with_the_cpu_within_the_tolerances, LSODA_GRAPH);
    return suite;
}
