/* Finds a system that failed in a sweep, and runs it again alone with a trace of its attempts. This
 * one works on the CPU. With its arrays in device memory, the same calls replay it on a GPU. */
#include <polysoda/cells.h>
#include <stdio.h>
#include <stdlib.h>

enum { SYSTEMS = 4, SHOWN = 5 };
#define END 1.0

static const char source[] = "void rhs(double t, const double *y, const double *p, double *f)\n"
                             "{ f[0] = p[0] * y[0] * y[0]; }\n";
static psoda_error error;

static void require(psoda_status status)
{
    if (status != PSODA_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Naming the method that failed leaves out auto's retry, which would not pause. */
static void replay(const psoda_model *model, psoda_method method, double y0, const double *params)
{
    const psoda_stepper_options setup = {.max_cells = 1, .pauses = true};
    psoda_stepper *stepper = NULL;
    require(
        psoda_stepper_create(model, &setup, &(psoda_options){.method = method}, &stepper, &error));
    double *record = calloc(psoda_stepper_describe(stepper)->record_length, sizeof *record);
    double y = 0;
    psoda_outcome now = {0};
    psoda_cells cell = {.n_cells = 1,
                        .y = &y0,
                        .params = params,
                        .outcomes = &now,
                        .reached = &y,
                        .pause = {.records = record, .attempts = 1}};
    do {
        const double before = now.t_reached;
        require(psoda_advance(stepper, &cell, 0, END, NULL, &error));
        cell.pause.resume = true;
        if (now.steps <= SHOWN || now.steps % 200 == 0)
            printf("step %4u  rejections %3u  t %-18.15g h %-9.2e %s  y %.6g\n", now.steps,
                   now.rejections, now.t_reached, now.t_reached - before,
                   now.stiff ? "stiff" : "     ", y);
    } while (now.ending == PSODA_PAUSED);
    char message[256];
    printf("%s\n", psoda_outcome_message(&now, message, sizeof message));
    free(record);
    psoda_stepper_free(stepper);
}

int main(void)
{
    const double y0 = 1;
    const double rates[SYSTEMS] = {-1, 0.5, 2, 0.9};
    double y[SYSTEMS];
    psoda_outcome outcomes[SYSTEMS] = {0};
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = 1,
                               .shared = {.y0 = &y0, .times = &(double){END}},
                               .per_system.params = rates,
                               .y = y,
                               .outcomes = outcomes};
    psoda_model *model = NULL;
    psoda_solver *solver = NULL;
    require(psoda_model_from_source(source, &(psoda_model_options){.n_states = 1, .n_params = 1},
                                    &model, &error));
    require(psoda_solver_create(model, NULL, &solver, &error));
    require(psoda_solve(solver, &batch, NULL, &error));
    for (int system = 0; system < SYSTEMS; system++) {
        if (!PSODA_ENDED_WELL(outcomes[system].ending)) {
            printf("system %d failed:\n", system);
            replay(model, (psoda_method)outcomes[system].method, y0, &rates[system]);
        }
    }
    psoda_solver_free(solver);
    psoda_model_free(model);
    return EXIT_SUCCESS;
}
