/* Per model: the Nordsieck history. Branch-free, for any PSODA_WIDTH.
 *
 * The rows describe the solution at the start of the last attempt; if that was accepted, its
 * correction is still pending. A rejection therefore has nothing to undo. Rows above a system's
 * order hold zeros, so systems of different orders run one loop. */

#define PSODA_ROW(a, j, i)                                                 \
    (*((j) < PSODA_LOW_ROWS ? &PSODA_AT(a, low_rows, (j)*PSODA_N(a) + (i)) \
                            : &PSODA_AT(a, high_rows, ((j)-PSODA_LOW_ROWS) * PSODA_N(a) + (i))))

/* What one pass does to the rows. */
typedef struct {
    psoda_mask accepted;           /* move them to the end of the last step */
    psoda_real update[PSODA_ROWS]; /* then add this much of its correction */
    psoda_real scale[PSODA_ROWS];  /* then multiply; zero above the new order */
} history_change;

/* Sets the rows to order 1 at y with the slope f, for a step of h. */
PSODA_FN void history_start(const solver_arrays *a, psoda_real h)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_ROW(a, 0, i) = PSODA_AT(a, y, i);
        PSODA_ROW(a, 1, i) = h * PSODA_AT(a, f, i);
        PSODA_UNROLL
        for (int j = 2; j < PSODA_ROWS; j++)
            PSODA_ROW(a, j, i) = psoda_broadcast(0.0);
        PSODA_AT(a, correction, i) = psoda_broadcast(0.0);
    }
}

/* Applies the change to rows 0 to top of state i, and leaves them in z too. */
PSODA_FN void history_change_state(const solver_arrays *a, const history_change *change, int top,
                                   int i, psoda_real *z)
{
    const psoda_real zero = psoda_broadcast(0.0);
    const psoda_real distance = psoda_select(change->accepted, psoda_broadcast(1.0), zero);
    const psoda_real correction = psoda_select(change->accepted, PSODA_AT(a, correction, i), zero);
    PSODA_UNROLL
    for (int j = 0; j <= top; j++)
        z[j] = PSODA_ROW(a, j, i);
    PSODA_UNROLL
    for (int k = 0; k < top; k++) {
        PSODA_UNROLL
        for (int j = top - 1; j >= k; j--)
            z[j] = psoda_fma(distance, z[j + 1], z[j]);
    }
    z[0] = psoda_fma(change->update[0], correction, z[0]);
    PSODA_ROW(a, 0, i) = z[0];
    PSODA_UNROLL
    for (int j = 1; j <= top; j++) {
        z[j] = psoda_fma(change->update[j], correction, z[j]) * change->scale[j];
        PSODA_ROW(a, j, i) = z[j];
    }
}

/* The one pass over the history in an attempt: applies the change, then sets the weights and
 * predicts y and the slope. top is a constant, at least the old order and the new; which one does
 * not alter the bits. Returns the weighted norm of y. */
PSODA_FN psoda_real history_advance(const solver_arrays *a, const history_change *change, int top)
{
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        psoda_real z[PSODA_ROWS];
        history_change_state(a, change, top, i, z);
        /* Sums start from +0, so that the signs of zeros in unused rows cannot show. */
        psoda_real y = psoda_broadcast(0.0);
        psoda_real slope = psoda_broadcast(0.0);
        PSODA_UNROLL
        for (int j = top; j > 0; j--) {
            y = psoda_sum(y, z[j]);
            slope = psoda_fma(psoda_broadcast(j), z[j], slope);
        }
        const psoda_real weight = weight_at(a, i, z[0]);
        PSODA_AT(a, y, i) = y + z[0];
        PSODA_AT(a, slope, i) = slope;
        PSODA_AT(a, weight, i) = weight;
        size = psoda_size_max(size, PSODA_AT(a, y, i) * weight);
        if (PSODA_UNROLLED && i % 4 == 3)
            PSODA_PHASE_BARRIER();
    }
    return psoda_size_value(size);
}

/* Sets y to the rows' polynomial at x steps from their start, plus share of the correction.
 * order is at least that of every system. */
PSODA_FN void history_evaluate(const solver_arrays *a, int order, psoda_real x, psoda_real share)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = psoda_broadcast(0.0);
    PSODA_ROLLED
    for (int j = order; j >= PSODA_LOW_ROWS; j--) {
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) = psoda_fma(PSODA_AT(a, y, i), x, PSODA_ROW(a, j, i));
    }
    PSODA_EACH_STATE (i, a) {
        psoda_real y = PSODA_AT(a, y, i);
        PSODA_UNROLL
        for (int j = PSODA_LOW_ROWS - 1; j >= 0; j--)
            y = psoda_fma(y, x, PSODA_ROW(a, j, i));
        PSODA_AT(a, y, i) = psoda_fma(share, PSODA_AT(a, correction, i), y);
    }
}
