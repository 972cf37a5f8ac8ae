/* Generated code against the interpreter, and its derivatives against differences. */
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks/workloads.h"
#include "tests/backend/emitted.h"
#include "tests/backend/graphs.h"
#include "tests/support/harness.h"
#include "tests/support/testset.h"
#include "tools/arguments.h"

static double *random_values(int count, double low, double high)
{
    double *values = test_allocate((size_t)count + 1, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = test_uniform(low, high);
    return values;
}

static void assert_agrees_at_random(const char *label, const emitted *code, int points)
{
    for (int point = 0; point < points; point++) {
        const double *y = random_values(code->info.n_states, 0.5, 1.5);
        const double *p = random_values(code->info.n_params, 0.5, 1.5);
        assert_emitted_agrees(label, code, test_uniform(0.5, 1.5), y, p);
    }
}

START_TEST(every_operation)
{
    psoda_graph *graph = empty_graph(PSODA_OP_COUNT, 0);
    const psoda_expr inside = psoda_graph_state(graph, 0);
    const psoda_expr beyond_one = psoda_graph_state(graph, 1);
    for (psoda_op op = 0; op < PSODA_OP_COUNT; op++) {
        /* Rounding to single precision has no differences to compare with. */
        const psoda_expr x = op == PSODA_OP_TO_FLOAT
                                 ? psoda_graph_unary(graph, PSODA_OP_CEIL, inside)
                             : op == PSODA_OP_ACOSH ? beyond_one
                                                    : inside;
        psoda_graph_set_derivative(graph, (int)op,
                                   psoda_operation_of((int)op)->arity == 1
                                       ? psoda_graph_unary(graph, op, x)
                                       : psoda_graph_binary(graph, op, beyond_one, x));
    }
    const emitted code = compile_emitted(graph, _i);
    for (int point = 0; point < 5; point++) {
        double *y = random_values(PSODA_OP_COUNT, 0.1, 0.9);
        y[1] += 1.0;
        assert_emitted_agrees("every operation", &code, 1.0, y, NULL);
    }
}
END_TEST

START_TEST(random_expressions)
{
    const emitted code =
        compile_emitted(random_graph(12, 8 + 4 * (_i / EMITTED_FORMS)), _i % EMITTED_FORMS);
    assert_agrees_at_random("random", &code, 4);
}
END_TEST

/* Whole numbers leave no room for rounding. */
START_TEST(both_forms_are_exact_on_whole_numbers)
{
    const int n = 100 + _i;
    psoda_graph *graph = tangled_graph(n);
    const emitted rolled = compile_emitted(graph, ROLLED);
    const emitted straight = compile_emitted_again(&rolled, STRAIGHT);
    double *y = random_values(n, -3.0, 3.0);
    double *wanted = test_allocate((size_t)n, sizeof *wanted);
    const double p = -2.0;
    for (int i = 0; i < n; i++)
        y[i] = round(y[i]);
    run_emitted(&rolled, 3.0, y, &p);
    run_emitted(&straight, 3.0, y, &p);
    ck_assert(psoda_graph_evaluate(graph, 3.0, y, &p, wanted));
    for (int i = 0; i < n; i++) {
        bool same = rolled.f[i] == wanted[i] && straight.f[i] == wanted[i] &&
                    rolled.dfdt[i] == straight.dfdt[i];
        for (int j = 0; j < n; j++)
            same = same && rolled.dfdy[i * n + j] == straight.dfdy[i * n + j];
        ck_assert_msg(same, "row %d differs", i);
    }
}
END_TEST

/* More shapes than the rolled form has room for. */
START_TEST(many_unlike_expressions)
{
    const emitted code = compile_emitted(random_graph(150, 30), ROLLED);
    assert_agrees_at_random("unlike", &code, 1);
}
END_TEST

START_TEST(reaction_network)
{
    const emitted code = compile_emitted(network_graph(_i % 2 == ROLLED ? 350 : 20), _i);
    assert_agrees_at_random("network", &code, 1);
}
END_TEST

START_TEST(a_stencil_takes_the_same_code_at_any_size)
{
    const emitted small = compile_emitted(heat_graph(100), ROLLED);
    const emitted large = compile_emitted(heat_graph(900), ROLLED);
    assert_agrees_at_random("heat", &small, 1);
    ck_assert_int_eq(large.statements, small.statements);
}
END_TEST

START_TEST(deep_expressions)
{
    psoda_graph *graph = empty_graph(1, 0);
    const psoda_expr y = psoda_graph_state(graph, 0);
    psoda_expr x = y;
    for (int depth = 0; depth < 20000; depth++)
        x = psoda_graph_binary(graph, PSODA_OP_ADD, y, psoda_graph_unary(graph, PSODA_OP_SIN, x));
    psoda_graph_set_derivative(graph, 0, x);
    const emitted code = compile_emitted(graph, STRAIGHT);
    assert_agrees_at_random("deep", &code, 1);
}
END_TEST

/* Enough choices between constants for a table, and an odd number of them. */
START_TEST(piecewise_coefficients)
{
    psoda_graph *graph = graph_from_source(
        "void rhs(double t, const double *y, const double *p, double *f) {\n"
        "    for (int i = 0; i < 3; i++) {\n"
        "        f[i] = 0;\n"
        "        for (int k = 1; k <= 13; k++)\n"
        "            f[i] = f[i] * y[i] + (y[(i + k) % 3] > 1 ? 0.1 * k + i : -2.0 / (k + i));\n"
        "    }\n"
        "}\n",
        3, 0);
    const emitted code = compile_emitted(graph, _i);
    assert_agrees_at_random("piecewise", &code, 8);
}
END_TEST

/* The few long chains read what the same loop has stored less than a group ago. */
START_TEST(recurrences_side_by_side)
{
    psoda_graph *graph =
        graph_from_source("void rhs(double t, const double *y, const double *p, double *f) {\n"
                          "    for (int i = 0; i < 40; i++) {\n"
                          "        f[i] = y[i];\n"
                          "        for (int k = 0; k < (i < 3 ? 9 : 5); k++)\n"
                          "            f[i] = sin(f[i]) * f[i];\n"
                          "    }\n"
                          "}\n",
                          40, 0);
    const emitted code = compile_emitted(graph, ROLLED);
    assert_emitted_agrees("recurrences", &code, 1.0, random_values(40, 1.5, 1.6), NULL);
}
END_TEST

/* Near a point of the solution, with no state at exactly zero. */
static void assert_agrees_near(const char *label, const emitted *code, double t,
                               const double *centre, const double *p)
{
    double *y = random_values(code->info.n_states, 0.99, 1.01);
    for (int i = 0; i < code->info.n_states; i++)
        y[i] *= centre[i] != 0.0 ? centre[i] : 1e-3;
    assert_emitted_agrees(label, code, t, y, p);
}

START_TEST(test_set_problems)
{
    const testset_problem *problem = testset[_i / 2];
    const emitted code = compile_emitted(
        graph_from_source(problem->source, problem->n_states, problem->n_params), _i % 2);
    assert_agrees_near(problem->name, &code, 0.0123 * problem->t_end, problem->y0, problem->params);
    assert_agrees_near(problem->name, &code, 0.987 * problem->t_end, problem->reference,
                       problem->params);
}
END_TEST

static psoda_graph *workload_graph(const bench_workload *workload)
{
    char path[100];
    char *source;
    psoda_error error;
    (void)snprintf(path, sizeof path, "benchmarks/models/%s.c", workload->name);
    ck_assert_msg(read_text_file(test_path(path), &source, &error) == PSODA_OK, "%s",
                  error.message);
    test_defer(free, source);
    return graph_from_source(source, workload->n_states, workload->n_params);
}

START_TEST(workloads)
{
    const bench_workload *workload = &bench_workloads[_i / 2];
    const emitted code = compile_emitted(workload_graph(workload), _i % 2);
    double *y0 = test_allocate((size_t)workload->n_states, sizeof *y0);
    double *p = test_allocate((size_t)workload->n_params, sizeof *p);
    workload->set_up(0, y0, p);
    ck_assert(code.info.autonomous);
    ck_assert_int_eq(code.info.matrix, PSODA_MATRIX_SPARSE);
    assert_agrees_near(workload->name, &code, 1.0, y0, p);
    assert_agrees_at_random(workload->name, &code, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = test_create_suite("emitted");
    test_add_loop(suite, every_operation, AUTO_GRAPH, EMITTED_FORMS);
    test_add_loop(suite, random_expressions, AUTO_GRAPH, 3UL * EMITTED_FORMS);
    test_add_loop(suite, both_forms_are_exact_on_whole_numbers, AUTO_GRAPH, 3);
    test_add(suite, many_unlike_expressions, AUTO_GRAPH);
    test_add_loop(suite, reaction_network, AUTO_GRAPH, EMITTED_FORMS);
    test_add(suite, a_stencil_takes_the_same_code_at_any_size, AUTO_GRAPH);
    test_add_loop(suite, piecewise_coefficients, AUTO_GRAPH, EMITTED_FORMS);
    test_add(suite, recurrences_side_by_side, AUTO_GRAPH);
    test_add(suite, deep_expressions, AUTO_GRAPH);
    test_add_loop(suite, test_set_problems, AUTO_GRAPH, 2UL * TESTSET_PROBLEMS);
    test_add_loop(suite, workloads, AUTO_GRAPH, 2UL * BENCH_N_WORKLOADS);
    return suite;
}
