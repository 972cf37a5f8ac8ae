/* Per model: opens a section for the chain model, and defines its test_solver, <prefix>_solver.
 * The tests reach the driver only through here. kernels/end.h closes the section. */
#include "tests/solver/harness.h"

#define PSODA_PARAMS 2
#define PSODA_AUTONOMOUS 1
#include "solver/solver.h"

#include "tests/solver/chain_model.h"

static const test_solver OWN(solver);

static system_io OWN(io)(test_lane *lane)
{
    return (system_io){
        .times = lane->times, .y = lane->y, .count = OUTPUTS, .rows = OUTPUTS, .stride = 1};
}

#define POISON_ARRAY(name, length, life)    \
    for (int i = 0; i < (int)(length); i++) \
        PSODA_AT(&views, name, i) = NAN;

static void OWN(poison)(solver_context *ctx)
{
    const solver_arrays views = ctx->arrays;
    memset(ctx, 0xa5, sizeof *ctx);
    ctx->arrays = views;
    PSODA_ARRAYS(POISON_ARRAY, PSODA_N(&views))
}

/* Local arrays live in the frame that places them, so each lane takes a level of recursion. */
static void OWN(place)(test_lane *lanes, int count, int k, double *tile, test_script *script)
{
    if (k == count) {
        script(&OWN(solver), lanes, count);
        return;
    }
    const psoda_settings *settings = &lanes[k].settings;
    double *scratch = tile;
    if (k % PSODA_TILE == 0) {
        const size_t length = PSODA_SCRATCH_LENGTH(settings->n_states) * PSODA_TILE;
        scratch = calloc(length > 0 ? length : 1, sizeof *scratch);
        if (!scratch)
            abort();
    }
    solver_context ctx = {0};
    PSODA_PLACE_ARRAYS(&ctx.arrays, settings, scratch, NULL, k % PSODA_TILE);
    OWN(poison)(&ctx);
    lanes[k].context = &ctx;
    OWN(place)(lanes, count, k + 1, scratch, script);
    lanes[k].context = NULL;
    if (scratch != tile)
        free(scratch);
}

static void OWN(play)(test_lane *lanes, int count, test_script *script)
{
    OWN(place)(lanes, count, 0, NULL, script);
}

static void OWN(start)(test_lane *lane)
{
    solver_context *ctx = lane->context;
    const system_io io = OWN(io)(lane);
    set_parameters(ctx, lane->params);
    PSODA_EACH_STATE (i, &ctx->arrays)
        PSODA_AT(&ctx->arrays, y, i) = lane->y0[i];
    driver_start(ctx, 0.0, &io, (psoda_start){0});
}

static bool OWN(is_running)(const test_lane *lane)
{
    const solver_context *ctx = lane->context;
    return ctx->health.ending == PSODA_RUNNING;
}

static int OWN(demand)(const test_lane *lane)
{
    return family_demand(lane->context);
}

static void OWN(attempt)(test_lane *lane, int demand)
{
    const system_io io = OWN(io)(lane);
    driver_attempt(lane->context, &io, demand);
}

static void OWN(finish)(test_lane *lane)
{
    const system_io io = OWN(io)(lane);
    lane->outcome = driver_finish(lane->context, &io);
}

/* The record is strided, as it is between kernels, and nothing may land between or after. */
static void OWN(reload)(test_lane *lane)
{
    enum { STRIDE = 3 };
    solver_context *ctx = lane->context;
    const int end = STRIDE * (int)PSODA_RECORD_LENGTH(PSODA_N(&ctx->arrays));
    double record[RECORD_ROOM] = {0};
    context_save(ctx, record, STRIDE);
    bool strayed = false;
    for (int i = 0; i < RECORD_ROOM; i++)
        strayed |= (i % STRIDE != 0 || i >= end) && psoda_to_bits(record[i]) != 0;
    if (strayed)
        ck_abort_msg("context_save wrote outside its record");
    OWN(poison)(ctx);
    context_load(ctx, record, STRIDE);
    set_parameters(ctx, lane->params);
}

static const test_solver OWN(solver) = {OWN(play),    OWN(start),  OWN(is_running), OWN(demand),
                                        OWN(attempt), OWN(finish), OWN(reload)};
