/* Writes the C unit from which a model's kernels are compiled. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/emit/functions.h"
#include "model/emit/sparse.h"
#include "model/error.h"
#include "model/lanes.h"
#include "state/key.h"

enum { LONGEST_NAME = 100, MOST_ROOT_STATES = 100, LARGEST_COST = 100000000 };

typedef struct {
    const psoda_equations *equations;
    const char *name;
    const unsigned *variants;
    size_t count;
    char *unit;
} request;

static void print_cost(psoda_text *text, const char *name, double cost)
{
    psoda_print(text, "#define PSODA_%s_COST %d\n", name, (int)fmin(fmax(cost, 1.0), LARGEST_COST));
}

static bool is_polynomial(const psoda_equations *equations)
{
    const psoda_graph *graph = &equations->graph;
    bool all = equations->info.jacobian == PSODA_JACOBIAN_EXACT;
    for (int i = 0; all && i < graph->n_states; i++)
        all = graph->nodes[graph->derivatives[i]].is_polynomial;
    return all;
}

static bool is_smooth(const psoda_equations *equations)
{
    const psoda_graph *graph = &equations->graph;
    bool all = !equations->source;
    for (int i = 0; all && i < graph->n_states; i++)
        all = !graph->nodes[graph->derivatives[i]].may_jump;
    return all;
}

static void print_root_states(psoda_text *text, const psoda_equations *equations)
{
    if (equations->source || equations->info.n_roots == 0)
        return;
    const psoda_graph *roots = equations->routines[PSODA_ROUTINE_ROOTS].graph;
    psoda_ints read = {0};
    for (int i = 1; i < roots->n_nodes; i++)
        if (roots->nodes[i].op == PSODA_OP_STATE)
            PSODA_PUSH(text->arena, read, (int)roots->nodes[i].value);
    if (read.count == 0)
        PSODA_PUSH(text->arena, read, 0);
    if (read.count > MOST_ROOT_STATES || 3 * read.count > equations->info.n_states)
        return;
    psoda_print(text, "#define PSODA_ROOT_STATES ");
    psoda_print_ints(text, read.items, read.count);
    psoda_print(text, "\n");
}

static void print_description(psoda_text *text, const psoda_equations *equations,
                              const psoda_matrix_form *form)
{
    static const char *const storages[] = {[PSODA_STORAGE_AUTO] = "AUTO",
                                           [PSODA_STORAGE_LOCAL] = "LOCAL",
                                           [PSODA_STORAGE_STRIDED] = "STRIDED"};
    static const char *const matrices[] = {[PSODA_MATRIX_DENSE] = "DENSE",
                                           [PSODA_MATRIX_BAND] = "BAND",
                                           [PSODA_MATRIX_SPARSE] = "SPARSE"};
    static const char *const jacobians[] = {[PSODA_JACOBIAN_DIFFERENCES] = "DIFFERENCES",
                                            [PSODA_JACOBIAN_SUPPLIED] = "SUPPLIED",
                                            [PSODA_JACOBIAN_EXACT] = "EXACT"};
    const psoda_model_info *info = &equations->info;
    psoda_print(text,
                "#define PSODA_STATES %d\n"
                "#define PSODA_PARAMS %d\n"
                "#define PSODA_STORAGE PSODA_%s\n"
                "#define PSODA_MATRIX PSODA_%s\n"
                "#define PSODA_JACOBIAN PSODA_%s\n"
                "#define PSODA_AUTONOMOUS %d\n",
                info->any_size ? 0 : info->n_states, info->n_params, storages[equations->storage],
                matrices[form->kind], jacobians[info->jacobian], info->autonomous);
    psoda_print(text,
                "#define PSODA_ROOTS %d\n"
                "#define PSODA_OBSERVABLES %d\n"
                "#define PSODA_HAS_ON_ROOT %d\n"
                "#define PSODA_HAS_EDGES %d\n",
                info->n_roots, info->n_observables, info->has_on_root, info->has_edges);
    print_root_states(text, equations);
    /* So that one kernel serves every size. */
    if (info->any_size)
        return;
    print_cost(text, "RHS", info->rhs_cost);
    print_cost(text, "JACOBIAN", psoda_jacobian_cost(equations, form));
    print_cost(text, "FACTOR", form->factor_cost);
    print_cost(text, "SOLVE", form->solve_cost);
    if (form->kind == PSODA_MATRIX_BAND)
        psoda_print(text, "#define PSODA_LOWER %d\n#define PSODA_UPPER %d\n",
                    equations->matrix.lower, equations->matrix.upper);
    if (form->kind == PSODA_MATRIX_SPARSE)
        psoda_emit_sparse(text, &equations->matrix, info->jacobian);
}

