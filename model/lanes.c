#include "model/lanes.h"

#include "state/key.h"

/* Beyond these, a tile leaves the cache and the second copy of the model is slow to compile. */
enum { MOST_STATES = 128, MOST_OPERATIONS = 12000 };

bool psoda_suits_lanes(const psoda_model_info *info, unsigned variant)
{
    const unsigned key = PSODA_VARIANT_KEY(variant) & ~(unsigned)PSODA_KEY_TIGHT;
    const unsigned harmless = PSODA_WITH_OUTPUTS | PSODA_WITH_ONE_TIME;
    const double operations =
        info->rhs_cost + info->jacobian_cost + info->factor_cost + info->solve_cost;
    return key == PSODA_KEY_ONESTEP && !(PSODA_VARIANT_FEATURES(variant) & ~harmless) &&
           info->jacobian == PSODA_JACOBIAN_EXACT && info->matrix == PSODA_MATRIX_SPARSE &&
           info->n_roots == 0 && !info->holds_values && info->n_states <= MOST_STATES &&
           operations <= MOST_OPERATIONS;
}
