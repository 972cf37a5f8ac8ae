/* The calls of polysoda/device.h, with several models in one program. Each case is run by one
 * thread, on the CPU or on a GPU, and returns 0 or the line of the check that it failed. */
#ifndef PSODA_TESTS_CELLS_IN_KERNEL_CASES_H
#define PSODA_TESTS_CELLS_IN_KERNEL_CASES_H

#include <polysoda/context.h>

#include "robertson_device.h"

enum { LANES = 70, LARGEST = 6 };

typedef struct {
    psoda_settings two, three, largest; /* by their numbers of states */
    double *circle_scratch, *decay_scratch;
} fixture;

#define EXPECT(condition) \
    if (!(condition))     \
    return __LINE__

/* From (1, 0), y is (cos, sin) of p[0] t, whatever the stiffness p[1] that pulls it to the circle.
 */
PSODA_FN int circle_rhs(int n, double t, const double *y, const double *p, double *f, void *user)
{
    (void)n, (void)t, (void)user;
    const double pull = p[1] * (1 - y[0] * y[0] - y[1] * y[1]);
    f[0] = pull * y[0] - p[0] * y[1];
    f[1] = pull * y[1] + p[0] * y[0];
    return 0;
}

PSODA_FN void circle_jacobian(int n, double t, const double *y, const double *p, double *dfdy,
                              double *dfdt, void *user)
{
    (void)n, (void)t, (void)user;
    const double pull = p[1] * (1 - y[0] * y[0] - y[1] * y[1]);
    dfdy[0] = pull - 2 * p[1] * y[0] * y[0];
    dfdy[1] = -p[0] - 2 * p[1] * y[0] * y[1];
    dfdy[2] = p[0] - 2 * p[1] * y[0] * y[1];
    dfdy[3] = pull - 2 * p[1] * y[1] * y[1];
    dfdt[0] = dfdt[1] = 0;
}

PSODA_FN int decay_rhs(int n, double t, const double *y, const double *p, double *f, void *user)
{
    (void)t, (void)user;
    for (int i = 0; i < n; i++)
        f[i] = -p[0] * (i + 1) * y[i];
    return p[0] < 0 ? -1 : 0;
}

#define PSODA_NAME circle
#define PSODA_STATES 2
#define PSODA_PARAMS 2
#define PSODA_RHS_FUNCTION circle_rhs
#include <polysoda/device.h>

#define PSODA_NAME strided_circle
#define PSODA_STATES 2
#define PSODA_PARAMS 2
#define PSODA_STORAGE PSODA_STRIDED
#define PSODA_RHS_FUNCTION circle_rhs
#include <polysoda/device.h>

#define PSODA_NAME onestep_circle
#define PSODA_STATES 2
#define PSODA_PARAMS 2
#define PSODA_KEY (PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT)
#define PSODA_AUTONOMOUS 1
#define PSODA_RHS_FUNCTION circle_rhs
#define PSODA_JACOBIAN_FUNCTION circle_jacobian
#include <polysoda/device.h>

#define PSODA_NAME decay
#define PSODA_STATES 0
#define PSODA_PARAMS 1
#define PSODA_RHS_FUNCTION decay_rhs
#include <polysoda/device.h>

PSODA_FN bool on_circle(const double *values, double speed, double t, int derivative, double margin)
{
    const double angle = speed * t + derivative * 1.5707963267948966;
    const double size = pow(speed, (double)derivative);
    return hypot(values[0] - size * cos(angle), values[1] - size * sin(angle)) < margin * size;
}

