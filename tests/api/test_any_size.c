/* Models that take their size at run time: from source on either device, and as function pointers.
 */
#include <string.h>

#include "tests/support/cells.h"

enum { CELLS = 70, LARGEST = 40, REFUSED = -7 };
#define PI 3.14159265358979323846

/* The heat equation, whose slowest mode is known for every n. A negative rate is an error. */
#define TEXT(...) #__VA_ARGS__
#define HEAT_RHS(WRAP)                                                                       \
    WRAP(int rhs(int n, double t, const double *y, const double *p, double *f, void *user) { \
        for (int i = 0; i < n; i++)                                                          \
            f[i] = p[0] * ((i > 0 ? y[i - 1] : 0) - 2 * y[i] + (i + 1 < n ? y[i + 1] : 0));  \
        return p[0] < 0 ? -1 : 0;                                                            \
    })
#define HEAT_JACOBIAN(WRAP)                                                             \
    WRAP(void jacobian(int n, double t, const double *y, const double *p, double *dfdy, \
                       double *dfdt, void *user) {                                      \
        for (int i = 0; i < n; i++) {                                                   \
            dfdy[i * n + i] = -2 * p[0];                                                \
            if (i > 0)                                                                  \
                dfdy[i * n + i - 1] = dfdy[(i - 1) * n + i] = p[0];                     \
        }                                                                               \
    })
#define CODE(...) static __VA_ARGS__
#pragma GCC diagnostic ignored "-Wunused-parameter"
HEAT_RHS(CODE)
HEAT_JACOBIAN(CODE) /* NOLINT(readability-non-const-parameter): the signature is given. */

static void release_model(void *model)
{
    psoda_model_free(model);
}

static psoda_model *heat_model(bool from_functions, int n_states)
{
    const bool supplied = test_current()->supplied;
    const psoda_model_options options = {
        .n_states = n_states, .n_params = 1, .any_size = true, .autonomous = true};
    const char *source = supplied ? HEAT_RHS(TEXT) HEAT_JACOBIAN(TEXT) : HEAT_RHS(TEXT);
    psoda_model *model = NULL;
    psoda_error error;
    const psoda_status status =
        from_functions
            ? psoda_model_from_functions(rhs, supplied ? jacobian : NULL, &options, &model, &error)
            : psoda_model_from_source(source, &options, &model, &error);
    ck_assert_msg(status == PSODA_OK, "%s", error.message);
    test_defer(release_model, model);
    return model;
}

static double heat_mode(int n, int i, double rate, double t)
{
    return exp(-2 * rate * (1 - cos(PI / (n + 1))) * t) * sin(PI * (i + 1) / (n + 1));
}

/* Component by component, with room for n_states in each cell. */
static psoda_cells heat_cells(int n_states)
{
    int *sizes = cells_allocate(CELLS, sizeof *sizes);
    double *rates = cells_allocate(CELLS, sizeof *rates);
    double *y = cells_allocate((size_t)n_states, CELLS * sizeof *y);
    for (int cell = 0; cell < CELLS; cell++) {
        sizes[cell] = 1 + cell % n_states;
        rates[cell] = 0.3 * sizes[cell] * sizes[cell];
        for (int i = 0; i < n_states; i++)
            y[i * CELLS + cell] = i < sizes[cell] ? heat_mode(sizes[cell], i, 0, 0) : REFUSED;
    }
    return (psoda_cells){CELLS,          y,
                         {1, CELLS},     rates,
                         .sizes = sizes, .outcomes = cells_allocate(CELLS, sizeof(psoda_outcome))};
}

/* With at most 32 states, a GPU keeps the model's vectors elsewhere. */
START_TEST(one_call_holds_cells_of_many_sizes)
{
    const int n_states = _i == 1 ? 9 : LARGEST;
    psoda_stepper *stepper =
        cells_open(heat_model(_i == 2, n_states),
                   (psoda_stepper_options){.max_cells = CELLS, .pauses = true}, (psoda_options){0});
    psoda_cells cells = heat_cells(n_states);
    cells.hints = cells_allocate(CELLS, sizeof(psoda_hint));
    cells_advance(stepper, &cells, 0, 0.5);
    cells.pause.records =
        cells_allocate(psoda_stepper_describe(stepper)->record_length, CELLS * sizeof(double));
    cells.pause.attempts = 4;
    while (cells_advance(stepper, &cells, 0.5, 1).paused > 0)
        cells.pause.resume = true;
    ck_assert(cells.pause.resume);
    for (int cell = 0; cell < CELLS; cell++) {
        const int n = cells.sizes[cell];
        ck_assert_int_eq(cells.outcomes[cell].ending, PSODA_SUCCESS);
        for (int i = 0; i < n_states; i++)
            ck_assert_double_eq_tol(cells.y[i * CELLS + cell],
                                    i < n ? heat_mode(n, i, cells.params[cell], 1) : REFUSED, 1e-5);
    }
}
END_TEST

