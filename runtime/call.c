#include "runtime/call.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define REPORT_SECONDS 0.1

char *psoda_array_in(const psoda_job *job, const psoda_array *array)
{
    char *data;
    memcpy((void *)&data, (const char *)job + array->member, sizeof data);
    return data;
}

void psoda_place_array(psoda_job *job, const psoda_array *array, const void *data)
{
    memcpy((char *)job + array->member, (const void *)&data, sizeof data);
}

void psoda_describe_piece(const psoda_call *call, size_t first, size_t count, psoda_job *job)
{
    *job = call->job;
    job->n_systems = (unsigned)count;
    for (const psoda_array *array = call->arrays; array < call->arrays + call->n_arrays; array++)
        if (array->role != PSODA_SHARED_ARRAY)
            psoda_place_array(job, array, psoda_array_in(job, array) + first * array->row_bytes);
}

void psoda_add_piece(psoda_call *call, size_t count, const psoda_tally *tally)
{
    call->finished += count;
    call->failures += tally->failed;
    call->full_event_buffers += tally->full_event_buffers;
}

double psoda_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool psoda_progress_is_due(const psoda_call *call)
{
    return call->options.progress && !call->cancelled && psoda_seconds() >= call->next_report;
}

bool psoda_report_progress(psoda_call *call, size_t finished)
{
    call->cancelled = !call->options.progress(call->finished + finished, call->batch->n_systems,
                                              call->options.progress_data);
    call->next_report = psoda_seconds() + REPORT_SECONDS;
    return call->cancelled;
}

unsigned psoda_pass_variant(const psoda_call *call, int index)
{
    return PSODA_VARIANT(call->plan.passes[index].key, call->features);
}

void psoda_symbol_name(const psoda_model *model, unsigned variant, const char *symbol, char *name,
                       size_t size)
{
    (void)snprintf(name, size, "%s_%u_%s", model->name, variant, symbol);
}
