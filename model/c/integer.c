/* C's integer arithmetic. Unknown integers are doubles in the graph, so each carries a range, and
 * an operation whose result a double might not hold makes the model opaque. */
#include <limits.h>
#include <math.h>

#include "model/c/machine.h"

static const double exact_limit = 0x1p53;
/* Up to here, a quotient is half a unit from an integer by far more than its rounding error. */
static const double dividend_limit = 0x1p48;

static int bits_of(c_kind kind)
{
    return kind == C_BOOL ? 1 : CHAR_BIT * psoda_c_scalar_bytes(kind);
}

static bool is_signed(c_kind kind)
{
    return kind == C_CHAR || kind == C_SHORT || kind == C_INT || kind == C_LONG;
}

/* ---- Known operands. ---- */

static c_value wrapped(c_kind kind, uint64_t bits)
{
    const uint64_t top = 1ULL << (unsigned)(bits_of(kind) - 1);
    bits &= 2 * top - 1;
    return c_known_integer(kind, (int64_t)(is_signed(kind) ? (bits ^ top) - top : bits));
}

static c_value signed_result(c_machine *machine, int code, c_kind kind, int64_t a, int64_t b)
{
    int64_t result = 0;
    bool overflows = false;
    if (code == '+')
        overflows = __builtin_add_overflow(a, b, &result);
    else if (code == '-')
        overflows = __builtin_sub_overflow(a, b, &result);
    else if (code == '*')
        overflows = __builtin_mul_overflow(a, b, &result);
    else if (a == INT64_MIN && b == -1)
        overflows = true;
    else
        result = code == '/' ? a / b : a % b;
    if (overflows || wrapped(kind, (uint64_t)result).integer != result)
        psoda_c_fault(machine, "the integer result of %lld %c %lld overflows; use doubles",
                      (long long)a, code, (long long)b);
    return c_known_integer(kind, result);
}

static uint64_t unsigned_result(int code, uint64_t a, uint64_t b)
{
    switch (code) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b ? a / b : 0;
    case '%':
        return b ? a % b : 0;
    case '&':
        return a & b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case C_SHIFT_LEFT:
        return a << b;
    default:
        return a >> b;
    }
}

static c_value known_result(c_machine *machine, int code, c_kind kind, int64_t a, int64_t b)
{
    if (is_signed(kind) && code == C_SHIFT_RIGHT && a < 0)
        return wrapped(kind, ~(~(uint64_t)a >> (uint64_t)b));
    if (is_signed(kind) &&
        (code == '+' || code == '-' || code == '*' || code == '/' || code == '%'))
        return signed_result(machine, code, kind, a, b);
    return wrapped(kind, unsigned_result(code, (uint64_t)a, (uint64_t)b));
}

/* ---- Unknown operands. ---- */

static c_value within(c_kind kind, int node, double low, double high)
{
    return (c_value){
        .kind = (unsigned char)kind, .state = C_SET, .node = node, .low = low, .high = high};
}

c_value psoda_c_any_integer(c_kind kind, int node)
{
    const double count = ldexp(1.0, bits_of(kind));
    const double low = is_signed(kind) ? -count / 2 : 0.0;
    return within(kind, node, low, low + count - 1);
}

static c_value inexact(c_machine *machine, c_kind kind)
{
    psoda_c_doubt(machine->reader, machine->place,
                  "an integer that depends on t, y or p may need more digits than a double has");
    return psoda_c_guess(machine, kind);
}

c_value psoda_c_ranged(c_machine *machine, const c_value *value)
{
    if (value->node)
        return *value;
    const double number = (double)value->integer;
    if (fabs(number) >= exact_limit || (value->kind == C_ULONG && number < 0))
        return inexact(machine, value->kind);
    return within(value->kind, psoda_c_constant_node(machine, number), number, number);
}

static double magnitude(const c_value *value)
{
    return fmax(-value->low, value->high);
}

static int with_constant(c_machine *machine, int op, int node, double constant)
{
    return psoda_c_operation_node(machine, op, node, psoda_c_constant_node(machine, constant));
}

static int floor_node(c_machine *machine, int node, double power_of_two)
{
    const int scaled = with_constant(machine, PSODA_OP_MULTIPLY, node, 1.0 / power_of_two);
    return psoda_c_operation_node(machine, PSODA_OP_FLOOR, scaled, 0);
}

/* The number from low to low + count - 1 that is congruent to value; count is a power of two. */
static c_value reduced(c_machine *machine, const c_value *value, double low, double count)
{
    if (count > exact_limit)
        return inexact(machine, value->kind);
    const int turns =
        floor_node(machine, with_constant(machine, PSODA_OP_SUBTRACT, value->node, low), count);
    const int excess = with_constant(machine, PSODA_OP_MULTIPLY, turns, count);
    const int node = psoda_c_operation_node(machine, PSODA_OP_SUBTRACT, value->node, excess);
    return within(value->kind, node, low, low + count - 1);
}

c_value psoda_c_convert_integer(c_machine *machine, const c_value *value, c_kind kind)
{
    if (!value->node)
        return wrapped(kind, (uint64_t)value->integer);
    c_value result = *value;
    result.kind = (unsigned char)kind;
    const c_value range = psoda_c_any_integer(kind, 0);
    if (value->low >= range.low && value->high <= range.high)
        return result;
    return reduced(machine, &result, range.low, ldexp(1.0, bits_of(kind)));
}

