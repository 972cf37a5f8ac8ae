/* The examples of ODEPACK's LSODA and LSODAR (Hindmarsh and Petzold), held to the true solution and
 * to a ceiling on their published costs. True values are from Radau at rtol 1e-11, or closed forms.
 */
#include "tests/support/models.h"
#include "tests/support/small.h"

typedef struct {
    unsigned steps, rhs_calls, jacobians;
} published_cost;

/* A single run scatters far more than the test set's mean. */
static const double COST_CEILING = 1.25;

static bool ran_lsoda(void)
{
    return test_current()->method == PSODA_METHOD_LSODA;
}

static bool by_differences(void)
{
    return test_current()->opaque && !test_current()->supplied;
}

static void assert_cost(const test_result *result, published_cost published)
{
    const psoda_outcome *outcome = result->outcomes;
    assert_ending("example", result, 0, PSODA_SUCCESS);
    ck_assert(!outcome->retried);
    ck_assert_double_le(outcome->steps, COST_CEILING * published.steps);
    ck_assert_uint_gt(outcome->rhs_calls, outcome->steps);
    if (ran_lsoda()) {
        ck_assert_double_le(outcome->rhs_calls, COST_CEILING * published.rhs_calls);
        ck_assert_double_le(outcome->jacobians, 2.0 * published.jacobians);
    }
}

START_TEST(robertson_from_the_documentation)
{
    static const double times[] = {0.4, 4, 40, 4e2, 4e3, 4e4, 4e5, 4e6, 4e7, 4e8, 4e9, 4e10};
    static const double truth[][2] = {
        {9.8517211e-01, 3.3863954e-05}, {9.0551868e-01, 2.2404757e-05},
        {7.1582707e-01, 9.1855348e-06}, {4.5051867e-01, 3.2229014e-06},
        {1.8320226e-01, 8.9423713e-07}, {3.8983377e-02, 1.6217683e-07},
        {4.9382745e-03, 1.9849941e-08}, {5.1680960e-04, 2.0682945e-09},
        {5.2030718e-05, 2.0813357e-10}, {5.2077021e-06, 2.0830916e-11},
        {5.2082766e-07, 2.0833117e-12}, {5.2083452e-08, 2.0833382e-13}};
    const double rtol = 1e-4, atols[] = {1e-6, 1e-10, 1e-6}, tolerances_allowed = 10;
    const testset_problem *problem = testset_find("ROBER");
    const test_model model = model_robertson();
    const psoda_batch batch = {
        .n_systems = 1,
        .n_times = COUNT(times),
        .shared = {.y0 = problem->y0, .params = problem->params, .times = times}};
    const test_result result =
        test_solve(test_open(&model), batch, (psoda_options){.rtol = rtol, .atols = atols});

    assert_cost(&result, (published_cost){361, by_differences() ? 693 : 693 - 3 * 64, 64});
    for (size_t time = 0; time < COUNT(times); time++) {
        const double *y = test_row(&result, 0, time);
        for (int i = 0; i < 2; i++)
            ck_assert_double_eq_tol(y[i], truth[time][i],
                                    tolerances_allowed * (rtol * truth[time][i] + atols[i]));
        ck_assert_double_eq_tol(y[0] + y[1] + y[2], 1, 1e-8); /* ODEPACK drifts by 2e-9 */
    }
    ck_assert(result.outcomes->stiff);
    ck_assert_uint_gt(result.outcomes->jacobians, 0);
    if (ran_lsoda())
        ck_assert_uint_eq(result.outcomes->switches % 2, 1);
}
END_TEST

static test_result solve_van_der_pol(double mu, const double *times, size_t n_times,
                                     psoda_options options)
{
    const test_model model = model_van_der_pol();
    const psoda_batch batch = {.n_systems = 1,
                               .n_times = n_times,
                               .shared = {.y0 = (double[]){2, 0}, .params = &mu, .times = times}};
    return test_solve(test_open(&model), batch, options);
}

/* The second and fourth times are zeros of y[0], in the middle of fast jumps. */
static const double relaxation_times[] = {8.4608715, 16.921743, 25.592324, 34.262905};

START_TEST(van_der_pol_with_mu_20)
{
    static const double truth[][2] = {{1.67314667, -0.0464161848},
                                      {2.63654993e-07, -14.0775328},
                                      {-1.68282191, 0.0458603674},
                                      {4.58147828e-06, 14.0776297}};
    const test_result result =
        solve_van_der_pol(20, relaxation_times, COUNT(truth), (psoda_options){.atol = 1e-8});
    assert_cost(&result, (published_cost){695, by_differences() ? 1365 : 1305, 30});
    /* ODEPACK is off by 2e-4 at the zeros, where y[1] changes twenty times as fast as y[0]. */
    for (size_t time = 0; time < COUNT(truth); time++)
        assert_row("mu = 20", &result, 0, time, truth[time],
                   time % 2 ? (test_margin){1e-3, 1e-3} : (test_margin){0, 1e-5});
}
END_TEST

