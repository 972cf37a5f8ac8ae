#include "model/c/syntax.h"

/* Sizes stop growing here, so that no product of two overflows. */
static const long too_many = C_MAX_CELLS + 1L;
static const long too_many_bytes = 16 * (C_MAX_CELLS + 1L);

static long at_most(long value, long limit)
{
    return value < limit ? value : limit;
}

static long round_up(long value, long multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

int psoda_c_scalar_bytes(c_kind kind)
{
    static const int bytes[] = {
        [C_VOID] = 1,   [C_BOOL] = 1,   [C_CHAR] = 1,   [C_UCHAR] = 1, [C_SHORT] = 2,
        [C_USHORT] = 2, [C_INT] = 4,    [C_UINT] = 4,   [C_FLOAT] = 4, [C_LONG] = 8,
        [C_ULONG] = 8,  [C_DOUBLE] = 8, [C_POINTER] = 8};
    return bytes[kind];
}

c_type *psoda_c_new_type(c_reader *reader, c_place place, c_kind kind, const c_type *target)
{
    c_type *type = C_NEW(reader, c_type);
    *type = (c_type){.kind = kind, .target = target, .depth = target ? target->depth + 1 : 0};
    if (type->depth > C_MAX_NESTING)
        psoda_c_give_up(reader, place, "a type nests deeper than the limit of %d", C_MAX_NESTING);
    type->shape = C_NEW(reader, c_shape);
    type->shape->alignment = 1;
    if (kind == C_ARRAY && target) {
        type->shape->alignment = target->shape->alignment;
        type->shape->uniform = target->shape->uniform;
    } else if (kind != C_VOID && kind <= C_POINTER) {
        const int bytes = psoda_c_scalar_bytes(kind);
        *type->shape = (c_shape){.cells = 1, .bytes = bytes, .alignment = bytes, .uniform = kind};
    }
    return type;
}

void psoda_c_set_length(const c_type *array, long length)
{
    const c_shape *element = array->target->shape;
    array->shape->length = at_most(length, too_many);
    array->shape->cells = at_most(array->shape->length * element->cells, too_many);
    array->shape->bytes = at_most(array->shape->length * element->bytes, too_many_bytes);
}

void psoda_c_lay_out(c_shape *shape, c_symbol *member)
{
    const c_shape *part = member->type->shape;
    shape->uniform = shape->cells == 0 || shape->uniform == part->uniform ? part->uniform : C_VOID;
    member->number = shape->cells;
    shape->cells = at_most(shape->cells + part->cells, too_many);
    if (part->alignment > shape->alignment)
        shape->alignment = part->alignment;
    /* length is where the last member ends; bytes includes the padding after it. */
    shape->length = at_most(round_up(shape->length, part->alignment) + part->bytes, too_many_bytes);
    shape->bytes = round_up(shape->length, shape->alignment);
}

const c_type *psoda_c_element_type(const c_type *type)
{
    while (type->kind == C_ARRAY)
        type = type->target;
    return type;
}
