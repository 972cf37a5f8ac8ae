/* The order of each formula, of its error estimate and of its interpolant, from single steps. */
#include "tests/support/harness.h"

#define PSODA_PREFIX tsit5
#define PSODA_KEY PSODA_KEY_EXPLICIT
#include "tests/onestep/step_section.h"

#define PSODA_PREFIX verner7
#define PSODA_KEY (PSODA_KEY_EXPLICIT | PSODA_KEY_TIGHT)
#include "tests/onestep/step_section.h"

#define PSODA_PREFIX rodas4
#define PSODA_KEY PSODA_KEY_ROSENBROCK
#define PSODA_ROSENBROCK_ORDER 4
#include "tests/onestep/step_section.h"

#define PSODA_PREFIX rodas5p
#define PSODA_KEY (PSODA_KEY_ROSENBROCK | PSODA_KEY_TIGHT)
#include "tests/onestep/step_section.h"

typedef struct {
    const char *name;
    step_function *step;
    int order, dense_order;
    double h; /* short enough for the leading term to rule, long enough to clear rounding */
    int stiff_order, stiff_dense_order; /* of the local errors, as h rate goes to infinity */
} formula;

enum { FIRST_ROSENBROCK = 2 };
static const formula formulas[] = {
    {"Tsit5", tsit5_step, 5, 5, 0.04, 0, 0},
    {"Verner 7", verner7_step, 7, 7, 0.2, 0, 0},
    {"RODAS", rodas4_step, 4, 3, 0.02, 1, 3},
    {"Rodas5P", rodas5p_step, 5, 4, 0.04, 3, 4},
};

static const step_problem nonlinear = {-1, 1};

static double larger(const double *errors)
{
    return fmax(errors[0], errors[1]);
}

/* The errors are of a step and of half of it. */
static void assert_order(const formula *tested, const char *what, double whole, double half,
                         int wanted)
{
    const double order = log2(whole / half);
    ck_assert_msg(order > wanted - 0.35, "%s, %s: order %.2f, wanted %d", tested->name, what, order,
                  wanted);
}

START_TEST(orders_on_a_nonlinear_forced_problem)
{
    const formula *tested = &formulas[_i / 2];
    const double h = _i % 2 ? -tested->h : tested->h;
    const step_errors whole = tested->step(nonlinear, h);
    const step_errors half = tested->step(nonlinear, h / 2);
    assert_order(tested, "end", larger(whole.end), larger(half.end), tested->order + 1);
    assert_order(tested, "estimate", half.estimate, tested->step(nonlinear, h / 4).estimate,
                 tested->order);
    assert_order(tested, "interpolant", larger(whole.inside), larger(half.inside),
                 tested->dense_order + 1);
}
END_TEST

/* Some published estimates are zero for y' = g(t), whatever the step. */
START_TEST(estimate_sees_a_quadrature)
{
    const step_errors errors = formulas[_i].step((step_problem){0, 0}, 0.5);
    ck_assert_double_gt(larger(errors.end), 1e-13);
    ck_assert_double_gt(errors.estimate, larger(errors.end));
}
END_TEST

/* A stiffly accurate step's error falls as 1 / rate. The interpolant's does not. */
START_TEST(orders_on_prothero_robinson)
{
    const formula *tested = &formulas[_i];
    const step_errors whole = tested->step((step_problem){-1e4, 0}, 0.1);
    const step_errors half = tested->step((step_problem){-1e4, 0}, 0.05);
    const step_errors stiffer = tested->step((step_problem){-2e4, 0}, 0.1);
    assert_order(tested, "end", whole.end[0], half.end[0], tested->stiff_order);
    assert_order(tested, "end, in the rate", whole.end[0], stiffer.end[0], 1);
    assert_order(tested, "interpolant", whole.inside[0], half.inside[0], tested->stiff_dense_order);
}
END_TEST

/* The estimate is mostly the larger. RODAS's passes near zero at one h rate. */
START_TEST(estimate_follows_the_error_at_any_stiffness)
{
    for (int k = -8; k <= 32; k++) {
        const double rate = -pow(10, k / 4.0);
        for (int halvings = 0; halvings < 4; halvings++) {
            const double h = ldexp(1, -halvings);
            const step_errors errors = formulas[_i].step((step_problem){rate, 0}, h);
            ck_assert_msg(larger(errors.end) < 3 * errors.estimate,
                          "%s, rate %g, h %g: %g, estimated as %g", formulas[_i].name, rate, h,
                          larger(errors.end), errors.estimate);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    const int count = COUNT(formulas);
    Suite *suite = suite_create("onestep_orders");
    TCase *orders = tcase_create("orders");
    tcase_add_loop_test(orders, orders_on_a_nonlinear_forced_problem, 0, 2 * count);
    tcase_add_loop_test(orders, estimate_sees_a_quadrature, 0, count);
    tcase_add_loop_test(orders, orders_on_prothero_robinson, FIRST_ROSENBROCK, count);
    tcase_add_loop_test(orders, estimate_follows_the_error_at_any_stiffness, FIRST_ROSENBROCK,
                        count);
    suite_add_tcase(suite, orders);
    return suite;
}
