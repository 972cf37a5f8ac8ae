/* Makes expression nodes, and gives each its type (C11 6.5). */
#include "model/c/parser.h"

c_expression *psoda_c_node(c_parser *parser, c_expression_kind kind, c_place place,
                           const c_type *type)
{
    c_expression *node = C_NEW(parser->reader, c_expression);
    node->kind = (unsigned char)kind;
    node->place = place;
    node->type = type;
    node->is_read_only = type->is_const;
    return node;
}

c_expression *psoda_c_integer_node(c_parser *parser, c_place place, c_kind kind, int64_t value)
{
    c_expression *node = psoda_c_node(parser, C_INTEGER_LITERAL, place, parser->basic[kind]);
    node->integer = value;
    node->is_constant = true;
    return node;
}

c_expression *psoda_c_unread_node(c_parser *parser, c_place place, const c_type *type,
                                  const char *reason)
{
    c_expression *node = psoda_c_node(parser, C_UNREAD, place, type);
    node->reason = reason;
    return node;
}

static const c_type *pointer_to(c_parser *parser, const c_type *target)
{
    return psoda_c_new_type(parser->reader, parser->token->place, C_POINTER, target);
}

static const c_type *decayed(c_parser *parser, const c_type *type)
{
    return type->kind == C_ARRAY ? pointer_to(parser, type->target) : type;
}

static bool is_scalar(c_kind kind)
{
    return c_is_arithmetic(kind) || c_is_address(kind);
}

void psoda_c_check_condition(c_parser *parser, const c_expression *condition)
{
    if (!is_scalar(condition->type->kind))
        psoda_c_invalid(parser->reader, condition->place, "a condition must be a number");
}

void psoda_c_check_conversion(c_parser *parser, const c_expression *from, const c_type *to)
{
    const c_kind kind = from->type->kind;
    if (to->kind == C_STRUCT ? from->type->shape == to->shape
                             : is_scalar(kind) && is_scalar(to->kind) && to->kind != C_ARRAY) {
        const bool is_real = kind == C_FLOAT || kind == C_DOUBLE;
        const bool needs_real = to->kind == C_FLOAT || to->kind == C_DOUBLE;
        if (c_is_address(kind) && needs_real)
            psoda_c_invalid(parser->reader, from->place,
                            "an array or pointer stands where a number must; is an index missing?");
        if (!is_real || to->kind != C_POINTER)
            return;
    }
    psoda_c_invalid(parser->reader, from->place, "this value has the wrong type for its place");
}

/* ---- Operators. ---- */

static bool is_lvalue(const c_expression *node)
{
    return node->kind >= C_STRING_LITERAL && node->kind <= C_MEMBER;
}

c_expression *psoda_c_unary_node(c_parser *parser, const c_token *sign, c_expression *operand)
{
    const int code = sign->name->code;
    const c_kind kind = operand->type->kind;
    c_expression *node = NULL;
    if (code == '&' && is_lvalue(operand))
        node = psoda_c_node(parser, C_ADDRESS, sign->place, pointer_to(parser, operand->type));
    else if (code == '!' && is_scalar(kind))
        node = psoda_c_node(parser, C_UNARY, sign->place, parser->basic[C_INT]);
    else if (code != '&' && (code == '~' ? c_is_integer(kind) : c_is_arithmetic(kind)))
        node = psoda_c_node(parser, C_UNARY, sign->place, parser->basic[c_common_kind(kind, kind)]);
    else
        psoda_c_invalid(parser->reader, sign->place, "%s cannot take this operand",
                        sign->name->text);
    node->operation = (unsigned char)code;
    node->left = operand;
    node->is_constant = operand->is_constant && code != '&';
    return node;
}

/* NULL if the operands do not suit. */
static const c_type *pointer_result(c_parser *parser, int code, const c_type *left,
                                    const c_type *right)
{
    if ((code == '+' || code == '-') && c_is_integer(right->kind))
        return decayed(parser, left);
    if (code == '+' && c_is_integer(left->kind))
        return decayed(parser, right);
    if (code == '-' && c_is_address(left->kind) && c_is_address(right->kind))
        return parser->basic[C_LONG];
    const bool has_real = left->kind == C_FLOAT || left->kind == C_DOUBLE ||
                          right->kind == C_FLOAT || right->kind == C_DOUBLE;
    return c_is_comparison(code) && !has_real ? parser->basic[C_INT] : NULL;
}

static const c_type *result_type(c_parser *parser, int code, const c_type *left,
                                 const c_type *right)
{
    if (code == ',')
        return decayed(parser, right);
    if (!is_scalar(left->kind) || !is_scalar(right->kind))
        return NULL;
    if (code == C_AND || code == C_OR)
        return parser->basic[C_INT];
    if (c_is_address(left->kind) || c_is_address(right->kind))
        return pointer_result(parser, code, left, right);
    if (c_is_comparison(code))
        return parser->basic[C_INT];
    const c_kind common = c_common_kind(left->kind, right->kind);
    if (code == '+' || code == '-' || code == '*' || code == '/')
        return parser->basic[common];
    if (!c_is_integer(common))
        return NULL;
    const bool is_shift = code == C_SHIFT_LEFT || code == C_SHIFT_RIGHT;
    return parser->basic[is_shift ? c_common_kind(left->kind, left->kind) : common];
}

static const c_type *checked_result(c_parser *parser, const c_token *sign, int code,
                                    const c_expression *left, const c_expression *right)
{
    const c_type *type = result_type(parser, code, left->type, right->type);
    if (type)
        return type;
    const char *remedy = "";
    if (c_is_address(left->type->kind) || c_is_address(right->type->kind))
        remedy = "; is an index missing?";
    else if (code == '^')
        remedy = "; for a power, write pow(x, n)";
    else if (code == '%')
        remedy = "; for doubles, write fmod(x, n)";
    psoda_c_invalid(parser->reader, sign->place, "%s cannot take these operands%s",
                    sign->name->text, remedy);
}

