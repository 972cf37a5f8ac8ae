/* Times an engine on the chosen problems, one run at a time, and prints CSV. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks/measure/engine.h"
#include "benchmarks/measure/support.h"
#include "benchmarks/measure/survey.h"

/* In seconds. A CPU batch grows until it lasts SHORTEST_CPU_RUN. Repeats go on for at least
 * SHORTEST_SERIES, so that the clocks are up, and stop early after LONGEST_SERIES. */
static const double SHORTEST_CPU_RUN = 0.05, SHORTEST_SERIES = 0.02, LONGEST_SERIES = 0.5;
enum { BATCH_GROWTH = 4, FEWEST_PER_THREAD = 8, VECTOR_OPERATIONS = 10 };

/* In the results of a batch whose size is not given. */
static const size_t MOST_VALUES = (size_t)1 << 29;

static const char HEADER[] =
    "workload,solver,tolerance_scale,systems,ns_per_system,failed,median_error,p99_error,"
    "rtol,method,steps,rejections,rhs_calls,jacobians,switches,retried,operations,states,outputs,"
    "compile_seconds,asked,device";

typedef struct {
    const bench_settings *settings;
    const bench_case *item;
    const bench_ensemble *ensemble;
    bench_engine *engine;
    size_t batch; /* as in the settings */
} stopwatch;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t first_batch(const stopwatch *watch)
{
    const size_t most = watch->ensemble->n_systems;
    if (watch->batch || watch->settings->device != PSODA_DEVICE_CPU)
        return watch->batch ? watch->batch : most;
    const size_t for_threads = (size_t)watch->settings->threads * FEWEST_PER_THREAD;
    const size_t n_reference = watch->item->problem->n_reference;
    return least(most, for_threads > n_reference ? for_threads : n_reference);
}

/* Returns the size of the batch that was timed, or 0 if the engine fails. */
static size_t best_of_series(const stopwatch *watch, const bench_probe *probe, bench_timing *timing)
{
    size_t n_systems = first_batch(watch);
    const size_t most = probe->failures || watch->batch ? n_systems : watch->ensemble->n_systems;
    double best = INFINITY, total = 0;
    int runs = 0;
    while (total < SHORTEST_SERIES || (runs < watch->settings->repeats && total < LONGEST_SERIES)) {
        if (!bench_engine_solve(watch->engine, n_systems, probe->scale, timing))
            return 0;
        if (runs == 0 && n_systems < most && timing->seconds < SHORTEST_CPU_RUN) {
            n_systems = least(most, n_systems * BATCH_GROWTH);
            continue;
        }
        best = fmin(best, timing->seconds);
        total += timing->seconds;
        runs++;
    }
    timing->seconds = best;
    return n_systems;
}

/* A rough count: each rhs comes with a few vector operations, and in a stiff run with a solve. */
static double operations(const psoda_model_info *model, double rhs_calls, double jacobians)
{
    if (!model)
        return NAN;
    const double solve = jacobians > 0 ? model->solve_cost : 0;
    return rhs_calls * (model->rhs_cost + solve + VECTOR_OPERATIONS * model->n_states) +
           jacobians * (model->jacobian_cost + model->factor_cost);
}

static void print_mean_counts(const psoda_outcome *outcomes, size_t n_systems,
                              const psoda_model_info *model)
{
    double steps = 0, rejections = 0, rhs_calls = 0, jacobians = 0, switches = 0;
    size_t retried = 0;
    for (size_t i = 0; i < n_systems; i++) {
        steps += outcomes[i].steps;
        rejections += outcomes[i].rejections;
        rhs_calls += outcomes[i].rhs_calls;
        jacobians += outcomes[i].jacobians;
        switches += outcomes[i].switches;
        retried += outcomes[i].retried;
    }
    const double n = (double)n_systems;
    printf("%.1f,%.1f,%.1f,%.1f,%.2f,%zu,%.4g,", steps / n, rejections / n, rhs_calls / n,
           jacobians / n, switches / n, retried, operations(model, rhs_calls / n, jacobians / n));
}

