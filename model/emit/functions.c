#include "model/emit/functions.h"

#include "model/emit/rolled.h"
#include "model/emit/straight.h"
#include "model/emit/tasks.h"

/* Sizes count operations by their cost, and stores. */
enum {
    LARGEST_STRAIGHT = 3000,
    LARGEST_TANGLED = 10000,
    LARGEST_IN_PARTS = 50000,
    LARGEST_PART = 3000,
    LARGEST_STRAIGHT_PREPARE = 600, /* it is always inlined, and runs only once */
    LARGEST_INLINED_RHS = 800,
    LARGEST_INLINED = 3000,       /* with the derivatives */
    LARGEST_INLINED_EVENTS = 1000 /* all four together */
};

enum { INDENT = 4, MOST_WORK_PER_STATE = 4, TINY_PART = 20 };

#define CONST_ARRAY(name) "const psoda_real *__restrict__ " name
#define ARRAY(name) "psoda_real *__restrict__ " name
#define INPUTS "psoda_real t, " CONST_ARRAY("y") ", " CONST_ARRAY("p") ",\n    "
#define MAY_GO_UNUSED "(void)t, (void)y, (void)p, (void)work"
#define PART_HEAD                                                     \
    "\nPSODA_CALLED_FN void %s_rhs_$0(" INPUTS ARRAY("f") ", " ARRAY( \
        "work") ")\n{\n    " MAY_GO_UNUSED ", (void)f;\n"
#define EVENT_INPUTS "psoda_real t, const psoda_real *y, const psoda_real *given,\n    "
#define EVENT_MAY_GO_UNUSED "(void)t, (void)given, (void)work"

static const struct {
    const char *name, *head, *start, *tail, *target;
} forms[PSODA_ROUTINE_COUNT] = {
    [PSODA_ROUTINE_RHS] = {"rhs",
                           "PSODA_MODEL_FN int model_rhs(int n, " INPUTS ARRAY("f") ", " ARRAY(
                               "work") ", void *user)",
                           MAY_GO_UNUSED ", (void)n, (void)user", "    return 0;\n",
                           "PSODA_Y(f, $0)"},
    [PSODA_ROUTINE_JACOBIAN] = {"jacobian",
                                "PSODA_MODEL_FN void model_jacobian(" INPUTS ARRAY(
                                    "jacobian") ", " ARRAY("work") ")",
                                MAY_GO_UNUSED ", (void)jacobian", "",
                                "PSODA_J(jacobian, PSODA_SLOT($0, $1))"},
    [PSODA_ROUTINE_TIME_DERIVATIVE] = {"time_derivative",
                                       "PSODA_MODEL_FN void model_time_derivative(" INPUTS ARRAY(
                                           "f") ", " ARRAY("work") ")",
                                       MAY_GO_UNUSED, "", "PSODA_Y(f, $0)"},
    [PSODA_ROUTINE_PREPARE] = {"prepare",
                               "PSODA_FN void model_prepare(" CONST_ARRAY("given") ", " ARRAY(
                                   "p") ")",
                               "(void)given, (void)p", "", "PSODA_P(p, $0)"},
    [PSODA_ROUTINE_ROOTS] = {"roots",
                             "PSODA_EVENT_FN void model_roots(" EVENT_INPUTS
                             "psoda_real *g, psoda_real *work)",
                             EVENT_MAY_GO_UNUSED ", (void)y", "", "g[$0]"},
    [PSODA_ROUTINE_OBSERVE] = {"observe",
                               "PSODA_EVENT_FN void model_observe(" EVENT_INPUTS
                               "psoda_real *values, psoda_real *work)",
                               EVENT_MAY_GO_UNUSED ", (void)y", "", "values[$0]"},
    [PSODA_ROUTINE_ON_ROOT] =
        {"on_root",
         "PSODA_EVENT_FN void model_on_root(psoda_real t, const int *fired, psoda_real *y,\n"
         "    psoda_real *given, psoda_real *work)",
         EVENT_MAY_GO_UNUSED ", (void)y, (void)fired", "", "next[$0]"},
    [PSODA_ROUTINE_NEXT_EDGE] =
        {"next_edge",
         "PSODA_EVENT_FN psoda_real model_next_edge(psoda_real t, psoda_real direction,\n"
         "    const psoda_real *given, psoda_real *work)",
         EVENT_MAY_GO_UNUSED ";\n    psoda_real edge = t", "    return edge;\n", "edge"},
};

static double size_of(const psoda_equations *equations, psoda_routine_kind kind)
{
    return equations->routines[kind].cost + equations->routines[kind].stores.count;
}

