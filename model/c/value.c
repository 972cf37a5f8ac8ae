/* Arithmetic on values that may be unknown. integer.c has the integer operators. */
#include <math.h>

#include "model/c/machine.h"

/* ---- Nodes. ---- */

int psoda_c_checked_node(c_machine *machine, int node)
{
    if (node)
        return node;
    if (psoda_graph_status(machine->graph, NULL) == PSODA_OUT_OF_MEMORY)
        psoda_c_out_of_memory(machine->reader);
    psoda_c_give_up(machine->reader, machine->place,
                    "unrolled, it has more than the limit of %d operations", PSODA_MAX_NODES);
}

int psoda_c_constant_node(c_machine *machine, double value)
{
    return psoda_c_checked_node(machine, psoda_graph_constant(machine->graph, value).id);
}

int psoda_c_operation_node(c_machine *machine, int op, int a, int b)
{
    return psoda_c_checked_node(machine, psoda_graph_node(machine->graph, op, a, b, 0));
}

int psoda_c_node_of(c_machine *machine, const c_value *value)
{
    if (c_is_integer(value->kind))
        return psoda_c_ranged(machine, value).node;
    return value->node ? value->node : psoda_c_constant_node(machine, value->real);
}

static c_value unknown(c_kind kind, int node)
{
    if (c_is_integer(kind))
        return psoda_c_any_integer(kind, node);
    return (c_value){.kind = (unsigned char)kind, .state = C_SET, .node = node};
}

static c_value unknown_truth(int node, bool from_integers)
{
    c_value truth = unknown(C_BOOL, node);
    truth.kind = C_INT;
    truth.from_integers = from_integers;
    return truth;
}

static bool is_truth_node(const c_machine *machine, int node)
{
    return node && psoda_operation_of(machine->graph->nodes[node].op)->is_truth;
}

c_value psoda_c_guess(c_machine *machine, c_kind kind)
{
    if (!c_is_arithmetic(kind))
        return (c_value){.kind = (unsigned char)kind, .state = C_UNTRACKED};
    if (!machine->last_guess)
        machine->last_guess = psoda_c_checked_node(machine, psoda_graph_time(machine->graph).id);
    machine->last_guess = psoda_c_operation_node(machine, PSODA_OP_SIN, machine->last_guess, 0);
    return unknown(kind, machine->last_guess);
}

/* ---- Conversions. ---- */

static c_value rounded_to(c_machine *machine, c_kind kind, int node, double real)
{
    if (!node)
        return c_known_real(kind, kind == C_FLOAT ? (double)(float)real : real);
    if (kind == C_FLOAT)
        node = psoda_c_operation_node(machine, PSODA_OP_TO_FLOAT, node, 0);
    return unknown(kind, node);
}

static c_value integer_to_real(c_machine *machine, const c_value *value, c_kind kind)
{
    if (is_truth_node(machine, value->node))
        return unknown(kind, value->node);
    if (value->node) { /* adding 0 turns -0 into 0 */
        const int zero = psoda_c_constant_node(machine, 0.0);
        const int node = psoda_c_operation_node(machine, PSODA_OP_ADD, value->node, zero);
        return rounded_to(machine, kind, node, 0.0);
    }
    const uint64_t bits = (uint64_t)value->integer;
    if (kind == C_FLOAT) /* by way of double it would round twice */
        return c_known_real(kind,
                            (double)(value->kind == C_ULONG ? (float)bits : (float)value->integer));
    return c_known_real(kind, value->kind == C_ULONG ? (double)bits : (double)value->integer);
}

static c_value real_to_integer(c_machine *machine, const c_value *value, c_kind kind)
{
    if (value->node)
        return unknown(kind, psoda_c_operation_node(machine, PSODA_OP_TRUNC, value->node, 0));
    const c_value range = psoda_c_any_integer(kind, 0);
    const double whole = trunc(value->real);
    if (!(whole >= range.low && whole < range.high + 1.0))
        psoda_c_fault(machine, "%g does not fit the integer type that it is converted to",
                      value->real);
    return c_known_integer(kind, kind == C_ULONG ? (int64_t)(uint64_t)whole : (int64_t)whole);
}

