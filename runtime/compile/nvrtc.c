#include "runtime/compile/nvrtc.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "model/error.h"

#ifndef PSODA_CUDA_LIBRARY_DIR
#define PSODA_CUDA_LIBRARY_DIR NULL
#endif

#define INSTALL_ADVICE                                                                     \
    "Install the CUDA toolkit, version 12 or later, and set CUDA_HOME to it; or run 'pip " \
    "install nvidia-cuda-nvrtc' and set POLYSODA_NVRTC to the path of its libnvrtc.so.13"

static const char *const library_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};
enum { NAME_COUNT = sizeof library_names / sizeof *library_names };

static void *open_for_good(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
}

static bool find_in(const char *root, const char *name, psoda_path *path)
{
    psoda_path folder;
    if (!root || !psoda_join_path(&folder, root, name))
        return false;
    for (int i = 0; i < NAME_COUNT; i++)
        if (psoda_join_path(path, folder.text, library_names[i]) && access(path->text, R_OK) == 0)
            return true;
    return false;
}

static bool ask_loader(const char *name, psoda_path *path)
{
    void *library = open_for_good(name);
    if (!library)
        return false;
    Dl_info place;
    const bool found = dladdr(dlsym(library, "nvrtcVersion"), &place) != 0;
    if (found)
        (void)snprintf(path->text, sizeof path->text, "%s", place.dli_fname);
    dlclose(library);
    return found;
}

psoda_status psoda_find_nvrtc(psoda_path *path, psoda_error *error)
{
    const char *chosen = psoda_environment("POLYSODA_NVRTC");
    const char *home = psoda_environment("CUDA_HOME");
    if (chosen) {
        if (find_in(chosen, ".", path) || ask_loader(chosen, path))
            return PSODA_OK;
        return PSODA_FAIL(error, PSODA_NO_COMPILER,
                          "POLYSODA_NVRTC is '%s', which is not a loadable NVRTC library. %s",
                          chosen, INSTALL_ADVICE);
    }
    if (find_in(PSODA_CUDA_LIBRARY_DIR, ".", path) || find_in(home, "lib64", path) ||
        find_in(home, "lib", path))
        return PSODA_OK;
    for (int i = 0; i < NAME_COUNT; i++)
        if (ask_loader(library_names[i], path))
            return PSODA_OK;
    if (find_in("/usr/local/cuda", "lib64", path))
        return PSODA_OK;
    return PSODA_FAIL(error, PSODA_NO_COMPILER,
                      "compiling for the GPU needs NVRTC, and libnvrtc was not found. %s",
                      INSTALL_ADVICE);
}

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool bind(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* NVRTC asks the loader for its built-ins by name, which fails unless their folder is on the
 * loader's path or they are loaded already. */
static void load_builtins(const char *path, const psoda_nvrtc *nvrtc)
{
    const char *slash = strrchr(path, '/');
    psoda_path builtins;
    (void)snprintf(builtins.text, sizeof builtins.text, "%.*slibnvrtc-builtins.so.%d.%d",
                   slash ? (int)(slash + 1 - path) : 0, path, nvrtc->major, nvrtc->minor);
    void *library = open_for_good(builtins.text);
    if (library)
        dlclose(library);
}

psoda_status psoda_load_nvrtc(const char *path, psoda_nvrtc *nvrtc, psoda_error *error)
{
    void *library = open_for_good(path);
    if (!library)
        return PSODA_FAIL(error, PSODA_NO_COMPILER, "cannot load NVRTC: %s. %s", dlerror(),
                          INSTALL_ADVICE);
    int (*version)(int *major, int *minor) = NULL;
    const bool complete = bind(library, "nvrtcVersion", &version) &&
                          bind(library, "nvrtcGetErrorString", &nvrtc->describe) &&
                          bind(library, "nvrtcGetNumSupportedArchs", &nvrtc->count_architectures) &&
                          bind(library, "nvrtcGetSupportedArchs", &nvrtc->list_architectures) &&
                          bind(library, "nvrtcCreateProgram", &nvrtc->create) &&
                          bind(library, "nvrtcCompileProgram", &nvrtc->compile) &&
                          bind(library, "nvrtcDestroyProgram", &nvrtc->destroy) &&
                          bind(library, "nvrtcGetProgramLogSize", &nvrtc->log.size) &&
                          bind(library, "nvrtcGetProgramLog", &nvrtc->log.copy) &&
                          bind(library, "nvrtcGetCUBINSize", &nvrtc->cubin.size) &&
                          bind(library, "nvrtcGetCUBIN", &nvrtc->cubin.copy) &&
                          bind(library, "nvrtcGetPTXSize", &nvrtc->ptx.size) &&
                          bind(library, "nvrtcGetPTX", &nvrtc->ptx.copy);
    dlclose(library);
    if (!complete || version(&nvrtc->major, &nvrtc->minor) != PSODA_NVRTC_SUCCESS ||
        nvrtc->major < 12)
        return PSODA_FAIL(error, PSODA_NO_COMPILER, "%s is not NVRTC 12 or later. %s", path,
                          INSTALL_ADVICE);
    load_builtins(path, nvrtc);
    return PSODA_OK;
}
