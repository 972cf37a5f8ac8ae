#include "runtime/call.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

static unsigned long long quadratic_at(unsigned long long n, unsigned long long at_0,
                                       unsigned long long at_1, unsigned long long at_2)
{
    return at_0 + n * (at_1 - at_0) + n * (n - 1) / 2 * (at_2 - 2 * at_1 + at_0);
}

psoda_needs psoda_needs_of(const psoda_call *call, const psoda_needs *samples)
{
    const unsigned n = (unsigned)call->model->info.n_states;
    psoda_needs needs = samples[0];
    needs.scratch = quadratic_at(n, needs.scratch, samples[1].scratch, samples[2].scratch);
    needs.record = (unsigned)quadratic_at(n, needs.record, samples[1].record, samples[2].record);
    needs.snapshot =
        (unsigned)quadratic_at(n, needs.snapshot, samples[1].snapshot, samples[2].snapshot);
    return needs;
}

size_t psoda_list_bytes(const psoda_call *call, size_t systems)
{
    enum { LINE = 256 };
    return ((size_t)(call->plan.n_passes - 1) * systems * sizeof(unsigned) / LINE + 1) * LINE;
}

const psoda_cell_counts *psoda_counts_in(const psoda_counters *counters)
{
    return (const psoda_cell_counts *)(const void *)&counters->tally.failed;
}

int psoda_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)sysconf(_SC_NPROCESSORS_ONLN);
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
