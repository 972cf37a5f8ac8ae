#include "tests/backend/graphs.h"

#include <stdlib.h>

#include "model/c/read.h"
#include "tests/support/harness.h"

#define ADD(a, b) psoda_graph_binary(graph, PSODA_OP_ADD, a, b)
#define SUBTRACT(a, b) psoda_graph_binary(graph, PSODA_OP_SUBTRACT, a, b)
#define TIMES(a, b) psoda_graph_binary(graph, PSODA_OP_MULTIPLY, a, b)
#define OVER(a, b) psoda_graph_binary(graph, PSODA_OP_DIVIDE, a, b)
#define NUMBER(x) psoda_graph_constant(graph, x)
#define STATE(i) psoda_graph_state(graph, i)

psoda_graph *empty_graph(int n_states, int n_params)
{
    psoda_graph *graph;
    ck_assert_int_eq(psoda_graph_create(n_states, n_params, &graph, NULL), PSODA_OK);
    return graph;
}

psoda_graph *graph_from_source(const char *source, int n_states, int n_params)
{
    psoda_reading reading;
    psoda_error error;
    const psoda_model_options options = {.n_states = n_states, .n_params = n_params};
    ck_assert_msg(psoda_read_c(source, &options, &reading, &error) == PSODA_OK, "%s",
                  error.message);
    ck_assert_msg(reading.graph, "%s", reading.opaque_reason);
    free(reading.text);
    return reading.graph;
}

static int draw(int count)
{
    return (int)test_uniform(0.0, count) % count;
}

static int partner_of(int species, int n)
{
    return (draw(5) == 0 ? draw(6) : species + 1 + draw(12)) % n;
}

static void add_flux(psoda_graph *graph, int species, double share, psoda_expr rate)
{
    const psoda_expr so_far = {graph->derivatives[species]};
    psoda_graph_set_derivative(graph, species, ADD(so_far, TIMES(NUMBER(share), rate)));
}

psoda_graph *network_graph(int n)
{
    psoda_graph *graph = empty_graph(n, 3 * n);
    for (int i = 0; i < n; i++)
        psoda_graph_set_derivative(graph, i, NUMBER(0.0));
    for (int reaction = 0; reaction < 3 * n; reaction++) {
        const int species = reaction / 3;
        const int other = partner_of(species, n);
        const int kind = draw(4);
        psoda_expr rate = TIMES(psoda_graph_param(graph, reaction), STATE(species));
        if (kind == 0)
            rate = OVER(rate, ADD(NUMBER(test_uniform(0.5, 2.0)), STATE(species)));
        if (kind >= 2) {
            rate = TIMES(rate, STATE(other));
            add_flux(graph, other, -1.0, rate);
        }
        if (kind == 3)
            add_flux(graph, partner_of(species, n), 1.0, rate);
        add_flux(graph, species, -1.0, rate);
        add_flux(graph, partner_of(species, n), kind == 2 ? 2.0 : 1.0, rate);
    }
    return graph;
}

psoda_graph *heat_graph(int n)
{
    psoda_graph *graph = empty_graph(n, 1);
    for (int i = 0; i < n; i++) {
        const psoda_expr left = i > 0 ? STATE(i - 1) : NUMBER(0.0);
        const psoda_expr right = i < n - 1 ? STATE(i + 1) : NUMBER(0.0);
        const psoda_expr curvature = ADD(SUBTRACT(left, TIMES(NUMBER(2.0), STATE(i))), right);
        psoda_graph_set_derivative(graph, i, TIMES(psoda_graph_param(graph, 0), curvature));
    }
    return graph;
}

psoda_graph *mean_field_graph(int n, bool all_coupled)
{
    psoda_graph *graph = empty_graph(n, 0);
    psoda_expr sum = psoda_graph_constant(graph, 0.0);
    for (int i = 0; i < n; i++) {
        const psoda_expr y = psoda_graph_state(graph, i);
        sum = psoda_graph_select(graph, y, psoda_graph_binary(graph, PSODA_OP_ADD, sum, y), sum);
    }
    for (int i = 0; i < n; i++) {
        const psoda_expr drive = all_coupled || i == 0 ? sum : psoda_graph_state(graph, 0);
        psoda_graph_set_derivative(
            graph, i,
            psoda_graph_binary(graph, PSODA_OP_MULTIPLY, drive, psoda_graph_state(graph, i)));
    }
    return graph;
}

