/* A bad call is refused by name, writes nothing, and leaves the solver as it was. */
#include <limits.h>
#include <string.h>

#include "tests/support/models.h"

enum { SYSTEMS = 70, STATES = 3, TIMES = 4, LAST = SYSTEMS - 1 };

typedef struct {
    test_solver solver;
    psoda_batch good;
    test_result wanted;
} bench;

static bench set_up(void)
{
    const test_model model = model_robertson();
    bench made = {.solver = test_open(&model), .good = sweep_robertson(SYSTEMS)};
    made.wanted = test_solve(made.solver, made.good, (psoda_options){0});
    return made;
}

static void assert_error(psoda_status status, const psoda_error *error, const char *name)
{
    ck_assert_msg(status == PSODA_BAD_ARGUMENT, "bad %s gave status %d", name, status);
    ck_assert_int_eq(error->status, status);
    ck_assert_msg(strstr(error->message, name), "\"%s\" does not name %s", error->message, name);
}

/* outputs are those that batch was given before it was spoilt. */
static void assert_refused(const bench *on, const psoda_batch *batch, psoda_options options,
                           const test_result *outputs, const char *name)
{
    if (options.method == PSODA_METHOD_AUTO)
        options.method = test_current()->method;
    psoda_error error = {0};
    assert_error(psoda_solve(on->solver.solver, batch, &options, &error), &error, name);
    ck_assert_int_eq(psoda_solve(on->solver.solver, batch, &options, NULL), PSODA_BAD_ARGUMENT);
    ck_assert_msg(test_untouched(outputs), "outputs were written despite \"%s\"", error.message);
    const test_result after = test_solve(on->solver, on->good, (psoda_options){0});
    assert_same_results(name, &after, &on->wanted);
}

static const struct {
    const char *name;
    psoda_options options;
} bad_options[] = {
    {"rtol", {.rtol = NAN, .atol = 1e-9}},
    {"rtol", {.rtol = -1e-6, .atol = 1e-9}},
    {"rtol", {.rtol = INFINITY}},
    {"atol", {.rtol = 1e-6, .atol = NAN}},
    {"atol", {.atol = -1e-9}},
    {"atol", {.rtol = 1e-6, .atol = INFINITY}},
    {"rtols", {.rtols = (const double[]){1e-6, 1e-6, NAN}, .atol = 1e-9}},
    {"rtols", {.rtols = (const double[]){1e-6, -1e-6, 1e-6}, .atol = 1e-9}},
    {"atols", {.rtol = 1e-6, .atols = (const double[]){1e-9, 1e-9, -1e-9}}},
    {"atols", {.rtol = 1e-6, .atols = (const double[]){INFINITY, 1e-9, 1e-9}}},
    {"tol", {.atols = (const double[]){1e-9, 0, 1e-9}}},
    {"first_step", {.first_step = NAN}},
    {"first_step", {.first_step = -1e-3}},
    {"first_step", {.first_step = INFINITY}},
    {"min_step", {.min_step = NAN}},
    {"min_step", {.min_step = -1e-3}},
    {"min_step", {.min_step = 2, .max_step = 1}},
    {"max_step", {.max_step = NAN}},
    {"max_step", {.max_step = -1}},
    {"max_adams_order", {.max_adams_order = 13}},
    {"max_adams_order", {.max_adams_order = -1}},
    {"max_bdf_order", {.max_bdf_order = 6}},
    {"max_bdf_order", {.max_bdf_order = -1}},
    {"max_steps", {.max_steps = -1}},
    {"max_steps", {.max_steps = 1000000001}},
    {"max_steps", {.max_steps = LONG_MAX}},
    {"method", {.method = (psoda_method)3}},
};

START_TEST(bad_option)
{
    const bench on = set_up();
    psoda_batch batch = on.good;
    const test_result outputs = test_give_outputs(on.solver, &batch);
    for (size_t i = 0; i < COUNT(bad_options); i++)
        assert_refused(&on, &batch, bad_options[i].options, &outputs, bad_options[i].name);
}
END_TEST

