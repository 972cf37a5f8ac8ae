/* Runs expressions. */
#include <string.h>

#include "model/c/machine.h"

void psoda_c_descend(c_machine *machine, c_place place)
{
    machine->place = place;
    psoda_c_spend(machine->reader, place, 1);
    if (++machine->depth > C_MAX_RUN_DEPTH)
        psoda_c_give_up(machine->reader, place,
                        "calls, statements and expressions nest deeper than the limit of %d",
                        C_MAX_RUN_DEPTH);
}

c_value psoda_c_evaluate_truth(c_machine *machine, const c_expression *expression)
{
    const c_value value = psoda_c_evaluate(machine, expression);
    return psoda_c_truth(machine, &value);
}

/* ---- Places. ---- */

/* A row of a table, or an array in a struct, has bounds of its own inside the object. */
static void check_index(c_machine *machine, const c_expression *element, const c_value *index)
{
    const c_expression *array = element->left;
    const long length = array->type->shape->length;
    const bool is_row = element->type->kind == C_ARRAY; /* may serve as a pointer to the end */
    if (array->type->kind != C_ARRAY || !length || index->node ||
        (index->integer >= 0 && index->integer < length + is_row))
        return;
    const char *part = array->kind == C_ELEMENT ? "a row of " : "";
    while (array->kind == C_ELEMENT)
        array = array->left;
    const bool is_named = array->kind == C_NAME || array->kind == C_MEMBER;
    psoda_c_fault(
        machine, "index %lld is outside %s%s, which has %ld element%s", (long long)index->integer,
        part, is_named ? array->symbol->name->text : "an array", length, length == 1 ? "" : "s");
}

static c_value locate(c_machine *machine, const c_expression *expression, bool is_accessed)
{
    if (expression->kind == C_NAME) {
        machine->place = expression->place;
        return psoda_c_address_of(machine, expression->symbol);
    }
    if (expression->kind == C_COMPOUND_LITERAL) {
        const c_value address = psoda_c_create(machine, expression->type, NULL);
        psoda_c_initialise(machine, expression->symbol, &address);
        return address;
    }
    if (expression->kind != C_MEMBER && expression->kind != C_ELEMENT)
        return psoda_c_evaluate(machine, expression); /* a string, or unread */
    c_value base = psoda_c_evaluate(machine, expression->left);
    base.kind = C_POINTER;
    if (expression->kind == C_MEMBER) {
        const c_value cell = c_known_integer(C_LONG, expression->symbol->number);
        return psoda_c_offset(machine, &base, &cell, 1);
    }
    if (!expression->right)
        return base;
    const c_value index = psoda_c_evaluate(machine, expression->right);
    if (is_accessed)
        check_index(machine, expression, &index);
    return psoda_c_offset(machine, &base, &index, expression->type->shape->cells);
}

static c_value value_at(c_machine *machine, const c_value *address, const c_type *type)
{
    if (type->kind == C_VOID || type->kind == C_FUNCTION)
        psoda_c_give_up(machine->reader, machine->place, "it follows a pointer to no value");
    if (type->kind < C_ARRAY)
        return psoda_c_load(machine, address, type->kind);
    c_value whole = *address;
    whole.kind = type->kind == C_ARRAY ? C_POINTER : C_STRUCT;
    return whole;
}

/* ---- Choices. ---- */

/* A side of ?: or, with no expression, the constant side of && or ||. */
static void store_side(c_machine *machine, const c_expression *whole, const c_expression *side,
                       const c_value *result)
{
    c_value value = c_known_integer(C_INT, whole->operation == C_OR);
    if (side)
        value = whole->kind == C_CHOICE ? psoda_c_evaluate(machine, side)
                                        : psoda_c_evaluate_truth(machine, side);
    if (whole->type->kind != C_VOID)
        psoda_c_store(machine, result, whole->type, &value);
}

