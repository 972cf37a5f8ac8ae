/* Per model: lsoda's choice of step size, order and method (Petzold 1983). */

/* Steps from the start, or a switch of method, to the next test for one; and how much longer than
 * Adams' the steps of BDF must promise to be. Both are less where a fast mode plainly decays. */
#define PSODA_SWITCH_WAIT 20
#define PSODA_FIRST_SWITCH_WAIT 4
#define PSODA_BDF_ADVANTAGE(ctx, decays) ((decays) && matrix_is_cheap(ctx) ? 2.0F : 5.0F)
/* Reviews in a row at the stability limit after which BDF is tried whatever it promises. */
#define PSODA_STALL_REVIEWS(ctx) (matrix_is_cheap(ctx) ? 6 : 12)
/* With fewer Adams steps than this to go, BDF cannot repay its first matrices. */
#define PSODA_SWITCH_STAKES 200
/* Steps fall short of what the error estimate allows by these factors. Above order 8 the pass
 * over the history costs more than longer steps save, unless they are much longer. */
#define PSODA_CAUTION 1.3F
#define PSODA_CAUTION_LOWER 1.35F
#define PSODA_CAUTION_HIGHER(order) ((order) > 8 ? 1.65F : 1.42F)
#define PSODA_CAUTION_AFTER_FAILURE 0.85F
/* A ratio between these is not worth a change. */
#define PSODA_LEAST_SHRINK 0.95F
#define PSODA_LEAST_GROWTH 1.1F
#define PSODA_USUAL_GROWTH 10.0F
#define PSODA_GROWTH_AFTER_FAILURE 2.0F

typedef struct {
    float ratio; /* of the next step to the last */
    int order;
} step_choice;

/* The step ratio at which an error of this order would be safely inside the tolerance. */
PSODA_FN float ratio_for_error(float error, int order, float caution)
{
    const float root = psoda_rough_power(error, psoda_rough_divide(1.0F, (float)(order + 1)));
    return psoda_rough_divide(1.0F, caution * (root + 1e-6F));
}

/* The step ratio at which Adams of this order would reach its stability limit. An estimate that is
 * not of a decaying mode mostly overstates the largest eigenvalue. */
PSODA_FN float ratio_for_stability(const lsoda_switching *switching, int order)
{
    return psoda_rough_divide(psoda_adams_stability[order] * (switching->decays ? 1.0F : 1.5F),
                              psoda_maxf(switching->stiffness, 1e-9F));
}

/* The weighted norm of the top row, as it will be once the pending correction is in. */
PSODA_FN float top_row_norm(const solver_context *ctx)
{
    const solver_arrays *a = &ctx->arrays;
    const int order = ctx->family.history.order;
    const double share = psoda_update[order][ctx->family.history.pending];
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const double top = order < PSODA_LOW_ROWS
                               ? PSODA_AT(a, low_rows, order * PSODA_N(a) + i)
                               : PSODA_AT(a, high_rows, (order - PSODA_LOW_ROWS) * PSODA_N(a) + i);
        const double corrected = psoda_fma(share, PSODA_AT(a, correction, i), top);
        size = psoda_size_max(size, corrected * PSODA_AT(a, weight, i));
    }
    return (float)psoda_size_value(size);
}

PSODA_FN float correction_change_norm(const solver_arrays *a)
{
    psoda_size size = PSODA_ZERO_SIZE;
    PSODA_EACH_STATE (i, a) {
        const double change = PSODA_AT(a, correction, i) - PSODA_AT(a, old_correction, i);
        size = psoda_size_max(size, change * PSODA_AT(a, weight, i));
    }
    return (float)psoda_size_value(size);
}

/* Of this order and its neighbours, the one that allows the longest step. same is this order's
 * ratio by accuracy alone. Only an accepted step can tell of the order above. */
