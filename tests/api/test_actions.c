/* Roots that change a system: bounces, resets, relays and cascades. */
#include "tests/support/events.h"

enum { SYSTEMS = 128, MAX_EVENTS = 64 };

/* A body at y[0] with speed y[1], and a state y[2] that follows y[0] at the given rate. At root 0
 * the speed is multiplied by gain and the body is moved; at either root the speed gets a kick. */
typedef struct {
    double gravity, level, gain, move, kick, other_level, other_kick, rate, form;
} constants;
enum { HEIGHT, BOOLEAN, CLOCK, FOLLOWER };

static const test_model body = {
    .rhs = RHS("f[0] = y[1]; f[1] = -p[0]; f[2] = p[7]*(y[0] - y[2]);\n")
        ROOTS("g[0] = y[0] - p[1]; g[1] = y[0] - p[5];\n"
              "if (p[8] == 1) g[0] = y[0] > p[1] ? 1 : -1;\n"
              "if (p[8] == 2) g[0] = t - p[1];\n"
              "if (p[8] == 3) g[0] = y[2] - p[1];\n")
            ON_ROOT("if (fired[0]) { y[1] = p[2]*y[1] + p[4]; y[0] += p[3]; }\n"
                    "if (fired[1]) y[1] += p[6];\n"),
    .options = {.n_states = 3, .n_params = 9, .n_roots = 2}};

typedef struct {
    constants p[SYSTEMS];
    double y0[SYSTEMS][3], t0[SYSTEMS], times[SYSTEMS][2];
    psoda_batch batch;
    test_result result;
} sweep;

static void solve(sweep *s, psoda_options options, int direction, int other_direction)
{
    s->batch = (psoda_batch){
        .n_systems = SYSTEMS,
        .n_times = 2,
        .per_system = {
            .y0 = s->y0[0], .params = &s->p[0].gravity, .t0 = s->t0, .times = s->times[0]}};
    give_event_buffers(&s->batch, 3, MAX_EVENTS);
    const psoda_root_rule rules[] = {{.direction = direction}, {.direction = other_direction}};
    options.root_rules = rules;
    s->result = test_solve(test_open(&body), s->batch, options);
}

static double fall_time(const sweep *s, int i)
{
    return sqrt(2 * (s->y0[i][0] - s->p[i].level) / s->p[i].gravity);
}

static sweep *balls(void)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double height = test_log_uniform(0.1, 1e4);
        s->p[i] = (constants){test_log_uniform(1e-3, 1e3), .other_level = -1e300,
                              .level = i % 2 ? height * test_uniform(-3, 3) : 0};
        s->y0[i][0] = s->p[i].level + height;
        s->t0[i] = i % 3 ? 0 : fall_time(s, i) * test_log_uniform(1, 1e7);
    }
    return s;
}

START_TEST(ball_bounces_at_the_right_times)
{
    sweep *s = balls();
    double(*bounces)[11] = test_allocate(SYSTEMS, sizeof *bounces);
    for (int i = 0; i < SYSTEMS; i++) {
        const double restitution = i < 8 ? 1 : test_uniform(0.6, 1);
        s->p[i].gain = -restitution;
        s->p[i].form = i % 5 ? HEIGHT : BOOLEAN;
        bounces[i][0] = s->t0[i] + fall_time(s, i);
        for (int k = 1; k <= 10; k++)
            bounces[i][k] = bounces[i][k - 1] + 2 * fall_time(s, i) * pow(restitution, k);
        s->times[i][0] = s->times[i][1] = (bounces[i][9] + bounces[i][10]) / 2;
    }
    solve(s, (psoda_options){.rtol = 1e-9, .atol = 1e-12}, -_i, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("ball", &s->result, i, PSODA_SUCCESS);
        assert_root_times(&s->batch, i, 0, bounces[i], 10, 1e-4 * fall_time(s, i));
    }
}
END_TEST

START_TEST(ball_never_falls_through_the_floor)
{
    sweep *s = balls();
    for (int i = 0; i < SYSTEMS; i++) {
        const double restitution = i < 12   ? 0
                                   : i < 60 ? test_log_uniform(1e-14, 0.1)
                                            : test_uniform(0.1, 0.95);
        s->p[i].gain = -restitution;
        s->p[i].form = i % 5 ? HEIGHT : BOOLEAN;
        s->times[i][0] = s->t0[i] + fall_time(s, i) * (1 + restitution) / (1 - restitution);
        s->times[i][1] = s->times[i][0] + fall_time(s, i) * test_log_uniform(0.1, 1e3);
    }
    const double rtols[] = {1e-3, 1e-6, 1e-10};
    solve(s, (psoda_options){.rtol = rtols[_i / 2], .atol = 1e-3 * rtols[_i / 2]}, -(_i % 2), 0);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("ball", &s->result, i, PSODA_CHATTERING);
        if (_i >= 2)
            assert_close("rest", i, s->result.outcomes[i].t_reached, s->times[i][0],
                         0.05 * (s->times[i][0] - s->t0[i]));
        ck_assert_uint_lt(s->result.outcomes[i].steps, 10000);
    }
}
END_TEST

