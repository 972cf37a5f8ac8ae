/* Per model: wraps an author's plain rhs and jacobian in the solver's model calls. */

/* Their later definitions take the linkage and device qualifier from here. */
#if PSODA_GPU
#pragma nv_diag_suppress 20037
#endif
static PSODA_DEVICE void PSODA_PLAIN_RHS(double, const double *, const double *, double *);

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
    (void)user;
    /* A derivative that the model forgets must fail the system, not feed it stale values. */
    PSODA_UNROLL_STATES
    for (int i = 0; i < (PSODA_STATES ? PSODA_STATES : n); i++)
        f[i] = PSODA_NAN;
    PSODA_PLAIN_RHS(t, y, p, f);
    return 0;
}

#if PSODA_JACOBIAN == PSODA_SUPPLIED
static PSODA_DEVICE __attribute__((unused)) void
PSODA_PLAIN_JACOBIAN(double, const double *, const double *, double *, double *);

PSODA_MODEL_FN void model_supplied_jacobian(int n, double t, const double *y, const double *p,
                                            double *dfdy, double *dfdt, void *user)
{
    (void)n;
    (void)user;
    PSODA_PLAIN_JACOBIAN(t, y, p, dfdy, dfdt);
}
#endif