/* Returns the seconds for one system, or 0 if the engine fails. */
static double time_probe(const stopwatch *watch, const bench_probe *probe)
{
    const bench_workload *shape = &watch->item->problem->shape;
    bench_timing timing = {0};
    const size_t n_systems = best_of_series(watch, probe, &timing);
    if (n_systems == 0)
        return 0;
    bench_engine_fetch(watch->engine, n_systems);
    const size_t failures = bench_count_failures(watch->ensemble->outcomes, n_systems);

    printf("%s,%s,%g,%zu,%.5g,%zu,%.3e,%.3e,%g,%s,", shape->name,
           bench_variants[watch->item->variant], probe->scale, n_systems,
           1e9 * timing.seconds / (double)n_systems,
           failures > probe->failures ? failures : probe->failures, probe->errors.median,
           probe->errors.p99, shape->rtol * probe->scale, timing.method);
    print_mean_counts(watch->ensemble->outcomes, n_systems, timing.model);
    printf("%d,%zu,%.3f,%s,\"%s\"\n", shape->n_states, watch->ensemble->n_times,
           watch->item->compile_seconds, watch->settings->device_word, timing.device);
    fflush(stdout);
    return timing.seconds / (double)n_systems;
}

/* A CPU that is already busy gains nothing from a larger batch, so long ones are left out. */
static bool time_batches(stopwatch *watch, const bench_probe *probe)
{
    const bench_settings *settings = watch->settings;
    double each = 0;
    for (int i = 0; i < settings->n_batches; i++) {
        const bool was_busy = i > 0 && settings->device == PSODA_DEVICE_CPU &&
                              watch->batch >= (size_t)settings->threads * FEWEST_PER_THREAD;
        watch->batch = settings->batches[i];
        if (was_busy && each * (double)watch->batch > 2 * SHORTEST_CPU_RUN)
            break;
        each = time_probe(watch, probe);
        if (each == 0)
            return false;
    }
    return true;
}

static bool time_case(const bench_case *item, const bench_ensemble *ensemble,
                      const bench_settings *settings)
{
    if (item->n_probes == 0)
        return false;
    stopwatch watch = {settings, item, ensemble,
                       bench_engine_open(item->problem, ensemble, item->variant, settings), 0};
    if (!watch.engine)
        return false;
    bool ran = true;
    for (int i = 0; ran && i < item->n_probes; i++)
        ran = time_batches(&watch, &item->probes[i]);
    bench_engine_close(watch.engine);
    return ran;
}

/* cases holds the problem's variants. One that cannot run does not stop the others. */
static bool time_problem(const bench_problem *problem, const bench_case *cases,
                         const bench_settings *settings)
{
    const size_t values = settings->n_times * (size_t)problem->shape.n_states;
    size_t largest =
        settings->batches[0] ? 0 : least(problem->shape.n_systems, 1 + MOST_VALUES / values);
    for (int i = 0; i < settings->n_batches; i++)
        largest = settings->batches[i] > largest ? settings->batches[i] : largest;
    bench_ensemble ensemble = bench_ensemble_draw(problem, largest, settings->n_times);
    bool all_ran = true;
    for (int i = 0; i < settings->n_variants; i++)
        if (!time_case(&cases[i], &ensemble, settings))
            all_ran = false;
    bench_ensemble_free(&ensemble);
    return all_ran;
}

int main(int argc, char **argv)
{
    const bench_settings settings = bench_settings_parse(argc, argv);
    bench_problem problems[BENCH_LIST_SIZE];
    for (int i = 0; i < settings.n_problems; i++) {
        problems[i] = bench_problem_load(settings.problems[i], settings.full_spans);
        if (problems[i].target.median == 0 && settings.n_tolerances == 0)
            bench_die("%s has no target error: give --scales or --rtols", settings.problems[i]);
    }
    const int n_cases = settings.n_problems * settings.n_variants;
    bench_case *cases = bench_allocate((size_t)n_cases, sizeof *cases);
    for (int i = 0; i < n_cases; i++) {
        cases[i].problem = &problems[i / settings.n_variants];
        cases[i].variant = settings.variants[i % settings.n_variants];
    }

    const double start = bench_seconds();
    bench_survey(cases, n_cases, &settings);
    const double surveyed = bench_seconds();
    puts(HEADER);
    bool all_ran = true;
    for (int i = 0; i < settings.n_problems; i++) {
        if (!time_problem(&problems[i], &cases[(ptrdiff_t)i * settings.n_variants], &settings))
            all_ran = false;
        bench_problem_free(&problems[i]);
    }
    fprintf(stderr, "%.1f s to compile and measure errors, %.1f s to time\n", surveyed - start,
            bench_seconds() - surveyed);
    free(cases);
    return all_ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
