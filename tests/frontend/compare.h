/* Compares the graph of a source with what the C compiler makes of the same text. */
#ifndef PSODA_TESTS_FRONTEND_COMPARE_H
#define PSODA_TESTS_FRONTEND_COMPARE_H

#include "model/graph.h"

typedef void compiled_rhs(double t, const double *y, const double *p, double *f);

/* Fails the test unless the source is read into a graph. Freed when the test ends. */
const psoda_graph *graph_of(const char *source, int n_states, int n_params);

/* Compiles the source after math.h. Unloaded when the test ends. */
void *compile_source(const char *source);
compiled_rhs *find_compiled(void *library, const char *name);

/* At seeded points, whole numbers and zeros among them. tolerance is relative; 0 asks for the
 * same values. source is for the message. */
void assert_same_results(const psoda_graph *graph, compiled_rhs *rhs, double tolerance,
                         const char *source);

/* Text that grows. Starts as all zeros; the caller frees data. */
typedef struct {
    char *data;
    size_t length, capacity;
} text;

__attribute__((format(printf, 2, 3))) void append(text *to, const char *format, ...);
void repeat(text *to, const char *piece, int count);

#endif
