/* A batch that a GPU takes in short launches, as under a display's watchdog. */
#include "tests/support/models.h"

/* More systems than the GPU has lanes, so that some wait for a later launch. */
static size_t systems(void)
{
    return test_on_gpu() ? 200000 : 50;
}

START_TEST(short_launches_give_the_same_bits)
{
    const test_model van_der_pol = model_van_der_pol();
    psoda_model *model = test_read_model(&van_der_pol);
    const psoda_batch batch = sweep_van_der_pol(_i == 0 ? 40 : systems());
    const test_solver whole = test_open_on(model, (psoda_solver_options){.launch_attempts = -1});
    const test_solver sliced =
        test_open_on(model, (psoda_solver_options){.launch_attempts = _i == 0 ? 3 : 100});
    const test_result wanted = test_solve(whole, batch, (psoda_options){0});
    const test_result got = test_solve(sliced, batch, (psoda_options){0});
    assert_same_results("short launches", &got, &wanted);
    ck_assert_uint_eq(psoda_solver_report(sliced.solver)->failures, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("short launches");
    test_add_loop(suite, short_launches_give_the_same_bits, LSODA_GRAPH | ONESTEP_GRAPH, 2);
    return suite;
}
