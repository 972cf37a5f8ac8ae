/* The machine runs the typed tree once, with t, y and p unknown. What it can work out (indices,
 * loop counters, constants) is a plain number; the rest becomes nodes of the graph. At a condition
 * that it cannot decide it runs both sides, and joins what they wrote with selects. */
#ifndef PSODA_MODEL_C_MACHINE_H
#define PSODA_MODEL_C_MACHINE_H

#include "model/c/syntax.h"
#include "model/graph.h"

typedef enum {
    C_UNSET,
    C_ZERO, /* of whichever kind is read */
    C_SET,
    C_UNTRACKED /* a string, or a pointer whose array depends on a value */
} c_state;

typedef struct {
    unsigned char kind, state;
    bool from_integers; /* a truth that comes from comparing integers */
    int node;           /* 0 if the value is known */
    union {
        int64_t integer;
        double real;
        /* An unknown integer. Its node is a double that holds it exactly, or -0 for 0. */
        struct {
            double low, high;
        };
        /* A pointer, or where a struct is; object 0 is NULL. An unknown pointer is at the cell
         * that its node gives: one of first, first + stride, ... last. */
        struct {
            int object, serial;
            int first, last, stride;
        };
    };
} c_value;

typedef struct {
    const c_type *type;
    c_symbol *variable; /* NULL for a temporary */
    const char *name;
    const char *length_name; /* for y, p and f: the option that sets the length */
    int base, length;        /* in cells */
    int serial;              /* tells it from earlier objects in the same place */
    int hidden;              /* the variable's object in an outer call */
    bool is_read_only, is_shared;
} c_object;

typedef struct {
    c_value value;
    int change; /* 1 + the position of its latest c_change, or 0 */
} c_cell;

/* Lets a write be undone. */
typedef struct {
    int cell, earlier_change;
    c_value old, other;
} c_change;

typedef enum {
    C_IN_FORK, /* the side on which a condition holds */
    C_IN_CHOICE,
    C_IN_SWITCH,
    C_IN_LOOP,
    C_IN_TRIP,
    C_IN_CALL
} c_region_kind;

/* A construct in progress. Paths that jump to its end wait there to be joined. */
typedef struct {
    c_region_kind kind;
    int first_change, n_cells, n_objects; /* when it began */
    int condition;                        /* of a fork */
    struct c_waiting_path *waiting;       /* the latest first */
    int any_waiting;                      /* a node: one of those paths was taken */
    int n_exits;                          /* jumps out of it that depend on values */
    bool from_integers;                   /* some such condition compares integers */
    bool has_arrived;                     /* the current path jumped here, with nothing to undo */
} c_region;

typedef struct {
    c_value result;
    const c_type *result_type;
    int first_object;
} c_frame;

typedef struct c_machine {
    c_reader *reader;
    psoda_graph *graph;
    c_place place; /* of what is being run */
    C_LIST(c_object) objects;
    C_LIST(c_cell) cells;
    C_LIST(c_change) changes;
    C_LIST(c_region) regions;
    C_LIST(c_value) arguments; /* a stack */
    const c_frame *frame;      /* NULL outside any call */
    bool has_jumped;           /* the current path is over until some region ends */
    int depth, serial, last_guess;
    long trips;
} c_machine;

static inline c_value c_known_integer(c_kind kind, int64_t integer)
{
    return (c_value){.kind = (unsigned char)kind, .state = C_SET, .integer = integer};
}

static inline c_value c_known_real(c_kind kind, double real)
{
    return (c_value){.kind = (unsigned char)kind, .state = C_SET, .real = real};
}

/* ---- value.c ---- */

int psoda_c_checked_node(c_machine *machine, int node);
int psoda_c_constant_node(c_machine *machine, double value);
/* b is 0 for one operand. */
int psoda_c_operation_node(c_machine *machine, int op, int a, int b);
/* Of an arithmetic value. */
int psoda_c_node_of(c_machine *machine, const c_value *value);
/* Stands in for a result that a graph cannot hold, once the model is known to be opaque. */
c_value psoda_c_guess(c_machine *machine, c_kind kind);
c_value psoda_c_convert(c_machine *machine, const c_value *value, c_kind kind);
/* value != 0, as an int. */
c_value psoda_c_truth(c_machine *machine, const c_value *value);
/* op on floats or doubles; right is NULL for one operand. */
c_value psoda_c_real_operation(c_machine *machine, int op, const c_value *left,
                               const c_value *right);
