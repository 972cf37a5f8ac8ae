#include "runtime/call.h"

#include <stdio.h>
#include <time.h>

#define REPORT_SECONDS 0.1

psoda_rows *psoda_job_input(psoda_job *job, psoda_input_index index)
{
    psoda_rows *const rows[PSODA_INPUTS] = {&job->y0, &job->params, &job->t0, &job->times};
    return rows[index];
}

void psoda_describe_piece(const psoda_call *call, size_t first, size_t count, psoda_job *job)
{
    const psoda_batch *batch = call->batch;
    *job = (psoda_job){
        .settings = call->settings,
        .n_systems = (unsigned)count,
        .n_times = (unsigned)batch->n_times,
        .y = batch->y + first * batch->n_times * call->inputs[PSODA_Y0].length,
        .outcomes = batch->outcomes + first,
    };
    for (psoda_input_index index = 0; index < PSODA_INPUTS; index++) {
        const psoda_input *input = &call->inputs[index];
        const size_t stride = input->shared ? 0 : input->length;
        *psoda_job_input(job, index) = (psoda_rows){input->values + first * stride, stride};
    }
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
