/* Units built by the system C compiler, as shared libraries. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "model/error.h"
#include "runtime/compile.h"
#include "runtime/compile/cache.h"
#include "runtime/compile/command.h"
#include "runtime/compile/source.h"

#ifdef __powerpc__
#define NATIVE_FLAG "-mcpu=native"
#else
#define NATIVE_FLAG "-march=native"
#endif

/* -Bsymbolic binds a model's function to itself even if libc has one of that name. */
#define COMPILER_FLAGS                                   \
    "-std=gnu11 -O3 " NATIVE_FLAG " " PSODA_KERNEL_FLAGS \
    " -pipe -fPIC -shared -Wl,-Bsymbolic -Wl,-z,defs"

#define INSTALL_ADVICE \
    "Install gcc (on Debian or Ubuntu: apt install gcc libc6-dev), or set POLYSODA_CC"

enum { CPUINFO_LINE = 8192 };

typedef struct {
    psoda_source source;
    psoda_command command;
    psoda_cache_entry entry;
    psoda_path folder; /* temporary; empty until it is needed */
} cpu_build;

static psoda_status fail_from_errno(int code, const char *action, const char *object,
                                    const char *advice, psoda_error *error)
{
    const psoda_status status = code == ENOMEM ? PSODA_OUT_OF_MEMORY : PSODA_NO_COMPILER;
    return PSODA_FAIL(error, status, "cannot %s %s: %s. %s", action, object, strerror(code),
                      code == ENOMEM ? "Free some memory" : advice);
}

static psoda_status fail_to_write(const char *folder, psoda_error *error)
{
    return fail_from_errno(errno, "build a kernel in", folder,
                           "Set TMPDIR to a writable folder with free space", error);
}

/* ---- The cache key. ---- */

/* -march=native means something else on each node that shares a home folder. */
static void hash_processor(psoda_hash *hash)
{
    static const char *const fields[] = {"vendor_id", "cpu family", "model", "flags",
                                         "Features",  "CPU ",       "cpu\t", "isa"};
    struct utsname host = {0};
    uname(&host);
    psoda_hash_text(hash, host.machine);
    FILE *description = fopen("/proc/cpuinfo", "re");
    char line[CPUINFO_LINE];
    bool described = false;
    while (description && fgets(line, sizeof line, description) && line[0] != '\n') {
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
            if (strncmp(line, fields[i], strlen(fields[i])) == 0) {
                psoda_hash_text(hash, line);
                described = true;
            }
        }
    }
    if (description)
        (void)fclose(description);
    if (!described)
        psoda_hash_text(hash, host.nodename);
}

/* The compiler may be several words, as in "ccache gcc". */
static psoda_status choose_compiler(cpu_build *build, psoda_error *error)
{
    psoda_command *command = &build->command;
    psoda_add_words(command, psoda_environment("POLYSODA_CC"));
    if (command->count == 0)
        psoda_add_words(command, psoda_environment("CC"));
    if (command->count == 0)
        psoda_add_word(command, "cc");

    psoda_hash key = psoda_hash_source(&build->source);
    for (int i = 0; i < command->count; i++) {
        psoda_path program;
        if (psoda_find_program(command->words[i], &program))
            psoda_hash_file_identity(&key, program.text);
        else if (i == 0)
            return PSODA_FAIL(error, PSODA_NO_COMPILER,
                              "solving on the CPU needs a C compiler, and '%s' was not found. %s",
                              command->words[0], INSTALL_ADVICE);
    }
    psoda_add_words(command, COMPILER_FLAGS);
    psoda_add_words(command, psoda_environment("POLYSODA_CFLAGS"));
    psoda_hash_bytes(&key, command->letters, command->used);
    hash_processor(&key);
    if (build->source.self_contained)
        psoda_cache_locate(&build->entry, &key);
    return PSODA_OK;
}

/* ---- Compiling and loading. ---- */

static psoda_status make_folder(cpu_build *build, psoda_error *error)
{
    const char *chosen = psoda_environment("TMPDIR");
    const char *parent = chosen ? chosen : "/tmp";
    psoda_path folder;
    if (build->folder.text[0])
        return PSODA_OK;
    if (!psoda_join_path(&folder, parent, "polysoda-XXXXXX") || !mkdtemp(folder.text))
        return fail_to_write(parent, error);
    build->folder = folder;
    return PSODA_OK;
}

