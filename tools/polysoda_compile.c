/* polysoda-compile: writes the sources that build a model into a program. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "model/error.h"
#include "runtime/compile/source.h"
#include "runtime/features.h"
#include "runtime/plan.h"
#include "tools/arguments.h"
#include "tools/descriptor.h"

static psoda_status fail_to_write(const char *folder, psoda_error *error)
{
    return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "cannot write to %s: %s", folder, strerror(errno));
}

static FILE *open_output(const char *folder, const char *name)
{
    psoda_path path;
    return psoda_join_path(&path, folder, name) && psoda_make_parents(path.text)
               ? fopen(path.text, "w")
               : NULL;
}

/* file may be NULL. */
static psoda_status close_output(FILE *file, const char *folder, psoda_error *error)
{
    const bool written = file && !ferror(file);
    return file && fclose(file) == 0 && written ? PSODA_OK : fail_to_write(folder, error);
}

static void add_variants(variant_list *list, const tool_arguments *arguments,
                         const psoda_model_info *info, psoda_device device, unsigned features)
{
    unsigned keys = 0;
    for (int method = PSODA_METHOD_AUTO; method <= PSODA_METHOD_ONESTEP; method++)
        if (arguments->methods >> method & 1)
            keys |= features & PSODA_WITH_CELLS
                        ? psoda_keys_for_cells(info, (psoda_method)method)
                        : psoda_keys_needed(info, (psoda_method)method, device);
    for (unsigned key = 0; key < PSODA_KEY_COUNT; key++)
        if (keys >> key & 1)
            list->variants[list->count++] =
                PSODA_VARIANT(key, features | psoda_features_implied(info));
}

/* The features that narrow a kernel each get a set of their own, after the general one. */
static variant_list variants_for(const tool_arguments *arguments, const psoda_model_info *info,
                                 psoda_device device)
{
    const unsigned asked = arguments->features % PSODA_FEATURE_SETS;
    const bool batches = !(arguments->features & TOOL_NO_BATCHES);
    const unsigned general = asked & ~PSODA_NARROWING_FEATURES;
    variant_list list = {{0}, 0};
    if (device == PSODA_DEVICE_CUDA && !arguments->gpu)
        return list;
    if (batches)
        add_variants(&list, arguments, info, device, general);
    if (batches && (asked & PSODA_WITH_ONE_TIME) && device == PSODA_DEVICE_CUDA)
        add_variants(&list, arguments, info, device, general | PSODA_WITH_ONE_TIME);
    if (asked & PSODA_WITH_CELLS)
        add_variants(&list, arguments, info, device, asked & PSODA_CELL_FEATURES);
    return list;
}

static psoda_status write_unit(const tool_arguments *arguments, const psoda_equations *equations,
                               psoda_device device, psoda_error *error)
{
    const psoda_model_info *info = psoda_equations_info(equations);
    const variant_list list = variants_for(arguments, info, device);
    char *unit = NULL;
    psoda_source source = {0};
    psoda_status status =
        psoda_write_unit(equations, arguments->name, list.variants, list.count, &unit, error);
    if (status == PSODA_OK)
        status = psoda_prepare_source(unit, &source, error);
    if (status == PSODA_OK) {
        FILE *file =
            open_output(arguments->output, device == PSODA_DEVICE_CPU ? "cpu.c" : "gpu.cu");
        if (file && device == PSODA_DEVICE_CPU) {
            const variant_list gpu = variants_for(arguments, info, PSODA_DEVICE_CUDA);
            print_descriptor(file, source.opening, arguments->name, info, &list, &gpu);
            fputs(source.text, file);
        } else if (file) {
            print_gpu_unit(file, source.text);
        }
        status = close_output(file, arguments->output, error);
    }
    free(source.text);
    free(unit);
    return status;
}

static psoda_status write_headers(const tool_arguments *arguments, psoda_error *error)
{
    psoda_path name;
    if (!psoda_write_headers(arguments->output))
        return fail_to_write(arguments->output, error);
    snprintf(name.text, sizeof name.text, "include/%s_model.h", arguments->name);
    FILE *file = open_output(arguments->output, name.text);
    if (file)
        print_model_header(file, arguments->name);
    return close_output(file, arguments->output, error);
}

