/* Which CPU kernels can run several systems in the lanes of one vector. */
#ifndef PSODA_MODEL_LANES_H
#define PSODA_MODEL_LANES_H

#include "polysoda/polysoda.h"

bool psoda_suits_lanes(const psoda_model_info *info, unsigned variant);

#endif
