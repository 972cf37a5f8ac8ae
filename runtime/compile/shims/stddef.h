/* NVRTC has size_t and ptrdiff_t built in. */
#ifndef PSODA_SHIM_STDDEF_H
#define PSODA_SHIM_STDDEF_H

#ifndef NULL
#define NULL 0
#endif

#endif