static bool is_wanted(const psoda_equations *equations, const psoda_function_request *request,
                      psoda_routine_kind kind)
{
    switch (kind) {
    case PSODA_ROUTINE_JACOBIAN:
        return request->with_jacobian;
    case PSODA_ROUTINE_TIME_DERIVATIVE:
        return request->with_time_derivative;
    case PSODA_ROUTINE_ROOTS:
        return equations->info.n_roots > 0;
    case PSODA_ROUTINE_OBSERVE:
        return equations->info.n_observables > 0 && request->with_observe;
    case PSODA_ROUTINE_ON_ROOT:
        return equations->info.has_on_root;
    case PSODA_ROUTINE_NEXT_EDGE:
        return equations->info.has_edges;
    default:
        return true;
    }
}

typedef enum { STRAIGHT, IN_PARTS, ROLLED } layout;

/* Loops suit a stencil. A tangled function would pass nearly every value through memory, and read
 * a table to find it, so it stays straight for as long as compile times allow. */
static layout choose_layout(psoda_arena *arena, const psoda_equations *equations,
                            const psoda_function_request *request, psoda_routine_kind kind)
{
    const bool is_rhs = kind == PSODA_ROUTINE_RHS;
    const double size = size_of(equations, kind);
    if (request->layout == PSODA_LAYOUT_ROLLED)
        return ROLLED;
    if (request->layout == PSODA_LAYOUT_TINY_PARTS && is_rhs)
        return IN_PARTS;
    const layout unrolled = is_rhs && size > LARGEST_INLINED_RHS ? IN_PARTS : STRAIGHT;
    if (size <= (kind == PSODA_ROUTINE_PREPARE ? LARGEST_STRAIGHT_PREPARE : LARGEST_STRAIGHT))
        return unrolled;
    if (kind >= PSODA_ROUTINE_PREPARE || size > (is_rhs ? LARGEST_IN_PARTS : LARGEST_TANGLED))
        return ROLLED;
    /* So much for each state is a long list, of doses say, and no tangle. */
    if (size > (double)LARGEST_STRAIGHT * equations->info.n_states)
        return ROLLED;
    const int n_work = psoda_find_tasks(arena, &equations->routines[kind]).n_work;
    return n_work > MOST_WORK_PER_STATE * equations->info.n_states ? unrolled : ROLLED;
}

/* on_root has put its new values aside, since each must come from the old ones. */
static void print_changes(psoda_text *body, const psoda_equations *equations)
{
    const psoda_stores *stores = &equations->routines[PSODA_ROUTINE_ON_ROOT].stores;
    const int n = equations->info.n_states;
    for (int k = 0; k < stores->count; k++) {
        const int index = stores->items[k].indices[1];
        if (index < n)
            psoda_print(body, "    PSODA_Y(y, %d) = next[%d];\n", index, k);
        else
            psoda_print(body, "    given[%d] = next[%d];\n", index - n, k);
    }
}

static void print_rolled_changes(psoda_text *tables, psoda_text *body,
                                 const psoda_equations *equations, const char *table)
{
    const psoda_stores *stores = &equations->routines[PSODA_ROUTINE_ON_ROOT].stores;
    const int n = equations->info.n_states;
    psoda_print(tables, "PSODA_TABLE int %s[] = {", table);
    for (int k = 0; k < stores->count; k++)
        psoda_print(tables, "%s%d", psoda_separator(k), stores->items[k].indices[1]);
    psoda_print(tables, "};\n");
    psoda_print(body,
                "    PSODA_ROLLED\n"
                "    for (int i = 0; i < %d; i++) {\n"
                "        const int index = %s[i];\n"
                "        if (index < %d)\n"
                "            PSODA_Y(y, index) = PSODA_WORK(work, i);\n"
                "        else\n"
                "            given[index - %d] = PSODA_WORK(work, i);\n"
                "    }\n",
                stores->count, table, n, n);
}

static const char *target_of(const psoda_function_request *request, psoda_routine_kind kind)
{
    return kind == PSODA_ROUTINE_JACOBIAN && request->sparse ? "PSODA_J(jacobian, $2)"
                                                             : forms[kind].target;
}

/* Returns the number of temporaries. model_prepare has no work array, and puts its own at the end
 * of p; on_root's follow its new values. */
