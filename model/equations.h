/* A model after analysis: its graph or opaque source, derivatives, pattern and pivot order.
 * Immutable once made. */
#ifndef PSODA_MODEL_EQUATIONS_H
#define PSODA_MODEL_EQUATIONS_H

#include "polysoda/graph.h"

typedef struct psoda_equations psoda_equations;

/* Each checks the options, and copies all that it keeps. */
psoda_status psoda_equations_from_source(const char *source, const psoda_model_options *options,
                                         psoda_equations **equations, psoda_error *error);
psoda_status psoda_equations_from_graph(const psoda_graph *graph,
                                        const psoda_model_options *options,
                                        psoda_equations **equations, psoda_error *error);
void psoda_equations_free(psoda_equations *equations);

const psoda_model_info *psoda_equations_info(const psoda_equations *equations);

/* Checks the options of a model that is only function pointers, and describes it. */
psoda_status psoda_describe_functions(const psoda_model_options *options, bool has_jacobian,
                                      psoda_model_info *info, psoda_error *error);

/* As psoda_model_write_source. */
psoda_status psoda_equations_write_source(const psoda_equations *equations, char **source,
                                          psoda_error *error);

/* Writes one C unit, valid for cc, nvcc and NVRTC, that holds the kernel of each variant V
 * (state/key.h) under the prefix <name>_<V>. The caller frees *unit. */
psoda_status psoda_write_unit(const psoda_equations *equations, const char *name,
                              const unsigned *variants, size_t count, char **unit,
                              psoda_error *error);

#endif
