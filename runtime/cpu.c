#include "runtime/cpu.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>

#include "model/equations.h"
#include "model/lanes.h"
#include "runtime/checks.h"
#include "runtime/compile.h"
#include "runtime/team.h"

void psoda_cpu_open(psoda_cpu *cpu, const psoda_model *model, int threads)
{
    *cpu = (psoda_cpu){.threads = threads > 0 ? threads : psoda_count_cores()};
    for (size_t k = 0; k < model->n_built; k++)
        if (model->built[k].cpu)
            cpu->kernels[model->built[k].variant] = model->built[k].cpu;
}

void psoda_cpu_close(psoda_cpu *cpu)
{
    for (int variant = 0; variant < PSODA_VARIANTS; variant++)
        if (cpu->libraries[variant])
            dlclose(cpu->libraries[variant]);
}

bool psoda_cpu_has_lanes(const psoda_model *model, unsigned features)
{
    for (size_t k = 0; k < model->n_built; k++) {
        const psoda_built_kernel *built = &model->built[k];
        if (built->cpu && built->cpu->lanes > 1 &&
            PSODA_VARIANT_FEATURES(built->variant) == features)
            return true;
    }
#ifdef __x86_64__
    return model->equations && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           psoda_suits_lanes(&model->info, PSODA_VARIANT(PSODA_KEY_ONESTEP, features));
#else
    return false;
#endif
}

psoda_status psoda_cpu_load(psoda_cpu *cpu, psoda_call *call, unsigned variant, psoda_error *error)
{
    if (cpu->kernels[variant])
        return PSODA_OK;
    const psoda_model *model = call->model;
    const double start = psoda_seconds();
    char *unit = NULL;
    psoda_status status =
        psoda_write_unit(model->equations, model->name, &variant, 1, &unit, error);
    if (status == PSODA_OK && !cpu->libraries[variant])
        status = psoda_compile_for_cpu(unit, &cpu->libraries[variant], error);
    free(unit);
    call->compile_seconds += psoda_seconds() - start;
    if (status != PSODA_OK)
        return status;
    char name[PSODA_MAX_SYMBOL];
    psoda_symbol_name(model, variant, "cpu", name, sizeof name);
    cpu->kernels[variant] = dlsym(cpu->libraries[variant], name);
    if (!cpu->kernels[variant])
        return PSODA_FAIL(error, PSODA_BAD_MODEL, "the compiled model lacks %s", name);
    return PSODA_OK;
}

static psoda_status run_passes(psoda_cpu *cpu, psoda_call *call, psoda_job *job, unsigned *lists,
                               psoda_counters *counters, psoda_error *error)
{
    *counters = (psoda_counters){.tally.cancel = call->cancelled};
    job->threads = (unsigned)cpu->threads;
    for (int index = 0; index < call->plan.n_passes; index++) {
        if (index > 0 && (counters->listed[index] == 0 || call->cancelled))
            continue;
        const unsigned variant = psoda_pass_variant(call, index);
        psoda_prepare_pass(&call->plan, index, counters, lists, job);
        psoda_status status = psoda_cpu_load(cpu, call, variant, index == 0 ? error : NULL);
        if (status == PSODA_OK)
            status = psoda_run_team(cpu->kernels[variant], job, cpu->threads, call,
                                    index == 0 ? error : NULL);
        /* Where a retry cannot run, the first failure stands. */
        if (status != PSODA_OK && index == 0)
            return status;
    }
    return PSODA_OK;
}

/* Solvers meet infinity and NaN on purpose, and simulation codes often trap those or flush small
 * numbers to zero. Workers inherit the environment. */
psoda_status psoda_cpu_run_passes(psoda_cpu *cpu, psoda_call *call, psoda_job *job, unsigned *lists,
                                  psoda_counters *counters, psoda_error *error)
{
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    const psoda_status status = run_passes(cpu, call, job, lists, counters, error);
    (void)fesetenv(&callers);
    return status;
}

psoda_status psoda_cpu_solve(psoda_cpu *cpu, psoda_call *call, psoda_error *error)
{
    const size_t total = call->batch->n_systems;
    const size_t piece = total < PSODA_MAX_PIECE ? total : PSODA_MAX_PIECE;
    psoda_status status = psoda_check_host_times(call, error);
    if (status != PSODA_OK)
        return status;
    unsigned *lists = malloc(piece * (size_t)call->plan.n_passes * sizeof *lists);
    if (!lists)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for %zu systems", piece);
    for (size_t first = 0; first < total && status == PSODA_OK; first += piece) {
        psoda_job job;
        psoda_describe_piece(call, first, total - first < piece ? total - first : piece, &job);
        psoda_counters counters;
        status = psoda_cpu_run_passes(cpu, call, &job, lists, &counters, error);
        if (status == PSODA_OK)
            psoda_add_piece(call, job.n_systems, &counters.tally);
    }
    free(lists);
    return status;
}
