#include "model/emit/rolled.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "model/emit/straight.h"
#include "model/emit/tasks.h"

enum {
    BODY_INDENT = 20,
    /* A GPU thread waits long for each load, and a compiler will not move one past a store to work.
     * So a loop takes a group of passes at a time, and stores their results after all their loads.
     */
    LARGEST_GROUP = 8,
    MOST_GROUP_INPUTS = 32,
    FEWEST_PASSES_TO_GROUP = 32
};

/* The tasks of one shape and one kind of destination, in the order in which they run. */
typedef psoda_ints loop;

typedef struct {
    psoda_arena *arena;
    psoda_text *tables, *body;
    const psoda_rolled_names *names;
    psoda_tasks found;
    int n_tables;
    /* One value for each pass of a loop, on its way to a table. */
    psoda_ints indices;
    PSODA_LIST(double) numbers;
} roller;

/* ---- Tables. Each of these empties its list, and returns the code for element `at`. ---- */

static psoda_word start_table(roller *roll, const char *type, const char *at)
{
    const int number = roll->n_tables++;
    psoda_print(roll->tables, "PSODA_TABLE %s %s%d[] = {", type, roll->names->prefix, number);
    return psoda_word_of("%s%d[%s]", roll->names->prefix, number, at);
}

static psoda_word tabulate_indices(roller *roll, const char *at)
{
    const int *items = roll->indices.items;
    const int count = roll->indices.count;
    const int stride = count > 1 ? items[1] - items[0] : 0;
    bool is_regular = true;
    bool is_short = true;
    for (int k = 0; k < count; k++) {
        is_regular = is_regular && (k == 0 || items[k] - items[k - 1] == stride);
        is_short = is_short && items[k] <= USHRT_MAX;
    }
    roll->indices.count = 0;
    if (is_regular)
        return psoda_word_of("(%d + %d * (%s))", items[0], stride, at);
    const psoda_word element = start_table(roll, is_short ? "unsigned short" : "int", at);
    psoda_print_ints(roll->tables, items, count);
    psoda_print(roll->tables, "};\n");
    return element;
}

static psoda_word tabulate_numbers(roller *roll, const char *at)
{
    const double *items = roll->numbers.items;
    const int count = roll->numbers.count;
    bool varies = false;
    for (int k = 1; k < count && isfinite(items[0]); k++)
        varies = varies || items[k] != items[0] || signbit(items[k]) != signbit(items[0]);
    roll->numbers.count = 0;
    if (!varies)
        return psoda_number_word(count > 0 ? items[0] : 0.0);
    const psoda_word element = start_table(roll, "double", at);
    for (int k = 0; k < count; k++)
        psoda_print(roll->tables, "%s%s", psoda_separator(k), psoda_number_word(items[k]).text);
    psoda_print(roll->tables, "};\n");
    return element;
}

/* ---- The body of a loop over i. ---- */

static const psoda_task *task_of(const roller *roll, const loop *tasks, int pass)
{
    return &roll->found.tasks.items[tasks->items[pass]];
}

static const char *destination(roller *roll, const loop *tasks)
{
    const char *form = task_of(roll, tasks, 0)->store ? roll->names->target : roll->names->work;
    psoda_word words[PSODA_STORE_INDICES];
    for (int k = 0; k < PSODA_STORE_INDICES; k++) {
        if (!strstr(form, psoda_word_of("$%d", k).text))
            continue;
        for (int pass = 0; pass < tasks->count; pass++) {
            const psoda_task *task = task_of(roll, tasks, pass);
            PSODA_PUSH(roll->arena, roll->indices,
                       task->store ? task->store->indices[k] : task->work);
        }
        words[k] = tabulate_indices(roll, "i");
    }
    psoda_text lvalue = {.arena = roll->arena};
    psoda_print_form(&lvalue, form, words);
    return lvalue.characters;
}

/* For each term, one more than the place of its second value. Empty if no term has one. */
static psoda_word tabulate_factors(roller *roll, const loop *tasks)
{
    bool any = false;
    for (int pass = 0; pass < tasks->count; pass++) {
        const psoda_task *task = task_of(roll, tasks, pass);
        for (int k = task->first; k < task->first + task->count; k++) {
            PSODA_PUSH(roll->arena, roll->indices, roll->found.inputs.items[k].factor + 1);
            any = any || roll->found.inputs.items[k].factor >= 0;
        }
    }
    const psoda_word factor = tabulate_indices(roll, "k");
    return any ? factor : psoda_word_of("%s", "");
}

