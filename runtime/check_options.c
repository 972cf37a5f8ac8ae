/* Checks the options of a call, and turns them into a kernel's settings. */
#include "runtime/checks.h"

#include <math.h>

#define DEFAULT_RTOL 1e-6
#define DEFAULT_ATOL 1e-9
#define DEFAULT_STEPS 1000000L
#define MOST_STEPS 1000000000L
#define FIRST_REPORT_SECONDS 0.1

static bool is_magnitude(double x)
{
    return isfinite(x) && x >= 0.0;
}

static psoda_status check_tolerance(const char *name, double scalar, const double *array, int n,
                                    psoda_error *error)
{
    if (!is_magnitude(scalar))
        return PSODA_REFUSE("%s is %g; use a finite value >= 0, such as 1e-6", name, scalar);
    for (int i = 0; array && i < n; i++)
        if (!is_magnitude(array[i]))
            return PSODA_REFUSE("%ss[%d] is %g; use a finite value >= 0, such as 1e-6", name, i,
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
    psoda_list_array(call, "tolerances", PSODA_SHARED_ARRAY, tolerances,
                     (size_t)n * sizeof *tolerances, offsetof(psoda_job, settings.tolerances));
    call->job.settings.least_atol = INFINITY;
    call->tightest_rtol = 1.0;
    for (int i = 0; i < n; i++) {
        const psoda_tolerance tolerance = {options->rtols ? options->rtols[i] : options->rtol,
                                           options->atols ? options->atols[i] : options->atol};
        if (tolerance.absolute == 0.0 && tolerance.relative < PSODA_EPSILON)
            return PSODA_REFUSE(
                "state %d has rtol %g and atol 0, which no double can meet; raise either", i,
                tolerance.relative);
        tolerances[i] = tolerance;
        if (i < PSODA_NEAR_TOLERANCES)
            call->job.settings.near_tolerances[i] = tolerance;
        call->job.settings.typical_rtol = fmax(call->job.settings.typical_rtol, tolerance.relative);
        call->job.settings.least_atol = fmin(call->job.settings.least_atol, tolerance.absolute);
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
        return PSODA_REFUSE("first_step is %g; use a finite magnitude, or 0 to have it estimated",
                            options->first_step);
    if (!is_magnitude(options->min_step))
        return PSODA_REFUSE("min_step is %g; use a finite magnitude, or 0 for none",
                            options->min_step);
    if (!(longest > 0.0))
        return PSODA_REFUSE("max_step is %g; use a positive magnitude, or 0 for none", longest);
    if (options->min_step > longest)
        return PSODA_REFUSE("min_step (%g) is above max_step (%g)", options->min_step, longest);
    call->job.settings.first_step = options->first_step;
    call->job.settings.min_step = fmax(options->min_step, PSODA_SHORTEST_STEP);
    call->job.settings.max_step = longest;
    return PSODA_OK;
}

static psoda_status set_limits(psoda_call *call, psoda_error *error)
{
    const psoda_options *options = &call->options;
    psoda_settings *settings = &call->job.settings;
    if ((unsigned)options->method > PSODA_METHOD_ONESTEP)
        return PSODA_REFUSE("method is %d; use a PSODA_METHOD_ value", (int)options->method);
    if (options->max_adams_order < 0 || options->max_adams_order > PSODA_MAX_ADAMS_ORDER)
        return PSODA_REFUSE("max_adams_order is %d; use 1 to 12, or 0 for 12",
                            options->max_adams_order);
    if (options->max_bdf_order < 0 || options->max_bdf_order > PSODA_MAX_BDF_ORDER)
        return PSODA_REFUSE("max_bdf_order is %d; use 1 to 5, or 0 for 5", options->max_bdf_order);
    if (options->max_steps < 0 || options->max_steps > MOST_STEPS)
        return PSODA_REFUSE("max_steps is %ld; use 1 to a billion, or 0 for a million",
                            options->max_steps);
    settings->max_steps = (unsigned)(options->max_steps ? options->max_steps : DEFAULT_STEPS);
    settings->max_adams_order =
        options->max_adams_order ? options->max_adams_order : PSODA_MAX_ADAMS_ORDER;
    settings->max_bdf_order = options->max_bdf_order ? options->max_bdf_order : PSODA_MAX_BDF_ORDER;
    if (!is_magnitude(options->steady_time))
        return PSODA_REFUSE("steady_time is %g; use a finite magnitude, or 0 never to stop",
                            options->steady_time);
    settings->steady_time = options->steady_time;
    settings->follow_outputs = !call->model->info.autonomous;
    settings->user = call->model->user;
    settings->n_states = call->model->info.n_states;
    return PSODA_OK;
}

/* The floors are always set, since a kernel built ahead of time may read them regardless. */
static psoda_status set_floors(psoda_call *call, double *floors, psoda_error *error)
{
    const psoda_options *options = &call->options;
    const int n = call->model->info.n_states;
    if (options->n_nonnegative > 0 && !options->nonnegative)
        return PSODA_REFUSE("n_nonnegative is %zu, but nonnegative is NULL",
                            options->n_nonnegative);
    if (options->nonnegative && options->n_nonnegative == 0)
        return PSODA_REFUSE("nonnegative is given, but n_nonnegative is 0");
    for (int i = 0; i < n; i++)
        floors[i] = -INFINITY;
    for (size_t k = 0; k < options->n_nonnegative; k++) {
        if (options->nonnegative[k] < 0 || options->nonnegative[k] >= n)
            return PSODA_REFUSE("nonnegative[%zu] is %d; states go from 0 to %d", k,
                                options->nonnegative[k], n - 1);
        floors[options->nonnegative[k]] = 0.0;
    }
    psoda_list_array(call, "nonnegative", PSODA_SHARED_ARRAY, floors, (size_t)n * sizeof *floors,
                     offsetof(psoda_job, settings.floors));
    return PSODA_OK;
}

static psoda_status set_root_rules(psoda_call *call, psoda_root_rule *rules, psoda_error *error)
{
    const psoda_model_info *info = &call->model->info;
    if (call->options.root_rules && info->n_roots == 0)
        return PSODA_REFUSE("root_rules is given, but the model has no roots; set n_roots");
    for (int k = 0; k < info->n_roots; k++) {
        psoda_root_rule rule =
            call->options.root_rules ? call->options.root_rules[k] : (psoda_root_rule){0};
        if (rule.action < PSODA_ROOT_DEFAULT || rule.action > PSODA_ROOT_IGNORE)
            return PSODA_REFUSE("root_rules[%d].action is %d; use a PSODA_ROOT_ value", k,
                                rule.action);
        if (rule.direction < -1 || rule.direction > 1)
            return PSODA_REFUSE("root_rules[%d].direction is %d; use 1, -1, or 0 for both", k,
                                rule.direction);
        if (rule.at_start && rule.direction == 0)
            return PSODA_REFUSE("root_rules[%d].at_start needs a direction", k);
        if (rule.action == PSODA_ROOT_CHANGE && !info->has_on_root)
            return PSODA_REFUSE("root_rules[%d] asks for a change, but the model has no on_root",
                                k);
        if (rule.action == PSODA_ROOT_DEFAULT)
            rule.action = info->has_on_root ? PSODA_ROOT_CHANGE : PSODA_ROOT_RECORD;
        rules[k] = rule;
    }
    psoda_list_array(call, "root_rules", PSODA_SHARED_ARRAY, rules,
                     (size_t)info->n_roots * sizeof *rules,
                     offsetof(psoda_job, settings.root_rules));
    return PSODA_OK;
}

psoda_status psoda_check_options(const psoda_model *model, const psoda_options *options,
                                 const psoda_tables *tables, psoda_call *call, psoda_error *error)
{
    *call = (psoda_call){.model = model, .job.n_params = model->info.n_params};
    if (options)
        call->options = *options;
    call->next_report = psoda_seconds() + FIRST_REPORT_SECONDS;
    if (set_tolerances(call, tables->tolerances, error) != PSODA_OK ||
        set_step_sizes(call, error) != PSODA_OK || set_limits(call, error) != PSODA_OK ||
        set_floors(call, tables->floors, error) != PSODA_OK ||
        set_root_rules(call, tables->root_rules, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    return PSODA_OK;
}
