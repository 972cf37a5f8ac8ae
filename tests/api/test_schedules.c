/* Doses, tables, summaries and columns, against the closed form of a one-compartment model. */
#include <string.h>

#include "tests/support/events.h"

enum { SYSTEMS = 64, LINES = 8, TIMES = 6, STATES = 2, AMOUNT = 0, WAVE = STATES + 1 };

typedef struct {
    double clearance, supply, rate, frequency;
} constants;
enum { SUPPLY = 1 };

/* y[1] follows y[0], and makes the system as stiff as its rate. */
static const test_model compartment = {
    .rhs = RHS("f[0] = p[1] - p[0]*y[0]; f[1] = p[2]*(y[0] - y[1]);\n")
        OBSERVE("values[0] = y[0]/4; values[1] = sin(p[3]*t);\n"),
    .options = {.n_states = STATES, .n_params = 4, .n_observables = 2}};

static const int quantities[] = {AMOUNT, STATES, WAVE};
static const psoda_options tight = {.rtol = 1e-8, .atol = 1e-10};

typedef struct {
    constants p[SYSTEMS];
    double t0[SYSTEMS], times[SYSTEMS][TIMES], final_y[SYSTEMS][STATES];
    psoda_change lines[SYSTEMS][LINES];
    psoda_summary summaries[SYSTEMS][COUNT(quantities)];
    psoda_batch batch;
} study;

/* Each system runs for 10 time constants. */
static study *create_study(void)
{
    static const double empty[STATES] = {0};
    study *s = test_allocate(1, sizeof *s);
    for (int i = 0; i < SYSTEMS; i++) {
        const double k = test_log_uniform(1e-6, 1e6);
        s->p[i] = (constants){k, 0, k * test_log_uniform(1e-2, 1e7), 0};
        for (int time = 0; time < TIMES; time++)
            s->times[i][time] = 10.0 * (time + 1) / TIMES / k;
    }
    s->batch = (psoda_batch){.n_systems = SYSTEMS,
                             .n_times = TIMES,
                             .shared = {.y0 = empty},
                             .per_system = {.params = &s->p[0].clearance,
                                            .t0 = s->t0,
                                            .times = s->times[0],
                                            .schedule = s->lines[0],
                                            .n_changes = LINES},
                             .columns = quantities,
                             .n_columns = COUNT(quantities),
                             .summarised = quantities,
                             .n_summarised = COUNT(quantities),
                             .summaries = s->summaries[0],
                             .final_y = s->final_y[0]};
    return s;
}

/* The amount at t by superposition, and all that has been given by then. */
static double amount_at(const study *s, int i, double t, double *given)
{
    const double k = s->p[i].clearance;
    double amount = 0;
    *given = 0;
    for (const psoda_change *line = s->lines[i]; line < s->lines[i] + LINES; line++) {
        const long long count = line->period == 0 ? 1 : line->count ? line->count : 1000;
        for (long long n = 0; line->kind != PSODA_NOTHING && n < count; n++) {
            const double since = t - fma((double)n, line->period, line->t);
            if (since < -1e-13 / k)
                break;
            const double on = fmax(fmin(since, line->duration), 0);
            *given += line->value * (line->kind == PSODA_BOLUS ? 1 : on);
            amount += line->value * exp(-k * (since - on)) *
                      (line->kind == PSODA_BOLUS ? 1 : -expm1(-k * on) / k);
        }
    }
    return amount;
}

static void assert_doses(const study *s, psoda_options options, double allowed)
{
    const test_result result = test_solve(test_open(&compartment), s->batch, options);
    for (int i = 0; i < SYSTEMS; i++) {
        double given = 0;
        double amount = 0;
        assert_ending("doses", &result, i, PSODA_SUCCESS);
        for (int time = 0; time < TIMES; time++) {
            amount = amount_at(s, i, s->times[i][time], &given);
            assert_row("doses", &result, i, time, (double[]){amount, amount / 4, 0},
                       (test_margin){allowed, allowed});
        }
        const psoda_summary *summary = s->summaries[i];
        assert_close("final", i, s->final_y[i][0], amount, allowed * (1 + amount));
        assert_close("AUC", i, summary->integral * s->p[i].clearance, given - amount,
                     allowed * (1 + given));
        ck_assert(summary->max >= s->final_y[i][0] && summary[1].max == summary->max / 4);
    }
}

