/* The functions of the standard library that a graph can hold. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "model/c/machine.h"

enum { CALL_STEPS = 16 }; /* for finding the function */

typedef enum {
    MATH,       /* an operation of the graph */
    TO_INTEGER, /* the same, with an integer result */
    ABSOLUTE,
    CLASSIFY,
    SCALE,
    QUIET_NAN,
    FILL,
    COPY,
    INEXACT /* known, but a graph has no equal */
} routine_kind;

typedef struct {
    const char *name;
    routine_kind kind;
    int op, arity;
    c_kind operand, result;
} routine;

static const routine routines[] = {
    {"nearbyint", MATH, PSODA_OP_RINT, 1, C_DOUBLE, C_DOUBLE},
    {"lround", TO_INTEGER, PSODA_OP_ROUND, 1, C_DOUBLE, C_LONG},
    {"llround", TO_INTEGER, PSODA_OP_ROUND, 1, C_DOUBLE, C_LONG},
    {"lrint", TO_INTEGER, PSODA_OP_RINT, 1, C_DOUBLE, C_LONG},
    {"llrint", TO_INTEGER, PSODA_OP_RINT, 1, C_DOUBLE, C_LONG},
    {"abs", ABSOLUTE, 0, 1, C_INT, C_INT},
    {"labs", ABSOLUTE, 0, 1, C_LONG, C_LONG},
    {"llabs", ABSOLUTE, 0, 1, C_LONG, C_LONG},
    {"isnan", CLASSIFY, C_NOT_EQUAL, 1, C_DOUBLE, C_INT},
    {"isinf", CLASSIFY, C_EQUAL, 1, C_DOUBLE, C_INT},
    {"isfinite", CLASSIFY, '<', 1, C_DOUBLE, C_INT},
    {"ldexp", SCALE, 0, 2, C_DOUBLE, C_DOUBLE},
    {"scalbn", SCALE, 0, 2, C_DOUBLE, C_DOUBLE},
    {"__builtin_nanf", QUIET_NAN, 0, 1, C_POINTER, C_FLOAT},
    {"memset", FILL, 0, 3, C_POINTER, C_POINTER},
    {"memcpy", COPY, 0, 3, C_POINTER, C_POINTER},
    {"memmove", COPY, 0, 3, C_POINTER, C_POINTER},
};

static bool find_routine(const c_name *name, routine *found)
{
    for (int i = 0; i < C_COUNT(routines); i++) {
        *found = routines[i];
        if (strcmp(found->name, name->text) == 0)
            return true;
    }
    *found = (routine){.kind = INEXACT, .operand = C_DOUBLE, .result = C_DOUBLE};
    if (psoda_c_is_listed(name->text,
                          " fma j0 j1 jn y0 y1 yn logb nextafter modf frexp nan sincos exp10 "))
        return true;
    psoda_op op = PSODA_OP_COUNT;
    found->arity = psoda_op_named(name->text, &op);
    char stem[sizeof "remainderf"] = "";
    if (!found->arity && name->length < (int)sizeof stem && name->text[name->length - 1] == 'f') {
        memcpy(stem, name->text, (size_t)name->length - 1);
        found->arity = psoda_op_named(stem, &op);
        found->operand = found->result = C_FLOAT;
    }
    found->kind = MATH;
    found->op = (int)op;
    return found->arity != 0;
}

bool psoda_c_library_result(const c_name *name, c_kind *result)
{
    routine found;
    if (!find_routine(name, &found))
        return false;
    *result = found.result;
    return true;
}

/* ---- Numbers. ---- */

static c_value absolute(c_machine *machine, const c_value *x)
{
    if (!x->node)
        return x->integer < 0 ? psoda_c_unary(machine, '-', x) : *x;
    c_value result = *x;
    result.node = psoda_c_operation_node(machine, PSODA_OP_FABS, x->node, 0);
    result.low = 0.0;
    result.high = fmin(fmax(-x->low, x->high), psoda_c_any_integer(x->kind, 0).high);
    return result;
}

static c_value classify(c_machine *machine, int code, const c_value *x)
{
    if (code == C_NOT_EQUAL)
        return psoda_c_binary(machine, code, x, x);
    const c_value size = psoda_c_real_operation(machine, PSODA_OP_FABS, x, NULL);
    const c_value infinity = c_known_real(C_DOUBLE, HUGE_VAL);
    return psoda_c_binary(machine, code, &size, &infinity);
}

