/* CPU kernels with vector lanes, against the same kernels built without. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/lanes.h"
#include "state/key.h"
#include "tests/support/models.h"

enum { SYSTEMS = 53, MANY_TIMES = 40, NATIVE = 0 };

static const psoda_options loose = {.rtol = 1e-4, .atol = 1e-7};
static const psoda_options tight = {.rtol = 1e-7, .atol = 1e-10};

/* Kernels are compiled when first run, so the flag has to stand until then. */
static test_solver open_with_lanes(const test_model *model, int lanes)
{
    char flag[32] = "";
    if (lanes != NATIVE)
        (void)snprintf(flag, sizeof flag, "-DPSODA_LANES=%d", lanes);
    ck_assert_int_eq(setenv("POLYSODA_CFLAGS", flag, 1), 0);
    psoda_model *read = test_read_model(model);
    ck_assert(psoda_suits_lanes(psoda_model_describe(read), PSODA_KEY_ONESTEP));
    return test_open_on(read, (psoda_solver_options){.threads = 1});
}

static test_result solve_with_lanes(const test_model *model, int lanes, psoda_batch batch,
                                    psoda_options options)
{
    return test_solve(open_with_lanes(model, lanes), batch, options);
}

static test_result check_against_scalar(const test_model *model, int lanes, psoda_batch batch,
                                        psoda_options options)
{
    const test_result scalar = solve_with_lanes(model, 1, batch, options);
    const test_result wide = solve_with_lanes(model, lanes, batch, options);
    assert_same_results("lanes", &wide, &scalar);
    return wide;
}

/* Two lanes use no instruction of their own, so they run on any processor. */
START_TEST(both_formulas_at_each_width)
{
    const int widths[] = {NATIVE, 2, 4};
    const test_model model = model_van_der_pol();
    psoda_batch batch = sweep_van_der_pol(SYSTEMS);
    batch.shared.times = test_even_times(0, 100, 3);
    const test_result result = check_against_scalar(&model, widths[_i], batch, loose);
    size_t stayed = 0;
    size_t went_back = 0;
    for (size_t i = 0; i < SYSTEMS; i++) {
        assert_ending("sweep", &result, i, PSODA_SUCCESS);
        stayed += result.outcomes[i].switches == 0;
        went_back += result.outcomes[i].switches > 1;
    }
    ck_assert(stayed > 0 && went_back > 0);
}
END_TEST

START_TEST(with_interpolated_outputs)
{
    const test_model model = model_van_der_pol();
    psoda_batch batch = sweep_van_der_pol(SYSTEMS);
    batch.n_times = (size_t)25 * MANY_TIMES;
    batch.shared.times = test_even_times(0, 12, batch.n_times);
    check_against_scalar(&model, NATIVE, batch, _i ? tight : loose);
}
END_TEST

/* Its Jacobian is kept from one step to the next, and after a rejection renewed for all lanes. */
START_TEST(with_a_kept_jacobian)
{
    const test_model model = model_heat();
    check_against_scalar(&model, NATIVE, sweep_heat(SYSTEMS), tight);
}
END_TEST

/* The first has too much fill for a straight-line LU, and the second a Jacobian in loops. */
START_TEST(with_rolled_code)
{
    const int n = _i ? 36 : 86;
    char source[400];
    (void)snprintf(
        source, sizeof source,
        "void rhs(double t, const double *y, const double *p, double *f) {\n"
        "  for (int n = %d, i = 0; i < n; i++) {\n"
        "    double c = 1;\n"
        "    for (int k = 0; k < %d; k++) c = 1 + 0.1 * y[i] / c;\n"
        "    f[i] = p[0] * (y[(i + 1) %% n] + y[(13 * i + 3) %% n] - 2 * y[i]) - c * y[i];\n"
        "  }\n}",
        n, _i ? 8 : 0);
    const test_model model = {source, NULL, {.n_states = n, .n_params = 1}};
    double rates[SYSTEMS];
    for (size_t i = 0; i < SYSTEMS; i++)
        rates[i] = test_log_uniform(0.1, 1e6);
    const psoda_batch batch = {
        .n_systems = SYSTEMS,
        .n_times = 2,
        .shared = {.y0 = test_even_times(1, 2, (size_t)n), .times = test_even_times(0, 4, 2)},
        .per_system.params = rates};
    check_against_scalar(&model, NATIVE, batch, (psoda_options){.rtol = 1e-2, .atol = 1e-6});
}
END_TEST

START_TEST(each_in_its_own_time_and_direction)
{
    const test_model model = {
        "void rhs(double t, const double *y, const double *p, double *f)\n"
        "{ f[0] = p[0] * (1 / (1 + t * t) - y[0]); f[1] = t * y[0] - y[1] / 4; }",
        NULL,
        {.n_states = 2, .n_params = 1}};
    double starts[SYSTEMS];
    double rates[SYSTEMS];
    double times[SYSTEMS][MANY_TIMES];
    for (size_t i = 0; i < SYSTEMS; i++) {
        const double direction = i % 3 ? 1 : -1;
        starts[i] = test_uniform(-3, 3);
        rates[i] = direction * test_log_uniform(0.1, 1e6);
        memcpy(times[i],
               test_even_times(starts[i], starts[i] + direction * test_uniform(1, 9), MANY_TIMES),
               sizeof times[i]);
    }
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = MANY_TIMES,
                               .shared.y0 = (const double[]){1, 0},
                               .per_system = {.t0 = starts, .params = rates, .times = times[0]}};
    const test_result result = check_against_scalar(&model, NATIVE, batch, loose);
    for (size_t i = 0; i < SYSTEMS; i++)
        assert_ending("own time", &result, i, PSODA_SUCCESS);
}
END_TEST

