#include "tests/support/solving.h"

#include <stdio.h>
#include <string.h>

enum { MARK = 0x5a, MESSAGE_SIZE = 1024 };

static void free_model(void *model)
{
    psoda_model_free(model);
}

static void free_solver(void *solver)
{
    psoda_solver_free(solver);
}

psoda_model *test_read_model(const test_model *model)
{
    const test_variant *variant = test_current();
    psoda_model_options options = model->options;
    if (!variant->opaque)
        options = (psoda_model_options){.n_states = options.n_states,
                                        .n_params = options.n_params,
                                        .n_roots = options.n_roots,
                                        .n_observables = options.n_observables,
                                        .storage = options.storage,
                                        .autonomous = options.autonomous};
    options.opaque = variant->opaque;
    if (options.storage == PSODA_STORAGE_DEFAULT)
        options.storage = test_storage();

    const char *jacobian = variant->supplied ? model->jacobian : "";
    ck_assert_msg(jacobian, "this model has no jacobian to supply");
    const size_t size = strlen(model->rhs) + strlen(jacobian) + 1;
    char *source = test_allocate(size, 1);
    (void)snprintf(source, size, "%s%s", model->rhs, jacobian);

    psoda_model *read = NULL;
    psoda_error error;
    ck_assert_msg(psoda_model_from_source(source, &options, &read, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(free_model, read);
    const psoda_model_info *info = psoda_model_describe(read);
    ck_assert_msg(variant->opaque || !info->opaque_reason, "no graph: %s", info->opaque_reason);
    ck_assert_int_eq(info->jacobian, !variant->opaque    ? PSODA_JACOBIAN_EXACT
                                     : variant->supplied ? PSODA_JACOBIAN_SUPPLIED
                                                         : PSODA_JACOBIAN_DIFFERENCES);
    return read;
}

test_solver test_open_on(psoda_model *model, psoda_solver_options options)
{
    if (options.device == PSODA_DEVICE_AUTO)
        options.device = test_device();
    test_solver opened = {.model = model};
    psoda_error error;
    ck_assert_msg(psoda_solver_create(model, &options, &opened.solver, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(free_solver, opened.solver);
    return opened;
}

test_solver test_open(const test_model *model)
{
    return test_open_on(test_read_model(model), (psoda_solver_options){0});
}

static size_t output_bytes(const test_result *result)
{
    return result->n_systems * result->n_times * result->n_states * sizeof(double);
}

test_result test_give_outputs(test_solver solver, psoda_batch *batch)
{
    test_result result = {.n_systems = batch->n_systems,
                          .n_times = batch->n_times,
                          .n_states = (size_t)psoda_model_describe(solver.model)->n_states};
    if (batch->columns)
        result.n_states = batch->n_columns;
    const size_t outcome_bytes = result.n_systems * sizeof(psoda_outcome);
    batch->y = result.y = test_allocate(output_bytes(&result), 1);
    batch->outcomes = result.outcomes = test_allocate(outcome_bytes, 1);
    memset(result.y, MARK, output_bytes(&result));
    memset(result.outcomes, MARK, outcome_bytes);
    return result;
}

static bool marked(const void *memory, size_t size)
{
    const unsigned char *bytes = memory;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != MARK)
            return false;
    return true;
}

bool test_untouched(const test_result *result)
{
    return marked(result->y, output_bytes(result)) &&
           marked(result->outcomes, result->n_systems * sizeof(psoda_outcome));
}

test_result test_solve(test_solver solver, psoda_batch batch, psoda_options options)
{
    const test_result result = test_give_outputs(solver, &batch);
    options.method = test_current()->method;
    psoda_error error;
    ck_assert_msg(psoda_solve(solver.solver, &batch, &options, &error) == PSODA_OK, "%s",
                  error.message);
    return result;
}

const double *test_row(const test_result *result, size_t system, size_t time)
{
    return result->y + (system * result->n_times + time) * result->n_states;
}

double *test_even_times(double start, double end, size_t count)
{
    double *times = test_allocate(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        times[i] = start + (end - start) * (double)(i + 1) / (double)count;
    return times;
}

/* A passing ck_assert costs a system call, so checks that run in loops use ck_abort_msg. */

void assert_ending(const char *label, const test_result *result, size_t system, psoda_ending ending)
{
    const psoda_outcome *outcome = &result->outcomes[system];
    char text[MESSAGE_SIZE];
    if (outcome->ending != ending)
        ck_abort_msg("%s, system %zu: ending %d after %u steps, wanted %d: %s", label, system,
                     outcome->ending, outcome->steps, ending,
                     psoda_outcome_message(outcome, text, sizeof text));
}

void assert_row(const char *label, const test_result *result, size_t system, size_t time,
                const double *wanted, test_margin margin)
{
    const double *y = test_row(result, system, time);
    for (size_t i = 0; i < result->n_states; i++) {
        const double allowed = margin.absolute + margin.relative * fabs(wanted[i]);
        if (!(fabs(y[i] - wanted[i]) <= allowed))
            ck_abort_msg("%s, system %zu, output %zu: y[%zu] is %.12g, wanted %.12g within %.2g",
                         label, system, time, i, y[i], wanted[i], allowed);
    }
}

void assert_stopped(const char *label, const test_result *result, size_t system, double t0,
                    const double *times)
{
    const psoda_outcome *outcome = &result->outcomes[system];
    if (outcome->ending == PSODA_SUCCESS)
        ck_abort_msg("%s, system %zu: reported success", label, system);
    const double direction = times[result->n_times - 1] < t0 ? -1 : 1;
    for (size_t time = 0; time < result->n_times; time++) {
        const double beyond = direction * (times[time] - outcome->t_reached);
        const double *y = test_row(result, system, time);
        for (size_t i = 0; i < result->n_states; i++)
            if (beyond < 0 ? !isfinite(y[i]) : beyond != 0 && !isnan(y[i]))
                ck_abort_msg("%s, system %zu: stopped at t = %.17g, with y[%zu] = %g at %.17g",
                             label, system, outcome->t_reached, i, y[i], times[time]);
    }
}

void assert_says(const test_result *result, size_t system, const char *words)
{
    char text[MESSAGE_SIZE];
    psoda_outcome_message(&result->outcomes[system], text, sizeof text);
    ck_assert_msg(strstr(text, words), "\"%s\" lacks \"%s\"", text, words);
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

bool test_same_system(const test_result *a, size_t in_a, const test_result *b, size_t in_b)
{
    _Static_assert(sizeof(psoda_outcome) == sizeof(double) + 6 * sizeof(unsigned), "no padding");
    return same_bytes(&a->outcomes[in_a], &b->outcomes[in_b], sizeof(psoda_outcome)) &&
           same_bytes(test_row(a, in_a, 0), test_row(b, in_b, 0),
                      a->n_times * a->n_states * sizeof(double));
}

void assert_same_results(const char *label, const test_result *a, const test_result *b)
{
    ck_assert_uint_eq(a->n_systems, b->n_systems);
    for (size_t i = 0; i < a->n_systems; i++)
        if (!test_same_system(a, i, b, i))
            ck_abort_msg("%s: system %zu differs (%u and %u steps, %u and %u rejections)", label, i,
                         a->outcomes[i].steps, b->outcomes[i].steps, a->outcomes[i].rejections,
                         b->outcomes[i].rejections);
}
