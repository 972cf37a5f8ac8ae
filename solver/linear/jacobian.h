/* Per model: puts df/dy at (t, y) in the matrix, exactly, from the author or by differences. */

/* Zeroing is unrolled where the stores that follow make most of it dead. */
#if PSODA_UNROLLED_MATRIX || (PSODA_MATRIX == PSODA_SPARSE && !PSODA_ROLLED_SPARSE)
#define PSODA_UNROLL_SLOTS PSODA_UNROLL
#else
#define PSODA_UNROLL_SLOTS PSODA_UNROLL_BY(8)
#endif

PSODA_FN void matrix_clear(const solver_arrays *a)
{
    PSODA_UNROLL_SLOTS
    for (int slot = 0; slot < PSODA_SLOTS(PSODA_N(a)); slot++)
        PSODA_AT(a, matrix, slot) = psoda_broadcast(0.0);
}

#if PSODA_JACOBIAN == PSODA_DIFFERENCES

/* Large enough that rounding in f stays far below the tolerance (Radhakrishnan and Hindmarsh,
 * section 3.4.5), and exactly representable as a change in y. */
PSODA_FN void choose_increments(const solver_arrays *a, double step_length)
{
    const double root_epsilon = 1.4901161193847656e-8;
    psoda_size slope = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a)
        slope = psoda_size_max(slope, PSODA_AT(a, f, i) * PSODA_AT(a, weight, i));
    const double noise = 1000 * PSODA_EPSILON * PSODA_N(a) * step_length * psoda_size_value(slope);
    const double least = noise > 0.0 ? psoda_max(noise, 1e-30) : 1.0;
    PSODA_EACH_STATE (i, a) {
        const double y = PSODA_AT(a, y, i);
        const double increment = psoda_max(root_epsilon * fabs(y),
                                           least * psoda_rough_reciprocal(PSODA_AT(a, weight, i)));
        PSODA_AT(a, increments, i) = (y + increment) - y;
    }
}

/* Differences the columns of one colour, with the increments times scale. Returns whether the
 * model stayed finite. */
PSODA_FN bool difference_colour(solver_context *ctx, double t, int colour, double scale)
{
    const solver_arrays *a = &ctx->arrays;
    const bool one_column = PSODA_MATRIX == PSODA_DENSE;
    const double only = one_column ? scale * PSODA_AT(a, increments, colour) : 0.0;
    PSODA_EACH_STATE (j, a) {
        const double increment = one_column ? only : scale * PSODA_AT(a, increments, j);
        PSODA_AT(a, probe_y, j) =
            PSODA_AT(a, y, j) + (matrix_colour(a, j) == colour ? increment : 0.0);
    }
    evaluate_rhs(ctx, t, a->probe_y, a->probe_f);
    const double only_inverse = one_column ? psoda_reciprocal(only) : 0.0;
    PSODA_EACH_STATE (i, a) {
        int slot = 0;
        const int j = matrix_find_colour(a, i, colour, &slot);
        if (j < 0)
            continue;
        const double inverse =
            one_column ? only_inverse : psoda_reciprocal(scale * PSODA_AT(a, increments, j));
        PSODA_AT(a, matrix, slot) = (PSODA_AT(a, probe_f, i) - PSODA_AT(a, f, i)) * inverse;
    }
    return all_finite(a, a->probe_f);
}

/* Needs f and the weights at (t, y). */
PSODA_FN void write_jacobian(solver_context *ctx, double t, double step_length)
{
    const solver_arrays *a = &ctx->arrays;
    if (PSODA_MATRIX != PSODA_DENSE)
        matrix_clear(a);
    choose_increments(a, step_length);
    PSODA_UNROLL_MATRIX
    for (int colour = 0; colour < PSODA_COLOURS(PSODA_N(a)); colour++) {
        /* An increment that leaves the model's domain goes the other way, and less far, as the
         * slope changes fast near such an edge. A third try is for a colour between two edges. */
        double scale = 1.0;
        PSODA_ROLLED
        for (int tries = 0; tries < 3 && !difference_colour(ctx, t, colour, scale); tries++)
            scale *= -1.0 / 64;
    }
}

