/* Per model: the arithmetic of a Rosenbrock step. Branch-free, for any PSODA_WIDTH.
 *
 * The matrix is J - I / (gamma h), so every stage here is minus the tableau's k. The newest is in
 * f. Earlier ones have a slot each until the last row of a has been applied. From then on the
 * slots hold the running sums of the rows of c that are still to come, which are fewer. */

/* A damping that falls by this factor within a step no longer vouches for its error estimate. */
#define PSODA_DAMPING_LOSS 4.0
/* The right-hand side of the last stage, once the coupling has been added to it. */
#define PSODA_LAST_RESIDUAL(a, i) PSODA_AT(a, coupling, i)
#define PSODA_RUNNING_SUM(a, row, i) PSODA_STAGE(a, (row)-PSODA_ROSENBROCK_FOLD - 1, i)

PSODA_FN void rosenbrock_combine_early(const solver_arrays *a, int stage, int i)
{
    psoda_real k[PSODA_ROSENBROCK_FOLD];
    psoda_real argument = PSODA_AT(a, state, i);
    PSODA_UNROLL
    for (int j = 0; j < stage; j++) {
        k[j] = j == stage - 1 ? PSODA_AT(a, f, i) : PSODA_STAGE(a, j, i);
        argument = psoda_fma(psoda_broadcast(-PSODA_ROSENBROCK.a[stage][j]), k[j], argument);
    }
    PSODA_AT(a, y, i) = argument;
    PSODA_AT(a, coupling, i) = stage_sum(PSODA_ROSENBROCK.c[stage], k, stage);
    if (stage < PSODA_ROSENBROCK_FOLD) {
        PSODA_STAGE(a, stage - 1, i) = k[stage - 1];
        return;
    }
    PSODA_UNROLL
    for (int row = stage + 1; row < PSODA_ROSENBROCK_STAGES; row++)
        PSODA_RUNNING_SUM(a, row, i) = stage_sum(PSODA_ROSENBROCK.c[row], k, stage);
}

PSODA_FN void rosenbrock_combine_late(const solver_arrays *a, int stage, int i)
{
    const psoda_real newest = PSODA_AT(a, f, i);
    PSODA_AT(a, y, i) = psoda_sum(PSODA_AT(a, y, i), -newest);
    PSODA_UNROLL
    for (int row = stage; row < PSODA_ROSENBROCK_STAGES; row++) {
        const double *c = PSODA_ROSENBROCK.c[row];
        const psoda_real sum =
            psoda_fma(psoda_broadcast(c[stage - 1] / c[0]), newest, PSODA_RUNNING_SUM(a, row, i));
        if (row == stage)
            PSODA_AT(a, coupling, i) = sum;
        else
            PSODA_RUNNING_SUM(a, row, i) = sum;
    }
}

/* Sets y and the coupling for a stage after the first, and files the stage before it. */
PSODA_FN void rosenbrock_combine(const solver_arrays *a, int stage)
{
    PSODA_EACH_STATE (i, a) {
        if (stage <= PSODA_ROSENBROCK_FOLD)
            rosenbrock_combine_early(a, stage, i);
        else
            rosenbrock_combine_late(a, stage, i);
    }
}

/* Turns the model's value in f into the right-hand side of the stage's linear system. */
PSODA_FN void rosenbrock_couple(const solver_arrays *a, int stage, psoda_real h,
                                psoda_real inverse_h)
{
    if (stage > 0) {
        /* cppcheck-suppress arrayIndexOutOfBoundsCond ; stage is below the count of stages */
        const psoda_real scale = inverse_h * -PSODA_ROSENBROCK.c[stage][0];
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, f, i) = psoda_fma(scale, PSODA_AT(a, coupling, i), PSODA_AT(a, f, i));
    }
    if (PSODA_DRIFTS && stage < PSODA_ROSENBROCK_FOLD) {
        const psoda_real scale = h * PSODA_ROSENBROCK.drift[stage];
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, f, i) = psoda_fma(scale, PSODA_AT(a, drift, i), PSODA_AT(a, f, i));
    }
    /* Damping that several states share can go with little change in the diagonal. That takes a
     * switch or a steep function: in a polynomial it moves with the states, which the error test
     * follows. */
    if (!PSODA_POLYNOMIAL && stage == PSODA_ROSENBROCK_STAGES - 1) {
        PSODA_EACH_STATE (i, a)
            PSODA_LAST_RESIDUAL(a, i) = PSODA_AT(a, f, i);
    }
}

