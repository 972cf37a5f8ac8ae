/* Which kernels a call runs, and in what order. */
#ifndef PSODA_RUNTIME_PLAN_H
#define PSODA_RUNTIME_PLAN_H

#include "polysoda/polysoda.h"

/* Bit K is set for each kernel key K that method can ever need for this model on the device. */
unsigned psoda_keys_needed(const psoda_model_info *info, psoda_method method, psoda_device device);

#endif