static c_value run_both_sides(c_machine *machine, const c_expression *whole, const c_value *truth,
                              const c_expression *yes, const c_expression *no)
{
    const int n_objects = machine->objects.count;
    const c_value result = psoda_c_create(machine, whole->type, NULL);
    const int region = psoda_c_open(machine, C_IN_CHOICE);
    psoda_c_fork(machine, truth);
    store_side(machine, whole, yes, &result);
    psoda_c_end_fork(machine, region);
    store_side(machine, whole, no, &result);
    psoda_c_close(machine);
    const c_kind kind = whole->type->kind;
    c_value value = {.kind = C_VOID};
    if (kind != C_VOID)
        value = value_at(machine, &result, whole->type);
    if (kind != C_STRUCT)
        psoda_c_release(machine, n_objects);
    return value;
}

static c_value evaluate_choice(c_machine *machine, const c_expression *choice)
{
    const c_value truth = psoda_c_evaluate_truth(machine, choice->condition);
    if (truth.node)
        return run_both_sides(machine, choice, &truth, choice->left, choice->right);
    const c_value value = psoda_c_evaluate(machine, truth.integer ? choice->left : choice->right);
    return psoda_c_convert_to(machine, &value, choice->type);
}

static c_value evaluate_logical(c_machine *machine, const c_expression *whole, const c_value *left)
{
    const bool is_or = whole->operation == C_OR;
    const c_value truth = psoda_c_truth(machine, left);
    if (truth.node) {
        c_value result = run_both_sides(machine, whole, &truth, is_or ? NULL : whole->right,
                                        is_or ? whole->right : NULL);
        result.from_integers |= truth.from_integers;
        return result;
    }
    return truth.integer == is_or ? truth : psoda_c_evaluate_truth(machine, whole->right);
}

/* ---- Operators. ---- */

static c_value relate_pointers(c_machine *machine, const c_expression *whole, const c_value *left,
                               const c_value *right)
{
    const int code = whole->operation;
    const bool are_pointers = left->kind == C_POINTER && right->kind == C_POINTER;
    if (left->state == C_SET && right->state == C_SET && !left->node && !right->node) {
        const c_value a = c_known_integer(C_LONG, left->first);
        const c_value b = c_known_integer(C_LONG, right->first);
        const long step = are_pointers ? whole->left->type->target->shape->cells : 0;
        if (step && left->serial == right->serial)
            return code == '-' ? c_known_integer(C_LONG, (a.integer - b.integer) / step)
                               : psoda_c_binary(machine, code, &a, &b);
        const bool left_is_null = !psoda_c_truth(machine, left).integer;
        const bool right_is_null = !psoda_c_truth(machine, right).integer;
        if ((code == C_EQUAL || code == C_NOT_EQUAL) && (left_is_null || right_is_null))
            return c_known_integer(C_INT, (left_is_null == right_is_null) == (code == C_EQUAL));
    }
    psoda_c_give_up(machine->reader, machine->place,
                    "it compares pointers that are not known to be in one array");
}

/* whole is a C_BINARY or a compound assignment. */
static c_value operate(c_machine *machine, const c_expression *whole, const c_value *left,
                       const c_value *right)
{
    const int code = whole->operation;
    machine->place = whole->place;
    if (left->kind != C_POINTER && right->kind != C_POINTER)
        return psoda_c_binary(machine, code, left, right);
    if (c_is_comparison(code) || left->kind == right->kind)
        return relate_pointers(machine, whole, left, right);
    if (whole->type->kind != C_POINTER)
        psoda_c_give_up(machine->reader, machine->place, "it uses a pointer as a number");
    const long step = whole->type->target->shape->cells;
    return left->kind == C_POINTER
               ? psoda_c_offset(machine, left, right, code == '-' ? -step : step)
               : psoda_c_offset(machine, right, left, step);
}

static c_value evaluate_binary(c_machine *machine, const c_expression *whole)
{
    const c_expression *part = whole;
    while (part->left->kind == C_BINARY)
        part = part->left;
    c_value value = psoda_c_evaluate(machine, part->left);
    for (;; part = part->next) {
        psoda_c_spend(machine->reader, part->place, 1);
        if (part->operation == C_AND || part->operation == C_OR) {
            value = evaluate_logical(machine, part, &value);
        } else {
            const c_value right = psoda_c_evaluate(machine, part->right);
            value = part->operation == ',' ? right : operate(machine, part, &value, &right);
        }
        if (part == whole)
            return value;
    }
}