static c_value sum_or_product(c_machine *machine, int code, const c_value *a, const c_value *b)
{
    c_value result = within(a->kind, 0, a->low + b->low, a->high + b->high);
    int op = PSODA_OP_ADD;
    if (code == '-') {
        result = within(a->kind, 0, a->low - b->high, a->high - b->low);
        op = PSODA_OP_SUBTRACT;
    } else if (code == '*') {
        const double corners[] = {a->low * b->low, a->low * b->high, a->high * b->low,
                                  a->high * b->high};
        result.low = fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3]));
        result.high = fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]));
        op = PSODA_OP_MULTIPLY;
    }
    if (is_signed(a->kind)) { /* overflow is undefined, so it does not happen */
        const c_value range = psoda_c_any_integer(a->kind, 0);
        result.low = fmin(fmax(result.low, range.low), range.high);
        result.high = fmax(fmin(result.high, range.high), range.low);
    }
    if (magnitude(&result) >= exact_limit)
        return inexact(machine, a->kind);
    result.node = psoda_c_operation_node(machine, op, a->node, b->node);
    return psoda_c_convert_integer(machine, &result, a->kind);
}

static c_value quotient(c_machine *machine, const c_value *a, const c_value *b)
{
    if (magnitude(a) > dividend_limit)
        return inexact(machine, a->kind);
    /* The half keeps the result right even if the division becomes a product by a reciprocal. */
    const int half = psoda_c_operation_node(machine, PSODA_OP_COPYSIGN,
                                            psoda_c_constant_node(machine, 0.5), a->node);
    const int dividend = psoda_c_operation_node(machine, PSODA_OP_ADD, a->node, half);
    const int ratio = psoda_c_operation_node(machine, PSODA_OP_DIVIDE, dividend, b->node);
    const double bound = trunc(magnitude(a) / fmax(b->low, 1.0));
    return within(a->kind, psoda_c_operation_node(machine, PSODA_OP_TRUNC, ratio, 0),
                  a->low >= 0 && b->low >= 0 ? 0.0 : -bound, bound);
}

static c_value remainder_of(c_machine *machine, const c_value *a, const c_value *b)
{
    const double bound = fmax(magnitude(b) - 1, 0.0);
    return within(a->kind, psoda_c_operation_node(machine, PSODA_OP_FMOD, a->node, b->node),
                  fmax(fmin(a->low, 0.0), -bound), fmin(fmax(a->high, 0.0), bound));
}

static c_value shifted(c_machine *machine, int code, const c_value *a, int64_t places)
{
    const double scale = ldexp(1.0, (int)places);
    if (code == C_SHIFT_RIGHT)
        return within(a->kind, floor_node(machine, a->node, scale), floor(a->low / scale),
                      floor(a->high / scale));
    const c_value result =
        within(a->kind, with_constant(machine, PSODA_OP_MULTIPLY, a->node, scale), a->low * scale,
               a->high * scale);
    return psoda_c_convert_integer(machine, &result, a->kind);
}

static bool is_low_mask(const c_value *value)
{
    if (value->low != value->high || value->low < 0 || value->low >= exact_limit)
        return false;
    const uint64_t mask = (uint64_t)value->low;
    return (mask & (mask + 1)) == 0;
}

static c_value bitwise(c_machine *machine, int code, const c_value *a, const c_value *b)
{
    const bool is_shift = code == C_SHIFT_LEFT || code == C_SHIFT_RIGHT;
    if (!is_shift && a->low >= 0 && a->high <= 1 && b->low >= 0 && b->high <= 1) {
        const int op =
            code == '&' ? PSODA_OP_AND : (code == '|' ? PSODA_OP_OR : PSODA_OP_NOT_EQUAL);
        return within(a->kind, psoda_c_operation_node(machine, op, a->node, b->node), 0.0, 1.0);
    }
    if (code == '&' && (is_low_mask(a) || is_low_mask(b)))
        return is_low_mask(b) ? reduced(machine, a, 0.0, b->low + 1)
                              : reduced(machine, b, 0.0, a->low + 1);
    psoda_c_doubt(machine->reader, machine->place,
                  "it works on the bits of an integer that depends on t, y or p");
    return psoda_c_guess(machine, a->kind);
}

c_value psoda_c_integer_operation(c_machine *machine, int code, const c_value *left,
                                  const c_value *right)
{
    const bool is_shift = code == C_SHIFT_LEFT || code == C_SHIFT_RIGHT;
    if (!right->node && right->integer == 0 && (code == '/' || code == '%'))
        psoda_c_fault(machine, "it divides an integer by zero");
    if (!right->node && is_shift && (uint64_t)right->integer >= (uint64_t)bits_of(left->kind))
        psoda_c_fault(machine, "it shifts a %d-bit integer by %lld", bits_of(left->kind),
                      (long long)right->integer);
    if (!left->node && !right->node)
        return known_result(machine, code, left->kind, left->integer, right->integer);
    const c_value a = psoda_c_ranged(machine, left);
    if (is_shift && !right->node)
        return shifted(machine, code, &a, right->integer);
    const c_value b = psoda_c_ranged(machine, right);
    if (code == '+' || code == '-' || code == '*')
        return sum_or_product(machine, code, &a, &b);
    if (code == '/')
        return quotient(machine, &a, &b);
    return code == '%' ? remainder_of(machine, &a, &b) : bitwise(machine, code, &a, &b);
}
