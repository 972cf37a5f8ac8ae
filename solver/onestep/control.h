/* Per model: the onestep family's choice of step size and of formula. */

#define PSODA_SAFETY 0.8F
#define PSODA_MOST_GROWTH 10.0F
#define PSODA_LEAST_RATIO 0.2F
/* After this many rejections in a row, the error is taken to fall only as fast as h. */
#define PSODA_GENTLE_FAILURES 8
#define PSODA_LARGEST_ERROR 1e30F /* stands for any larger, and for NaN */

typedef struct {
    float error;         /* in tolerances */
    bool suits_other;    /* the other formula would have covered this step for less */
    double stiff_length; /* if that is the Rosenbrock formula: the step it could take */
    float ideal;         /* ideal_ratio, if the kernel has lanes */
} family_trial;

PSODA_FN bool family_is_stiff(const solver_context *ctx)
{
    return ctx->family.stiff;
}

/* Known at compile time in a kernel with one formula. */
PSODA_FN bool uses_rosenbrock(const solver_context *ctx)
{
    return PSODA_HAS_ROSENBROCK && (!PSODA_HAS_EXPLICIT || ctx->family.stiff);
}

/* Needs the step's solution in y, and its start in the state. */
PSODA_FN psoda_verdict judge_error(const solver_arrays *a, family_trial *trial, double error)
{
#if PSODA_HAS(NONNEGATIVE)
    error = psoda_max(negativity_error(a, a->state, PSODA_STRIDE(state)), error);
#else
    (void)a;
#endif
    trial->error = (float)error;
    if (trial->error <= 1.0F)
        return PSODA_ACCEPTED;
    return error <= PSODA_HUGE ? PSODA_INACCURATE : PSODA_TRIAL_NOT_FINITE;
}

/* Selects are cheaper in registers, and a branch in memory. */
PSODA_FN void take_step_if(const solver_arrays *a, bool accepted)
{
    if (PSODA_IN_REGISTERS)
        take_y_as_state(a, accepted);
    else if (accepted)
        take_y_as_state(a, true);
}

/* The square root to within 7%: halving a double's bits halves its exponent. */
PSODA_FN double rough_root(double x)
{
    return psoda_from_bits(psoda_to_bits(x) / 2 + psoda_to_bits(1.0) / 2);
}

/* The step for a formula of this order, from the weighted norms of y' and y''. They give a time
 * scale, and the size in tolerances of what happens on it; the error is that size times
 * (h / scale)^order. */
PSODA_FN double step_for_derivatives(const solver_context *ctx, double slope, double curvature,
                                     int order)
{
    const double span = psoda_time_left(&ctx->clock);
    const double inverse = psoda_rough_reciprocal(psoda_max(curvature, PSODA_SHORTEST_STEP));
    const double scale = psoda_min(psoda_max(slope * inverse, rough_root(inverse)), span);
    const float size = psoda_minf((float)(scale * psoda_max(slope, scale * curvature)), 1e30F);
    const float share = psoda_rough_power(psoda_maxf(size, 1.0F), -1.0F / (float)order);
    return psoda_max(scale * share, PSODA_SHORTEST_STEP);
}

/* The factor on the step that would have made this error 1. */
PSODA_FN float ideal_ratio(bool stiff, float error)
{
    const float exponent = stiff ? -1.0F / PSODA_ROSENBROCK_ORDER : -1.0F / PSODA_EXPLICIT_ORDER;
    return psoda_rough_power(psoda_minf(error, PSODA_LARGEST_ERROR), exponent);
}

/* Gustafsson's predictive control (Hairer and Wanner, section IV.8): where the ideal step has just
 * fallen, expect it to fall as far again. */
