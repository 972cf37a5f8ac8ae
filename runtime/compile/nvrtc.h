/* Finding and loading NVRTC, which is too large to link and need not be installed. */
#ifndef PSODA_RUNTIME_COMPILE_NVRTC_H
#define PSODA_RUNTIME_COMPILE_NVRTC_H

#include "polysoda/polysoda.h"
#include "runtime/compile/files.h"

/* Values of nvrtcResult. */
enum { PSODA_NVRTC_SUCCESS = 0, PSODA_NVRTC_OUT_OF_MEMORY = 1, PSODA_NVRTC_REJECTED = 6 };

typedef struct psoda_nvrtc_program *psoda_nvrtc_handle;

/* One of the things that a compiled program can give: its log, CUBIN or PTX. */
typedef struct {
    int (*size)(psoda_nvrtc_handle program, size_t *size);
    int (*copy)(psoda_nvrtc_handle program, char *data);
} psoda_nvrtc_output;

typedef struct {
    int major, minor;
    const char *(*describe)(int result);
    int (*count_architectures)(int *count);
    int (*list_architectures)(int *architectures);
    int (*create)(psoda_nvrtc_handle *program, const char *text, const char *name, int n_headers,
                  const char *const *header_texts, const char *const *header_names);
    int (*compile)(psoda_nvrtc_handle program, int n_options, const char *const *options);
    int (*destroy)(psoda_nvrtc_handle *program);
    psoda_nvrtc_output log, cubin, ptx;
} psoda_nvrtc;

/* Loads the library only if it is nowhere but on the loader's path. */
psoda_status psoda_find_nvrtc(psoda_path *path, psoda_error *error);

/* The library stays loaded for the life of the process. */
psoda_status psoda_load_nvrtc(const char *path, psoda_nvrtc *nvrtc, psoda_error *error);

#endif
