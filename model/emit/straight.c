#include "model/emit/straight.h"

#include <math.h>

#include "model/emit/schedule.h"
#include "state/portable.h"

enum { PART_INDENT = 4, LOOKAHEAD = 64, FEWEST_TABULATED = 16 };

typedef struct {
    psoda_text *text;
    const psoda_routine *routine;
    const psoda_node *nodes;
    int n_nodes, indent;
    bool in_parts;
    const int *uses;
    bool *fused;   /* a product that exists only inside multiply-adds */
    bool *flipped; /* its variable holds minus its value */
    int *choices;  /* one more than its place in the function's table of choices, or 0 */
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

static bool has_variable(const emitter *emit, int index)
{
    const psoda_node *node = &emit->nodes[index];
    return node->operands[0] && node->op != PSODA_OP_NEGATE && !emit->fused[index];
}

static const char *code_for(const emitter *emit, int op)
{
    static const char *const calls[PSODA_NODE_KINDS] = {
        [PSODA_OP_LOG] = "psoda_log_call($0)", [PSODA_OP_POW] = "psoda_pow_call($0, $1)"};
    return emit->in_parts && calls[op] ? calls[op] : psoda_operation_of(op)->code;
}

static void print_node(const emitter *emit, int index)
{
    const psoda_node *node = &emit->nodes[index];
    const psoda_operation *operation = psoda_operation_of(node->op);
    if (!has_variable(emit, index))
        return;
    psoda_print(emit->text, "%*sconst psoda_%s v%d = ", emit->indent, "",
                operation->is_truth ? "mask" : "real", index);
    if (is_sum(node)) {
        print_sum(emit, index);
    } else if (emit->choices[index]) {
        psoda_print(emit->text, "PSODA_CHOICE(choices, %d, %s)", emit->choices[index] - 1,
                    mask_word(emit, node->operands[0]).text);
    } else {
        psoda_word words[PSODA_MAX_OPERANDS];
        for (int k = 0; k < operation->arity; k++)
            words[k] = psoda_tests_operand(node->op, k)
                           ? mask_word(emit, node->operands[k])
                           : value_word(emit, node->operands[k], k == 0 && emit->flipped[index]);
        psoda_print_form(emit->text, code_for(emit, node->op), words);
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

static void print_step(const emitter *emit, int step, const char *target)
{
    if (step < emit->n_nodes)
        print_node(emit, step);
    else
        print_store(emit, &emit->routine->stores.items[step - emit->n_nodes], target);
}

static bool chooses_constant(const emitter *emit, int step)
{
    if (step >= emit->n_nodes || emit->nodes[step].op != PSODA_OP_SELECT)
        return false;
    const psoda_node *yes = &emit->nodes[emit->nodes[step].operands[1]];
    const psoda_node *no = &emit->nodes[emit->nodes[step].operands[2]];
    return yes->op == PSODA_OP_CONSTANT && no->op == PSODA_OP_CONSTANT && isfinite(yes->value) &&
           isfinite(no->value);
}

/* The table that PSODA_CHOICE reads, if these steps have enough choices between constants. */
static void print_choices(const emitter *emit, const int *steps, int count)
{
    psoda_ints found = {0};
    for (int k = 0; k < count; k++)
        if (chooses_constant(emit, steps[k]))
            PSODA_PUSH(emit->text->arena, found, steps[k]);
    if (found.count < FEWEST_TABULATED)
        return;
    psoda_print(emit->text, "%*sstatic const double choices[] __attribute__((aligned(16))) = {",
                emit->indent, "");
    for (int k = 0; k < (found.count + 1) / 2 * 4; k++) {
        const int place = psoda_min_int(k / 4 * 2 + k % 2, found.count - 1);
        const int constant = emit->nodes[found.items[place]].operands[k % 4 < 2 ? 2 : 1];
        emit->choices[found.items[place]] = place + 1;
        psoda_print(emit->text, "%s%s", psoda_separator(k),
                    psoda_number_word(emit->nodes[constant].value).text);
    }
    psoda_print(emit->text, "};\n");
}

static emitter start_emitter(psoda_text *text, const psoda_routine *routine, int indent)
{
    emitter emit = {.text = text,
                    .routine = routine,
                    .nodes = routine->graph->nodes,
                    .n_nodes = routine->graph->n_nodes,
                    .indent = indent};
    emit.uses = psoda_count_uses(text->arena, routine);
    emit.fused = PSODA_NEW(text->arena, bool, emit.n_nodes);
    emit.flipped = PSODA_NEW(text->arena, bool, emit.n_nodes);
    emit.choices = PSODA_NEW(text->arena, int, emit.n_nodes);
    choose_fused(&emit);
    choose_flipped(&emit);
    return emit;
}

void psoda_emit_straight(psoda_text *text, const psoda_routine *routine, const char *target,
                         bool in_order, int indent)
{
    const emitter emit = start_emitter(text, routine, indent);
    const psoda_ints schedule = psoda_schedule_short(text->arena, routine, in_order);
    print_choices(&emit, schedule.items, schedule.count);
    for (int k = 0; k < schedule.count; k++)
        print_step(&emit, schedule.items[k], target);
}

/* ---- Long code, in parts. A value that a later part reads goes there through work. ---- */

static void add_read(const emitter *emit, psoda_statement *statement, int node)
{
    while (emit->nodes[node].op == PSODA_OP_NEGATE)
        node = emit->nodes[node].operands[0];
    int k = 0;
    while (k < PSODA_MAX_OPERANDS - 1 && statement->reads[k] && statement->reads[k] != node)
        k++;
    if (has_variable(emit, node))
        statement->reads[k] = node;
}

static psoda_statement *list_statements(const emitter *emit)
{
    const psoda_stores *stores = &emit->routine->stores;
    psoda_statement *steps =
        PSODA_NEW(emit->text->arena, psoda_statement, emit->n_nodes + stores->count);
    for (int i = 1; i < emit->n_nodes; i++) {
        steps[i].is_statement = has_variable(emit, i);
        for (int k = 0; k < PSODA_MAX_OPERANDS && steps[i].is_statement; k++) {
            const int operand = emit->nodes[i].operands[k];
            add_read(emit, &steps[i], operand);
            for (int side = 0; side < 2 && emit->fused[operand]; side++)
                add_read(emit, &steps[i], emit->nodes[operand].operands[side]);
        }
    }
    for (int k = 0; k < stores->count; k++) {
        steps[emit->n_nodes + k].is_statement = true;
        add_read(emit, &steps[emit->n_nodes + k], stores->items[k].node);
    }
    return steps;
}

typedef struct {
    int part;      /* that computes it */
    int loaded_in; /* the latest part that has loaded it */
    int last_part; /* that reads it */
    int place;     /* in work */
} lifetime;

typedef struct {
    emitter emit;
    const psoda_statement *steps;
    lifetime *lives;
    psoda_ints vacant;  /* places in work */
    psoda_ints expired; /* those that will be vacant after this part */
    psoda_parts made;
} splitter;

static int step_size(const emitter *emit, int step)
{
    const int cost = step < emit->n_nodes ? psoda_operation_of(emit->nodes[step].op)->cost : 1;
    return cost > 1 ? cost : 1;
}

/* Makes the parts equally large. */
static void assign_parts(splitter *split, psoda_ints schedule, int largest)
{
    long long total = 0;
    for (int k = 0; k < schedule.count; k++)
        total += step_size(&split->emit, schedule.items[k]);
    const long long each = total / (total / largest + 1) + 1;
    total = 0;
    for (int k = 0; k < schedule.count; k++) {
        const int step = schedule.items[k];
        split->lives[step].part = (int)(total / each);
        for (int i = 0; i < PSODA_MAX_OPERANDS; i++)
            split->lives[split->steps[step].reads[i]].last_part = split->lives[step].part;
        total += step_size(&split->emit, step);
    }
}

static bool is_truth(const emitter *emit, int node)
{
    return psoda_operation_of(emit->nodes[node].op)->is_truth;
}

static void print_loads(splitter *split, int step)
{
    const emitter *emit = &split->emit;
    const int part = split->lives[step].part;
    for (int k = 0; k < PSODA_MAX_OPERANDS; k++) {
        const int read = split->steps[step].reads[k];
        lifetime *life = &split->lives[read];
        if (!read || life->part == part || life->loaded_in == part)
            continue;
        life->loaded_in = part;
        psoda_print(emit->text, "    const psoda_%s v%d = PSODA_WORK(work, %d)%s;\n",
                    is_truth(emit, read) ? "mask" : "real", read, life->place,
                    is_truth(emit, read) ? " != 0.0" : "");
        if (life->last_part == part)
            PSODA_PUSH(emit->text->arena, split->expired, life->place);
    }
}

static void print_saving(splitter *split, int step)
{
    lifetime *life = &split->lives[step];
    if (life->last_part <= life->part)
        return;
    life->place = split->vacant.count > 0 ? split->vacant.items[--split->vacant.count]
                                          : split->made.temporaries++;
    psoda_print(split->emit.text, "    PSODA_WORK(work, %d) = %s(v%d);\n", life->place,
                is_truth(&split->emit, step) ? "psoda_one_if" : "", step);
}

/* Loads go out some steps early, since a compiler will not move one past a call. */
static void print_part(splitter *split, const int *steps, int count, const char *target)
{
    psoda_text *text = split->emit.text;
    print_choices(&split->emit, steps, count);
    for (int k = 0, loaded = 0; k < count; k++) {
        for (; loaded < count && loaded <= k + LOOKAHEAD; loaded++)
            print_loads(split, steps[loaded]);
        print_step(&split->emit, steps[k], target);
        print_saving(split, steps[k]);
    }
    psoda_print(text, "}\n");
    while (split->expired.count > 0)
        PSODA_PUSH(text->arena, split->vacant, split->expired.items[--split->expired.count]);
}

psoda_parts psoda_emit_parts(psoda_text *text, const psoda_routine *routine, const char *target,
                             const char *head, int largest)
{
    psoda_arena *arena = text->arena;
    splitter split = {.emit = start_emitter(text, routine, PART_INDENT)};
    split.emit.in_parts = true;
    split.steps = list_statements(&split.emit);
    split.lives = PSODA_NEW(arena, lifetime, split.emit.n_nodes + routine->stores.count);
    const psoda_ints schedule = psoda_schedule_long(arena, routine, split.steps);
    assign_parts(&split, schedule, largest);
    for (int first = 0, end = 0; end < schedule.count; first = end, split.made.count++) {
        const psoda_word number = psoda_word_of("%d", split.made.count);
        const int part = split.lives[schedule.items[first]].part;
        while (end < schedule.count && split.lives[schedule.items[end]].part == part)
            end++;
        psoda_print_form(text, head, &number);
        print_part(&split, &schedule.items[first], end - first, target);
    }
    return split.made;
}