static c_value evaluate_assignment(c_machine *machine, const c_expression *assignment)
{
    c_value value = psoda_c_evaluate(machine, assignment->right);
    const c_value address = locate(machine, assignment->left, true);
    c_value old = {0};
    if (assignment->operation) {
        old = value_at(machine, &address, assignment->type);
        value = operate(machine, assignment, &old, &value);
    }
    machine->place = assignment->place;
    value = psoda_c_convert_to(machine, &value, assignment->type);
    psoda_c_store(machine, &address, assignment->type, &value);
    return assignment->kind == C_POSTFIX ? old : value;
}

static c_value call_own(c_machine *machine, c_symbol *function, int count)
{
    const c_value result = psoda_c_call(machine, function, count);
    const bool held = result.kind == C_DOUBLE && result.node && result.state == C_SET &&
                      strcmp(function->name->text, PSODA_HOLD_NAME) == 0;
    return held ? psoda_c_real_operation(machine, PSODA_OP_HOLD, &result, NULL) : result;
}

static c_value evaluate_call(c_machine *machine, const c_expression *call)
{
    int count = 0;
    for (const c_expression *argument = call->left; argument; argument = argument->next, count++) {
        const c_value value = psoda_c_evaluate(machine, argument);
        C_PUSH(machine->reader, &machine->arguments, value);
    }
    machine->place = call->place;
    if (call->symbol->body)
        return call_own(machine, call->symbol, count);
    machine->arguments.count -= count;
    const c_value *arguments = count ? &machine->arguments.items[machine->arguments.count] : NULL;
    return psoda_c_call_library(machine, call, arguments, count);
}

static c_value evaluate_size(c_machine *machine, const c_shape *shape)
{
    if (shape->cells == 0 || shape->cells > C_MAX_CELLS)
        psoda_c_give_up(machine->reader, machine->place, "this size is not known");
    return c_known_integer(C_ULONG, shape->bytes);
}

static c_value evaluate_unary(c_machine *machine, const c_expression *expression)
{
    /* (void)x only quiets a warning, and x need not be set. */
    if (expression->type->kind == C_VOID && expression->left->kind == C_NAME)
        return (c_value){.kind = C_VOID};
    const c_value operand = psoda_c_evaluate(machine, expression->left);
    if (expression->type->kind == C_POINTER)
        return psoda_c_convert_pointer(machine, &operand, expression->type->target, true);
    if (expression->kind == C_CAST)
        return psoda_c_convert_to(machine, &operand, expression->type);
    return psoda_c_unary(machine, expression->operation, &operand);
}

static c_value evaluate_lvalue(c_machine *machine, const c_expression *expression)
{
    const c_value address = locate(machine, expression, true);
    return value_at(machine, &address, expression->type);
}

static c_value dispatch(c_machine *machine, const c_expression *expression)
{
    switch (expression->kind) {
    case C_INTEGER_LITERAL:
        return c_known_integer(expression->type->kind, expression->integer);
    case C_REAL_LITERAL:
        return c_known_real(expression->type->kind, expression->real);
    case C_STRING_LITERAL:
        return (c_value){.kind = C_POINTER, .state = C_UNTRACKED};
    case C_UNREAD:
        psoda_c_give_up(machine->reader, expression->place, "it uses %s, which a graph cannot",
                        expression->reason);
    case C_ADDRESS:
        return locate(machine, expression->left, false);
    case C_UNARY:
    case C_CAST:
        return evaluate_unary(machine, expression);
    case C_BINARY:
        return evaluate_binary(machine, expression);
    case C_ASSIGNMENT:
    case C_POSTFIX:
        return evaluate_assignment(machine, expression);
    case C_CHOICE:
        return evaluate_choice(machine, expression);
    case C_CALL:
        return evaluate_call(machine, expression);
    case C_SIZE:
        return evaluate_size(machine, expression->measured->shape);
    default:
        return evaluate_lvalue(machine, expression);
    }
}

c_value psoda_c_evaluate(c_machine *machine, const c_expression *expression)
{
    psoda_c_descend(machine, expression->place);
    const c_value value = dispatch(machine, expression);
    machine->depth--;
    return value;
}

int64_t psoda_c_constant_value(c_reader *reader, const c_expression *expression)
{
    return psoda_c_evaluate(reader->machine, expression).integer;
}
