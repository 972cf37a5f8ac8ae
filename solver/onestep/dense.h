/* Per model: interpolation in a step whose end is the state. Branch-free, for any PSODA_WIDTH.
 *
 * The kept array first holds the step's stages, and then the polynomial c that they are folded
 * into: y = state + (theta - 1) c(theta), so that no digits cancel near the end. Other steps never
 * touch it. */

/* The row that holds the state at the step's start. */
#define PSODA_KEPT_START (PSODA_KEPT_ROWS - 1)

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

/* An interpolant is tested with the step's end as the state, which may then have to go back. */
PSODA_FN void keep_start_and_take_y(const solver_arrays *a)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_KEPT(a, PSODA_KEPT_START, i) = PSODA_AT(a, state, i);
        PSODA_AT(a, state, i) = PSODA_AT(a, y, i);
    }
}

PSODA_FN void return_to_kept_start(const solver_arrays *a)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_AT(a, y, i) = PSODA_AT(a, state, i);
        PSODA_AT(a, state, i) = PSODA_KEPT(a, PSODA_KEPT_START, i);
    }
}

PSODA_FN void dense_fold(const solver_arrays *a, dense_formula dense)
{
    PSODA_END_PHASE();
    PSODA_EACH_STATE (i, a) {
        psoda_real c[PSODA_MOST_DENSE_DEGREE] = {0};
        PSODA_UNROLL
        for (int j = 0; j < dense.count; j++) {
            double tail = 0.0;
            PSODA_UNROLL
            for (int m = dense.degree - 1; m >= 0; m--) {
                tail += dense.rows[j][m];
                if (is_kept(dense, j))
                    c[m] = psoda_fma(psoda_broadcast(tail), PSODA_KEPT(a, j, i), c[m]);
            }
        }
        PSODA_UNROLL
        for (int m = 0; m < dense.degree; m++)
            PSODA_KEPT(a, m, i) = dense.scale * c[m];
        PSODA_END_COMPONENT(i);
    }
}

/* State i at back step lengths before the end, where it is end. */
PSODA_FN psoda_real dense_value(const solver_arrays *a, int degree, psoda_real back, int i,
                                psoda_real end)
{
    const psoda_real theta = 1.0 - back;
    psoda_real c = PSODA_KEPT(a, degree - 1, i);
    PSODA_UNROLL
    for (int m = degree - 2; m >= 0; m--)
        c = psoda_fma(c, theta, PSODA_KEPT(a, m, i));
    return psoda_fma(-back, c, end);
}

/* Sets y there. */
PSODA_FN void dense_evaluate(const solver_arrays *a, int degree, psoda_real back, bool for_roots)
{
    /* Otherwise a loop over outputs would try to hold every coefficient in registers. */
    PSODA_PHASE_BARRIER();
    PSODA_EACH_WANTED (i, a, for_roots) {
        PSODA_AT(a, y, i) = dense_value(a, degree, back, i, PSODA_AT(a, state, i));
        PSODA_END_COMPONENT(i);
    }
}

/* Takes the interpolant's slope at the same place from f. */
PSODA_FN void dense_subtract_slope(const solver_arrays *a, int degree, psoda_real back,
                                   psoda_real inverse_h)
{
    const psoda_real theta = 1.0 - back;
    PSODA_END_PHASE();
    PSODA_EACH_STATE (i, a) {
        psoda_real c = PSODA_KEPT(a, degree - 1, i);
        psoda_real slope = psoda_broadcast(0.0);
        PSODA_UNROLL
        for (int m = degree - 2; m >= 0; m--) {
            slope = psoda_fma(slope, theta, c);
            c = psoda_fma(c, theta, PSODA_KEPT(a, m, i));
        }
        PSODA_AT(a, f, i) = psoda_fma(-inverse_h, psoda_fma(-back, slope, c), PSODA_AT(a, f, i));
        PSODA_END_COMPONENT(i);
    }
}
