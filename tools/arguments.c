#include "tools/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "model/error.h"
#include "runtime/compile/files.h"

#define SEPARATORS ", \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

const char tool_usage[] =
    "Usage: polysoda-compile --name=NAME --states=N [OPTION]... --output=DIR MODEL.c\n"
    "       polysoda-compile --embed=FATBIN --output=DIR\n"
    "\n"
    "Writes DIR/cpu.c, which defines NAME_model(), and DIR/include/NAME_model.h.\n"
    "\n"
    "  --params=N          the number of parameters (default 0)\n"
    "  --roots=N           the number of values that roots sets (default 0)\n"
    "  --observables=N     the number of values that observe sets (default 0)\n"
    "  --methods=LIST      any of auto,lsoda,onestep (default auto)\n"
    "  --features=LIST     any of schedule,nonnegative,outputs,summaries,cells,one_time,pauses,\n"
    "                      in_kernel,no_batches (default none)\n"
    "  --storage=MODE      auto, local or strided\n"
    "  --opaque            compile the source as it stands\n"
    "  --any_size          rhs takes n first, and --states is the largest\n"
    "  --autonomous        an opaque rhs does not depend on t\n"
    "  --band=LOWER,UPPER  the band of an opaque model's Jacobian\n"
    "  --pattern=FILE      or its nonzeros, as ROW,COLUMN pairs counted from 0\n"
    "  --gpu               also write DIR/gpu.cu, for nvcc -fatbin\n"
    "  --embed=FATBIN      write DIR/gpu_image.h, which cpu.c then needs\n";

static const struct option options[] = {
    {"name", required_argument, NULL, 'n'},     {"states", required_argument, NULL, 's'},
    {"params", required_argument, NULL, 'p'},   {"methods", required_argument, NULL, 'm'},
    {"storage", required_argument, NULL, 'S'},  {"opaque", no_argument, NULL, 'O'},
    {"autonomous", no_argument, NULL, 'a'},     {"band", required_argument, NULL, 'b'},
    {"pattern", required_argument, NULL, 'P'},  {"gpu", no_argument, NULL, 'g'},
    {"embed", required_argument, NULL, 'e'},    {"output", required_argument, NULL, 'o'},
    {"roots", required_argument, NULL, 'r'},    {"observables", required_argument, NULL, 'v'},
    {"features", required_argument, NULL, 'f'}, {"any_size", no_argument, NULL, 'A'},
    {"help", no_argument, NULL, 'h'},           {NULL, 0, NULL, 0}};

/* In the order of psoda_method, and of psoda_storage after its default. */
static const char *const method_names[] = {"auto", "lsoda", "onestep", NULL};
static const char *const storage_names[] = {"auto", "local", "strided", NULL};
/* In the order of their bits. */
static const char *const feature_names[] = {"schedule",   "nonnegative", "outputs", "summaries",
                                            "cells",      "one_time",    "pauses",  "in_kernel",
                                            "no_batches", NULL};

psoda_status read_text_file(const char *path, char **text, psoda_error *error)
{
    psoda_bytes file;
    if (!psoda_read_file(path, &file))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    if (strlen(file.data) != file.size) {
        free(file.data);
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "%s has zero bytes in it, as UTF-16 does; save it as UTF-8", path);
    }
    *text = file.data;
    return PSODA_OK;
}

/* Reads a whole number, and moves past the separators after it. */
static bool take_number(const char **text, int *number)
{
    char *end = NULL;
    const long long value = strtoll(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || value > INT_MAX)
        return false;
    *number = (int)value;
    *text = end + strspn(end, SEPARATORS);
    return true;
}

/* Returns the word's place in names, or -1. */
static int take_word(const char **text, const char *const *names)
{
    const size_t length = strcspn(*text, SEPARATORS);
    for (int i = 0; names[i]; i++) {
        if (strlen(names[i]) == length && strncasecmp(names[i], *text, length) == 0) {
            *text += length + strspn(*text + length, SEPARATORS);
            return i;
        }
    }
    return -1;
}