/* It is stiff on each slow arc, and not in the jumps between them. */
START_TEST(van_der_pol_switches_in_both_directions)
{
    for (unsigned n_times = 1; n_times <= COUNT(relaxation_times); n_times++) {
        const test_result result =
            solve_van_der_pol(20, relaxation_times, n_times, (psoda_options){.atol = 1e-8});
        assert_ending("mu = 20", &result, 0, PSODA_SUCCESS);
        ck_assert_int_eq(result.outcomes->stiff, n_times % 2);
        ck_assert_uint_ge(result.outcomes->switches, n_times);
        ck_assert_uint_le(result.outcomes->switches, n_times + 4);
    }
}
END_TEST

START_TEST(van_der_pol_with_mu_100)
{
    static const double truth[][2] = {{1.85823449, -0.00757501676}, {1.69325117, -0.0090683468},
                                      {1.4846577, -0.0123266491},   {1.08667875, -0.0581884664},
                                      {-1.86892416, 0.00749683832}, {-1.70601545, 0.0089292326},
                                      {-1.50187855, 0.0119591027},  {-1.14929726, 0.0355737193},
                                      {1.87950476, -0.00742122017}, {1.71858721, -0.00879682191}};
    const psoda_options options = {.rtol = 1e-6, .atols = (double[]){1e-6, 1e-4}};
    const test_result result =
        solve_van_der_pol(100, test_even_times(0, 200, COUNT(truth)), COUNT(truth), options);
    assert_cost(&result, (published_cost){478, by_differences() ? 1015 : 931, 42});
    for (size_t time = 0; time < COUNT(truth); time++) /* ODEPACK's worst is 5e-4 */
        assert_row("mu = 100", &result, 0, time, truth[time], (test_margin){0, 1.5e-3});
}
END_TEST

static void advection_exact(double t, double *y)
{
    for (int k = 0; k < ADVECTION_STATES; k++) {
        const int i = k % ADVECTION_SIDE, j = k / ADVECTION_SIDE;
        y[k] = pow(t, i + j) * exp(-2 * t) / (tgamma(i + 1) * tgamma(j + 1));
    }
}

static psoda_outcome check_advection(const test_model *model, psoda_matrix_kind matrix,
                                     unsigned calls_for_a_jacobian)
{
    static const double times[] = {0.01, 0.1, 1, 10, 100};
    const double y0[ADVECTION_STATES] = {1}, atol = 1e-6;
    const test_solver solver = test_open(model);
    if (test_current()->opaque)
        ck_assert_int_eq(psoda_model_describe(solver.model)->matrix, matrix);
    const psoda_batch batch = {
        .n_systems = 1, .n_times = COUNT(times), .shared = {.y0 = y0, .times = times}};
    const test_result result = test_solve(solver, batch, (psoda_options){.atol = atol});

    const unsigned extra_calls = by_differences() ? 3 * calls_for_a_jacobian : 0;
    assert_cost(&result, (published_cost){105, 207 + extra_calls, 3});
    for (size_t time = 0; time < COUNT(times); time++) {
        double wanted[ADVECTION_STATES];
        advection_exact(times[time], wanted);
        assert_row("advection", &result, 0, time, wanted, (test_margin){0, 5 * atol});
    }
    if (ran_lsoda())
        ck_assert(result.outcomes->stiff);
    return *result.outcomes;
}

START_TEST(advection_with_its_band)
{
    const test_model model = model_advection();
    check_advection(&model, PSODA_MATRIX_BAND, ADVECTION_SIDE + 1);
}
END_TEST

START_TEST(advection_as_a_dense_model)
{
    const test_model banded = model_advection();
    test_model dense = banded;
    dense.options = (psoda_model_options){.n_states = ADVECTION_STATES};
    const psoda_outcome with_band = check_advection(&banded, PSODA_MATRIX_BAND, ADVECTION_SIDE + 1);
    const psoda_outcome without = check_advection(&dense, PSODA_MATRIX_DENSE, ADVECTION_STATES);
    ck_assert_uint_lt(with_band.rhs_calls, without.rhs_calls);
}
END_TEST

START_TEST(scalar_equation_stays_non_stiff)
{
    small_problem problem = {LOG_PARABOLA, .y0 = {1}, .t0 = 1};
    small_space_evenly(&problem, 6, 5);
    const test_result result =
        small_solve(&problem, 1, (psoda_options){.rtol = 1e-6, .atol = 1e-6});
    assert_exact("scalar", &problem, &result, (test_margin){1e-5, 1e-5});
    assert_cost(&result, (published_cost){71, 147, 0});
    if (ran_lsoda())
        ck_assert_uint_eq(result.outcomes->switches, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("odepack_examples");
    test_add(suite, robertson_from_the_documentation, EACH_VARIANT);
    test_add(suite, van_der_pol_with_mu_20, EACH_FORM | LSODA_SUPPLIED);
    test_add(suite, van_der_pol_switches_in_both_directions,
             LSODA_GRAPH | LSODA_OPAQUE | LSODA_SUPPLIED);
    test_add(suite, van_der_pol_with_mu_100, EACH_FORM | LSODA_SUPPLIED);
    test_add(suite, advection_with_its_band, EACH_VARIANT);
    test_add(suite, advection_as_a_dense_model, LSODA_OPAQUE);
    test_add(suite, scalar_equation_stays_non_stiff, EACH_FORM);
    return suite;
}