static psoda_expr random_operation(psoda_graph *graph, psoda_expr a, psoda_expr b, psoda_expr c)
{
    static const psoda_op plain[] = {PSODA_OP_ADD,      PSODA_OP_ADD,  PSODA_OP_SUBTRACT,
                                     PSODA_OP_SUBTRACT, PSODA_OP_FMIN, PSODA_OP_FMAX};
    static const psoda_op bounded[] = {PSODA_OP_SIN, PSODA_OP_TANH, PSODA_OP_NEGATE,
                                       PSODA_OP_NEGATE};
    const psoda_expr positive = ADD(NUMBER(1.0), TIMES(b, b));
    switch (draw(12)) {
    case 0:
        return OVER(a, positive);
    case 1:
        return TIMES(a, psoda_graph_binary(graph, PSODA_OP_POW, positive, NUMBER(-0.5 * draw(6))));
    case 2:
    case 3:
        return psoda_graph_unary(graph, bounded[draw(COUNT(bounded))], a);
    case 4:
        return TIMES(NUMBER(test_uniform(-1.0, 1.0)), a);
    case 5:
        return TIMES(a, STATE(draw(graph->n_states)));
    case 6: {
        const psoda_expr test =
            psoda_graph_binary(graph, PSODA_OP_LESS, STATE(draw(graph->n_states)), NUMBER(1.0));
        return draw(2) ? psoda_graph_select(graph, test, a, c) : TIMES(test, a);
    }
    default:
        return psoda_graph_binary(graph, plain[draw(COUNT(plain))], a, c);
    }
}

/* Mostly takes a value out of the pool, so that there are trees as well as shared nodes. */
static psoda_expr take(psoda_graph *graph, psoda_expr *pool, int size)
{
    psoda_expr *place = &pool[draw(size)];
    const psoda_expr taken = *place;
    const int kind = draw(8);
    if (!taken.id || kind > 1)
        *place = kind == 2   ? psoda_graph_time(graph)
                 : kind <= 4 ? psoda_graph_param(graph, draw(3))
                             : STATE(draw(graph->n_states));
    return taken.id ? taken : *place;
}

psoda_graph *random_graph(int n_states, int operations)
{
    psoda_graph *graph = empty_graph(n_states, 3);
    for (int i = 0; i < n_states; i++) {
        psoda_expr pool[4] = {{i > 0 ? graph->derivatives[draw(i)] : 0}};
        psoda_expr last = STATE(i);
        for (int k = 0; k < operations; k++) {
            const psoda_expr b = take(graph, pool, COUNT(pool));
            const psoda_expr c = take(graph, pool, COUNT(pool));
            last = random_operation(graph, draw(4) ? last : take(graph, pool, COUNT(pool)), b, c);
            pool[draw(COUNT(pool))] = last;
        }
        psoda_graph_set_derivative(graph, i, last);
    }
    return graph;
}

static psoda_expr tangle(psoda_graph *graph, psoda_expr a, psoda_expr b, psoda_expr c)
{
    static const psoda_op binary[] = {PSODA_OP_ADD,      PSODA_OP_ADD, PSODA_OP_SUBTRACT,
                                      PSODA_OP_SUBTRACT, PSODA_OP_AND, PSODA_OP_FMAX};
    switch (draw(12)) {
    case 0:
    case 1:
        return psoda_graph_unary(graph, PSODA_OP_NEGATE, a);
    case 2:
        return TIMES(NUMBER(draw(5) - 2), a);
    case 3:
        return TIMES(psoda_graph_param(graph, 0), a);
    case 4:
        return psoda_graph_select(graph, STATE(draw(graph->n_states)), b, c);
    case 5:
        return draw(2) ? psoda_graph_time(graph) : NUMBER(draw(5) - 2);
    case 6:
        return STATE(draw(graph->n_states));
    default:
        return psoda_graph_binary(graph, binary[draw(COUNT(binary))], a, b);
    }
}

psoda_graph *tangled_graph(int n_states)
{
    enum { RECENT = 5 };
    psoda_graph *graph = empty_graph(n_states, 1);
    psoda_expr recent[RECENT];
    for (int i = 0; i < n_states; i++) {
        for (int k = 0; k < RECENT && i % 4 == 0; k++)
            recent[k] = STATE(draw(n_states));
        for (int k = draw(12); k > 0; k--) {
            const int place = draw(RECENT);
            const psoda_expr b = recent[draw(RECENT)];
            recent[place] = tangle(graph, recent[place], b, recent[draw(RECENT)]);
        }
        psoda_graph_set_derivative(graph, i, recent[draw(RECENT)]);
    }
    return graph;
}