static psoda_status explain_failure(const cpu_build *build, const char *log_path, int wait_status,
                                    psoda_error *error)
{
    const char *compiler = build->command.words[0];
    psoda_bytes log;
    if (WIFSIGNALED(wait_status))
        return PSODA_FAIL(error, PSODA_NO_COMPILER, "the C compiler '%s' was stopped by signal %d",
                          compiler, WTERMSIG(wait_status));
    if (!psoda_read_file(log_path, &log))
        return fail_to_write(build->folder.text, error);
    /* A message that names no source is about the tools, not the model. */
    const bool names_source =
        strstr(log.data, "unit.c:") || strstr(log.data, "undefined ") ||
        (build->source.user_text && strstr(log.data, build->source.user_file.text));
    psoda_status status;
    if (names_source && !strstr(log.data, "math.h: No such file"))
        status = psoda_report_rejection(&build->source, "the C compiler", log.data, error);
    else
        status = PSODA_FAIL(error, PSODA_NO_COMPILER, "the C compiler '%s' does not work. %s.\n%s",
                            compiler, INSTALL_ADVICE, log.data);
    free(log.data);
    return status;
}

static psoda_status compile(cpu_build *build, psoda_bytes *code, psoda_error *error)
{
    const char *folder = build->folder.text;
    const char *text = build->source.text;
    psoda_path input;
    psoda_path output;
    psoda_path log;
    if (!psoda_write_headers(folder) || !psoda_write_file(folder, "unit.c", text, strlen(text)) ||
        !psoda_join_path(&input, folder, "unit.c") || !psoda_join_path(&log, folder, "log") ||
        !psoda_join_path(&output, folder, "unit.so"))
        return fail_to_write(folder, error);

    /* -xc is for a CC that names a C++ driver. */
    const char *const words[] = {"-iquote", folder,     "-iquote", build->source.user_folder.text,
                                 "-xc",     input.text, "-o",      output.text,
                                 "-lm"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        psoda_add_word(&build->command, words[i]);
    int wait_status = 0;
    const int failure = psoda_run_command(&build->command, log.text, &wait_status);
    if (failure)
        return fail_from_errno(failure, "run the C compiler", build->command.words[0],
                               INSTALL_ADVICE, error);
    if (wait_status == 0 && psoda_read_file(output.text, code))
        return PSODA_OK;
    if (wait_status == 0 && errno != ENOENT)
        return fail_to_write(folder, error);
    return explain_failure(build, log.text, wait_status, error);
}

/* From the cache where possible, since debuggers and profilers can then find the symbols. */
static psoda_status load(cpu_build *build, psoda_bytes code, bool cached, void **library,
                         psoda_error *error)
{
    *library = cached ? dlopen(build->entry.path.text, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (*library)
        return PSODA_OK;
    const psoda_status status = make_folder(build, error);
    if (status != PSODA_OK)
        return status;

    /* dlopen knows a library by its path, so one path must never stand for two contents. */
    psoda_hash hash = psoda_hash_start();
    psoda_hash_bytes(&hash, code.data, code.size);
    const psoda_digest name = psoda_hash_finish(&hash);
    psoda_path path;
    if (!psoda_write_file(build->folder.text, name.hex, code.data, code.size) ||
        !psoda_join_path(&path, build->folder.text, name.hex))
        return fail_to_write(build->folder.text, error);
    *library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    if (!*library)
        return PSODA_FAIL(error, PSODA_NO_COMPILER,
                          "cannot load the compiled kernel: %s. If its folder is mounted noexec, "
                          "set POLYSODA_CACHE_DIR or TMPDIR to one that is not",
                          dlerror());
    return PSODA_OK;
}

static psoda_status fetch_or_compile(cpu_build *build, void **library, psoda_error *error)
{
    psoda_bytes code = {0};
    if (psoda_cache_read(&build->entry, &code)) {
        const psoda_status loaded = load(build, code, true, library, NULL);
        free(code.data);
        code = (psoda_bytes){0};
        if (loaded == PSODA_OK)
            return PSODA_OK;
    }
    psoda_status status = make_folder(build, error);
    if (status == PSODA_OK)
        status = compile(build, &code, error);
    if (status == PSODA_OK)
        status = load(build, code, psoda_cache_write(&build->entry, code), library, error);
    free(code.data);
    return status;
}

psoda_status psoda_compile_for_cpu(const char *unit, void **library, psoda_error *error)
{
    *library = NULL;
    cpu_build *build = calloc(1, sizeof *build);
    if (!build)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for compiling a kernel");
    psoda_status status = psoda_prepare_source(unit, &build->source, error);
    if (status == PSODA_OK)
        status = choose_compiler(build, error);
    if (status == PSODA_OK)
        status = fetch_or_compile(build, library, error);
    if (build->folder.text[0])
        psoda_remove_tree(build->folder.text);
    free(build->source.text);
    free(build);
    return status;
}
