/* Which features (state/key.h) a call needs, and which of a model's kernels have them. */
#ifndef PSODA_RUNTIME_FEATURES_H
#define PSODA_RUNTIME_FEATURES_H

#include "kernels/model.h"

/* Those that the model needs, whatever the call. */
unsigned psoda_features_implied(const psoda_model_info *info);

unsigned psoda_features_needed(const psoda_model_info *info, const psoda_batch *batch,
                               const psoda_options *options, psoda_device device);

/* Sets bit K of *keys for each key that the model has with at least *features on the device, and
 * widens *features to the set that those kernels were built with. */
psoda_status psoda_find_kernels(const psoda_model *model, psoda_device device, unsigned *features,
                                unsigned *keys, psoda_error *error);

#endif
