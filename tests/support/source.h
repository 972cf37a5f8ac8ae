/* Wrap a string of statements in the signatures that a model defines. */
#ifndef PSODA_TESTS_SUPPORT_SOURCE_H
#define PSODA_TESTS_SUPPORT_SOURCE_H

#define RHS(body) "void rhs(double t, const double *y, const double *p, double *f)\n{\n" body "}\n"
#define JACOBIAN(body)                                                                        \
    "void jacobian(double t, const double *y, const double *p, double *dfdy, double *dfdt)\n" \
    "{\n" body "}\n"
#define ROOTS(body) \
    "void roots(double t, const double *y, const double *p, double *g)\n{\n" body "}\n"
#define ON_ROOT(body) \
    "void on_root(double t, const int *fired, double *y, double *p)\n{\n" body "}\n"
#define OBSERVE(body) \
    "void observe(double t, const double *y, const double *p, double *values)\n{\n" body "}\n"

#endif