static const struct {
    const char *name;
    double t0, times[TIMES];
} bad_times[] = {
    {"times", 0, {1, 5, 2, 6}},
    {"times", 0, {-1, -2, -3, -2.5}},
    {"times", 0, {-1, 1, 2, 3}},
    {"times", 2.5, {1, 2, 3, 4}},
    {"times", 0, {0, 1, 1, 0}},
    {"times", 0, {4, 3, 2, 1}},
    {"times", 0, {1, 1.0000000000000002, 1, 2}},
    {"times", 0, {NAN, 1, 2, 3}},
    {"times", 0, {1, 2, NAN, 3}},
    {"times", 0, {1, 2, 3, NAN}},
    {"times", 0, {1, 2, 3, INFINITY}},
    {"times", 0, {-1, -2, -3, -INFINITY}},
    {"t0", NAN, {1, 2, 3, 4}},
    {"t0", -INFINITY, {1, 2, 3, 4}},
};

/* Bit 0 of _i gives t0 for each system, and bit 1 the times. Only the last row is then bad. */
START_TEST(bad_time)
{
    const bench on = set_up();
    for (size_t i = 0; i < COUNT(bad_times); i++) {
        double t0[SYSTEMS] = {[LAST] = bad_times[i].t0}, times[SYSTEMS][TIMES];
        for (size_t system = 0; system < SYSTEMS; system++)
            memcpy(times[system], system == LAST ? bad_times[i].times : (double[]){3, 4, 5, 6},
                   sizeof times[system]);
        psoda_batch batch = on.good;
        batch.shared.t0 = _i & 1 ? NULL : &t0[LAST];
        batch.per_system.t0 = _i & 1 ? t0 : NULL;
        batch.shared.times = _i & 2 ? NULL : times[LAST];
        batch.per_system.times = _i & 2 ? (const double *)times : NULL;
        const test_result outputs = test_give_outputs(on.solver, &batch);
        assert_refused(&on, &batch, (psoda_options){0}, &outputs, bad_times[i].name);
    }
}
END_TEST

/* Needs on, whole and outputs. The remaining arguments are statements that spoil batch. */
#define REFUSE(name, ...)                                                \
    do {                                                                 \
        psoda_batch batch = whole;                                       \
        __VA_ARGS__;                                                     \
        assert_refused(&on, &batch, (psoda_options){0}, &outputs, name); \
    } while (0)

START_TEST(missing_or_doubled_input)
{
    const bench on = set_up();
    psoda_batch whole = on.good;
    const test_result outputs = test_give_outputs(on.solver, &whole);
    const double *zeros = test_allocate((size_t)SYSTEMS * TIMES, sizeof(double));
    REFUSE("y0", batch.per_system.y0 = NULL);
    REFUSE("params", batch.per_system.params = NULL);
    REFUSE("times", batch.shared.times = NULL);
    REFUSE("y0", batch.shared.y0 = zeros);
    REFUSE("params", batch.shared.params = zeros);
    REFUSE("times", batch.per_system.times = zeros);
    REFUSE("t0", batch.shared.t0 = batch.per_system.t0 = zeros);
    REFUSE("y", batch.y = NULL);
    REFUSE("outcomes", batch.outcomes = NULL);
    REFUSE("memory", batch.memory = (psoda_memory)2);
    if (!test_on_gpu())
        REFUSE("memory", batch.memory = PSODA_MEMORY_DEVICE);
}
END_TEST

/* Products of some of these wrap round to small numbers. */
START_TEST(impossible_size)
{
    const bench on = set_up();
    psoda_batch whole = on.good;
    const test_result outputs = test_give_outputs(on.solver, &whole);
    REFUSE("n_times", batch.n_times = 0);
    REFUSE("n_times", batch.n_times = SIZE_MAX);
    REFUSE("n_times", batch.n_times = SIZE_MAX / sizeof(double) + 2);
    REFUSE("n_systems", batch.n_systems = SIZE_MAX);
    REFUSE("n_systems", batch.n_systems = SIZE_MAX / sizeof(psoda_outcome) + 2);
    REFUSE("n_systems", batch.n_systems = SIZE_MAX / (sizeof(double) * TIMES * STATES) + 1);
}
END_TEST

