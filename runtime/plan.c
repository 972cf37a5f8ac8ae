#include "runtime/plan.h"

#include <math.h>

#include "model/error.h"
#include "state/step.h"

#define ENDING(name) (1U << (name))

/* Above this size, only a system whose pivots failed is worth a dense LU. */
enum { MAX_STATES_FOR_PIVOTED_RETRY = 128 };

static bool has_onestep(const psoda_model_info *info)
{
    return info->jacobian != PSODA_JACOBIAN_DIFFERENCES;
}

/* The thresholds here lie between powers of ten, so that rounding in an rtol never decides.
 * docs/methods.md gives the measurements behind them. */
static unsigned onestep_order(const psoda_model_info *info, double rtol)
{
    /* Fewer steps pay sooner where a step's vectors do not fit in registers. */
    return rtol < (info->n_states > 16 ? 3e-3 : 3e-5) ? PSODA_KEY_TIGHT : 0;
}

/* The operations of a Rosenbrock step over those of a BDF step, which iterates about twice and
 * shares its matrix with about nine others. */
static double stiff_step_cost_ratio(const psoda_model_info *info)
{
    const double setup = info->jacobian_cost + info->factor_cost;
    const double stage = info->rhs_cost + info->solve_cost;
    const double rosenbrock = setup + 8 * stage + 92.0 * info->n_states;
    const double bdf = setup / 10 + 2 * stage + 70.0 * info->n_states + 300;
    return rosenbrock / bdf;
}

/* The lanes of a GPU or of a vector run onestep's uniform steps several times faster than lsoda's.
 */
static psoda_method preferred_family(const psoda_model_info *info, double rtol, bool lanes)
{
    const double ratio = stiff_step_cost_ratio(info);
    const double tightest_on_cpu = info->n_states <= 4 ? 3e-8 : 3e-5;
    /* A large LU waits for memory at every operation, so there only their number counts. */
    const bool waits = info->n_states > 128 && info->factor_cost > 6000;
    const bool pays = lanes && !waits ? ratio < 8 : ratio < 4 && rtol > tightest_on_cpu;
    /* A model that holds values has an exact matrix far dearer than the one described. */
    return has_onestep(info) && !info->holds_values && pays ? PSODA_METHOD_ONESTEP
                                                            : PSODA_METHOD_LSODA;
}

static psoda_method other_family(psoda_method family)
{
    return family == PSODA_METHOD_LSODA ? PSODA_METHOD_ONESTEP : PSODA_METHOD_LSODA;
}

static void add_pass(psoda_plan *plan, unsigned key, unsigned retry_endings, bool start_stiff)
{
    plan->passes[plan->n_passes++] = (psoda_pass){key, retry_endings, start_stiff};
}

/* On a GPU each one-step formula gets a kernel of its own, so that neither pays for the other's
 * registers or waits for the other's lanes. */
static psoda_plan first_attempt(const psoda_model_info *info, psoda_method family, double rtol,
                                psoda_device device)
{
    psoda_plan plan = {.method = family};
    if (family == PSODA_METHOD_LSODA) {
        add_pass(&plan, PSODA_KEY_LSODA, 0, false);
        return plan;
    }
    const unsigned order = onestep_order(info, rtol);
    if (device == PSODA_DEVICE_CUDA) {
        add_pass(&plan, PSODA_KEY_EXPLICIT | order, 0, false);
        add_pass(&plan, PSODA_KEY_ROSENBROCK | order, 0, false);
    }
    add_pass(&plan, PSODA_KEY_ONESTEP | order, 0, false);
    return plan;
}

static void add_retries(psoda_plan *plan, const psoda_model_info *info, psoda_method method,
                        unsigned available)
{
    const unsigned pivoted = info->matrix == PSODA_MATRIX_SPARSE ? PSODA_KEY_PIVOTED : 0;
    const bool went_lsoda = plan->method == PSODA_METHOD_LSODA;
    if (method == PSODA_METHOD_AUTO) {
        const unsigned family =
            went_lsoda && has_onestep(info) ? PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT : PSODA_KEY_LSODA;
        const unsigned key =
            family | (info->n_states <= MAX_STATES_FOR_PIVOTED_RETRY ? pivoted : 0);
        if (available >> key & 1) {
            add_pass(plan, key, PSODA_NUMERICAL_ENDINGS, went_lsoda);
            if (key & PSODA_KEY_PIVOTED)
                return;
        }
    }
    const unsigned key =
        (went_lsoda ? PSODA_KEY_LSODA : PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT) | pivoted;
    if (pivoted && available >> key & 1)
        add_pass(plan, key, ENDING(PSODA_BAD_PIVOTS), false);
}

