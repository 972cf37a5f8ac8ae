/* A chain of N reactors that exchange matter fast and each lose it by a second-order reaction: as
 * source for one size, and for any. */
#ifndef BENCHMARKS_CELLS_CHAIN_H
#define BENCHMARKS_CELLS_CHAIN_H

#define CHAIN_BODY                                                                         \
    "for (int i = 0; i < n; i++)\n"                                                        \
    "    f[i] = p[0] * ((i > 0 ? y[i - 1] : 1) - 2 * y[i] + y[i + 1 < n ? i + 1 : i]) -\n" \
    "           p[1] * y[i] * y[i];\n"

/* A format, for n. */
#define FIXED_CHAIN                                                                     \
    "void rhs(double t, const double *y, const double *p, double *f) {\nconst int n = " \
    "%d;\n" CHAIN_BODY "}\n"

#define ANY_SIZE_CHAIN                                                                   \
    "int rhs(int n, double t, const double *y, const double *p, double *f, void *user) " \
    "{\n" CHAIN_BODY "return 0;\n}\n"

#endif
