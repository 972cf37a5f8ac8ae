#include "tools/descriptor.h"

#include <ctype.h>
#include <string.h>

#define BANNER "/* Written by polysoda-compile. */\n"
#define WHITE_SPACE " \t\n"

enum { BYTES_ON_A_LINE = 32 };

void print_model_header(FILE *file, const char *name)
{
    fprintf(file,
            BANNER "#ifndef POLYSODA_MODEL_%s_H\n#define POLYSODA_MODEL_%s_H\n\n"
                   "#include <polysoda/polysoda.h>\n\n"
                   "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
                   "const psoda_model *%s_model(void);\n\n#endif\n",
            name, name, name);
}

static void print_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (; *text; text++) {
        const unsigned char letter = (unsigned char)*text;
        if (isprint(letter) && !strchr("\"\\?", letter))
            fputc(letter, file);
        else
            fprintf(file, "\\%03o", letter);
    }
    fputc('"', file);
}

static void print_info(FILE *file, const psoda_model_info *info)
{
    fprintf(file,
            "    .info = {.n_states = %d, .n_params = %d, .autonomous = %d,\n"
            "             .n_roots = %d, .n_observables = %d,\n"
            "             .has_on_root = %d, .has_edges = %d, .holds_values = %d,\n"
            "             .jacobian = %d, .matrix = %d, .nonzeros = %zu,\n"
            "             .rhs_cost = %.17g, .jacobian_cost = %.17g,\n"
            "             .factor_cost = %.17g, .solve_cost = %.17g},\n",
            info->n_states, info->n_params, info->autonomous, info->n_roots, info->n_observables,
            info->has_on_root, info->has_edges, info->holds_values, (int)info->jacobian,
            (int)info->matrix, info->nonzeros, info->rhs_cost, info->jacobian_cost,
            info->factor_cost, info->solve_cost);
    if (info->any_size)
        fputs("    .info.any_size = 1,\n", file);
    if (info->opaque_reason) {
        fputs("    .info.opaque_reason = ", file);
        print_string(file, info->opaque_reason);
        fputs(",\n", file);
    }
}

void print_descriptor(FILE *file, const char *opening, const char *name,
                      const psoda_model_info *info, const variant_list *cpu,
                      const variant_list *gpu)
{
    fputs(BANNER, file);
    fputs(opening, file);
    fprintf(file, "#include \"kernels/model.h\"\n#include \"include/%s_model.h\"\n%s\n", name,
            gpu->count ? "#include \"gpu_image.h\"\n" : "");
    for (size_t k = 0; k < cpu->count; k++)
        fprintf(file, "extern const psoda_cpu_kernel %s_%u_cpu;\n", name, cpu->variants[k]);
    fputs("\nstatic const psoda_built_kernel psoda_built_kernels[] = {\n", file);
    for (size_t k = 0; k < cpu->count; k++)
        fprintf(file, "    {%u, &%s_%u_cpu},\n", cpu->variants[k], name, cpu->variants[k]);
    for (size_t k = 0; k < gpu->count; k++)
        fprintf(file, "    {%u, NULL},\n", gpu->variants[k]);
    fputs("};\n", file);

    fprintf(file, "\nstatic const struct psoda_model psoda_built_model = {\n");
    fprintf(file, "    .name = \"%s\",\n", name);
    print_info(file, info);
    fprintf(file, "    .built = psoda_built_kernels,\n    .n_built = %zu,\n",
            cpu->count + gpu->count);
    if (gpu->count)
        fputs("    .gpu_image = psoda_gpu_image,\n", file);
    fprintf(file, "};\n\nconst psoda_model *%s_model(void)\n{\n", name);
    fputs("    return &psoda_built_model;\n}\n\n", file);
}

/* Whether text starts with one of these names and "(", after white space. */
static bool starts_entry_point(const char *text)
{
    static const char *const names[] = {"rhs", "jacobian", "roots", "on_root", "observe"};
    const char *name = text + strspn(text, WHITE_SPACE);
    for (size_t i = 0; name > text && i < sizeof names / sizeof *names; i++) {
        if (strncmp(name, names[i], strlen(names[i])) == 0) {
            const char *after = name + strlen(names[i]);
            return after[strspn(after, WHITE_SPACE)] == '(';
        }
    }
    return false;
}

/* nvcc takes an unmarked definition to be for the host too. If that uses the address of an
 * unmarked helper, nvcc says nothing and drops the code. */
void print_gpu_unit(FILE *file, const char *unit)
{
    static const char *const results[] = {"void", "int"};
    const char *printed = unit;
    for (const char *place = unit; *place; place++) {
        for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
            const size_t length = strlen(results[i]);
            if (strncmp(place, results[i], length) == 0 && starts_entry_point(place + length)) {
                fwrite(printed, 1, (size_t)(place + length - printed), file);
                fputs(" __device__", file);
                printed = place + length;
            }
        }
    }
    fputs(printed, file);
}

void print_device_section(FILE *file, const char *name, const char *method, const char *unit)
{
    fprintf(file,
            "#ifndef POLYSODA_DEVICE_%s_%s_H\n#define POLYSODA_DEVICE_%s_%s_H\n"
            "#include <polysoda/context.h>\n#define PSODA_NAME %s_%s\n%s#endif\n\n",
            name, method, name, method, name, method, unit);
}

void print_gpu_image(FILE *file, psoda_bytes image)
{
    fputs(BANNER "static _Alignas(16) const unsigned char psoda_gpu_image[] = {", file);
    for (size_t i = 0; i < image.size; i++)
        fprintf(file, "%s%d,", i % BYTES_ON_A_LINE ? "" : "\n", (unsigned char)image.data[i]);
    fputs("};\n", file);
}
