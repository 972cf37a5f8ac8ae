#include "tests/backend/emitted.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "model/emit/functions.h"
#include "runtime/compile.h"
#include "tests/support/harness.h"

/* Each array has a stride of its own, so that indexing round the macros shows. */
static const char prologue[] = "#include <stdlib.h>\n"
                               "#include \"solver/model_math.h\"\n"
                               "#define PSODA_Y(v, i) (v)[(i) * 2]\n"
                               "#define PSODA_P(v, i) (v)[(i) * 3]\n"
                               "#define PSODA_WORK(v, i) (v)[(i) * 4]\n"
                               "#define PSODA_J(v, i) (v)[(i)]\n"
                               "#define PSODA_SLOT(i, j) ((i) * N + (j))\n";

/* The other lanes hold other values. */
static const char epilogue[] =
    "#define LAST(x) PSODA_LANE(x, PSODA_WIDTH - 1)\n"
    "#define EACH(n) for (int i = 0; i < (n); i++)\n"
    "static psoda_real lanes(double x)\n"
    "{ psoda_real all = psoda_broadcast(0.3 - x); LAST(all) = x; return all; }\n"
    "static psoda_real given[NP + 1], y[2 * N], f[2 * N], jacobian[N * N];\n"
    "static psoda_real p[3 * PSODA_CONSTANTS + 1], work[4 * PSODA_TEMPORARIES + 1];\n"
    "static void spoil(void)\n"
    "{\n"
    "    EACH(N) PSODA_Y(f, i) = lanes(-77.0);\n"
    "    EACH(PSODA_TEMPORARIES) PSODA_WORK(work, i) = lanes(-77.0);\n"
    "}\n"
    "void call(double t, const double *y_in, const double *p_in, double *f_out, double *dfdy,\n"
    "          double *dfdt)\n"
    "{\n"
    "    EACH(NP) given[i] = lanes(p_in[i]);\n"
    "    EACH(N) PSODA_Y(y, i) = lanes(y_in[i]);\n"
    "    model_prepare(given, p);\n"
    "    spoil(), model_rhs(N, lanes(t), y, p, f, work, 0);\n"
    "    EACH(N) f_out[i] = LAST(PSODA_Y(f, i));\n"
    "    spoil(), model_jacobian(lanes(t), y, p, jacobian, work);\n"
    "    EACH(N * N) dfdy[i] = LAST(jacobian[i]);\n"
    "    spoil(), model_time_derivative(lanes(t), y, p, f, work);\n"
    "    EACH(N) dfdt[i] = AUTONOMOUS ? 0.0 : LAST(PSODA_Y(f, i));\n"
    "}\n";

static const char event_calls[] =
    "static void load(const double *y_in, const double *p_in)\n"
    "{\n"
    "    EACH(NP) given[i] = lanes(p_in[i]);\n"
    "    EACH(y_in ? N : 0) PSODA_Y(y, i) = lanes(y_in[i]);\n"
    "    spoil();\n"
    "}\n"
    "#define VALUES(name, count) \\\n"
    "void name(double t, const double *y_in, const double *p_in, double *out) { \\\n"
    "    static psoda_real values[count]; \\\n"
    "    load(y_in, p_in), model_##name(lanes(t), y, given, values, work); \\\n"
    "    EACH(count) out[i] = LAST(values[i]); }\n"
    "#if ROOTS\nVALUES(roots, ROOTS)\n#endif\n"
    "#if OBSERVABLES\nVALUES(observe, OBSERVABLES)\n#endif\n"
    "#if HAS_ON_ROOT\n"
    "void on_root(double t, const int *fired, double *y_in, double *p_in)\n"
    "{\n"
    "    load(y_in, p_in), model_on_root(lanes(t), fired, y, given, work);\n"
    "    EACH(NP) p_in[i] = LAST(given[i]);\n"
    "    EACH(N) y_in[i] = LAST(PSODA_Y(y, i));\n"
    "}\n"
    "#endif\n"
    "#if HAS_EDGES\n"
    "double next_edge(double t, double direction, const double *p_in)\n"
    "{\n"
    "    load(0, p_in);\n"
    "    psoda_real edge = model_next_edge(lanes(t), psoda_broadcast(direction), given, work);\n"
    "    return LAST(edge);\n"
    "}\n"
    "#endif\n";

typedef struct {
    const psoda_equations *equations;
    int form;
    emitted *code;
} job;

static void close_library(void *library)
{
    dlclose(library);
}

static void free_graph(void *graph)
{
    psoda_graph_free(graph);
}

void look_up(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
}

