/* Models of some tens of states, whose right-hand side goes in parts and whose LU in blocks. */
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "state/key.h"
#include "tests/support/solving.h"
#include "tests/support/source.h"

enum { STATES = 47 }; /* so that the last block of rows is short */

/* Very stiff exchanges between the departures from y[i] = cos(t + i), which is thus the solution.
 * Their mean feeds back gently, and would make the matrix dense. */
#define NETWORK(hold)                                                         \
    "static double psoda_hold(double x) { return x; }\n" RHS(                 \
        "double e[47], mean = 0;\n"                                           \
        "for (int i = 0; i < 47; i++) {\n"                                    \
        "    e[i] = y[i] - cos(t + i);\n"                                     \
        "    mean += e[i] / 47;\n"                                            \
        "}\n"                                                                 \
        "for (int i = 0; i < 47; i++)\n"                                      \
        "    f[i] = -sin(t + i) - 100 * e[i] + " hold ";\n"                   \
        "unsigned seed = 1;\n"                                                \
        "for (int k = 0; k < 260; k++) {\n"                                   \
        "    seed = seed * 1664525u + 1013904223u;\n"                         \
        "    const int from = (seed >> 8) % 47, to = (seed >> 20) % 47;\n"    \
        "    const double flux = 1e5 * e[from] * exp(0.001 * k * e[from]);\n" \
        "    f[from] -= flux;\n"                                              \
        "    f[to] += flux;\n"                                                \
        "}\n")

static const test_model sparse = {.rhs = NETWORK("0"), .options = {.n_states = STATES}};
static const test_model held = {.rhs = NETWORK("psoda_hold(mean)"),
                                .options = {.n_states = STATES}};

static void assert_solves(const test_model *model)
{
    double y0[STATES];
    double wanted[STATES];
    for (int i = 0; i < STATES; i++) {
        y0[i] = cos(i) + 0.1 * sin(7 * i);
        wanted[i] = cos(2.0 + i);
    }
    const psoda_batch batch = {
        .n_systems = 3, .n_times = 1, .shared = {.y0 = y0, .times = (const double[]){2.0}}};
    /* A wrong matrix would need a million steps. */
    const test_result result =
        test_solve(test_open(model), batch, (psoda_options){.max_steps = 1000});
    assert_ending("network", &result, 2, PSODA_SUCCESS);
    assert_row("network", &result, 2, 0, wanted, (test_margin){1e-5, 1e-6});
}

START_TEST(a_stiff_network_is_solved)
{
    assert_solves(&sparse);
}
END_TEST

START_TEST(a_held_mean_changes_no_result)
{
    assert_solves(&held);
}
END_TEST

static bool unit_has(const psoda_equations *equations, unsigned key, const char *text)
{
    char *unit;
    ck_assert_int_eq(psoda_write_unit(equations, "m", &key, 1, &unit, NULL), PSODA_OK);
    const bool found = strstr(unit, text) != NULL;
    free(unit);
    return found;
}

START_TEST(only_lsoda_leaves_out_what_is_held)
{
    psoda_equations *equations;
    ck_assert_int_eq(psoda_equations_from_source(held.rhs, &held.options, &equations, NULL),
                     PSODA_OK);
    ck_assert(psoda_equations_info(equations)->holds_values);
    ck_assert_uint_lt(psoda_equations_info(equations)->nonzeros, 260 + STATES);
    ck_assert(unit_has(equations, PSODA_KEY_LSODA, "#define PSODA_SPARSE_PIVOTS"));
    ck_assert(unit_has(equations, PSODA_KEY_LSODA, "m_0_rhs_1("));
    ck_assert(unit_has(equations, PSODA_KEY_ROSENBROCK, "#define PSODA_MATRIX PSODA_DENSE"));
    ck_assert(unit_has(equations, PSODA_KEY_LSODA, "#define PSODA_POLYNOMIAL 0"));
    psoda_equations_free(equations);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("tangled models");
    test_add(suite, a_stiff_network_is_solved, ONESTEP_GRAPH);
    test_add(suite, a_held_mean_changes_no_result, LSODA_GRAPH);
    test_add(suite, only_lsoda_leaves_out_what_is_held, AUTO_GRAPH);
    return suite;
}
