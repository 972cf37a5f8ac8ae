/* Four systems in one vector, with orders, steps and acceptance of their own, get the bits that
 * each gets alone. */
#define PSODA_PREFIX narrow
#include "tests/solver/width_section.h"

#include "solver/lsoda/formulas.h"

/* Returns the highest row in use. */
static int random_input(width_input *input, uint64_t *seed)
{
    const int order = 1 + (int)(PSODA_MAX_ADAMS_ORDER * fabs(draw(seed)));
    const bool accepted = draw(seed) > -0.4;
    const int moved = order + (int)floor((accepted ? 1.5 : 1.0) * draw(seed) + accepted * 0.5);
    const int next_order = psoda_min_int(psoda_max_int(moved, 1), PSODA_MAX_ADAMS_ORDER);
    const double ratio = exp(draw(seed));
    *input = (width_input){.accepted = accepted, .h = 0.2 + 0.1 * draw(seed)};
    input->params[0] = draw(seed);
    input->params[1] = draw(seed);
    for (int j = 0; j < WIDE_ROWS; j++) {
        input->update[j] = psoda_update[j][accepted ? psoda_formula_index(0, order) : 0];
        input->scale[j] = j <= next_order ? pow(ratio, j) : 0.0;
        /* The last state is zeros of both signs. */
        for (int i = 0; i < WIDE_STATES; i++)
            input->rows[j][i] = draw(seed) * (j <= order && i < WIDE_STATES - 1 ? exp(-j) : 0.0);
    }
    for (int i = 0; i < WIDE_STATES; i++)
        input->correction[i] = (i < WIDE_STATES - 1 ? 1e-3 : 0.0) * draw(seed);
    for (int slot = 0; slot < WIDE_SLOTS; slot++)
        input->jacobian[slot] = slot == 4 || slot == 7 ? 0.0 : draw(seed);
    return psoda_max_int(order, next_order);
}

/* Lane 1 may have a bad pivot, and lane 2 a NaN. */
START_TEST(each_lane_of_a_vector_equals_width_one)
{
    uint64_t seed = 11;
    for (int trial = 0; trial < 500; trial++) {
        width_input inputs[WIDE_LANES];
        width_output wide[WIDE_LANES];
        int tops[WIDE_LANES];
        int top = 0;
        for (int lane = 0; lane < WIDE_LANES; lane++) {
            tops[lane] = random_input(&inputs[lane], &seed);
            top = psoda_max_int(top, tops[lane]);
        }
        const bool spoiled = trial % 5 == 0;
        if (spoiled) {
            inputs[1].jacobian[0] = 1.0 / inputs[1].h;
            inputs[2].rows[0][0] = NAN;
        }
        wide_attempt(inputs, top, wide);
        ck_assert(wide[1].bad_pivots == spoiled && wide[2].finite != spoiled);
        ck_assert(isnan(wide[2].norm) ? spoiled : !spoiled);
        for (int lane = 0; lane < WIDE_LANES; lane += spoiled ? 3 : 1) {
            width_output narrow;
            narrow_attempt(&inputs[lane], tops[lane], &narrow);
            ck_assert(narrow.finite == 1.0);
            ck_assert_mem_eq(&narrow, &wide[lane], sizeof narrow);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("width");
    tcase_add_test(tests, each_lane_of_a_vector_equals_width_one);
    return suite_of("width", tests);
}