PSODA_FN step_choice choose_order(solver_context *ctx, const family_trial *trial, float same)
{
    const psoda_settings *settings = ctx->arrays.settings;
    const lsoda_history *history = &ctx->family.history;
    lsoda_switching *switching = &ctx->family.switching;
    const int order = history->order;
    const int highest = history->stiff ? settings->max_bdf_order : settings->max_adams_order;
    float lower = 0.0F;
    float higher = 0.0F;
    if (order > 1)
        lower = ratio_for_error(top_row_norm(ctx) * psoda_error_below[trial->formula], order - 1,
                                PSODA_CAUTION_LOWER);
    if (history->pending && order < highest)
        higher = ratio_for_error(correction_change_norm(&ctx->arrays) *
                                     psoda_error_above[trial->formula],
                                 order + 1, PSODA_CAUTION_HIGHER(order + 1));
    if (!history->stiff) {
        const float stable = ratio_for_stability(switching, order);
        const bool held_back = stable < psoda_maxf(same, 1.25F) && order <= PSODA_MAX_BDF_ORDER;
        switching->held_back = held_back ? switching->held_back + 1 : 0;
        switching->peak_stiffness = 0.0F;
        same = psoda_minf(same, stable);
        lower = psoda_minf(lower, ratio_for_stability(switching, order - 1));
        higher = psoda_minf(higher, ratio_for_stability(switching, order + 1));
    }
    step_choice choice = {same, order};
    if (higher > same && higher > lower) {
        choice.ratio = higher;
        choice.order++;
    } else if (lower > same) {
        choice.ratio = lower;
        choice.order--;
    }
    return choice;
}

/* The step ratio with which to change to the other method, or 0 to stay. */
PSODA_FN float ratio_for_switch(const solver_context *ctx, const family_trial *trial, float same)
{
    const lsoda_switching *switching = &ctx->family.switching;
    const int order = ctx->family.history.order;
    const float other_error = trial->error * psoda_error_across[trial->formula];
    const float other = ratio_for_error(other_error, order, PSODA_CAUTION);
    const float stable = ratio_for_stability(switching, order);
    if (ctx->family.history.stiff) {
        const float adams = psoda_minf(other, stable);
        /* An error estimate near rounding would send the system straight back. */
        return adams >= same && other_error > 10.0F * trial->rounding ? adams : 0.0F;
    }
    /* At the stability limit, since h itself may be short for a moment only. */
    const float steps_to_go = psoda_rough_divide(
        (float)(psoda_time_left(&ctx->clock) * psoda_rough_reciprocal(ctx->clock.h)), stable);
    if (steps_to_go < PSODA_SWITCH_STAKES)
        return 0.0F;
    /* A state that passes through zero inflates the estimate for a moment. */
    if (!switching->decays && switching->held_back < 2)
        return 0.0F;
    /* At the stability limit the error estimate is often noise, or a stiff component's ringing,
     * and then never shows what BDF could do. */
    if (trial->error <= trial->rounding || switching->peak_stiffness == 0.0F)
        return switching->held_back > 0 ? 2.0F : 0.0F;
    if (other >= PSODA_BDF_ADVANTAGE(ctx, switching->decays) * psoda_minf(same, stable))
        return other;
    return switching->held_back >= PSODA_STALL_REVIEWS(ctx) ? 1.0F : 0.0F;
}

PSODA_FN void switch_method(solver_context *ctx, step_choice *choice)
{
    family_state *family = &ctx->family;
    const psoda_settings *settings = ctx->arrays.settings;
    const lsoda_switching restarted = {0.0F, 0.0F, PSODA_SWITCH_WAIT, 1, 0};
    family->history.stiff = !family->history.stiff;
    family->switching = restarted;
    family->corrector.shift = 0.0;
    family->corrector.jacobian_age = PSODA_MAX_JACOBIAN_AGE;
    choice->order = psoda_min_int(choice->order, family->history.stiff ? settings->max_bdf_order
                                                                       : settings->max_adams_order);
    ctx->counts.switches++;
}

