/* Per model: interpolation from the kept stages of a step whose end is the state.
 * Branch-free, for any PSODA_WIDTH. Other steps never touch the kept array. */

/* One weight for each stage. */
typedef struct {
    psoda_real of[PSODA_KEPT_ROWS];
} stage_weights;

/* A formula's interpolant. The stages times scale are changes in y. */
typedef struct {
    const psoda_dense_row *rows;
    int count, degree;
    psoda_real scale;
} dense_formula;

PSODA_FN bool is_kept(dense_formula dense, int stage)
{
    return dense.rows[stage][0] != 0.0 || dense.rows[stage][1] != 0.0;
}

PSODA_FN void keep_f(const solver_arrays *a, int row)
{
    PSODA_EACH_STATE (i, a)
        PSODA_KEPT(a, row, i) = PSODA_AT(a, f, i);
}

/* start plus the weighted sum of the first count kept stages, for state i. */
PSODA_FN psoda_real kept_sum(const solver_arrays *a, dense_formula dense,
                             const stage_weights *weights, int count, int i, psoda_real start)
{
    psoda_real sum = psoda_broadcast(0.0);
    PSODA_UNROLL
    for (int j = 0; j < dense.count; j++) {
        if (is_kept(dense, j) && j < count)
            sum = psoda_fma(weights->of[j], PSODA_KEPT(a, j, i), sum);
    }
    return psoda_fma(dense.scale, sum, start);
}

/* The weights at back step lengths before the end. Each is b(theta) - b(1), with its factor
 * theta - 1 taken out, so that no digits cancel near the end. */
PSODA_FN stage_weights dense_weights(dense_formula dense, psoda_real back)
{
    const psoda_real theta = 1.0 - back;
    stage_weights weights;
    PSODA_UNROLL
    for (int j = 0; j < dense.count; j++) {
        double tail = 0.0;
        psoda_real weight = psoda_broadcast(0.0);
        PSODA_UNROLL
        for (int m = dense.degree - 1; m >= 0; m--) {
            tail += dense.rows[j][m];
            weight = psoda_fma(weight, theta, psoda_broadcast(tail));
        }
        weights.of[j] = weight;
    }
    /* cppcheck-suppress uninitvar ; only those that were set are read */
    return weights;
}

/* Sets y there. */
PSODA_FN void dense_evaluate(const solver_arrays *a, dense_formula dense, psoda_real back,
                             bool for_roots)
{
    const stage_weights weights = dense_weights(dense, back);
    dense.scale *= -back;
    /* Otherwise a loop over outputs would try to hold every stage in registers. */
    PSODA_PHASE_BARRIER();
    PSODA_EACH_WANTED (i, a, for_roots) {
        PSODA_AT(a, y, i) = kept_sum(a, dense, &weights, dense.count, i, PSODA_AT(a, state, i));
        PSODA_END_COMPONENT(i);
    }
}

/* Takes the interpolant's slope at the same place from f. */
PSODA_FN void dense_subtract_slope(const solver_arrays *a, dense_formula dense, psoda_real back,
                                   psoda_real inverse_h)
{
    const psoda_real theta = 1.0 - back;
    stage_weights weights;
    PSODA_UNROLL
    for (int j = 0; j < dense.count; j++) {
        psoda_real weight = psoda_broadcast(0.0);
        PSODA_UNROLL
        for (int m = dense.degree - 1; m >= 0; m--)
            weight = psoda_fma(weight, theta, psoda_broadcast((m + 1) * dense.rows[j][m]));
        weights.of[j] = weight;
    }
    dense.scale *= -inverse_h;
    PSODA_END_PHASE();
    PSODA_EACH_STATE (i, a) {
        PSODA_AT(a, f, i) = kept_sum(a, dense, &weights, dense.count, i, PSODA_AT(a, f, i));
        PSODA_END_COMPONENT(i);
    }
}
