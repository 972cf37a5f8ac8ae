/* Memory for the passes of the model compiler. A failure leaves the passes at once, by longjmp to
 * psoda_arena_run, so they need not check allocations and cannot leak. */
#ifndef PSODA_MODEL_ARENA_H
#define PSODA_MODEL_ARENA_H

#include <setjmp.h>

#include "model/error.h"
#include "polysoda/graph.h"

/* Starts as all zeros. */
typedef struct {
    union psoda_block *blocks;
    jmp_buf escape;
    psoda_error error;
} psoda_arena;

/* Calls task, which may allocate from the arena, and then frees all that it did not keep. */
psoda_status psoda_arena_run(psoda_arena *arena, void (*task)(psoda_arena *, void *), void *data,
                             psoda_error *error);

/* Frees what was kept. */
void psoda_arena_free(psoda_arena *arena);

/* Ends the task with the failure in arena->error. */
_Noreturn void psoda_arena_escape(psoda_arena *arena);

#define PSODA_ABANDON(arena, status, ...) \
    (psoda_set_error(&(arena)->error, status, __VA_ARGS__), psoda_arena_escape(arena))

/* Zeroed, and never NULL. */
__attribute__((returns_nonnull)) void *psoda_allocate(psoda_arena *arena, size_t count,
                                                      size_t size);
#define PSODA_NEW(arena, type, count) ((type *)psoda_allocate(arena, (size_t)(count), sizeof(type)))

/* Makes an allocation outlive the task, and returns it. */
void *psoda_keep(void *memory);

/* An empty graph with no limit on its nodes. */
psoda_graph *psoda_arena_graph(psoda_arena *arena, bool keep);

/* Returns a node just made in graph, or ends the task if the graph has failed. */
int psoda_arena_check(psoda_arena *arena, const psoda_graph *graph, int node);

/* Returns items, moved if that is what it takes to hold count of them. New room is not zeroed. */
__attribute__((returns_nonnull)) void *psoda_reserve(psoda_arena *arena, void *items, size_t count,
                                                     size_t size);

/* A growing array, which starts as all zeros. */
#define PSODA_LIST(type) \
    struct {             \
        type *items;     \
        int count;       \
    }

#define PSODA_PUSH(arena, list, ...)                                                            \
    do {                                                                                        \
        (list).items =                                                                          \
            psoda_reserve(arena, (list).items, (size_t)(list).count + 1, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                             \
        (list).count++;                                                                         \
    } while (0)

typedef PSODA_LIST(int) psoda_ints;

#endif
