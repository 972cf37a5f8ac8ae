/* Per model: wraps an author's plain rhs and jacobian in the solver's model calls. */

/* Their later definitions take the linkage and device qualifier from here. */
#if PSODA_GPU
#pragma nv_diag_suppress 20037
#endif
static PSODA_DEVICE void PSODA_PLAIN_RHS(double t, const double *y, const double *p, double *f);

/* A value that the model forgets must show as NaN, not as a stale number. */
PSODA_FN void blank_values(double *values, int count)
{
    PSODA_UNROLL_STATES
    for (int i = 0; i < count; i++)
        values[i] = PSODA_NAN;
}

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
    blank_values(f, PSODA_STATES ? PSODA_STATES : n);
    PSODA_PLAIN_RHS(t, y, p, f);
    return 0;
}

#if PSODA_JACOBIAN == PSODA_SUPPLIED
/* NOLINTNEXTLINE(clang-diagnostic-ignored-attributes): it may be defined already */
static PSODA_DEVICE __attribute__((unused)) void
PSODA_PLAIN_JACOBIAN(double t, const double *y, const double *p, double *dfdy, double *dfdt);

PSODA_MODEL_FN void model_supplied_jacobian(int n, double t, const double *y, const double *p,
                                            double *dfdy, double *dfdt, void *user)
{
    (void)n;
    (void)user;
    PSODA_PLAIN_JACOBIAN(t, y, p, dfdy, dfdt);
}
#endif

#if PSODA_ROOTS > 0
static PSODA_DEVICE void PSODA_PLAIN_ROOTS(double t, const double *y, const double *p, double *g);

PSODA_EVENT_FN void model_roots(double t, const double *y, const double *given, double *g,
                                double *work)
{
    (void)work;
    blank_values(g, PSODA_ROOTS);
    PSODA_PLAIN_ROOTS(t, y, given, g);
}
#endif

#if PSODA_OBSERVABLES > 0
static PSODA_DEVICE __attribute__((unused)) void
PSODA_PLAIN_OBSERVE(double t, const double *y, const double *p, double *values);

PSODA_EVENT_FN void model_observe(double t, const double *y, const double *given, double *values,
                                  double *work)
{
    (void)work;
    blank_values(values, PSODA_OBSERVABLES);
    PSODA_PLAIN_OBSERVE(t, y, given, values);
}
#endif

#if PSODA_HAS_ON_ROOT
static PSODA_DEVICE void PSODA_PLAIN_ON_ROOT(double t, const int *fired, double *y, double *p);

PSODA_EVENT_FN void model_on_root(double t, const int *fired, double *y, double *given,
                                  double *work)
{
    (void)work;
    PSODA_PLAIN_ON_ROOT(t, fired, y, given);
}
#endif