c_value psoda_c_convert(c_machine *machine, const c_value *value, c_kind kind)
{
    if (value->kind == kind)
        return *value;
    if (kind == C_BOOL) {
        c_value truth = psoda_c_truth(machine, value);
        truth.kind = C_BOOL;
        return truth;
    }
    if (!c_is_arithmetic(value->kind) || !c_is_arithmetic(kind))
        psoda_c_give_up(machine->reader, machine->place, "it uses a pointer as a number");
    if (c_is_integer(value->kind))
        return c_is_integer(kind) ? psoda_c_convert_integer(machine, value, kind)
                                  : integer_to_real(machine, value, kind);
    return c_is_integer(kind) ? real_to_integer(machine, value, kind)
                              : rounded_to(machine, kind, value->node, value->real);
}

c_value psoda_c_truth(c_machine *machine, const c_value *value)
{
    if (value->state != C_SET || value->kind > C_POINTER || value->kind == C_VOID)
        psoda_c_give_up(machine->reader, machine->place, "it tests a pointer that is not known");
    if (value->kind == C_POINTER)
        return c_known_integer(C_INT, value->object != 0);
    if (is_truth_node(machine, value->node))
        return unknown_truth(value->node, value->from_integers);
    const c_value zero = c_known_integer(C_INT, 0);
    return psoda_c_binary(machine, C_NOT_EQUAL, value, &zero);
}

/* ---- Operators. ---- */

/* For + - * / and sqrt, rounding a double result to float gives the float result. */
c_value psoda_c_real_operation(c_machine *machine, int op, const c_value *left,
                               const c_value *right)
{
    if (!left->node && !(right && right->node)) {
        const double operands[PSODA_MAX_OPERANDS] = {left->real, right ? right->real : 0.0};
        return rounded_to(machine, left->kind, 0, psoda_operation_apply(op, operands));
    }
    const int a = psoda_c_node_of(machine, left);
    const int b = right ? psoda_c_node_of(machine, right) : 0;
    return rounded_to(machine, left->kind, psoda_c_operation_node(machine, op, a, b), 0.0);
}

static int op_of(int code)
{
    static const unsigned char ops[] = {['+'] = PSODA_OP_ADD,
                                        ['-'] = PSODA_OP_SUBTRACT,
                                        ['*'] = PSODA_OP_MULTIPLY,
                                        ['/'] = PSODA_OP_DIVIDE,
                                        ['<'] = PSODA_OP_LESS,
                                        ['>'] = PSODA_OP_GREATER,
                                        [C_LESS_EQUAL] = PSODA_OP_LESS_EQUAL,
                                        [C_GREATER_EQUAL] = PSODA_OP_GREATER_EQUAL,
                                        [C_EQUAL] = PSODA_OP_EQUAL,
                                        [C_NOT_EQUAL] = PSODA_OP_NOT_EQUAL};
    return ops[code];
}

static c_value compare_known(int op, double left, double right)
{
    const double operands[PSODA_MAX_OPERANDS] = {left, right};
    return c_known_integer(C_INT, psoda_operation_apply(op, operands) != 0.0);
}

static c_value compare_integers(c_machine *machine, int op, const c_value *left,
                                const c_value *right)
{
    if (!left->node && !right->node) {
        const bool is_less = left->kind == C_ULONG
                                 ? (uint64_t)left->integer < (uint64_t)right->integer
                                 : left->integer < right->integer;
        return compare_known(op, left->integer == right->integer ? 0 : (is_less ? -1 : 1), 0.0);
    }
    const c_value a = psoda_c_ranged(machine, left);
    const c_value b = psoda_c_ranged(machine, right);
    /* The ranges may settle it, which ends a loop such as i < (t > 1 ? 2 : 3). */
    const c_value smallest = compare_known(op, a.low, b.high);
    const bool is_ordering = op != PSODA_OP_EQUAL && op != PSODA_OP_NOT_EQUAL;
    if (is_ordering ? smallest.integer == compare_known(op, a.high, b.low).integer
                    : a.high < b.low || a.low > b.high)
        return smallest;
    return unknown_truth(psoda_c_operation_node(machine, op, a.node, b.node), true);
}

