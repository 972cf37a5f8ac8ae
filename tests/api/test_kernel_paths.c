/* A short walk through each kind of kernel, for compute-sanitizer and its kin:
 *
 *   PSODA_TEST_DEVICE=cuda compute-sanitizer --error-exitcode 1 build/tests/test_kernel_paths
 *
 * On a GPU it takes each storage mode in turn, unless PSODA_TEST_STORAGE names one. */
#include <string.h>

#include "tests/support/cuda_buffers.h"
#include "tests/support/events.h"
#include "tests/support/models.h"

enum { SYSTEMS = 37, OUTPUTS = 50, FAILING = 5, MORE_THAN_THE_LANES = 300007 };

static const psoda_options loose = {.rtol = 1e-3, .atol = 1e-7};

static size_t storage_modes(void)
{
    return test_on_gpu() && test_storage() == PSODA_STORAGE_DEFAULT ? 3 : 1;
}

static test_solver open_in_mode(test_model model, int mode)
{
    if (storage_modes() > 1)
        model.options.storage = (psoda_storage)(PSODA_STORAGE_AUTO + mode);
    return test_open(&model);
}

/* Exact allocations on the device let the sanitizer see any access past their ends. */
static test_result solve_in_place(test_solver solver, psoda_batch batch, psoda_options options)
{
    if (!test_on_gpu())
        return test_solve(solver, batch, options);
    const test_result result = test_give_outputs(solver, &batch);
    const psoda_batch on_device = cuda_upload_batch(solver, batch);
    options.method = test_current()->method;
    psoda_error error;
    ck_assert_msg(psoda_solve(solver.solver, &on_device, &options, &error) == PSODA_OK, "%s",
                  error.message);
    cuda_download_result(&on_device, &result);
    return result;
}

/* A partial warp, many outputs, per-system start times, stiff steps, and one system that fails. */
static void walk(test_solver solver, psoda_batch batch, double end)
{
    const size_t n = (size_t)psoda_model_describe(solver.model)->n_states;
    double *y0 = test_allocate(SYSTEMS * n, sizeof(double));
    memcpy(y0, batch.per_system.y0, SYSTEMS * n * sizeof(double));
    y0[FAILING * n] = NAN;
    batch.per_system.y0 = y0;
    batch.per_system.t0 = test_allocate(SYSTEMS, sizeof(double));
    batch.n_times = OUTPUTS;
    batch.shared.times = test_even_times(0, end, OUTPUTS);

    const test_result result = solve_in_place(solver, batch, loose);
    unsigned jacobians = 0;
    for (size_t i = 0; i < SYSTEMS; i++) {
        assert_ending("walk", &result, i, i == FAILING ? PSODA_NOT_FINITE : PSODA_SUCCESS);
        jacobians += result.outcomes[i].jacobians;
    }
    ck_assert_uint_gt(jacobians, 0);

    psoda_options cut_short = loose;
    cut_short.max_steps = 1;
    const test_result stopped = test_solve(solver, batch, cut_short);
    for (size_t i = 0; i < SYSTEMS; i++)
        assert_stopped("one step", &stopped, i, 0, batch.shared.times);
}

/* Sparse through the graph, and dense when opaque. */
START_TEST(small_model_unrolled)
{
    walk(open_in_mode(model_robertson(), _i), sweep_robertson(SYSTEMS), 10);
}
END_TEST

/* Banded when opaque. Its tolerances are too many for the kernel's arguments. */
START_TEST(large_model_rolled)
{
    walk(open_in_mode(model_heat(), _i), sweep_heat(SYSTEMS), 0.5);
}
END_TEST

START_TEST(lanes_refill)
{
    const testset_problem *problem = testset_find("ROBER");
    const size_t n_systems = test_on_gpu() ? MORE_THAN_THE_LANES : 1000;
    double *times = test_allocate(n_systems, sizeof(double));
    for (size_t i = 0; i < n_systems; i++)
        times[i] = i % 7 ? 0 : 1e-4;
    const psoda_batch batch = {.n_systems = n_systems,
                               .n_times = 1,
                               .shared = {.y0 = problem->y0, .params = problem->params},
                               .per_system = {.times = times}};
    const test_result result = solve_in_place(open_in_mode(model_robertson(), _i), batch, loose);
    for (size_t i = 0; i < n_systems; i++) {
        assert_ending("refill", &result, i, PSODA_SUCCESS);
        if (!test_same_system(&result, i, &result, i % 7))
            ck_abort_msg("system %zu differs from its twin", i);
    }
}
END_TEST

