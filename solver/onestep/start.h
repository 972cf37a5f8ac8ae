/* Per model: the onestep family's first step and first formula, from two probes of the model. */

/* A system starts stiff if explicit steps would be unstable, and at least this many. */
#define PSODA_START_STAKES 200.0F

typedef struct {
    double slope, curvature; /* weighted norms of y' and y'' */
    double decay;            /* the rate at which a disturbance along y'' dies out */
} start_findings;

/* Evaluates the model at offset from now, at the state plus reach times the second slot. Then
 * replaces that slot by the change in f over reach, and returns its weighted norm. */
PSODA_FN double probe_model(solver_context *ctx, double offset, double reach, double *decay)
{
    const solver_arrays *a = &ctx->arrays;
    const double signed_reach = psoda_oriented(&ctx->clock, reach);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = psoda_fma(signed_reach, PSODA_STAGE(a, 1, i), PSODA_AT(a, state, i));
    evaluate_rhs(ctx, psoda_time_at(&ctx->clock, offset), a->y, a->f);
    const double inverse = psoda_rough_reciprocal(reach);
    psoda_size norm = PSODA_ZERO_SIZE;
    double along = 0.0;
    double squares = 0.0;
    PSODA_EACH_STATE (i, a) {
        const double weight = state_weight(a, i);
        const double change = psoda_sum(PSODA_AT(a, f, i), -PSODA_STAGE(a, 0, i)) * inverse;
        const double moved = PSODA_STAGE(a, 1, i) * weight * reach;
        along = psoda_fma(moved, change * weight, along);
        squares = psoda_fma(moved, moved, squares);
        norm = psoda_size_max(norm, change * weight);
        PSODA_STAGE(a, 1, i) = change;
    }
    *decay = -along * reach * psoda_rough_reciprocal(squares);
    return psoda_size_value(norm);
}

/* The first probe is a short Euler step. The second, about one tolerance along y'', finds the fast
 * modes that dominate it. Leaves f as it was. */
PSODA_FN start_findings probe_start(solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    start_findings found = {norm_against_y(a, a->f), 0.0, 0.0};
    const double size = psoda_max(norm_against_y(a, a->y), 1.0);
    const double span = psoda_min(psoda_time_left(&ctx->clock), ctx->clock.h_cap);
    double reach = psoda_min(1e-3 * size * psoda_rough_reciprocal(found.slope), 1e-3 * span);
    PSODA_EACH_STATE (i, a) {
        PSODA_STAGE(a, 0, i) = PSODA_STAGE(a, 1, i) = PSODA_AT(a, f, i);
    }
    PSODA_ROLLED
    for (int probe = 0; probe < 2; probe++) {
        const double norm = probe_model(ctx, probe ? 0.0 : reach, reach, &found.decay);
        if (probe > 0)
            break;
        /* A probe that leaves the model's domain is as long as the first step should be. */
        const bool usable = norm > 0.0 && norm <= PSODA_HUGE;
        found.curvature = norm <= PSODA_HUGE ? norm : psoda_rough_reciprocal(reach * reach);
        if (!usable) {
            found.decay = 0.0;
            break;
        }
        reach = psoda_rough_reciprocal(norm);
    }
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) = PSODA_STAGE(a, 0, i);
    return found;
}

/* Chooses the first step, and the Rosenbrock formula if an explicit one of that length would be
 * unstable. */
PSODA_FN void estimate_start(solver_context *ctx)
{
    psoda_clock *clock = &ctx->clock;
    const start_findings found = probe_start(ctx);
    const double stable = found.decay > 0.0
                              ? PSODA_STABILITY_LIMIT * psoda_rough_reciprocal(found.decay)
                              : PSODA_HUGE;
    const float ratio = cost_ratio(&ctx->arrays);
    clock->h = step_for_derivatives(ctx, found.slope, found.curvature, PSODA_ROSENBROCK_ORDER);
    if (family_is_stiff(ctx))
        return;
    if (psoda_min(clock->h, clock->h_cap) > ratio * stable &&
        steps_to_go(ctx, stable) > PSODA_START_STAKES * ratio) {
        switch_formula(ctx);
        return;
    }
    clock->h = step_for_derivatives(ctx, found.slope, found.curvature, PSODA_EXPLICIT_ORDER);
    clock->h = psoda_max(psoda_min(stable, clock->h), PSODA_SHORTEST_STEP);
}

PSODA_FN void family_start(solver_context *ctx, psoda_start start)
{
    const bool stiff = !PSODA_HAS_EXPLICIT || start.stiff;
    const family_state initial = {0.0F, PSODA_MOST_GROWTH, 0.0F, stiff, !stiff, 0};
    ctx->family = initial;
    take_y_as_state(&ctx->arrays, true);
    if (start.h > 0.0)
        ctx->clock.h = start.h;
    else
        estimate_start(ctx);
}
