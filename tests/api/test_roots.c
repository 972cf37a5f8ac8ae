/* Roots that are recorded or stop a system. The first system of a batch is a case that has caught
 * another solver out, and the rest are seeded variations of it. */
#include "tests/support/events.h"

enum { SYSTEMS = 96, MAX_EVENTS = 256 };

/* y'' = -rate^2 y - push - drag y' - relay (2 sign y + sign y'), and g by form. */
typedef struct {
    double rate, push, drag, relay, level, other_level, form;
} constants;
enum { LEVELS, BOOLEAN, FAST, PAIR, AXES, UNDEFINED, SPIKE, CLOSE_PASS };

static const test_model watched = {
    .rhs = RHS("double relay = 2*((y[0] > 0) - (y[0] < 0)) + (y[1] > 0) - (y[1] < 0);\n"
               "f[0] = y[1]; f[1] = -p[0]*p[0]*y[0] - p[1] - p[2]*y[1] - p[3]*relay;\n")
        ROOTS("g[0] = y[0] - p[4]; g[1] = -3*(y[0] - p[5]);\n"
              "if (p[6] == 1) g[0] = y[0] > p[4] ? 1 : -1;\n"
              "if (p[6] == 2) g[0] = sin(p[4]*t);\n"
              "if (p[6] == 3) { g[0] = (y[0] - p[4])*(y[0] - p[5]); g[1] = 1; }\n"
              "if (p[6] == 4) g[1] = y[1];\n"
              "if (p[6] == 5) g[0] = sqrt(p[4] - y[0]) + 1;\n"
              "if (p[6] == 6) g[0] = exp(-100*(t - p[4])*(t - p[4])) - 0.5;\n"
              "if (p[6] == 7) { g[0] = p[5]/hypot(y[0] - p[4], 0.6*p[5]) - 1; g[1] = 1; }\n"),
    .options = {.n_states = 2, .n_params = 7, .n_roots = 2}};

typedef struct {
    constants p[SYSTEMS];
    double y0[SYSTEMS][2], t0[SYSTEMS], end[SYSTEMS];
    psoda_batch batch;
    test_result result;
} sweep;

static const psoda_options tight = {.rtol = 1e-8, .atol = 1e-10};

static void solve(sweep *s, psoda_options options)
{
    s->batch = (psoda_batch){
        .n_systems = SYSTEMS,
        .n_times = 1,
        .per_system = {.y0 = s->y0[0], .params = &s->p[0].rate, .t0 = s->t0, .times = s->end}};
    give_event_buffers(&s->batch, 2, MAX_EVENTS);
    s->result = test_solve(test_open(&watched), s->batch, options);
}

/* y = sin(rate |t - t0|) over this phase, at any scale of time, either way, from any t0. */
static sweep *sine_waves(double phase)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double rate = i == 0 ? 1 : test_log_uniform(1e-9, 1e18);
        const double way = i % 2 ? -1 : 1;
        s->p[i] = (constants){.rate = rate, .other_level = 2};
        s->y0[i][1] = way * rate;
        s->t0[i] = i % 3 ? test_log_uniform(1, 1e8) / rate : 0;
        s->end[i] = s->t0[i] + way * phase / rate;
    }
    return s;
}

static void assert_phases(const sweep *s, int i, int root, const double *phases, size_t count,
                          double allowed)
{
    double times[MAX_EVENTS];
    for (size_t k = 0; k < count; k++)
        times[k] = s->t0[i] + phases[k] / s->y0[i][1];
    assert_ending("waves", &s->result, i, PSODA_SUCCESS);
    assert_root_times(&s->batch, i, root, times, count, allowed / s->p[i].rate);
}

START_TEST(zero_at_the_start_is_no_root_and_twins_are_both_listed)
{
    sweep *s = sine_waves(7);
    for (int i = 0; i < SYSTEMS; i++)
        s->p[i].other_level = 0;
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        for (int root = 0; root < 2; root++)
            assert_phases(s, i, root, (double[]){M_PI, 2 * M_PI}, 2, 1e-5);
        const psoda_event *events = events_of(&s->batch, i);
        ck_assert(events[0].t == events[1].t && events[0].direction == -1 &&
                  events[1].direction == 1 && isnan(events[4].t));
    }
}
END_TEST

