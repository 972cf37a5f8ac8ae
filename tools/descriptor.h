/* The C text that makes a psoda_model of kernels built ahead of time. */
#ifndef PSODA_TOOLS_DESCRIPTOR_H
#define PSODA_TOOLS_DESCRIPTOR_H

#include <stdio.h>

#include "polysoda/polysoda.h"
#include "runtime/compile/files.h"
#include "state/key.h"

typedef struct {
    unsigned variants[3 * PSODA_KEY_COUNT];
    size_t count;
} variant_list;

/* Declares <name>_model. */
void print_model_header(FILE *file, const char *name);

/* Defines <name>_model. The CPU unit follows it in the same file. */
void print_descriptor(FILE *file, const char *opening, const char *name,
                      const psoda_model_info *info, const variant_list *cpu,
                      const variant_list *gpu);

/* Marks an opaque model's rhs and jacobian as device functions. */
void print_gpu_unit(FILE *file, const char *unit);

/* Defines the calls of polysoda/device.h as <name>_<method>_..., from a unit of one section. */
void print_device_section(FILE *file, const char *name, const char *method, const char *unit);

/* Defines the array that a descriptor with GPU keys points to. */
void print_gpu_image(FILE *file, psoda_bytes image);

#endif
