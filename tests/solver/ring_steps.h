/* Per model: the pattern of ring_pattern.h, with its work as straight-line lists. */
#include "tests/solver/ring_pattern.h"

/* clang-format off */
#define PSODA_SPARSE_NONZEROS(ENTRY, ROW_END) \
    ENTRY(0, 2) ENTRY(1, 1) ROW_END(2, 0)     \
    ENTRY(2, 2) ENTRY(3, 0) ROW_END(0, 3)     \
    ENTRY(5, 0) ENTRY(6, 3) ROW_END(3, 6)     \
    ENTRY(8, 3) ENTRY(9, 1) ROW_END(1, 9)
#define PSODA_SPARSE_FACTOR(SHIFT, MULTIPLIER, UPDATE, PIVOT) \
    SHIFT(0) PIVOT(0)                                         \
    SHIFT(3) MULTIPLIER(2, 0) UPDATE(4, 2, 1) PIVOT(3)        \
    SHIFT(6) MULTIPLIER(5, 3) UPDATE(7, 5, 4) PIVOT(6)        \
    SHIFT(9) MULTIPLIER(8, 6) UPDATE(9, 8, 7) PIVOT(9)
#define PSODA_SPARSE_SOLVE(SUBTRACT, SCALE)               \
    SUBTRACT(0, 2, 2) SUBTRACT(3, 5, 0) SUBTRACT(1, 8, 3) \
    SCALE(1, 9)                                           \
    SUBTRACT(3, 7, 1) SCALE(3, 6)                         \
    SUBTRACT(0, 4, 1) SCALE(0, 3)                         \
    SUBTRACT(2, 1, 1) SCALE(2, 0)
/* clang-format on */
