/* Many outputs to a step, which on a GPU the lanes of a warp share out among themselves. */
#include <stdio.h>

#include "tests/support/solving.h"

enum { TIMES = 77, SOURCE_SIZE = 512 };

/* Rows that are written whole, in parts, and by a loop. */
static const int sizes[] = {3, 11, 37};

static double rate_of(int state, int n, const double *params)
{
    return state == n - 1 ? params[1] : params[0] * (1 + state / 64.0);
}

static test_model decays(int n)
{
    char *source = test_allocate(SOURCE_SIZE, 1);
    (void)snprintf(source, SOURCE_SIZE,
                   "void rhs(double t, const double *y, const double *p, double *f)\n"
                   "{ for (int i = 0; i < %d; i++)\n"
                   "    f[i] = -(i == %d ? p[1] : p[0] * (1 + i / 64.0)) * y[i]; }\n",
                   n, n - 1);
    return (test_model){.rhs = source, .options = {.n_states = n, .n_params = 2}};
}

/* A third of the systems are stiff and a third run backwards. Times bunch up, and repeat. */
static psoda_batch draw_batch(int n, size_t count)
{
    double *y0 = test_allocate((size_t)n, sizeof *y0);
    double *params = test_allocate(2 * count, sizeof *params);
    double *times = test_allocate(TIMES * count, sizeof *times);
    for (int i = 0; i < n; i++)
        y0[i] = 1 + i;
    for (size_t system = 0; system < count; system++) {
        params[2 * system] = test_uniform(0.5, 2);
        params[2 * system + 1] = system % 3 == 0 ? 1e6 : 1;
        double t = 0;
        for (size_t k = 0; k < TIMES; k++) {
            t += test_uniform(0, 1) < 0.1 ? 0 : test_log_uniform(1e-4, 0.2);
            times[TIMES * system + k] = system % 3 == 1 ? -t : t;
        }
    }
    return (psoda_batch){.n_systems = count,
                         .n_times = TIMES,
                         .shared = {.y0 = y0},
                         .per_system = {.params = params, .times = times}};
}

START_TEST(every_value_is_in_its_place)
{
    const int n = sizes[_i];
    const test_model model = decays(n);
    const psoda_batch batch = draw_batch(n, test_on_gpu() ? 10001 : 101);
    const psoda_options options = {.rtol = 1e-8, .atol = 1e-10};
    const test_result result = test_solve(test_open(&model), batch, options);
    for (size_t system = 0; system < batch.n_systems; system++) {
        assert_ending("decays", &result, system, PSODA_SUCCESS);
        for (size_t k = 0; k < TIMES; k++) {
            const double t = batch.per_system.times[TIMES * system + k];
            const double *row = test_row(&result, system, k);
            for (int i = 0; i < n; i++) {
                const double rate = rate_of(i, n, batch.per_system.params + 2 * system);
                const double wanted = (1 + i) * exp(-rate * t);
                if (!(fabs(row[i] - wanted) <= 1e-6 * wanted + 1e-8))
                    ck_abort_msg("system %zu, time %zu, state %d: %.12g, not %.12g", system, k, i,
                                 row[i], wanted);
            }
        }
    }
}
END_TEST

/* The fast mode holds only rounding, so an explicit step can be accurate although it is unstable.
 */
START_TEST(a_start_on_the_slow_solution_has_no_wild_outputs)
{
    enum { SYSTEMS = 600, OUTPUTS = 100 };
    const test_model follower = {
        .rhs = "void rhs(double t, const double *y, const double *p, double *f)\n"
               "{ f[0] = -y[0]; f[1] = -p[1] * y[0] - p[0] * (y[1] - p[1] * y[0]); }\n",
        .options = {.n_states = 2, .n_params = 2}};
    double params[SYSTEMS][2], y0[SYSTEMS][2];
    for (int i = 0; i < SYSTEMS; i++) {
        params[i][0] = test_log_uniform(1, 1e7);
        params[i][1] = y0[i][1] = test_uniform(1, 6);
        y0[i][0] = 1;
    }
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = OUTPUTS,
                               .shared = {.times = test_even_times(0, 4, OUTPUTS)},
                               .per_system = {.y0 = y0[0], .params = params[0]}};
    const double rtol = pow(10, -3 - 3 * _i);
    const test_result result =
        test_solve(test_open(&follower), batch, (psoda_options){.rtol = rtol, .atol = rtol / 100});
    for (size_t i = 0; i < SYSTEMS; i++) {
        for (size_t k = 0; k < OUTPUTS; k++) {
            const double slow = exp(-batch.shared.times[k]);
            assert_row("follower", &result, i, k, (const double[]){slow, params[i][1] * slow},
                       (test_margin){20 * rtol, rtol});
        }
    }
}
END_TEST

/* Among many unstable steps whose slopes saturate, a few have a small error estimate by chance. */
START_TEST(a_saturating_pull_does_not_hide_an_unstable_step)
{
    const test_model follower = {
        .rhs = "#include <math.h>\n"
               "void rhs(double t, const double *y, const double *p, double *f)\n"
               "{ const double u = y[1] - p[1] * y[0];\n"
               "  f[0] = -y[0]; f[1] = -p[1] * y[0] - p[0] * u * p[2] / sqrt(p[2] * p[2] + u * u); "
               "}\n",
        .options = {.n_states = 2, .n_params = 3}};
    enum { SYSTEMS = 20000 };
    const size_t outputs = _i ? 40 : 1;
    double *params = test_allocate(3UL * SYSTEMS, sizeof *params);
    double *y0 = test_allocate(2UL * SYSTEMS, sizeof *y0);
    for (size_t i = 0; i < SYSTEMS; i++) {
        params[3 * i] = test_log_uniform(1e3, 1e6);
        params[3 * i + 1] = y0[2 * i + 1] = test_uniform(1, 6);
        params[3 * i + 2] = test_log_uniform(1e-3, 1e-2);
        y0[2 * i] = 1;
    }
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = outputs,
                               .shared = {.times = test_even_times(0, 0.01, outputs)},
                               .per_system = {.y0 = y0, .params = params}};
    const test_result result =
        test_solve(test_open(&follower), batch, (psoda_options){.rtol = 1e-5, .atol = 1e-8});
    for (size_t i = 0; i < SYSTEMS; i++) {
        for (size_t k = 0; k < outputs; k++) {
            const double wanted = params[3 * i + 1] * exp(-batch.shared.times[k]);
            if (!(fabs(test_row(&result, i, k)[1] / wanted - 1) < 1e-4))
                ck_abort_msg("system %zu, output %zu: %g, not %g", i, k, test_row(&result, i, k)[1],
                             wanted);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("dense_outputs");
    test_add_loop(suite, every_value_is_in_its_place, ONESTEP_GRAPH, COUNT(sizes));
    test_add_loop(suite, a_start_on_the_slow_solution_has_no_wild_outputs, ONESTEP_GRAPH, 3);
    test_add_loop(suite, a_saturating_pull_does_not_hide_an_unstable_step, ONESTEP_GRAPH, 2);
    return suite;
}