c_value psoda_c_binary(c_machine *machine, int code, const c_value *left, const c_value *right)
{
    const bool is_shift = code == C_SHIFT_LEFT || code == C_SHIFT_RIGHT;
    const c_kind kind = c_common_kind(left->kind, is_shift ? left->kind : right->kind);
    const c_value a = psoda_c_convert(machine, left, kind);
    const c_value b = is_shift ? *right : psoda_c_convert(machine, right, kind);
    if (c_is_integer(kind))
        return c_is_comparison(code) ? compare_integers(machine, op_of(code), &a, &b)
                                     : psoda_c_integer_operation(machine, code, &a, &b);
    if (!c_is_comparison(code))
        return psoda_c_real_operation(machine, op_of(code), &a, &b);
    if (!a.node && !b.node)
        return compare_known(op_of(code), a.real, b.real);
    const int first = psoda_c_node_of(machine, &a);
    const int second = psoda_c_node_of(machine, &b);
    return unknown_truth(psoda_c_operation_node(machine, op_of(code), first, second), false);
}

c_value psoda_c_unary(c_machine *machine, int code, const c_value *operand)
{
    if (code == '!') {
        const c_value truth = psoda_c_truth(machine, operand);
        if (!truth.node)
            return c_known_integer(C_INT, !truth.integer);
        return unknown_truth(psoda_c_operation_node(machine, PSODA_OP_NOT, truth.node, 0),
                             truth.from_integers);
    }
    const c_value value = psoda_c_convert(machine, operand, c_common_kind(operand->kind, C_INT));
    if (code == '+')
        return value;
    if (!c_is_integer(value.kind))
        return psoda_c_real_operation(machine, PSODA_OP_NEGATE, &value, NULL);
    const c_value minuend = c_known_integer(C_INT, code == '~' ? -1 : 0);
    return psoda_c_binary(machine, '-', &minuend, &value);
}

/* ---- Joining paths. ---- */

static bool is_same(const c_value *a, const c_value *b)
{
    if (a->state != b->state || a->state != C_SET)
        return a->state == b->state;
    if (a->kind != b->kind || a->node != b->node)
        return false;
    if (a->kind == C_POINTER)
        return a->object == b->object && a->serial == b->serial && a->first == b->first &&
               a->last == b->last && a->stride == b->stride;
    if (a->node)
        return !c_is_integer(a->kind) || (a->low == b->low && a->high == b->high);
    return a->integer == b->integer; /* for reals, the same bits */
}

/* One side of a choice as a node, with its range if it is an integer. */
static c_value side(c_machine *machine, const c_value *value, c_kind kind)
{
    if (value->state == C_UNSET)
        return unknown(kind, psoda_c_constant_node(machine, (double)NAN));
    c_value result = value->state == C_ZERO ? c_known_integer(kind, 0) : *value;
    if (c_is_integer(kind))
        return psoda_c_ranged(machine, &result);
    result.node = psoda_c_node_of(machine, &result);
    return result;
}

static int select_node(c_machine *machine, int condition, int yes, int no)
{
    psoda_graph *graph = machine->graph;
    if (is_truth_node(machine, yes) && no == psoda_c_constant_node(machine, 0.0))
        return psoda_c_operation_node(machine, PSODA_OP_AND, condition, yes);
    if (is_truth_node(machine, no) && psoda_graph_node_is(graph, yes, 1.0))
        return psoda_c_operation_node(machine, PSODA_OP_OR, condition, no);
    return psoda_c_checked_node(machine,
                                psoda_graph_node(graph, PSODA_OP_SELECT, condition, yes, no));
}

c_value psoda_c_choose(c_machine *machine, int condition, const c_value *yes, const c_value *no)
{
    if (is_same(yes, no))
        return *yes;
    const c_kind kind = yes->state == C_SET ? yes->kind : no->kind;
    if (yes->state != C_SET && no->state != C_SET) /* zero on one side, of a kind not yet known */
        return (c_value){.state = C_UNTRACKED};
    if (!c_is_arithmetic(kind) || yes->state == C_UNTRACKED || no->state == C_UNTRACKED ||
        (yes->state == no->state && yes->kind != no->kind))
        return (c_value){.kind = (unsigned char)kind, .state = C_UNTRACKED};
    const c_value a = side(machine, yes, kind);
    const c_value b = side(machine, no, kind);
    c_value result = unknown(kind, select_node(machine, condition, a.node, b.node));
    if (c_is_integer(kind)) {
        result.low = fmin((yes->state == C_UNSET ? b : a).low, (no->state == C_UNSET ? a : b).low);
        result.high =
            fmax((yes->state == C_UNSET ? b : a).high, (no->state == C_UNSET ? a : b).high);
        result.from_integers = a.from_integers || b.from_integers;
    }
    return result;
}
