/* What every stage of the C front end shares: its limits, its memory and its ways of stopping.
 *
 *   lexer -> preprocessor -> parser (a typed tree) -> machine (runs the tree, leaving a graph)
 *
 * A stage stops by leaving the arena's task, which frees everything. */
#ifndef PSODA_MODEL_C_READER_H
#define PSODA_MODEL_C_READER_H

#include "model/arena.h"
#include "model/c/read.h"

/* docs/models.md lists these. Past the first four a model is refused; past the rest, opaque. */
enum {
    C_MAX_SOURCE_BYTES = 16 << 20,
    C_MAX_MACRO_TOKENS = 8000000, /* that macros take as arguments or produce */
    C_MAX_MACRO_NESTING = 200,
    C_MAX_POOL_BYTES = 1 << 30,
    C_MAX_NESTING = 256,   /* of brackets, statements and types */
    C_MAX_RUN_DEPTH = 600, /* the same, summed over the calls in progress */
    C_MAX_CELLS = 2000000, /* scalars alive at one time */
    C_MAX_TRIPS = 4000000, /* of all loops together */
    C_MAX_STEPS = 100000000,
    C_MAX_LOOP_EXITS = 256, /* trips at which a value decides whether one loop ends */
    C_MAX_CHOICES = 256     /* elements that an index which depends on a value may reach */
};

#define C_LIST(type)         \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

/* item must not change the list. */
#define C_PUSH(reader, list, item)                                                         \
    ((list)->items = psoda_c_grow(reader, (list)->items, (list)->count, &(list)->capacity, \
                                  sizeof(__typeof__(*(list)->items))),                     \
     (list)->items[(list)->count] = (item), (void)(list)->count++)

#define C_NEW(reader, type) ((type *)psoda_c_allocate(reader, sizeof(type)))
#define C_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define C_STOPS __attribute__((noreturn, format(printf, 3, 4)))

/* A place in the source: its offset once backslash-newlines are removed. */
typedef int c_place;
enum { C_NOWHERE = -1 };

typedef struct c_name c_name;

typedef struct {
    const psoda_model_options *options;
    psoda_reading *reading;
    psoda_arena *arena;
    char *free_space;
    size_t free_bytes, pool_bytes;

    c_name **names; /* a hash table */
    int n_names, name_capacity;

    long steps, macro_tokens;
    bool guessing;       /* something was not understood, so what looks like an error may be none */
    bool unlisted_names; /* a header is included whose names are not all known */
    struct c_machine *machine;
} c_reader;

/* Zeroed memory, cut from large blocks of the arena and counted towards C_MAX_POOL_BYTES. */
void *psoda_c_allocate(c_reader *reader, size_t bytes);
void *psoda_c_grow(c_reader *reader, void *items, int count, int *capacity, size_t item_bytes);
_Noreturn void psoda_c_out_of_memory(c_reader *reader);

/* The length of the backslash-newline at text, or 0. */
int psoda_c_splice_length(const char *text);

/* The model is wrong or past a limit. */
C_STOPS void psoda_c_refuse(c_reader *reader, c_place place, const char *format, ...);
/* The source is not C: a refusal, or opaque if the reader is guessing. */
C_STOPS void psoda_c_invalid(c_reader *reader, c_place place, const char *format, ...);
/* The model is opaque. */
C_STOPS void psoda_c_give_up(c_reader *reader, c_place place, const char *format, ...);
/* The same, but reading goes on, to find what must be refused. */
__attribute__((format(printf, 3, 4))) void psoda_c_doubt(c_reader *reader, c_place place,
                                                         const char *format, ...);

/* Counts work towards C_MAX_STEPS. */
void psoda_c_spend(c_reader *reader, c_place place, long steps);

/* Whether word is in a list that has a space before and after each. */
bool psoda_c_is_listed(const char *word, const char *list);

#endif
