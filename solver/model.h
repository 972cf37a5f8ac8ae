/* Per model: how the solver calls the model. The unit defines these after the solver. */

/* Fills p, which has PSODA_CONSTANTS values, from the caller's parameters. */
PSODA_FN void model_prepare(const psoda_real *given, psoda_real *p);

/* Returns 0; or more, if a shorter step may help; or less, if nothing will. */
PSODA_MODEL_FN int model_rhs(int n, psoda_real t, const psoda_real *y, const psoda_real *p,
                             psoda_real *f, psoda_real *work, void *user);

/* These take the parameters as given, and fill plain arrays. */
#if PSODA_ROOTS > 0
PSODA_EVENT_FN void model_roots(psoda_real t, const psoda_real *y, const psoda_real *given,
                                psoda_real *g, psoda_real *work);
#endif
#if PSODA_OBSERVES
PSODA_EVENT_FN void model_observe(psoda_real t, const psoda_real *y, const psoda_real *given,
                                  psoda_real *values, psoda_real *work);
#endif
#if PSODA_HAS_ON_ROOT
PSODA_EVENT_FN void model_on_root(psoda_real t, const int *fired, psoda_real *y, psoda_real *given,
                                  psoda_real *work);
#endif
#if PSODA_HAS_EDGES
/* The nearest time beyond t, in the direction 1 or -1, at which the right-hand side jumps or kinks.
 */
PSODA_EVENT_FN psoda_real model_next_edge(psoda_real t, psoda_real direction,
                                          const psoda_real *given, psoda_real *work);
#endif

#if PSODA_HAS_MATRIX && PSODA_JACOBIAN == PSODA_EXACT
PSODA_MODEL_FN void model_jacobian(psoda_real t, const psoda_real *y, const psoda_real *p,
                                   psoda_real *jacobian, psoda_real *work);
#if !PSODA_AUTONOMOUS && !PSODA_IS_LSODA
PSODA_MODEL_FN void model_time_derivative(psoda_real t, const psoda_real *y, const psoda_real *p,
                                          psoda_real *f, psoda_real *work);
#endif
#elif PSODA_HAS_MATRIX && PSODA_JACOBIAN == PSODA_SUPPLIED
/* dfdy is row-major and n by n; both outputs arrive zeroed. */
PSODA_MODEL_FN void model_supplied_jacobian(int n, double t, const double *y, const double *p,
                                            double *dfdy, double *dfdt, void *user);
#endif