/* Its last bounces are an ulp or two of t apart. */
START_TEST(ball_comes_to_rest_at_a_huge_time)
{
    sweep *s = balls();
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].gain = -test_log_uniform(1e-6, 1e-4);
        s->t0[i] = fall_time(s, i) * test_log_uniform(1e6, 1e7);
        s->times[i][0] = s->times[i][1] = s->t0[i] + 10 * fall_time(s, i);
    }
    solve(s, (psoda_options){.rtol = 1e-3, .atol = 1e-6}, 0, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("ball", &s->result, i, PSODA_CHATTERING);
        ck_assert_uint_lt(s->batch.event_counts[i], 1000);
    }
}
END_TEST

/* y[0] climbs from 0 at speed 1, past level. */
static sweep *climbs(double gain)
{
    sweep *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double level = test_log_uniform(1e-3, 1e3);
        s->p[i] = (constants){.level = level, .gain = gain, .other_level = -1e300};
        s->y0[i][1] = 1;
        s->times[i][0] = level;
        s->times[i][1] = 10.5 * level;
    }
    return s;
}

START_TEST(root_that_slows_or_stops_a_climb_fires_once)
{
    sweep *s = climbs(0);
    for (int i = SYSTEMS / 4; i < SYSTEMS; i++) {
        s->p[i].gain = test_log_uniform(1e-6, 1e6) * (i % 3 ? 1 : -1);
        s->p[i].form = i % 2 ? HEIGHT : BOOLEAN;
    }
    solve(s, (psoda_options){0}, _i, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        const double level = s->p[i].level;
        assert_ending("climb", &s->result, i, PSODA_SUCCESS);
        assert_root_times(&s->batch, i, 0, &level, 1, 1e-9 * level);
        assert_close("end", i, *test_row(&s->result, i, 1), level * (1 + 9.5 * s->p[i].gain),
                     1e-6 * level * (1 + fabs(s->p[i].gain)));
    }
}
END_TEST

START_TEST(stiff_follower_fires_once)
{
    sweep *s = climbs(1);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].rate = test_log_uniform(1e3, 1e9) / s->p[i].level;
        s->p[i].gravity = test_uniform(-5, 0) / s->p[i].level;
        s->p[i].form = FOLLOWER;
    }
    solve(s, (psoda_options){0}, _i, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("follower", &s->result, i, PSODA_SUCCESS);
        assert_close("count", i, s->batch.event_counts[i], 1, 0);
    }
}
END_TEST

START_TEST(reset_makes_a_sawtooth)
{
    sweep *s = climbs(1);
    for (int i = 0; i < SYSTEMS; i++)
        s->p[i].move = -s->p[i].level;
    solve(s, (psoda_options){0}, 0, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        const double level = s->p[i].level;
        assert_root_times(&s->batch, i, 0, test_even_times(0, 10 * level, 10), 10, 1e-9 * level);
        assert_close("end", i, *test_row(&s->result, i, 1), level / 2, 1e-9 * level);
    }
}
END_TEST

START_TEST(output_at_a_timed_root_sees_its_change)
{
    sweep *s = climbs(2);
    for (int draw = 0; draw < _i; draw++)
        s = climbs(2);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].form = CLOCK;
        if (i % 2)
            s->times[i][1] = s->times[i][0];
    }
    solve(s, (psoda_options){0}, 0, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_close("speed", i, test_row(&s->result, i, 0)[1], 2, 0);
        assert_root_times(&s->batch, i, 0, s->times[i], 1, 1e-10 * s->times[i][0]);
    }
}
END_TEST

