/* The steps of both formulas, for one system or for a vector of them. */
#ifndef PSODA_TESTS_ONESTEP_LANES_H
#define PSODA_TESTS_ONESTEP_LANES_H

enum { LANES = 4, LANE_VALUES = 32 };

typedef struct {
    double y[2], mu, h;
    double taken; /* 1 or 0 */
} lane_input;

/* Everything that the arithmetic returns, in the order of its making. */
typedef struct {
    double values[LANE_VALUES];
} lane_output;

typedef void lanes_function(const lane_input *inputs, lane_output *outputs);

lanes_function narrow_standard_steps, narrow_tight_steps, wide_standard_steps, wide_tight_steps;

#endif