static psoda_change random_dose(double t, double unit)
{
    psoda_change line = {t, PSODA_BOLUS, AMOUNT, .value = test_log_uniform(0.1, 100)};
    if (test_uniform(0, 1) < 0.5) {
        line.kind = PSODA_INFUSION;
        line.duration = unit * test_log_uniform(1e-18, 1e2);
        line.value /= line.duration;
    }
    if (test_uniform(0, 1) < 0.4) {
        line.period = unit * test_log_uniform(0.3, 5);
        line.count = (long long)test_uniform(0, 5);
    }
    return line;
}

/* Their ends are so close that they count as one time. */
START_TEST(infusions_a_few_ulps_long_give_their_whole_dose)
{
    study *s = create_study();
    for (int i = 0; i < SYSTEMS; i++) {
        const double t = 1 / s->p[i].clearance;
        for (int line = 0; line < LINES; line++) {
            const double duration = t * test_uniform(1e-16, 1e-14);
            s->lines[i][line] = (psoda_change){t, PSODA_INFUSION, AMOUNT, .value = 1 / duration,
                                               .duration = duration};
        }
    }
    assert_doses(s, tight, 5e-6);
}
END_TEST

START_TEST(ragged_doses_and_infusions)
{
    study *s = create_study();
    for (int i = 0; i < SYSTEMS; i++) {
        const double unit = 1 / s->p[i].clearance;
        s->t0[i] = _i ? unit * test_log_uniform(1, 1e8) : 0;
        for (int time = 0; time < TIMES; time++)
            s->times[i][time] += s->t0[i];
        double t = s->t0[i];
        for (int line = 0; line < i % (LINES + 1); line++) {
            s->lines[i][line] = random_dose(t, unit);
            t += line % 3 == 2 ? 0 : unit * test_uniform(0, 3);
        }
    }
    assert_doses(s, tight, 5e-6);
}
END_TEST

/* The last is at the horizon, and each is an output's time but for rounding. */
START_TEST(output_at_a_dose_sees_it)
{
    study *s = create_study();
    for (int i = 0; i < SYSTEMS; i++)
        s->lines[i][i % LINES] =
            (psoda_change){0, PSODA_BOLUS, AMOUNT, 1, .period = s->times[i][0]};
    assert_doses(s, (psoda_options){0}, 1e-4);
    for (int i = 0; i < SYSTEMS; i++)
        assert_close("peak", i, s->summaries[i][0].max, 1 / -expm1(-10.0 / TIMES), 1e-4);
}
END_TEST

START_TEST(endless_infusion_comes_to_a_steady_state)
{
    study *s = create_study();
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i] = (constants){test_uniform(0.5, 2), .rate = test_log_uniform(1, 1e7)};
        s->lines[i][0] = (psoda_change){1000, PSODA_INFUSION, AMOUNT, 3, .duration = INFINITY};
        for (int time = 0; time < TIMES; time++)
            s->times[i][time] = time == 0 ? 1 : 1e9 * time;
    }
    const test_result result =
        test_solve(test_open(&compartment), s->batch, (psoda_options){.steady_time = 10});
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("steady", &result, i, PSODA_STEADY);
        assert_close("level", i, s->final_y[i][1], 3 / s->p[i].clearance, 1e-4);
        ck_assert(result.outcomes[i].t_reached < 1e6 && isnan(*test_row(&result, i, 1)));
    }
}
END_TEST