/* After the last stage: leaves the solution in y, and returns the norm of the error estimate. */
PSODA_FN psoda_real rosenbrock_finish(const solver_arrays *a)
{
    psoda_size error = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        error = psoda_size_max(error, PSODA_AT(a, f, i) * state_weight(a, i));
        PSODA_AT(a, y, i) = psoda_sum(PSODA_AT(a, y, i), -PSODA_AT(a, f, i));
    }
    return psoda_size_value(error);
}

#if PSODA_MATRIX == PSODA_SPARSE
PSODA_TABLE int pivot_slots[] = {PSODA_SPARSE_DIAGONALS};
PSODA_TABLE int pivot_of_state[] = {PSODA_SPARSE_PIVOT_ROWS};
#endif

PSODA_FN psoda_real matrix_diagonal(const solver_arrays *a, int i)
{
#if PSODA_MATRIX == PSODA_SPARSE
    return PSODA_AT(a, matrix, pivot_slots[pivot_of_state[i]]);
#else
    return PSODA_AT(a, matrix, PSODA_SLOT_IN(PSODA_N(a), i, i));
#endif
}

PSODA_FN void remember_diagonal(const solver_arrays *a)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, diagonal, i) = matrix_diagonal(a, i);
}

/* With the Jacobian of the step's end in the matrix: whether state i has lost its damping. */
PSODA_FN psoda_mask lost_damping(const solver_arrays *a, int i, psoda_real shift)
{
    const psoda_real excess = psoda_fma(psoda_broadcast(PSODA_DAMPING_LOSS), matrix_diagonal(a, i),
                                        -PSODA_AT(a, diagonal, i));
    return (excess <= shift) == (shift < 0.0);
}

PSODA_FN psoda_mask any_lost_damping(const solver_arrays *a, psoda_real shift)
{
    psoda_mask lost = PSODA_NO_LANES;
    PSODA_EACH_STATE (i, a)
        lost |= lost_damping(a, i, shift);
    return lost;
}

/* The norm of the error estimate in those states, without the damping that the solve gave it.
 * It is NaN if their diagonal is. */
PSODA_FN psoda_real undamped_error(const solver_arrays *a, psoda_real h, psoda_real shift)
{
    psoda_size error = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const psoda_real residual =
            psoda_fma(PSODA_AT(a, f, i), PSODA_AT(a, diagonal, i), 0.0 * matrix_diagonal(a, i));
        error = psoda_size_max(error,
                               psoda_select(lost_damping(a, i, shift),
                                            residual * state_weight(a, i), psoda_broadcast(0.0)));
    }
    return psoda_size_value(error) * psoda_abs(h * PSODA_ROSENBROCK.gamma);
}

/* With the factors in the matrix: whether a pivot is above the limit. Unlike a norm of J, the
 * pivots do not depend on the units of the states; unlike its diagonal, they show oscillation. */
PSODA_FN psoda_mask any_pivot_exceeds(const solver_arrays *a, psoda_real inverse_limit)
{
    psoda_mask exceeds = PSODA_NO_LANES;
    PSODA_EACH_STATE (i, a)
        exceeds |= psoda_size_of(matrix_diagonal(a, i)) < psoda_size_of(inverse_limit);
    return exceeds;
}

PSODA_FN dense_formula rosenbrock_dense(void)
{
    const dense_formula dense = {PSODA_ROSENBROCK.dense, PSODA_ROSENBROCK_STAGES,
                                 PSODA_ROSENBROCK_DEGREE, psoda_broadcast(-1.0)};
    return dense;
}
