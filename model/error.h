/* Filling in a psoda_error. */
#ifndef PSODA_MODEL_ERROR_H
#define PSODA_MODEL_ERROR_H

#include "polysoda/polysoda.h"

/* Writes status and the message to error, which may be NULL. */
__attribute__((format(printf, 3, 4))) void psoda_set_error(psoda_error *error, psoda_status status,
                                                           const char *format, ...);

/* The same, as an expression whose value is status. */
#define PSODA_FAIL(error, status, ...) (psoda_set_error(error, status, __VA_ARGS__), status)

#endif