/* A shared table of sin t for the supply. Its first points are before t0. */
START_TEST(tables_force_the_model)
{
    enum { POINTS = 130 };
    const double spacing = 0.1;
    const double way = _i / 2 ? -1 : 1;
    const bool linear = _i % 2;
    psoda_change *table = test_allocate(POINTS, sizeof *table);
    for (int k = 0; k < POINTS; k++)
        table[k] =
            (psoda_change){way * (k - 10) * spacing, linear ? PSODA_LINEAR_PARAM : PSODA_SET_PARAM,
                           SUPPLY, .value = sin((k - 10) * spacing)};
    study *s = create_study();
    s->batch.shared.schedule = table;
    s->batch.shared.n_changes = POINTS;
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i] = (constants){.clearance = way * test_log_uniform(0.1, 1e6)};
        memcpy(s->times[i], test_even_times(0, way * 10, TIMES), sizeof s->times[i]);
    }
    const test_result result = test_solve(test_open(&compartment), s->batch, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const double k = s->p[i].clearance;
        double y = 0;
        for (const psoda_change *from = table + 10; from < table + 110; from++) {
            const double slope = linear ? (from[1].value - from->value) / (way * spacing) : 0;
            const double level = from->value / k - slope / (k * k);
            y = level + slope * way * spacing / k + (y - level) * exp(-k * way * spacing);
        }
        assert_ending("table", &result, i, PSODA_SUCCESS);
        assert_close("table", i, s->final_y[i][0], y, 1e-8 + 1e-6 / fabs(k));
    }
}
END_TEST

/* A bolus peaks in its follower; the wave is far faster than any state. */
START_TEST(summaries_match_closed_forms)
{
    study *s = create_study();
    for (int i = 0; i < SYSTEMS; i++) {
        s->p[i].rate = s->p[i].clearance * test_log_uniform(2, 1e3);
        s->p[i].frequency = s->p[i].clearance * test_log_uniform(1, 100);
        s->lines[i][0] = (psoda_change){0, PSODA_SET_STATE, AMOUNT, .value = 1};
    }
    s->batch.summarised = (int[]){AMOUNT, 1, WAVE};
    test_solve(test_open(&compartment), s->batch, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        const constants p = s->p[i];
        const psoda_summary *got = s->summaries[i];
        const double end = s->times[i][TIMES - 1];
        const double peak = log(p.rate / p.clearance) / (p.rate - p.clearance);
        ck_assert(got[0].max == 1 && got[0].t_max == 0);
        assert_close("time of the minimum", i, got[0].t_min, end, 1e-9 * end);
        assert_close("peak", i, got[1].max, exp(-p.clearance * peak), 1e-6);
        assert_close("time of the peak", i, got[1].t_max, peak, 1e-3 * peak);
        assert_close("wave", i, got[2].integral, (1 - cos(p.frequency * end)) / p.frequency,
                     1e-8 * end);
        assert_close("range", i, got[2].max - got[2].min, 2, 1e-7);
        assert_close("crest", i, sin(p.frequency * got[2].t_max), 1, 1e-7);
    }
}
END_TEST

START_TEST(systems_have_their_own_numbers_of_outputs)
{
    study *s = create_study();
    unsigned counts[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++) {
        counts[i] = 1 + i % TIMES;
        s->p[i].supply = s->p[i].clearance;
        for (unsigned time = counts[i]; time < TIMES; time++)
            s->times[i][time] = NAN;
    }
    s->batch.time_counts = counts;
    const test_result result = test_solve(test_open(&compartment), s->batch, tight);
    for (int i = 0; i < SYSTEMS; i++) {
        assert_ending("ragged", &result, i, PSODA_SUCCESS);
        assert_close("last", i, *test_row(&result, i, counts[i] - 1),
                     -expm1(-10.0 * counts[i] / TIMES), 1e-6);
        ck_assert(counts[i] == TIMES || isnan(*test_row(&result, i, counts[i])));
    }
}
END_TEST

static const struct {
    psoda_change line;
    const char *words;
} bad_lines[] = {{{2, .kind = 99}, "kind"},
                 {{NAN, .kind = PSODA_BREAKPOINT}, "finite"},
                 {{2, PSODA_BOLUS, .value = INFINITY}, "finite"},
                 {{0.5, .kind = PSODA_BREAKPOINT}, "order"},
                 {{2, PSODA_BOLUS, .index = STATES}, "index"},
                 {{2, PSODA_SET_PARAM, .index = -1}, "index"},
                 {{2, PSODA_INFUSION, .value = 1}, "duration"},
                 {{2, PSODA_BOLUS, .duration = 1}, "duration"},
                 {{2, PSODA_BOLUS, .period = -1}, "period"},
                 {{2, PSODA_BOLUS, .count = 3}, "period"}};

