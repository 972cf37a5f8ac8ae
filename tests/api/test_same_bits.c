/* A system's result depends on that system alone. */
#include <string.h>

#include "tests/support/models.h"

enum { POOL = 100 };

static const psoda_options defaults = {0};

static const struct {
    test_model (*model)(void);
    psoda_batch (*sweep)(size_t n_systems);
} subjects[] = {{model_van_der_pol, sweep_van_der_pol},
                {model_robertson, sweep_robertson},
                {model_heat, sweep_heat}};

enum { SMALL_SUBJECTS = 2 };

/* A pool of systems, solved once, from which other batches are drawn. */
typedef struct {
    test_model model;
    test_solver solver;
    psoda_batch batch;
    test_result result;
} pool;

static pool solve_pool(int subject)
{
    pool solved = {.model = subjects[subject].model(), .batch = subjects[subject].sweep(POOL)};
    solved.solver = test_open(&solved.model);
    solved.result = test_solve(solved.solver, solved.batch, defaults);
    for (size_t i = 0; i < POOL; i++)
        assert_ending("pool", &solved.result, i, PSODA_SUCCESS);
    return solved;
}

static double *gather(const double *rows, int width, const size_t *picks, size_t count)
{
    const size_t n = (size_t)width;
    double *gathered = test_allocate(count * n, sizeof(double));
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * n, rows + picks[i] * n, n * sizeof(double));
    return gathered;
}

static void check_random_draw(const pool *source, test_solver solver, size_t count)
{
    size_t *picks = test_allocate(count, sizeof *picks);
    for (size_t i = 0; i < count; i++)
        picks[i] = (size_t)test_uniform(0, POOL);
    const psoda_model_options *sizes = &source->model.options;
    psoda_batch batch = source->batch;
    batch.n_systems = count;
    batch.per_system.y0 = gather(batch.per_system.y0, sizes->n_states, picks, count);
    batch.per_system.params = gather(batch.per_system.params, sizes->n_params, picks, count);
    const test_result result = test_solve(solver, batch, defaults);
    for (size_t i = 0; i < count; i++)
        if (!test_same_system(&result, i, &source->result, picks[i]))
            ck_abort_msg("system %zu of the pool differs at place %zu of %zu", picks[i], i, count);
}

START_TEST(in_any_order_and_batch_size)
{
    const pool source = solve_pool(_i);
    const size_t sizes[] = {0, 1, 33, 2, 257, 31, 1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_random_draw(&source, source.solver, sizes[i]);
}
END_TEST

/* More systems than a GPU has lanes, so that each lane solves several in turn. */
START_TEST(in_a_large_batch)
{
    const pool source = solve_pool(_i);
    check_random_draw(&source, source.solver, test_on_gpu() ? 600011 : 5003);
}
END_TEST

START_TEST(on_any_number_of_threads)
{
    const pool source = solve_pool(_i);
    const int counts[] = {1, 2, 3, 7, 2 * POOL};
    for (size_t i = 0; i < COUNT(counts); i++) {
        const psoda_solver_options options = {.threads = counts[i]};
        check_random_draw(&source, test_open_on(source.solver.model, options), POOL);
    }
}
END_TEST

START_TEST(in_any_storage_mode)
{
    const pool source = solve_pool(_i);
    const psoda_storage modes[] = {PSODA_STORAGE_AUTO, PSODA_STORAGE_LOCAL, PSODA_STORAGE_STRIDED};
    for (size_t i = 0; i < COUNT(modes); i++) {
        test_model model = source.model;
        model.options.storage = modes[i];
        check_random_draw(&source, test_open(&model), POOL);
    }
}
END_TEST

START_TEST(after_a_call_with_other_options)
{
    const pool source = solve_pool(_i);
    test_solve(source.solver, source.batch,
               (psoda_options){.rtol = 1e-4, .atol = 1e-5, .max_step = 0.1, .max_steps = 7});
    check_random_draw(&source, source.solver, POOL);
}
END_TEST

/* Every third system fails: at once, or once its history is full of huge values. */
START_TEST(beside_systems_that_fail)
{
    const pool source = solve_pool(_i);
    const size_t n_states = source.result.n_states,
                 n_params = (size_t)source.model.options.n_params;
    size_t order[POOL];
    for (size_t i = 0; i < POOL; i++)
        order[i] = i;
    double *y0 = gather(source.batch.per_system.y0, (int)n_states, order, POOL);
    double *params = gather(source.batch.per_system.params, (int)n_params, order, POOL);
    for (size_t i = 0; i < POOL; i += 3) {
        if (i % 4 == 0)
            y0[i * n_states] = i % 8 ? NAN : INFINITY;
        else if (i % 4 == 1)
            params[i * n_params] = NAN;
        else {
            y0[i * n_states] = 1e300;
            params[i * n_params] = -1e3;
        }
    }
    psoda_batch batch = source.batch;
    batch.per_system = (psoda_inputs){.y0 = y0, .params = params};
    const test_solver one_thread =
        test_open_on(source.solver.model, (psoda_solver_options){.threads = 1});
    const test_result result = test_solve(one_thread, batch, defaults);
    for (size_t i = 0; i < POOL; i++) {
        if (i % 3 == 0)
            assert_stopped("spoilt", &result, i, 0, batch.shared.times);
        else
            ck_assert_msg(test_same_system(&result, i, &source.result, i), "system %zu differs", i);
    }
    ck_assert_uint_eq(psoda_solver_report(one_thread.solver)->failures, (POOL + 2) / 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("same_bits");
    test_add_loop(suite, in_any_order_and_batch_size, EACH_FORM, COUNT(subjects));
    test_add_loop(suite, in_a_large_batch, EACH_METHOD | LSODA_OPAQUE, SMALL_SUBJECTS);
    test_add_loop(suite, after_a_call_with_other_options, EACH_FORM, SMALL_SUBJECTS);
    test_add_loop(suite, beside_systems_that_fail, EACH_FORM, COUNT(subjects));
    if (!test_on_gpu()) {
        test_add_loop(suite, on_any_number_of_threads, EACH_FORM, SMALL_SUBJECTS);
        test_add_loop(suite, in_any_storage_mode, LSODA_GRAPH | LSODA_OPAQUE | ONESTEP_GRAPH,
                      COUNT(subjects));
    }
    return suite;
}
