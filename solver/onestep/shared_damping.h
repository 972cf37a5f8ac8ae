/* Per model: finds damping that a Rosenbrock step has lost, where the diagonal does not show it.
 * Branch-free, for any PSODA_WIDTH. */

/* A row's product can be small by chance, so it takes a greater fall than the diagonal does. */
#define PSODA_MODE_LOSS 16.0

/* Takes in row i, given its product with the error estimate, unless its diagonal has spoken. */
PSODA_FN psoda_size note_unanswered(const solver_arrays *a, int i, psoda_real product,
                                    psoda_real shift, psoda_size error)
{
    const psoda_real residual = PSODA_LAST_RESIDUAL(a, i);
    const psoda_real answered = psoda_fma(-shift, PSODA_AT(a, f, i), product);
    const psoda_mask unanswered = PSODA_MODE_LOSS * psoda_abs(answered) < psoda_abs(residual);
    const psoda_mask lost = unanswered & psoda_not(lost_damping(a, i, shift));
    return psoda_size_max(error,
                          psoda_select(lost, residual * state_weight(a, i), psoda_broadcast(0.0)));
}

#define PSODA_PRODUCT_ENTRY(slot, j) \
    product = psoda_fma(PSODA_AT(a, matrix, slot), PSODA_AT(a, f, j), product);
#define PSODA_PRODUCT_ROW(i, diagonal)                    \
    error = note_unanswered(a, i, product, shift, error); \
    product = psoda_broadcast(0.0);

/* The estimate answers the last residual under the Jacobian of the step's start. With that of its
 * end in the matrix: the undamped norm of the residual, over the rows where it no longer does. */
PSODA_FN psoda_real unanswered_error(const solver_arrays *a, psoda_real h, psoda_real shift)
{
    psoda_size error = PSODA_ZERO_SIZE;
    psoda_real product = psoda_broadcast(0.0);
#if PSODA_ROLLED_SPARSE
    for (int i = 0; i < PSODA_STATES; i++) {
        const int row = pivot_of_state[i];
        for (int slot = sparse_row_starts[row]; slot < sparse_row_starts[row + 1]; slot++)
            PSODA_PRODUCT_ENTRY(slot, sparse_columns[slot])
        PSODA_PRODUCT_ROW(i, 0)
    }
#elif PSODA_MATRIX == PSODA_SPARSE
    PSODA_SPARSE_NONZEROS(PSODA_PRODUCT_ENTRY, PSODA_PRODUCT_ROW)
#else
    PSODA_UNROLL_MATRIX
    for (int i = 0; i < PSODA_N(a); i++) {
        PSODA_UNROLL_STATES
        PSODA_EACH_IN_ROW(a, i, PSODA_PRODUCT_ENTRY(slot, j))
        PSODA_PRODUCT_ROW(i, 0)
    }
#endif
    return psoda_size_value(error) * psoda_abs(h * PSODA_ROSENBROCK.gamma);
}