static void print_plain_names(psoda_text *text, const psoda_model_info *info)
{
    psoda_print(text, "#define PSODA_%s rhs\n", info->any_size ? "RHS_FUNCTION" : "PLAIN_RHS");
    if (info->jacobian == PSODA_JACOBIAN_SUPPLIED)
        psoda_print(text, "#define PSODA_%s jacobian\n",
                    info->any_size ? "JACOBIAN_FUNCTION" : "PLAIN_JACOBIAN");
    if (info->n_roots > 0)
        psoda_print(text, "#define PSODA_PLAIN_ROOTS roots\n");
    if (info->has_on_root)
        psoda_print(text, "#define PSODA_PLAIN_ON_ROOT on_root\n");
    if (info->n_observables > 0)
        psoda_print(text, "#define PSODA_PLAIN_OBSERVE observe\n");
}

/* frame is "" for a kernel's own section, or "lanes_". */
static void print_section(psoda_text *text, const psoda_equations *equations, psoda_word prefix,
                          unsigned variant, const char *frame)
{
    const unsigned key = PSODA_VARIANT_KEY(variant);
    const bool polynomial = is_polynomial(equations), smooth = is_smooth(equations);
    if (equations->held && !(key & PSODA_KEY_ONESTEP))
        equations = equations->held;
    const psoda_model_info *info = &equations->info;
    const psoda_matrix_form *form =
        key & PSODA_KEY_PIVOTED ? &equations->matrix.pivoted : &equations->matrix.best;
    psoda_print(text, "#define PSODA_PREFIX %s\n#define PSODA_KEY %u\n#define PSODA_FEATURES %u\n",
                prefix.text, key, PSODA_VARIANT_FEATURES(variant));
    psoda_print(text, "#define PSODA_POLYNOMIAL %d\n#define PSODA_SMOOTH %d\n", polynomial, smooth);
    print_description(text, equations, form);

    psoda_text code = {.arena = text->arena};
    if (equations->source) {
        print_plain_names(text, info);
    } else {
        const bool exact = info->jacobian == PSODA_JACOBIAN_EXACT;
        const psoda_function_request functions = {
            .prefix = prefix.text,
            .sparse = form->kind == PSODA_MATRIX_SPARSE,
            .with_jacobian = exact && (key & PSODA_KEY_ONESTEP) != PSODA_KEY_EXPLICIT,
            .with_time_derivative = exact && !info->autonomous && (key & PSODA_KEY_ROSENBROCK),
            .with_observe =
                PSODA_VARIANT_FEATURES(variant) & (PSODA_WITH_OUTPUTS | PSODA_WITH_SUMMARIES)};
        psoda_emit_functions(text, &code, equations, &functions);
    }
    psoda_print(text, "#include \"kernels/%sbegin.h\"\n%s#include \"kernels/%send.h\"\n\n", frame,
                code.characters ? code.characters : "", frame);
}

/* The compiler's flags decide whether a kernel that could have lanes does. */
static void print_kernel(psoda_text *text, const psoda_equations *equations, const char *name,
                         unsigned variant)
{
    if (psoda_suits_lanes(&equations->info, variant)) {
        const psoda_word wide = psoda_word_of("%s_%uw", name, variant);
        psoda_print(text, "#include \"state/lanes.h\"\n#if PSODA_LANES > 1\n"
                          "#define PSODA_IN_LANES 1\n");
        print_section(text, equations, wide, variant, "lanes_");
        psoda_print(text, "#define PSODA_IN_LANES 1\n#define PSODA_SWEEPS %s_lanes\n#endif\n",
                    wide.text);
    }
    print_section(text, equations, psoda_word_of("%s_%u", name, variant), variant, "");
}

static void print_source(psoda_text *text, const psoda_equations *equations)
{
    psoda_print(text, "#line 1 \"");
    /* Escaped, so that no file name can end the string or form a trigraph. */
    for (const unsigned char *c = (const unsigned char *)equations->file_name; *c; c++) {
        if (*c < ' ' || strchr("\"\\?\x7f", *c))
            psoda_print(text, "\\%03o", (unsigned)*c);
        else
            psoda_print(text, "%c", *c);
    }
    psoda_print(text, "\"\n%s\n", equations->source);
}

static void write_unit(psoda_arena *arena, void *data)
{
    request *asked = data;
    psoda_text text = {.arena = arena};
    psoda_print(&text, "/* Generated by polysoda. */\n");
    for (size_t k = 0; k < asked->count; k++)
        print_kernel(&text, asked->equations, asked->name, asked->variants[k]);
    if (asked->equations->source)
        print_source(&text, asked->equations);
    asked->unit = strdup(text.characters);
    if (!asked->unit)
        PSODA_ABANDON(arena, PSODA_OUT_OF_MEMORY, "out of memory for the model's generated code");
}

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

psoda_status psoda_write_unit(const psoda_equations *equations, const char *name,
                              const unsigned *variants, size_t count, char **unit,
                              psoda_error *error)
{
    *unit = NULL;
    const size_t length = strspn(name, LETTERS "0123456789");
    if (strspn(name, LETTERS) == 0 || name[length] || length > LONGEST_NAME)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "the model's name is \"%s\"; it must be a C identifier of at most %d "
                          "characters",
                          name, LONGEST_NAME);
    request asked = {equations, name, variants, count, NULL};
    psoda_arena arena = {0};
    const psoda_status status = psoda_arena_run(&arena, write_unit, &asked, error);
    *unit = asked.unit;
    return status;
}
