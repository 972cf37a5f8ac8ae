/* Per model: van der Pol's oscillator, a chain of states that each follow the one before, and a
 * last state that stays a zero of either sign. It takes any n from 3, and any width. */

PSODA_FN void model_prepare(const psoda_real *given, psoda_real *p)
{
    PSODA_P(p, 0) = given[0];
    PSODA_P(p, 1) = given[1];
}

PSODA_MODEL_FN int model_rhs(int n, psoda_real t, const psoda_real *y, const psoda_real *p,
                             psoda_real *f, psoda_real *work, void *user)
{
    (void)t;
    (void)work;
    const psoda_real x = PSODA_Y(y, 0);
    PSODA_Y(f, 0) = PSODA_Y(y, 1);
    PSODA_Y(f, 1) = PSODA_P(p, 0) * (1.0 - x * x) * PSODA_Y(y, 1) - x;
    for (int i = 2; i < n - 1; i++)
        PSODA_Y(f, i) = PSODA_P(p, 1) * (PSODA_Y(y, i - 1) - PSODA_Y(y, i));
    PSODA_Y(f, n - 1) = x * PSODA_Y(y, n - 1) / 64.0;

    model_log *log = user;
    log->n = n;
    log->calls++;
    return log->calls >= log->first_bad && log->calls <= log->last_bad ? log->status : 0;
}

#if PSODA_JACOBIAN == PSODA_EXACT
PSODA_MODEL_FN void model_jacobian(psoda_real t, const psoda_real *y, const psoda_real *p,
                                   psoda_real *jacobian, psoda_real *work)
{
    (void)t;
    (void)work;
    const int last = PSODA_STATES - 1;
    const psoda_real x = PSODA_Y(y, 0);
    PSODA_J(jacobian, PSODA_SLOT(0, 1)) = psoda_broadcast(1.0);
    PSODA_J(jacobian, PSODA_SLOT(1, 0)) = -2.0 * PSODA_P(p, 0) * x * PSODA_Y(y, 1) - 1.0;
    PSODA_J(jacobian, PSODA_SLOT(1, 1)) = PSODA_P(p, 0) * (1.0 - x * x);
    for (int i = 2; i < last; i++) {
        PSODA_J(jacobian, PSODA_SLOT(i, i - 1)) = PSODA_P(p, 1);
        PSODA_J(jacobian, PSODA_SLOT(i, i)) = -PSODA_P(p, 1);
    }
    PSODA_J(jacobian, PSODA_SLOT(last, 0)) = PSODA_Y(y, last) / 64.0;
    PSODA_J(jacobian, PSODA_SLOT(last, last)) = x / 64.0;
}
#endif
