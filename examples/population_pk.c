/* A population study: 10,000 subjects, each with their own doses and sample times. AUC and Cmax
 * are found along the way, so no trajectory is stored. */
#include <stdio.h>
#include <stdlib.h>

#include "pk_model.h"
#include "pk_subjects.h"

enum { SUBJECTS = 10000 };

static double params[SUBJECTS][PK_PARAMS], times[SUBJECTS][PK_SAMPLES];
static double samples[SUBJECTS][PK_SAMPLES];
static unsigned sample_counts[SUBJECTS];
static psoda_change doses[SUBJECTS][PK_LINES];
static psoda_summary exposure[SUBJECTS];
static psoda_outcome outcomes[SUBJECTS];

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_spread(const char *name, double *values)
{
    qsort(values, SUBJECTS, sizeof *values, ascending);
    printf("%-12s %8.2f %8.2f %8.2f\n", name, values[SUBJECTS / 20], values[SUBJECTS / 2],
           values[SUBJECTS - SUBJECTS / 20]);
}

static void print_results(const psoda_report *report)
{
    static double auc[SUBJECTS];
    static double cmax[SUBJECTS];
    printf("%d subjects in %.3g s on %s; %zu failed\n", SUBJECTS, report->seconds,
           report->device_name, report->failures);
    printf("subject 0: AUC %.1f, Cmax %.2f at %.1f h, first sample %.2f mg/L\n\n",
           exposure[0].integral, exposure[0].max, exposure[0].t_max, samples[0][0]);
    for (int i = 0; i < SUBJECTS; i++) {
        auc[i] = exposure[i].integral;
        cmax[i] = exposure[i].max;
    }
    printf("%-12s %8s %8s %8s\n", "", "5%", "median", "95%");
    print_spread("AUC, mg h/L", auc);
    print_spread("Cmax, mg/L", cmax);
}

int main(void)
{
    for (size_t i = 0; i < SUBJECTS; i++)
        sample_counts[i] = enrol(i, params[i], doses[i], times[i]);
    const int concentration[] = {CONCENTRATION};
    const psoda_batch batch = {.n_systems = SUBJECTS,
                               .n_times = PK_SAMPLES,
                               .shared = {.y0 = (double[PK_STATES]){0}},
                               .per_system = {.params = params[0],
                                              .times = times[0],
                                              .schedule = doses[0],
                                              .n_changes = PK_LINES},
                               .time_counts = sample_counts,
                               .columns = concentration,
                               .n_columns = 1,
                               .y = samples[0],
                               .summarised = concentration,
                               .n_summarised = 1,
                               .summaries = exposure,
                               .outcomes = outcomes};

    psoda_solver *solver = NULL;
    psoda_error error;
    const bool ran = psoda_solver_create(pk_model(), NULL, &solver, &error) == PSODA_OK &&
                     psoda_solve(solver, &batch, NULL, &error) == PSODA_OK;
    if (ran)
        print_results(psoda_solver_report(solver));
    else
        (void)fprintf(stderr, "%s\n", error.message);
    psoda_solver_free(solver);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
