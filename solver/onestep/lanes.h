/* Per model: the sweeps for PSODA_WIDTH systems at once, and the context that they run in. */

typedef struct {
    psoda_real origin, elapsed, horizon;
    psoda_mask backward;
    solver_arrays arrays;
    psoda_lane_sweep *sweep;
} solver_context;

/* As psoda_time_at. */
PSODA_FN psoda_real time_in_step(const solver_context *ctx, psoda_real offset)
{
    const psoda_real t = ctx->origin + (ctx->elapsed + offset);
    const psoda_real bounded = psoda_select(t < ctx->horizon, t, ctx->horizon);
    return psoda_select(ctx->backward, -bounded, bounded);
}

PSODA_FN const psoda_real *model_argument(const solver_context *ctx, const psoda_real *y)
{
    (void)ctx;
    return y;
}

/* A graph's right-hand side has no status. */
PSODA_FN void evaluate_rhs(solver_context *ctx, psoda_real t, const psoda_real *y, psoda_real *f)
{
    model_rhs(PSODA_STATES, t, y, ctx->arrays.params, f, ctx->arrays.work, NULL);
}

PSODA_FN void fill_jacobian(solver_context *ctx, psoda_real t, psoda_real step_length)
{
    (void)step_length;
    const solver_arrays *a = &ctx->arrays;
    PSODA_UNROLL
    for (int slot = 0; slot < PSODA_SPARSE_SLOTS; slot++)
        PSODA_AT(a, matrix, slot) = psoda_broadcast(0.0);
    model_jacobian(t, a->y, a->params, a->matrix, a->work);
}

PSODA_FN void evaluate_jacobian(solver_context *ctx, psoda_real t, psoda_real step_length)
{
    fill_jacobian(ctx, t, step_length);
}

PSODA_FN void note_interpolant(solver_context *ctx, psoda_mask tested, psoda_mask passed)
{
    ctx->sweep->tested_inside = psoda_lane_bits(tested);
    ctx->sweep->passed_inside = psoda_lane_bits(passed);
}

#include "solver/onestep/sweep.h"

PSODA_FN psoda_mask mask_of_bits(unsigned bits)
{
    psoda_integers lane_bits = {0};
    PSODA_UNROLL
    for (int lane = 0; lane < PSODA_WIDTH; lane++)
        lane_bits[lane] = 1LL << lane;
    return (lane_bits & bits) != 0;
}

PSODA_FN psoda_real load_lanes(const double *values)
{
    psoda_real vector;
    psoda_copy_bytes(&vector, values, sizeof vector);
    return vector;
}

/* Idle lanes repeat an active one. Left to stale values they could run into NaN or subnormal
 * numbers, which the math library and some processors are slow on. */
PSODA_CALLED_FN void fill_idle_lanes(psoda_real *values, int count, unsigned active)
{
    const psoda_mask keeps = mask_of_bits(active);
    const int first = __builtin_ctz(active);
    for (int i = 0; i < count; i++)
        values[i] = psoda_select(keeps, values[i], psoda_broadcast(values[i][first]));
}

PSODA_FN sweep_step open_sweep(solver_context *ctx, psoda_lane_sweep *sweep)
{
    const solver_arrays *a = &ctx->arrays;
    const sweep_step step = {load_lanes(sweep->length), load_lanes(sweep->h),
                             mask_of_bits(sweep->interpolates), sweep->fresh};
    ctx->origin = load_lanes(sweep->origin);
    ctx->elapsed = load_lanes(sweep->elapsed);
    ctx->horizon = load_lanes(sweep->horizon);
    ctx->backward = step.h < 0.0;
    ctx->sweep = sweep;
    sweep->tested_inside = 0;
    if (sweep->active != (1U << PSODA_WIDTH) - 1) {
        fill_idle_lanes(a->state, PSODA_STATES, sweep->active);
        fill_idle_lanes(a->f, PSODA_STATES, sweep->active);
        fill_idle_lanes(a->params, PSODA_CONSTANTS, sweep->active);
    }
    return step;
}

PSODA_FN void close_sweep(sweep_findings found, psoda_lane_sweep *sweep)
{
    psoda_copy_bytes(sweep->error, &found.error, sizeof found.error);
    sweep->hints_other = psoda_lane_bits(found.hints_other);
    sweep->bad_pivot = psoda_lane_bits(found.bad_pivot);
}

PSODA_CALLED_FN void lanes_explicit(const psoda_settings *__restrict__ settings,
                                    double *__restrict__ tile, psoda_lane_sweep *__restrict__ sweep)
{
    solver_context ctx;
    PSODA_PLACE_ARRAYS(&ctx.arrays, settings, (psoda_real *)tile, NULL, 0);
    sweep_step step = open_sweep(&ctx, sweep);
    step.fresh = true;
    close_sweep(explicit_sweep(&ctx, step), sweep);
}

PSODA_CALLED_FN void lanes_rosenbrock(const psoda_settings *__restrict__ settings,
                                      double *__restrict__ tile,
                                      psoda_lane_sweep *__restrict__ sweep)
{
    solver_context ctx;
    PSODA_PLACE_ARRAYS(&ctx.arrays, settings, (psoda_real *)tile, NULL, 0);
    sweep_step step = open_sweep(&ctx, sweep);
    /* One lane's need renews every lane's Jacobian. That changes no bit unless t enters it, whose
     * rounding differs between a step's end and the next one's start. */
    step.fresh &= PSODA_AUTONOMOUS;
    close_sweep(rosenbrock_sweep(&ctx, step), sweep);
}
