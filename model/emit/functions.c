#include "model/emit/functions.h"

#include "model/emit/rolled.h"
#include "model/emit/straight.h"

/* Sizes count operations by their cost, and stores. */
enum {
    LARGEST_STRAIGHT = 3000,
    LARGEST_STRAIGHT_PREPARE = 600, /* it is always inlined, and runs only once */
    LARGEST_INLINED_RHS = 800,
    LARGEST_INLINED = 3000 /* all the functions together */
};

#define CONST_ARRAY(name) "const psoda_real *__restrict__ " name
#define ARRAY(name) "psoda_real *__restrict__ " name
#define INPUTS "psoda_real t, " CONST_ARRAY("y") ", " CONST_ARRAY("p") ",\n    "
#define MAY_GO_UNUSED "(void)t, (void)y, (void)p, (void)work"

static const struct {
    const char *name, *head, *unused, *tail, *target;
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
};

static double size_of(const psoda_equations *equations, psoda_routine_kind kind)
{
    return equations->routines[kind].cost + equations->routines[kind].stores.count;
}

static bool is_wanted(const psoda_function_request *request, psoda_routine_kind kind)
{
    if (kind == PSODA_ROUTINE_JACOBIAN)
        return request->with_jacobian;
    return kind != PSODA_ROUTINE_TIME_DERIVATIVE || request->with_time_derivative;
}

static bool is_rolled(const psoda_equations *equations, const psoda_function_request *request,
                      psoda_routine_kind kind)
{
    const int largest = kind == PSODA_ROUTINE_PREPARE ? LARGEST_STRAIGHT_PREPARE : LARGEST_STRAIGHT;
    return request->always_rolled || size_of(equations, kind) > largest;
}

/* Returns the number of temporaries. model_prepare has no work array, and puts its own at the end
 * of p. */
static int emit_function(psoda_text *code, const psoda_equations *equations,
                         const psoda_function_request *request, psoda_routine_kind kind)
{
    const psoda_routine *routine = &equations->routines[kind];
    const bool is_jacobian = kind == PSODA_ROUTINE_JACOBIAN;
    const char *target =
        is_jacobian && request->sparse ? "PSODA_J(jacobian, $2)" : forms[kind].target;
    psoda_text body = {.arena = code->arena};
    psoda_print(&body, "%s\n{\n    %s;\n", forms[kind].head, forms[kind].unused);
    int temporaries = 0;
    if (is_rolled(equations, request, kind)) {
        const psoda_word prefix = psoda_word_of("%s_%s_table", request->prefix, forms[kind].name);
        const psoda_word in_p = psoda_word_of("PSODA_P(p, (%d + $0))", routine->stores.count);
        const psoda_rolled_names names = {
            prefix.text, target,
            kind == PSODA_ROUTINE_PREPARE ? in_p.text : psoda_operation_of(PSODA_OP_WORK)->code};
        temporaries = psoda_emit_rolled(code, &body, routine, &names);
    } else {
        psoda_emit_straight(&body, routine, target, is_jacobian, 4);
    }
    psoda_print(code, "\n%s%s}\n\n", body.characters, forms[kind].tail);
    return temporaries;
}

void psoda_emit_functions(psoda_text *macros, psoda_text *code, const psoda_equations *equations,
                          const psoda_function_request *request)
{
    const int constants = equations->routines[PSODA_ROUTINE_PREPARE].stores.count +
                          emit_function(code, equations, request, PSODA_ROUTINE_PREPARE);
    bool rolled = is_rolled(equations, request, PSODA_ROUTINE_PREPARE);
    int temporaries = 0;
    double size = 0.0;
    for (psoda_routine_kind kind = PSODA_ROUTINE_RHS; kind < PSODA_ROUTINE_PREPARE; kind++) {
        if (!is_wanted(request, kind))
            continue;
        const int needed = emit_function(code, equations, request, kind);
        temporaries = needed > temporaries ? needed : temporaries;
        rolled = rolled || is_rolled(equations, request, kind);
        size += size_of(equations, kind);
    }
    const bool inlined =
        size <= LARGEST_INLINED && size_of(equations, PSODA_ROUTINE_RHS) <= LARGEST_INLINED_RHS;
    psoda_print(macros,
                "#define PSODA_CONSTANTS %d\n"
                "#define PSODA_TEMPORARIES %d\n"
                "#define PSODA_MODEL_FN %s\n"
                "#define PSODA_ROLLED_MODEL %d\n",
                constants, temporaries, inlined ? "PSODA_FN" : "PSODA_CALLED_FN", rolled);
}
