/* Balls dropped from 10 m. One that loses enough at each bounce makes infinitely many in a finite
 * time, and ends there with a message. */
#include <polysoda/polysoda.h>
#include <stdio.h>

enum { BALLS = 3, KEPT = 3 };

static const char source[] =
    "void rhs(double t, const double *y, const double *p, double *f)\n"
    "{ f[0] = y[1]; f[1] = -9.81; }\n"
    "void roots(double t, const double *y, const double *p, double *g) { g[0] = y[0]; }\n"
    "void on_root(double t, const int *fired, double *y, double *p) { y[1] *= -p[0]; }\n";

static void print_ball(const psoda_batch *batch, size_t i)
{
    char text[512];
    printf("restitution %g: %u bounces, the first at", batch->per_system.params[i],
           batch->event_counts[i]);
    for (size_t k = 0; k < KEPT; k++)
        printf(" %.3f", batch->events[i * KEPT + k].t);
    printf("\n  %s\n", psoda_outcome_message(&batch->outcomes[i], text, sizeof text));
}

int main(void)
{
    double y[BALLS * 2];
    unsigned bounces[BALLS];
    psoda_event events[BALLS * KEPT];
    psoda_outcome outcomes[BALLS];
    const psoda_batch batch = {.n_systems = BALLS,
                               .n_times = 1,
                               .shared = {.y0 = (double[]){10, 0}, .times = (double[]){12}},
                               .per_system = {.params = (double[]){1, 0.9, 0.5}},
                               .y = y,
                               .event_counts = bounces,
                               .max_events = KEPT,
                               .events = events,
                               .outcomes = outcomes};
    const psoda_model_options sizes = {.n_states = 2, .n_params = 1, .n_roots = 1};

    psoda_model *model = NULL;
    psoda_solver *solver = NULL;
    psoda_error error;
    const bool ran = psoda_model_from_source(source, &sizes, &model, &error) == PSODA_OK &&
                     psoda_solver_create(model, NULL, &solver, &error) == PSODA_OK &&
                     psoda_solve(solver, &batch, NULL, &error) == PSODA_OK;
    for (size_t i = 0; ran && i < BALLS; i++)
        print_ball(&batch, i);
    if (!ran)
        (void)fprintf(stderr, "%s\n", error.message);
    psoda_solver_free(solver);
    psoda_model_free(model);
    return !ran;
}
