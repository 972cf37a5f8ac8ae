#include "benchmarks/measure/survey.h"

#include <math.h>
#include <stdatomic.h>

#include "benchmarks/measure/engine.h"
#include "benchmarks/measure/support.h"

/* The search moves by decades, as the peers' runs did, and at most this many from nominal. */
enum { MOST_DECADES = 4 };

typedef struct {
    bench_case *item;
    bench_engine *engine;
    bench_ensemble ensemble;
    bool broken;
} prober;

size_t bench_count_failures(const psoda_outcome *outcomes, size_t n_systems)
{
    size_t failures = 0;
    for (size_t i = 0; i < n_systems; i++)
        failures += outcomes[i].ending != PSODA_SUCCESS;
    return failures;
}

static bench_probe probe(prober *self, double scale)
{
    const size_t n_systems = self->ensemble.n_systems;
    bench_timing timing;
    if (self->broken || !bench_engine_solve(self->engine, n_systems, scale, &timing)) {
        self->broken = true;
        return (bench_probe){scale, {INFINITY, INFINITY}, n_systems};
    }
    bench_engine_fetch(self->engine, n_systems);
    self->item->compile_seconds += timing.compile_seconds;
    return (bench_probe){scale, bench_errors_of(self->item->problem, &self->ensemble),
                         bench_count_failures(self->ensemble.outcomes, n_systems)};
}

static bool meets_target(const prober *self, bench_probe run)
{
    const bench_errors target = self->item->problem->target;
    return run.failures == 0 && run.errors.median <= target.median && run.errors.p99 <= target.p99;
}

/* Keeps the two runs round the target, and the next tighter one in case that is faster. */
static void bracket_target(prober *self)
{
    const bench_probe nominal = probe(self, 1);
    const bool loosening = meets_target(self, nominal);
    bench_probe older = {0}, near = nominal, far = probe(self, loosening ? 10 : 0.1);
    if (nominal.failures && far.failures) { /* the variant cannot solve this problem */
        self->item->probes[0] = nominal;
        self->item->n_probes = 1;
        return;
    }
    for (int decades = 1; decades < MOST_DECADES && meets_target(self, far) == loosening;
         decades++) {
        older = near;
        near = far;
        far = probe(self, loosening ? near.scale * 10 : near.scale / 10);
    }
    bench_probe *kept = self->item->probes;
    kept[0] = loosening ? far : near;
    kept[1] = loosening ? near : far;
    kept[2] = loosening && older.scale > 0 ? older : probe(self, kept[1].scale / 10);
    self->item->n_probes = 3;
}

static void probe_listed(prober *self, const bench_settings *settings)
{
    const double unit = settings->tolerances_are_rtols ? self->item->problem->shape.rtol : 1;
    for (int i = 0; i < settings->n_tolerances; i++)
        self->item->probes[i] = probe(self, settings->tolerances[i] / unit);
    self->item->n_probes = settings->n_tolerances;
}

static void survey_case(bench_case *item, const bench_settings *settings)
{
    const size_t n_systems = item->problem->n_reference ? item->problem->n_reference : 1;
    prober self = {.item = item,
                   .ensemble = bench_ensemble_draw(item->problem, n_systems, settings->n_times)};
    self.engine = bench_engine_open(item->problem, &self.ensemble, item->variant, settings);
    if (self.engine) {
        if (settings->n_tolerances)
            probe_listed(&self, settings);
        else
            bracket_target(&self);
        bench_engine_close(self.engine);
    }
    if (self.broken)
        item->n_probes = 0;
    bench_ensemble_free(&self.ensemble);
}

typedef struct {
    bench_case *cases;
    atomic_int remaining;
    const bench_settings *settings;
} case_queue;

/* From the back, where the models that are slowest to compile are. */
static void *survey_share(void *data)
{
    case_queue *queue = data;
    for (int left; (left = atomic_fetch_sub(&queue->remaining, 1)) > 0;)
        survey_case(&queue->cases[left - 1], queue->settings);
    return NULL;
}

void bench_survey(bench_case *cases, int n_cases, const bench_settings *settings)
{
    case_queue queue = {cases, n_cases, settings};
    bench_in_parallel(n_cases < settings->cores ? n_cases : settings->cores, survey_share, &queue);
}
