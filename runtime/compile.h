/* Turns the text of a unit into machine code, through the disk cache. Safe on any thread. */
#ifndef PSODA_RUNTIME_COMPILE_H
#define PSODA_RUNTIME_COMPILE_H

#include "polysoda/polysoda.h"

/* Each returns PSODA_NO_COMPILER, saying what to install, or PSODA_BAD_MODEL with the compiler's
 * own message. */

/* Builds with the system C compiler. *library is for dlsym; the caller dlcloses it. */
psoda_status psoda_compile_for_cpu(const char *unit, void **library, psoda_error *error);

/* Builds with NVRTC for an architecture such as 90. *image is for cuModuleLoadData; the caller
 * frees it. Needs no GPU or driver. */
psoda_status psoda_compile_for_gpu(const char *unit, int architecture, void **image,
                                   psoda_error *error);

#endif
