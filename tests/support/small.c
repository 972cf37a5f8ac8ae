#include "tests/support/small.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/source.h"

enum { SOURCE_SIZE = 4096 };

/* y arrives as y0. */
typedef void closed_form(const double *p, double t0, double t, double *y);

static void decay_chain(const double *p, double t0, double t, double *y)
{
    const double second_rate = p[1] / p[2];
    const double first = exp(-p[0] * (t - t0)), second = exp(-second_rate * (t - t0));
    y[1] = y[1] * second + y[0] * p[0] * (first - second) / (second_rate - p[0]);
    y[0] *= first;
}

static void rotate(double angle, double *y)
{
    const double first = y[0] * cos(angle) + y[1] * sin(angle);
    y[1] = y[1] * cos(angle) - y[0] * sin(angle);
    y[0] = first;
}

static void oscillator(const double *p, double t0, double t, double *y)
{
    rotate(p[0] * (t - t0), y);
}

static void riccati(const double *p, double t0, double t, double *y)
{
    y[0] = tan(atan(y[0]) + p[0] * (t - t0));
}

static void gompertz(const double *p, double t0, double t, double *y)
{
    y[0] = p[1] * pow(y[0] / p[1], exp(-p[0] * (t - t0)));
}

/* The slow eigenvalue comes from the determinant, which does not cancel. */
static void equilibrium(const double *p, double t0, double t, double *y)
{
    const double trace = p[0] + p[1] + p[2], determinant = p[0] * p[2];
    const double fast = (trace + sqrt(trace * trace - 4 * determinant)) / 2;
    const double slow = determinant / fast;
    const double slow_ratio = (p[0] - slow) / p[1], fast_ratio = (p[0] - fast) / p[1];
    const double fast_part = (y[1] - slow_ratio * y[0]) / (fast_ratio - slow_ratio);
    const double a = (y[0] - fast_part) * exp(-slow * (t - t0));
    const double b = fast_part * exp(-fast * (t - t0));
    y[0] = a + b;
    y[1] = slow_ratio * a + fast_ratio * b;
}

static void follower(const double *p, double t0, double t, double *y)
{
    const double gain = p[0] / (p[0] - p[1]), transient = y[1] - gain * y[0];
    y[0] *= exp(-p[1] * (t - t0));
    y[1] = gain * y[0] + transient * exp(-p[0] * (t - t0));
}

static void prothero_robinson(const double *p, double t0, double t, double *y)
{
    y[0] = sin(t) + (y[0] - sin(t0)) * exp(p[0] * (t - t0));
}

static void power_law(const double *p, double t0, double t, double *y)
{
    y[0] += (pow(p[1] * (p[0] - t0), 3.5) - pow(p[1] * (p[0] - t), 3.5)) / (3.5 * p[1]);
}

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static void square_pulse(const double *p, double t0, double t, double *y)
{
    const double early = fmin(t0, t), late = fmax(t0, t);
    const double on = clamp(p[2], early, late), off = clamp(p[3], early, late);
    const double dose = p[1] / p[0] * (exp(p[0] * (off - t)) - exp(p[0] * (on - t)));
    y[0] = y[0] * exp(-p[0] * (t - t0)) + (t < t0 ? -dose : dose);
}

static void smooth_pulse(const double *p, double t0, double t, double *y)
{
    const double width = p[3] - p[2];
    const double from = clamp((t0 - p[2]) / width, 0, 1), to = clamp((t - p[2]) / width, 0, 1);
    y[0] += p[1] * width * (to * to * (3 - 2 * to) - from * from * (3 - 2 * from)) / 6;
}

static void slowing_oscillator(const double *p, double t0, double t, double *y)
{
    rotate(p[0] * log(t / t0), y);
}

/* ln y = -t^2 + 5t - 4, plus the multiple of t^2 that meets y0. */
static void log_parabola(const double *p, double t0, double t, double *y)
{
    (void)p;
    y[0] = exp((log(y[0]) - 5 * t0 + 4) * (t * t) / (t0 * t0) + 5 * t - 4);
}

