/* Per model: a whole section that defines the step_function <prefix>_step for its key. */
#include "tests/onestep/one_step.h"

#define PSODA_STATES 2
#define PSODA_PARAMS 2
#define PSODA_STORAGE PSODA_LOCAL
#define PSODA_JACOBIAN PSODA_SUPPLIED
#define PSODA_PLAIN_RHS rhs
#define PSODA_PLAIN_JACOBIAN jacobian
#include "solver/solver.h"

/* The tolerance is so loose that every step is accepted. */
static void PSODA_JOIN(PSODA_PREFIX, attempt)(step_problem problem, psoda_step step,
                                              step_errors *errors)
{
    const double atol = 1e6;
    const psoda_settings settings = {.near_tolerances = {{0, atol}, {0, atol}}, .n_states = 2};
    solver_context ctx = {.clock = {.backward = step.h < 0, .horizon = 100}};
    const solver_arrays *a = &ctx.arrays;
    PSODA_PLACE_ARRAYS(&ctx.arrays, &settings, NULL, NULL, 0);
    ctx.clock.origin = psoda_oriented(&ctx.clock, START_TIME);
    model_prepare((const double[]){problem.rate, problem.coupling}, a->params);
    for (int i = 0; i < 2; i++)
        a->y[i] = solution(i, START_TIME);
    evaluate_rhs(&ctx, START_TIME, a->y, a->f);
    family_start(&ctx, (psoda_start){.h = step.length});

    family_trial trial;
    ck_assert_int_eq(family_attempt(&ctx, step, &trial), PSODA_ACCEPTED);
    errors->estimate = trial.error * atol;
    for (int eighth = 0; eighth < 8; eighth++) {
        const double back = eighth / 8.0;
        double *error = eighth == 0 ? errors->end : errors->inside;
        family_interpolate(&ctx, step, back);
        for (int i = 0; i < 2; i++)
            error[i] =
                fmax(error[i], fabs(a->y[i] - solution(i, START_TIME + (1 - back) * step.h)));
    }
}

static step_errors PSODA_JOIN(PSODA_PREFIX, step)(step_problem problem, double h)
{
    psoda_step step = {.length = fabs(h), .h = h};
    step_errors plain = {0};
    PSODA_JOIN(PSODA_PREFIX, attempt)(problem, step, &plain);
    step.interpolates = true;
    step_errors errors = {0};
    PSODA_JOIN(PSODA_PREFIX, attempt)(problem, step, &errors);
    ck_assert_mem_eq(errors.end, plain.end, sizeof errors.end);
    errors.estimate = plain.estimate;
    return errors;
}

#include "kernels/end.h"
