#include "model/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void psoda_print(psoda_text *text, const char *format, ...)
{
    /* Nearly everything fits at the first try. */
    for (size_t room = 2 * sizeof(psoda_word);;) {
        text->characters = psoda_reserve(text->arena, text->characters, text->length + room, 1);
        va_list arguments;
        va_start(arguments, format);
        const size_t length =
            (size_t)vsnprintf(text->characters + text->length, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->length += length;
            return;
        }
        room = length + 1;
    }
}

psoda_word psoda_word_of(const char *format, ...)
{
    psoda_word word;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

psoda_word psoda_number_word(double value)
{
    if (!isfinite(value))
        return psoda_word_of("%sPSODA_%s", signbit(value) ? "-" : "",
                             isnan(value) ? "NAN" : "INFINITY");
    psoda_word local = psoda_word_of("%.15g", value);
    if (strtod(local.text, NULL) != value)
        local = psoda_word_of("%.17g", value);

    /* Between these two is the locale's decimal point, if there is one. */
    const int whole = (int)strspn(local.text, "-0123456789");
    const char *rest = local.text + whole + strcspn(local.text + whole, "0123456789e");
    return psoda_word_of("%.*s.%s%s", whole, local.text, rest == local.text + whole ? "0" : "",
                         rest);
}

const char *psoda_separator(int k)
{
    const int per_line = 16;
    if (k == 0)
        return "";
    return k % per_line ? "," : ", \\\n    ";
}

void psoda_print_ints(psoda_text *text, const int *items, int count)
{
    for (int k = 0; k < count; k++)
        psoda_print(text, "%s%d", psoda_separator(k), items[k]);
}

void psoda_print_form(psoda_text *text, const char *form, const psoda_word *words)
{
    for (const char *place; (place = strchr(form, '$')); form = place + 2)
        psoda_print(text, "%.*s%s", (int)(place - form), form, words[place[1] - '0'].text);
    psoda_print(text, "%s", form);
}

psoda_word psoda_fill(const char *form, psoda_word word)
{
    const char *place = strchr(form, '$');
    if (!place)
        return psoda_word_of("%s", form);
    return psoda_word_of("%.*s%s%s", (int)(place - form), form, word.text, place + 2);
}
