/* Per model: the arithmetic of one corrector iteration. Branch-free, for any PSODA_WIDTH. */

typedef struct {
    psoda_real change;     /* of this iteration */
    psoda_real correction; /* of all so far */
} iteration_norms;

PSODA_FN psoda_real correction_so_far(const solver_arrays *a, bool first, int i)
{
    return first ? psoda_broadcast(0.0) : PSODA_AT(a, correction, i);
}

/* Replaces f by how far h f is from the corrected slope. */
PSODA_FN void iteration_residual(const solver_arrays *a, psoda_real h, bool first)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) = psoda_fma(h, PSODA_AT(a, f, i), -PSODA_AT(a, slope, i)) -
                            correction_so_far(a, first, i);
}

/* Whether state i is so near its atol that a change within tolerance is a large share of it. */
PSODA_FN psoda_mask is_unresolved(const solver_arrays *a, int i)
{
    return psoda_abs(PSODA_AT(a, y, i)) < 100 * tolerance_of(a, i).absolute;
}

PSODA_FN psoda_mask any_is_unresolved(const solver_arrays *a)
{
    psoda_mask any = PSODA_NO_LANES;
    PSODA_EACH_STATE (i, a)
        any |= is_unresolved(a, i);
    return any;
}

/* The weighted norm of the residual in f, over the unresolved states that have moved by more than
 * rounding. */
PSODA_FN psoda_real unresolved_residual(const solver_arrays *a, bool first)
{
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const psoda_real rounding =
            first ? psoda_broadcast(0.0) : 1e-9 * psoda_abs(PSODA_AT(a, y, i));
        const psoda_mask moved = psoda_abs(correction_so_far(a, first, i)) >= rounding;
        const psoda_mask counts = is_unresolved(a, i) & moved;
        size = psoda_size_max(size, psoda_select(counts, PSODA_AT(a, f, i) * PSODA_AT(a, weight, i),
                                                 psoda_broadcast(0.0)));
    }
    return psoda_size_value(size);
}

/* Adds gain times f to the correction, and leading times that to y. */
PSODA_FN iteration_norms iteration_apply(const solver_arrays *a, psoda_real gain,
                                         psoda_real leading, bool first)
{
    const psoda_real y_gain = gain * leading;
    psoda_size change = PSODA_ZERO_SIZE;
    psoda_size total = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const psoda_real x = PSODA_AT(a, f, i);
        const psoda_real weight = PSODA_AT(a, weight, i);
        const psoda_real correction = psoda_fma(gain, x, correction_so_far(a, first, i));
        PSODA_AT(a, correction, i) = correction;
        PSODA_AT(a, y, i) = psoda_fma(y_gain, x, PSODA_AT(a, y, i));
        change = psoda_size_max(change, x * weight);
        total = psoda_size_max(total, correction * weight);
    }
    const iteration_norms norms = {psoda_size_value(change) * psoda_abs(gain),
                                   psoda_size_value(total)};
    return norms;
}
