/* Per model: tells whether the state is caught on a jump in f, which drives it back from both
 * sides.
 *
 * Euler steps then cross the jump again and again, and f changes by as much however short they are.
 * Where f is smooth, its changes shrink with the steps, or grow because those are unstable. */

#define PSODA_SLIDING_CROSSINGS 12 /* each halves the step */
#define PSODA_SLIDING_PATIENCE 100 /* steps without one */
/* A relay on a second derivative spirals in more slowly than that, so only a crossing that comes
 * within this many steps of the last one counts. */
#define PSODA_SLIDING_GAP 24

/* One number that any jump in f shows in. Its weights differ, so that a conserved pair cannot
 * cancel. */
PSODA_FN double slope_signature(const solver_arrays *a)
{
    double sum = 0.0;
    PSODA_EACH_STATE (i, a) {
        const double weight = psoda_rough_reciprocal(allowed_error(a, i, PSODA_AT(a, y, i)));
        sum = psoda_fma((1.0 + 0.618 * i) * weight, PSODA_AT(a, f, i), sum);
    }
    return sum;
}

/* For a system whose steps are about h long. */
PSODA_FN bool is_sliding(solver_context *ctx, double h)
{
    const solver_arrays *a = &ctx->arrays;
    double last = 0.0;
    double jump = 0.0; /* with the sign of the last crossing; the next must go back */
    int crossings = 0;
    int idle = 0;
    family_current(ctx);
    PSODA_ROLLED
    for (int k = 0; k < 10 * PSODA_SLIDING_PATIENCE && idle++ < PSODA_SLIDING_PATIENCE; k++) {
        evaluate_rhs(ctx, psoda_time_at(&ctx->clock, 0.0), a->y, a->f);
        const double signature = slope_signature(a);
        const double change = k > 0 ? signature - last : 0.0;
        if (!(fabs(change) <= PSODA_HUGE))
            break;
        if (fabs(change) > 4 * fabs(jump)) {
            jump = change;
            crossings = 0;
        } else if (fabs(change) > fabs(jump) / 4 && (change > 0.0) != (jump > 0.0)) {
            jump = -jump;
            crossings += idle <= PSODA_SLIDING_GAP;
            h *= idle <= PSODA_SLIDING_GAP ? 0.5 : 1.0;
            idle = 0;
        }
        if (crossings == PSODA_SLIDING_CROSSINGS)
            break;
        last = signature;
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) = psoda_fma(h, PSODA_AT(a, f, i), PSODA_AT(a, y, i));
    }
    end_probe(ctx);
    return crossings == PSODA_SLIDING_CROSSINGS;
}
