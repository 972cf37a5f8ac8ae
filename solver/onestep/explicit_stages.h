/* Per model: the arithmetic of an explicit Runge-Kutta step. Branch-free, for any PSODA_WIDTH.
 * The newest stage is always in f, and earlier ones are in their slots. */

#define PSODA_LAST_EXPLICIT (PSODA_EXPLICIT_STAGES - 1)

/* Weighted norms. The gaps are between the last two stages, so their ratio estimates the largest
 * eigenvalue that the step has stirred (Hairer and Wanner, section IV.2). */
typedef struct {
    psoda_real error;
    psoda_size argument_gap;
    psoda_size slope_gap; /* times h */
} explicit_norms;

PSODA_FN psoda_real explicit_stage(const solver_arrays *a, int stage, int newest, int i)
{
    return stage == newest ? PSODA_AT(a, f, i) : PSODA_STAGE(a, PSODA_EXPLICIT.slots[stage], i);
}

PSODA_FN void explicit_gather(const solver_arrays *a, int count, int i, psoda_real *k)
{
    PSODA_UNROLL
    for (int j = 0; j < count; j++)
        k[j] = explicit_stage(a, j, count - 1, i);
}

PSODA_FN psoda_real explicit_argument(const solver_arrays *a, int row, psoda_real h,
                                      const psoda_real *k, int i)
{
    const double *coefficients = PSODA_EXPLICIT.a[row];
    return psoda_fma(h * coefficients[0], stage_sum(coefficients, k, row), PSODA_AT(a, state, i));
}

/* Sets y to the argument of a stage after the first, and files the stage before it. */
PSODA_FN void explicit_combine(const solver_arrays *a, int stage, psoda_real h,
                               explicit_norms *norms)
{
    PSODA_EACH_STATE (i, a) {
        psoda_real k[PSODA_EXPLICIT_STAGES];
        explicit_gather(a, stage, i, k);
        const psoda_real argument = explicit_argument(a, stage, h, k, i);
        if (stage == PSODA_LAST_EXPLICIT)
            norms->argument_gap = psoda_size_max(
                norms->argument_gap, (argument - PSODA_AT(a, y, i)) * state_weight(a, i));
        PSODA_STAGE(a, PSODA_EXPLICIT.slots[stage - 1], i) = k[stage - 1];
        PSODA_AT(a, y, i) = argument;
        PSODA_END_COMPONENT(i);
    }
}

/* Stages that are garbage can give a small error estimate: by chance where an unstable step's
 * slopes saturate, and always for Verner's pair across the pole of y' = y / (1 - t). Such a step
 * shows in its last two stages, whose gap is then a large share of the step's move, and many
 * tolerances. A polynomial can do neither. */
#define PSODA_GARBAGE_GAP 0.5
#define PSODA_LEAST_MOVE 400.0

/* After the last stage: leaves the solution in y. */
PSODA_FN void explicit_finish(const solver_arrays *a, psoda_real h, explicit_norms *norms)
{
    psoda_size error = PSODA_ZERO_SIZE;
    psoda_size gap = PSODA_ZERO_SIZE;
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some variants read it */
    psoda_size move = psoda_size_of(psoda_broadcast(PSODA_LEAST_MOVE));
    PSODA_EACH_STATE (i, a) {
        psoda_real k[PSODA_EXPLICIT_STAGES];
        explicit_gather(a, PSODA_EXPLICIT_STAGES, i, k);
        const psoda_real weight = state_weight(a, i);
        error = psoda_size_max(error,
                               stage_sum(PSODA_EXPLICIT.error, k, PSODA_EXPLICIT_STAGES) * weight);
        gap = psoda_size_max(gap, (k[PSODA_LAST_EXPLICIT] - k[PSODA_LAST_EXPLICIT - 1]) * weight);
        if (!PSODA_FIRST_SAME_AS_LAST)
            PSODA_AT(a, y, i) = explicit_argument(a, PSODA_EXPLICIT_SOLUTION, h, k, i);
        if (!PSODA_POLYNOMIAL)
            move = psoda_size_max(move, (PSODA_AT(a, y, i) - PSODA_AT(a, state, i)) * weight);
        PSODA_END_COMPONENT(i);
    }
    norms->error = psoda_size_value(error) * psoda_abs(h * PSODA_EXPLICIT.error[0]);
    norms->slope_gap = psoda_size_of(psoda_size_value(gap) * h);
    if (!PSODA_POLYNOMIAL)
        norms->error += psoda_select(psoda_size_exceeds(norms->slope_gap, move, PSODA_GARBAGE_GAP),
                                     psoda_size_value(move), psoda_broadcast(0.0));
}

