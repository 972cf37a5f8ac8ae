/* Sweeps the first rate of Robertson's stiff reactions over four decades. polysoda_add_model
 * builds robertson.c into this program, for the CPU and the GPU. */
#include <math.h>
#include <polysoda/cells.h>
#include <polysoda/polysoda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "robertson_model.h"

enum { STATES = 3, PARAMS = 3, SHOWN = 5 };
enum { CPU_SYSTEMS = 100001, GPU_SYSTEMS = 1000001, MOST_SYSTEMS = 1000000000 };

static const double start[STATES] = {1.0, 0.0, 0.0};
static const double end_time = 40.0;

static bool read_arguments(int argc, char **argv, size_t *count, psoda_device *device)
{
    for (int i = 1; i < argc; i++) {
        char *rest = NULL;
        const long number = strtol(argv[i], &rest, 10);
        if (strcmp(argv[i], "cpu") == 0)
            *device = PSODA_DEVICE_CPU;
        else if (strcmp(argv[i], "cuda") == 0)
            *device = PSODA_DEVICE_CUDA;
        else if (*rest == '\0' && number > 0 && number <= MOST_SYSTEMS)
            *count = (size_t)number;
        else
            return false;
    }
    return true;
}

static void set_rates(double *rates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double share = count > 1 ? (double)i / (double)(count - 1) : 0.5;
        rates[i * PARAMS] = 0.04 * pow(10.0, 4.0 * share - 2.0);
        rates[i * PARAMS + 1] = 1e4;
        rates[i * PARAMS + 2] = 3e7;
    }
}

static void print_summary(const psoda_report *report, size_t count)
{
    printf("Robertson's stiff reactions, from t = 0 to %g\n\n", end_time);
    printf("  device    %s (%s)\n", report->device_name, report->reason);
    printf("  method    %s\n", report->method == PSODA_METHOD_LSODA ? "lsoda" : "onestep");
    printf("  systems   %zu in %.3g s\n", count, report->seconds);
    printf("  speed     %.0f systems a second\n", (double)count / report->seconds);
    printf("  failures  %zu\n\n", report->failures);
}

static void print_samples(const psoda_batch *batch)
{
    const size_t count = batch->n_systems;
    const size_t rows = count < SHOWN ? count : SHOWN;
    printf("%10s %9s %11s %9s %7s\n", "rate", "A", "B", "C", "steps");
    for (size_t row = 0; row < rows; row++) {
        const size_t i = rows > 1 ? row * (count - 1) / (rows - 1) : 0;
        const double *y = batch->y + i * STATES;
        printf("%10.3g %9.5f %11.3e %9.5f %7u\n", batch->per_system.params[i * PARAMS], y[0], y[1],
               y[2], batch->outcomes[i].steps);
    }
    char text[512];
    for (size_t i = 0, shown = 0; i < count && shown < SHOWN; i++) {
        if (batch->outcomes[i].ending == PSODA_SUCCESS)
            continue;
        printf("system %zu %s\n", i, psoda_outcome_message(&batch->outcomes[i], text, sizeof text));
        shown++;
    }
}

/* Returns whether every system succeeded. */
static bool sweep(psoda_solver *solver, size_t count)
{
    double *rates = calloc(count, PARAMS * sizeof *rates);
    const psoda_batch batch = {
        .n_systems = count,
        .n_times = 1,
        .shared = {.y0 = start, .times = &end_time},
        .per_system = {.params = rates},
        .y = calloc(count, STATES * sizeof(double)),
        .outcomes = calloc(count, sizeof(psoda_outcome)),
    };
    const psoda_options options = {.rtol = 1e-6, .atol = 1e-10};
    psoda_error error = {PSODA_OUT_OF_MEMORY, "out of memory; ask for fewer systems"};
    bool solved = false;
    if (rates && batch.y && batch.outcomes) {
        set_rates(rates, count);
        solved = psoda_solve(solver, &batch, &options, &error) == PSODA_OK;
    }
    if (solved) {
        print_summary(psoda_solver_report(solver), count);
        print_samples(&batch);
    } else {
        (void)fprintf(stderr, "stiff_sweep: %s\n", error.message);
    }
    free(rates);
    free(batch.y);
    free(batch.outcomes);
    return solved && psoda_solver_report(solver)->failures == 0;
}

int main(int argc, char **argv)
{
    size_t count = 0;
    psoda_solver_options where = {.device = PSODA_DEVICE_AUTO};
    if (!read_arguments(argc, argv, &count, &where.device)) {
        (void)fprintf(stderr, "usage: stiff_sweep [systems, from 1 to a billion] [cpu | cuda]\n");
        return EXIT_FAILURE;
    }
    psoda_solver *solver = NULL;
    psoda_error error;
    if (psoda_solver_create(robertson_model(), &where, &solver, &error) != PSODA_OK) {
        (void)fprintf(stderr, "stiff_sweep: %s\n", error.message);
        return EXIT_FAILURE;
    }
    if (count == 0)
        count =
            psoda_gpu_count() > 0 && where.device != PSODA_DEVICE_CPU ? GPU_SYSTEMS : CPU_SYSTEMS;
    const bool succeeded = sweep(solver, count);
    psoda_solver_free(solver);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
