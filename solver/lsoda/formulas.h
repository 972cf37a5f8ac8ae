/* The Adams-Moulton and BDF formulas in Nordsieck form (Radhakrishnan and Hindmarsh 1993,
 * section 2.3), with the stability limits of Petzold (1983). tests/solver/test_history.c derives
 * them again. */
#ifndef PSODA_SOLVER_LSODA_FORMULAS_H
#define PSODA_SOLVER_LSODA_FORMULAS_H

#include "state/portable.h"
#include "state/settings.h"

typedef struct {
    /* Row j gains update[j] times the correction. The entry after the order starts a new row. */
    double update[PSODA_MAX_ADAMS_ORDER + 1];
    float error;        /* local error for each unit of correction */
    float lower_error;  /* at one order less, for each unit of the top row */
    float higher_error; /* at one order more, for each unit of change in the correction */
    float other_error;  /* of the other method at this order, relative to this one */
    float stability;    /* the largest safe |h| L for Adams at this order */
} psoda_formula;

/* Formula 0 is none. */
PSODA_FN int psoda_formula_index(int stiff, int order)
{
    return stiff * PSODA_MAX_ADAMS_ORDER + order;
}

PSODA_FN int psoda_formula_order(int index)
{
    return index > PSODA_MAX_ADAMS_ORDER ? index - PSODA_MAX_ADAMS_ORDER : index;
}

PSODA_TABLE psoda_formula psoda_formulas[] = {
    {{0.0}, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F},
    /* Adams 1 */
    {{1.0, 1.0, 1.0 / 2}, 0.5F, 0.0F, 0.08333333F, 1.0F, 0.5F},
    /* Adams 2 */
    {{1.0 / 2, 1.0, 1.0 / 2, 1.0 / 6}, 0.08333333F, 1.0F, 0.04166667F, 4.0F, 0.575F},
    /* Adams 3 */
    {{5.0 / 12, 1.0, 3.0 / 4, 1.0 / 6, 1.0 / 24}, 0.04166667F, 0.5F, 0.02638889F, 6.0F, 0.55F},
    /* Adams 4 */
    {{3.0 / 8, 1.0, 11.0 / 12, 1.0 / 3, 1.0 / 24, 1.0 / 120},
     0.02638889F,
     1.0F,
     0.01875F,
     7.578947F,
     0.45F},
    /* Adams 5 */
    {{251.0 / 720, 1.0, 25.0 / 24, 35.0 / 72, 5.0 / 48, 1.0 / 120, 1.0 / 720},
     0.01875F,
     3.166667F,
     0.01426918F,
     8.888889F,
     0.35F},
    /* Adams 6 */
    {{95.0 / 288, 1.0, 137.0 / 120, 5.0 / 8, 17.0 / 96, 1.0 / 40, 1.0 / 720, 1.0 / 5040},
     0.01426918F,
     13.5F,
     0.01136739F,
     0.0F,
     0.25F},
    /* Adams 7 */
    {{19087.0 / 60480, 1.0, 49.0 / 40, 203.0 / 270, 49.0 / 192, 7.0 / 144, 7.0 / 1440, 1.0 / 5040,
      1.0 / 40320},
     0.01136739F,
     71.91667F,
     0.009356537F,
     0.0F,
     0.2F},
    /* Adams 8 */
    {{5257.0 / 17280, 1.0, 363.0 / 280, 469.0 / 540, 967.0 / 2880, 7.0 / 90, 23.0 / 2160,
      1.0 / 1260, 1.0 / 40320, 1.0 / 362880},
     0.009356537F,
     458.3333F,
     0.007892554F,
     0.0F,
     0.15F},
    /* Adams 9 */
    {{1070017.0 / 3628800, 1.0, 761.0 / 560, 29531.0 / 30240, 267.0 / 640, 1069.0 / 9600, 3.0 / 160,
      13.0 / 6720, 1.0 / 8960, 1.0 / 362880, 1.0 / 3628800},
     0.007892554F,
     3395.3F,
     0.00678585F,
     0.0F,
     0.1F},
    /* Adams 10 */
    {{25713.0 / 89600, 1.0, 7129.0 / 5040, 6515.0 / 6048, 4523.0 / 9072, 19.0 / 128,
      3013.0 / 103680, 5.0 / 1344, 29.0 / 96768, 1.0 / 72576, 1.0 / 3628800, 1.0 / 39916800},
     0.00678585F,
     28640.5F,
     0.005924056F,
     0.0F,
     0.075F},
    /* Adams 11 */
    {{26842253.0 / 95800320, 1.0, 7381.0 / 5040, 177133.0 / 151200, 84095.0 / 145152,
      341693.0 / 1814400, 8591.0 / 207360, 7513.0 / 1209600, 121.0 / 193536, 11.0 / 272160,
      11.0 / 7257600, 1.0 / 39916800, 1.0 / 479001600},
     0.005924056F,
     270869.4F,
     0.005236693F,
     0.0F,
     0.05F},
    /* Adams 12 */
    {{4777223.0 / 17418240, 1.0, 83711.0 / 55440, 190553.0 / 151200, 341747.0 / 518400,
      139381.0 / 604800, 242537.0 / 4354560, 1903.0 / 201600, 10831.0 / 9676800, 11.0 / 120960,
      1.0 / 207360, 1.0 / 6652800, 1.0 / 479001600},
     0.005236693F,
     2837632.0F,
     0.004677498F,
     0.0F,
     0.025F},
    /* BDF 1 */
    {{1.0, 1.0, 1.0 / 2}, 0.5F, 0.0F, 0.3333333F, 1.0F, 0.5F},
    /* BDF 2 */
    {{2.0 / 3, 1.0, 1.0 / 3, 1.0 / 9}, 0.2222222F, 1.0F, 0.1666667F, 0.25F, 0.575F},
    /* BDF 3 */
    {{6.0 / 11, 1.0, 6.0 / 11, 1.0 / 11, 1.0 / 44},
     0.1363636F,
     2.0F,
     0.1090909F,
     0.1666667F,
     0.55F},
    /* BDF 4 */
    {{12.0 / 25, 1.0, 7.0 / 10, 1.0 / 5, 1.0 / 50, 1.0 / 250},
     0.096F,
     6.0F,
     0.08F,
     0.1319444F,
     0.45F},
    /* BDF 5 */
    {{60.0 / 137, 1.0, 225.0 / 274, 85.0 / 274, 15.0 / 274, 1.0 / 274, 1.0 / 1644},
     0.0729927F,
     24.0F,
     0.06256517F,
     0.1125F,
     0.35F},
};

#endif