static const struct {
    const char *body;
    closed_form *exact;
} equations[SMALL_EQUATIONS] = {
    [DECAY_CHAIN] = {"f[0] = -p[0]*y[0]; f[1] = p[0]*y[0] - p[1]/p[2]*y[1];", decay_chain},
    [OSCILLATOR] = {"f[0] = p[0]*y[1]; f[1] = -p[0]*y[0];", oscillator},
    [RICCATI] = {"f[0] = p[0]*(1.0 + y[0]*y[0]);", riccati},
    [GOMPERTZ] = {"f[0] = -p[0]*y[0]*log(y[0]/p[1]);", gompertz},
    [CONVERSION] = {"f[0] = p[0]*(pow(1.0 - y[0], 1.5) - pow(p[1], 1.5));", NULL},
    [SATURATION] = {"double a = pow(y[0], 2.5), b = pow(p[0], 2.5); f[0] = (b - a)/(b + a);", NULL},
    [EQUILIBRIUM] = {"double r = p[0]*y[0] - p[1]*y[1]; f[0] = -r; f[1] = r - p[2]*y[1];",
                     equilibrium},
    [FOLLOWER] = {"f[0] = -p[1]*y[0]; f[1] = p[0]*(y[0] - y[1]);", follower},
    [PROTHERO_ROBINSON] = {"f[0] = p[0]*(y[0] - sin(t)) + cos(t);", prothero_robinson},
    [FENCED] = {"f[0] = p[0]*(y[0] - sin(t)) + cos(t) + (t < p[1] || t > p[2] ? p[3] : 0.0);",
                prothero_robinson},
    [DRY_FRICTION] = {"f[0] = p[0]*sin(t) - (y[0] > 0.0 ? 1.0 : -1.0);", NULL},
    [EXPIRING_FORCE] = {"f[0] = -y[0] + pow(p[1]*(p[0] - t), 1.5); f[1] = y[0];", NULL},
    [POWER_LAW] = {"f[0] = pow(p[1]*(p[0] - t), 2.5);", power_law},
    [SQUARE_PULSE] = {"f[0] = (t >= p[2] && t < p[3] ? p[1] : 0.0) - p[0]*y[0];", square_pulse},
    [SMOOTH_PULSE] = {"double u = (t - p[2])/(p[3] - p[2]); f[0] = p[1]*fmax(u*(1.0 - u), 0.0);",
                      smooth_pulse},
    [SLOWING_OSCILLATOR] = {"f[0] = p[0]/t*y[1]; f[1] = -p[0]/t*y[0];", slowing_oscillator},
    [LOG_PARABOLA] = {"f[0] = ((2.0*log(y[0]) + 8.0)/t - 5.0)*y[0];", log_parabola},
};

test_model small_model(small_equation equation)
{
    char branches[SOURCE_SIZE] = "";
    if (getenv("PSODA_TEST_SEPARATE")) {
        (void)snprintf(branches, sizeof branches, "%s\n", equations[equation].body);
    } else {
        const bool timed = equation >= FIRST_TIMED;
        for (int i = timed ? FIRST_TIMED : 0; i < (timed ? SMALL_EQUATIONS : FIRST_TIMED); i++) {
            const size_t used = strlen(branches);
            (void)snprintf(branches + used, sizeof branches - used, "if (p[%d] == %d) { %s }\n",
                           SMALL_PARAMS, i, equations[i].body);
        }
    }
    const size_t size = 2 * sizeof branches;
    char *source = test_allocate(size, 1);
    (void)snprintf(source, size, RHS("f[0] = f[1] = 0.0;\n%s"), branches);
    return (test_model){.rhs = source,
                        .options = {.n_states = SMALL_STATES, .n_params = SMALL_PARAMS + 1}};
}

psoda_batch small_batch(const small_problem *problems, size_t count)
{
    const size_t n_times = problems->n_times;
    double *y0 = test_allocate(count, sizeof problems->y0);
    double *params = test_allocate(count, sizeof problems->p);
    double *t0 = test_allocate(count, sizeof(double));
    double *times = test_allocate(count * n_times, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        memcpy(y0 + i * SMALL_STATES, problems[i].y0, sizeof problems->y0);
        memcpy(params + i * (SMALL_PARAMS + 1), problems[i].p, sizeof problems->p);
        params[i * (SMALL_PARAMS + 1) + SMALL_PARAMS] = problems->equation;
        t0[i] = problems[i].t0;
        memcpy(times + i * n_times, problems[i].times, n_times * sizeof(double));
    }
    return (psoda_batch){.n_systems = count,
                         .n_times = n_times,
                         .per_system = {.y0 = y0, .params = params, .t0 = t0, .times = times}};
}

test_result small_solve(const small_problem *problems, size_t count, psoda_options options)
{
    const test_model model = small_model(problems->equation);
    return test_solve(test_open(&model), small_batch(problems, count), options);
}

void small_space_evenly(small_problem *problem, double end, size_t n_times)
{
    problem->n_times = n_times;
    for (size_t i = 1; i < n_times; i++)
        problem->times[i - 1] = problem->t0 + (end - problem->t0) * (double)i / (double)n_times;
    problem->times[n_times - 1] = end;
}

void small_exact(const small_problem *problem, double t, double *y)
{
    memcpy(y, problem->y0, sizeof problem->y0);
    equations[problem->equation].exact(problem->p, problem->t0, t, y);
}

void assert_exact(const char *label, const small_problem *problems, const test_result *result,
                  test_margin margin)
{
    for (size_t system = 0; system < result->n_systems; system++) {
        const small_problem *problem = &problems[system];
        char named[SOURCE_SIZE];
        (void)snprintf(named, sizeof named, "%s (p = %.9g, %.9g, %.9g, %.9g; t0 = %.9g)", label,
                       problem->p[0], problem->p[1], problem->p[2], problem->p[3], problem->t0);
        assert_ending(named, result, system, PSODA_SUCCESS);
        if (result->outcomes[system].t_reached != problem->times[problem->n_times - 1])
            ck_abort_msg("%s: t_reached is %.17g", named, result->outcomes[system].t_reached);
        for (size_t time = 0; time < result->n_times; time++) {
            double wanted[SMALL_STATES];
            small_exact(problem, problem->times[time], wanted);
            assert_row(named, result, system, time, wanted, margin);
        }
    }
}

void assert_steps_at_most(const char *label, const test_result *result, unsigned most)
{
    for (size_t system = 0; system < result->n_systems; system++)
        if (result->outcomes[system].steps > most)
            ck_abort_msg("%s, system %zu: %u steps, wanted at most %u", label, system,
                         result->outcomes[system].steps, most);
}
