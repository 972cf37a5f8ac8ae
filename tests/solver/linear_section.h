/* Per model: a whole section, whose <prefix>_run does all its linear algebra on a linear_case.
 * The model is f = A sin y. */
#define PSODA_PARAMS 0
#include "solver/solver.h"

PSODA_FN void model_prepare(const psoda_real *given, psoda_real *p)
{
    (void)given;
    (void)p;
}

PSODA_MODEL_FN int model_rhs(int n, psoda_real t, const psoda_real *y, const psoda_real *p,
                             psoda_real *f, psoda_real *work, void *user)
{
    (void)t;
    (void)p;
    (void)work;
    const linear_case *test = user;
    for (int i = 0; i < n; i++) {
        PSODA_Y(f, i) = 0.0;
        for (int j = 0; j < n; j++)
            PSODA_Y(f, i) += test->matrix[i][j] * sin(PSODA_Y(y, j));
    }
    return test->fenced && PSODA_Y(y, 0) > test->y[0];
}

static void OWN(difference)(solver_context *ctx, linear_case *test)
{
    const solver_arrays *a = &ctx->arrays;
    PSODA_EACH_STATE (i, a) {
        PSODA_AT(a, y, i) = test->y[i];
        PSODA_AT(a, weight, i) = test->weights[i];
    }
    evaluate_rhs(ctx, 0.0, a->y, a->f);
    evaluate_jacobian(ctx, 0.0, 1e-3);
    PSODA_EACH_STATE (i, a)
        PSODA_EACH_IN_ROW(a, i, test->differences[i][j] = PSODA_AT(a, matrix, slot))
    test->probes = (int)ctx->counts.rhs_calls - 1;
}

static void OWN(factor_and_solve)(const solver_arrays *a, linear_case *test)
{
    matrix_clear(a);
    PSODA_EACH_STATE (i, a) {
        PSODA_AT(a, f, i) = test->b[i];
        PSODA_EACH_IN_ROW(a, i, PSODA_AT(a, matrix, slot) = test->matrix[i][j])
    }
    test->norm = matrix_norm(a);
    test->bad_pivots = matrix_factor(a, test->shift);
    matrix_solve(a);
    PSODA_EACH_STATE (i, a)
        test->x[i] = PSODA_AT(a, f, i);
}

static void OWN(run)(linear_case *test)
{
    psoda_tolerance tolerances[MOST_STATES];
    psoda_settings settings = settings_for(test->n, 1e-6, tolerances);
    settings.user = test;
    const size_t length = PSODA_SCRATCH_LENGTH(test->n) * PSODA_TILE + 1;
    double *scratch = malloc(length * sizeof *scratch);
    if (!scratch)
        abort();
    memset(scratch, 0xff, length * sizeof *scratch);
    solver_context ctx = {0};
    PSODA_PLACE_ARRAYS(&ctx.arrays, &settings, scratch, NULL, PSODA_TILE - 1);
    OWN(difference)(&ctx, test);
    OWN(factor_and_solve)(&ctx.arrays, test);
    free(scratch);
}

#include "kernels/end.h"