static void write_and_compile(psoda_arena *arena, void *data)
{
    const job *asked = data;
    const psoda_model_info *info = &asked->equations->info;
    psoda_text unit = {.arena = arena};
    psoda_text code = {.arena = arena};
    const psoda_function_request request = {
        .prefix = "tested",
        .with_jacobian = true,
        .with_time_derivative = true,
        .with_observe = true,
        .layout = asked->form == PARTS_VECTORS ? PSODA_LAYOUT_TINY_PARTS
                  : asked->form % 2 == ROLLED  ? PSODA_LAYOUT_ROLLED
                                               : PSODA_LAYOUT_BY_SIZE};
    psoda_print(
        &unit, "#define PSODA_WIDTH %d\n#define N %d\n#define NP %d\n#define AUTONOMOUS %d\n",
        asked->form >= STRAIGHT_VECTORS ? 4 : 1, info->n_states, info->n_params, info->autonomous);
    psoda_print(
        &unit,
        "#define ROOTS %d\n#define OBSERVABLES %d\n#define HAS_ON_ROOT %d\n#define HAS_EDGES %d\n",
        info->n_roots, info->n_observables, info->has_on_root, info->has_edges);
    if (asked->form == ROLLED) /* as on a GPU */
        psoda_print(&unit, "#define PSODA_GROUP(size) (size)\n");
    psoda_emit_functions(&unit, &code, asked->equations, &request);
    psoda_print(&unit, "%s%s%s%s", prologue, code.characters, epilogue, event_calls);
    for (size_t i = 0; i < code.length; i++)
        asked->code->statements += code.characters[i] == ';';

    void *library;
    psoda_error error;
    ck_assert_msg(psoda_compile_for_cpu(unit.characters, &library, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(close_library, library);
    look_up(library, "call", &asked->code->call);
    look_up(library, "roots", &asked->code->roots);
    look_up(library, "observe", &asked->code->observe);
    look_up(library, "on_root", &asked->code->on_root);
    look_up(library, "next_edge", &asked->code->next_edge);
    ck_assert(asked->code->call);
}

static emitted compile(const psoda_graph *graph, int form)
{
    psoda_equations *equations;
    psoda_error error;
    ck_assert_msg(psoda_equations_from_graph(graph, NULL, &equations, &error) == PSODA_OK, "%s",
                  error.message);
    const size_t n = (size_t)graph->n_states;
    emitted code = {.graph = graph,
                    .info = equations->info,
                    .f = test_allocate(n, sizeof(double)),
                    .dfdy = test_allocate(n * n, sizeof(double)),
                    .dfdt = test_allocate(n, sizeof(double))};
    ck_assert_int_eq(code.info.jacobian, PSODA_JACOBIAN_EXACT);
    psoda_arena arena = {0};
    job asked = {equations, form, &code};
    ck_assert_int_eq(psoda_arena_run(&arena, write_and_compile, &asked, NULL), PSODA_OK);
    psoda_equations_free(equations);
    return code;
}

emitted compile_emitted(psoda_graph *graph, int form)
{
    test_defer(free_graph, graph);
    return compile(graph, form);
}

emitted compile_emitted_again(const emitted *code, int form)
{
    return compile(code->graph, form);
}

void run_emitted(const emitted *code, double t, const double *y, const double *p)
{
    code->call(t, y, p, code->f, code->dfdy, code->dfdt);
}

/* For each f, the largest of the terms that it adds up, in proportion to which it is rounded. */
static double *term_sizes(const psoda_graph *graph, double t, const double *y, const double *p)
{
    double *sizes = test_allocate((size_t)graph->n_nodes, sizeof(double));
    double *values = test_allocate((size_t)graph->n_nodes, sizeof(double));
    psoda_graph_values(graph, t, y, p, values);
    for (int i = 1; i < graph->n_nodes; i++) {
        const int a = graph->nodes[i].operands[0];
        const int b = graph->nodes[i].operands[1];
        const int op = graph->nodes[i].op;
        sizes[i] = fabs(values[i]);
        if (op == PSODA_OP_MULTIPLY)
            sizes[i] = fmax(sizes[a] * fabs(values[b]), sizes[b] * fabs(values[a]));
        else if (op == PSODA_OP_DIVIDE)
            sizes[i] = sizes[a] / fabs(values[b]);
        else if (op == PSODA_OP_ADD || op == PSODA_OP_SUBTRACT || op == PSODA_OP_NEGATE)
            sizes[i] = fmax(sizes[i], fmax(sizes[a], sizes[b]));
    }
    return sizes;
}

void assert_emitted_agrees(const char *label, const emitted *code, double t, const double *y,
                           const double *p)
{
    const psoda_graph *graph = code->graph;
    const int n = graph->n_states;
    const double *sizes = term_sizes(graph, t, y, p);
    double *moved = memcpy(test_allocate((size_t)n + 1, sizeof *y), y, (size_t)n * sizeof *y);
    double *above = test_allocate((size_t)n, sizeof(double));
    double *below = test_allocate((size_t)n, sizeof(double));
    moved[n] = t;
    run_emitted(code, t, y, p);
    ck_assert(psoda_graph_evaluate(graph, t, y, p, above));
    for (int i = 0; i < n; i++)
        ck_assert_msg(fabs(code->f[i] - above[i]) <= 1e-13 * sizes[graph->derivatives[i]],
                      "%s: f[%d] is %.17g, not %.17g", label, i, code->f[i], above[i]);
    for (int j = 0; j <= n; j++) {
        const double centre = moved[j];
        const double step = 1e-7 * fabs(centre);
        moved[j] = centre + step;
        ck_assert(psoda_graph_evaluate(graph, moved[n], moved, p, above));
        moved[j] = centre - step;
        ck_assert(psoda_graph_evaluate(graph, moved[n], moved, p, below));
        moved[j] = centre;
        for (int i = 0; i < n; i++) {
            const double exact = j < n ? code->dfdy[i * n + j] : code->dfdt[i];
            const double difference = (above[i] - below[i]) / (2.0 * step);
            const double noise = above[i] == below[i] && exact == 0.0
                                     ? 0.0
                                     : 1e-14 * sizes[graph->derivatives[i]] / step;
            if (!(fabs(exact - difference) <= 1e-6 * fabs(difference) + noise))
                ck_abort_msg("%s: row %d, column %d is %.12g; differences give %.12g", label, i, j,
                             exact, difference);
        }
    }
}
