#include "model/c/reader.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "model/error.h"

enum { BLOCK_BYTES = 64 << 10, FIRST_CAPACITY = 4, CAUSE_BYTES = 400, EXCERPT_REACH = 80 };

/* ---- Memory. ---- */

static void *new_block(c_reader *reader, size_t bytes)
{
    reader->pool_bytes += bytes;
    if (reader->pool_bytes > C_MAX_POOL_BYTES)
        psoda_c_refuse(reader, C_NOWHERE, "reading the model takes more than the limit of %d MiB",
                       C_MAX_POOL_BYTES >> 20);
    return psoda_allocate(reader->arena, bytes, 1);
}

void *psoda_c_allocate(c_reader *reader, size_t bytes)
{
    bytes = (bytes + alignof(double) - 1) / alignof(double) * alignof(double);
    if (bytes > BLOCK_BYTES / 4)
        return new_block(reader, bytes);
    if (bytes >= reader->free_bytes) {
        reader->free_space = new_block(reader, BLOCK_BYTES);
        reader->free_bytes = BLOCK_BYTES;
    }
    void *memory = reader->free_space;
    reader->free_space += bytes;
    reader->free_bytes -= bytes;
    return memory;
}

void *psoda_c_grow(c_reader *reader, void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : FIRST_CAPACITY;
    void *larger = psoda_c_allocate(reader, (size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}

void psoda_c_out_of_memory(c_reader *reader)
{
    PSODA_ABANDON(reader->arena, PSODA_OUT_OF_MEMORY, "out of memory while reading the model");
}

/* ---- Messages. ---- */

int psoda_c_splice_length(const char *text)
{
    if (*text != '\\')
        return 0;
    const int blanks = (int)strspn(text + 1, " \t");
    return text[1 + blanks] == '\n' ? blanks + 2 : 0;
}

typedef struct {
    int line;
    const char *excerpt;
    int excerpt_length;
} location;

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

static location locate(const char *text, c_place place)
{
    location found = {.line = 1};
    const char *start = text;
    while (*text) {
        const int splice = psoda_c_splice_length(text);
        if (!splice && place-- == 0)
            break;
        text += splice ? splice : 1;
        if (text[-1] == '\n' && *text) {
            found.line++;
            start = text;
        }
    }
    /* Generated lines can be megabytes long. */
    if (text - start > EXCERPT_REACH)
        start = text - EXCERPT_REACH;
    while (*start == ' ' || *start == '\t' || continues_character(*start))
        start++;
    const char *end = start;
    while (*end && *end != '\n' && (end - text < EXCERPT_REACH || continues_character(*end)))
        end++;
    found.excerpt = start;
    found.excerpt_length = (int)(end - start);
    return found;
}

__attribute__((format(printf, 4, 0))) static void
report(c_reader *reader, bool refused, c_place place, const char *format, va_list arguments)
{
    psoda_reading *reading = reader->reading;
    if (!refused && reading->opaque_reason[0])
        return;
    char cause[CAUSE_BYTES];
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    const char *file = reader->options->file_name ? reader->options->file_name : "model.c";
    if (refused && place == C_NOWHERE) {
        psoda_set_error(&reader->arena->error, PSODA_BAD_MODEL, "%s: %s", file, cause);
        return;
    }
    const location at = locate(reading->text, place);
    if (refused) {
        psoda_set_error(&reader->arena->error, PSODA_BAD_MODEL, "%s:%d: %s\n    %.*s", file,
                        at.line, cause, at.excerpt_length, at.excerpt);
        return;
    }
    /* The end of a long path says the most. */
    enum { FILE_BYTES = sizeof reading->opaque_reason / 2 };
    const size_t length = strlen(file);
    (void)snprintf(reading->opaque_reason, sizeof reading->opaque_reason, "%s:%d: %.240s",
                   file + (length > FILE_BYTES ? length - FILE_BYTES : 0), at.line, cause);
}

#define REPORT(refused)                                    \
    do {                                                   \
        va_list arguments;                                 \
        va_start(arguments, format);                       \
        report(reader, refused, place, format, arguments); \
        va_end(arguments);                                 \
    } while (0)

void psoda_c_refuse(c_reader *reader, c_place place, const char *format, ...)
{
    REPORT(true);
    psoda_arena_escape(reader->arena);
}

void psoda_c_invalid(c_reader *reader, c_place place, const char *format, ...)
{
    REPORT(!reader->guessing);
    psoda_arena_escape(reader->arena);
}

void psoda_c_give_up(c_reader *reader, c_place place, const char *format, ...)
{
    REPORT(false);
    psoda_arena_escape(reader->arena);
}

void psoda_c_doubt(c_reader *reader, c_place place, const char *format, ...)
{
    REPORT(false);
    reader->guessing = true;
}

void psoda_c_spend(c_reader *reader, c_place place, long steps)
{
    reader->steps += steps;
    if (reader->steps > C_MAX_STEPS)
        psoda_c_give_up(reader, place, "unrolling the model takes more than the limit of %d steps",
                        C_MAX_STEPS);
}

bool psoda_c_is_listed(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}
