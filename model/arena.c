#include "model/arena.h"

#include <fenv.h>
#include <stdint.h>
#include <stdlib.h>

#include "model/error.h"
#include "model/graph.h"

enum { MOST_NODES = 1 << 28 }; /* keeps a graph's sizes within an int */

/* Comes just before each allocation. */
typedef union psoda_block {
    struct {
        union psoda_block *next, **link; /* link is what points to this block */
        size_t bytes;
        psoda_graph *graph; /* freed with the block */
        bool kept;
    };
    max_align_t alignment;
} block;

static block *block_of(void *memory)
{
    return (block *)memory - 1;
}

static void relink(block *moved)
{
    *moved->link = moved;
    if (moved->next)
        moved->next->link = &moved->next;
}

static void free_blocks(psoda_arena *arena, bool kept_too)
{
    block *next = arena->blocks;
    block **link = &arena->blocks;
    while (next) {
        block *current = next;
        next = current->next;
        if (current->kept && !kept_too) {
            current->link = link;
            *link = current;
            link = &current->next;
        } else {
            psoda_graph_free(current->graph);
            free(current);
        }
    }
    *link = NULL;
}

psoda_status psoda_arena_run(psoda_arena *arena, void (*task)(psoda_arena *, void *), void *data,
                             psoda_error *error)
{
    /* Folding constants may divide by zero, which the caller's program may trap. */
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    if (setjmp(arena->escape) == 0)
        task(arena, data);
    else if (error)
        *error = arena->error;
    (void)fesetenv(&callers);
    free_blocks(arena, false);
    return arena->error.status;
}

void psoda_arena_free(psoda_arena *arena)
{
    free_blocks(arena, true);
}

void psoda_arena_escape(psoda_arena *arena)
{
    longjmp(arena->escape, 1);
}

static _Noreturn void out_of_memory(psoda_arena *arena)
{
    psoda_set_error(&arena->error, PSODA_OUT_OF_MEMORY, "out of memory while compiling the model");
    psoda_arena_escape(arena);
}

static size_t checked_bytes(psoda_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        out_of_memory(arena);
    return bytes;
}

void *psoda_allocate(psoda_arena *arena, size_t count, size_t size)
{
    const size_t bytes = checked_bytes(arena, count, size);
    block *made = calloc(1, sizeof *made + bytes);
    if (!made)
        out_of_memory(arena);
    made->next = arena->blocks;
    made->link = &arena->blocks;
    made->bytes = bytes;
    relink(made);
    return made + 1;
}

void *psoda_reserve(psoda_arena *arena, void *items, size_t count, size_t size)
{
    if (!items)
        return psoda_allocate(arena, count, size);
    const size_t bytes = checked_bytes(arena, count, size);
    if (bytes <= block_of(items)->bytes)
        return items;
    block *moved = realloc(block_of(items), sizeof *moved + 2 * bytes);
    if (!moved)
        out_of_memory(arena);
    moved->bytes = 2 * bytes;
    relink(moved);
    return moved + 1;
}

void *psoda_keep(void *memory)
{
    if (memory)
        block_of(memory)->kept = true;
    return memory;
}

psoda_graph *psoda_arena_graph(psoda_arena *arena, bool keep)
{
    block *owner = block_of(psoda_allocate(arena, 0, 0));
    if (psoda_graph_create(1, 0, &owner->graph, NULL) != PSODA_OK)
        out_of_memory(arena);
    owner->kept = keep;
    owner->graph->max_nodes = MOST_NODES;
    return owner->graph;
}

int psoda_arena_check(psoda_arena *arena, const psoda_graph *graph, int node)
{
    if (psoda_graph_status(graph, &arena->error) != PSODA_OK)
        psoda_arena_escape(arena);
    return node;
}
