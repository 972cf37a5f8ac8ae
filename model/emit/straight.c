#include "model/emit/straight.h"

#include <string.h>

typedef struct {
    psoda_text *text;
    const psoda_routine *routine;
    const psoda_node *nodes;
    int n_nodes, indent;
    const int *uses;
    bool *fused;   /* a product that exists only inside multiply-adds */
    bool *flipped; /* its variable holds minus its value */
} emitter;

static bool is_sum(const psoda_node *node)
{
    return node->op == PSODA_OP_ADD || node->op == PSODA_OP_SUBTRACT;
}

/* ---- Fusing. A product is fused into all of its users or none. Only that saves an operation, and
 * it gives a flux the same value in the equation that it leaves as in the one that it enters. ----
 */

/* The sums that each node is an operand of, as lists of links. Link 2 s + k is operand k of s. */
typedef struct {
    int *first, *next;
} sum_users;

static bool can_fuse(const emitter *emit, const sum_users *users, int product)
{
    int count = 0;
    for (int link = users->first[product]; link; link = users->next[link], count++) {
        const int other = emit->nodes[link / 2].operands[1 - link % 2];
        if (other == product || emit->fused[other])
            return false;
    }
    return count == emit->uses[product];
}

static void choose_fused(emitter *emit)
{
    psoda_arena *arena = emit->text->arena;
    const sum_users users = {PSODA_NEW(arena, int, emit->n_nodes),
                             PSODA_NEW(arena, int, 2 * emit->n_nodes)};
    for (int link = 2; link < 2 * emit->n_nodes; link++) {
        const psoda_node *sum = &emit->nodes[link / 2];
        if (is_sum(sum)) {
            users.next[link] = users.first[sum->operands[link % 2]];
            users.first[sum->operands[link % 2]] = link;
        }
    }
    /* Products with one user go first, since they stand in the way of the fewest others. */
    for (int shared = 0; shared < 2; shared++) {
        for (int i = 1; i < emit->n_nodes; i++) {
            if (emit->nodes[i].op == PSODA_OP_PRODUCT && (emit->uses[i] > 1) == shared)
                emit->fused[i] = can_fuse(emit, &users, i);
        }
    }
}

/* Negating an operand is free, but negating a result to store it is an operation. */
static void choose_flipped(emitter *emit)
{
    for (int k = 0; k < emit->routine->stores.count; k++) {
        const int stored = emit->routine->stores.items[k].node;
        const int below = emit->nodes[stored].operands[0];
        if (emit->nodes[stored].op == PSODA_OP_NEGATE && emit->uses[stored] == 1 &&
            emit->uses[below] == 1)
            emit->flipped[below] =
                is_sum(&emit->nodes[below]) || emit->nodes[below].op == PSODA_OP_PRODUCT;
    }
}

/* ---- Ordering. A schedule lists nodes, and store k as -1 - k. ---- */

static psoda_ints schedule_on_demand(const emitter *emit)
{
    psoda_arena *arena = emit->text->arena;
    unsigned char *visits = PSODA_NEW(arena, unsigned char, emit->n_nodes);
    psoda_ints schedule = {0};
    psoda_ints path = {0};
    for (int k = 0; k < emit->routine->stores.count; k++) {
        PSODA_PUSH(arena, path, emit->routine->stores.items[k].node);
        while (path.count > 0) {
            const int node = path.items[path.count - 1];
            if (node == 0 || visits[node] > PSODA_MAX_OPERANDS)
                path.count--;
            else if (visits[node]++ < PSODA_MAX_OPERANDS)
                PSODA_PUSH(arena, path, emit->nodes[node].operands[visits[node] - 1]);
            else
                PSODA_PUSH(arena, schedule, node);
        }
        PSODA_PUSH(arena, schedule, -1 - k);
    }
    return schedule;
}

static psoda_ints schedule_as_written(const emitter *emit)
{
    psoda_arena *arena = emit->text->arena;
    const psoda_stores *stores = &emit->routine->stores;
    int *first_store = PSODA_NEW(arena, int, emit->n_nodes);
    int *next_store = PSODA_NEW(arena, int, stores->count);
    for (int k = stores->count - 1; k >= 0; k--) {
        next_store[k] = first_store[stores->items[k].node];
        first_store[stores->items[k].node] = -1 - k;
    }
    psoda_ints schedule = {0};
    for (int i = 1; i < emit->n_nodes; i++) {
        PSODA_PUSH(arena, schedule, i);
        for (int step = first_store[i]; step; step = next_store[-1 - step])
            PSODA_PUSH(arena, schedule, step);
    }
    return schedule;
}

/* The most computed values that are alive at once. */
static int peak_pressure(const emitter *emit, const psoda_ints *schedule)
{
    int *pending = psoda_count_uses(emit->text->arena, emit->routine);
    int alive = 0;
    int peak = 0;
    for (int k = 0; k < schedule->count; k++) {
        const int step = schedule->items[k];
        int read[PSODA_MAX_OPERANDS] = {0};
        if (step < 0)
            read[0] = emit->routine->stores.items[-1 - step].node;
        else
            memcpy(read, emit->nodes[step].operands, sizeof read);
        for (int i = 0; i < PSODA_MAX_OPERANDS; i++)
            alive -= emit->nodes[read[i]].operands[0] && --pending[read[i]] == 0;
        alive += step > 0 && read[0];
        peak = alive > peak ? alive : peak;
    }
    return peak;
}

