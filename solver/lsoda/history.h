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

/* Sets the low rows to order 1 at y with the slope f, for a step of h. */
PSODA_FN void history_start(const solver_arrays *a, psoda_real h)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_ROW(a, 0, i) = PSODA_AT(a, y, i);
        PSODA_ROW(a, 1, i) = h * PSODA_AT(a, f, i);
        PSODA_UNROLL
        for (int j = 2; j < PSODA_LOW_ROWS; j++)
            PSODA_ROW(a, j, i) = psoda_broadcast(0.0);
        PSODA_AT(a, correction, i) = psoda_broadcast(0.0);
    }
}

PSODA_FN void history_clear_high_rows(const solver_arrays *a)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_UNROLL
        for (int j = PSODA_LOW_ROWS; j < PSODA_ROWS; j++)
            PSODA_ROW(a, j, i) = psoda_broadcast(0.0);
    }
}

typedef struct {
    psoda_real start, y, slope; /* the state at the step's start; y and h y' at its end */
} state_prediction;

/* Applies the change to rows 0 to top of state i, and predicts from them. top is a constant, at
 * least the old order and the new; which one does not alter the bits. */
PSODA_FN state_prediction history_advance_state(const solver_arrays *a,
                                                const history_change *change, int top, int i,
                                                psoda_real pending)
{
    const psoda_real zero = psoda_broadcast(0.0);
    const psoda_real distance = psoda_select(change->accepted, psoda_broadcast(1.0), zero);
    const psoda_real correction = psoda_select(change->accepted, pending, zero);
    psoda_real z[PSODA_ROWS] = {0};
    PSODA_UNROLL
    for (int j = 0; j <= top; j++)
        z[j] = PSODA_ROW(a, j, i);
    PSODA_UNROLL
    for (int k = 0; k < top; k++) {
        PSODA_UNROLL
        for (int j = top - 1; j >= k; j--)
            z[j] = psoda_fma(distance, z[j + 1], z[j]);
    }
    /* Sums start from +0, so that the signs of zeros in unused rows cannot show. */
    state_prediction next = {psoda_fma(change->update[0], correction, z[0]), zero, zero};
    PSODA_UNROLL
    for (int j = top; j > 0; j--) {
        const psoda_real row = psoda_fma(change->update[j], correction, z[j]) * change->scale[j];
        PSODA_ROW(a, j, i) = row;
        next.y = psoda_sum(next.y, row);
        next.slope = psoda_fma(psoda_broadcast(j), row, next.slope);
    }
    PSODA_ROW(a, 0, i) = next.start;
    next.y += next.start;
    return next;
}

/* Sets y, the slope and the weight of state i, and adds it to the weighted norm of y. */
PSODA_FN psoda_size take_prediction(const solver_arrays *a, int i, state_prediction next,
                                    psoda_size size)
{
    const psoda_real weight = weight_at(a, i, next.start);
    PSODA_AT(a, y, i) = next.y;
    PSODA_AT(a, slope, i) = next.slope;
    PSODA_AT(a, weight, i) = weight;
    return psoda_size_max(size, next.y * weight);
}

/* The one pass over the history in an attempt. Returns the weighted norm of y. */
PSODA_FN psoda_real history_advance(const solver_arrays *a, const history_change *change, int top)
{
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        size = take_prediction(
            a, i, history_advance_state(a, change, top, i, PSODA_AT(a, correction, i)), size);
        if (PSODA_UNROLLED && i % 4 == 3)
            PSODA_PHASE_BARRIER();
    }
    return psoda_size_value(size);
}

/* Sets y to the rows' polynomial at x steps from their start, plus share of the correction.
 * order is at least that of every system. */
PSODA_FN void history_evaluate(const solver_arrays *a, int order, psoda_real x, psoda_real share,
                               bool for_roots)
{
    PSODA_EACH_WANTED (i, a, for_roots)
        PSODA_AT(a, y, i) = psoda_broadcast(0.0);
    PSODA_ROLLED
    for (int j = psoda_min_int(order, PSODA_MAX_ADAMS_ORDER); j >= PSODA_LOW_ROWS; j--) {
        PSODA_EACH_WANTED (i, a, for_roots)
            PSODA_AT(a, y, i) = psoda_fma(PSODA_AT(a, y, i), x, PSODA_ROW(a, j, i));
    }
    PSODA_EACH_WANTED (i, a, for_roots) {
        psoda_real y = PSODA_AT(a, y, i);
        PSODA_UNROLL
        for (int j = PSODA_LOW_ROWS - 1; j >= 0; j--)
            y = psoda_fma(y, x, PSODA_ROW(a, j, i));
        PSODA_AT(a, y, i) = psoda_fma(share, PSODA_AT(a, correction, i), y);
    }
}
