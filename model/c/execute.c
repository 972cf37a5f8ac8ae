/* Runs statements and calls. */
#include "model/c/machine.h"

static void execute(c_machine *machine, const c_statement *statement);

static void execute_from(c_machine *machine, const c_statement *statement)
{
    const int n_objects = machine->objects.count;
    for (; statement && !machine->has_jumped; statement = statement->next)
        execute(machine, statement);
    psoda_c_release(machine, n_objects);
}

/* ---- Declarations. ---- */

void psoda_c_initialise(c_machine *machine, const c_symbol *variable, const c_value *address)
{
    for (const c_statement *store = variable->body; store; store = store->next) {
        const c_value cell = c_known_integer(C_LONG, store->number);
        const c_value part = psoda_c_offset(machine, address, &cell, 1);
        const c_value value =
            store->expression ? psoda_c_evaluate(machine, store->expression) : cell;
        psoda_c_store(machine, &part, store->type, store->expression ? &value : NULL);
    }
}

static void declare(c_machine *machine, c_symbol *variable)
{
    machine->place = variable->place;
    const c_value address = psoda_c_create(machine, variable->type, variable);
    psoda_c_initialise(machine, variable, &address);
}

static void resize(c_machine *machine, const c_statement *statement)
{
    const c_value length = psoda_c_evaluate(machine, statement->expression);
    if (length.node)
        psoda_c_give_up(machine->reader, statement->place,
                        "the length of an array depends on t, y or p");
    if (length.integer <= 0)
        psoda_c_give_up(machine->reader, statement->place, "an array's length is not positive");
    psoda_c_set_length(statement->type, length.integer);
}

/* ---- Branches. ---- */

/* Runs statements if truth holds. Returns whether it certainly did. */
static bool execute_if(c_machine *machine, const c_value *truth, const c_statement *statements,
                       int region)
{
    if (!truth->node) {
        if (truth->integer)
            execute_from(machine, statements);
        return truth->integer != 0;
    }
    psoda_c_fork(machine, truth);
    execute_from(machine, statements);
    psoda_c_end_fork(machine, region);
    return false;
}

static void execute_branch(c_machine *machine, const c_statement *branch)
{
    const int region = psoda_c_open(machine, C_IN_CHOICE);
    for (; branch; branch = branch->alternative) {
        const c_value truth = branch->expression
                                  ? psoda_c_evaluate_truth(machine, branch->expression)
                                  : c_known_integer(C_INT, 1);
        if (execute_if(machine, &truth, branch->body, region))
            break;
    }
    psoda_c_close(machine);
}

static void execute_switch(c_machine *machine, const c_statement *selection)
{
    const c_value value = psoda_c_evaluate(machine, selection->expression);
    const int region = psoda_c_open(machine, C_IN_SWITCH);
    const c_statement *otherwise = NULL;
    const c_statement *label = selection->body;
    for (; label; label = label->next) {
        psoda_c_spend(machine->reader, label->place, 1);
        if (label->kind != C_LABEL)
            continue;
        if (!label->expression) {
            otherwise = label;
            continue;
        }
        c_value wanted = psoda_c_evaluate(machine, label->expression);
        wanted = psoda_c_convert(machine, &wanted, c_common_kind(value.kind, C_INT));
        const c_value truth = psoda_c_binary(machine, C_EQUAL, &value, &wanted);
        if (execute_if(machine, &truth, label, region))
            break;
    }
    if (!label)
        execute_from(machine, otherwise);
    psoda_c_close(machine);
}

/* ---- Loops and jumps. ---- */

static bool goes_on(c_machine *machine, const c_statement *loop, int region)
{
    if (!loop->expression)
        return true;
    const c_value truth = psoda_c_evaluate_truth(machine, loop->expression);
    const c_value ends = psoda_c_unary(machine, '!', &truth);
    return !execute_if(machine, &ends, NULL, region);
}

static void execute_loop(c_machine *machine, const c_statement *loop)
{
    const int region = psoda_c_open(machine, C_IN_LOOP);
    for (bool is_tested = loop->kind == C_LOOP; !is_tested || goes_on(machine, loop, region);
         is_tested = true) {
        if (++machine->trips > C_MAX_TRIPS)
            psoda_c_give_up(machine->reader, loop->place,
                            "its loops run more than the limit of %d times in all", C_MAX_TRIPS);
        (void)psoda_c_open(machine, C_IN_TRIP);
        execute(machine, loop->body);
        psoda_c_close(machine);
        if (machine->has_jumped)
            break;
        if (loop->step)
            (void)psoda_c_evaluate(machine, loop->step);
    }
    psoda_c_close(machine);
}

