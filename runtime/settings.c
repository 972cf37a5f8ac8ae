/* Options for calls inside a user's kernel, which takes them by value. */
#include "polysoda/context.h"

#include <stdlib.h>

#include "model/graph.h"
#include "runtime/checks.h"

static psoda_status check_applicable(const psoda_options *options, psoda_error *error)
{
    const char *name = options->nonnegative || options->n_nonnegative ? "nonnegative"
                       : options->progress                            ? "progress"
                       : options->steady_time != 0.0                  ? "steady_time"
                                                                      : NULL;
    return name ? PSODA_REFUSE("%s does not apply inside a kernel", name) : PSODA_OK;
}

static psoda_status check_far_tolerances(const psoda_tolerance *tolerances, int n,
                                         psoda_error *error)
{
    for (int i = PSODA_NEAR_TOLERANCES; i < n; i++)
        if (tolerances[i].relative != tolerances[i - 1].relative ||
            tolerances[i].absolute != tolerances[i - 1].absolute)
            return PSODA_REFUSE("inside a kernel, states from %d on share their tolerances, but "
                                "state %d has others",
                                PSODA_NEAR_TOLERANCES - 1, i);
    return PSODA_OK;
}

psoda_status psoda_make_settings(int n_states, const psoda_options *options,
                                 psoda_settings *settings, psoda_error *error)
{
    if (!settings)
        return PSODA_REFUSE("settings must not be NULL");
    psoda_status status = psoda_check_sizes(n_states, 0, error);
    if (status == PSODA_OK && options)
        status = check_applicable(options, error);
    if (status != PSODA_OK)
        return status;
    const psoda_model model = {.info.n_states = n_states};
    const psoda_tables tables = {calloc((size_t)n_states, sizeof *tables.tolerances),
                                 calloc((size_t)n_states, sizeof *tables.floors), NULL};
    psoda_call call;
    status = tables.tolerances && tables.floors
                 ? psoda_check_options(&model, options, &tables, &call, error)
                 : PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of host memory for the tolerances");
    if (status == PSODA_OK)
        status = check_far_tolerances(tables.tolerances, n_states, error);
    if (status == PSODA_OK) {
        *settings = call.job.settings;
        settings->tolerances = NULL;
        settings->floors = NULL;
    }
    free(tables.tolerances);
    free(tables.floors);
    return status;
}