START_TEST(a_wrong_size_or_a_fatal_status_fails_only_its_cell)
{
    psoda_stepper *stepper =
        cells_open(heat_model(_i == 1, LARGEST),
                   (psoda_stepper_options){.max_cells = CELLS, .pauses = true}, (psoda_options){0});
    psoda_cells cells = heat_cells(LARGEST);
    cells.n_cells = 4;
    cells.sizes = cells_copy((int[]){0, LARGEST + 1, 3, 4}, 4, sizeof(int));
    cells.params = cells_copy((double[]){1, 1, -1, 1}, 4, sizeof(double));
    const psoda_ending endings[] = {PSODA_BAD_CELL, PSODA_BAD_CELL, PSODA_MODEL_FAILED,
                                    PSODA_SUCCESS};
    ck_assert_uint_eq(cells_advance(stepper, &cells, 0, 1).failed, 3);
    for (int cell = 0; cell < 4; cell++)
        ck_assert_int_eq(cells.outcomes[cell].ending, endings[cell]);
}
END_TEST

START_TEST(a_batch_takes_the_models_size)
{
    enum { N = 12 };
    const double times[] = {0.5, 1};
    const double rate = 40;
    double y0[N];
    double wanted[N];
    for (int i = 0; i < N; i++)
        y0[i] = heat_mode(N, i, 0, 0);
    const test_solver solver = test_open_on(heat_model(_i == 1, N), (psoda_solver_options){0});
    const psoda_batch batch = {CELLS, 2, .shared = {.y0 = y0, .params = &rate, .times = times}};
    const test_result result = test_solve(solver, batch, (psoda_options){0});
    for (size_t k = 0; k < COUNT(times); k++) {
        for (int i = 0; i < N; i++)
            wanted[i] = heat_mode(N, i, rate, times[k]);
        assert_row("heat", &result, CELLS - 1, k, wanted, (test_margin){0, 1e-5});
    }
}
END_TEST

typedef struct {
    double rate;
    int refusals;
} guarded_decay;

static int refuse_negative(int n, double t, const double *y, const double *p, double *f, void *user)
{
    guarded_decay *decay = user;
    decay->refusals += y[0] < 0;
    f[0] = -decay->rate * y[0];
    return y[0] < 0;
}

START_TEST(a_function_gets_its_data_and_can_ask_for_a_shorter_step)
{
    guarded_decay decay = {3, 0};
    psoda_model *model = NULL;
    const psoda_model_options options = {.n_states = 1, .user_data = &decay};
    ck_assert_int_eq(psoda_model_from_functions(refuse_negative, NULL, &options, &model, NULL),
                     PSODA_OK);
    test_defer(release_model, model);
    const psoda_batch batch = {1, 1, .shared = {.y0 = &(double){1}, .times = &(double){1}}};
    const test_result result = test_solve(test_open_on(model, (psoda_solver_options){0}), batch,
                                          (psoda_options){.first_step = 1});
    ck_assert_int_gt(decay.refusals, 0);
    assert_row("decay", &result, 0, 0, &(double){exp(-3)}, (test_margin){1e-4, 0});

    psoda_solver *solver = NULL;
    psoda_error error;
    ck_assert_int_eq(psoda_solver_create(model,
                                         &(psoda_solver_options){.device = PSODA_DEVICE_CUDA},
                                         &solver, &error),
                     PSODA_NO_DEVICE);
    ck_assert_ptr_nonnull(strstr(error.message, "only on the CPU"));
}
END_TEST

Suite *test_suite(void)
{
    const unsigned variants = LSODA_OPAQUE | LSODA_SUPPLIED | ONESTEP_SUPPLIED;
    Suite *suite = test_create_suite("any size");
    /* The last of each loop is the function pointers. */
    const size_t on_cpu = !test_on_gpu();
    test_add_loop(suite, one_call_holds_cells_of_many_sizes, variants, 2 + on_cpu);
    test_add_loop(suite, a_wrong_size_or_a_fatal_status_fails_only_its_cell, variants, 1 + on_cpu);
    test_add_loop(suite, a_batch_takes_the_models_size, variants, 1 + on_cpu);
    if (on_cpu)
        test_add(suite, a_function_gets_its_data_and_can_ask_for_a_shorter_step, AUTO_OPAQUE);
    return suite;
}