/* To the end of the innermost region of either kind. */
static void jump(c_machine *machine, c_region_kind kind, c_region_kind other_kind)
{
    int region = machine->regions.count - 1;
    while (machine->regions.items[region].kind != kind &&
           machine->regions.items[region].kind != other_kind)
        region--;
    psoda_c_jump(machine, region);
}

static void give_back(c_machine *machine, const c_statement *statement)
{
    const c_frame *frame = machine->frame;
    if (statement->expression) {
        const c_value value = psoda_c_evaluate(machine, statement->expression);
        if (frame->result_type->kind != C_VOID)
            psoda_c_store(machine, &frame->result, frame->result_type, &value);
    }
    jump(machine, C_IN_CALL, C_IN_CALL);
}

static void execute(c_machine *machine, const c_statement *statement)
{
    psoda_c_descend(machine, statement->place);
    switch (statement->kind) {
    case C_EVALUATE:
        if (statement->expression)
            (void)psoda_c_evaluate(machine, statement->expression);
        break;
    case C_DECLARE:
        declare(machine, statement->symbol);
        break;
    case C_RESIZE:
        resize(machine, statement);
        break;
    case C_BLOCK:
        execute_from(machine, statement->body);
        break;
    case C_BRANCH:
        execute_branch(machine, statement);
        break;
    case C_LOOP:
    case C_DO_LOOP:
        execute_loop(machine, statement);
        break;
    case C_SELECTION:
        execute_switch(machine, statement);
        break;
    case C_LEAVE:
        jump(machine, C_IN_LOOP, C_IN_SWITCH);
        break;
    case C_REPEAT:
        jump(machine, C_IN_TRIP, C_IN_TRIP);
        break;
    case C_GIVE_BACK:
        give_back(machine, statement);
        break;
    default:
        break;
    }
    machine->depth--;
}

/* ---- Calls. ---- */

static void bind_arguments(c_machine *machine, const c_symbol *function, int count)
{
    machine->arguments.count -= count;
    c_symbol *parameter = function->type->shape->members;
    int bound = 0;
    for (; parameter && bound < count; parameter = parameter->next) {
        const c_value address = psoda_c_create(machine, parameter->type, parameter);
        psoda_c_store(machine, &address, parameter->type,
                      &machine->arguments.items[machine->arguments.count + bound++]);
    }
    if (parameter)
        psoda_c_invalid(machine->reader, machine->place, "%s is given too few arguments",
                        function->name->text);
    if (bound < count)
        psoda_c_give_up(machine->reader, machine->place,
                        "%s is given more arguments than it has parameters", function->name->text);
}

static c_value take_result(c_machine *machine, const c_symbol *function, const c_frame *frame)
{
    const c_kind kind = frame->result_type->kind;
    c_value result = frame->result;
    result.kind = (unsigned char)kind;
    if (kind == C_STRUCT) /* lasts as long as the caller's block */
        return result;
    if (kind != C_VOID) {
        const int cell = psoda_c_object_of(machine, &frame->result)->base;
        if (machine->cells.items[cell].value.state == C_UNSET)
            psoda_c_give_up(machine->reader, machine->place, "%s returns no value",
                            function->name->text);
        result = psoda_c_load(machine, &frame->result, kind);
    }
    psoda_c_release(machine, frame->result.object);
    return result;
}

c_value psoda_c_call(c_machine *machine, c_symbol *function, int count)
{
    const c_place place = machine->place;
    if (function->calls++ && function->has_varying_types) /* their lengths are kept in the types */
        psoda_c_give_up(machine->reader, place, "%s is recursive and has arrays of varying length",
                        function->name->text);
    const c_frame *caller = machine->frame;
    c_frame frame = {.result_type = function->type->target};
    frame.result = psoda_c_create(machine, frame.result_type, NULL);
    frame.first_object = machine->objects.count;
    machine->frame = &frame;
    (void)psoda_c_open(machine, C_IN_CALL);
    bind_arguments(machine, function, count);
    execute_from(machine, function->type->sizes);
    execute(machine, function->body);
    psoda_c_close(machine);
    machine->frame = caller;
    machine->place = place;
    function->calls--;
    return take_result(machine, function, &frame);
}