static psoda_status write_device_header(const tool_arguments *arguments,
                                        const psoda_equations *equations, psoda_error *error)
{
    static const struct {
        const char *name;
        unsigned key;
    } methods[] = {{"lsoda", PSODA_KEY_LSODA},
                   {"onestep", PSODA_KEY_ONESTEP},
                   {"onestep_tight", PSODA_KEY_ONESTEP | PSODA_KEY_TIGHT}};
    const psoda_model_info *info = psoda_equations_info(equations);
    if (info->opaque_reason || info->n_roots > 0 || info->has_edges)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "in_kernel needs a model that is not opaque and has no roots or jumps in "
                          "t; include polysoda/device.h after the model's own functions instead");
    psoda_path path;
    snprintf(path.text, sizeof path.text, "include/%s_device.h", arguments->name);
    FILE *file = open_output(arguments->output, path.text);
    const size_t count =
        info->jacobian == PSODA_JACOBIAN_EXACT ? sizeof methods / sizeof *methods : 1;
    psoda_status status = PSODA_OK;
    for (size_t k = 0; k < count && file && status == PSODA_OK; k++) {
        const unsigned variant = PSODA_VARIANT(methods[k].key, PSODA_WITH_ONE_TIME);
        char *unit = NULL;
        status = psoda_write_unit(equations, arguments->name, &variant, 1, &unit, error);
        if (status == PSODA_OK)
            print_device_section(file, arguments->name, methods[k].name, unit);
        free(unit);
    }
    const psoda_status closed =
        close_output(file, arguments->output, status == PSODA_OK ? error : NULL);
    return status == PSODA_OK ? closed : status;
}

static psoda_status write_sources(const tool_arguments *arguments, const psoda_equations *equations,
                                  psoda_error *error)
{
    const psoda_model_info *info = psoda_equations_info(equations);
    if (info->opaque_reason)
        printf("polysoda: the model %s is opaque: %s\n", arguments->name, info->opaque_reason);
    psoda_status status = PSODA_OK;
    psoda_plan plan;
    if (arguments->methods >> PSODA_METHOD_ONESTEP & 1)
        status =
            psoda_make_plan(info, PSODA_METHOD_ONESTEP, 1, PSODA_DEVICE_CPU, ~0U, &plan, error);
    if (status == PSODA_OK)
        status = write_headers(arguments, error);
    if (status == PSODA_OK)
        status = write_unit(arguments, equations, PSODA_DEVICE_CPU, error);
    if (status == PSODA_OK && (arguments->features & TOOL_IN_KERNEL))
        status = write_device_header(arguments, equations, error);
    if (status == PSODA_OK && arguments->gpu)
        status = write_unit(arguments, equations, PSODA_DEVICE_CUDA, error);
    return status;
}

static psoda_status compile_model(const tool_arguments *arguments, psoda_error *error)
{
    char *text = NULL;
    psoda_equations *equations = NULL;
    psoda_status status = read_text_file(arguments->model.file_name, &text, error);
    if (status == PSODA_OK)
        status = psoda_equations_from_source(text, &arguments->model, &equations, error);
    if (status == PSODA_OK) {
        status = write_sources(arguments, equations, error);
        psoda_equations_free(equations);
    }
    free(text);
    return status;
}

static psoda_status embed_image(const tool_arguments *arguments, psoda_error *error)
{
    psoda_bytes image;
    if (!psoda_read_file(arguments->image, &image))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "cannot read %s: %s", arguments->image,
                          strerror(errno));
    FILE *file = open_output(arguments->output, "gpu_image.h");
    if (file)
        print_gpu_image(file, image);
    free(image.data);
    return close_output(file, arguments->output, error);
}

int main(int count, char **words)
{
    tool_arguments arguments = {0};
    psoda_error error = {0};
    psoda_status status = parse_arguments(count, words, &arguments, &error);
    if (status == PSODA_OK && arguments.help)
        fputs(tool_usage, stdout);
    else if (status == PSODA_OK)
        status = (arguments.image ? embed_image : compile_model)(&arguments, &error);
    if (status != PSODA_OK)
        fprintf(stderr, "polysoda-compile: %s\n", error.message);
    free(arguments.pattern);
    return status == PSODA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
