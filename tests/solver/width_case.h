/* One system's part in the arithmetic of an lsoda attempt, which is run at two widths. */
#ifndef PSODA_TESTS_SOLVER_WIDTH_CASE_H
#define PSODA_TESTS_SOLVER_WIDTH_CASE_H

#include "state/settings.h"

enum { WIDE_LANES = 4, WIDE_STATES = 4, WIDE_ROWS = PSODA_MAX_ADAMS_ORDER + 1, WIDE_SLOTS = 10 };

typedef struct {
    double rows[WIDE_ROWS][WIDE_STATES], correction[WIDE_STATES], jacobian[WIDE_SLOTS];
    double update[WIDE_ROWS], scale[WIDE_ROWS];
    double accepted, h, params[2];
} width_input;

/* Doubles only, so that two can be compared as arrays. */
typedef struct {
    double norm, jacobian_norm, bad_pivots, change, correction, finite;
    double corrected[WIDE_STATES], interpolated[WIDE_STATES];
} width_output;

/* top is at least the old and the new order of every system. */
void narrow_attempt(const width_input *input, int top, width_output *output);
void wide_attempt(const width_input *inputs, int top, width_output *outputs);

#endif
