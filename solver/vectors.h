/* Per model: weights and norms. Branch-free, for any PSODA_WIDTH. */

PSODA_FN psoda_tolerance tolerance_of(const solver_arrays *a, int i)
{
    if (PSODA_STATES > 0 && PSODA_STATES <= PSODA_NEAR_TOLERANCES)
        return a->settings->near_tolerances[i];
#ifdef PSODA_NAME
    /* A user's kernel has only its arguments, and the last tolerance serves all later states. */
    return a->settings->near_tolerances[psoda_min_int(i, PSODA_NEAR_TOLERANCES - 1)];
#else
    return a->settings->tolerances[i];
#endif
}

/* The error that a step may make in state i at the value y. */
PSODA_FN psoda_real allowed_error(const solver_arrays *a, int i, psoda_real y)
{
    const psoda_tolerance tolerance = tolerance_of(a, i);
    return psoda_fma(psoda_broadcast(tolerance.relative), psoda_abs(y),
                     psoda_broadcast(tolerance.absolute));
}

PSODA_FN psoda_real weight_at(const solver_arrays *a, int i, psoda_real y)
{
    return psoda_rough_reciprocal(allowed_error(a, i, y));
}

/* max |v[i]| / (rtol |y[i]| + atol), for a vector laid out like y. It carries NaN. */
PSODA_FN psoda_real norm_against_y(const solver_arrays *a, const psoda_real *v)
{
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a)
        size = psoda_size_max(size, PSODA_Y(v, i) * weight_at(a, i, PSODA_AT(a, y, i)));
    return psoda_size_value(size);
}

/* For a vector laid out like y. */
PSODA_FN psoda_mask all_finite(const solver_arrays *a, const psoda_real *v)
{
    psoda_real zero = psoda_broadcast(0.0);
    PSODA_EACH_STATE (i, a)
        zero = psoda_fma(PSODA_Y(v, i), psoda_broadcast(0.0), zero);
    return zero == 0.0;
}
