/* Compiles and calls the functions that are emitted for a graph, without the solver. */
#ifndef PSODA_TESTS_BACKEND_EMITTED_H
#define PSODA_TESTS_BACKEND_EMITTED_H

#include "model/graph.h"

/* For loop tests. Vectors of four systems are tried in every kind of code. */
enum { STRAIGHT, ROLLED, STRAIGHT_VECTORS, ROLLED_VECTORS, PARTS_VECTORS, EMITTED_FORMS };

typedef void model_values(double t, const double *y, const double *p, double *values);
typedef void model_action(double t, const int *fired, double *y, double *p);

typedef struct {
    const psoda_graph *graph;
    psoda_model_info info;
    int statements;
    void (*call)(double t, const double *y, const double *p, double *f, double *dfdy, double *dfdt);
    /* NULL where the model has no such function. */
    model_values *roots, *observe;
    model_action *on_root;
    double (*next_edge)(double t, double direction, const double *p);
    double *f, *dfdy, *dfdt; /* from the last run; dfdy is row-major */
} emitted;

/* Takes over the graph. Everything is freed when the test ends. */
emitted compile_emitted(psoda_graph *graph, int form);
emitted compile_emitted_again(const emitted *code, int form);

/* Sets a pointer to a function, to NULL if the library has none of that name. */
void look_up(void *library, const char *name, void *function);

void run_emitted(const emitted *code, double t, const double *y, const double *p);

/* Runs the code, and compares f with the interpreter's and the derivatives with its differences.
 * Each y[j] is moved in proportion to itself. */
void assert_emitted_agrees(const char *label, const emitted *code, double t, const double *y,
                           const double *p);

#endif