c_expression *psoda_c_binary_node(c_parser *parser, const c_token *sign, c_expression *left,
                                  c_expression *right)
{
    const int code = sign->name->code;
    const c_type *type = checked_result(parser, sign, code, left, right);
    c_expression *node = psoda_c_node(parser, C_BINARY, sign->place, type);
    node->operation = (unsigned char)code;
    node->left = left;
    node->right = right;
    node->is_constant = left->is_constant && right->is_constant && code != ',';
    left->next = node;
    return node;
}

/* The variable that an lvalue names or is reached through, or NULL. */
static const c_symbol *root_variable(const c_expression *node, bool *through_pointer)
{
    for (; node->kind == C_MEMBER || node->kind == C_ELEMENT; node = node->left)
        *through_pointer |= node->left->type->kind == C_POINTER;
    return node->kind == C_NAME ? node->symbol : NULL;
}

static void check_writable(c_parser *parser, const c_token *sign, const c_expression *target)
{
    if (!is_lvalue(target) || target->type->kind == C_ARRAY)
        psoda_c_invalid(parser->reader, sign->place,
                        "%s needs a variable or an element of an array", sign->name->text);
    bool through_pointer = false;
    const c_symbol *root = root_variable(target, &through_pointer);
    if (target->is_read_only)
        psoda_c_refuse(parser->reader, sign->place, "it writes to %s, which is read-only",
                       root ? root->name->text : "a const value");
    if (root && root->is_static && !through_pointer)
        psoda_c_refuse(parser->reader, sign->place, C_SHARED_WRITE, root->name->text);
}

c_expression *psoda_c_assignment_node(c_parser *parser, const c_token *sign, c_expression *left,
                                      c_expression *right)
{
    check_writable(parser, sign, left);
    int code = sign->name->code == '=' ? 0 : sign->name->code - C_COMPOUND;
    if (!right) {
        code = sign->name->code == C_INCREMENT ? '+' : '-';
        right = psoda_c_integer_node(parser, sign->place, C_INT, 1);
    }
    c_expression stored = *right;
    if (code)
        stored.type = checked_result(parser, sign, code, left, right);
    psoda_c_check_conversion(parser, &stored, left->type);
    c_expression *node = psoda_c_node(parser, C_ASSIGNMENT, sign->place, left->type);
    node->operation = (unsigned char)code;
    node->left = left;
    node->right = right;
    return node;
}

c_expression *psoda_c_element_node(c_parser *parser, c_place place, c_expression *array,
                                   c_expression *index)
{
    if (index && c_is_address(index->type->kind)) {
        c_expression *swapped = array;
        array = index;
        index = swapped;
    }
    if (!c_is_address(array->type->kind))
        psoda_c_invalid(parser->reader, place,
                        index ? "only an array or a pointer can take an index"
                              : "* needs a pointer here; for a power, write pow(x, n)");
    if (index && !c_is_integer(index->type->kind))
        psoda_c_invalid(parser->reader, place, "an index must be an integer");
    c_expression *node = psoda_c_node(parser, C_ELEMENT, place, array->type->target);
    node->left = array;
    node->right = index;
    node->is_read_only |= array->type->kind == C_ARRAY && array->is_read_only;
    return node;
}

c_symbol *psoda_c_find_member(c_parser *parser, const c_type *type, const c_token *name)
{
    c_symbol *member = type->kind == C_STRUCT ? type->shape->members : NULL;
    for (; member; member = member->next) {
        if (member->name == name->name)
            return member;
        psoda_c_spend(parser->reader, name->place, 1);
    }
    psoda_c_invalid(parser->reader, name->place, "there is no member %s", name->name->text);
}

c_expression *psoda_c_member_node(c_parser *parser, c_expression *whole, const c_token *name)
{
    c_symbol *member = psoda_c_find_member(parser, whole->type, name);
    c_expression *node = psoda_c_node(parser, C_MEMBER, name->place, member->type);
    node->left = whole;
    node->symbol = member;
    node->is_read_only |= whole->is_read_only;
    return node;
}

c_expression *psoda_c_choice_node(c_parser *parser, c_expression *condition, c_expression *yes,
                                  c_expression *no)
{
    psoda_c_check_condition(parser, condition);
    const c_kind first = yes->type->kind;
    const c_kind second = no->type->kind;
    const c_type *type = parser->basic[C_VOID];
    if (c_is_arithmetic(first) && c_is_arithmetic(second)) {
        type = parser->basic[c_common_kind(first, second)];
    } else if (first != C_VOID && second != C_VOID) {
        const bool first_is_null =
            c_is_integer(first) ||
            (first == C_POINTER && yes->type->target->kind == C_VOID && c_is_address(second));
        type = decayed(parser, first_is_null ? no->type : yes->type);
        psoda_c_check_conversion(parser, yes, type);
        psoda_c_check_conversion(parser, no, type);
    }
    c_expression *node = psoda_c_node(parser, C_CHOICE, condition->place, type);
    node->condition = condition;
    node->left = yes;
    node->right = no;
    node->is_constant = condition->is_constant && yes->is_constant && no->is_constant;
    return node;
}

c_expression *psoda_c_cast_node(c_parser *parser, const c_type *type, c_expression *operand)
{
    if (type->kind != C_VOID)
        psoda_c_check_conversion(parser, operand, type);
    c_expression *node = psoda_c_node(parser, C_CAST, operand->place, type);
    node->left = operand;
    node->is_constant = operand->is_constant && c_is_arithmetic(type->kind);
    return node;
}
