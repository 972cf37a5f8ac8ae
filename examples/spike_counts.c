/* How often a Hodgkin-Huxley neuron fires in 100 ms, over a range of currents. A count of roots
 * needs no buffer for the events themselves. */
#include <stdio.h>
#include <stdlib.h>

#include "neuron_model.h"

enum { NEURONS = 1001, STATES = 4, SHOWN_EVERY = 100 };

static double currents[NEURONS], final_states[NEURONS][STATES];
static unsigned spikes[NEURONS];
static psoda_outcome outcomes[NEURONS];

int main(void)
{
    for (int i = 0; i < NEURONS; i++)
        currents[i] = 20.0 * i / (NEURONS - 1);
    const psoda_batch batch = {
        .n_systems = NEURONS,
        .n_times = 1,
        .shared = {.y0 = (double[]){-65, 0.0529, 0.5961, 0.3177}, .times = (double[]){100}},
        .per_system = {.params = currents},
        .y = final_states[0],
        .event_counts = spikes,
        .outcomes = outcomes};
    const psoda_options options = {.root_rules = &(psoda_root_rule){.direction = 1}};

    psoda_solver *solver = NULL;
    psoda_error error;
    const bool ran = psoda_solver_create(neuron_model(), NULL, &solver, &error) == PSODA_OK &&
                     psoda_solve(solver, &batch, &options, &error) == PSODA_OK;
    if (ran) {
        printf("%zu failed\ncurrent spikes\n", psoda_solver_report(solver)->failures);
        for (int i = 0; i < NEURONS; i += SHOWN_EVERY)
            printf("%7.1f %6u\n", currents[i], spikes[i]);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    psoda_solver_free(solver);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