#elif PSODA_JACOBIAN == PSODA_SUPPLIED

/* Leaves df/dt in supplied_dfdt. */
PSODA_FN void write_jacobian(solver_context *ctx, double t, double step_length)
{
    (void)step_length;
    const solver_arrays *a = &ctx->arrays;
    const int n = PSODA_N(a);
    /* Entries outside a band or pattern are never read, so once for each system is enough. */
    if (PSODA_MATRIX == PSODA_DENSE || ctx->counts.jacobians == 0) {
        PSODA_UNROLL_SLOTS
        for (int k = 0; k < n * n; k++)
            a->supplied[k] = 0.0;
    }
    PSODA_EACH_STATE (i, a) {
        a->supplied_dfdt[i] = 0.0;
        if (PSODA_MATRIX != PSODA_DENSE)
            PSODA_EACH_IN_ROW(a, i, (void)slot; a->supplied[i * n + j] = 0.0)
    }
    follow_ramps(ctx, t, 0.0);
    model_supplied_jacobian(n, t, model_argument(ctx, a->y), a->params, a->supplied,
                            a->supplied_dfdt, a->settings->user);
    if (PSODA_MATRIX != PSODA_DENSE)
        matrix_clear(a);
    PSODA_UNROLL_MATRIX
    for (int i = 0; i < n; i++)
        PSODA_EACH_IN_ROW(a, i, PSODA_AT(a, matrix, slot) = a->supplied[i * n + j])
}

#else

PSODA_FN void write_jacobian(solver_context *ctx, double t, double step_length)
{
    (void)step_length;
    const solver_arrays *a = &ctx->arrays;
    matrix_clear(a);
    follow_ramps(ctx, t, 0.0);
    model_jacobian(t, model_argument(ctx, a->y), a->params, a->matrix, a->work);
}

#endif

#if PSODA_HAS(NONNEGATIVE) && PSODA_JACOBIAN != PSODA_DIFFERENCES
#define PSODA_DROP_IF_CLIPPED(slot, j)               \
    if (PSODA_AT(a, y, j) < PSODA_AT(a, clipped, j)) \
        PSODA_AT(a, matrix, slot) = 0.0;
#define PSODA_NO_ROW_END(row, diagonal)

/* The model does not feel a state that it sees as zero, however steep it is just above zero. */
PSODA_FN void drop_clipped_columns(const solver_arrays *a)
{
#if PSODA_ROLLED_SPARSE
    for (int slot = 0; slot < PSODA_SPARSE_SLOTS; slot++)
        PSODA_DROP_IF_CLIPPED(slot, sparse_columns[slot])
#elif PSODA_MATRIX == PSODA_SPARSE
    PSODA_SPARSE_NONZEROS(PSODA_DROP_IF_CLIPPED, PSODA_NO_ROW_END)
#else
    PSODA_EACH_STATE (j, a) {
        const int last = psoda_min_int(j + PSODA_BELOW(PSODA_N(a)), PSODA_N(a) - 1);
        PSODA_UNROLL_MATRIX
        for (int i = psoda_max_int(j - PSODA_ABOVE(PSODA_N(a)), 0); i <= last; i++)
            PSODA_DROP_IF_CLIPPED(PSODA_SLOT_IN(PSODA_N(a), i, j), j)
    }
#endif
}
#endif

/* As evaluate_jacobian, but not counted. */
PSODA_FN void fill_jacobian(solver_context *ctx, double t, double step_length)
{
    write_jacobian(ctx, t, step_length);
#if PSODA_HAS(NONNEGATIVE) && PSODA_JACOBIAN != PSODA_DIFFERENCES
    drop_clipped_columns(&ctx->arrays);
#endif
}

PSODA_FN void evaluate_jacobian(solver_context *ctx, double t, double step_length)
{
    fill_jacobian(ctx, t, step_length);
    ctx->counts.jacobians++;
}
