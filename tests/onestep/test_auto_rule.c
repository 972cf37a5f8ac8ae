/* The rules that docs/methods.md states for choosing the family and the order. */
#include "runtime/plan.h"
#include "state/key.h"
#include "tests/support/harness.h"

/* A model with an exact, full Jacobian. */
static psoda_model_info full_model(int n)
{
    const double entries = (double)n * n;
    return (psoda_model_info){.n_states = n,
                              .jacobian = PSODA_JACOBIAN_EXACT,
                              .matrix = PSODA_MATRIX_DENSE,
                              .rhs_cost = 4.0 * n,
                              .jacobian_cost = entries,
                              .factor_cost = entries * n * 2 / 3,
                              .solve_cost = 2 * entries};
}

static psoda_plan plan_for(psoda_model_info info, psoda_method method, double rtol,
                           psoda_device device)
{
    psoda_plan plan;
    ck_assert_int_eq(psoda_make_plan(&info, method, rtol, device, ~0U, &plan, NULL), PSODA_OK);
    return plan;
}

static const struct {
    double rtol;
    int n;
    bool onestep_on_cpu, onestep_on_gpu, tight;
} rows[] = {
    {1e-4, 4, true, true, false},     {1e-5, 4, true, true, true},  {1e-7, 4, true, true, true},
    {1e-8, 4, false, true, true},     {1e-4, 5, true, true, false}, {1e-5, 5, false, true, true},
    {1e-2, 17, true, true, false},    {1e-3, 17, true, true, true}, {1e-3, 100, false, true, true},
    {1e-3, 1000, false, false, true},
};

START_TEST(family_and_order)
{
    const psoda_model_info info = full_model(rows[_i].n);
    const double rtol = rows[_i].rtol;
    const psoda_plan cpu = plan_for(info, PSODA_METHOD_AUTO, rtol, PSODA_DEVICE_CPU);
    const psoda_plan gpu = plan_for(info, PSODA_METHOD_AUTO, rtol, PSODA_DEVICE_CUDA);
    const psoda_plan asked = plan_for(info, PSODA_METHOD_ONESTEP, rtol, PSODA_DEVICE_CPU);
    ck_assert_int_eq(cpu.method == PSODA_METHOD_ONESTEP, rows[_i].onestep_on_cpu);
    ck_assert_int_eq(gpu.method == PSODA_METHOD_ONESTEP, rows[_i].onestep_on_gpu);
    psoda_plan lanes;
    ck_assert_int_eq(psoda_plan_with_lanes(&info, PSODA_METHOD_AUTO, rtol, ~0U, &lanes, NULL),
                     PSODA_OK);
    ck_assert_int_eq(lanes.method, gpu.method);
    ck_assert(!psoda_plan_hands_on(&lanes));
    ck_assert_uint_eq(asked.passes[0].key,
                      PSODA_KEY_ONESTEP | (rows[_i].tight ? PSODA_KEY_TIGHT : 0));
}
END_TEST

START_TEST(a_large_sparse_lu_goes_by_its_operations)
{
    psoda_model_info grid = full_model(350);
    grid.rhs_cost = grid.jacobian_cost = 3000;
    grid.solve_cost = 10000;
    grid.factor_cost = 45000;
    ck_assert_int_eq(plan_for(grid, PSODA_METHOD_AUTO, 1e-6, PSODA_DEVICE_CUDA).method,
                     PSODA_METHOD_LSODA);
    grid.factor_cost = 5000;
    ck_assert_int_eq(plan_for(grid, PSODA_METHOD_AUTO, 1e-6, PSODA_DEVICE_CUDA).method,
                     PSODA_METHOD_ONESTEP);
}
END_TEST

START_TEST(without_a_jacobian_it_is_lsoda)
{
    psoda_model_info info = full_model(3);
    info.jacobian = PSODA_JACOBIAN_DIFFERENCES;
    info.opaque_reason = _i ? "it calls qsort" : NULL;
    ck_assert_int_eq(plan_for(info, PSODA_METHOD_AUTO, 1e-3, PSODA_DEVICE_CUDA).method,
                     PSODA_METHOD_LSODA);
    psoda_plan plan;
    psoda_error error;
    ck_assert_int_eq(
        psoda_make_plan(&info, PSODA_METHOD_ONESTEP, 1e-3, PSODA_DEVICE_CPU, ~0U, &plan, &error),
        PSODA_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, _i ? "it calls qsort" : "too large"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("auto_rule");
    TCase *rule = tcase_create("rule");
    tcase_add_loop_test(rule, family_and_order, 0, COUNT(rows));
    tcase_add_loop_test(rule, without_a_jacobian_it_is_lsoda, 0, 2);
    tcase_add_test(rule, a_large_sparse_lu_goes_by_its_operations);
    suite_add_tcase(suite, rule);
    return suite;
}