/* Systems end at once, blow up and run out of steps, and others take over their lanes. */
START_TEST(refilled_after_failures)
{
    const test_model model = model_van_der_pol();
    psoda_batch batch = sweep_van_der_pol(SYSTEMS);
    double mu[SYSTEMS];
    for (size_t i = 0; i < SYSTEMS; i++)
        mu[i] = i % 5 == 0 ? NAN : i % 5 == 1 ? -1e300 : batch.per_system.params[i];
    batch.per_system.params = mu;
    psoda_options options = loose;
    options.max_steps = 60;
    const test_result result = check_against_scalar(&model, NATIVE, batch, options);
    unsigned endings = 0;
    for (size_t i = 0; i < SYSTEMS; i++)
        endings |= 1U << result.outcomes[i].ending;
    const unsigned wanted = 1U << PSODA_SUCCESS | 1U << PSODA_NOT_FINITE | 1U << PSODA_STEP_BUDGET;
    ck_assert_uint_eq(endings & wanted, wanted);
}
END_TEST

/* The vector library rounds in its own way, but alike in every lane. */
START_TEST(with_vector_math)
{
    const test_model model = {"void rhs(double t, const double *y, const double *p, double *f)\n"
                              "{ f[0] = exp(-y[0]); f[1] = cos(t) - p[0] * (y[1] - sin(t));\n"
                              "  f[2] = pow(y[2], p[1]); f[3] = tanh(log(1 + t)); }",
                              NULL,
                              {.n_states = 4, .n_params = 2}};
    const double end = 3;
    double params[SYSTEMS][2];
    for (size_t i = 0; i < SYSTEMS; i++) {
        params[i][0] = test_log_uniform(0.1, 1e6);
        params[i][1] = test_uniform(-1, 0.5);
    }
    psoda_batch batch = {.n_systems = SYSTEMS,
                         .n_times = 1,
                         .shared = {.y0 = (const double[]){0, 0, 1, 0}, .times = &end},
                         .per_system.params = params[0]};
    const test_solver solver = open_with_lanes(&model, NATIVE);
    const test_result all = test_solve(solver, batch, tight);
    batch.n_systems = 1;
    for (size_t i = 0; i < SYSTEMS; i++) {
        const double power = 1 - params[i][1];
        const double exact[] = {log(1 + end), sin(end), pow(1 + power * end, 1 / power),
                                end - 2 * (atan(1 + end) - atan(1))};
        assert_row("exact", &all, i, 0, exact, (test_margin){1e-6, 1e-9});
        batch.per_system.params = params[i];
        const test_result alone = test_solve(solver, batch, tight);
        ck_assert_msg(test_same_system(&alone, 0, &all, i), "system %zu differs alone", i);
    }
}
END_TEST

static bool until_some_finish(size_t finished, size_t total, void *data)
{
    (void)total;
    *(size_t *)data = finished;
    return finished < SYSTEMS / 4;
}

/* Every other system would take a billion steps, so those come to fill the lanes of both formulas.
 */
START_TEST(cancelled_with_full_lanes)
{
    enum { TOTAL = 2 * SYSTEMS };
    const test_model model = model_van_der_pol();
    psoda_batch batch = sweep_van_der_pol(TOTAL);
    double ends[TOTAL];
    for (size_t i = 0; i < TOTAL; i++)
        ends[i] = i < SYSTEMS / 4 || i % 2 ? 5 : 1e9;
    batch.n_times = 1;
    batch.shared.times = NULL;
    batch.per_system.times = ends;
    size_t seen = 0;
    psoda_options options = loose;
    options.method = PSODA_METHOD_ONESTEP;
    options.max_steps = 1000000000;
    options.progress = until_some_finish;
    options.progress_data = &seen;
    const test_solver solver = open_with_lanes(&model, NATIVE);
    const test_result result = test_give_outputs(solver, &batch);
    ck_assert_int_eq(psoda_solve(solver.solver, &batch, &options, NULL), PSODA_CANCELLED);

    size_t succeeded = 0;
    for (size_t i = 0; i < TOTAL; i++) {
        if (ends[i] == 5 && result.outcomes[i].ending == PSODA_SUCCESS) {
            succeeded++;
            continue;
        }
        assert_ending("cancelled", &result, i, PSODA_NOT_FINISHED);
        assert_stopped("cancelled", &result, i, 0, &ends[i]);
    }
    ck_assert_uint_ge(succeeded, seen);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("lanes");
    if (test_on_gpu())
        return suite;
    test_add_loop(suite, both_formulas_at_each_width, ONESTEP_GRAPH, 3);
    test_add_loop(suite, with_interpolated_outputs, ONESTEP_GRAPH, 2);
    test_add(suite, with_a_kept_jacobian, ONESTEP_GRAPH);
    test_add_loop(suite, with_rolled_code, ONESTEP_GRAPH, 2);
    test_add(suite, each_in_its_own_time_and_direction, ONESTEP_GRAPH);
    test_add(suite, refilled_after_failures, ONESTEP_GRAPH);
    test_add(suite, with_vector_math, ONESTEP_GRAPH);
    test_add(suite, cancelled_with_full_lanes, ONESTEP_GRAPH);
    return suite;
}
