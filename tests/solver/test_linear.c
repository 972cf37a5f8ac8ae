/* Dense, band and sparse LU against identities, and difference Jacobians against exact ones. */
#include "tests/solver/harness.h"

/* Loops go in groups as on a GPU, but small enough that a row of these matrices has several. */
#define PSODA_GROUP(size) 2

typedef struct {
    int n;
    double matrix[MOST_STATES][MOST_STATES], shift;
    double y[MOST_STATES], weights[MOST_STATES], b[MOST_STATES];
    bool fenced; /* the model fails above y[0] */

    double x[MOST_STATES], differences[MOST_STATES][MOST_STATES], norm;
    int probes;
    bool bad_pivots;
} linear_case;

#define PSODA_PREFIX dense
#define PSODA_STATES 0
#define PSODA_TILE 32
#include "tests/solver/linear_section.h"

/* These two take the paths that a GPU takes for vectors, and matrices, in registers. */
#define PSODA_PREFIX unrolled
#define PSODA_STATES 7
#define PSODA_UNROLLED 1
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX tiny
#define PSODA_STATES 4
#define PSODA_UNROLLED 1
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX band
#define PSODA_STATES 0
#define PSODA_MATRIX PSODA_BAND
#define PSODA_LOWER 3
#define PSODA_UPPER 1
#define PSODA_TILE 32
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX unrolled_band
#define PSODA_STATES 8
#define PSODA_MATRIX PSODA_BAND
#define PSODA_LOWER 1
#define PSODA_UPPER 2
#define PSODA_UNROLLED 1
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX upper_band
#define PSODA_STATES 0
#define PSODA_MATRIX PSODA_BAND
#define PSODA_LOWER 0
#define PSODA_UPPER 2
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX lower_band
#define PSODA_STATES 0
#define PSODA_MATRIX PSODA_BAND
#define PSODA_LOWER 2
#define PSODA_UPPER 0
#include "tests/solver/linear_section.h"

#define PSODA_PREFIX straight
#include "tests/solver/ring_steps.h"

#include "tests/solver/linear_section.h"

#define PSODA_PREFIX rolled
#include "tests/solver/ring_pattern.h"

#include "tests/solver/linear_section.h"

enum { TRIALS = 200, FULL = MOST_STATES, RING = -1 };

typedef struct {
    void (*run)(linear_case *test);
    int n; /* 0: any */
    int lower, upper;
} layout;

enum { EXCHANGING_LAYOUTS = 5, PIVOTED_LAYOUTS = 7 };
static const layout layouts[] = {
    {dense_run, 0, FULL, FULL}, {unrolled_run, 7, FULL, FULL}, {tiny_run, 4, FULL, FULL},
    {band_run, 0, 3, 1},        {unrolled_band_run, 8, 1, 2},  {upper_band_run, 0, 0, 2},
    {lower_band_run, 0, 2, 0},  {straight_run, 4, RING, RING}, {rolled_run, 4, RING, RING}};

static const int ring_reads[] = {2, 3, 1, 0};

static bool has_entry(const layout *shape, int i, int j)
{
    if (shape->lower == RING)
        return j == i || j == ring_reads[i];
    return j >= i - shape->lower && j <= i + shape->upper;
}

/* Fixed pivots get the dominant diagonal that a short step gives them. */
static linear_case random_case(const layout *shape, int any_n, uint64_t *seed)
{
    linear_case test = {.n = shape->n ? shape->n : any_n};
    test.shift = draw(seed) + (shape->lower == RING ? 4.0 : 0.0);
    for (int i = 0; i < test.n; i++) {
        test.y[i] = 0.75 + draw(seed) / 2;
        test.weights[i] = 1e6 * exp(3.0 * draw(seed));
        test.b[i] = draw(seed);
        for (int j = 0; j < test.n; j++)
            test.matrix[i][j] = has_entry(shape, i, j) ? draw(seed) : 0.0;
    }
    return test;
}

/* The residual is what rounding the matrix would give, however ill-conditioned that is. */
static void assert_solved(const linear_case *test)
{
    double size = 1.0;
    for (int i = 0; i < test->n; i++)
        size = fmax(size, fabs(test->x[i]));
    ck_assert(!test->bad_pivots && isfinite(size));
    for (int i = 0; i < test->n; i++) {
        double residual = -test->b[i] - test->shift * test->x[i];
        for (int j = 0; j < test->n; j++)
            residual += test->matrix[i][j] * test->x[j];
        ck_assert_double_le(fabs(residual), 16 * test->n * PSODA_EPSILON * size);
    }
}