START_TEST(grazing_peak_is_found_and_a_near_miss_is_not)
{
    sweep *s = sine_waves(15);
    for (int i = 0; i < SYSTEMS; i++) {
        const double gap = i == 0 ? 1e-4 : test_log_uniform(1e-5, 1e-1);
        s->p[i].level = 1 - gap;
        s->p[i].other_level = 1 + gap;
    }
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const double up = asin(s->p[i].level);
        const double phases[] = {
            up, M_PI - up, 2 * M_PI + up, 3 * M_PI - up, 4 * M_PI + up, 5 * M_PI - up};
        assert_phases(s, i, 0, phases, COUNT(phases), 5e-4);
        assert_phases(s, i, 1, NULL, 0, 0);
    }
}
END_TEST

START_TEST(root_function_may_be_a_truth_value)
{
    sweep *s = sine_waves(6);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_uniform(0.01, 0.95);
        s->p[i].form = BOOLEAN;
    }
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const double up = asin(s->p[i].level);
        assert_phases(s, i, 0, (double[]){up, M_PI - up}, 2, 1e-5);
    }
}
END_TEST

START_TEST(up_and_down_within_one_step)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double speed = i == 0 ? 20 : test_log_uniform(1, 1e5);
        const double peak = speed * speed / (2 * 9.81);
        const double level = i == 0 ? 20 : peak * (1 - test_log_uniform(1e-4, 0.9));
        s->p[i] = (constants){.push = 9.81, .level = level, .other_level = 2 * peak};
        s->y0[i][1] = speed;
        s->end[i] = i == 0 ? 10 : speed * test_log_uniform(1, 1e4);
    }
    solve(s, (psoda_options){0});
    for (int i = 0; i < SYSTEMS; i++) {
        const double top = s->y0[i][1] / 9.81;
        const double half = sqrt(top * top - 2 * s->p[i].level / 9.81);
        assert_root_times(&s->batch, i, 0, (double[]){top - half, top + half}, 2,
                          i == 0 ? 1e-4 : 2e-6 * top * top / half);
    }
}
END_TEST

/* y = t, so that nothing but g can shorten the steps. */
static sweep *steady_climbs(double end)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].other_level = -1;
        s->y0[i][1] = 1;
        s->end[i] = end;
    }
    return s;
}

START_TEST(fast_root_function_on_a_slow_solution)
{
    sweep *s = steady_climbs(10);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_log_uniform(1, 75);
        s->p[i].form = FAST;
    }
    solve(s, (psoda_options){0});
    for (int i = 0; i < SYSTEMS; i++) {
        double times[MAX_EVENTS];
        const size_t count = (size_t)(10 * s->p[i].level / M_PI);
        for (size_t k = 0; k < count; k++)
            times[k] = (double)(k + 1) * M_PI / s->p[i].level;
        assert_root_times(&s->batch, i, 0, times, count, 1e-9);
    }
}
END_TEST

START_TEST(spike_that_the_outputs_resolve)
{
    enum { OUTPUTS = 600 };
    sweep *s = steady_climbs(100);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_uniform(1, 98);
        s->p[i].form = SPIKE;
    }
    psoda_batch batch = {.n_systems = SYSTEMS,
                         .n_times = OUTPUTS,
                         .shared = {.times = test_even_times(0, 100, OUTPUTS)},
                         .per_system = {.y0 = s->y0[0], .params = &s->p[0].rate}};
    give_event_buffers(&batch, 2, 4);
    test_solve(test_open(&watched), batch, tight);
    const double half = sqrt(M_LN2) / 10;
    for (int i = 0; i < SYSTEMS; i++)
        assert_root_times(&batch, i, 0, (double[]){s->p[i].level - half, s->p[i].level + half}, 2,
                          1e-8);
}
END_TEST

/* g is nearly flat for all but a sliver of one long step. */
START_TEST(close_pass_shows_in_one_over_the_distance)
{
    sweep *s = steady_climbs(100);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_uniform(1, 98);
        s->p[i].other_level = test_log_uniform(1e-3, 1);
        s->p[i].form = CLOSE_PASS;
    }
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const double middle = s->p[i].level, half = 0.8 * s->p[i].other_level;
        assert_root_times(&s->batch, i, 0, (double[]){middle - half, middle + half}, 2, 1e-8);
    }
}
END_TEST

