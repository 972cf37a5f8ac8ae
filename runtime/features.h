/* Which features (state/key.h) a call needs, and which of a model's kernels have them. */
#ifndef PSODA_RUNTIME_FEATURES_H
#define PSODA_RUNTIME_FEATURES_H

#include "kernels/model.h"
#include "runtime/plan.h"

/* These narrow what a kernel can do; the others widen it. */
#define PSODA_NARROWING_FEATURES (PSODA_WITH_ONE_TIME | PSODA_WITH_CELLS)
/* All that a call on cells can ask for. */
#define PSODA_CELL_FEATURES (PSODA_WITH_CELLS | PSODA_WITH_NONNEGATIVE | PSODA_WITH_PAUSES)

/* As psoda_keys_needed and psoda_make_plan, for cells on either device. They take few steps, so
 * launches and hand-offs would cost them more than a kernel with both formulas does. */
unsigned psoda_keys_for_cells(const psoda_model_info *info, psoda_method method);
psoda_status psoda_plan_cells(const psoda_model_info *info, psoda_method method, double rtol,
                              unsigned available, psoda_plan *plan, psoda_error *error);

/* Those that the model needs, whatever the call. */
unsigned psoda_features_implied(const psoda_model_info *info);

unsigned psoda_features_needed(const psoda_model_info *info, const psoda_batch *batch,
                               const psoda_options *options, psoda_device device);

/* Sets bit K of *keys for each key that the model has with at least *features on the device, and
 * widens *features to the set that those kernels were built with. */
psoda_status psoda_find_kernels(const psoda_model *model, psoda_device device, unsigned *features,
                                unsigned *keys, psoda_error *error);

#endif
