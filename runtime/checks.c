/* Refuses bad arguments before anything is written. */
#include "runtime/call.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "kernels/times.h"
#include "model/error.h"

#define DEFAULT_RTOL 1e-6
#define DEFAULT_ATOL 1e-9
#define DEFAULT_STEPS 1000000L
#define MOST_STEPS 1000000000L
#define MOST_TIMES 2000000000U
#define FIRST_REPORT_SECONDS 0.1

#define REFUSE(...) PSODA_FAIL(error, PSODA_BAD_ARGUMENT, __VA_ARGS__)

static bool is_magnitude(double x)
{
    return isfinite(x) && x >= 0.0;
}

static psoda_status check_tolerance(const char *name, double scalar, const double *array, int n,
                                    psoda_error *error)
{
    if (!is_magnitude(scalar))
        return REFUSE("%s is %g; use a finite value >= 0, such as 1e-6", name, scalar);
    for (int i = 0; array && i < n; i++)
        if (!is_magnitude(array[i]))
            return REFUSE("%ss[%d] is %g; use a finite value >= 0, such as 1e-6", name, i,
                          array[i]);
    return PSODA_OK;
}

static psoda_status set_tolerances(psoda_call *call, psoda_tolerance *tolerances,
                                   psoda_error *error)
{
    psoda_options *options = &call->options;
    const int n = call->model->info.n_states;
    if (check_tolerance("rtol", options->rtol, options->rtols, n, error) != PSODA_OK ||
        check_tolerance("atol", options->atol, options->atols, n, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    if (options->rtol == 0.0 && options->atol == 0.0 && !options->rtols && !options->atols) {
        options->rtol = DEFAULT_RTOL;
        options->atol = DEFAULT_ATOL;
    }
    call->settings.tolerances = tolerances;
    call->tightest_rtol = 1.0;
    for (int i = 0; i < n; i++) {
        const psoda_tolerance tolerance = {options->rtols ? options->rtols[i] : options->rtol,
                                           options->atols ? options->atols[i] : options->atol};
        if (tolerance.absolute == 0.0 && tolerance.relative < PSODA_EPSILON)
            return REFUSE("state %d has rtol %g and atol 0, which no double can meet; raise either",
                          i, tolerance.relative);
        tolerances[i] = tolerance;
        if (i < PSODA_NEAR_TOLERANCES)
            call->settings.near_tolerances[i] = tolerance;
        call->settings.typical_rtol = fmax(call->settings.typical_rtol, tolerance.relative);
        call->tightest_rtol =
            fmin(call->tightest_rtol,
                 tolerance.relative > 0.0 ? tolerance.relative : tolerance.absolute);
    }
    return PSODA_OK;
}

static psoda_status set_step_sizes(psoda_call *call, psoda_error *error)
{
    const psoda_options *options = &call->options;
    const double longest = options->max_step == 0.0 ? INFINITY : options->max_step;
    if (!is_magnitude(options->first_step))
        return REFUSE("first_step is %g; use a finite magnitude, or 0 to have it estimated",
                      options->first_step);
    if (!is_magnitude(options->min_step))
        return REFUSE("min_step is %g; use a finite magnitude, or 0 for none", options->min_step);
    if (!(longest > 0.0))
        return REFUSE("max_step is %g; use a positive magnitude, or 0 for none", longest);
    if (options->min_step > longest)
        return REFUSE("min_step (%g) is above max_step (%g)", options->min_step, longest);
    call->settings.first_step = options->first_step;
    call->settings.min_step = fmax(options->min_step, PSODA_SHORTEST_STEP);
    call->settings.max_step = longest;
    return PSODA_OK;
}

static psoda_status set_limits(psoda_call *call, psoda_error *error)
{
    const psoda_options *options = &call->options;
    psoda_settings *settings = &call->settings;
    if ((unsigned)options->method > PSODA_METHOD_ONESTEP)
        return REFUSE("method is %d; use a PSODA_METHOD_ value", (int)options->method);
    if (options->max_adams_order < 0 || options->max_adams_order > PSODA_MAX_ADAMS_ORDER)
        return REFUSE("max_adams_order is %d; use 1 to 12, or 0 for 12", options->max_adams_order);
    if (options->max_bdf_order < 0 || options->max_bdf_order > PSODA_MAX_BDF_ORDER)
        return REFUSE("max_bdf_order is %d; use 1 to 5, or 0 for 5", options->max_bdf_order);
    if (options->max_steps < 0 || options->max_steps > MOST_STEPS)
        return REFUSE("max_steps is %ld; use 1 to a billion, or 0 for a million",
                      options->max_steps);
    settings->max_steps = (unsigned)(options->max_steps ? options->max_steps : DEFAULT_STEPS);
    settings->max_adams_order =
        options->max_adams_order ? options->max_adams_order : PSODA_MAX_ADAMS_ORDER;
    settings->max_bdf_order = options->max_bdf_order ? options->max_bdf_order : PSODA_MAX_BDF_ORDER;
    settings->follow_outputs = !call->model->info.autonomous;
    settings->n_states = call->model->info.n_states;
    return PSODA_OK;
}

static psoda_status set_inputs(psoda_call *call, psoda_error *error)
{
    static const double zero = 0.0;
    const psoda_batch *batch = call->batch;
    const psoda_model_info *info = &call->model->info;
    const struct {
        const char *name;
        const double *shared, *own;
        size_t length;
    } given[PSODA_INPUTS] = {
        {"y0", batch->shared.y0, batch->per_system.y0, (size_t)info->n_states},
        {"params", batch->shared.params, batch->per_system.params, (size_t)info->n_params},
        {"t0", batch->shared.t0, batch->per_system.t0, 1},
        {"times", batch->shared.times, batch->per_system.times, batch->n_times},
    };
    for (int i = 0; i < PSODA_INPUTS; i++) {
        const char *name = given[i].name;
        const bool own = given[i].own && given[i].length > 0;
        const double *values = own ? given[i].own : given[i].shared;
        if (given[i].shared && given[i].own)
            return REFUSE("%s is given twice; set shared.%s or per_system.%s", name, name, name);
        if (!values && i != PSODA_T0 && given[i].length > 0 && batch->n_systems > 0)
            return REFUSE("%s is missing; set shared.%s or per_system.%s", name, name, name);
        call->inputs[i] = (psoda_input){name, values ? values : &zero, given[i].length, !own};
    }
    return PSODA_OK;
}

typedef struct {
    const char *name;
    uintptr_t start;
    size_t bytes;
} extent;

static psoda_status measure(const char *name, const void *start, size_t rows, size_t columns,
                            size_t item, extent *result, psoda_error *error)
{
    *result = (extent){name, (uintptr_t)start, 0};
    if (__builtin_mul_overflow(rows, columns, &result->bytes) ||
        __builtin_mul_overflow(result->bytes, item, &result->bytes) || result->bytes > PTRDIFF_MAX)
        return REFUSE("the size of %s overflows; n_systems or n_times is too large", name);
    if (result->start % sizeof(double) != 0)
        return REFUSE("%s is not aligned for doubles", name);
    return PSODA_OK;
}

static psoda_status check_apart(extent output, extent other, psoda_error *error)
{
    if (other.bytes > 0 && output.start < other.start + other.bytes &&
        other.start < output.start + output.bytes)
        return REFUSE("%s overlaps %s; give the results an array of their own", output.name,
                      other.name);
    return PSODA_OK;
}

static psoda_status check_arrays(const psoda_call *call, psoda_error *error)
{
    const psoda_batch *batch = call->batch;
    const size_t count = batch->n_systems;
    const size_t state_bytes = call->inputs[PSODA_Y0].length * sizeof(double);
    if (!batch->y || !batch->outcomes)
        return REFUSE("%s is NULL; give an array for the results", batch->y ? "outcomes" : "y");
    extent y;
    extent outcomes;
    if (measure("y", batch->y, count, batch->n_times, state_bytes, &y, error) != PSODA_OK ||
        measure("outcomes", batch->outcomes, count, 1, sizeof(psoda_outcome), &outcomes, error) !=
            PSODA_OK ||
        check_apart(y, outcomes, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    for (int i = 0; i < PSODA_INPUTS; i++) {
        const psoda_input *input = &call->inputs[i];
        extent values;
        if (measure(input->name, input->values, input->shared ? 1 : count, input->length,
                    sizeof(double), &values, error) != PSODA_OK ||
            check_apart(y, values, error) != PSODA_OK ||
            check_apart(outcomes, values, error) != PSODA_OK)
            return PSODA_BAD_ARGUMENT;
    }
    return PSODA_OK;
}

psoda_status psoda_check_call(const psoda_model *model, const psoda_batch *batch,
                              const psoda_options *options, psoda_tolerance *tolerances,
                              psoda_call *call, psoda_error *error)
{
    *call = (psoda_call){.model = model, .batch = batch};
    if (options)
        call->options = *options;
    call->next_report = psoda_seconds() + FIRST_REPORT_SECONDS;
    if ((unsigned)batch->memory > PSODA_MEMORY_DEVICE)
        return REFUSE("memory is %d; use a PSODA_MEMORY_ value", (int)batch->memory);
    if (batch->n_times == 0 || batch->n_times > MOST_TIMES)
        return REFUSE("n_times is %zu; give from 1 to %u output times", batch->n_times, MOST_TIMES);
    if (set_tolerances(call, tolerances, error) != PSODA_OK ||
        set_step_sizes(call, error) != PSODA_OK || set_limits(call, error) != PSODA_OK ||
        set_inputs(call, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    return batch->n_systems > 0 ? check_arrays(call, error) : PSODA_OK;
}

bool psoda_times_differ(const psoda_call *call)
{
    return !call->inputs[PSODA_T0].shared || !call->inputs[PSODA_TIMES].shared;
}

psoda_status psoda_check_times(const psoda_call *call, size_t system, double t0,
                               const double *times, psoda_error *error)
{
    const size_t k = psoda_first_bad_time(t0, times, call->batch->n_times);
    if (k == call->batch->n_times)
        return PSODA_OK;
    char whose[48] = "";
    if (psoda_times_differ(call))
        (void)snprintf(whose, sizeof whose, " of system %zu", system);
    if (!isfinite(t0))
        return REFUSE("t0%s is %g; it must be finite", whose, t0);
    if (!isfinite(times[k] - t0))
        return REFUSE("times[%zu]%s is %g; times must be a finite distance from t0", k, whose,
                      times[k]);
    return REFUSE("times[%zu]%s is %.17g, out of order after %s%.17g; times must run one way from "
                  "t0, so sort them",
                  k, whose, times[k], k > 0 ? "" : "t0 = ", k > 0 ? times[k - 1] : t0);
}

psoda_status psoda_check_host_times(const psoda_call *call, psoda_error *error)
{
    const bool differ = psoda_times_differ(call);
    if (differ && call->batch->memory == PSODA_MEMORY_DEVICE)
        return PSODA_OK;
    psoda_job job;
    psoda_describe_piece(call, 0, 0, &job);
    for (size_t system = 0; system < (differ ? call->batch->n_systems : 1); system++)
        if (psoda_check_times(call, system, *psoda_row(job.t0, system),
                              psoda_row(job.times, system), error) != PSODA_OK)
            return PSODA_BAD_ARGUMENT;
    return PSODA_OK;
}
