/* What one formula or one pivot order cannot do must not cost the answer. */
#include <math.h>

#include "tests/support/main.h"
#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { SYSTEMS = 40 };

/* y[0] and y[1] exchange faster than y[0] drains, so the diagonal hardly changes when the drain
 * shuts at y[2] = p[1]. From there the two share what the source gives. */
START_TEST(shared_drain_shuts)
{
    const test_model model = {
        RHS("double drain = y[2] < p[1] ? p[0] : 0;"
            "double exchange = p[2] * (y[0] - y[1]);"
            "f[0] = y[2] - exchange - drain * y[0];"
            "f[1] = exchange;"
            "f[2] = 1;"),
        JACOBIAN("dfdy[0] = -p[2] - (y[2] < p[1] ? p[0] : 0);"
                 "dfdy[1] = dfdy[3] = p[2];"
                 "dfdy[2] = 1;"
                 "dfdy[4] = -p[2];"),
        {.n_states = 3, .n_params = 3, .autonomous = !test_current()->opaque}};
    double params[SYSTEMS][3];
    for (int i = 0; i < SYSTEMS; i++) {
        params[i][0] = test_log_uniform(1e8, 1e10);
        params[i][1] = test_uniform(1, 9);
        params[i][2] = params[i][0] * test_log_uniform(1, 100);
    }
    const double y0[] = {0, 0, 0};
    const double end = 10;
    const test_result result = test_solve(test_open(&model),
                                          (psoda_batch){.n_systems = SYSTEMS,
                                                        .n_times = 1,
                                                        .shared = {.y0 = y0, .times = &end},
                                                        .per_system = {.params = params[0]}},
                                          (psoda_options){.rtol = 1e-4, .atol = 1e-6});
    for (size_t i = 0; i < SYSTEMS; i++) {
        const double half = (end * end - params[i][1] * params[i][1]) / 4;
        const double wanted[] = {half, half, end};
        assert_ending("shared drain", &result, i, PSODA_SUCCESS);
        assert_row("shared drain", &result, i, 0, wanted, (test_margin){1e-3, 0});
    }
}
END_TEST

/* y[0] and y[1] ring down onto sin t and cos t. The first has no damping of its own, so its pivot
 * is tiny beside the coupling when that is large. */
START_TEST(bad_pivots_go_to_a_pivoted_lu)
{
    const test_model model = {RHS("f[0] = p[0] * (y[1] - cos(t));"
                                  "f[1] = -p[0] * (y[0] - sin(t)) - p[0] / 4 * (y[1] - cos(t));"
                                  "f[2] = y[0] - y[2];"),
                              NULL,
                              {.n_states = 3, .n_params = 1}};
    const double coupling[] = {1e8, 1e16};
    const double y0[] = {0, 1, -0.5};
    const double times[] = {1, 10};
    const test_solver solver = test_open(&model);
    ck_assert_int_eq(psoda_model_describe(solver.model)->matrix, PSODA_MATRIX_SPARSE);
    const test_result result = test_solve(solver,
                                          (psoda_batch){.n_systems = COUNT(coupling),
                                                        .n_times = COUNT(times),
                                                        .shared = {.y0 = y0, .times = times},
                                                        .per_system = {.params = coupling}},
                                          (psoda_options){0});
    ck_assert(!result.outcomes[0].retried);
    ck_assert(result.outcomes[1].retried);
    ck_assert_uint_eq(psoda_solver_report(solver.solver)->failures, 0);
    for (size_t i = 0; i < COUNT(coupling); i++) {
        assert_ending("ringing", &result, i, PSODA_SUCCESS);
        if (test_current()->method != PSODA_METHOD_AUTO)
            ck_assert_int_eq(result.outcomes[i].method, test_current()->method);
        for (size_t k = 0; k < COUNT(times); k++) {
            const double t = times[k];
            const double wanted[] = {sin(t), cos(t), (sin(t) - cos(t)) / 2};
            assert_row("ringing", &result, i, k, wanted, (test_margin){0, 2e-5});
        }
    }
}
END_TEST

/* The middle system takes more steps under onestep than under lsoda, and gets one too few. */
START_TEST(other_family_rescues_a_failure)
{
    const test_model model = {
        RHS("f[0] = cos(t) + p[0] * (sin(t) - y[0]);"), NULL, {.n_states = 1, .n_params = 1}};
    const double stiffness[] = {1, 30, 1};
    const double y0 = 0;
    const double times[] = {5, 10};
    const test_solver solver = test_open(&model);
    const psoda_batch batch = {.n_systems = COUNT(stiffness),
                               .n_times = COUNT(times),
                               .shared = {.y0 = &y0, .times = times},
                               .per_system = {.params = stiffness}};
    psoda_options options = {.rtol = 1e-7, .atol = 1e-9};
    options.max_steps = test_solve(solver, batch, options).outcomes[1].steps - 1;
    const test_result result = test_solve(solver, batch, options);
    const psoda_report *report = psoda_solver_report(solver.solver);
    ck_assert_int_eq(report->method, PSODA_METHOD_ONESTEP);
    ck_assert_uint_eq(report->failures, 0);
    for (size_t i = 0; i < COUNT(stiffness); i++) {
        const bool hard = i == 1;
        assert_ending("forced", &result, i, PSODA_SUCCESS);
        ck_assert_int_eq(result.outcomes[i].retried, hard);
        ck_assert_int_eq(result.outcomes[i].method,
                         hard ? PSODA_METHOD_LSODA : PSODA_METHOD_ONESTEP);
        for (size_t k = 0; k < COUNT(times); k++)
            assert_row("forced", &result, i, k, &(double){sin(times[k])}, (test_margin){0, 1e-5});
    }
    assert_says(&result, 1, "retried");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("recovery");
    test_add(suite, shared_drain_shuts, EACH_VARIANT);
    test_add(suite, bad_pivots_go_to_a_pivoted_lu, EACH_METHOD);
    test_add(suite, other_family_rescues_a_failure, AUTO_GRAPH);
    return suite;
}
