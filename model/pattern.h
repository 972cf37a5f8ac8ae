/* Which entries of a square matrix may be nonzero. */
#ifndef PSODA_MODEL_PATTERN_H
#define PSODA_MODEL_PATTERN_H

#include "model/arena.h"

typedef struct {
    int n;
    int *starts;  /* n + 1: where each row begins in columns */
    int *columns; /* rising within a row */
} psoda_pattern;

/* The entries must be in range; they may repeat, and come in any order. */
psoda_pattern psoda_pattern_of(psoda_arena *arena, int n, const psoda_entry *entries, int count);

bool psoda_pattern_has(const psoda_pattern *pattern, int row, int column);

/* Gives each column a colour, such that no row has two columns of one colour: these can be
 * differenced together. Returns the number of colours. */
int psoda_colour_columns(psoda_arena *arena, const psoda_pattern *pattern, int *colours);

#endif