/* The first family runs out of steps on the longest runs, and auto starts them again. */
START_TEST(second_attempt_starts_its_events_afresh)
{
    sweep *s = sine_waves(100);
    for (int i = 0; i < SYSTEMS; i++)
        s->end[i] = s->t0[i] + (i + 0.5) * M_PI / s->y0[i][1];
    solve(s, (psoda_options){.max_steps = 300});
    int retried = 0;
    for (int i = 0; i < SYSTEMS; i++) {
        const psoda_outcome *outcome = &s->result.outcomes[i];
        const double half_turns = (outcome->t_reached - s->t0[i]) * s->y0[i][1] / M_PI;
        const unsigned count = s->batch.event_counts[i];
        assert_close("count", i, count + 0.5, half_turns, 0.501);
        ck_assert(isnan(events_of(&s->batch, i)[count].t));
        retried += outcome->retried;
    }
    ck_assert_int_gt(retried, 0);
}
END_TEST

START_TEST(nearly_double_root_is_two)
{
    sweep *s = steady_climbs(100);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_log_uniform(1e-3, 90);
        s->p[i].other_level = s->p[i].level * (1 + test_log_uniform(1e-7, 0.1));
        s->p[i].form = PAIR;
    }
    solve(s, (psoda_options){0});
    for (int i = 0; i < SYSTEMS; i++)
        assert_root_times(&s->batch, i, 0, (double[]){s->p[i].level, s->p[i].other_level}, 2, 1e-9);
}
END_TEST

START_TEST(decay_over_attoseconds_or_aeons)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double life = i == 0 ? 2e-18 : test_log_uniform(1e-30, 1e2);
        s->p[i] = (constants){.drag = 1 / life, .level = 0.5, .other_level = 2};
        s->y0[i][0] = 1;
        s->y0[i][1] = -1 / life;
        s->end[i] = life * (i == 0 ? 5 : test_log_uniform(1, 1e9));
    }
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const double half_life = M_LN2 / s->p[i].drag;
        assert_root_times(&s->batch, i, 0, &half_life, 1, 1e-5 * half_life);
    }
}
END_TEST

START_TEST(relay_that_switches_ever_faster_ends_or_rests)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i] = (constants){.relay = 1, .form = AXES};
        s->y0[i][0] = i == 0 ? 1 : test_log_uniform(0.01, 100);
        s->end[i] = i % 8 ? 0 : 10 * sqrt(s->y0[i][0]);
    }
    solve(s, tight);
    for (int i = 0; i < SYSTEMS; i += 8) {
        const psoda_outcome *outcome = &s->result.outcomes[i];
        if (outcome->ending == PSODA_SUCCESS)
            assert_row("at rest", &s->result, i, 0, (double[]){0, 0}, (test_margin){0, 1e-6});
        else
            assert_close("limit", i, outcome->t_reached / sqrt(s->y0[i][0]), 4.461420287, 0.01);
        ck_assert_uint_lt(outcome->steps, 100000);
    }
}
END_TEST

START_TEST(rules_choose_directions_and_stop)
{
    sweep *s = sine_waves(20);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = -0.5;
        s->p[i].other_level = 0.5;
    }
    psoda_options options = tight;
    options.root_rules =
        (psoda_root_rule[]){{PSODA_ROOT_STOP, .direction = 1}, {PSODA_ROOT_RECORD, .direction = 1}};
    solve(s, options);
    for (int i = 0; i < SYSTEMS; i++) {
        const psoda_event *events = events_of(&s->batch, i);
        assert_ending("stop", &s->result, i, PSODA_STOPPED_AT_ROOT);
        ck_assert(s->batch.event_counts[i] == 2 && isnan(*test_row(&s->result, i, 0)) &&
                  s->result.outcomes[i].t_reached == events[1].t);
        assert_close("fall", i, (events[0].t - s->t0[i]) * s->y0[i][1], 5 * M_PI / 6, 1e-5);
        assert_close("rise", i, (events[1].t - s->t0[i]) * s->y0[i][1], 11 * M_PI / 6, 1e-5);
        assert_close("state", i, s->batch.event_y[((size_t)i * MAX_EVENTS + 1) * 2], -0.5, 1e-9);
    }
}
END_TEST

START_TEST(undefined_root_function_is_no_success)
{
    sweep *s = steady_climbs(10);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].level = test_uniform(-1, 9);
        s->p[i].form = UNDEFINED;
    }
    solve(s, (psoda_options){0});
    for (int i = 0; i < SYSTEMS; i++)
        assert_ending("undefined", &s->result, i, PSODA_NOT_FINITE);
}
END_TEST

START_TEST(full_buffer_is_reported_and_changes_nothing_else)
{
    sweep *s = sine_waves(20);
    solve(s, tight);
    psoda_batch cramped = s->batch;
    give_event_buffers(&cramped, 2, 2);
    const test_solver solver = test_open(&watched);
    const test_result result = test_solve(solver, cramped, tight);
    assert_same_results("cramped", &result, &s->result);
    ck_assert_uint_eq(psoda_solver_report(solver.solver)->full_event_buffers, SYSTEMS);
    for (int i = 0; i < SYSTEMS; i++)
        ck_assert(cramped.event_counts[i] == 6 &&
                  events_of(&cramped, i)[1].t == events_of(&s->batch, i)[1].t);
}
END_TEST

