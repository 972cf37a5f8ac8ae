/* Growing text, for generated code. */
#ifndef PSODA_MODEL_TEXT_H
#define PSODA_MODEL_TEXT_H

#include "model/arena.h"

/* Starts with only its arena set. */
typedef struct {
    psoda_arena *arena;
    char *characters;
    size_t length;
} psoda_text;

/* A short piece of code, such as a number or an operand. */
typedef struct {
    char text[256];
} psoda_word;

__attribute__((format(printf, 2, 3))) void psoda_print(psoda_text *text, const char *format, ...);
__attribute__((format(printf, 1, 2))) psoda_word psoda_word_of(const char *format, ...);

/* A C expression with exactly this value, whatever the locale. A literal if value is finite. */
psoda_word psoda_number_word(double value);

/* What goes before element k of a comma list, in a table or a macro. */
const char *psoda_separator(int k);
void psoda_print_ints(psoda_text *text, const int *items, int count);

/* Prints form with words[k] in place of each $k. */
void psoda_print_form(psoda_text *text, const char *form, const psoda_word *words);

/* The same for a form whose only place is $0. */
psoda_word psoda_fill(const char *form, psoda_word word);

#endif
