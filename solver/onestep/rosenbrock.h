/* Per model: what one system makes of a sweep of the Rosenbrock formula. */

/* Takes the step or drops it. */
PSODA_FN psoda_verdict rosenbrock_settle(solver_context *ctx, sweep_findings found,
                                         family_trial *trial)
{
    const solver_arrays *a = &ctx->arrays;
    ctx->counts.jacobians += PSODA_REUSES_JACOBIAN;
    trial->suits_other = found.hints_other;
    psoda_verdict verdict = judge_error(a, trial, found.error);
    if (PSODA_RARELY(found.bad_pivot)) {
        trial->error = PSODA_HUGE_FLOAT;
        verdict = PSODA_BAD_PIVOT;
    }
    take_step_if(a, verdict == PSODA_ACCEPTED);
    ctx->family.fresh = PSODA_REUSES_JACOBIAN && verdict == PSODA_ACCEPTED;
    return verdict;
}
