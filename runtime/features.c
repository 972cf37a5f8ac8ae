#include "runtime/features.h"

#include "model/error.h"

/* The keys that have one onestep formula and not the other, one bit each. */
#define ONE_FORMULA_KEYS 0x6666U

/* Cells choose their family as a GPU's batches do, since onestep restarts at no cost. */
unsigned psoda_keys_for_cells(const psoda_model_info *info, psoda_method method)
{
    return psoda_keys_needed(info, method, PSODA_DEVICE_CUDA) & ~ONE_FORMULA_KEYS;
}

psoda_status psoda_plan_cells(const psoda_model_info *info, psoda_method method, double rtol,
                              unsigned available, psoda_plan *plan, psoda_error *error)
{
    const psoda_status status = psoda_make_plan(info, method, rtol, PSODA_DEVICE_CUDA,
                                                available | ONE_FORMULA_KEYS, plan, error);
    if (status != PSODA_OK)
        return status;
    int kept = 0;
    for (int index = 0; index < plan->n_passes; index++)
        if (!(ONE_FORMULA_KEYS >> plan->passes[index].key & 1))
            plan->passes[kept++] = plan->passes[index];
    plan->n_passes = kept;
    return PSODA_OK;
}

unsigned psoda_features_implied(const psoda_model_info *info)
{
    return info->has_edges || info->has_on_root ? PSODA_WITH_SCHEDULE : 0;
}

unsigned psoda_features_needed(const psoda_model_info *info, const psoda_batch *batch,
                               const psoda_options *options, psoda_device device)
{
    unsigned features = psoda_features_implied(info);
    if (batch->shared.n_changes > 0 || batch->per_system.n_changes > 0)
        features |= PSODA_WITH_SCHEDULE;
    if (options->n_nonnegative > 0)
        features |= PSODA_WITH_NONNEGATIVE;
    if (batch->columns || batch->time_counts || batch->final_y || options->steady_time > 0.0)
        features |= PSODA_WITH_OUTPUTS;
    if (batch->n_summarised > 0)
        features |= PSODA_WITH_SUMMARIES;
    if (batch->n_times == 1 && device == PSODA_DEVICE_CUDA)
        features |= PSODA_WITH_ONE_TIME;
    return features;
}

static psoda_status refuse_features(unsigned features, psoda_error *error)
{
    return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                      "this model was built without a feature that the call needs; give "
                      "polysoda_add_model FEATURES%s%s%s%s%s%s",
                      features & PSODA_WITH_SCHEDULE ? " schedule" : "",
                      features & PSODA_WITH_NONNEGATIVE ? " nonnegative" : "",
                      features & PSODA_WITH_OUTPUTS ? " outputs" : "",
                      features & PSODA_WITH_SUMMARIES ? " summaries" : "",
                      features & PSODA_WITH_CELLS ? " cells" : "",
                      features & PSODA_WITH_PAUSES ? " pauses" : "");
}

psoda_status psoda_find_kernels(const psoda_model *model, psoda_device device, unsigned *features,
                                unsigned *keys, psoda_error *error)
{
    const unsigned wanted = *features;
    *keys = model->equations ? ~0U : 0;
    for (size_t k = 0; k < model->n_built; k++) {
        const psoda_built_kernel *kernel = &model->built[k];
        const unsigned built = PSODA_VARIANT_FEATURES(kernel->variant);
        const bool suits = !(wanted & ~built & ~PSODA_WITH_ONE_TIME) &&
                           !(built & ~wanted & PSODA_NARROWING_FEATURES);
        if (suits && (kernel->cpu != NULL) == (device == PSODA_DEVICE_CPU)) {
            /* A later set is the narrower, and so the faster. */
            *keys = built == *features ? *keys : 0;
            *features = built;
            *keys |= 1U << PSODA_VARIANT_KEY(kernel->variant);
        }
    }
    if (!*keys && !(wanted & PSODA_WITH_CELLS) && model->n_built > 0 &&
        (PSODA_VARIANT_FEATURES(model->built[0].variant) & PSODA_WITH_CELLS))
        return PSODA_FAIL(
            error, PSODA_BAD_ARGUMENT,
            "this model was built for cells alone; take no_batches from its FEATURES");
    if (!*keys && model->allocated)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "a model made from functions takes no schedule or summaries; give its "
                          "source to psoda_model_from_source");
    return *keys ? PSODA_OK : refuse_features(wanted, error);
}