static c_value scale(c_machine *machine, const c_value *x, const c_value *power)
{
    const c_value exponent = psoda_c_convert(machine, power, C_INT);
    if (exponent.node || exponent.integer < DBL_MIN_EXP || exponent.integer >= DBL_MAX_EXP)
        psoda_c_give_up(machine->reader, machine->place, "this exponent is unknown or too large");
    const c_value factor = c_known_real(C_DOUBLE, ldexp(1.0, (int)exponent.integer));
    return psoda_c_binary(machine, '*', x, &factor);
}

static c_value calculate(c_machine *machine, const routine *called, const c_value *arguments)
{
    const c_value x = psoda_c_convert(machine, &arguments[0], called->operand);
    if (called->kind == ABSOLUTE)
        return absolute(machine, &x);
    if (called->kind == CLASSIFY)
        return classify(machine, called->op, &x);
    if (called->kind == SCALE)
        return scale(machine, &x, &arguments[1]);
    const c_value y = psoda_c_convert(machine, &arguments[called->arity - 1], called->operand);
    const c_value result =
        psoda_c_real_operation(machine, called->op, &x, called->arity == 2 ? &y : NULL);
    return psoda_c_convert(machine, &result, called->result);
}

/* ---- Memory. ---- */

/* The kind of every scalar in the object that pointer is in. */
static c_kind uniform_kind(c_machine *machine, const c_value *pointer)
{
    return psoda_c_object_of(machine, pointer)->type->shape->uniform;
}

static c_value fill_or_copy(c_machine *machine, const routine *called, const c_value *arguments)
{
    const c_kind kind = uniform_kind(machine, &arguments[0]);
    const c_value *from = &arguments[1];
    const c_value bytes = psoda_c_convert(machine, &arguments[2], C_LONG);
    const bool has_source = called->kind == COPY
                                ? uniform_kind(machine, from) == kind
                                : c_is_integer(from->kind) && !from->node && from->integer == 0;
    const int size = psoda_c_scalar_bytes(kind);
    if (kind == C_VOID || !has_source || bytes.node || bytes.integer < 0 || bytes.integer % size ||
        bytes.integer / size > C_MAX_CELLS)
        psoda_c_give_up(machine->reader, machine->place,
                        "this %s does not clear or copy a known number of values of one type",
                        called->name);
    psoda_c_copy(machine, &arguments[0], called->kind == COPY ? from : NULL, bytes.integer / size);
    return arguments[0];
}

/* ---- Calls. ---- */

static c_value call_unknown(c_machine *machine, const c_expression *call, const c_value *arguments,
                            int count, bool is_standard)
{
    const char *name = call->symbol->name->text;
    psoda_c_doubt(machine->reader, call->place,
                  is_standard ? "it calls %s, which a graph cannot"
                              : "it calls %s, which the source does not define before its use",
                  name);
    /* Given an address it may set anything, and nothing more can be checked. */
    for (int i = 0; i < count; i++)
        if (arguments[i].kind >= C_POINTER && arguments[i].state == C_SET)
            psoda_c_give_up(machine->reader, call->place, "it calls %s", name);
    return psoda_c_guess(machine, call->type->kind);
}

c_value psoda_c_call_library(c_machine *machine, const c_expression *call, const c_value *arguments,
                             int count)
{
    const c_name *name = call->symbol->name;
    psoda_c_spend(machine->reader, call->place, CALL_STEPS);
    routine called;
    const bool is_standard = find_routine(name, &called);
    /* The source may define its own later, or declare this one with another type. */
    const bool is_replaced =
        (name->symbol && name->symbol->body) || called.result != call->type->kind;
    if (!is_standard || called.kind == INEXACT || is_replaced)
        return call_unknown(machine, call, arguments, count, is_standard && !is_replaced);
    if (count != called.arity || count == 0)
        psoda_c_invalid(machine->reader, call->place, "%s takes %d argument%s", name->text,
                        called.arity, called.arity == 1 ? "" : "s");
    if (called.kind == QUIET_NAN)
        return c_known_real(C_FLOAT, (double)NAN);
    return called.kind == FILL || called.kind == COPY ? fill_or_copy(machine, &called, arguments)
                                                      : calculate(machine, &called, arguments);
}