static void print_sum(roller *roll, const loop *tasks)
{
    int n_terms = 0;
    PSODA_PUSH(roll->arena, roll->indices, 0);
    for (int pass = 0; pass < tasks->count; pass++) {
        n_terms += task_of(roll, tasks, pass)->count;
        PSODA_PUSH(roll->arena, roll->indices, n_terms);
    }
    const psoda_word start = tabulate_indices(roll, "$0");
    for (int pass = 0; pass < tasks->count; pass++) {
        const psoda_task *task = task_of(roll, tasks, pass);
        for (int k = task->first; k < task->first + task->count; k++) {
            PSODA_PUSH(roll->arena, roll->indices, roll->found.inputs.items[k].index);
            PSODA_PUSH(roll->arena, roll->numbers, roll->found.inputs.items[k].value);
        }
    }
    const psoda_word term = psoda_fill(roll->names->work, tabulate_indices(roll, "k"));
    const psoda_word weight = tabulate_numbers(roll, "k");
    const psoda_word factor = tabulate_factors(roll, tasks);
    const char *lvalue = destination(roll, tasks);
    psoda_print(roll->body,
                "            PSODA_ROLLED\n"
                "            for (int i = begin; i < end; i++) {\n"
                "                psoda_real sum = psoda_broadcast(-0.0);\n"
                "                const int last = %s;\n"
                "                PSODA_EACH_GROUP(first, %d, %s, last) {\n"
                "                    psoda_real terms[PSODA_GROUP(%d)], weights[PSODA_GROUP(%d)];\n"
                "                    PSODA_EACH_IN_GROUP(at, k, %d, first, last) {\n"
                "                        terms[at] = %s;\n"
                "                        weights[at] = psoda_broadcast(%s);\n",
                psoda_fill(start.text, psoda_word_of("i + 1")).text, LARGEST_GROUP,
                psoda_fill(start.text, psoda_word_of("i")).text, LARGEST_GROUP, LARGEST_GROUP,
                LARGEST_GROUP, term.text, weight.text);
    if (*factor.text)
        psoda_print(
            roll->body,
            "                        const int factor = %s - 1;\n"
            "                        weights[at] *= factor < 0 ? psoda_broadcast(1.0) : %s;\n",
            factor.text, psoda_fill(roll->names->work, psoda_word_of("factor")).text);
    psoda_print(roll->body,
                "                    }\n"
                "                    PSODA_EACH_IN_GROUP(at, k, %d, first, last)\n"
                "                        sum = first + at == k ? psoda_fma(weights[at], terms[at], "
                "sum) : sum;\n"
                "                }\n"
                "                %s = sum;\n",
                LARGEST_GROUP, lvalue);
}

/* Declares the variable for one leaf of the loop's tree. */
static void print_argument(roller *roll, const loop *tasks, int op, int argument)
{
    for (int pass = 0; pass < tasks->count; pass++) {
        const psoda_input input =
            roll->found.inputs.items[task_of(roll, tasks, pass)->first + argument];
        if (op == PSODA_OP_CONSTANT)
            PSODA_PUSH(roll->arena, roll->numbers, input.value);
        else
            PSODA_PUSH(roll->arena, roll->indices, input.index);
    }
    const psoda_word element =
        op == PSODA_OP_CONSTANT ? tabulate_numbers(roll, "i") : tabulate_indices(roll, "i");
    const char *form = op == PSODA_OP_WORK ? roll->names->work : psoda_operation_of(op)->code;
    psoda_print(roll->body, "%*sconst psoda_real a%d = %s;\n", BODY_INDENT, "", argument,
                psoda_fill(form, element).text);
}

/* Expands the shape into a tree with an argument for each leaf. Minus a shape on the stack means
 * that its operands are done. */
static void print_tree(roller *roll, const loop *tasks)
{
    psoda_arena *arena = roll->arena;
    psoda_graph *tree = psoda_arena_graph(arena, false);
    psoda_ints pending = {0};
    psoda_ints done = {0};
    int n_arguments = 0;
    PSODA_PUSH(arena, pending, task_of(roll, tasks, 0)->shape);
    psoda_store root = {0};
    while (pending.count > 0) {
        const int step = pending.items[--pending.count];
        psoda_node node = roll->found.shapes->nodes[step < 0 ? -step : step];
        const int arity = psoda_operation_of(node.op)->arity;
        if (step > 0 && arity > 0) {
            PSODA_PUSH(arena, pending, -step);
            for (int k = arity - 1; k >= 0; k--)
                PSODA_PUSH(arena, pending, node.operands[k]);
            continue;
        }
        for (int k = arity - 1; k >= 0 && done.count > 0; k--)
            node.operands[k] = done.items[--done.count];
        if (arity == 0) {
            print_argument(roll, tasks, node.op, n_arguments);
            node = (psoda_node){.op = PSODA_OP_ARGUMENT, .value = n_arguments++};
        }
        root.node = psoda_arena_check(arena, tree, psoda_graph_intern(tree, node));
        PSODA_PUSH(arena, done, root.node);
    }
    const psoda_routine routine = {.graph = tree, .stores = {&root, 1}};
    psoda_emit_straight(roll->body, &routine, "results[at]", false, BODY_INDENT);
}