/* Doses fill y[0], a root halves it, and y[1] is as stiff as p[0] makes it. */
static const test_model eventful = {
    .rhs = RHS("f[0] = p[1] - y[0] + (t > 0.5 ? 1 : 0); f[1] = p[0]*(y[0] - y[1]);\n")
        ROOTS("g[0] = y[0] - 4; g[1] = sin(9*t);\n") ON_ROOT("if (fired[0]) y[0] /= 2;\n")
            OBSERVE("values[0] = y[0] + y[1];\n"),
    .options = {.n_states = 2, .n_params = 2, .n_roots = 2, .n_observables = 1}};

static psoda_batch eventful_batch(size_t first, size_t count)
{
    static const int quantities[] = {2, 0};
    static const double y0[] = {0, 0};
    static const psoda_change table[] = {{0, PSODA_LINEAR_PARAM, 1, .value = 0},
                                         {3, PSODA_LINEAR_PARAM, 1, .value = 3}};
    double *params = test_allocate(2 * count, sizeof(double));
    psoda_change *lines = test_allocate(2 * count, sizeof(psoda_change));
    unsigned *time_counts = test_allocate(count, sizeof(unsigned));
    for (size_t k = 0, i = first; k < count; k++, i++) {
        params[2 * k] = i == FAILING ? NAN : pow(10, (double)(i % 8));
        lines[2 * k] = (psoda_change){0, PSODA_BOLUS, 0, 1, .period = 0.3 + 0.01 * (double)i};
        if (i % 2)
            lines[2 * k + 1] = (psoda_change){1, PSODA_INFUSION, 0, 2, .duration = 1};
        time_counts[k] = OUTPUTS - i % 3;
    }
    psoda_batch batch = {
        .n_systems = count,
        .n_times = OUTPUTS,
        .shared = {y0, .times = test_even_times(0, 4, OUTPUTS), .schedule = table, .n_changes = 2},
        .per_system = {.params = params, .schedule = lines, .n_changes = 2},
        .time_counts = time_counts,
        .columns = quantities,
        .n_columns = 2,
        .final_y = test_allocate(2 * count, sizeof(double)),
        .summarised = quantities,
        .n_summarised = 2,
        .summaries = test_allocate(2 * count, sizeof(psoda_summary))};
    give_event_buffers(&batch, 2, 3);
    return batch;
}

/* Every feature at once, with full event buffers. A system alone has the bits that it has among
 * neighbours which are handed on, restart and fail at other times. */
START_TEST(schedules_roots_and_summaries)
{
    const test_solver solver = open_in_mode(eventful, _i);
    psoda_options options = loose;
    options.root_rules = (psoda_root_rule[]){{.direction = 1}, {.action = PSODA_ROOT_RECORD}};
    options.nonnegative = (int[]){0, 1};
    options.n_nonnegative = 2;
    options.steady_time = 100;
    const psoda_batch batch = eventful_batch(0, SYSTEMS);
    const test_result together = test_solve(solver, batch, options);
    for (size_t i = 0; i < SYSTEMS; i++)
        assert_ending("events", &together, i, i == FAILING ? PSODA_NOT_FINITE : PSODA_SUCCESS);
    for (size_t i = 0; i < SYSTEMS; i += 7) {
        const psoda_batch one = eventful_batch(i, 1);
        const test_result alone = test_solve(solver, one, options);
        ck_assert(test_same_system(&alone, 0, &together, i));
        ck_assert(*one.event_counts == batch.event_counts[i] && *one.event_counts > 10);
        ck_assert_mem_eq(one.summaries, batch.summaries + 2 * i, 2 * sizeof(psoda_summary));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("kernel_paths");
    test_add_loop(suite, small_model_unrolled, EACH_METHOD | LSODA_OPAQUE | LSODA_SUPPLIED,
                  storage_modes());
    test_add_loop(suite, large_model_rolled, LSODA_GRAPH | LSODA_OPAQUE | ONESTEP_GRAPH,
                  storage_modes());
    test_add_loop(suite, lanes_refill, LSODA_GRAPH | ONESTEP_GRAPH, storage_modes());
    test_add_loop(suite, schedules_roots_and_summaries, EVENT_VARIANTS, storage_modes());
    return suite;
}
