#include "runtime/compile/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/error.h"
#include "runtime/compile/headers.h"

#define USER_MARK "\n#line 1 \""
#define OPENING "#include \"dialect/before_unit.h\"\n"
/* The solver includes math.h before the source can ask it for sincos and the like. */
#define GNU_OPENING "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n" OPENING
#define BLANKS " \t"

enum { QUOTED_WIDTH = 160 };

/* ---- Preparing. ---- */

static bool is_listed(const psoda_header *table, const char *name, size_t length)
{
    for (; table->name; table++)
        if (strlen(table->name) == length && strncmp(table->name, name, length) == 0)
            return true;
    return false;
}

/* Whether the word ends "#include" or "__has_include", however those are spelled. */
static bool is_directive(const char *text, const char *word)
{
    while (word > text && isblank((unsigned char)word[-1]))
        word--;
    if (word - text < 2)
        return word > text && word[-1] == '#';
    return word[-1] == '#' || word[-1] == '_' || strncmp(word - 2, "%:", 2) == 0 ||
           strncmp(word - 2, "*/", 2) == 0 || strncmp(word - 2, "\\\n", 2) == 0;
}

static bool includes_own_files(const char *text)
{
    for (const char *word = strstr(text, "include"); word; word = strstr(word + 1, "include")) {
        const char *name = word + strlen("include");
        name += strspn(name, BLANKS);
        if (is_directive(text, word) &&
            !(*name == '<' && is_listed(psoda_nvrtc_shims, name + 1, strcspn(name + 1, ">\n"))))
            return true;
    }
    return false;
}

/* Undoes the escapes of a C string, up to its closing quote. */
static void read_file_name(const char *quoted, psoda_path *name)
{
    size_t length = 0;
    while (*quoted && *quoted != '"' && length + 1 < sizeof name->text) {
        int letter = (unsigned char)*quoted++;
        if (letter == '\\' && strspn(quoted, "01234567") >= 3) {
            letter = (quoted[0] - '0') * 64 + (quoted[1] - '0') * 8 + (quoted[2] - '0');
            quoted += 3;
        } else if (letter == '\\' && *quoted) {
            letter = (unsigned char)*quoted++;
        }
        name->text[length++] = (char)letter;
    }
    name->text[length] = '\0';
}

/* Whether the macro is defined before the user's part. */
static bool defines(const char *unit, const char *mark, const char *definition)
{
    return memmem(unit, (size_t)(mark - unit), definition, strlen(definition)) != NULL;
}

static char *wrap_user_source(const char *unit, const char *mark, psoda_source *source)
{
    read_file_name(mark + strlen(USER_MARK), &source->user_file);
    const char *slash = strrchr(source->user_file.text, '/');
    if (slash)
        (void)snprintf(source->user_folder.text, sizeof source->user_folder.text, "%.*s",
                       (int)(slash + 1 - source->user_file.text), source->user_file.text);
    source->user_text = strchrnul(mark + 1, '\n');
    source->user_text += *source->user_text == '\n';
    source->self_contained = !includes_own_files(source->user_text);
    source->opening = strstr(source->user_text, "define _GNU_SOURCE") ? GNU_OPENING : OPENING;

    char *text = NULL;
    /* Two newlines, in case the source ends in a backslash. */
    const int length = asprintf(&text,
                                "%s%.*s\n"
                                "#define PSODA_SOURCE_HAS_JACOBIAN %d\n"
                                "#define PSODA_SOURCE_HAS_ROOTS %d\n"
                                "#define PSODA_SOURCE_HAS_ON_ROOT %d\n"
                                "#define PSODA_SOURCE_HAS_OBSERVE %d\n"
                                "#define PSODA_SOURCE_TAKES_SIZE %d\n"
                                "#define PSODA_SOURCE_HAS_SIZED_JACOBIAN %d\n"
                                "#include \"dialect/before_source.h\"%s\n\n"
                                "#include \"dialect/after_source.h\"\n",
                                source->opening, (int)(mark - unit), unit,
                                defines(unit, mark, "#define PSODA_PLAIN_JACOBIAN"),
                                defines(unit, mark, "#define PSODA_PLAIN_ROOTS"),
                                defines(unit, mark, "#define PSODA_PLAIN_ON_ROOT"),
                                defines(unit, mark, "#define PSODA_PLAIN_OBSERVE"),
                                defines(unit, mark, "#define PSODA_RHS_FUNCTION"),
                                defines(unit, mark, "#define PSODA_JACOBIAN_FUNCTION"), mark);
    return length < 0 ? NULL : text;
}

psoda_status psoda_prepare_source(const char *unit, psoda_source *source, psoda_error *error)
{
    *source = (psoda_source){.opening = "", .user_folder = {"."}, .self_contained = true};
    const char *mark = strstr(unit, USER_MARK);
    source->text = mark ? wrap_user_source(unit, mark, source) : strdup(unit);
    if (!source->text)
        return PSODA_FAIL(error, PSODA_OUT_OF_MEMORY, "out of memory for the kernel's source");
    return PSODA_OK;
}

psoda_hash psoda_hash_source(const psoda_source *source)
{
    psoda_hash hash = psoda_hash_start();
    psoda_hash_text(&hash, psoda_headers_digest);
    psoda_hash_text(&hash, source->text);
    return hash;
}

/* ---- Reporting. Compilers quote lines from disk, where the user's text may not be. ---- */

__attribute__((format(printf, 2, 3))) static void append(psoda_error *error, const char *format,
                                                         ...)
{
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

static const char *next_line(const char *text)
{
    text = strchrnul(text, '\n');
    return *text ? text + 1 : text;
}

static bool states_error(const char *line, size_t length)
{
    static const char *const signs[] = {"error:", "error #", "error  ", "fatal  ",
                                        "undefined reference"};
    if (isspace((unsigned char)*line) || strncmp(line, "collect2:", strlen("collect2:")) == 0)
        return false;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (memmem(line, length, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* A C compiler starts its message with "file:12", and NVRTC with "file(12)". */
static void quote_user_line(const psoda_source *source, const char *message, psoda_error *error)
{
    const size_t length = strlen(source->user_file.text);
    if (!source->user_text || strncmp(message, source->user_file.text, length) != 0 ||
        (message[length] != ':' && message[length] != '('))
        return;
    const long number = strtol(message + length + 1, NULL, 10);
    const char *line = source->user_text;
    for (long i = 1; i < number && *line; i++)
        line = next_line(line);
    const size_t width = strcspn(line, "\r\n");
    if (number > 0 && width > 0)
        append(error, "\n%5ld | %.*s", number, width < QUOTED_WIDTH ? (int)width : QUOTED_WIDTH,
               line);
}

psoda_status psoda_report_rejection(const psoda_source *source, const char *compiler,
                                    const char *log, psoda_error *error)
{
    if (!error)
        return PSODA_BAD_MODEL;
    psoda_set_error(error, PSODA_BAD_MODEL, "%s rejected the model:", compiler);
    bool found = false;
    for (const char *line = log; *line; line = next_line(line)) {
        const size_t length = strcspn(line, "\n");
        if (!states_error(line, length))
            continue;
        found = true;
        append(error, "\n%.*s", (int)length, line);
        quote_user_line(source, line, error);
        if (strlen(error->message) + 1 == sizeof error->message)
            break;
    }
    if (!found)
        append(error, "\n%s", log);
    return PSODA_BAD_MODEL;
}
