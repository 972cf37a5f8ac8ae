/* Variables and pointers. Objects form a stack, and every access is checked. */
#include <math.h>
#include <stdlib.h>

#include "model/c/machine.h"

static const long farthest_cell = 1L << 30;

/* ---- Objects. ---- */

static c_value pointer_to(const c_machine *machine, int object)
{
    return (c_value){.kind = C_POINTER,
                     .state = C_SET,
                     .object = object,
                     .serial = machine->objects.items[object].serial};
}

c_value psoda_c_create(c_machine *machine, const c_type *type, c_symbol *variable)
{
    c_reader *reader = machine->reader;
    const long length = type->shape->cells;
    if (machine->cells.count + length > C_MAX_CELLS || machine->objects.count > C_MAX_CELLS)
        psoda_c_give_up(reader, machine->place, C_TOO_MANY_CELLS, C_MAX_CELLS);
    if (variable && length == 0)
        psoda_c_give_up(reader, variable->place, "this variable has no known size");
    psoda_c_spend(reader, machine->place, length);
    const c_object object = {.type = type,
                             .variable = variable,
                             .name =
                                 variable && variable->name ? variable->name->text : "the result",
                             .base = machine->cells.count,
                             .length = (int)length,
                             .serial = ++machine->serial,
                             .hidden = variable ? variable->object : 0};
    if (variable)
        variable->object = machine->objects.count;
    C_PUSH(reader, &machine->objects, object);
    for (long i = 0; i < length; i++)
        C_PUSH(reader, &machine->cells, (c_cell){.change = 0});
    return pointer_to(machine, machine->objects.count - 1);
}

void psoda_c_release(c_machine *machine, int n_objects)
{
    while (machine->objects.count > n_objects) {
        const c_object *object = &machine->objects.items[--machine->objects.count];
        if (object->variable)
            object->variable->object = object->hidden;
        machine->cells.count = object->base;
    }
}

c_value psoda_c_address_of(c_machine *machine, const c_symbol *variable)
{
    const char *name = variable->name->text;
    if (variable->is_static ? variable->object
                            : machine->frame && variable->object >= machine->frame->first_object)
        return pointer_to(machine, variable->object);
    if (variable->is_static)
        psoda_c_give_up(machine->reader, machine->place, "%s is not defined in the source", name);
    if (!machine->frame)
        psoda_c_invalid(machine->reader, machine->place,
                        "a static variable cannot be initialised from %s", name);
    psoda_c_give_up(machine->reader, machine->place, "a switch skips the declaration of %s", name);
}

c_object *psoda_c_object_of(c_machine *machine, const c_value *pointer)
{
    if (pointer->state != C_SET || pointer->kind < C_POINTER)
        psoda_c_give_up(machine->reader, machine->place,
                        "it uses a string, or a pointer that is chosen by a value");
    if (pointer->object == 0)
        psoda_c_fault(machine, "it uses a null pointer");
    if (pointer->object >= machine->objects.count ||
        machine->objects.items[pointer->object].serial != pointer->serial)
        psoda_c_give_up(machine->reader, machine->place,
                        "it uses a pointer to a variable that no longer exists");
    return &machine->objects.items[pointer->object];
}

/* ---- Pointers. ---- */

