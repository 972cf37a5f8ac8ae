/* Chooses how a model's Newton matrix is stored and factored. */
#ifndef PSODA_MODEL_MATRIX_H
#define PSODA_MODEL_MATRIX_H

#include "model/ordering.h"

typedef struct {
    psoda_matrix_kind kind;
    int groups; /* of columns that can be differenced together */
    double factor_cost, solve_cost;
} psoda_matrix_form;

typedef struct {
    psoda_matrix_form best;
    psoda_matrix_form pivoted; /* dense or band */
    size_t nonzeros;
    int lower, upper;
    /* If the best form is sparse. */
    psoda_sparse_lu lu;
    bool unrolled;  /* small enough for straight-line code */
    bool in_blocks; /* else, small enough for a block of rows to sit in registers */
    int *colours;   /* of the columns, if they were asked for */
} psoda_matrix_plan;

/* A band as wide as the matrix is dense. */
psoda_matrix_plan psoda_plan_band(int n, int lower, int upper);

/* What it allocates for the plan is kept. */
psoda_matrix_plan psoda_plan_pattern(psoda_arena *arena, const psoda_pattern *pattern,
                                     bool with_colours);

#endif
