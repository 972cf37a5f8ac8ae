/* What it costs a batch of van der Pol oscillators when one in a hundred goes wrong. Exits with 1
 * if another system's bits change, or on a GPU if it takes over twice as long plus 50 ms. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks/events/timing.h"

enum { STATES = 2, SPACING = 100 };
enum { HEALTHY, BLOW_UP, NOT_A_NUMBER, FRICTION, KINDS };
static const char *const kind_names[KINDS] = {"none", "blow-up", "NaN", "chatter"};

typedef struct {
    double mu, kind;
} constants;

static const char source[] = "void rhs(double t, const double *y, const double *p, double *f)\n"
                             "{\n"
                             "    f[0] = y[1];\n"
                             "    f[1] = p[0] * (1 - y[0] * y[0]) * y[1] - y[0];\n"
                             "    if (p[1] == 1) f[1] = p[0] * y[0] * y[0];\n"
                             "    if (p[1] == 2 && y[0] < 1) f[1] = NAN;\n"
                             "    if (p[1] == 3) f[1] += y[1] > 0 ? -3 : 3;\n"
                             "}\n";

static psoda_batch create_batch(size_t n_systems, const constants *params)
{
    static const double start[STATES] = {2, 0.5};
    static const double end = 100;
    return (psoda_batch){.n_systems = n_systems,
                         .n_times = 1,
                         .shared = {.y0 = start, .times = &end},
                         .per_system = {.params = &params->mu},
                         .y = bench_allocate(n_systems, sizeof start),
                         .outcomes = bench_allocate(n_systems, sizeof(psoda_outcome))};
}

/* Prints a row, and returns whether the healthy systems kept their bits. */
static bool report(int kind, const psoda_batch *clean, const psoda_batch *spoiled, double seconds)
{
    size_t changed = 0;
    size_t failed = 0;
    unsigned most = 0;
    for (size_t i = 0; i < clean->n_systems; i++) {
        const psoda_outcome *outcome = &spoiled->outcomes[i];
        const unsigned attempts = outcome->steps + outcome->rejections;
        const void *before = clean->y + i * STATES;
        const void *after = spoiled->y + i * STATES;
        changed += i % SPACING != 0 && memcmp(before, after, sizeof(double[STATES])) != 0;
        failed += outcome->ending != PSODA_SUCCESS;
        most = i % SPACING == 0 && attempts > most ? attempts : most;
    }
    printf("| %s | %.1f | %zu | %u | %zu |\n", kind_names[kind], 1e3 * seconds, failed, most,
           changed);
    return changed == 0;
}

int main(int argc, char **argv)
{
    size_t n_systems = 1000000;
    const psoda_solver_options where = read_arguments(argc, argv, &n_systems);
    psoda_model *model = NULL;
    psoda_solver *solver = open_solver(
        source, (psoda_model_options){.n_states = STATES, .n_params = 2}, where, &model);
    constants *params = bench_allocate(n_systems, sizeof *params);
    for (size_t i = 0; i < n_systems; i++)
        params[i].mu = pow(50, fmod((double)i * M_SQRT2, 1.0));
    const psoda_batch batches[] = {create_batch(n_systems, params),
                                   create_batch(n_systems, params)};

    printf("| Failure | ms | Failed | Most attempts in one run | Others changed |\n"
           "|---|---:|---:|---:|---:|\n");
    bool met = true;
    double allowed = INFINITY;
    for (int kind = HEALTHY; kind < KINDS; kind++) {
        for (size_t i = 0; i < n_systems; i += SPACING)
            params[i].kind = kind;
        const psoda_batch *batch = &batches[kind != HEALTHY];
        const double seconds = time_solve(solver, batch, NULL);
        if (kind == HEALTHY && where.device == PSODA_DEVICE_CUDA)
            allowed = 2 * seconds + 0.05;
        met = report(kind, batches, batch, seconds) && seconds <= allowed && met;
    }
    for (int k = 0; k < 2; k++) {
        free(batches[k].y);
        free(batches[k].outcomes);
    }
    free(params);
    psoda_solver_free(solver);
    psoda_model_free(model);
    return !met;
}
