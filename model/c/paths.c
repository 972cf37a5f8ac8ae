/* Conditions that depend on values. Writes are logged, so a path can be run, saved and undone.
 * A saved path waits at the end of the region that it jumped to. There the paths are joined, and
 * the earliest whose condition holds wins. The work is in proportion to the cells written. */
#include <stdarg.h>
#include <stdio.h>

#include "model/c/machine.h"

/* Saved cells last until the end, so each counts as this many steps. */
enum { SAVED_CELL_STEPS = 16, CAUSE_BYTES = 240 };

typedef struct {
    int cell;
    c_value value;
} saved_cell;

typedef struct c_waiting_path {
    struct c_waiting_path *earlier;
    int condition;
    int n_cells;
    saved_cell cells[];
} c_waiting_path;

static c_region *innermost(const c_machine *machine)
{
    return &machine->regions.items[machine->regions.count - 1];
}

/* ---- The log. A region has one change for each cell that is older than it and was written. ----
 */

static void log_cell(c_machine *machine, int cell)
{
    c_cell *written = &machine->cells.items[cell];
    if (machine->regions.count == 0 || cell >= innermost(machine)->n_cells ||
        written->change > innermost(machine)->first_change)
        return;
    const c_change change = {
        .cell = cell, .earlier_change = written->change, .old = written->value};
    C_PUSH(machine->reader, &machine->changes, change);
    written->change = machine->changes.count;
}

void psoda_c_write_cell(c_machine *machine, int cell, const c_value *value)
{
    log_cell(machine, cell);
    machine->cells.items[cell].value = *value;
}

static void undo_innermost(c_machine *machine)
{
    while (machine->changes.count > innermost(machine)->first_change) {
        const c_change *change = &machine->changes.items[--machine->changes.count];
        machine->cells.items[change->cell] = (c_cell){change->old, change->earlier_change};
    }
}

/* Drops the innermost region, and hands its changes to the next. */
static void pop_region(c_machine *machine)
{
    const c_region ended = *innermost(machine);
    const c_region outer = --machine->regions.count ? *innermost(machine) : (c_region){0};
    psoda_c_spend(machine->reader, machine->place, machine->changes.count - ended.first_change);
    int kept = ended.first_change;
    for (int i = kept; i < machine->changes.count; i++) {
        const c_change change = machine->changes.items[i];
        const bool is_new =
            change.cell < outer.n_cells && change.earlier_change <= outer.first_change;
        if (is_new)
            machine->changes.items[kept++] = change;
        machine->cells.items[change.cell].change = is_new ? kept : change.earlier_change;
    }
    machine->changes.count = kept;
    psoda_c_release(machine, ended.n_objects);
}

int psoda_c_open(c_machine *machine, c_region_kind kind)
{
    const c_region region = {.kind = kind,
                             .first_change = machine->changes.count,
                             .n_cells = machine->cells.count,
                             .n_objects = machine->objects.count};
    C_PUSH(machine->reader, &machine->regions, region);
    return machine->regions.count - 1;
}

/* ---- Jumping. ---- */

static int combined(c_machine *machine, int op, int so_far, int node)
{
    return so_far ? psoda_c_operation_node(machine, op, so_far, node) : node;
}

/* When the current path is the one taken, given that target was entered. 0 for always. */
static int condition_of_jump(c_machine *machine, int target)
{
    int condition = 0;
    psoda_c_spend(machine->reader, machine->place, machine->regions.count - target);
    for (int i = target + 1; i < machine->regions.count; i++) {
        const c_region *region = &machine->regions.items[i];
        int holds = region->condition;
        if (region->any_waiting)
            holds = psoda_c_operation_node(machine, PSODA_OP_NOT, region->any_waiting, 0);
        if (holds)
            condition = combined(machine, PSODA_OP_AND, condition, holds);
        machine->regions.items[target].from_integers |= region->from_integers;
    }
    return condition;
}