/* The weighted norms of the first stage, and of its change over the step. */
PSODA_FN void explicit_measure_bend(const solver_arrays *a, psoda_real *slope, psoda_real *bend)
{
    /* Otherwise the last stage serves only the error estimate, and is far less accurate. */
    const int end_stage = PSODA_FIRST_SAME_AS_LAST ? PSODA_LAST_EXPLICIT : PSODA_LAST_EXPLICIT - 1;
    psoda_size first = PSODA_ZERO_SIZE;
    psoda_size change = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const psoda_real weight = state_weight(a, i);
        const psoda_real start = PSODA_STAGE(a, 0, i);
        const psoda_real end = explicit_stage(a, end_stage, PSODA_LAST_EXPLICIT, i);
        first = psoda_size_max(first, start * weight);
        change = psoda_size_max(change, (end - start) * weight);
    }
    *slope = psoda_size_value(first);
    *bend = psoda_size_value(change);
}

/* Puts the first stage back in f where the step was not taken. */
PSODA_FN void explicit_restore_slope(const solver_arrays *a, psoda_mask taken)
{
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) = psoda_select(taken, PSODA_AT(a, f, i), PSODA_STAGE(a, 0, i));
}

PSODA_FN dense_formula explicit_dense(psoda_real h)
{
    const dense_formula dense = {PSODA_EXPLICIT.dense, PSODA_EXPLICIT_DENSE_STAGES,
                                 PSODA_EXPLICIT_DEGREE, h};
    return dense;
}

PSODA_FN void explicit_keep_stages(const solver_arrays *a, psoda_real h)
{
    PSODA_EACH_STATE (i, a) {
        PSODA_UNROLL
        for (int j = 0; j < PSODA_EXPLICIT_STAGES; j++) {
            if (is_kept(explicit_dense(h), j))
                PSODA_KEPT(a, j, i) = explicit_stage(a, j, PSODA_LAST_EXPLICIT, i);
        }
    }
}

/* Sets y to the argument of a stage that only the interpolant needs, once the step is taken. */
PSODA_FN void explicit_combine_kept(const solver_arrays *a, int stage, psoda_real h)
{
    const double *row = PSODA_EXPLICIT.a[stage];
    const double *solution = PSODA_EXPLICIT.a[PSODA_EXPLICIT_SOLUTION];
    double weights[PSODA_EXPLICIT_DENSE_STAGES];
    PSODA_UNROLL
    for (int j = 0; j < PSODA_EXPLICIT_DENSE_STAGES; j++)
        weights[j] = row[j] - solution[j];
    PSODA_EACH_STATE (i, a) {
        psoda_real sum = psoda_broadcast(0.0);
        PSODA_UNROLL
        for (int j = 0; j < PSODA_EXPLICIT_DENSE_STAGES; j++) {
            if (is_kept(explicit_dense(h), j) && j < stage)
                sum = psoda_fma(psoda_broadcast(weights[j]), PSODA_KEPT(a, j, i), sum);
        }
        PSODA_AT(a, y, i) = psoda_fma(h, sum, PSODA_AT(a, state, i));
    }
}