START_TEST(the_solution_satisfies_the_shifted_system)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < TRIALS; trial++) {
        linear_case test = random_case(&layouts[_i], 1 + trial % MOST_STATES, &seed);
        layouts[_i].run(&test);
        assert_solved(&test);
    }
}
END_TEST

/* n is even, or a narrow band with no diagonal would be singular. */
START_TEST(pivoting_gets_past_a_zero_diagonal)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < TRIALS; trial++) {
        linear_case test = random_case(&layouts[_i], 2 + 2 * trial % MOST_STATES, &seed);
        for (int i = 0; i < test.n; i++)
            test.matrix[i][i] = test.shift;
        layouts[_i].run(&test);
        assert_solved(&test);
    }
}
END_TEST

START_TEST(a_singular_matrix_gives_no_finite_solution)
{
    uint64_t seed = 6;
    linear_case test = random_case(&layouts[_i], 6, &seed);
    for (int i = 0; i < test.n; i++)
        test.matrix[i][2] = i == 2 ? test.shift : 0.0;
    layouts[_i].run(&test);
    ck_assert(!isfinite(test.x[2]));
}
END_TEST

START_TEST(a_tiny_fixed_pivot_is_reported)
{
    uint64_t seed = 7;
    linear_case test = random_case(&layouts[_i], 0, &seed);
    for (int i = 0; i < test.n; i++)
        test.matrix[i][ring_reads[i]] = 2.0;
    test.matrix[2][2] = test.shift + 1e-13;
    layouts[_i].run(&test);
    ck_assert(test.bad_pivots);
}
END_TEST

START_TEST(the_norm_is_the_largest_weighted_row_sum)
{
    uint64_t seed = 8;
    for (int trial = 0; trial < TRIALS; trial++) {
        linear_case test = random_case(&layouts[_i], 1 + trial % MOST_STATES, &seed);
        layouts[_i].run(&test);
        double norm = 0.0;
        for (int i = 0; i < test.n; i++) {
            double sum = 0.0;
            for (int j = 0; j < test.n; j++)
                sum += fabs(test.matrix[i][j]) * test.weights[i] / test.weights[j];
            norm = fmax(norm, sum);
        }
        ck_assert_double_eq_tol(test.norm, norm, 1e-5 * norm);
    }
}
END_TEST

static double worst_difference(const linear_case *test)
{
    double worst = 0.0;
    for (int i = 0; i < test->n; i++) {
        for (int j = 0; j < test->n; j++) {
            const double exact = test->matrix[i][j] * cos(test->y[j]);
            const double error = fabs(test->differences[i][j] - exact);
            worst = isnan(error) ? INFINITY : fmax(worst, error);
        }
    }
    return worst;
}

START_TEST(differences_match_the_exact_jacobian_in_one_call_for_each_colour)
{
    const layout *shape = &layouts[_i];
    uint64_t seed = 9;
    for (int trial = 0; trial < TRIALS; trial++) {
        linear_case test = random_case(shape, 1 + trial % MOST_STATES, &seed);
        shape->run(&test);
        ck_assert_double_le(worst_difference(&test), 2e-6);
        const int width = shape->lower == RING ? 2 : shape->lower + shape->upper + 1;
        ck_assert_int_le(test.probes, shape->lower == FULL ? test.n : width);
    }
}
END_TEST

START_TEST(differences_turn_back_at_the_edge_of_the_domain)
{
    uint64_t seed = 10;
    linear_case test = random_case(&layouts[_i], 9, &seed);
    test.fenced = true;
    layouts[_i].run(&test);
    ck_assert_double_le(worst_difference(&test), 1e-4);
}
END_TEST

Suite *test_suite(void)
{
    const int all = COUNT(layouts);
    TCase *tests = tcase_create("linear");
    tcase_add_loop_test(tests, the_solution_satisfies_the_shifted_system, 0, all);
    tcase_add_loop_test(tests, pivoting_gets_past_a_zero_diagonal, 0, EXCHANGING_LAYOUTS);
    tcase_add_loop_test(tests, a_singular_matrix_gives_no_finite_solution, 0, PIVOTED_LAYOUTS);
    tcase_add_loop_test(tests, a_tiny_fixed_pivot_is_reported, PIVOTED_LAYOUTS, all);
    tcase_add_loop_test(tests, the_norm_is_the_largest_weighted_row_sum, 0, all);
    tcase_add_loop_test(tests, differences_match_the_exact_jacobian_in_one_call_for_each_colour, 0,
                        all);
    tcase_add_loop_test(tests, differences_turn_back_at_the_edge_of_the_domain, 0, all);
    return suite_of("linear", tests);
}
