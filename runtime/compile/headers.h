/* The headers that a unit includes, carried in the library so that it needs no files at run time.
 * cmake/embed_headers.cmake writes the definitions. */
#ifndef PSODA_RUNTIME_COMPILE_HEADERS_H
#define PSODA_RUNTIME_COMPILE_HEADERS_H

typedef struct {
    const char *name; /* as #include spells it; NULL ends a table */
    const char *text;
} psoda_header;

extern const psoda_header psoda_unit_headers[];

/* Stand-ins for the C standard headers, which NVRTC lacks. */
extern const psoda_header psoda_nvrtc_shims[];

/* Changes whenever either table does. */
extern const char psoda_headers_digest[];

#endif