static int emit_rolled(psoda_text *tables, psoda_text *body, const psoda_equations *equations,
                       const psoda_function_request *request, psoda_routine_kind kind)
{
    const psoda_routine *routine = &equations->routines[kind];
    const char *work = psoda_operation_of(PSODA_OP_WORK)->code;
    const psoda_word prefix = psoda_word_of("%s_%s_table", request->prefix, forms[kind].name);
    psoda_rolled_names names = {prefix.text, target_of(request, kind), work};
    if (kind == PSODA_ROUTINE_ON_ROOT)
        names.target = work;
    const psoda_word after_stores =
        psoda_fill(names.target, psoda_word_of("(%d + $0)", routine->stores.count));
    if (kind == PSODA_ROUTINE_PREPARE || kind == PSODA_ROUTINE_ON_ROOT)
        names.work = after_stores.text;
    const int temporaries = psoda_emit_rolled(tables, body, routine, &names);
    if (kind != PSODA_ROUTINE_ON_ROOT || routine->stores.count == 0)
        return temporaries;
    print_rolled_changes(tables, body, equations, prefix.text);
    return routine->stores.count + temporaries;
}

static int emit_rhs_in_parts(psoda_text *code, psoda_text *body, const psoda_routine *rhs,
                             const psoda_function_request *request)
{
    psoda_text head = {.arena = code->arena};
    psoda_print(&head, PART_HEAD, request->prefix);
    const int largest = request->layout == PSODA_LAYOUT_TINY_PARTS ? TINY_PART : LARGEST_PART;
    const psoda_parts parts =
        psoda_emit_parts(code, rhs, forms[PSODA_ROUTINE_RHS].target, head.characters, largest);
    for (int k = 0; k < parts.count; k++)
        psoda_print(body, "    %s_rhs_%d(t, y, p, f, work);\n", request->prefix, k);
    return parts.temporaries;
}

static int emit_function(psoda_text *macros, psoda_text *code, const psoda_equations *equations,
                         const psoda_function_request *request, psoda_routine_kind kind,
                         bool *any_rolled)
{
    const psoda_routine *routine = &equations->routines[kind];
    psoda_text body = {.arena = code->arena};
    psoda_print(&body, "%s\n{\n    %s;\n", forms[kind].head, forms[kind].start);
    int temporaries = 0;
    const layout chosen = choose_layout(code->arena, equations, request, kind);
    if (chosen == ROLLED) {
        temporaries = emit_rolled(code, &body, equations, request, kind);
        *any_rolled = true;
    } else if (chosen == IN_PARTS) {
        psoda_print(macros, "#define PSODA_RHS_IN_PARTS 1\n");
        temporaries = emit_rhs_in_parts(code, &body, routine, request);
    } else if (kind != PSODA_ROUTINE_ON_ROOT) {
        psoda_emit_straight(&body, routine, target_of(request, kind),
                            kind == PSODA_ROUTINE_JACOBIAN, INDENT);
    } else if (routine->stores.count > 0) {
        psoda_print(&body, "    psoda_real next[%d];\n", routine->stores.count);
        psoda_emit_straight(&body, routine, forms[kind].target, false, INDENT);
        print_changes(&body, equations);
    }
    psoda_print(code, "\n%s%s}\n\n", body.characters, forms[kind].tail);
    return temporaries;
}

static const char *qualifier(bool inlined)
{
    return inlined ? "PSODA_FN" : "PSODA_CALLED_FN";
}

void psoda_emit_functions(psoda_text *macros, psoda_text *code, const psoda_equations *equations,
                          const psoda_function_request *request)
{
    bool rolled = false;
    const int constants =
        equations->routines[PSODA_ROUTINE_PREPARE].stores.count +
        emit_function(macros, code, equations, request, PSODA_ROUTINE_PREPARE, &rolled);
    int temporaries = 0;
    double size = 0.0;
    double events_size = 0.0;
    for (psoda_routine_kind kind = PSODA_ROUTINE_RHS; kind < PSODA_ROUTINE_COUNT; kind++) {
        if (kind == PSODA_ROUTINE_PREPARE || !is_wanted(equations, request, kind))
            continue;
        const int needed = emit_function(macros, code, equations, request, kind, &rolled);
        temporaries = needed > temporaries ? needed : temporaries;
        *(kind < PSODA_ROUTINE_PREPARE ? &size : &events_size) += size_of(equations, kind);
    }
    const bool inlined =
        size <= LARGEST_INLINED && size_of(equations, PSODA_ROUTINE_RHS) <= LARGEST_INLINED_RHS;
    psoda_print(macros,
                "#define PSODA_CONSTANTS %d\n"
                "#define PSODA_TEMPORARIES %d\n"
                "#define PSODA_MODEL_FN %s\n"
                "#undef PSODA_EVENT_FN\n"
                "#define PSODA_EVENT_FN %s\n"
                "#define PSODA_ROLLED_MODEL %d\n",
                constants, temporaries, qualifier(inlined),
                qualifier(events_size <= LARGEST_INLINED_EVENTS), rolled);
}