/* ---- Printing. Leaves and negations have no variable of their own. ---- */

static psoda_word value_word(const emitter *emit, int index, bool negated)
{
    while (emit->nodes[index].op == PSODA_OP_NEGATE) {
        index = emit->nodes[index].operands[0];
        negated = !negated;
    }
    const psoda_node *node = &emit->nodes[index];
    const psoda_operation *operation = psoda_operation_of(node->op);
    const char *sign = negated != emit->flipped[index] ? "-" : "";
    if (node->op == PSODA_OP_CONSTANT)
        return psoda_fill(operation->code, psoda_number_word(negated ? -node->value : node->value));
    if (operation->arity == 0)
        return psoda_word_of(
            "%s%s", sign, psoda_fill(operation->code, psoda_word_of("%d", (int)node->value)).text);
    return psoda_word_of(operation->is_truth ? "%spsoda_one_if(v%d)" : "%sv%d", sign, index);
}

static psoda_word mask_word(const emitter *emit, int index)
{
    if (psoda_operation_of(emit->nodes[index].op)->is_truth)
        return psoda_word_of("v%d", index);
    return psoda_fill("($0 != 0.0)", value_word(emit, index, false));
}

static void print_sum(const emitter *emit, int index)
{
    const psoda_node *sum = &emit->nodes[index];
    const bool negated[] = {emit->flipped[index],
                            emit->flipped[index] != (sum->op == PSODA_OP_SUBTRACT)};
    for (int side = 0; side < 2; side++) {
        if (!emit->fused[sum->operands[side]])
            continue;
        const int *factors = emit->nodes[sum->operands[side]].operands;
        psoda_print(emit->text, "psoda_fma(%s, %s, %s)",
                    value_word(emit, factors[0], negated[side]).text,
                    value_word(emit, factors[1], false).text,
                    value_word(emit, sum->operands[1 - side], negated[1 - side]).text);
        return;
    }
    psoda_print(emit->text, "%s %c %s", value_word(emit, sum->operands[0], negated[0]).text,
                negated[1] ? '-' : '+', value_word(emit, sum->operands[1], false).text);
}

static void print_node(const emitter *emit, int index)
{
    const psoda_node *node = &emit->nodes[index];
    const psoda_operation *operation = psoda_operation_of(node->op);
    if (operation->arity == 0 || node->op == PSODA_OP_NEGATE || emit->fused[index])
        return;
    psoda_print(emit->text, "%*sconst psoda_%s v%d = ", emit->indent, "",
                operation->is_truth ? "mask" : "real", index);
    if (is_sum(node)) {
        print_sum(emit, index);
    } else {
        psoda_word words[PSODA_MAX_OPERANDS];
        for (int k = 0; k < operation->arity; k++)
            words[k] = psoda_tests_operand(node->op, k)
                           ? mask_word(emit, node->operands[k])
                           : value_word(emit, node->operands[k], k == 0 && emit->flipped[index]);
        psoda_print_form(emit->text, operation->code, words);
    }
    psoda_print(emit->text, ";\n");
}

static void print_store(const emitter *emit, const psoda_store *store, const char *target)
{
    psoda_word indices[PSODA_STORE_INDICES];
    for (int k = 0; k < PSODA_STORE_INDICES; k++)
        indices[k] = psoda_word_of("%d", store->indices[k]);
    psoda_print(emit->text, "%*s", emit->indent, "");
    psoda_print_form(emit->text, target, indices);
    psoda_print(emit->text, " = %s;\n", value_word(emit, store->node, false).text);
}

void psoda_emit_straight(psoda_text *text, const psoda_routine *routine, const char *target,
                         bool in_order, int indent)
{
    emitter emit = {.text = text,
                    .routine = routine,
                    .nodes = routine->graph->nodes,
                    .n_nodes = routine->graph->n_nodes,
                    .indent = indent};
    emit.uses = psoda_count_uses(text->arena, routine);
    emit.fused = PSODA_NEW(text->arena, bool, emit.n_nodes);
    emit.flipped = PSODA_NEW(text->arena, bool, emit.n_nodes);
    choose_fused(&emit);
    choose_flipped(&emit);

    psoda_ints schedule = schedule_on_demand(&emit);
    if (!in_order) {
        const psoda_ints as_written = schedule_as_written(&emit);
        if (peak_pressure(&emit, &as_written) < peak_pressure(&emit, &schedule))
            schedule = as_written;
    }
    for (int k = 0; k < schedule.count; k++) {
        const int step = schedule.items[k];
        if (step > 0)
            print_node(&emit, step);
        else
            print_store(&emit, &routine->stores.items[-1 - step], target);
    }
}