static bool take_set(const char **text, const char *const *names, unsigned *bits)
{
    do {
        const int place = take_word(text, names);
        if (place < 0)
            return false;
        *bits |= 1U << place;
    } while (**text);
    return true;
}

static bool take_entries(const char *text, tool_arguments *arguments)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (text += strspn(text, SEPARATORS); *text; arguments->model.n_pattern++) {
        psoda_entry *entry = &arguments->pattern[arguments->model.n_pattern];
        if (!take_number(&text, &entry->row) || !take_number(&text, &entry->column))
            return false;
    }
    return true;
}

static psoda_status read_pattern(const char *path, tool_arguments *arguments, psoda_error *error)
{
    char *text = NULL;
    psoda_status status = read_text_file(path, &text, error);
    if (status != PSODA_OK)
        return status;
    arguments->pattern = calloc(strlen(text) / strlen("0,0") + 1, sizeof *arguments->pattern);
    arguments->model.pattern = arguments->pattern;
    if (!arguments->pattern)
        status = PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the pattern");
    else if (!take_entries(text, arguments))
        status = PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                            "%s: entry %zu of the pattern is not a pair ROW,COLUMN", path,
                            arguments->model.n_pattern + 1);
    free(text);
    return status;
}

static bool is_identifier(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return isalpha((unsigned char)*name) && !*end;
}

static bool take_value(int option, const char *value, tool_arguments *arguments)
{
    psoda_model_options *model = &arguments->model;
    switch (option) {
    case 'n':
        arguments->name = value;
        return is_identifier(value);
    case 's':
        return take_number(&value, &model->n_states) && !*value;
    case 'p':
        return take_number(&value, &model->n_params) && !*value;
    case 'r':
        return take_number(&value, &model->n_roots) && !*value;
    case 'v':
        return take_number(&value, &model->n_observables) && !*value;
    case 'b':
        model->banded = true;
        return take_number(&value, &model->lower) && take_number(&value, &model->upper) && !*value;
    case 'm':
        return take_set(&value, method_names, &arguments->methods);
    case 'f':
        return take_set(&value, feature_names, &arguments->features);
    case 'S':
        model->storage = (psoda_storage)(take_word(&value, storage_names) + PSODA_STORAGE_AUTO);
        return model->storage != PSODA_STORAGE_DEFAULT && !*value;
    case 'e':
        arguments->image = value;
        return true;
    case 'o':
        arguments->output = value;
        return *value != '\0';
    default:
        model->opaque |= option == 'O';
        model->any_size |= option == 'A';
        model->autonomous |= option == 'a';
        arguments->gpu |= option == 'g';
        arguments->help |= option == 'h';
        return true;
    }
}

psoda_status parse_arguments(int count, char **words, tool_arguments *arguments, psoda_error *error)
{
    const char *pattern_file = NULL;
    opterr = 0;
    for (int option, index = 0; (option = getopt_long(count, words, "", options, &index)) != -1;) {
        if (option == '?')
            return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                              "an option is unknown or lacks its value, near '%s'; see --help",
                              words[optind - 1]);
        if (option == 'P')
            pattern_file = optarg;
        else if (!take_value(option, optarg, arguments))
            return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "--%s cannot be '%s'; see --help",
                              options[index].name, optarg);
    }
    if (arguments->help || (arguments->image && arguments->output))
        return PSODA_OK;
    if (!arguments->name || !arguments->output || optind != count - 1)
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT,
                          "--name, --states, --output and one model file are needed; see --help");
    if ((arguments->features & TOOL_NO_BATCHES) && !(arguments->features & PSODA_WITH_CELLS))
        return PSODA_FAIL(error, PSODA_BAD_ARGUMENT, "the feature no_batches needs cells too");
    arguments->model.file_name = words[optind];
    if (arguments->methods == 0)
        arguments->methods = 1U << PSODA_METHOD_AUTO;
    return pattern_file ? read_pattern(pattern_file, arguments, error) : PSODA_OK;
}
