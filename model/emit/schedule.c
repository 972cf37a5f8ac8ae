#include "model/emit/schedule.h"

#include <string.h>

static int count_steps(const psoda_routine *routine)
{
    return routine->graph->n_nodes + routine->stores.count;
}

static psoda_ints on_demand(psoda_arena *arena, const psoda_routine *routine)
{
    const psoda_node *nodes = routine->graph->nodes;
    unsigned char *visits = PSODA_NEW(arena, unsigned char, routine->graph->n_nodes);
    psoda_ints schedule = {0};
    psoda_ints path = {0};
    for (int store = 0; store < routine->stores.count; store++) {
        PSODA_PUSH(arena, path, routine->stores.items[store].node);
        while (path.count > 0) {
            const int node = path.items[path.count - 1];
            if (node == 0 || visits[node] > PSODA_MAX_OPERANDS)
                path.count--;
            else if (visits[node]++ < PSODA_MAX_OPERANDS)
                PSODA_PUSH(arena, path, nodes[node].operands[visits[node] - 1]);
            else
                PSODA_PUSH(arena, schedule, node);
        }
        PSODA_PUSH(arena, schedule, routine->graph->n_nodes + store);
    }
    return schedule;
}

static psoda_ints as_written(psoda_arena *arena, const psoda_routine *routine)
{
    const int n_nodes = routine->graph->n_nodes;
    int *next = PSODA_NEW(arena, int, count_steps(routine)); /* a node's stores follow it */
    for (int k = routine->stores.count - 1; k >= 0; k--) {
        next[n_nodes + k] = next[routine->stores.items[k].node];
        next[routine->stores.items[k].node] = n_nodes + k;
    }
    psoda_ints schedule = {0};
    for (int i = 1; i < n_nodes; i++) {
        for (int step = i; step; step = next[step])
            PSODA_PUSH(arena, schedule, step);
    }
    return schedule;
}

/* The most computed values that are alive at once. */
static int peak_pressure(psoda_arena *arena, const psoda_routine *routine, psoda_ints schedule)
{
    const psoda_node *nodes = routine->graph->nodes;
    int *pending = psoda_count_uses(arena, routine);
    int alive = 0;
    int peak = 0;
    for (int k = 0; k < schedule.count; k++) {
        const int store = schedule.items[k] - routine->graph->n_nodes;
        int read[PSODA_MAX_OPERANDS] = {0};
        if (store >= 0)
            read[0] = routine->stores.items[store].node;
        else
            memcpy(read, nodes[schedule.items[k]].operands, sizeof read);
        for (int i = 0; i < PSODA_MAX_OPERANDS; i++)
            alive -= nodes[read[i]].operands[0] && --pending[read[i]] == 0;
        alive += store < 0 && read[0];
        peak = alive > peak ? alive : peak;
    }
    return peak;
}

psoda_ints psoda_schedule_short(psoda_arena *arena, const psoda_routine *routine, bool in_order)
{
    const psoda_ints lazy = on_demand(arena, routine);
    if (in_order)
        return lazy;
    const psoda_ints plain = as_written(arena, routine);
    return peak_pressure(arena, routine, plain) < peak_pressure(arena, routine, lazy) ? plain
                                                                                      : lazy;
}

/* ---- Long code. ---- */

enum { RECENT_STEPS = 1000 };

typedef struct {
    psoda_arena *arena;
    const psoda_statement *steps;
    int n_nodes;
    int *first, *next; /* each value's readers, as links: 3 s + k is read k of step s */
    int *pending;      /* its readers that have not run */
    bool *done;
    psoda_ints schedule, candidates;
    int *touched; /* when it was last made or read */
    int misses;   /* reads of values too old to be in a register still */
} scheduler;

/* Whether a step can run now, and leaves no more values alive than before. */
static bool is_free(const scheduler *order, int step)
{
    bool frees = step >= order->n_nodes;
    for (int k = 0; k < PSODA_MAX_OPERANDS; k++) {
        const int read = order->steps[step].reads[k];
        if (read && !order->done[read])
            return false;
        frees = frees || (read && order->pending[read] == 1);
    }
    return frees && !order->done[step];
}

static void offer_readers(scheduler *order, int value)
{
    for (int link = order->first[value]; link; link = order->next[link])
        PSODA_PUSH(order->arena, order->candidates, link / PSODA_MAX_OPERANDS);
}

static void run_step(scheduler *order, int step)
{
    PSODA_PUSH(order->arena, order->schedule, step);
    order->done[step] = true;
    order->touched[step] = order->schedule.count;
    for (int k = 0; k < PSODA_MAX_OPERANDS; k++) {
        const int read = order->steps[step].reads[k];
        if (read && --order->pending[read] == 1)
            offer_readers(order, read);
        order->misses += read && order->schedule.count - order->touched[read] > RECENT_STEPS;
        order->touched[read] = order->schedule.count;
    }
    offer_readers(order, step);
}

/* Follows the guide, but runs each free step as soon as it can. */
static scheduler hasten(psoda_arena *arena, const psoda_routine *routine,
                        const psoda_statement *steps, psoda_ints guide)
{
    const int count = count_steps(routine);
    scheduler order = {.arena = arena,
                       .steps = steps,
                       .n_nodes = routine->graph->n_nodes,
                       .first = PSODA_NEW(arena, int, count),
                       .next = PSODA_NEW(arena, int, count *PSODA_MAX_OPERANDS),
                       .pending = PSODA_NEW(arena, int, count),
                       .touched = PSODA_NEW(arena, int, count),
                       .done = PSODA_NEW(arena, bool, count)};
    for (int link = PSODA_MAX_OPERANDS; link < PSODA_MAX_OPERANDS * count; link++) {
        const int read = steps[link / PSODA_MAX_OPERANDS].reads[link % PSODA_MAX_OPERANDS];
        order.next[link] = order.first[read];
        order.first[read] = link;
        order.pending[read]++;
    }
    for (int k = 0; k < guide.count; k++) {
        if (steps[guide.items[k]].is_statement && !order.done[guide.items[k]])
            run_step(&order, guide.items[k]);
        while (order.candidates.count > 0) {
            const int step = order.candidates.items[--order.candidates.count];
            if (is_free(&order, step))
                run_step(&order, step);
        }
    }
    return order;
}

psoda_ints psoda_schedule_long(psoda_arena *arena, const psoda_routine *routine,
                               const psoda_statement *steps)
{
    const scheduler plain = hasten(arena, routine, steps, as_written(arena, routine));
    const scheduler lazy = hasten(arena, routine, steps, on_demand(arena, routine));
    return plain.misses < lazy.misses ? plain.schedule : lazy.schedule;
}