/* After an accepted step whose hold has run out, or a failed error test. */
PSODA_FN step_choice review_order(solver_context *ctx, const family_trial *trial)
{
    family_state *family = &ctx->family;
    const int order = family->history.order;
    const int failures = ctx->health.failures;
    const float same = ratio_for_error(trial->error, order, PSODA_CAUTION);
    step_choice choice = {0.0F, order};
    const int early = family->switching.decays && ctx->counts.switches == 0
                          ? PSODA_SWITCH_WAIT - PSODA_FIRST_SWITCH_WAIT
                          : 0;
    if (failures == 0 && family->switching.wait <= early && order <= PSODA_MAX_BDF_ORDER)
        choice.ratio = ratio_for_switch(ctx, trial, same);
    if (choice.ratio > 0.0F) {
        switch_method(ctx, &choice);
        return choice;
    }
    choice = choose_order(ctx, trial, same);
    if (failures > 0) {
        choice.ratio =
            PSODA_CAUTION_AFTER_FAILURE * psoda_minf(choice.ratio, failures > 1 ? 0.5F : 1.0F);
        /* At a high order, changing h every few steps is unstable: the history rings, and each
         * shorter step fails in its turn. Only a lower order ends that. */
        if (family->control.setbacks >= 3 && order > 4)
            choice.order = order - 1;
    } else if (choice.ratio > PSODA_LEAST_SHRINK && choice.ratio < PSODA_LEAST_GROWTH &&
               (family->history.stiff ||
                choice.ratio < ratio_for_stability(&family->switching, choice.order))) {
        choice.ratio = 1.0F;
        choice.order = order;
    }
    return choice;
}

/* After a corrector that failed, or so many failures that the higher rows cannot be trusted. */
PSODA_FN step_choice retreat(solver_context *ctx, const family_trial *trial)
{
    family_state *family = &ctx->family;
    const int failures = ctx->health.failures;
    step_choice choice = {0.25F, family->history.order};
    if (family->history.stiff && trial->verdict != PSODA_INACCURATE) {
        /* An old Jacobian gets the blame first. */
        if (!trial->fresh_jacobian && trial->verdict == PSODA_DIVERGED)
            choice.ratio = 1.0F;
        family->corrector.shift = 0.0;
        family->corrector.jacobian_age = PSODA_MAX_JACOBIAN_AGE;
    }
    if (failures >= (trial->verdict == PSODA_INACCURATE ? 3 : 5) && choice.ratio < 1.0F) {
        choice.ratio = failures > 8 ? 0.01F : 0.1F;
        choice.order = 1;
    }
    return choice;
}

PSODA_FN void note_accepted_step(solver_context *ctx)
{
    family_state *family = &ctx->family;
    const solver_arrays *a = &ctx->arrays;
    family->corrector.matrix_age++;
    family->corrector.jacobian_age++;
    family->switching.wait--;
    if (--family->control.hold == 1) {
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, old_correction, i) = PSODA_AT(a, correction, i);
    }
}

PSODA_FN void family_conclude(solver_context *ctx, psoda_step step, const family_trial *trial,
                              psoda_verdict verdict)
{
    family_state *family = &ctx->family;
    lsoda_switching *switching = &family->switching;
    lsoda_control *control = &family->control;
    const bool accepted = verdict == PSODA_ACCEPTED;
    if (!family->history.stiff && trial->rate > 0.0F && (accepted || verdict == PSODA_INACCURATE)) {
        const float estimate = psoda_rough_divide(trial->rate, (float)trial->leading);
        if (estimate >= switching->peak_stiffness)
            switching->decays = trial->decays;
        switching->peak_stiffness = psoda_maxf(estimate, switching->peak_stiffness);
        switching->stiffness = switching->peak_stiffness;
    }
    ctx->clock.h = step.length;
    if (accepted) {
        note_accepted_step(ctx);
        if (control->hold > 0)
            return;
    }
    control->setbacks = accepted ? 0 : control->setbacks + 1;
    const int stiff = family->history.stiff;
    const bool reviewing = accepted || (verdict == PSODA_INACCURATE && ctx->health.failures < 3);
    const step_choice choice = reviewing ? review_order(ctx, trial) : retreat(ctx, trial);
    if (choice.ratio == 1.0F && choice.order == family->history.order &&
        stiff == family->history.stiff) {
        control->hold = accepted ? 3 : control->hold;
        return;
    }
    ctx->clock.h = step.length * psoda_minf(choice.ratio, control->max_growth);
    family->history.order = choice.order;
    control->hold = choice.order + 1;
    control->max_growth = accepted ? PSODA_USUAL_GROWTH : PSODA_GROWTH_AFTER_FAILURE;
}
