/* Per model: a sweep of the Rosenbrock formula, for any PSODA_WIDTH. */

/* The share of the tolerance that the interpolant's error may take. */
#define PSODA_INTERPOLANT_SHARE 0.5
#define PSODA_INTERPOLANT_TESTS 2
/* An error that halves the step, near enough. */
#define PSODA_HALVING_ERROR 8.0

/* Puts df/dt in drift. Needs the state in y, and its Jacobian evaluated. */
PSODA_FN void rosenbrock_find_drift(solver_context *ctx, sweep_step step)
{
    const solver_arrays *a = &ctx->arrays;
#if PSODA_AUTONOMOUS
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, drift, i) = psoda_broadcast(0.0);
#elif PSODA_JACOBIAN == PSODA_EXACT
    model_time_derivative(time_in_step(ctx, psoda_broadcast(0.0)), model_argument(ctx, a->y),
                          a->params, a->f, a->work);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, drift, i) = PSODA_AT(a, f, i);
#else
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, drift, i) = PSODA_AT(a, supplied_dfdt, i);
#endif
#if PSODA_HAS(SCHEDULE)
    add_forcing_drift(ctx, step.length, a->drift, PSODA_STRIDE(drift));
#else
    (void)step;
#endif
}

/* Factors the step's matrix, and notes what the pivots show. */
PSODA_FN void rosenbrock_factor(solver_context *ctx, sweep_step step, psoda_real shift,
                                sweep_findings *found)
{
    const solver_arrays *a = &ctx->arrays;
    const bool has_jacobian = PSODA_REUSES_JACOBIAN && step.fresh;
    if (PSODA_DRIFTS || !has_jacobian)
        copy_state_to_y(a);
    if (!has_jacobian)
        evaluate_jacobian(ctx, time_in_step(ctx, psoda_broadcast(0.0)), step.length);
    if (PSODA_DRIFTS)
        rosenbrock_find_drift(ctx, step);
    PSODA_END_PHASE();
    remember_diagonal(a);
    found->bad_pivot = matrix_factor(a, shift);
    /* A pivot is about shift (1 + gamma h lambda). */
    const double gamma = PSODA_ROSENBROCK.gamma;
    const double calm = 0.5 * PSODA_STABILITY_LIMIT * cost_ratio(a);
    found->hints_other = psoda_not(any_pivot_exceeds(a, step.h * (gamma / (1.0 + gamma * calm))));
    PSODA_END_PHASE();
}

/* Leaves the last stage in f, and its argument in y. */
PSODA_FN void rosenbrock_run_stages(solver_context *ctx, sweep_step step, psoda_real inverse_h)
{
    const solver_arrays *a = &ctx->arrays;
    copy_state_to_y(a);
    PSODA_UNROLL_STAGES
    for (int stage = 0; stage < PSODA_ROSENBROCK_STAGES; stage++) {
        PSODA_END_PHASE();
        PSODA_WITH_CONSTANT(stage, PSODA_ROSENBROCK_STAGES, rosenbrock_combine(a, s))
        evaluate_rhs(ctx, time_in_step(ctx, PSODA_ROSENBROCK.nodes[stage] * step.length), a->y,
                     a->f);
        rosenbrock_couple(a, stage, step.h, inverse_h);
        matrix_solve(a);
        if (PSODA_RARELY(psoda_any(step.interpolates)))
            keep_f(a, stage);
    }
}

/* A stiff component is right at the step's end however long the step, so the error test says
 * nothing of it in between. The interpolant's defect, passed through the solve, does: it becomes
 * the distance from the slow solution there, and gamma h times the defect elsewhere. Needs the
 * solution in y, and leaves it there. */
PSODA_FN psoda_real rosenbrock_interpolant_error(solver_context *ctx, sweep_step step,
                                                 psoda_real inverse_h)
{
    const solver_arrays *a = &ctx->arrays;
    dense_fold(a, rosenbrock_dense());
    keep_start_and_take_y(a);
    psoda_size error = PSODA_ZERO_SIZE;
    PSODA_ROLLED
    for (int place = 0; place < PSODA_INTERPOLANT_TESTS; place++) {
        /* No one place will do: the error changes sign in the step, at places that move with the
         * stiffness. These two bound it on Prothero and Robinson's problem. */
        const psoda_real back = psoda_broadcast(place ? 0.2 : 0.5);
        dense_evaluate(a, PSODA_ROSENBROCK_DEGREE, back, false);
        evaluate_rhs(ctx, time_in_step(ctx, (1.0 - back) * step.length), a->y, a->f);
        dense_subtract_slope(a, PSODA_ROSENBROCK_DEGREE, back, inverse_h);
        matrix_solve(a);
        error = psoda_size_max(error, norm_against_y(a, a->f));
    }
    return_to_kept_start(a);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, f, i) = PSODA_KEPT(a, PSODA_ROSENBROCK_STAGES - 1, i);
    return psoda_size_value(error) / PSODA_INTERPOLANT_SHARE;
}

/* The solve divides a stiff component's error estimate by its damping at the step's start. If that
 * has gone by the end (a switch has opened, a reactant has run out), the estimate is as small as
 * ever, and wrong. Returns an error for the step on that count; needs the solution in y. */
PSODA_FN psoda_real rosenbrock_damping_error(solver_context *ctx, sweep_step step, psoda_real shift)
{
    const solver_arrays *a = &ctx->arrays;
    PSODA_END_PHASE();
    fill_jacobian(ctx, time_in_step(ctx, step.length), step.length);
    PSODA_END_PHASE();
    psoda_real error = PSODA_POLYNOMIAL ? psoda_broadcast(0.0) : unanswered_error(a, step.h, shift);
    if (PSODA_RARELY(psoda_any(any_lost_damping(a, shift)))) {
        const psoda_real plain = undamped_error(a, step.h, shift);
        error = psoda_select(error > plain, error, plain);
    } else if (PSODA_POLYNOMIAL) {
        return error;
    }
    return psoda_select(error > PSODA_HALVING_ERROR, psoda_broadcast(PSODA_HALVING_ERROR), error);
}

PSODA_FN sweep_findings rosenbrock_sweep(solver_context *ctx, sweep_step step)
{
    const psoda_real inverse_h = psoda_reciprocal(step.h);
    const psoda_real shift = inverse_h * (1.0 / PSODA_ROSENBROCK.gamma);
    sweep_findings found;
    rosenbrock_factor(ctx, step, shift, &found);
    rosenbrock_run_stages(ctx, step, inverse_h);

    psoda_size error = psoda_size_of(rosenbrock_finish(&ctx->arrays));
    const psoda_mask tested = step.interpolates & (psoda_size_value(error) <= 1.0);
    if (PSODA_RARELY(psoda_any(step.interpolates)) && psoda_any(tested)) {
        const psoda_real inside = psoda_select(
            tested, rosenbrock_interpolant_error(ctx, step, inverse_h), psoda_broadcast(0.0));
        note_interpolant(ctx, tested, inside <= 1.0);
        error = psoda_size_max(error, inside);
    }
    error = psoda_size_max(error, rosenbrock_damping_error(ctx, step, shift));
    found.error = psoda_size_value(error);
    return found;
}