START_TEST(output_that_overlaps_an_input)
{
    const bench on = set_up();
    psoda_batch whole = on.good;
    const test_result outputs = test_give_outputs(on.solver, &whole);
    const size_t values = (size_t)SYSTEMS * TIMES * STATES;
    double *end = whole.y + values;
    REFUSE("overlap", batch.per_system.y0 = batch.y);
    REFUSE("overlap", batch.per_system.params = end - (size_t)SYSTEMS * STATES);
    REFUSE("overlap", batch.per_system.y0 = NULL, batch.shared.y0 = end - STATES);
    REFUSE("overlap", batch.outcomes = (psoda_outcome *)batch.y);
    REFUSE("overlap", batch.per_system.y0 = (const double *)batch.outcomes);

    double *joined = test_allocate(values + TIMES, sizeof(double));
    memcpy(joined, on.good.shared.times, TIMES * sizeof(double));
    whole.shared.times = joined;
    REFUSE("overlap", batch.y = joined + TIMES - 1);
    whole.y = joined + TIMES;
    ck_assert_int_eq(psoda_solve(on.solver.solver, &whole, NULL, NULL), PSODA_OK);
}
END_TEST

START_TEST(null_handle)
{
    const bench on = set_up();
    psoda_batch batch = on.good;
    const test_result outputs = test_give_outputs(on.solver, &batch);
    psoda_error error;
    psoda_solver *solver = NULL;
    assert_refused(&on, NULL, (psoda_options){0}, &outputs, "batch");
    assert_error(psoda_solve(NULL, &batch, NULL, &error), &error, "solver");
    assert_error(psoda_solver_create(NULL, NULL, &solver, &error), &error, "model");
    assert_error(psoda_solver_create(on.solver.model, NULL, NULL, &error), &error, "solver");
    ck_assert_ptr_null(solver);
    psoda_solver_free(NULL);
    psoda_model_free(NULL);
}
END_TEST

START_TEST(bad_solver_option)
{
    const struct {
        const char *name;
        psoda_solver_options options;
    } bad[] = {{"device", {.device = (psoda_device)3}},
               {"threads", {.device = PSODA_DEVICE_CPU, .threads = -1}},
               {"cuda_index", {.device = PSODA_DEVICE_CUDA, .cuda_index = -1}}};
    const test_model source = model_robertson();
    const psoda_model *model = test_read_model(&source);
    for (size_t i = 0; i < COUNT(bad); i++) {
        psoda_solver *solver = NULL;
        psoda_error error;
        assert_error(psoda_solver_create(model, &bad[i].options, &solver, &error), &error,
                     bad[i].name);
        ck_assert_ptr_null(solver);
    }
}
END_TEST

START_TEST(onestep_without_a_jacobian)
{
    const bench on = set_up();
    psoda_batch batch = on.good;
    const test_result outputs = test_give_outputs(on.solver, &batch);
    assert_refused(&on, &batch, (psoda_options){.method = PSODA_METHOD_ONESTEP}, &outputs,
                   "jacobian");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("bad_arguments");
    test_add(suite, bad_option, LSODA_GRAPH);
    test_add_loop(suite, bad_time, LSODA_GRAPH, 4);
    test_add(suite, missing_or_doubled_input, AUTO_GRAPH);
    test_add(suite, impossible_size, AUTO_GRAPH);
    test_add(suite, output_that_overlaps_an_input, AUTO_GRAPH);
    test_add(suite, null_handle, AUTO_GRAPH);
    test_add(suite, bad_solver_option, AUTO_GRAPH);
    test_add(suite, onestep_without_a_jacobian, LSODA_OPAQUE);
    return suite;
}
