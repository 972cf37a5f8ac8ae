/* Derives the tables of solver/lsoda/formulas.h from the definitions of the two methods. */
#include "solver/lsoda/formulas.h"
#include "tests/solver/harness.h"

enum { ROWS = PSODA_MAX_ADAMS_ORDER + 1, FORMULAS = PSODA_MAX_BDF_ORDER + PSODA_MAX_ADAMS_ORDER };

typedef struct {
    long double at[ROWS + 1];
} polynomial;

/* (1 + x) (1 + x / 2) ... (1 + x / count) */
static polynomial with_past_zeros(int count)
{
    polynomial p = {{1.0L}};
    for (int k = 1; k <= count; k++)
        for (int j = k; j > 0; j--)
            p.at[j] += p.at[j - 1] / k;
    return p;
}

/* The integral from -1 to 0 of x^power p(x). */
static long double moment(polynomial p, int power)
{
    long double sum = 0.0L;
    for (int j = 0; j <= ROWS; j++)
        sum += ((j + power) % 2 ? -p.at[j] : p.at[j]) / (j + power + 1);
    return sum;
}

/* The correction has slope 1 now. BDF's leaves the past values alone; Adams' leaves the last
 * value and the past slopes. */
static polynomial correction_polynomial(bool stiff, int order)
{
    const polynomial zeros = with_past_zeros(stiff ? order : order - 1);
    polynomial p = {{stiff ? 1.0L / zeros.at[1] : moment(zeros, 0)}};
    for (int j = 1; j <= order; j++)
        p.at[j] = stiff ? zeros.at[j] / zeros.at[1] : zeros.at[j - 1] / j;
    return p;
}

/* The local error for each unit of h^(order + 1) y^(order + 1). */
static long double error_constant(bool stiff, int order)
{
    return stiff ? 1.0L / (order + 1) : -moment(with_past_zeros(order - 1), 1) / order;
}

static void assert_near(double value, long double exact, double tolerance)
{
    ck_assert_msg(fabsl(value - exact) <= tolerance * fabsl(exact), "%.17g should be %.17Lg", value,
                  exact);
}

START_TEST(the_tables_follow_from_the_definitions)
{
    const bool stiff = _i < PSODA_MAX_BDF_ORDER;
    const int order = 1 + (stiff ? _i : _i - PSODA_MAX_BDF_ORDER);
    const int formula = psoda_formula_index(stiff, order);
    polynomial update = correction_polynomial(stiff, order);
    update.at[order + 1] = update.at[order] / (order + 1);
    for (int j = 0; j < ROWS; j++) {
        assert_near(psoda_update[j][formula], update.at[j], 4 * PSODA_EPSILON);
        ck_assert_double_eq(psoda_update[j][0], 0.0);
    }

    const double single = 1e-6;
    const long double factorial = tgammal(order + 1);
    const long double derivative = factorial * update.at[order]; /* for each unit of correction */
    const long double here = error_constant(stiff, order);
    assert_near(psoda_error_here[formula], here * derivative, single);
    assert_near(psoda_error_above[formula], error_constant(stiff, order + 1) * derivative, single);
    if (order > 1)
        assert_near(psoda_error_below[formula], error_constant(stiff, order - 1) * factorial,
                    single);
    if (order <= PSODA_MAX_BDF_ORDER)
        assert_near(psoda_error_across[formula], error_constant(!stiff, order) / here, single);
}
END_TEST

/* The limits are Petzold's choices, not derived. At each, y' = -y must decay, and functional
 * iteration must at least halve its error. */
START_TEST(adams_is_stable_at_its_limits)
{
    const int order = _i;
    const long double h = psoda_adams_stability[order];
    const polynomial update = correction_polynomial(false, order);
    ck_assert(h > 0.0L && h * update.at[0] <= 0.5L);
    polynomial z = {{1.0L}};
    for (int step = 0; step < 2000; step++) {
        for (int k = 0; k < order; k++)
            for (int j = order - 1; j >= k; j--)
                z.at[j] += z.at[j + 1];
        const long double correction = -(h * z.at[0] + z.at[1]) / (1.0L + h * update.at[0]);
        for (int j = 0; j <= order; j++)
            z.at[j] += update.at[j] * correction;
    }
    ck_assert(fabsl(z.at[0]) < 1e-12L);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("formulas");
    tcase_add_loop_test(tests, the_tables_follow_from_the_definitions, 0, FORMULAS);
    tcase_add_loop_test(tests, adams_is_stable_at_its_limits, 1, PSODA_MAX_ADAMS_ORDER + 1);
    return suite_of("formulas", tests);
}
