/* Per model: derivatives of the polynomial that family_interpolate evaluates. */

/* The derivative of x^power, times times over. */
PSODA_FN double power_derivative(double x, int power, int times)
{
    double result = power >= times;
    for (int k = 0; k < power; k++)
        result *= k < times ? (double)(power - k) : x;
    return result;
}

PSODA_FN double inverse_power(double x, int power)
{
    double result = 1.0;
    for (int k = 0; k < power; k++)
        result /= x;
    return result;
}

#if PSODA_IS_LSODA

/* Sets y to a derivative, at back step lengths before the end of the step just accepted. */
PSODA_FN void interpolate_derivative(solver_context *ctx, psoda_step step, double back, int times)
{
    const solver_arrays *a = &ctx->arrays;
    const lsoda_history *history = &ctx->family.history;
    const double scale = inverse_power(step.h, times);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = 0.0;
    PSODA_ROLLED
    for (int j = history->top; j >= times; j--) {
        const double of_row = scale * power_derivative(1.0 - back, j, times);
        const double of_correction =
            scale * power_derivative(-back, j, times) * psoda_update[j][history->pending];
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) +=
                of_row * PSODA_ROW(a, j, i) + of_correction * PSODA_AT(a, correction, i);
    }
}

#else

PSODA_FN void interpolate_derivative(solver_context *ctx, psoda_step step, double back, int times)
{
    const solver_arrays *a = &ctx->arrays;
    const int degree = uses_rosenbrock(ctx) ? PSODA_ROSENBROCK_DEGREE : PSODA_EXPLICIT_DEGREE;
    const double scale = inverse_power(step.h, times);
    PSODA_EACH_STATE (i, a)
        PSODA_AT(a, y, i) = 0.0;
    PSODA_ROLLED
    for (int m = 0; m < degree; m++) {
        const double weight = scale * (power_derivative(1.0 - back, m + 1, times) -
                                       power_derivative(1.0 - back, m, times));
        PSODA_EACH_STATE (i, a)
            PSODA_AT(a, y, i) = psoda_fma(weight, PSODA_KEPT(a, m, i), PSODA_AT(a, y, i));
    }
}

#endif
