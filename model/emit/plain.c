#include "model/emit/plain.h"

#include <math.h>
#include <string.h>

#include "model/events.h"

/* Widths, in characters. An expression is cut to about a line, which also bounds its depth. */
enum { WIDEST_EXPRESSION = 72, NAME_WIDTH = 5, BRACKETS_WIDTH = 2 };

/* C's, from the loosest. */
enum { ANY, CHOICE, LOGIC, COMPARISON, SUM, PRODUCT, PREFIX, PRIMARY };

typedef struct {
    const char *form; /* with $0, $1 and $2 for the operands */
    int precedence;
    int needs[PSODA_MAX_OPERANDS]; /* an operand that binds less tightly gets brackets */
} syntax;

static const syntax operators[PSODA_NODE_KINDS] = {
    [PSODA_OP_NEGATE] = {"-$0", PREFIX, {PREFIX}},
    [PSODA_OP_NOT] = {"!$0", COMPARISON, {PREFIX}},
    [PSODA_OP_TO_FLOAT] = {"(double)(float)$0", PREFIX, {PREFIX}},
    [PSODA_OP_HOLD] = {PSODA_HOLD_NAME "($0)", PRIMARY, {ANY}},
    [PSODA_OP_ADD] = {"$0 + $1", SUM, {SUM, PRODUCT}},
    [PSODA_OP_SUBTRACT] = {"$0 - $1", SUM, {SUM, PRODUCT}},
    [PSODA_OP_MULTIPLY] = {"$0 * $1", PRODUCT, {PRODUCT, PREFIX}},
    [PSODA_OP_DIVIDE] = {"$0 / $1", PRODUCT, {PRODUCT, PREFIX}},
    [PSODA_OP_LESS] = {"$0 < $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_LESS_EQUAL] = {"$0 <= $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_GREATER] = {"$0 > $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_GREATER_EQUAL] = {"$0 >= $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_EQUAL] = {"$0 == $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_NOT_EQUAL] = {"$0 != $1", COMPARISON, {SUM, SUM}},
    [PSODA_OP_AND] = {"$0 && $1", LOGIC, {COMPARISON, COMPARISON}},
    [PSODA_OP_OR] = {"$0 || $1", LOGIC, {COMPARISON, COMPARISON}},
    [PSODA_OP_SELECT] = {"$0 ? $1 : $2", CHOICE, {LOGIC, LOGIC, CHOICE}},
    [PSODA_OP_TIME] = {"t", PRIMARY, {ANY}},
    [PSODA_OP_STATE] = {"y[$0]", PRIMARY, {ANY}},
    [PSODA_OP_PARAM] = {"p[$0]", PRIMARY, {ANY}},
    [PSODA_OP_FIRED] = {"fired[$0]", PRIMARY, {ANY}},
};

static const syntax calls[] = {{"($0)", PRIMARY, {ANY}}, {"($0, $1)", PRIMARY, {ANY, ANY}}};

/* Writes one function. */
typedef struct {
    psoda_text *text;
    const psoda_graph *graph;
    psoda_stores stores;
    int *uses;
    int *names; /* for each node, the number of its variable, or 0 */
} writer;

static const syntax *syntax_of(int op)
{
    const psoda_operation *operation = psoda_operation_of(op);
    return operation->name ? &calls[operation->arity - 1] : &operators[op];
}

static psoda_word leaf_word(const psoda_node *node)
{
    if (node->op != PSODA_OP_CONSTANT)
        return psoda_fill(operators[node->op].form, psoda_word_of("%d", (int)node->value));
    if (isfinite(node->value))
        return psoda_number_word(node->value);
    return psoda_word_of("%s%s", signbit(node->value) ? "-" : "",
                         isnan(node->value) ? "(double)NAN" : "HUGE_VAL");
}

/* ---- Variables are for the values that are shared, or would make a line too long. ---- */

static void choose_names(writer *write)
{
    const psoda_node *nodes = write->graph->nodes;
    int *widths = PSODA_NEW(write->text->arena, int, write->graph->n_nodes);
    for (int i = 1; i < write->graph->n_nodes; i++) {
        const int *operands = nodes[i].operands;
        if (!write->uses[i] || !operands[0]) {
            widths[i] = write->uses[i] ? (int)strlen(leaf_word(&nodes[i]).text) : 0;
            continue;
        }
        int width = (int)strlen(syntax_of(nodes[i].op)->form) + widths[operands[0]] +
                    widths[operands[1]] + widths[operands[2]] - BRACKETS_WIDTH;
        for (int pass = 0; pass < PSODA_MAX_OPERANDS && width > WIDEST_EXPRESSION; pass++) {
            int widest = 0;
            for (int k = 0; k < PSODA_MAX_OPERANDS; k++) {
                if (nodes[operands[k]].operands[0] && widths[operands[k]] > widths[widest])
                    widest = operands[k];
            }
            if (!widest)
                break;
            width -= widths[widest] - NAME_WIDTH;
            widths[widest] = NAME_WIDTH;
            write->names[widest] = 1;
        }
        write->names[i] = write->uses[i] > 1;
        widths[i] = write->names[i] ? NAME_WIDTH : width;
    }
}

/* ---- Expressions. ---- */

static void print_operation(const writer *write, int index);

/* A truth is an int in C, and must not bring integer arithmetic with it. */
static void print_operand(const writer *write, int index, int needs, bool is_tested)
{
    const psoda_node *node = &write->graph->nodes[index];
    if (write->names[index]) {
        psoda_print(write->text, "v%d", write->names[index]);
        return;
    }
    const bool is_int = psoda_operation_of(node->op)->is_truth || node->op == PSODA_OP_FIRED;
    if (is_int && !is_tested) {
        psoda_print(write->text, "(double)");
        needs = PREFIX;
    }
    if (!node->operands[0]) {
        psoda_print(write->text, "%s", leaf_word(node).text);
        return;
    }
    /* Compilers warn of arithmetic that is tested as it stands. */
    const bool compared = is_tested && !is_int;
    const bool bracketed = compared || syntax_of(node->op)->precedence < needs;
    psoda_print(write->text, "%s%s", compared ? "(" : "", bracketed ? "(" : "");
    print_operation(write, index);
    psoda_print(write->text, "%s%s", bracketed ? ")" : "", compared ? " != 0.0)" : "");
}

static void print_operation(const writer *write, int index)
{
    const psoda_node *node = &write->graph->nodes[index];
    const syntax *rule = syntax_of(node->op);
    const char *name = psoda_operation_of(node->op)->name;
    const char *form = rule->form;
    if (name)
        psoda_print(write->text, "%s", name);
    for (const char *place; (place = strchr(form, '$')); form = place + 2) {
        const int k = place[1] - '0';
        psoda_print(write->text, "%.*s", (int)(place - form), form);
        print_operand(write, node->operands[k], rule->needs[k], psoda_tests_operand(node->op, k));
    }
    psoda_print(write->text, "%s", form);
}

/* ---- Functions. ---- */

static void print_unused(const writer *write, bool has_fired)
{
    unsigned depends = has_fired ? 0 : PSODA_ON_FIRED;
    for (int k = 0; k < write->stores.count; k++)
        depends |= write->graph->nodes[write->stores.items[k].node].depends;
    static const char *const inputs[] = {"p", "t", "y", "fired"}; /* by their bits */
    for (unsigned k = 0; k < sizeof inputs / sizeof *inputs; k++) {
        if (!(depends & (1U << k)))
            psoda_print(write->text, "    (void)%s;\n", inputs[k]);
    }
}

static writer start_body(psoda_text *text, const psoda_graph *graph, psoda_stores stores,
                         bool has_fired)
{
    writer write = {text, graph, stores,
                    psoda_count_uses(text->arena, &(psoda_routine){graph, stores, 0.0}),
                    PSODA_NEW(text->arena, int, graph->n_nodes)};
    choose_names(&write);
    psoda_print(text, "{\n");
    print_unused(&write, has_fired);
    for (int i = 1, count = 0; i < graph->n_nodes; i++) {
        if (!write.names[i])
            continue;
        write.names[i] = ++count;
        psoda_print(text, "    const double v%d = ", count);
        print_operation(&write, i);
        psoda_print(text, ";\n");
    }
    return write;
}

static void print_stores(const writer *write, const char *target)
{
    for (int k = 0; k < write->stores.count; k++) {
        psoda_print(write->text, "    %s = ", psoda_fill(target, psoda_word_of("%d", k)).text);
        print_operand(write, write->stores.items[k].node, ANY, false);
        psoda_print(write->text, ";\n");
    }
}

static void print_function(psoda_text *text, const psoda_graph *graph, const char *name,
                           const char *output, psoda_outputs values)
{
    if (values.count == 0)
        return;
    psoda_print(text, "\nvoid %s(double t, const double *y, const double *p, double *%s)\n", name,
                output);
    const writer write =
        start_body(text, graph, psoda_list_stores(text->arena, values.nodes, values.count), false);
    print_stores(&write, psoda_word_of("%s[$0]", output).text);
    psoda_print(text, "}\n");
}

static void print_on_root(psoda_text *text, const psoda_graph *graph)
{
    psoda_print(text, "\nvoid on_root(double t, const int *fired, double *y, double *p)\n");
    const writer write = start_body(text, graph, psoda_list_changes(text->arena, graph), true);
    print_stores(&write, "const double next$0");
    for (int k = 0; k < write.stores.count; k++) {
        const int index = write.stores.items[k].indices[1];
        const bool is_state = index < graph->n_states;
        psoda_print(text, "    %c[%d] = next%d;\n", is_state ? 'y' : 'p',
                    is_state ? index : index - graph->n_states, k);
    }
    psoda_print(text, "}\n");
}

void psoda_emit_plain(psoda_text *text, const psoda_graph *graph)
{
    const psoda_outputs roots = graph->outputs[PSODA_OUTPUT_ROOTS];
    const psoda_outputs observables = graph->outputs[PSODA_OUTPUT_OBSERVABLES];
    psoda_print(text,
                "/* Written by polysoda, for STATES %d PARAMS %d ROOTS %d OBSERVABLES %d. */\n"
                "#include <math.h>\n",
                graph->n_states, graph->n_params, roots.count, observables.count);
    if (psoda_graph_holds_values(graph))
        psoda_print(text,
                    "\nstatic inline double " PSODA_HOLD_NAME "(double x)\n{\n    return x;\n}\n");
    print_function(text, graph, "rhs", "f",
                   (psoda_outputs){.nodes = graph->derivatives, .count = graph->n_states});
    print_function(text, graph, "roots", "g", roots);
    if (psoda_graph_has_on_root(graph))
        print_on_root(text, graph);
    print_function(text, graph, "observe", "values", observables);
}
