/* Per model: a sweep is the part of an attempt that runs the stages and measures the error. It
 * leaves the state as it was and decides nothing, so it builds at any PSODA_WIDTH. A branch in it
 * only skips work that no lane needs.
 *
 * The includer defines solver_context, time_in_step, model_argument, evaluate_rhs, fill_jacobian,
 * evaluate_jacobian and note_interpolant. */

typedef struct {
    psoda_real length, h;
    psoda_mask interpolates;
    bool fresh; /* as in family_state, for every lane */
} sweep_step;

typedef struct {
    psoda_real error;       /* in tolerances */
    psoda_mask hints_other; /* the eigenvalues may suit the other formula */
    psoda_mask bad_pivot;
} sweep_findings;

/* How many explicit attempts cost as much as a Rosenbrock one; at least 1. */
PSODA_FN float cost_ratio(const solver_arrays *a)
{
    /* NOLINTNEXTLINE(bugprone-integer-division): a guessed cost may be a rounded quotient */
    const float ratio = PSODA_ROSENBROCK_COST(PSODA_N(a)) / PSODA_EXPLICIT_COST(PSODA_N(a));
    return ratio > 1.0F ? ratio : 1.0F;
}

#if PSODA_HAS_ROSENBROCK
#include "solver/onestep/shared_damping.h"

#include "solver/onestep/rosenbrock_sweep.h"
#endif

#if PSODA_HAS_EXPLICIT
/* Stability is taken to hold the step back from this share of the formula's limit on: stiff
 * components cost accuracy well before they turn unstable. */
#define PSODA_STIFF_SHARE 0.4F

PSODA_FN sweep_findings explicit_sweep(solver_context *ctx, sweep_step step)
{
    const solver_arrays *a = &ctx->arrays;
    const bool has_slope = PSODA_FIRST_SAME_AS_LAST && (!PSODA_HAS_ROSENBROCK || step.fresh);
    explicit_norms norms = {psoda_broadcast(0.0), PSODA_ZERO_SIZE, PSODA_ZERO_SIZE};
    if (!has_slope)
        copy_state_to_y(a);
    PSODA_UNROLL_STAGES
    for (int stage = 0; stage < PSODA_EXPLICIT_STAGES; stage++) {
        PSODA_WITH_CONSTANT(stage, PSODA_EXPLICIT_STAGES, explicit_combine(a, s, step.h, &norms))
        if (stage > 0 || !has_slope)
            evaluate_rhs(ctx, time_in_step(ctx, PSODA_EXPLICIT.nodes[stage] * step.length), a->y,
                         a->f);
    }
    PSODA_END_PHASE();
    explicit_finish(a, step.h, &norms);
    PSODA_END_PHASE();
    const psoda_mask near_limit = psoda_size_exceeds(norms.slope_gap, norms.argument_gap,
                                                     PSODA_STIFF_SHARE * PSODA_STABILITY_LIMIT);
    const sweep_findings found = {norms.error, near_limit, PSODA_NO_LANES};
    return found;
}
#endif