START_TEST(bad_line_is_refused_by_name)
{
    study *s = create_study();
    s->lines[7][0] = (psoda_change){1, .kind = PSODA_BREAKPOINT};
    s->lines[7][3] = bad_lines[_i].line;
    const test_solver solver = test_open(&compartment);
    const test_result result = test_give_outputs(solver, &s->batch);
    psoda_error error;
    ck_assert_int_eq(psoda_solve(solver.solver, &s->batch, NULL, &error), PSODA_BAD_ARGUMENT);
    ck_assert_msg(strstr(error.message, bad_lines[_i].words), "%s", error.message);
    ck_assert(test_untouched(&result));
}
END_TEST

/* Pulses that only the model's source shows, or for an opaque model only the breakpoints. The first
 * system is three short infusions between sparse outputs. */
START_TEST(pulses_in_the_source_are_not_stepped_over)
{
    const test_model pulsed = {
        .rhs =
            RHS("f[0] = (t >= p[1] && fmod(t - p[1], p[2]) < p[3] ? 100/p[3] : 0) - p[0]*y[0];\n"),
        .options = {.n_states = 1, .n_params = 4}};
    double p[SYSTEMS][4] = {{0.1, 8, 24, 0.01}};
    double end[SYSTEMS] = {72};
    psoda_change(*breakpoints)[2] = test_allocate(SYSTEMS, sizeof *breakpoints);
    for (int i = 0; i < SYSTEMS; i++) {
        const double period = test_log_uniform(1e-9, 1e9);
        const double drawn[] = {test_log_uniform(0.01, 5) / period,
                                period * test_log_uniform(0.1, 1e3), period,
                                period * test_log_uniform(1e-6, 0.5)};
        if (i > 0) {
            memcpy(p[i], drawn, sizeof drawn);
            end[i] = p[i][1] + period * (2 + 2.0 / 3);
        }
        for (int k = 0; k < 2 && test_current()->opaque; k++)
            breakpoints[i][k] =
                (psoda_change){p[i][1] + k * p[i][3], PSODA_BREAKPOINT, .period = p[i][2]};
    }
    const psoda_batch batch = {
        .n_systems = SYSTEMS,
        .n_times = 1,
        .shared = {.y0 = (double[]){0}},
        .per_system = {.params = p[0], .times = end, .schedule = breakpoints[0], .n_changes = 2}};
    const test_result result = test_solve(test_open(&pulsed), batch, (psoda_options){0});
    for (int i = 0; i < SYSTEMS; i++) {
        const double k = p[i][0];
        double y = 0;
        for (int n = 0; n < 3; n++)
            y += 100 * expm1(k * p[i][3]) / (k * p[i][3]) * exp(-k * p[i][2] * (n + 2.0 / 3));
        assert_row("pulses", &result, i, 0, &y, (test_margin){1e-4, 1e-6});
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("schedules");
    test_add(suite, infusions_a_few_ulps_long_give_their_whole_dose, EVENT_VARIANTS);
    test_add_loop(suite, ragged_doses_and_infusions, EVENT_VARIANTS, 2);
    test_add(suite, output_at_a_dose_sees_it, EVENT_VARIANTS);
    test_add(suite, endless_infusion_comes_to_a_steady_state, EVENT_VARIANTS);
    test_add_loop(suite, tables_force_the_model, EVENT_VARIANTS, 4);
    test_add(suite, summaries_match_closed_forms, EVENT_VARIANTS);
    test_add(suite, systems_have_their_own_numbers_of_outputs, EVENT_VARIANTS);
    test_add_loop(suite, bad_line_is_refused_by_name, AUTO_GRAPH, COUNT(bad_lines));
    test_add(suite, pulses_in_the_source_are_not_stepped_over, EVENT_VARIANTS);
    return suite;
}