static int common_divisor(int a, int b)
{
    while (b) {
        const int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static int moved(c_machine *machine, const c_object *object, int cell, double distance)
{
    if (fabs(cell + distance) > (double)farthest_cell)
        psoda_c_fault(machine, "index %.0f is outside %s", cell + distance, object->name);
    return cell + (int)distance;
}

static int cell_node(c_machine *machine, const c_value *pointer)
{
    return pointer->node ? pointer->node : psoda_c_constant_node(machine, pointer->first);
}

c_value psoda_c_offset(c_machine *machine, const c_value *pointer, const c_value *index, long step)
{
    const c_object *object = psoda_c_object_of(machine, pointer);
    if (step == 0)
        psoda_c_give_up(machine->reader, machine->place, "it moves a pointer to a type of no size");
    c_value result = *pointer;
    double low = (double)index->integer;
    double high = low;
    if (index->node) {
        /* No valid move is longer than the object. */
        const double longest = ceil(object->length / fabs((double)step));
        low = fmax(fmin(index->low, longest), -longest);
        high = fmax(fmin(index->high, longest), -longest);
        result.stride = common_divisor(result.stride, (int)labs(step));
    }
    result.first = moved(machine, object, pointer->first, (step > 0 ? low : high) * (double)step);
    result.last = moved(machine, object, pointer->last, (step > 0 ? high : low) * (double)step);
    if (index->node || pointer->node) {
        const int scale = psoda_c_constant_node(machine, (double)step);
        const int distance = psoda_c_operation_node(machine, PSODA_OP_MULTIPLY,
                                                    psoda_c_node_of(machine, index), scale);
        result.node =
            psoda_c_operation_node(machine, PSODA_OP_ADD, cell_node(machine, pointer), distance);
    }
    return result;
}

/* Cells stand for bytes only while a pointer sees an object as the scalars that it is made of. */
c_value psoda_c_convert_pointer(c_machine *machine, const c_value *value, const c_type *target,
                                bool is_cast)
{
    if (c_is_integer(value->kind) && !value->node && value->integer == 0)
        return (c_value){.kind = C_POINTER, .state = C_SET};
    if (value->kind != C_POINTER)
        psoda_c_give_up(machine->reader, machine->place, "it uses a number as a pointer");
    if (value->state != C_SET || value->object == 0)
        return *value;
    const c_kind uniform = psoda_c_object_of(machine, value)->type->shape->uniform;
    const bool is_void = target->kind == C_VOID;
    if (uniform == C_VOID ? is_void || is_cast : !is_void && uniform != target->shape->uniform)
        psoda_c_give_up(machine->reader, machine->place, "it reads memory as another type");
    return *value;
}

c_value psoda_c_convert_to(c_machine *machine, const c_value *value, const c_type *type)
{
    if (type->kind == C_VOID)
        return (c_value){.kind = C_VOID};
    if (type->kind == C_POINTER)
        return psoda_c_convert_pointer(machine, value, type->target, false);
    return psoda_c_convert(machine, value, type->kind);
}

/* ---- Access. ---- */

static void check_bounds(c_machine *machine, const c_object *object, long first, long count)
{
    if (first >= 0 && first + count <= object->length)
        return;
    const long outside = first < 0 || first >= object->length ? first : object->length;
    if (object->length_name)
        psoda_c_fault(machine, "%s[%ld] is outside %s: %s is %d", object->name, outside,
                      object->name, object->length_name, object->length);
    psoda_c_fault(machine, "index %ld is outside %s, which holds %d value%s", outside, object->name,
                  object->length, object->length == 1 ? "" : "s");
}

/* The element that an unknown index picks; NaN if it is outside the object. */
static c_value pick(c_machine *machine, const c_object *object, const c_value *pointer, c_kind kind)
{
    const int stride = pointer->stride;
    const int first =
        pointer->first >= 0 ? pointer->first : (pointer->first % stride + stride) % stride;
    const int last = pointer->last < object->length ? pointer->last : object->length - 1;
    if (first > last)
        check_bounds(machine, object, pointer->first, 1);
    if ((last - first) / stride >= C_MAX_CHOICES)
        psoda_c_give_up(machine->reader, machine->place,
                        "an index that depends on t, y or p can reach more than the limit of %d "
                        "elements of %s",
                        C_MAX_CHOICES, object->name);
    psoda_c_spend(machine->reader, machine->place, (last - first) / stride + 1);
    c_value result = {.state = C_UNSET};
    for (int cell = first; cell <= last; cell += stride) {
        const int here = psoda_c_constant_node(machine, cell);
        const int is_here = psoda_c_operation_node(machine, PSODA_OP_EQUAL, pointer->node, here);
        c_value element = machine->cells.items[object->base + cell].value;
        if (element.state == C_ZERO)
            element = c_known_integer(kind, 0);
        result = psoda_c_choose(machine, is_here, &element, &result);
    }
    return result;
}

c_value psoda_c_load(c_machine *machine, const c_value *pointer, c_kind kind)
{
    const c_object *object = psoda_c_object_of(machine, pointer);
    if (!pointer->node)
        check_bounds(machine, object, pointer->first, 1);
    c_value value = pointer->node ? pick(machine, object, pointer, kind)
                                  : machine->cells.items[object->base + pointer->first].value;
    if (value.state == C_UNSET && object->type->kind == C_ARRAY && !pointer->node)
        psoda_c_fault(machine, "%s[%d] is read before it is set", object->name, pointer->first);
    if (value.state == C_UNSET)
        psoda_c_fault(machine, "%s is read before it is set", object->name);
    if (value.state == C_ZERO)
        return c_known_integer(kind, 0); /* all bits are zero in 0.0 and in NULL too */
    if (value.state == C_UNTRACKED && kind == C_POINTER)
        value.kind = C_POINTER;
    else if (value.state == C_UNTRACKED || value.kind != kind)
        psoda_c_give_up(machine->reader, machine->place, "what %s holds here is not known",
                        object->name);
    return value;
}

static int first_cell_to_write(c_machine *machine, const c_value *pointer, long count)
{
    const c_object *object = psoda_c_object_of(machine, pointer);
    if (object->is_read_only)
        psoda_c_refuse(machine->reader, machine->place, "it writes to %s, which is read-only",
                       object->name);
    if (object->is_shared)
        psoda_c_refuse(machine->reader, machine->place, C_SHARED_WRITE, object->name);
    if (pointer->node)
        psoda_c_give_up(machine->reader, machine->place,
                        "it writes to %s at an index that depends on t, y or p", object->name);
    check_bounds(machine, object, pointer->first, count);
    return object->base + pointer->first;
}

void psoda_c_copy(c_machine *machine, const c_value *to, const c_value *from, long count)
{
    const int target = first_cell_to_write(machine, to, count);
    int source = 0;
    if (from) {
        const c_object *object = psoda_c_object_of(machine, from);
        if (from->node)
            psoda_c_give_up(machine->reader, machine->place,
                            "it copies from %s at an index that depends on t, y or p",
                            object->name);
        check_bounds(machine, object, from->first, count);
        source = object->base + from->first;
    }
    psoda_c_spend(machine->reader, machine->place, count);
    for (int step = 0; step < count; step++) {
        const int i = source < target ? (int)count - 1 - step : step; /* they may overlap */
        const c_value value =
            from ? machine->cells.items[source + i].value : (c_value){.state = C_ZERO};
        psoda_c_write_cell(machine, target + i, &value);
    }
}

void psoda_c_store(c_machine *machine, const c_value *pointer, const c_type *type,
                   const c_value *value)
{
    if (!value || type->kind == C_STRUCT) {
        psoda_c_copy(machine, pointer, value, type->shape->cells);
        return;
    }
    const c_value converted = psoda_c_convert_to(machine, value, type);
    psoda_c_write_cell(machine, first_cell_to_write(machine, pointer, 1), &converted);
}