c_value psoda_c_unary(c_machine *machine, int code, const c_value *operand);
/* Any operator but && || and the comma, on arithmetic values. */
c_value psoda_c_binary(c_machine *machine, int code, const c_value *left, const c_value *right);
/* condition is a node. Where a side is unset the result is NaN. */
c_value psoda_c_choose(c_machine *machine, int condition, const c_value *yes, const c_value *no);

/* ---- integer.c ---- */

/* An integer as a node with its range. */
c_value psoda_c_ranged(c_machine *machine, const c_value *value);
c_value psoda_c_any_integer(c_kind kind, int node);
c_value psoda_c_convert_integer(c_machine *machine, const c_value *value, c_kind kind);
/* The operands have been converted. Not for comparisons. */
c_value psoda_c_integer_operation(c_machine *machine, int code, const c_value *left,
                                  const c_value *right);

/* ---- memory.c ---- */

/* Returns a pointer to a new object, whose cells are unset. variable may be NULL. */
c_value psoda_c_create(c_machine *machine, const c_type *type, c_symbol *variable);
/* Ends the lives of all objects but the first n_objects. */
void psoda_c_release(c_machine *machine, int n_objects);
c_value psoda_c_address_of(c_machine *machine, const c_symbol *variable);
c_object *psoda_c_object_of(c_machine *machine, const c_value *pointer);
c_value psoda_c_offset(c_machine *machine, const c_value *pointer, const c_value *index, long step);
c_value psoda_c_load(c_machine *machine, const c_value *pointer, c_kind kind);
/* Converts value to type. NULL stores zeros. */
void psoda_c_store(c_machine *machine, const c_value *pointer, const c_type *type,
                   const c_value *value);
/* Copies cells, set or not. NULL is a source of zeros. */
void psoda_c_copy(c_machine *machine, const c_value *to, const c_value *from, long count);
c_value psoda_c_convert_pointer(c_machine *machine, const c_value *value, const c_type *target,
                                bool is_cast);
c_value psoda_c_convert_to(c_machine *machine, const c_value *value, const c_type *type);

/* ---- paths.c ---- */

void psoda_c_write_cell(c_machine *machine, int cell, const c_value *value);
/* Returns the region's number. */
int psoda_c_open(c_machine *machine, c_region_kind kind);
/* Ends the innermost region, and joins the paths that reach its end. */
void psoda_c_close(c_machine *machine);
void psoda_c_jump(c_machine *machine, int region);
/* Goes on as if an unknown truth held. */
void psoda_c_fork(c_machine *machine, const c_value *truth);
/* Sends that path to the end of region, and goes back to the other. */
void psoda_c_end_fork(c_machine *machine, int region);
/* Undefined behaviour at machine->place: refused, or opaque if the path may be impossible. */
__attribute__((noreturn, format(printf, 2, 3))) void psoda_c_fault(c_machine *machine,
                                                                   const char *format, ...);

/* ---- evaluate.c, execute.c, library.c ---- */

/* Counts a step and a level of recursion; the caller takes it off machine->depth again. */
void psoda_c_descend(c_machine *machine, c_place place);
c_value psoda_c_evaluate(c_machine *machine, const c_expression *expression);
c_value psoda_c_evaluate_truth(c_machine *machine, const c_expression *expression);
void psoda_c_initialise(c_machine *machine, const c_symbol *variable, const c_value *address);
/* Takes the top count of machine->arguments. */
c_value psoda_c_call(c_machine *machine, c_symbol *function, int count);
c_value psoda_c_call_library(c_machine *machine, const c_expression *call, const c_value *arguments,
                             int count);

#endif
