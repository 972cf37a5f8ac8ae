/* Checks the arrays of a batch, and lists them for the back ends. */
#include "runtime/checks.h"

#include <stdint.h>

/* Counts within one system fit an unsigned. */
#define MOST_IN_A_ROW 2000000000U

#define MEMBER(name) offsetof(psoda_job, name)

void psoda_list_array(psoda_call *call, const char *name, psoda_array_role role, const void *data,
                      size_t row_bytes, size_t member)
{
    if (!data || row_bytes == 0)
        return;
    psoda_array *array = &call->arrays[call->n_arrays++];
    *array = (psoda_array){name, role, row_bytes, member};
    psoda_place_array(&call->job, array, data);
}

static psoda_status list_inputs(psoda_call *call, psoda_error *error)
{
    static const double zero = 0.0;
    const psoda_batch *batch = call->batch;
    const psoda_model_info *info = &call->model->info;
    const struct {
        const char *name;
        const double *shared, *own;
        size_t length;
        psoda_rows *rows;
    } inputs[] = {
        {"y0", batch->shared.y0, batch->per_system.y0, (size_t)info->n_states, &call->job.y0},
        {"params", batch->shared.params, batch->per_system.params, (size_t)info->n_params,
         &call->job.params},
        {"t0", batch->shared.t0 || batch->per_system.t0 ? batch->shared.t0 : &zero,
         batch->per_system.t0, 1, &call->job.t0},
        {"times", batch->shared.times, batch->per_system.times, batch->n_times, &call->job.times},
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        const char *name = inputs[i].name;
        const double *own = inputs[i].own;
        if (inputs[i].shared && own)
            return PSODA_REFUSE("%s is given twice; set shared.%s or per_system.%s", name, name,
                                name);
        if (!inputs[i].shared && !own && inputs[i].length > 0 && batch->n_systems > 0)
            return PSODA_REFUSE("%s is missing; set shared.%s or per_system.%s", name, name, name);
        *inputs[i].rows = (psoda_rows){&zero, own ? inputs[i].length : 0};
        psoda_list_array(call, name, own ? PSODA_INPUT_ARRAY : PSODA_SHARED_ARRAY,
                         own ? own : inputs[i].shared, inputs[i].length * sizeof(double),
                         (size_t)((char *)&inputs[i].rows->values - (char *)&call->job));
    }
    psoda_list_array(call, "time_counts", PSODA_INPUT_ARRAY, batch->time_counts, sizeof(unsigned),
                     MEMBER(time_counts));
    return PSODA_OK;
}

/* An optional array and its count come together. */
static psoda_status check_counted(const char *name, const void *array, const char *count_name,
                                  size_t count, psoda_error *error)
{
    if (count > MOST_IN_A_ROW)
        return PSODA_REFUSE("%s is %zu; the limit is %u", count_name, count, MOST_IN_A_ROW);
    if (count > 0 && !array)
        return PSODA_REFUSE("%s is %zu, but %s is NULL", count_name, count, name);
    if (count == 0 && array)
        return PSODA_REFUSE("%s is given, but %s is 0", name, count_name);
    return PSODA_OK;
}

