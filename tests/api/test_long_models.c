/* A model so long that a GPU keeps its warps in step, with a root that reads one state of six. */
#include "tests/support/events.h"

enum { STATES = 6, TIMES = 3 };

/* y[0] falls as exp(-t). The others follow multiples of it, at rates from gentle to very stiff. */
static const test_model followers = {.rhs = RHS("f[0] = -y[0];\n"
                                                "for (int i = 1; i < 6; i++) {\n"
                                                "    const double gap = y[i] - (i + 1) * y[0];\n"
                                                "    double rate = 0;\n"
                                                "    for (int k = 1; k <= 40; k++)\n"
                                                "        rate += exp(0.01 * k * gap) / 40;\n"
                                                "    f[i] = -(i + 1) * y[0] - p[0] * rate * gap;\n"
                                                "}\n") ROOTS("g[0] = y[0] - p[1];\n"),
                                     .options = {.n_states = STATES, .n_params = 2, .n_roots = 1}};

static const double times[TIMES] = {0.5, 1.0, 4.0};
static const test_margin margin = {1e-4, 1e-6};

/* The level that y[0] passes is params[2 i + 1]. */
static psoda_batch sweep(size_t count)
{
    static const double y0[STATES] = {1, 2, 3, 4, 5, 6};
    double *params = test_allocate(2 * count, sizeof *params);
    for (size_t i = 0; i < count; i++) {
        params[2 * i] = test_log_uniform(0.1, 1e7);
        params[2 * i + 1] = test_uniform(0.1, 0.9);
    }
    psoda_batch batch = {.n_systems = count,
                         .n_times = TIMES,
                         .shared = {.y0 = y0, .times = times},
                         .per_system = {.params = params}};
    give_event_buffers(&batch, STATES, 1);
    return batch;
}

/* On a GPU, more than fill every multiprocessor, and not a whole number of blocks. */
static size_t systems(void)
{
    return test_on_gpu() ? 50021 : 24;
}

START_TEST(roots_show_every_state_and_a_small_batch_has_the_same_bits)
{
    const test_solver solver = test_open(&followers);
    psoda_batch batch = sweep(systems());
    const test_result all = test_solve(solver, batch, (psoda_options){0});
    for (size_t i = 0; i < batch.n_systems; i += 1 + i / 100) {
        const double level = batch.per_system.params[2 * i + 1];
        double wanted[STATES];
        for (int j = 0; j < STATES; j++) {
            wanted[j] = (j + 1) * exp(-times[TIMES - 1]);
            assert_close("at the root", i, batch.event_y[i * STATES + j], (j + 1) * level, 1e-4);
        }
        assert_ending("followers", &all, i, PSODA_SUCCESS);
        assert_row("followers", &all, i, TIMES - 1, wanted, margin);
        assert_root_times(&batch, i, 0, (const double[]){-log(level)}, 1, 1e-4);
    }
    for (batch.n_systems /= 3; batch.n_systems > 0; batch.n_systems /= 7) {
        const test_result few = test_solve(solver, batch, (psoda_options){0});
        for (size_t i = 0; i < batch.n_systems; i++)
            if (!test_same_system(&few, i, &all, i))
                ck_abort_msg("system %zu of %zu has other bits", i, batch.n_systems);
    }
}
END_TEST

/* Such a kernel cannot split its attempts. */
START_TEST(short_launches_give_the_same_bits)
{
    psoda_model *model = test_read_model(&followers);
    const psoda_batch batch = sweep(systems());
    const test_solver whole = test_open_on(model, (psoda_solver_options){.launch_attempts = -1});
    const test_solver sliced = test_open_on(model, (psoda_solver_options){.launch_attempts = 20});
    const test_result wanted = test_solve(whole, batch, (psoda_options){0});
    const test_result got = test_solve(sliced, batch, (psoda_options){0});
    assert_same_results("short launches", &got, &wanted);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("long models");
    test_add(suite, roots_show_every_state_and_a_small_batch_has_the_same_bits,
             LSODA_GRAPH | ONESTEP_GRAPH);
    test_add(suite, short_launches_give_the_same_bits, LSODA_GRAPH);
    return suite;
}
