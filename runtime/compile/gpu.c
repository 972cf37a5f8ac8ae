/* Units built by NVRTC. */
#include <stdio.h>
#include <stdlib.h>

#include "model/error.h"
#include "runtime/compile.h"
#include "runtime/compile/cache.h"
#include "runtime/compile/command.h"
#include "runtime/compile/headers.h"
#include "runtime/compile/nvrtc.h"
#include "runtime/compile/source.h"

/* C++20 has designated initialisers. ptxas fuses a product or not by the registers that it has to
 * spare, so two variants of a kernel would round differently. */
#define COMPILER_FLAGS                                                    \
    "-default-device --std=c++20 --no-source-include --disable-warnings " \
    "--ptxas-options=--fmad=false"

enum { MAX_ARCHITECTURES = 128 };

typedef struct {
    psoda_source source;
    int architecture;
    psoda_path library;
    psoda_nvrtc nvrtc;
    psoda_command options;
    psoda_cache_entry entry;
} gpu_build;

static psoda_status fail_from_result(const psoda_nvrtc *nvrtc, int result, const char *log,
                                     psoda_error *error)
{
    const psoda_status status =
        result == PSODA_NVRTC_OUT_OF_MEMORY ? PSODA_OUT_OF_MEMORY : PSODA_NO_COMPILER;
    return PSODA_FAIL(error, status, "NVRTC %d.%d failed with %s\n%s", nvrtc->major, nvrtc->minor,
                      nvrtc->describe(result), log);
}

/* The newest architecture that NVRTC knows and the GPU can run, or 0. */
static int nearest_architecture(const psoda_nvrtc *nvrtc, int wanted)
{
    int known[MAX_ARCHITECTURES];
    int count = 0;
    if (nvrtc->count_architectures(&count) != PSODA_NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
        nvrtc->list_architectures(known) != PSODA_NVRTC_SUCCESS)
        return wanted;
    int nearest = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

static void add_target_options(gpu_build *build, int target)
{
    char flag[sizeof "-arch=compute_-2147483648"];
    (void)snprintf(flag, sizeof flag, "-arch=%s_%d",
                   target == build->architecture ? "sm" : "compute", target);
    psoda_add_word(&build->options, flag);
    /* From 12.9 NVRTC has a cache of its own, which initialises CUDA and so spoils a later fork. */
    if (build->nvrtc.major > 12 || build->nvrtc.minor >= 9)
        psoda_add_word(&build->options, "--no-cache");
    if (!build->source.self_contained) {
        psoda_add_word(&build->options, "-I");
        psoda_add_word(&build->options, build->source.user_folder.text);
    }
}

static int create_program(const gpu_build *build, psoda_nvrtc_handle *program)
{
    const psoda_header *const tables[] = {psoda_unit_headers, psoda_nvrtc_shims};
    enum { TABLES = sizeof tables / sizeof(const psoda_header *) };
    size_t count = 0;
    for (int i = 0; i < TABLES; i++)
        for (const psoda_header *header = tables[i]; header->name; header++)
            count++;
    const char **names = calloc(2 * count + 1, sizeof *names);
    if (!names)
        return PSODA_NVRTC_OUT_OF_MEMORY;
    const char **texts = names + count;
    int listed = 0;
    for (int i = 0; i < TABLES; i++) {
        for (const psoda_header *header = tables[i]; header->name; header++, listed++) {
            names[listed] = header->name;
            texts[listed] = header->text;
        }
    }
    const int result =
        build->nvrtc.create(program, build->source.text, "unit.c", listed, texts, names);
    free(names);
    return result;
}

static int copy_output(psoda_nvrtc_output output, psoda_nvrtc_handle program, psoda_bytes *bytes)
{
    const int result = output.size(program, &bytes->size);
    if (result != PSODA_NVRTC_SUCCESS)
        return result;
    bytes->data = calloc(bytes->size + 1, 1);
    return bytes->data ? output.copy(program, bytes->data) : PSODA_NVRTC_OUT_OF_MEMORY;
}

static psoda_status explain_failure(const gpu_build *build, psoda_nvrtc_handle program, int result,
                                    psoda_error *error)
{
    psoda_bytes log = {0};
    if (program)
        copy_output(build->nvrtc.log, program, &log);
    const char *text = log.data ? log.data : "";
    const psoda_status status = result == PSODA_NVRTC_REJECTED
                                    ? psoda_report_rejection(&build->source, "NVRTC", text, error)
                                    : fail_from_result(&build->nvrtc, result, text, error);
    free(log.data);
    return status;
}

/* Gives CUBIN where it can, since a driver refuses PTX that is newer than itself. */
static psoda_status compile(gpu_build *build, psoda_bytes *code, psoda_error *error)
{
    const psoda_nvrtc *nvrtc = &build->nvrtc;
    const psoda_status loaded = psoda_load_nvrtc(build->library.text, &build->nvrtc, error);
    if (loaded != PSODA_OK)
        return loaded;
    const int target = nearest_architecture(nvrtc, build->architecture);
    if (target == 0)
        return PSODA_FAIL(error, PSODA_NO_COMPILER,
                          "NVRTC %d.%d no longer compiles for sm_%d. Install an older CUDA toolkit "
                          "and set POLYSODA_NVRTC to its libnvrtc",
                          nvrtc->major, nvrtc->minor, build->architecture);
    add_target_options(build, target);

    psoda_nvrtc_handle program = NULL;
    int result = create_program(build, &program);
    if (result == PSODA_NVRTC_SUCCESS)
        result = nvrtc->compile(program, build->options.count,
                                (const char *const *)build->options.words);
    if (result == PSODA_NVRTC_SUCCESS)
        result =
            copy_output(target == build->architecture ? nvrtc->cubin : nvrtc->ptx, program, code);
    const psoda_status status =
        result == PSODA_NVRTC_SUCCESS ? PSODA_OK : explain_failure(build, program, result, error);
    if (program)
        nvrtc->destroy(&program);
    return status;
}

static psoda_status fetch_or_compile(gpu_build *build, void **image, psoda_error *error)
{
    psoda_add_words(&build->options, COMPILER_FLAGS);
    psoda_add_words(&build->options, psoda_environment("POLYSODA_NVRTC_FLAGS"));
    psoda_hash key = psoda_hash_source(&build->source);
    psoda_hash_bytes(&key, build->options.letters, build->options.used);
    psoda_hash_bytes(&key, &build->architecture, sizeof build->architecture);
    if (build->source.self_contained && psoda_hash_file_identity(&key, build->library.text))
        psoda_cache_locate(&build->entry, &key);

    psoda_bytes code = {0};
    if (!psoda_cache_read(&build->entry, &code)) {
        const psoda_status status = compile(build, &code, error);
        if (status != PSODA_OK) {
            free(code.data);
            return status;
        }
        psoda_cache_write(&build->entry, code);
    }
    *image = code.data;
    return PSODA_OK;
}

psoda_status psoda_compile_for_gpu(const char *unit, int architecture, void **image,
                                   psoda_error *error)
{
    *image = NULL;
    gpu_build *build = calloc(1, sizeof *build);
    if (!build)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for compiling a kernel");
    build->architecture = architecture;
    psoda_status status = psoda_prepare_source(unit, &build->source, error);
    if (status == PSODA_OK)
        status = psoda_find_nvrtc(&build->library, error);
    if (status == PSODA_OK)
        status = fetch_or_compile(build, image, error);
    free(build->source.text);
    free(build);
    return status;
}
