/* What is behind a psoda_equations. */
#ifndef PSODA_MODEL_ANALYSIS_H
#define PSODA_MODEL_ANALYSIS_H

#include "model/equations.h"
#include "model/matrix.h"
#include "model/routine.h"

struct psoda_equations {
    psoda_arena arena; /* owns all that the other members point to */
    psoda_model_info info;
    psoda_storage storage; /* never the default */
    psoda_matrix_plan matrix;

    /* An opaque model. */
    const char *source, *file_name;

    /* A graph. Without an exact Jacobian, the routines for derivatives are empty. */
    psoda_routine routines[PSODA_ROUTINE_COUNT];
    psoda_graph graph; /* as it was built; only to be read */
    /* What lsoda uses, if the graph holds values fixed; else NULL. */
    psoda_equations *held;
    psoda_model_info described; /* of the two together */
};

/* Fills in the matrix, the routines and the info from a complete graph and checked options.
 * Derivatives pass through held values, unless info.holds_values is set already. */
void psoda_analyse_graph(psoda_equations *equations, const psoda_graph *graph,
                         const psoda_model_options *options);

/* The same for a model without a graph. */
void psoda_analyse_opaque(psoda_equations *equations, bool has_jacobian,
                          const psoda_model_options *options);

double psoda_jacobian_cost(const psoda_equations *equations, const psoda_matrix_form *form);

#endif