/* The three examples of ODEPACK's LSODAR, against their true roots. */
static const struct {
    test_model model;
    double y0[3], t0, end, rtol, atols[3];
    size_t counts[2];
    double times[2][2], allowed[2];
} lsodar[] = {
    {{RHS("f[0] = -0.04*y[0] + 1e4*y[1]*y[2]; f[2] = 3e7*y[1]*y[1]; f[1] = -f[0] - f[2];\n")
          ROOTS("g[0] = y[0] - 1e-4; g[1] = y[2] - 1e-2;\n"),
      .options = {.n_states = 3, .n_roots = 2}},
     {1},
     0,
     4e10,
     1e-4,
     {1e-6, 1e-10, 1e-6},
     {1, 1},
     {{2.07954969e7}, {0.264019078}},
     {3e5, 1e-4}},
    {{RHS("f[0] = ((2*log(y[0]) + 8)/t - 5)*y[0];\n")
          ROOTS("g[0] = ((2*log(y[0]) + 8)/t - 5)*y[0]; g[1] = log(y[0]) - 2.2491;\n"),
      .options = {.n_states = 1, .n_roots = 2}},
     {1},
     1,
     6,
     1e-6,
     {1e-6},
     {1, 2},
     {{2.5}, {2.47, 2.53}},
     {1e-3, 1e-3}},
    {{RHS("f[0] = y[1]; f[1] = 100*(1 - y[0]*y[0])*y[1] - y[0];\n") ROOTS("g[0] = y[0];\n"),
      .options = {.n_states = 2, .n_roots = 1}},
     {2},
     0,
     200,
     1e-6,
     {1e-6, 1e-4},
     {2, 0},
     {{81.1723779, 162.5909134}},
     {0.1}}};

START_TEST(lsodar_examples)
{
    psoda_batch batch = {
        .n_systems = 1,
        .n_times = 1,
        .shared = {.y0 = lsodar[_i].y0, .t0 = &lsodar[_i].t0, .times = &lsodar[_i].end}};
    give_event_buffers(&batch, 3, 8);
    const test_result result =
        test_solve(test_open(&lsodar[_i].model), batch,
                   (psoda_options){.rtol = lsodar[_i].rtol, .atols = lsodar[_i].atols});
    assert_ending("LSODAR", &result, 0, PSODA_SUCCESS);
    for (int root = 0; root < 2; root++)
        assert_root_times(&batch, 0, root, lsodar[_i].times[root], lsodar[_i].counts[root],
                          lsodar[_i].allowed[root]);
    ck_assert_uint_lt(result.outcomes[0].steps, 700);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("roots");
    test_add(suite, zero_at_the_start_is_no_root_and_twins_are_both_listed, EVENT_VARIANTS);
    test_add(suite, grazing_peak_is_found_and_a_near_miss_is_not, EVENT_VARIANTS);
    test_add(suite, root_function_may_be_a_truth_value, EVENT_VARIANTS);
    test_add(suite, up_and_down_within_one_step, EVENT_VARIANTS);
    test_add(suite, fast_root_function_on_a_slow_solution, EVENT_VARIANTS);
    test_add(suite, spike_that_the_outputs_resolve, EVENT_VARIANTS);
    test_add(suite, close_pass_shows_in_one_over_the_distance, EVENT_VARIANTS);
    test_add(suite, second_attempt_starts_its_events_afresh, AUTO_GRAPH | AUTO_OPAQUE);
    test_add(suite, nearly_double_root_is_two, EVENT_VARIANTS);
    test_add(suite, decay_over_attoseconds_or_aeons, EVENT_VARIANTS);
    test_add(suite, relay_that_switches_ever_faster_ends_or_rests, EVENT_VARIANTS | AUTO_GRAPH);
    test_add(suite, rules_choose_directions_and_stop, EVENT_VARIANTS);
    test_add(suite, undefined_root_function_is_no_success, EVENT_VARIANTS);
    test_add(suite, full_buffer_is_reported_and_changes_nothing_else, EVENT_VARIANTS);
    test_add_loop(suite, lsodar_examples, LSODA_OPAQUE | ONESTEP_GRAPH, COUNT(lsodar));
    return suite;
}
