/* Per model: wraps a psoda_rhs_function and its Jacobian in the solver's model calls. */

/* In a unit they come later, and take their linkage and device qualifier from here. */
#ifndef PSODA_NAME
#if PSODA_GPU
#pragma nv_diag_suppress 20037
#endif
static PSODA_DEVICE int PSODA_RHS_FUNCTION(int n, double t, const double *y, const double *p,
                                           double *f, void *user);
#ifdef PSODA_JACOBIAN_FUNCTION
static PSODA_DEVICE void PSODA_JACOBIAN_FUNCTION(int n, double t, const double *y, const double *p,
                                                 double *dfdy, double *dfdt, void *user);
#endif
#endif

PSODA_FN void model_prepare(const psoda_real *given, psoda_real *p)
{
    PSODA_UNROLL_BY(32)
    for (int i = 0; i < PSODA_PARAMS; i++)
        p[i] = given[i];
}

PSODA_MODEL_FN int model_rhs(int n, psoda_real t, const psoda_real *y, const psoda_real *p,
                             psoda_real *f, psoda_real *work, void *user)
{
    (void)work;
#ifdef PSODA_JACOBIAN_FUNCTION
    (void)PSODA_JACOBIAN_FUNCTION; /* a kernel with no matrix never calls it */
#endif
    /* A value that the model forgets must show as NaN, not as a stale number. */
    PSODA_UNROLL_STATES
    for (int i = 0; i < (PSODA_STATES ? PSODA_STATES : n); i++)
        f[i] = PSODA_NAN;
    return PSODA_RHS_FUNCTION(n, t, y, p, f, user);
}

#if PSODA_HAS_MATRIX && PSODA_JACOBIAN == PSODA_SUPPLIED
PSODA_MODEL_FN void model_supplied_jacobian(int n, double t, const double *y, const double *p,
                                            double *dfdy, double *dfdt, void *user)
{
    PSODA_JACOBIAN_FUNCTION(n, t, y, p, dfdy, dfdt, user);
}
#endif
