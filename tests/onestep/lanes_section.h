/* Per model: a whole section that defines the lanes_function <prefix>_steps, for PSODA_WIDTH
 * forced Van der Pol oscillators. */
#include "tests/onestep/lanes.h"

#define PSODA_STATES 2
#define PSODA_PARAMS 1
#define PSODA_STORAGE PSODA_LOCAL
#define PSODA_JACOBIAN PSODA_EXACT
#define PSODA_MATRIX PSODA_SPARSE
#define PSODA_SPARSE_SLOTS 4
#define PSODA_SPARSE_ROW_STARTS 0, 2, 4
#define PSODA_SPARSE_DIAGONALS 0, 3
#define PSODA_SPARSE_COLUMNS 0, 1, 0, 1
#define PSODA_SPARSE_PIVOT_ROWS 0, 1
#include "solver/arithmetic.h"

#define NAMED(name) PSODA_JOIN(PSODA_PREFIX, name)
#define NOTE(value) NAMED(note)(outputs, count, value)
#define NOTE_MASK(mask) NOTE(psoda_select(mask, psoda_broadcast(1), psoda_broadcast(0)))

PSODA_FN void model_prepare(const psoda_real *given, psoda_real *p)
{
    p[0] = given[0];
}

PSODA_FN int model_rhs(int n, psoda_real t, const psoda_real *y, const psoda_real *p, psoda_real *f,
                       psoda_real *work, void *user)
{
    (void)n, (void)work, (void)user;
    f[0] = y[1];
    f[1] = p[0] * (1.0 - y[0] * y[0]) * y[1] - y[0] + t;
    return 0;
}

PSODA_FN void model_jacobian(psoda_real t, const psoda_real *y, const psoda_real *p,
                             psoda_real *jacobian, psoda_real *work)
{
    (void)t, (void)work;
    jacobian[0] = psoda_broadcast(0);
    jacobian[1] = psoda_broadcast(1);
    jacobian[2] = -2.0 * p[0] * y[0] * y[1] - 1.0;
    jacobian[3] = p[0] * (1.0 - y[0] * y[0]);
}

PSODA_FN void model_time_derivative(psoda_real t, const psoda_real *y, const psoda_real *p,
                                    psoda_real *f, psoda_real *work)
{
    (void)t, (void)y, (void)p, (void)work;
    f[0] = psoda_broadcast(0);
    f[1] = psoda_broadcast(1);
}

static void NAMED(note)(lane_output *outputs, int *count, psoda_real value)
{
    for (int lane = 0; lane < PSODA_WIDTH; lane++)
        outputs[lane].values[*count] = PSODA_LANE(value, lane);
    ++*count;
}

static void NAMED(explicit_step)(const solver_arrays *a, psoda_real h, psoda_mask taken,
                                 lane_output *outputs, int *count)
{
    explicit_norms norms = {psoda_broadcast(0), PSODA_ZERO_SIZE, PSODA_ZERO_SIZE};
    copy_state_to_y(a);
    for (int stage = 0; stage < PSODA_EXPLICIT_STAGES; stage++) {
        if (stage > 0)
            explicit_combine(a, stage, h, &norms);
        model_rhs(2, h * PSODA_EXPLICIT.nodes[stage], a->y, a->params, a->f, NULL, NULL);
    }
    explicit_finish(a, h, &norms);
    psoda_real slope;
    psoda_real bend;
    explicit_measure_bend(a, &slope, &bend);
    NOTE(norms.error), NOTE(slope), NOTE(bend);
    NOTE(psoda_size_value(norms.argument_gap)), NOTE(psoda_size_value(norms.slope_gap));
    take_y_as_state(a, taken);
    explicit_restore_slope(a, taken);
    NOTE(a->state[0]), NOTE(a->f[1]);
    explicit_keep_stages(a, h);
    for (int stage = PSODA_EXPLICIT_STAGES; stage < PSODA_EXPLICIT_DENSE_STAGES; stage++) {
        explicit_combine_kept(a, stage, h);
        model_rhs(2, h * PSODA_EXPLICIT.nodes[stage], a->y, a->params, a->f, NULL, NULL);
        keep_f(a, stage);
    }
    dense_fold(a, explicit_dense(h));
    dense_evaluate(a, PSODA_EXPLICIT_DEGREE, psoda_abs(h), false);
    NOTE(a->y[0]), NOTE(a->y[1]);
}

static void NAMED(rosenbrock_step)(const solver_arrays *a, psoda_real h, lane_output *outputs,
                                   int *count)
{
    const psoda_real shift = 1.0 / (PSODA_ROSENBROCK.gamma * h);
    copy_state_to_y(a);
    model_jacobian(h, a->y, a->params, a->matrix, NULL);
    model_time_derivative(h, a->y, a->params, a->drift, NULL);
    remember_diagonal(a);
    NOTE_MASK(matrix_factor(a, shift));
    NOTE_MASK(any_pivot_exceeds(a, 0.1 * h));
    for (int stage = 0; stage < PSODA_ROSENBROCK_STAGES; stage++) {
        if (stage > 0)
            rosenbrock_combine(a, stage);
        model_rhs(2, h * PSODA_ROSENBROCK.nodes[stage], a->y, a->params, a->f, NULL, NULL);
        rosenbrock_couple(a, stage, h, 1.0 / h);
        matrix_solve(a);
        keep_f(a, stage);
    }
    NOTE(rosenbrock_finish(a)), NOTE(a->y[0]), NOTE(a->y[1]);
    a->matrix[3] = psoda_broadcast(0); /* as if the damping had gone */
    NOTE_MASK(any_lost_damping(a, shift)), NOTE(undamped_error(a, h, shift));
    dense_fold(a, rosenbrock_dense());
    dense_evaluate(a, PSODA_ROSENBROCK_DEGREE, psoda_abs(h), false);
    dense_subtract_slope(a, PSODA_ROSENBROCK_DEGREE, psoda_abs(h), 1.0 / h);
    NOTE(a->y[1]), NOTE(a->f[1]);
}

void NAMED(steps)(const lane_input *inputs, lane_output *outputs)
{
    const psoda_settings settings = {.near_tolerances = {{1e-6, 1e-9}, {1e-5, 1e-8}}};
    solver_arrays arrays;
    PSODA_PLACE_ARRAYS(&arrays, &settings, NULL, NULL, 0);
    psoda_real h = psoda_broadcast(0);
    psoda_real mu = h;
    psoda_real taken = h;
    arrays.state[0] = arrays.state[1] = h;
    for (int lane = 0; lane < PSODA_WIDTH; lane++) {
        PSODA_LANE(h, lane) = inputs[lane].h;
        PSODA_LANE(mu, lane) = inputs[lane].mu;
        PSODA_LANE(taken, lane) = inputs[lane].taken;
        PSODA_LANE(arrays.state[0], lane) = inputs[lane].y[0];
        PSODA_LANE(arrays.state[1], lane) = inputs[lane].y[1];
    }
    model_prepare(&mu, arrays.params);
    int count = 0;
    NAMED(explicit_step)(&arrays, h, taken > 0.0, outputs, &count);
    NAMED(rosenbrock_step)(&arrays, h, outputs, &count);
}

#include "kernels/end.h"
