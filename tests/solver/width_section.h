/* Per model: a whole section that defines <prefix>_attempt for PSODA_WIDTH systems. */
#include "tests/solver/harness.h"
#include "tests/solver/ring_steps.h"
#include "tests/solver/width_case.h"

#define PSODA_PARAMS 2
#define PSODA_STORAGE PSODA_LOCAL
#include "solver/arithmetic.h"

#include "tests/solver/chain_model.h"

#define GATHER(value, member)                      \
    for (int lane = 0; lane < PSODA_WIDTH; lane++) \
    PSODA_LANE(value, lane) = inputs[lane].member
#define SCATTER(member, value)                            \
    do {                                                  \
        const psoda_real all = value;                     \
        for (int lane = 0; lane < PSODA_WIDTH; lane++)    \
            outputs[lane].member = PSODA_LANE(all, lane); \
    } while (0)
#define AS_NUMBER(mask) psoda_select(mask, psoda_broadcast(1.0), psoda_broadcast(0.0))

static void gather_inputs(const solver_arrays *a, const width_input *inputs, history_change *change)
{
    psoda_real accepted = psoda_broadcast(0.0);
    psoda_real given[2] = {accepted, accepted};
    GATHER(accepted, accepted);
    change->accepted = accepted > 0.0;
    GATHER(given[0], params[0]);
    GATHER(given[1], params[1]);
    /* cppcheck-suppress uninitvar ; PSODA_PLACE_ARRAYS has set it */
    model_prepare(given, a->params);
    for (int j = 0; j < WIDE_ROWS; j++) {
        GATHER(change->update[j], update[j]);
        GATHER(change->scale[j], scale[j]);
        for (int i = 0; i < WIDE_STATES; i++)
            GATHER(PSODA_ROW(a, j, i), rows[j][i]);
    }
    for (int i = 0; i < WIDE_STATES; i++)
        GATHER(PSODA_AT(a, correction, i), correction[i]);
    for (int slot = 0; slot < WIDE_SLOTS; slot++)
        GATHER(PSODA_AT(a, matrix, slot), jacobian[slot]);
}

void OWN(attempt)(const width_input *inputs, int top, width_output *outputs)
{
    psoda_tolerance tolerances[WIDE_STATES];
    const psoda_settings settings = settings_for(WIDE_STATES, 1e-6, tolerances);
    solver_arrays arrays;
    const solver_arrays *a = &arrays;
    PSODA_PLACE_ARRAYS(&arrays, &settings, NULL, NULL, 0);
    history_change change = {0};
    gather_inputs(a, inputs, &change);
    psoda_real h = psoda_broadcast(0.0);
    GATHER(h, h);

    SCATTER(norm, history_advance(a, &change, psoda_min_int(top, PSODA_MAX_ADAMS_ORDER)));
    SCATTER(jacobian_norm, matrix_norm(a));
    SCATTER(bad_pivots, AS_NUMBER(matrix_factor(a, 1.0 / h)));
    model_log log = {0};
    for (int iteration = 0; iteration < 2; iteration++) {
        model_rhs(WIDE_STATES, h, a->y, a->params, a->f, a->work, &log);
        iteration_residual(a, h, iteration == 0);
        matrix_solve(a);
        const iteration_norms norms = iteration_apply(a, -1.0 / h, h + 0.5, iteration == 0);
        SCATTER(change, norms.change);
        SCATTER(correction, norms.correction);
    }
    SCATTER(finite, AS_NUMBER(all_finite(a, a->y)));
    PSODA_EACH_STATE (i, a)
        SCATTER(corrected[i], PSODA_AT(a, y, i));
    history_evaluate(a, top, 1.0 - h, h, false);
    PSODA_EACH_STATE (i, a)
        SCATTER(interpolated[i], PSODA_AT(a, y, i));
}

#include "kernels/end.h"