/* The action keeps the time, and the next root is a period after that. */
START_TEST(period_counted_from_the_last_root_does_not_drift)
{
    enum { TICKS = 400 };
    const test_model timer = {.rhs = RHS("f[0] = 0;\n") ROOTS("g[0] = t >= p[0] + 0.25 ? 1 : -1;\n")
                                  ON_ROOT("p[0] = t; y[0] += 1;\n"),
                              .options = {.n_states = 1, .n_params = 1, .n_roots = 1}};
    const double zero = 0;
    const psoda_batch batch = {
        .n_systems = 1,
        .n_times = TICKS,
        .shared = {.y0 = &zero, .params = &zero, .times = test_even_times(0, TICKS / 4.0, TICKS)}};
    const test_result result = test_solve(test_open(&timer), batch, (psoda_options){0});
    for (size_t k = 0; k < TICKS; k++)
        assert_close("ticks", 0, *test_row(&result, 0, k), (double)k + 1, 0);
}
END_TEST

START_TEST(jump_across_another_root_fires_it)
{
    sweep *s = climbs(1);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].move = s->p[i].level;
        s->p[i].other_level = 1.5 * s->p[i].level;
        s->p[i].other_kick = 1;
    }
    solve(s, (psoda_options){0}, 0, 0);
    for (int i = 0; i < SYSTEMS; i++) {
        const double level = s->p[i].level;
        assert_root_times(&s->batch, i, 1, &level, 1, 1e-9 * level);
        assert_close("end", i, *test_row(&s->result, i, 1), 21 * level, 1e-8 * level);
    }
}
END_TEST

/* Root 0 turns the climb into a fall, and root 1 turns it back. */
START_TEST(relay_needs_hysteresis)
{
    sweep *s = climbs(0);
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].kick = -test_log_uniform(0.1, 10);
        s->p[i].other_kick = 1 - s->p[i].kick;
        s->p[i].other_level = s->p[i].level * (i % 2 ? 1 : 0.9);
    }
    solve(s, (psoda_options){0}, 1, -1);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("relay", &s->result, i, i % 2 ? PSODA_CHATTERING : PSODA_SUCCESS);
        if (i % 2 == 0)
            assert_close("end", i, *test_row(&s->result, i, 1) / s->p[i].level, 0.95, 0.050001);
        ck_assert_uint_lt(s->result.outcomes[i].steps, 3000);
    }
}
END_TEST

/* The order of a batch changes which systems are neighbours, handed on or tried again. */
START_TEST(same_bits_in_any_order)
{
    sweep *s = balls();
    sweep *reversed = test_allocate(1, sizeof *s);
    for (int i = 0, j = SYSTEMS - 1; i < SYSTEMS; i++, j--) {
        s->p[i].gain = -test_uniform(0.3, 1);
        s->p[i].rate = test_log_uniform(1e-2, 1e7) / fall_time(s, i);
        for (int k = 0; k < 2; k++)
            reversed->times[j][k] = s->times[i][k] = s->t0[i] + 3 * (k + 1) * fall_time(s, i);
        reversed->p[j] = s->p[i];
        reversed->y0[j][0] = s->y0[i][0];
        reversed->t0[j] = s->t0[i];
    }
    solve(s, (psoda_options){0}, 0, 0);
    solve(reversed, (psoda_options){0}, 0, 0);
    for (int i = 0, j = SYSTEMS - 1; i < SYSTEMS; i++, j--) {
        ck_assert(test_same_system(&s->result, i, &reversed->result, j));
        ck_assert_mem_eq(events_of(&s->batch, i), events_of(&reversed->batch, j),
                         MAX_EVENTS * sizeof(psoda_event));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("actions");
    test_add_loop(suite, ball_bounces_at_the_right_times, EVENT_VARIANTS, 2);
    test_add_loop(suite, ball_never_falls_through_the_floor, EVENT_VARIANTS, 6);
    test_add(suite, ball_comes_to_rest_at_a_huge_time, EVENT_VARIANTS);
    test_add_loop(suite, root_that_slows_or_stops_a_climb_fires_once, EVENT_VARIANTS, 2);
    test_add_loop(suite, stiff_follower_fires_once, EVENT_VARIANTS, 2);
    test_add(suite, reset_makes_a_sawtooth, EVENT_VARIANTS);
    test_add_loop(suite, output_at_a_timed_root_sees_its_change, EVENT_VARIANTS, 4);
    test_add(suite, period_counted_from_the_last_root_does_not_drift, LSODA_GRAPH | ONESTEP_GRAPH);
    test_add(suite, jump_across_another_root_fires_it, EVENT_VARIANTS);
    test_add(suite, relay_needs_hysteresis, EVENT_VARIANTS);
    test_add(suite, same_bits_in_any_order, EVENT_VARIANTS | AUTO_GRAPH);
    return suite;
}
