/* Times what a new process pays before its first result, and prints one CSV row with its header. */
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks/measure/problem.h"
#include "benchmarks/measure/support.h"
#include "polysoda/polysoda.h"

enum { N_SYSTEMS = 32, OPAQUE = 3 };

static const char USAGE[] = "usage: bench_first_solve DEVICE METHOD (WORKLOAD | MODEL.c N_STATES)";
static const char *const DEVICES[] = {"auto", "cpu", "cuda", NULL};
static const char *const METHODS[] = {"auto", "lsoda", "onestep", "opaque", NULL};
static const char *const MATRICES[] = {"dense", "band", "sparse"};

static bench_problem from_file(const char *path, int n_states)
{
    return (bench_problem){.shape = {.name = path,
                                     .n_states = n_states,
                                     .n_params = 1,
                                     .t_end = 1,
                                     .rtol = 1e-6,
                                     .atol = 1e-9},
                           .source = bench_read_file(path, NULL)};
}

static void check(psoda_status status, const psoda_error *error)
{
    if (status != PSODA_OK)
        bench_die("%s", error->message);
}

static void measure(const bench_problem *problem, const bench_ensemble *ensemble,
                    psoda_device device, int variant)
{
    const psoda_method method = variant == OPAQUE ? PSODA_METHOD_AUTO : (psoda_method)variant;
    const bench_workload *shape = &problem->shape;
    const psoda_model_options sizes = {
        .n_states = shape->n_states, .n_params = shape->n_params, .opaque = variant == OPAQUE};
    const psoda_options options = {.method = method, .rtol = shape->rtol, .atol = shape->atol};
    const psoda_batch batch = {.n_systems = ensemble->n_systems,
                               .n_times = 1,
                               .shared = {.times = &shape->t_end},
                               .per_system = {.y0 = ensemble->y0, .params = ensemble->params},
                               .y = ensemble->y,
                               .outcomes = ensemble->outcomes};
    psoda_model *model;
    psoda_solver *solver;
    psoda_error error;
    const double start = bench_seconds();
    check(psoda_model_from_source(problem->source, &sizes, &model, &error), &error);
    const double read_seconds = bench_seconds() - start;
    check(psoda_solver_create(model, &(psoda_solver_options){.device = device}, &solver, &error),
          &error);
    check(psoda_solve(solver, &batch, &options, &error), &error);

    const psoda_model_info *info = psoda_model_describe(model);
    const psoda_report *report = psoda_solver_report(solver);
    puts("states,form,nonzeros,method,read_seconds,compile_seconds,solve_seconds,failed");
    printf("%d,%s,%zu,%s,%.4f,%.4f,%.4f,%zu\n", info->n_states,
           info->opaque_reason ? "opaque" : MATRICES[info->matrix], info->nonzeros,
           METHODS[report->method], read_seconds, report->compile_seconds, report->seconds,
           report->failures);
    psoda_solver_free(solver);
    psoda_model_free(model);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        bench_die("%s", USAGE);
    const psoda_device device = (psoda_device)bench_parse_choice(argv[1], DEVICES, "DEVICE");
    const int variant = bench_parse_choice(argv[2], METHODS, "METHOD");
    bench_problem problem = argc == 4 ? bench_problem_load(argv[3], false)
                                      : from_file(argv[3], bench_parse_count(argv[4], "N_STATES"));
    bench_ensemble ensemble = bench_ensemble_draw(&problem, N_SYSTEMS, 1);
    measure(&problem, &ensemble, device, variant);
    bench_ensemble_free(&ensemble);
    bench_problem_free(&problem);
    return EXIT_SUCCESS;
}
