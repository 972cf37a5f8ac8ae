/* Per model: the sparse tables of a ring in which 0 reads 2, 3 reads 0, 1 reads 3 and 2 reads 1.
 * The pivots come in the order 2, 0, 3, 1, and slots 4 and 7 are fill. ring_steps.h adds the
 * straight-line form. */
#define PSODA_STATES 4
#define PSODA_MATRIX PSODA_SPARSE
#define PSODA_SPARSE_SLOTS 10
#define PSODA_SPARSE_ROW_STARTS 0, 2, 5, 8, 10
#define PSODA_SPARSE_DIAGONALS 0, 3, 6, 9
#define PSODA_SPARSE_COLUMNS 2, 1, 2, 0, 1, 0, 3, 1, 3, 1
#define PSODA_SPARSE_PIVOT_ROWS 1, 3, 0, 2
#define PSODA_SPARSE_COLOUR_COUNT 2
#define PSODA_SPARSE_COLOURS 1, 1, 0, 0
#define PSODA_SPARSE_IN_PATTERN 1, 1, 1, 1, 0, 1, 1, 0, 1, 1