/* Only tasks of one level are sure not to read each other's results. */
static int group_size(const roller *roll, const loop *tasks)
{
    int levels = 1;
    for (int pass = 1; pass < tasks->count; pass++)
        levels += task_of(roll, tasks, pass)->level != task_of(roll, tasks, pass - 1)->level;
    const psoda_task *first = task_of(roll, tasks, 0);
    if (first->shape == PSODA_SUM_SHAPE || tasks->count < FEWEST_PASSES_TO_GROUP)
        return 1;
    int size = LARGEST_GROUP;
    while (size > 1 && (size * first->count > MOST_GROUP_INPUTS || size * levels > tasks->count))
        size /= 2;
    return size;
}

static void print_trees(roller *roll, const loop *tasks, int size)
{
    psoda_print(roll->body,
                "            PSODA_EACH_GROUP(first, %d, begin, end) {\n"
                "                psoda_real results[PSODA_GROUP(%d)];\n"
                "                PSODA_EACH_IN_GROUP(at, i, %d, first, end) {\n",
                size, size, size);
    print_tree(roll, tasks);
    const char *lvalue = destination(roll, tasks);
    psoda_print(roll->body,
                "                }\n"
                "                PSODA_EACH_IN_GROUP(at, i, %d, first, end)\n"
                "                    %s = results[at];\n",
                size, lvalue);
}

static void print_loop(roller *roll, const loop *tasks, int number)
{
    psoda_print(roll->body, "        case %d:\n", number);
    if (task_of(roll, tasks, 0)->shape == PSODA_SUM_SHAPE)
        print_sum(roll, tasks);
    else
        print_trees(roll, tasks, group_size(roll, tasks));
    psoda_print(roll->body, "            }\n"
                            "            break;\n");
}

/* ---- The whole. A loop may run in several stretches, as the values that it needs arrive. ---- */

typedef struct {
    loop *loops;
    int n_loops;
    psoda_ints run_loops, run_begins, run_ends;
} program;

static program group_tasks(const roller *roll)
{
    psoda_arena *arena = roll->arena;
    program made = {0};
    int *numbers = PSODA_NEW(arena, int, 2 * roll->found.shapes->n_nodes); /* of loops, plus 1 */
    made.loops = PSODA_NEW(arena, loop, 2 * roll->found.shapes->n_nodes);
    int *loop_of = PSODA_NEW(arena, int, roll->found.tasks.count);
    for (int k = 0; k < roll->found.tasks.count; k++) {
        const psoda_task *task = &roll->found.tasks.items[k];
        int *number = &numbers[2 * task->shape + (task->store != NULL)];
        if (!*number)
            *number = ++made.n_loops;
        loop_of[k] = *number - 1;
        PSODA_PUSH(arena, made.loops[loop_of[k]], k);
    }
    int *done = PSODA_NEW(arena, int, made.n_loops);
    bool *grouped = PSODA_NEW(arena, bool, made.n_loops);
    for (int number = 0; number < made.n_loops; number++)
        grouped[number] = group_size(roll, &made.loops[number]) > 1;
    for (int k = 0; k < roll->found.tasks.count; k++) {
        const psoda_task *task = &roll->found.tasks.items[k];
        const int number = loop_of[k];
        if (k == 0 || number != loop_of[k - 1] ||
            (grouped[number] && task->level != task[-1].level)) {
            PSODA_PUSH(arena, made.run_loops, number);
            PSODA_PUSH(arena, made.run_begins, done[number]);
            PSODA_PUSH(arena, made.run_ends, 0);
        }
        made.run_ends.items[made.run_ends.count - 1] = ++done[number];
    }
    return made;
}

static psoda_word tabulate_runs(roller *roll, psoda_ints column)
{
    roll->indices = column;
    return tabulate_indices(roll, "run");
}

int psoda_emit_rolled(psoda_text *tables, psoda_text *body, const psoda_routine *routine,
                      const psoda_rolled_names *names)
{
    roller roll = {.arena = body->arena, .tables = tables, .body = body, .names = names};
    roll.found = psoda_find_tasks(roll.arena, routine);
    const program made = group_tasks(&roll);
    if (made.n_loops == 0)
        return 0;
    const psoda_word begin = tabulate_runs(&roll, made.run_begins);
    const psoda_word end = tabulate_runs(&roll, made.run_ends);
    const psoda_word which = tabulate_runs(&roll, made.run_loops);
    psoda_print(body,
                "    PSODA_ROLLED\n"
                "    for (int run = 0; run < %d; run++) {\n"
                "        const int begin = %s, end = %s;\n"
                "        switch (%s) {\n",
                made.run_loops.count, begin.text, end.text, which.text);
    for (int k = 0; k < made.n_loops; k++)
        print_loop(&roll, &made.loops[k], k);
    psoda_print(body, "        }\n"
                      "    }\n");
    return roll.found.n_work;
}