static psoda_status list_schedules(psoda_call *call, psoda_error *error)
{
    const psoda_inputs *shared = &call->batch->shared;
    const psoda_inputs *own = &call->batch->per_system;
    if (check_counted("shared.schedule", shared->schedule, "its n_changes", shared->n_changes,
                      error) != PSODA_OK ||
        check_counted("per_system.schedule", own->schedule, "its n_changes", own->n_changes,
                      error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    call->job.n_shared_changes = (unsigned)shared->n_changes;
    call->job.n_own_changes = (unsigned)own->n_changes;
    psoda_list_array(call, "shared.schedule", PSODA_SHARED_ARRAY, shared->schedule,
                     shared->n_changes * sizeof(psoda_change), MEMBER(shared_schedule));
    psoda_list_array(call, "per_system.schedule", PSODA_INPUT_ARRAY, own->schedule,
                     own->n_changes * sizeof(psoda_change), MEMBER(own_schedule));
    return PSODA_OK;
}

static psoda_status list_quantities(psoda_call *call, const char *name, const char *count_name,
                                    const int *indices, size_t count, size_t member,
                                    psoda_error *error)
{
    const psoda_model_info *info = &call->model->info;
    const int quantities = info->n_states + info->n_observables;
    if (check_counted(name, indices, count_name, count, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    if (count > (size_t)quantities)
        return PSODA_REFUSE("%s is %zu, but the model has only %d states and observables",
                            count_name, count, quantities);
    for (size_t k = 0; k < count; k++)
        if (indices[k] < 0 || indices[k] >= quantities)
            return PSODA_REFUSE("%s[%zu] is %d; states and then observables go from 0 to %d", name,
                                k, indices[k], quantities - 1);
    psoda_list_array(call, name, PSODA_SHARED_ARRAY, indices, count * sizeof *indices, member);
    return PSODA_OK;
}

static psoda_status list_results(psoda_call *call, psoda_error *error)
{
    const psoda_batch *batch = call->batch;
    const size_t n = (size_t)call->model->info.n_states;
    if (list_quantities(call, "columns", "n_columns", batch->columns, batch->n_columns,
                        MEMBER(settings.columns), error) != PSODA_OK ||
        list_quantities(call, "summarised", "n_summarised", batch->summarised, batch->n_summarised,
                        MEMBER(settings.summarised), error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    if (batch->n_systems == 0)
        return PSODA_OK;
    if (!batch->y || !batch->outcomes)
        return PSODA_REFUSE("%s is NULL; give an array for the results",
                            batch->y ? "outcomes" : "y");
    if (check_counted("summaries", batch->summaries, "n_summarised", batch->n_summarised, error) !=
        PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    call->job.settings.n_columns = (int)batch->n_columns;
    call->job.settings.n_summarised = (int)batch->n_summarised;
    const size_t row = batch->columns ? batch->n_columns : n;
    psoda_list_array(call, "y", PSODA_OUTPUT_ARRAY, batch->y, batch->n_times * row * sizeof(double),
                     MEMBER(y));
    psoda_list_array(call, "outcomes", PSODA_OUTPUT_ARRAY, batch->outcomes, sizeof(psoda_outcome),
                     MEMBER(outcomes));
    psoda_list_array(call, "final_y", PSODA_OUTPUT_ARRAY, batch->final_y, n * sizeof(double),
                     MEMBER(final_y));
    psoda_list_array(call, "summaries", PSODA_OUTPUT_ARRAY, batch->summaries,
                     batch->n_summarised * sizeof(psoda_summary), MEMBER(summaries));
    return PSODA_OK;
}

static psoda_status list_events(psoda_call *call, psoda_error *error)
{
    const psoda_batch *batch = call->batch;
    const size_t n = (size_t)call->model->info.n_states;
    if (batch->n_systems == 0)
        return PSODA_OK;
    if (check_counted("events", batch->events, "max_events", batch->max_events, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    if ((batch->events || batch->event_counts) && call->model->info.n_roots == 0)
        return PSODA_REFUSE("events are asked for, but the model has no roots; set n_roots");
    if ((batch->events && !batch->event_counts) || (batch->event_y && !batch->events))
        return PSODA_REFUSE("events needs event_counts, and event_y needs both");
    call->job.max_events = (unsigned)batch->max_events;
    psoda_list_array(call, "event_counts", PSODA_OUTPUT_ARRAY, batch->event_counts,
                     sizeof(unsigned), MEMBER(event_counts));
    psoda_list_array(call, "events", PSODA_OUTPUT_ARRAY, batch->events,
                     batch->max_events * sizeof(psoda_event), MEMBER(events));
    psoda_list_array(call, "event_y", PSODA_OUTPUT_ARRAY, batch->event_y,
                     batch->max_events * n * sizeof(double), MEMBER(event_y));
    return PSODA_OK;
}

static psoda_status check_extents(const psoda_call *call, psoda_error *error)
{
    uintptr_t starts[PSODA_MAX_ARRAYS];
    size_t sizes[PSODA_MAX_ARRAYS];
    for (int i = 0; i < call->n_arrays; i++) {
        const psoda_array *array = &call->arrays[i];
        const size_t rows = array->role == PSODA_SHARED_ARRAY ? 1 : call->batch->n_systems;
        starts[i] = (uintptr_t)psoda_array_in(&call->job, array);
        if (__builtin_mul_overflow(rows, array->row_bytes, &sizes[i]) || sizes[i] > PTRDIFF_MAX)
            return PSODA_REFUSE("the size of %s overflows; n_systems or n_times is too large",
                                array->name);
        if (array->role != PSODA_SHARED_ARRAY &&
            starts[i] % (array->row_bytes % sizeof(double) ? sizeof(int) : sizeof(double)) != 0)
            return PSODA_REFUSE("%s is not aligned for its type", array->name);
    }
    for (int i = 0; i < call->n_arrays; i++)
        for (int j = 0; j < call->n_arrays && call->arrays[i].role == PSODA_OUTPUT_ARRAY; j++)
            if (i != j && starts[i] < starts[j] + sizes[j] && starts[j] < starts[i] + sizes[i])
                return PSODA_REFUSE("%s overlaps %s; give the results an array of their own",
                                    call->arrays[i].name, call->arrays[j].name);
    return PSODA_OK;
}

psoda_status psoda_check_batch(const psoda_batch *batch, psoda_call *call, psoda_error *error)
{
    call->batch = batch;
    if ((unsigned)batch->memory > PSODA_MEMORY_DEVICE)
        return PSODA_REFUSE("memory is %d; use a PSODA_MEMORY_ value", (int)batch->memory);
    if (batch->n_times == 0 || batch->n_times > MOST_IN_A_ROW)
        return PSODA_REFUSE("n_times is %zu; give from 1 to %u output times", batch->n_times,
                            MOST_IN_A_ROW);
    call->job.n_times = (unsigned)batch->n_times;
    if (list_inputs(call, error) != PSODA_OK || list_schedules(call, error) != PSODA_OK ||
        list_results(call, error) != PSODA_OK || list_events(call, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    return check_extents(call, error);
}
