/* Per model: family_attempt in two halves, for a system that is one lane of a sweep. */

/* sweep->fresh starts out true, and sweep->interpolates empty. */
PSODA_FN void family_join_sweep(solver_context *ctx, psoda_step step, psoda_lane_sweep *sweep,
                                int lane)
{
    const solver_arrays *a = &ctx->arrays;
    sweep->length[lane] = step.length;
    sweep->h[lane] = step.h;
    if (!PSODA_AUTONOMOUS) {
        sweep->origin[lane] = ctx->clock.origin;
        sweep->elapsed[lane] = ctx->clock.elapsed;
        sweep->horizon[lane] = ctx->clock.horizon;
    }
    sweep->interpolates |= (unsigned)step.interpolates << lane;
    if (uses_rosenbrock(ctx)) {
        sweep->fresh &= ctx->family.fresh != 0;
    } else if (PSODA_FIRST_SAME_AS_LAST && PSODA_RARELY(!ctx->family.fresh)) {
        /* Were the sweep to do this, it would round the other lanes' slopes anew. */
        copy_state_to_y(a);
        evaluate_rhs(ctx, time_in_step(ctx, 0.0), a->y, a->f);
    }
}

/* The longest chain of operations in step control. In a loop of its own it runs as a vector, and no
 * mispredicted branch has to wait for it. */
PSODA_FN void family_review_sweep(psoda_lane_sweep *sweep, bool stiff)
{
    float errors[PSODA_LANES];
    for (int lane = 0; lane < PSODA_LANES; lane++)
        errors[lane] = (float)sweep->error[lane];
    for (unsigned bad = sweep->bad_pivot; bad; bad &= bad - 1)
        errors[__builtin_ctz(bad)] = PSODA_HUGE_FLOAT;
        /* Unrolled first, gcc would leave it scalar. */
#pragma GCC unroll 1
    for (int lane = 0; lane < PSODA_LANES; lane++)
        sweep->ideal[lane] = ideal_ratio(stiff, errors[lane]);
}

/* The counts are of what this system needed, whatever its neighbours did. */
PSODA_FN psoda_verdict family_leave_sweep(solver_context *ctx, psoda_step step,
                                          const psoda_lane_sweep *sweep, int lane,
                                          family_trial *trial)
{
    const sweep_findings found = {sweep->error[lane], sweep->hints_other >> lane & 1,
                                  sweep->bad_pivot >> lane & 1};
    const family_trial nothing = {0.0F, false, 0.0, sweep->ideal[lane]};
    *trial = nothing;
    if (!uses_rosenbrock(ctx)) {
        ctx->counts.rhs_calls += PSODA_EXPLICIT_STAGES - PSODA_FIRST_SAME_AS_LAST;
        return explicit_settle(ctx, step, found, trial);
    }
    const bool tested = sweep->tested_inside >> lane & 1;
    note_interpolant(ctx, tested, sweep->passed_inside >> lane & 1);
    ctx->counts.rhs_calls += PSODA_ROSENBROCK_STAGES + PSODA_INTERPOLANT_TESTS * tested;
    ctx->counts.jacobians += !(PSODA_REUSES_JACOBIAN && ctx->family.fresh);
    return rosenbrock_settle(ctx, found, trial);
}
