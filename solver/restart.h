/* Per model: hints, which let a new integration begin with the formula and step of the last.
 *
 * A long implicit step damps a mode that ought to grow, and its error estimate barely notices. So
 * the step is used only if the state is within about a tolerance of the one that it suited. Two
 * sums tell that: each counts the distance from zero in tolerances, with its own weights. */

#define PSODA_MARKS_IN_A_TOLERANCE 4.0
#define PSODA_NEAR_MARKS 6
/* Below this rtol the sums would round by more than a mark. */
#define PSODA_FINEST_MARKED_RTOL 1e-10

typedef struct {
    double first, second;
} mark_sums;

/* The distance is log(1 + rtol |x| / atol) / rtol, and a double's bits are a rough logarithm. */
PSODA_FN void add_to_marks(mark_sums *sums, int place, double x, double rtol, double atol)
{
    const double log_of_a_bit = 0.69 * PSODA_EPSILON;
    const double relative = psoda_max(rtol, PSODA_FINEST_MARKED_RTOL);
    const long long bits = psoda_to_bits(psoda_fma(relative, fabs(x), atol)) - psoda_to_bits(atol);
    const double distance = copysign((double)bits, x) * (PSODA_MARKS_IN_A_TOLERANCE * log_of_a_bit *
                                                         psoda_rough_reciprocal(relative));
    /* Multiples of irrational numbers, so that no common change cancels in both sums. */
    const double first = 1.0 + (place * 633 % 1024) / 1024.0;
    const double second = 1.0 + (place * 425 % 1024) / 1024.0;
    sums->first = psoda_fma(first, distance, sums->first);
    sums->second = psoda_fma(place % 2 ? -second : second, distance, sums->second);
}

/* A hint with the marks of y, the first n_constants of params, and t. */
PSODA_FN psoda_hint marked_hint(const solver_arrays *a, int n_constants, double t)
{
    const double rtol = a->settings->typical_rtol;
    mark_sums sums = {0.0, 0.0};
    PSODA_EACH_STATE (i, a) {
        const psoda_tolerance tolerance = tolerance_of(a, i);
        add_to_marks(&sums, i, PSODA_AT(a, y, i), tolerance.relative, tolerance.absolute);
    }
    PSODA_UNROLL_BY(32)
    for (int k = 0; k < n_constants; k++)
        add_to_marks(&sums, PSODA_N(a) + k, PSODA_AT(a, params, k), rtol, 0.0);
    if (!PSODA_AUTONOMOUS)
        add_to_marks(&sums, PSODA_N(a) + n_constants, t, 0.0, 0.0);
    const psoda_hint hint = {
        0.0F, {(unsigned short)(long long)sums.first, (unsigned short)(long long)sums.second}};
    return hint;
}

PSODA_FN bool marks_are_near(unsigned short one, unsigned short other)
{
    return (unsigned short)(one - other + PSODA_NEAR_MARKS) <= 2 * PSODA_NEAR_MARKS;
}

/* For a system whose parameters and y are in place. Any bits are a safe hint. */
PSODA_FN psoda_start start_from_hint(const solver_arrays *a, int n_constants, double t,
                                     psoda_hint hint)
{
    const psoda_hint now = marked_hint(a, n_constants, t);
    const bool stiff = hint.step < 0.0F;
    const bool unchanged =
        marks_are_near(now.marks[0], hint.marks[0]) && marks_are_near(now.marks[1], hint.marks[1]);
    const psoda_start start = {
        unchanged && fabsf(hint.step) <= PSODA_HUGE_FLOAT ? fabsf(hint.step) : 0.0, stiff};
    return start;
}

#if PSODA_IS_LSODA
/* lsoda starts again at order 1, whose error is h^2 y'' / 2. Needs the state in y; overwrites f. */
PSODA_FN double restart_step(const solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    const lsoda_history *history = &ctx->family.history;
    const double share = history->top > 1 ? psoda_update[2][history->pending] : 0.5;
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) = psoda_fma(share, PSODA_AT(a, correction, i), PSODA_ROW(a, 2, i));
    return fabs(history->h) * ratio_for_error((float)norm_against_y(a, a->f), 1, 2.0F);
}
#else
PSODA_FN double restart_step(const solver_context *ctx)
{
    return ctx->clock.h;
}
#endif

/* After driver_finish. A system that took no step keeps its hint, and one that failed has none. */
PSODA_FN void leave_hint(const solver_context *ctx, int n_constants, const psoda_outcome *outcome,
                         psoda_hint *hint)
{
    const psoda_hint none = {0.0F, {0, 0}};
    if (outcome->ending != PSODA_SUCCESS || outcome->retried) {
        *hint = none;
    } else if (outcome->steps > 0) {
        psoda_hint next = marked_hint(&ctx->arrays, n_constants, outcome->t_reached);
        const float step = (float)psoda_min(restart_step(ctx), PSODA_HUGE_FLOAT);
        next.step = outcome->stiff ? -step : step;
        *hint = next;
    }
}
