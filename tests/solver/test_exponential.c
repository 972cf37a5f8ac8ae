/* The GPU's exp, run here, against the C library's at a higher precision. */
#include "solver/exponential.h"
#include "tests/support/harness.h"

static void assert_within_an_ulp(double x)
{
    const long double wanted = expl(x);
    const double ulp = nextafter((double)wanted, INFINITY) - (double)wanted;
    if (!(fabsl(psoda_straight_exp(x) - wanted) <= ulp))
        ck_abort_msg("exp(%a) is %a, not %La", x, psoda_straight_exp(x), wanted);
}

START_TEST(it_is_good_to_an_ulp_down_to_subnormal_results)
{
    for (int k = 0; k < 200000; k++) {
        assert_within_an_ulp(test_uniform(-746, 709.78));
        assert_within_an_ulp(test_uniform(-1, 1) * test_log_uniform(1e-20, 3));
    }
}
END_TEST

START_TEST(it_has_the_limits_of_exp)
{
    const double large[] = {746, 767.9, 768.1, 1e4, 3e9, 1e17, 1e308, INFINITY};
    for (size_t k = 0; k < COUNT(large); k++) {
        ck_assert(psoda_straight_exp(large[k]) == INFINITY);
        ck_assert(psoda_straight_exp(-large[k]) == 0.0);
    }
    ck_assert(psoda_straight_exp(709.79) == INFINITY);
    ck_assert(psoda_straight_exp(0.0) == 1.0 && psoda_straight_exp(-0.0) == 1.0);
    ck_assert_double_nan(psoda_straight_exp(NAN));
    ck_assert_double_nan(psoda_straight_exp(psoda_from_bits(0x7ff80000deadbeefLL)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("exponential");
    test_add(suite, it_is_good_to_an_ulp_down_to_subnormal_results, AUTO_GRAPH);
    test_add(suite, it_has_the_limits_of_exp, AUTO_GRAPH);
    return suite;
}