PSODA_FN void choose_step(solver_context *ctx, psoda_step step, float ideal, bool accepted)
{
    family_state *family = &ctx->family;
    const bool shortened = step.length < ctx->clock.h;
    const float last = shortened ? 0.0F : family->last_ideal;
    const float trend = accepted ? psoda_minf(psoda_rough_divide(ideal, last), 1.0F) : 1.0F;
    const float ratio =
        psoda_minf(psoda_maxf(PSODA_SAFETY * ideal * trend, PSODA_LEAST_RATIO), family->max_growth);
    /* A very small error says little about the trend. */
    const float most_trusted = 2.5F;
    family->last_ideal =
        psoda_rough_divide(accepted ? psoda_minf(ideal, most_trusted) : last, ratio);
    family->max_growth = accepted ? PSODA_MOST_GROWTH : 1.0F;

    double h = step.length * ratio;
    if (PSODA_RARELY(shortened || step.has_output)) {
        if (family->hold > 0 && uses_rosenbrock(ctx) && !step.interpolates) {
            /* Either reaches one output, from a whole gap or from half of one, but not two. */
            h = psoda_min(h, (step.has_output ? 1.5 : 2.5) * step.length);
            family->hold -= step.has_output;
        }
        /* A step that was cut short is no reason to shorten the next. */
        if (ratio >= 1.0F && ctx->clock.h > h) {
            h = ctx->clock.h;
            family->last_ideal = 0.0F;
        }
    }
    ctx->clock.h = h;
}

/* A state that starts at zero, with an atol far below its slope, can need a step hundreds of
 * decades shorter than the first guess. */
PSODA_FN void shorten_step_hard(solver_context *ctx, psoda_step step, float error)
{
    const float ratio = psoda_rough_divide(PSODA_SAFETY, psoda_minf(error, PSODA_LARGEST_ERROR));
    ctx->clock.h = psoda_max(psoda_min(step.length * ratio, ctx->clock.h), PSODA_SHORTEST_STEP);
    ctx->family.last_ideal = 0.0F;
}

/* ---- Switching. Each accepted step that suits the other formula is evidence for it. ---- */

/* The Rosenbrock formula is taken when the steps that suited it, times the explicit steps still to
 * go, reach this. So the more there is to lose by waiting, the sooner. */
#define PSODA_STIFF_STAKES 4000.0F
/* The explicit formula is taken again after this many steps' worth of its cost. On a GPU that
 * means a kernel whose lanes wait for each other's formula, so stiff steps also count as a debt. */
#define PSODA_SLOW_TO_RETURN PSODA_GPU
#define PSODA_CALM_STEPS (PSODA_SLOW_TO_RETURN ? 200.0F : 8.0F)
#define PSODA_MOST_DEBT (PSODA_SLOW_TO_RETURN ? 4096.0F : 0.0F)
#define PSODA_STIFF_STEP_DEBT (PSODA_SLOW_TO_RETURN ? 16.0F : 4.0F)
/* Rejections in a row, the last not finite, after which the Jacobian is taken to be at fault. */
#define PSODA_JACOBIAN_TRIES 4

PSODA_FN void switch_formula(solver_context *ctx)
{
    const family_state other = {0.0F, PSODA_MOST_GROWTH, 0.0F, !uses_rosenbrock(ctx), 0, 0};
    ctx->family = other;
    ctx->counts.switches++;
}

PSODA_FN float steps_to_go(const solver_context *ctx, double length)
{
    return (float)(psoda_time_left(&ctx->clock) * psoda_rough_reciprocal(length));
}

PSODA_FN void consider_rosenbrock(solver_context *ctx, psoda_step step, const family_trial *trial)
{
    family_state *family = &ctx->family;
    if (!trial->suits_other) {
        family->evidence *= 0.75F;
        return;
    }
    const float ratio = cost_ratio(&ctx->arrays);
    family->evidence += 1.0F / ratio;
    if (family->evidence > 1.0F &&
        family->evidence * steps_to_go(ctx, step.length) > PSODA_STIFF_STAKES) {
        switch_formula(ctx);
        ctx->clock.h = psoda_max(trial->stiff_length, ctx->clock.h);
    }
}

PSODA_FN void consider_explicit(solver_context *ctx, psoda_step step, const family_trial *trial)
{
    family_state *family = &ctx->family;
    const float ratio = cost_ratio(&ctx->arrays);
    /* However costly the formula, it gets a few steps in which to reach its own step size. */
    const float gain = psoda_minf(ratio, PSODA_CALM_STEPS / 4);
    family->evidence = psoda_maxf(
        family->evidence + (trial->suits_other ? gain : -PSODA_STIFF_STEP_DEBT), -PSODA_MOST_DEBT);
    if (PSODA_RARELY(family->evidence > PSODA_CALM_STEPS) &&
        ratio * steps_to_go(ctx, step.length) > PSODA_CALM_STEPS)
        switch_formula(ctx);
}
