/* The BDF and Adams-Moulton formulas in Nordsieck form (Radhakrishnan and Hindmarsh 1993), with
 * the stability limits of Petzold (1983). tests/solver/test_formulas.c checks them.
 *
 * Each table runs over the formulas: none, BDF 1 to 5, Adams 1 to 12. That way the lanes of a
 * warp, whatever their orders, read one cache line. */
#ifndef PSODA_SOLVER_LSODA_FORMULAS_H
#define PSODA_SOLVER_LSODA_FORMULAS_H

#include "state/portable.h"
#include "state/settings.h"

#define PSODA_FORMULAS 32 /* 18, padded to whole lines */
#define PSODA_CACHE_LINE __attribute__((aligned(128)))

PSODA_FN int psoda_formula_index(int stiff, int order)
{
    return stiff ? order : PSODA_MAX_BDF_ORDER + order;
}

/* clang-format off */

/* History row j gains psoda_update[j] times the correction. The entry for the row above a
 * formula's order starts that row, should the order rise. */
PSODA_TABLE PSODA_CACHE_LINE double psoda_update[PSODA_MAX_ADAMS_ORDER + 1][PSODA_FORMULAS] = {
    {0, 1, 2./3, 6./11, 12./25, 60./137,
     1, 1./2, 5./12, 3./8, 251./720, 95./288, 19087./60480, 5257./17280, 1070017./3628800,
     25713./89600, 26842253./95800320, 4777223./17418240},
    {0, 1, 1, 1, 1, 1,
     1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
    {0, 1./2, 1./3, 6./11, 7./10, 225./274,
     1./2, 1./2, 3./4, 11./12, 25./24, 137./120, 49./40, 363./280, 761./560, 7129./5040,
     7381./5040, 83711./55440},
    {0, 0, 1./9, 1./11, 1./5, 85./274,
     0, 1./6, 1./6, 1./3, 35./72, 5./8, 203./270, 469./540, 29531./30240, 6515./6048,
     177133./151200, 190553./151200},
    {0, 0, 0, 1./44, 1./50, 15./274,
     0, 0, 1./24, 1./24, 5./48, 17./96, 49./192, 967./2880, 267./640, 4523./9072, 84095./145152,
     341747./518400},
    {0, 0, 0, 0, 1./250, 1./274,
     0, 0, 0, 1./120, 1./120, 1./40, 7./144, 7./90, 1069./9600, 19./128, 341693./1814400,
     139381./604800},
    {0, 0, 0, 0, 0, 1./1644,
     0, 0, 0, 0, 1./720, 1./720, 7./1440, 23./2160, 3./160, 3013./103680, 8591./207360,
     242537./4354560},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 1./5040, 1./5040, 1./1260, 13./6720, 5./1344, 7513./1209600, 1903./201600},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 0, 1./40320, 1./40320, 1./8960, 29./96768, 121./193536, 10831./9676800},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 0, 0, 1./362880, 1./362880, 1./72576, 11./272160, 11./120960},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 0, 0, 0, 1./3628800, 1./3628800, 11./7257600, 1./207360},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 0, 0, 0, 0, 1./39916800, 1./39916800, 1./6652800},
    {0, 0, 0, 0, 0, 0,
     0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1./479001600, 1./479001600}};

/* The local error, for each unit of correction. */
PSODA_TABLE PSODA_CACHE_LINE float psoda_error_here[PSODA_FORMULAS] = {
    0, 0.5F, 0.2222222F, 0.1363636F, 0.096F, 0.0729927F,
    0.5F, 0.08333333F, 0.04166667F, 0.02638889F, 0.01875F, 0.01426918F, 0.01136739F,
    0.009356537F, 0.007892554F, 0.00678585F, 0.005924056F, 0.005236693F};

/* The error at one order less, for each unit of the top row. */
PSODA_TABLE PSODA_CACHE_LINE float psoda_error_below[PSODA_FORMULAS] = {
    0, 0.0F, 1.0F, 2.0F, 6.0F, 24.0F,
    0.0F, 1.0F, 0.5F, 1.0F, 3.166667F, 13.5F, 71.91667F, 458.3333F, 3395.3F, 28640.5F,
    270869.4F, 2837632.0F};

/* The error at one order more, for each unit of change in the correction. */
PSODA_TABLE PSODA_CACHE_LINE float psoda_error_above[PSODA_FORMULAS] = {
    0, 0.3333333F, 0.1666667F, 0.1090909F, 0.08F, 0.06256517F,
    0.08333333F, 0.04166667F, 0.02638889F, 0.01875F, 0.01426918F, 0.01136739F, 0.009356537F,
    0.007892554F, 0.00678585F, 0.005924056F, 0.005236693F, 0.004677498F};

/* The error of the other method at the same order, relative to this one's. */
PSODA_TABLE PSODA_CACHE_LINE float psoda_error_across[PSODA_FORMULAS] = {
    0, 1.0F, 0.25F, 0.1666667F, 0.1319444F, 0.1125F,
    1.0F, 4.0F, 6.0F, 7.578947F, 8.888889F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};

/* By order, from 0 to 13: the largest |h| times the Lipschitz constant that Adams takes safely. */
PSODA_TABLE PSODA_CACHE_LINE float psoda_adams_stability[] = {
    0, 0.5F, 0.575F, 0.55F, 0.45F, 0.35F, 0.25F, 0.2F, 0.15F, 0.1F, 0.075F, 0.05F, 0.025F, 0};

/* clang-format on */

#endif