static void save_path(c_machine *machine, c_region *region, int condition)
{
    const int most = machine->changes.count - region->first_change;
    psoda_c_spend(machine->reader, machine->place, (most + 1L) * SAVED_CELL_STEPS);
    c_waiting_path *path =
        psoda_c_allocate(machine->reader, sizeof *path + (size_t)most * sizeof *path->cells);
    for (int i = region->first_change; i < machine->changes.count; i++) {
        const int cell = machine->changes.items[i].cell;
        if (cell < region->n_cells)
            path->cells[path->n_cells++] = (saved_cell){cell, machine->cells.items[cell].value};
    }
    path->condition = condition;
    path->earlier = region->waiting;
    region->waiting = path;
    region->any_waiting = combined(machine, PSODA_OP_OR, region->any_waiting, condition);
}

void psoda_c_jump(c_machine *machine, int region)
{
    machine->has_jumped = true;
    const int condition = condition_of_jump(machine, region);
    if (!condition) {
        machine->regions.items[region].has_arrived = true;
        return;
    }
    save_path(machine, &machine->regions.items[region], condition);
    for (int i = region; i < machine->regions.count; i++)
        if (machine->regions.items[i].kind == C_IN_LOOP &&
            ++machine->regions.items[i].n_exits > C_MAX_LOOP_EXITS)
            psoda_c_give_up(machine->reader, machine->place,
                            "when this loop ends depends on t, y or p, and it may run more than "
                            "the limit of %d times",
                            C_MAX_LOOP_EXITS);
}

void psoda_c_fork(c_machine *machine, const c_value *truth)
{
    (void)psoda_c_open(machine, C_IN_FORK);
    innermost(machine)->condition = truth->node;
    innermost(machine)->from_integers = truth->from_integers;
}

void psoda_c_end_fork(c_machine *machine, int region)
{
    if (!machine->has_jumped)
        psoda_c_jump(machine, region);
    else
        machine->regions.items[region].from_integers |= innermost(machine)->from_integers;
    undo_innermost(machine);
    pop_region(machine);
    machine->has_jumped = false;
}

/* ---- Joining. ---- */

static void join(c_machine *machine, const c_waiting_path *path)
{
    for (int i = 0; i < path->n_cells; i++)
        log_cell(machine, path->cells[i].cell);
    c_change *changes = machine->changes.items;
    const int first = innermost(machine)->first_change;
    psoda_c_spend(machine->reader, machine->place, machine->changes.count - first);
    for (int i = first; i < machine->changes.count; i++)
        changes[i].other = changes[i].old;
    for (int i = 0; i < path->n_cells; i++)
        changes[machine->cells.items[path->cells[i].cell].change - 1].other = path->cells[i].value;
    for (int i = first; i < machine->changes.count; i++) {
        c_value *value = &machine->cells.items[changes[i].cell].value;
        *value = machine->has_jumped
                     ? changes[i].other
                     : psoda_c_choose(machine, path->condition, &changes[i].other, value);
    }
    machine->has_jumped = false;
}

void psoda_c_close(c_machine *machine)
{
    if (innermost(machine)->has_arrived)
        machine->has_jumped = false;
    for (const c_waiting_path *path = innermost(machine)->waiting; path; path = path->earlier)
        join(machine, path);
    pop_region(machine);
}

/* ---- Faults. ---- */

/* A loop that a value ends, or that compares its counter with a value, is unrolled further than
 * it may ever run. */
static bool may_be_impossible(const c_machine *machine)
{
    bool in_loop = false;
    for (int i = 0; i < machine->regions.count; i++) {
        const c_region *region = &machine->regions.items[i];
        in_loop |= region->kind == C_IN_LOOP;
        if (region->n_exits || (in_loop && region->from_integers) ||
            (machine->reader->guessing && (region->condition || region->any_waiting)))
            return true;
    }
    return false;
}

void psoda_c_fault(c_machine *machine, const char *format, ...)
{
    char cause[CAUSE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (may_be_impossible(machine))
        psoda_c_give_up(machine->reader, machine->place, "unless a value prevents it, %s", cause);
    psoda_c_refuse(machine->reader, machine->place, "%s", cause);
}