static unsigned keys_of(const psoda_plan *plan)
{
    unsigned keys = 0;
    for (int i = 0; i < plan->n_passes; i++)
        keys |= 1U << plan->passes[i].key;
    return keys;
}

static psoda_status make_plan(const psoda_model_info *info, psoda_method method, double rtol,
                              psoda_device device, bool lanes, unsigned available, psoda_plan *plan,
                              psoda_error *error)
{
    if (method == PSODA_METHOD_ONESTEP && !has_onestep(info) && !info->opaque_reason)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "method onestep needs an exact Jacobian, and this model's is too large "
                          "to derive; use method lsoda");
    if (method == PSODA_METHOD_ONESTEP && !has_onestep(info))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "method onestep needs an exact Jacobian, and this model is opaque (%s); "
                          "define jacobian in its source, or use method lsoda",
                          info->opaque_reason);
    const psoda_method family =
        method == PSODA_METHOD_AUTO ? preferred_family(info, rtol, lanes) : method;
    *plan = first_attempt(info, family, rtol, device);
    if (method == PSODA_METHOD_AUTO && (keys_of(plan) & ~available))
        *plan = first_attempt(info, other_family(family), rtol, device);
    if (keys_of(plan) & ~available)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "this model was built without method %s; add it to METHODS in "
                          "polysoda_add_model",
                          family == PSODA_METHOD_LSODA ? "lsoda" : "onestep");
    add_retries(plan, info, method, available);
    return PSODA_OK;
}

psoda_status psoda_make_plan(const psoda_model_info *info, psoda_method method, double rtol,
                             psoda_device device, unsigned available, psoda_plan *plan,
                             psoda_error *error)
{
    return make_plan(info, method, rtol, device, device == PSODA_DEVICE_CUDA, available, plan,
                     error);
}

psoda_status psoda_plan_with_lanes(const psoda_model_info *info, psoda_method method, double rtol,
                                   unsigned available, psoda_plan *plan, psoda_error *error)
{
    return make_plan(info, method, rtol, PSODA_DEVICE_CPU, true, available, plan, error);
}

unsigned psoda_keys_needed(const psoda_model_info *info, psoda_method method, psoda_device device)
{
    unsigned keys = 0;
    for (int decade = 0; decade <= 17; decade++) {
        const double rtol = pow(10, -decade);
        psoda_plan plan;
        if (psoda_make_plan(info, method, rtol, device, ~0U, &plan, NULL) == PSODA_OK)
            keys |= keys_of(&plan);
    }
    return keys;
}

/* A small batch takes a GPU as long as its slowest system takes one GPU thread. That is a few times
 * what a core needs for a tiny model, and a hundred times for one that spills to global memory.
 * Cheap systems cannot use many threads, which take time to start. Fitted on an H100 beside 16
 * cores. */
size_t psoda_largest_cpu_batch(const psoda_model_info *info, int threads, bool lanes)
{
    const double stage = info->rhs_cost + info->solve_cost;
    const double for_each_thread = lanes ? fmin(stage / 8, 18) : fmin(stage / 16, 300);
    return (size_t)fmax(for_each_thread * fmin(threads, 16 + stage / 32), 24);
}

bool psoda_plan_hands_on(const psoda_plan *plan)
{
    return plan->n_passes > 1 && !plan->passes[1].retry_endings;
}

static psoda_list list_of(const psoda_job *job, int index, psoda_counters *counters,
                          unsigned *lists)
{
    return (psoda_list){lists + (size_t)(index - 1) * job->n_systems, &counters->listed[index]};
}

void psoda_prepare_pass(const psoda_plan *plan, int index, psoda_counters *counters,
                        unsigned *lists, psoda_job *job)
{
    const psoda_pass *pass = &plan->passes[index];
    const psoda_list none = {NULL, NULL};
    job->tally = &counters->tally;
    job->next = &counters->next[index];
    job->retrying = pass->retry_endings != 0;
    job->resume = index > 0 && !job->retrying;
    job->settings.start_stiff = pass->start_stiff;
    job->source = index > 0 ? list_of(job, index, counters, lists) : none;
    job->hand_on = job->retry = none;
    int later = index + 1;
    if (later < plan->n_passes && !plan->passes[later].retry_endings)
        job->hand_on = list_of(job, later, counters, lists);
    while (later < plan->n_passes && !plan->passes[later].retry_endings)
        later++;
    if (later < plan->n_passes) {
        job->retry = list_of(job, later, counters, lists);
        job->retry_endings = plan->passes[later].retry_endings;
    }
}
