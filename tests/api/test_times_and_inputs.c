/* Where inputs come from, and how output times bear on the steps. */
#include <string.h>

#include "tests/support/models.h"
#include "tests/support/small.h"
#include "tests/support/source.h"

enum { SYSTEMS = 40, INPUTS = 4 };

static const psoda_options defaults = {0};

/* Each bit of _i moves one input from per_system to shared. */
START_TEST(shared_inputs_equal_repeated_rows)
{
    small_problem problems[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++) {
        const double offset = i / 64.0;
        problems[i] = (small_problem){PROTHERO_ROBINSON,
                                      .p = {_i & 2 ? -50 : -pow(10, 6 * offset)},
                                      .y0 = {_i & 1 ? 2 : offset, 7},
                                      .t0 = _i & 4 ? -0.5 : offset,
                                      .n_times = 3,
                                      .times = {1, 2, _i & 8 ? 3 : 3 + offset}};
    }
    const test_model model = small_model(PROTHERO_ROBINSON);
    const test_solver solver = test_open(&model);
    psoda_batch batch = small_batch(problems, SYSTEMS);
    const test_result wanted = test_solve(solver, batch, defaults);
    assert_exact("rows", problems, &wanted, (test_margin){1e-4, 1e-5});

    psoda_inputs *shared = &batch.shared, *rows = &batch.per_system;
    const double **to[INPUTS] = {&shared->y0, &shared->params, &shared->t0, &shared->times};
    const double **from[INPUTS] = {&rows->y0, &rows->params, &rows->t0, &rows->times};
    for (int input = 0; input < INPUTS; input++) {
        if (_i >> input & 1) {
            *to[input] = *from[input];
            *from[input] = NULL;
        }
    }
    const test_result result = test_solve(solver, batch, defaults);
    assert_same_results("shared", &result, &wanted);
}
END_TEST

START_TEST(start_time_defaults_to_zero)
{
    const small_problem problem = {PROTHERO_ROBINSON, .p = {-2}, .y0 = {1}, .n_times = 1,
                                   .times = {1}};
    const test_model model = small_model(problem.equation);
    psoda_batch batch = small_batch(&problem, 1);
    batch.per_system.t0 = NULL;
    const test_result result = test_solve(test_open(&model), batch, defaults);
    assert_exact("no t0", &problem, &result, (test_margin){1e-4, 0});
}
END_TEST

