/* Grows a batch of Lorenz systems to ten times the systems, the outputs, and both, where the result
 * passes 2^31 values (18 GB). Exits with 1 if the last systems differ from a batch of their own, or
 * if a value's time or the solver's own memory grows more than in proportion. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "benchmarks/measure/gpu_memory.h"
#include "benchmarks/measure/problem.h"
#include "benchmarks/measure/support.h"
#include "polysoda/polysoda.h"

enum { SYSTEMS = 75000, OUTPUTS = 100, GROWTH = 10, TAIL = 64, KILOBYTE = 1024 };
enum { CPU, CUDA, CUDA_HOST };
static const char *const PLACES[] = {"cpu", "cuda", "cuda-host", NULL};
static const double ALLOWANCE = 1.5, SPARE_BYTES = 64e6;

typedef struct {
    double seconds, bytes; /* of the solver's own memory */
    bool tail_agrees;
} cost;

static double solve(psoda_solver *solver, const psoda_batch *batch)
{
    psoda_error error;
    if (psoda_solve(solver, batch, NULL, &error) != PSODA_OK)
        bench_die("%s", error.message);
    if (psoda_solver_report(solver)->failures > 0)
        bench_die("some systems failed");
    return psoda_solver_report(solver)->seconds;
}

static double bytes_in_use(int place)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return place == CPU ? (double)usage.ru_maxrss * KILOBYTE : (double)bench_gpu_bytes_in_use();
}

static psoda_batch batch_of(const bench_ensemble *ensemble, size_t first)
{
    return (psoda_batch){.n_systems = ensemble->n_systems - first,
                         .n_times = ensemble->n_times,
                         .shared = {.y0 = ensemble->y0, .times = ensemble->times},
                         .per_system = {.params = ensemble->params + first},
                         .y = ensemble->y,
                         .outcomes = ensemble->outcomes};
}

static cost measure(const psoda_model *model, const bench_ensemble *ensemble, int place)
{
    const size_t count = ensemble->n_systems;
    const size_t row = ensemble->n_times * (size_t)psoda_model_describe(model)->n_states;
    const size_t tail_bytes = TAIL * row * sizeof(double);
    const psoda_solver_options where = {.device =
                                            place == CPU ? PSODA_DEVICE_CPU : PSODA_DEVICE_CUDA};
    psoda_solver *solver;
    psoda_error error;
    if (psoda_solver_create(model, &where, &solver, &error) != PSODA_OK)
        bench_die("%s", error.message);
    psoda_batch batch = batch_of(ensemble, 0), tail = batch_of(ensemble, count - TAIL);
    tail.y = bench_allocate(tail_bytes, 1);
    solve(solver, &tail);
    if (place == CUDA) {
        batch.memory = PSODA_MEMORY_DEVICE;
        batch.per_system.params = bench_gpu_array(ensemble->params, count * sizeof(double));
        batch.y = bench_gpu_array(NULL, count * row * sizeof(double));
        batch.outcomes = bench_gpu_array(NULL, count * sizeof(psoda_outcome));
    } else {
        memset(batch.y, 1, count * row * sizeof(double));
    }
    const double before = bytes_in_use(place);
    cost found = {.seconds = solve(solver, &batch)};
    if (found.seconds < 1) /* the first call also takes the solver's memory */
        found.seconds = solve(solver, &batch);
    found.bytes = bytes_in_use(place) - before;
    double *last = ensemble->y + (count - TAIL) * row;
    if (place == CUDA) {
        bench_gpu_read(last, batch.y + (count - TAIL) * row, tail_bytes);
        bench_gpu_free((void *)batch.per_system.params);
        bench_gpu_free(batch.y);
        bench_gpu_free(batch.outcomes);
    }
    found.tail_agrees = memcmp(last, tail.y, tail_bytes) == 0;
    free(tail.y);
    psoda_solver_free(solver);
    return found;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        bench_die("usage: bench_scaling cpu|cuda|cuda-host");
    const int place = bench_parse_choice(argv[1], PLACES, "the device");
    bench_problem problem = bench_problem_load("lorenz", false);
    const psoda_model_options sizes = {.n_states = problem.shape.n_states, .n_params = 1};
    psoda_model *model;
    psoda_error error;
    if (psoda_model_from_source(problem.source, &sizes, &model, &error) != PSODA_OK)
        bench_die("%s", error.message);
    puts("| systems | outputs | ms | GB/s of results | solver's memory, MB | check |\n"
         "|--:|--:|--:|--:|--:|---|");
    bool all_hold = true;
    cost usual = {0};
    for (int grown = 0; grown < 4; grown++) {
        const size_t systems = grown & 1 ? GROWTH * SYSTEMS : SYSTEMS;
        const size_t outputs = grown & 2 ? GROWTH * OUTPUTS : OUTPUTS;
        bench_ensemble ensemble = bench_ensemble_draw(&problem, systems, outputs);
        const cost found = measure(model, &ensemble, place);
        bench_ensemble_free(&ensemble);
        usual = grown ? usual : found;
        const double rows = (double)(systems * outputs),
                     most = ALLOWANCE * rows / SYSTEMS / OUTPUTS;
        const bool holds = found.tail_agrees && found.seconds <= most * usual.seconds &&
                           found.bytes <= most * usual.bytes + SPARE_BYTES;
        printf("| %zu | %zu | %.2f | %.1f | %.0f | %s |\n", systems, outputs, 1e3 * found.seconds,
               rows * sizes.n_states * sizeof(double) / found.seconds / 1e9, found.bytes / 1e6,
               holds               ? "holds"
               : found.tail_agrees ? "OUT OF PROPORTION"
                                   : "WRONG VALUES");
        all_hold = all_hold && holds;
    }
    psoda_model_free(model);
    bench_problem_free(&problem);
    return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
