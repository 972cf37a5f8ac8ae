/* polysoda through its public API, with models compiled on demand, or in bench_built ahead of time.
 */
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks/measure/engine.h"
#include "benchmarks/measure/gpu_memory.h"
#include "benchmarks/measure/support.h"

/* A variant's position is its psoda_method, on the model's graph, but for the opaque one. */
static const char *const METHODS[] = {"auto", "lsoda", "onestep"};
#ifdef BENCH_BUILT_MODELS
const char *const bench_variants[] = {"built", NULL};
#else
const char *const bench_variants[] = {"auto", "lsoda", "onestep", "opaque", NULL};
#endif
enum { OPAQUE = 3 };

struct bench_engine {
    const bench_problem *problem;
    const bench_ensemble *host;
    bench_ensemble resident; /* where the solver works: the host's arrays, or copies on the GPU */
    int variant;
    bool on_gpu;
    const psoda_model *model;
    psoda_model *own_model;
    psoda_solver *solver;
};

#ifdef BENCH_BUILT_MODELS
#include <string.h>

#include "hires_model.h"
#include "robertson_model.h"

static const psoda_model *built_model(const char *name)
{
    if (strcmp(name, "hires") != 0 && strcmp(name, "robertson") != 0)
        bench_die("only robertson and hires are built ahead of time");
    return strcmp(name, "hires") == 0 ? hires_model() : robertson_model();
}
#else
#define built_model(name) NULL
#endif

static void complain(const bench_engine *engine, const psoda_error *error)
{
    fprintf(stderr, "%s, %s: %s\n", engine->problem->shape.name, bench_variants[engine->variant],
            error->message);
}

static psoda_model_options model_options(const bench_engine *engine, psoda_storage storage)
{
    const bench_workload *shape = &engine->problem->shape;
    psoda_model_options options = {.n_states = shape->n_states,
                                   .n_params = shape->n_params,
                                   .file_name = shape->name,
                                   .storage = storage};
    if (engine->variant == OPAQUE) {
        options.opaque = true;
        options.autonomous = !shape->driven;
        options.banded = shape->half_band > 0;
        options.lower = options.upper = shape->half_band;
    }
    return options;
}

static bench_ensemble copy_to_gpu(const bench_workload *shape, const bench_ensemble *host)
{
    const size_t column = host->n_systems * sizeof(double);
    return (bench_ensemble){
        .n_systems = host->n_systems,
        .y0 = bench_gpu_array(host->y0, column * (size_t)shape->n_states),
        .params = bench_gpu_array(host->params, column * (size_t)shape->n_params),
        .y = bench_gpu_array(NULL, column * host->n_times * (size_t)shape->n_states),
        .outcomes = bench_gpu_array(NULL, host->n_systems * sizeof(psoda_outcome))};
}

bench_engine *bench_engine_open(const bench_problem *problem, const bench_ensemble *ensemble,
                                int variant, const bench_settings *settings)
{
    bench_engine *engine = bench_allocate(1, sizeof *engine);
    *engine = (bench_engine){.problem = problem, .host = ensemble, .variant = variant};
    const psoda_model_options model = model_options(engine, settings->storage);
    const psoda_solver_options solver = {.device = settings->device, .threads = settings->threads};
    psoda_error error;
    engine->model = built_model(problem->shape.name);
    if (!engine->model &&
        psoda_model_from_source(problem->source, &model, &engine->own_model, &error) == PSODA_OK)
        engine->model = engine->own_model;
    if (!engine->model ||
        psoda_solver_create(engine->model, &solver, &engine->solver, &error) != PSODA_OK) {
        complain(engine, &error);
        bench_engine_close(engine);
        return NULL;
    }
    const char *reason = psoda_model_describe(engine->model)->opaque_reason;
    if (reason && variant != OPAQUE)
        fprintf(stderr, "%s has no graph: %s\n", problem->shape.name, reason);
    engine->on_gpu = settings->on_gpu;
    engine->resident = engine->on_gpu ? copy_to_gpu(&problem->shape, ensemble) : *ensemble;
    return engine;
}

void bench_engine_close(bench_engine *engine)
{
    if (engine->on_gpu) {
        bench_gpu_free(engine->resident.y0);
        bench_gpu_free(engine->resident.params);
        bench_gpu_free(engine->resident.y);
        bench_gpu_free(engine->resident.outcomes);
    }
    psoda_solver_free(engine->solver);
    psoda_model_free(engine->own_model);
    free(engine);
}

bool bench_engine_solve(bench_engine *engine, size_t n_systems, double scale, bench_timing *timing)
{
    const bench_workload *shape = &engine->problem->shape;
    const bench_ensemble *data = &engine->resident;
    const psoda_batch batch = {
        .n_systems = n_systems,
        .n_times = engine->host->n_times,
        .shared = {.times = engine->host->times},
        .per_system = {.y0 = data->y0, .params = shape->n_params ? data->params : NULL},
        .y = data->y,
        .outcomes = data->outcomes,
        .memory = engine->on_gpu ? PSODA_MEMORY_DEVICE : PSODA_MEMORY_HOST};
    const psoda_options options = {
        .method = engine->variant == OPAQUE ? PSODA_METHOD_LSODA : (psoda_method)engine->variant,
        .rtol = shape->rtol * scale,
        .atol = shape->atol * scale};

    psoda_error error;
    const double start = bench_seconds();
    const psoda_status status = psoda_solve(engine->solver, &batch, &options, &error);
    const double elapsed = bench_seconds() - start;
    if (status != PSODA_OK) {
        complain(engine, &error);
        return false;
    }
    const psoda_report *report = psoda_solver_report(engine->solver);
    *timing = (bench_timing){.seconds = elapsed - report->compile_seconds,
                             .compile_seconds = report->compile_seconds,
                             .model = psoda_model_describe(engine->model),
                             .method = METHODS[report->method],
                             .device = report->device_name};
    return true;
}

void bench_engine_fetch(bench_engine *engine, size_t n_systems)
{
    if (!engine->on_gpu)
        return;
    const bench_problem *problem = engine->problem;
    const size_t rows = n_systems < problem->n_reference ? n_systems : problem->n_reference;
    bench_gpu_read(engine->host->y, engine->resident.y,
                   rows * engine->host->n_times * (size_t)problem->shape.n_states * sizeof(double));
    bench_gpu_read(engine->host->outcomes, engine->resident.outcomes,
                   n_systems * sizeof(psoda_outcome));
}