/* With one shared time, each system's own t0 sets its direction. */
START_TEST(systems_run_towards_a_shared_time_from_both_sides)
{
    small_problem problems[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        problems[i] = (small_problem){OSCILLATOR,           .p = {1},     .y0 = {1, 0},
                                      .t0 = (i - 20) / 4.0, .n_times = 1, .times = {1}};
    const test_model model = small_model(OSCILLATOR);
    psoda_batch batch = small_batch(problems, SYSTEMS);
    batch.shared.times = problems->times;
    batch.per_system.times = NULL;
    const test_result result = test_solve(test_open(&model), batch, defaults);
    assert_exact("both sides", problems, &result, (test_margin){0, 1e-4});
}
END_TEST

START_TEST(inputs_are_not_written)
{
    const test_model model = model_robertson();
    const psoda_batch batch = sweep_robertson(SYSTEMS);
    double y0[3 * SYSTEMS], params[3 * SYSTEMS];
    memcpy(y0, batch.per_system.y0, sizeof y0);
    memcpy(params, batch.per_system.params, sizeof params);
    test_solve(test_open(&model), batch, defaults);
    ck_assert_mem_eq(y0, batch.per_system.y0, sizeof y0);
    ck_assert_mem_eq(params, batch.per_system.params, sizeof params);
}
END_TEST

static test_result solve_with_outputs(const test_model *model, const small_problem *problem,
                                      size_t n_times)
{
    psoda_batch batch = small_batch(problem, 1);
    batch.n_times = n_times;
    batch.per_system.times = NULL;
    batch.shared.times = test_even_times(problem->t0, problem->times[0], n_times);
    const test_result result = test_solve(test_open(model), batch, defaults);
    assert_ending("many outputs", &result, 0, PSODA_SUCCESS);
    for (size_t time = 0; time < n_times; time++) {
        double wanted[SMALL_STATES];
        small_exact(problem, batch.shared.times[time], wanted);
        assert_row("many outputs", &result, 0, time, wanted, (test_margin){3e-5, 3e-5});
    }
    return result;
}

/* A graph shows that t is not used; of an opaque model, its author says so. */
START_TEST(outputs_of_an_autonomous_model_cost_no_steps)
{
    const small_problem problems[] = {
        {OSCILLATOR, .p = {1}, .y0 = {1, 0}, .n_times = 1, .times = {-8}},
        {FOLLOWER, .p = {1e5, 1}, .y0 = {1, 0}, .n_times = 1, .times = {8}}};
    test_model model = small_model(problems[_i].equation);
    model.options.autonomous = test_current()->opaque;
    const test_result one = solve_with_outputs(&model, &problems[_i], 1);
    const test_result many = solve_with_outputs(&model, &problems[_i], 20000);
    ck_assert_double_le(many.outcomes->steps, 1.25 * one.outcomes->steps + 10);
}
END_TEST

START_TEST(steps_follow_the_outputs_if_the_model_may_use_t)
{
    const unsigned n_times = 1000;
    const small_problem problem = {test_current()->opaque ? OSCILLATOR : PROTHERO_ROBINSON,
                                   .p = {-1}, .y0 = {1, 0}, .n_times = 1, .times = {4}};
    const test_model model = small_model(problem.equation);
    const test_result result = solve_with_outputs(&model, &problem, n_times);
    ck_assert_uint_ge(result.outcomes->steps, n_times - 1);
    ck_assert_uint_le(result.outcomes->steps, n_times + n_times / 4);
}
END_TEST

START_TEST(a_pulse_timed_by_a_state_is_not_stepped_over)
{
    enum { TIMES = 20 };
    const test_model model = {RHS("f[0] = 1; f[1] = y[0] > p[0] && y[0] < p[0] + 1.5;"),
                              NULL,
                              {.n_states = 2, .n_params = 1}};
    const double y0[2] = {0};
    double starts[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++)
        starts[i] = 1 + 0.43 * i;
    const psoda_batch batch = {.n_systems = SYSTEMS,
                               .n_times = TIMES,
                               .shared = {.y0 = y0, .times = test_even_times(0, TIMES, TIMES)},
                               .per_system = {.params = starts}};
    const test_result result = test_solve(test_open(&model), batch, defaults);
    for (size_t i = 0; i < SYSTEMS; i++)
        assert_row("pulse", &result, i, TIMES - 1, (double[]){TIMES, 1.5}, (test_margin){1e-3, 0});
}
END_TEST

/* Stiff or not, in either direction, over spans whose ends are not round numbers. */
static small_problem *fenced_problems(size_t count)
{
    small_problem *problems = test_allocate(count, sizeof *problems);
    for (size_t i = 0; i < count; i++) {
        const double sign = i % 2 ? -1 : 1, t0 = test_uniform(-10, 10);
        const double end = t0 + sign * test_log_uniform(1e-9, 10);
        problems[i] = (small_problem){
            FENCED, .p = {-sign * test_log_uniform(0.1, 1e6), fmin(t0, end), fmax(t0, end), NAN},
            .y0 = {i % 4 < 2 ? 2 : sin(t0)}, .t0 = t0};
        small_space_evenly(&problems[i], end, 2);
    }
    return problems;
}

/* Beyond its fences the model gives NaN, which would change at least the counts. */
START_TEST(model_is_not_called_outside_the_span)
{
    const size_t count = 500;
    small_problem *problems = fenced_problems(count);
    const psoda_options options = {.first_step = _i ? 100 : 0};
    const test_result fenced = small_solve(problems, count, options);
    assert_exact("fenced", problems, &fenced, (test_margin){1e-4, 1e-4});
    /* The fences stay, since a graph takes them for edges, which moves the model's times by ulps.
     */
    for (size_t i = 0; i < count; i++)
        problems[i].p[3] = 0;
    const test_result open = small_solve(problems, count, options);
    assert_same_results("fenced", &fenced, &open);
}
END_TEST

/* This also sees a call whose result is thrown away, and calls of the Jacobian. */
START_TEST(no_call_outside_the_span_aborts)
{
#define FENCE "if (t < p[1] || t > p[2]) __builtin_trap();\n"
    const test_model model = {
        .rhs = RHS(FENCE "f[0] = p[0]*(y[0] - sin(t)) + cos(t); f[1] = 0.0;\n"),
        .jacobian = JACOBIAN(FENCE "dfdy[0] = p[0]; dfdt[0] = -p[0]*cos(t) - sin(t);\n"),
        .options = {.n_states = SMALL_STATES, .n_params = SMALL_PARAMS + 1}};
    const size_t count = 500;
    const small_problem *problems = fenced_problems(count);
    const test_result result =
        test_solve(test_open(&model), small_batch(problems, count), defaults);
    assert_exact("trapping", problems, &result, (test_margin){1e-4, 1e-4});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("times_and_inputs");
    test_add_loop(suite, shared_inputs_equal_repeated_rows, LSODA_OPAQUE | AUTO_GRAPH,
                  1U << INPUTS);
    test_add(suite, start_time_defaults_to_zero, EACH_FORM);
    test_add(suite, systems_run_towards_a_shared_time_from_both_sides, EACH_FORM);
    test_add(suite, inputs_are_not_written, EACH_FORM);
    test_add_loop(suite, outputs_of_an_autonomous_model_cost_no_steps, EACH_FORM, 2);
    test_add(suite, steps_follow_the_outputs_if_the_model_may_use_t, EACH_FORM);
    test_add(suite, a_pulse_timed_by_a_state_is_not_stepped_over, EACH_FORM);
    test_add_loop(suite, model_is_not_called_outside_the_span, EACH_FORM, 2);
    if (!test_on_gpu())
        test_add(suite, no_call_outside_the_span_aborts, LSODA_OPAQUE | ONESTEP_SUPPLIED);
    return suite;
}