/* Odd lanes are stiff, and every third runs backwards unless it is. */
#define FOLLOW_CIRCLE(model)                                                                    \
    PSODA_CALLED_FN int model##_is_followed(const fixture *given, int lane)                     \
    {                                                                                           \
        const double params[] = {1 + 0.01 * lane, lane % 2 ? 1e5 : 0};                          \
        const double end = lane % 2 == 0 && lane % 3 == 0 ? -2 : 2;                             \
        double y[] = {1, 0};                                                                    \
        PSODA_CONTEXT(model, c, &given->two);                                                   \
        model##_start(&c, 0, end, y, 1, params, NULL);                                          \
        EXPECT(model##_interpolate(&c, 0, 0, y, 1) && y[0] == 1);                               \
        EXPECT(!model##_interpolate(&c, 0.1 * end, 0, y, 1));                                   \
        for (int k = 1; k <= 40; k++) {                                                         \
            const double t = end * k / 80;                                                      \
            EXPECT(model##_advance(&c, t) && fabs(model##_time(&c)) >= fabs(t));                \
            for (int order = 0; order <= 2; order++) {                                          \
                EXPECT(model##_interpolate(&c, t, order, y, 1));                                \
                EXPECT(on_circle(y, params[0], t, order,                                        \
                                 order == 0   ? 1e-7                                            \
                                 : order == 1 ? 1e-5                                            \
                                              : 1e-2));                                         \
            }                                                                                   \
        }                                                                                       \
        EXPECT(!model##_interpolate(&c, 0, 0, y, 1) && !model##_interpolate(&c, NAN, 0, y, 1)); \
        double before = model##_time(&c);                                                       \
        while (model##_step(&c)) {                                                              \
            EXPECT(model##_interpolate(&c, before, 0, y, 1));                                   \
            EXPECT(on_circle(y, params[0], before, 0, 1e-7));                                   \
            before = model##_time(&c);                                                          \
        }                                                                                       \
        EXPECT(model##_time(&c) == end && !model##_advance(&c, 2 * end));                       \
        const psoda_outcome outcome = model##_finish(&c, y, 1, NULL);                           \
        EXPECT(outcome.ending == PSODA_SUCCESS && outcome.stiff == lane % 2);                   \
        EXPECT(on_circle(y, params[0], end, 0, 1e-7));                                          \
        return 0;                                                                               \
    }
FOLLOW_CIRCLE(circle)
FOLLOW_CIRCLE(onestep_circle)

/* The strided context also stops on the way, which lsoda's steps do not notice. */
PSODA_CALLED_FN int strided_storage_and_stops_change_no_bit(const fixture *given, int lane)
{
    const double params[] = {1 + 0.01 * lane, lane % 2 ? 1e5 : 0};
    double y[] = {1, 1, 0, 0};
#if PSODA_GPU
    __shared__ circle_busy_memory busy[LANES];
#else
    circle_busy_memory busy[LANES];
#endif
    PSODA_SHARED_CONTEXT(circle, local, &given->two, busy[lane]);
    PSODA_STRIDED_CONTEXT(strided_circle, strided, &given->two, given->circle_scratch,
                          (size_t)lane);
    circle_start(&local, 0, 1, y, 2, params, NULL);
    strided_circle_start(&strided, 0, 1, y + 1, 2, params, NULL);
    EXPECT(strided_circle_advance(&strided, 0.3));
    const unsigned steps = circle_finish(&local, y, 2, NULL).steps;
    EXPECT(strided_circle_finish(&strided, y + 1, 2, NULL).steps == steps);
    EXPECT(y[0] == y[1] && y[2] == y[3] && y[2] > 0.5);
    return 0;
}

PSODA_CALLED_FN int lanes_can_differ_in_size(const fixture *given, int lane)
{
    const int n = 1 + lane % LARGEST;
    const double rates[] = {0.5, -1};
    double y[LARGEST + 1] = {1, 1, 1, 1, 1, 1};
    PSODA_STRIDED_CONTEXT(decay, c, &given->largest, given->decay_scratch, (size_t)lane);
    decay_resize(&c, LARGEST + 1);
    decay_start(&c, 0, 1, y, 1, rates, NULL);
    EXPECT(!decay_step(&c) && decay_finish(&c, y, 1, NULL).ending == PSODA_BAD_CELL);
    decay_resize(&c, n);
    decay_start(&c, 0, 1, y, 1, rates + 1, NULL);
    EXPECT(decay_finish(&c, y, 1, NULL).ending == PSODA_MODEL_FAILED && y[0] == 1);
    decay_start(&c, 0, 1, y, 1, rates, NULL);
    EXPECT(decay_finish(&c, y, 1, NULL).ending == PSODA_SUCCESS);
    for (int i = 0; i < LARGEST; i++)
        EXPECT(fabs(y[i] - (i < n ? exp(-0.5 * (i + 1)) : 1)) < 1e-7);
    return 0;
}

/* At t = 40 the solution is well known. */
#define RESTART_ROBERTSON(model)                                                                   \
    PSODA_CALLED_FN int model##_restarts(const fixture *given, int lane)                           \
    {                                                                                              \
        const double rates[] = {0.04, 3e7, 1e4};                                                   \
        double y[] = {1, 0, 0};                                                                    \
        psoda_hint hint = {0.0F, {0, 0}};                                                          \
        psoda_outcome outcome;                                                                     \
        PSODA_CONTEXT(model, c, &given->three);                                                    \
        for (int call = 0; call < 5; call++) {                                                     \
            model##_start(&c, 0, call == 0 ? 40 : call == 1 ? 1e4 + lane : 1, y, 1, rates, &hint); \
            outcome = model##_finish(&c, y, 1, &hint);                                             \
            EXPECT(outcome.ending == PSODA_SUCCESS);                                               \
            EXPECT(call > 0 || fabs(y[0] - 0.7158270687) < 2e-5);                                  \
        }                                                                                          \
        EXPECT(outcome.steps + outcome.rejections <= 2);                                           \
        model##_start(&c, 0, INFINITY, y, 1, rates, NULL);                                         \
        EXPECT(model##_finish(&c, y, 1, NULL).ending == PSODA_BAD_CELL);                           \
        return 0;                                                                                  \
    }
RESTART_ROBERTSON(robertson_lsoda)
RESTART_ROBERTSON(robertson_onestep)

enum { CASES = 6 };

PSODA_FN int run_case(int which, const fixture *given, int lane)
{
    switch (which) {
    case 0:
        return circle_is_followed(given, lane);
    case 1:
        return onestep_circle_is_followed(given, lane);
    case 2:
        return strided_storage_and_stops_change_no_bit(given, lane);
    case 3:
        return lanes_can_differ_in_size(given, lane);
    case 4:
        return robertson_lsoda_restarts(given, lane);
    default:
        return robertson_onestep_restarts(given, lane);
    }
}

static bool make_settings(fixture *made)
{
    static psoda_options tight;
    tight.rtol = tight.atol = 1e-10;
    return psoda_make_settings(2, &tight, &made->two, NULL) == PSODA_OK &&
           psoda_make_settings(3, NULL, &made->three, NULL) == PSODA_OK &&
           psoda_make_settings(LARGEST, &tight, &made->largest, NULL) == PSODA_OK;
}

#endif
