/* The values of the macros that name a kernel. docs/architecture.md lists what a unit defines. */
#ifndef PSODA_STATE_KEY_H
#define PSODA_STATE_KEY_H

/* Bits of PSODA_KEY. A key with neither of the first two is lsoda. */
#define PSODA_KEY_EXPLICIT 1   /* has the explicit Runge-Kutta formula */
#define PSODA_KEY_ROSENBROCK 2 /* has the Rosenbrock formula */
#define PSODA_KEY_TIGHT 4      /* of the higher order, for tight tolerances */
#define PSODA_KEY_PIVOTED 8    /* dense or band LU in place of the model's sparse one */
#define PSODA_KEY_LSODA 0
#define PSODA_KEY_ONESTEP (PSODA_KEY_EXPLICIT | PSODA_KEY_ROSENBROCK)
#define PSODA_KEY_COUNT 16

/* Bits of PSODA_FEATURES. What a kernel lacks compiles to nothing. Roots go with the model. */
#define PSODA_WITH_SCHEDULE 1 /* schedules, the graph's edges, and parameters that change */
#define PSODA_WITH_NONNEGATIVE 2
#define PSODA_WITH_OUTPUTS 4 /* columns, time_counts, final_y and steady_time */
#define PSODA_WITH_SUMMARIES 8
#define PSODA_WITH_CELLS 16    /* advances strided cells in place, and not a batch */
#define PSODA_WITH_ONE_TIME 32 /* takes only one output time, and so needs no interpolant */
#define PSODA_WITH_PAUSES 64   /* can stop between attempts, and go on in a later launch */
#define PSODA_FEATURE_SETS 128

/* A kernel's variant is its key and features as one number. */
#define PSODA_VARIANT(key, features) ((key) + PSODA_KEY_COUNT * (features))
#define PSODA_VARIANT_KEY(variant) ((variant) % PSODA_KEY_COUNT)
#define PSODA_VARIANT_FEATURES(variant) ((variant) / PSODA_KEY_COUNT)
#define PSODA_VARIANTS (PSODA_KEY_COUNT * PSODA_FEATURE_SETS)

/* PSODA_MATRIX */
#define PSODA_DENSE 0
#define PSODA_BAND 1
#define PSODA_SPARSE 2

/* PSODA_JACOBIAN */
#define PSODA_DIFFERENCES 0
#define PSODA_SUPPLIED 1
#define PSODA_EXACT 2

/* PSODA_STORAGE, and the home of each array */
#define PSODA_AUTO 1
#define PSODA_LOCAL 2
#define PSODA_STRIDED 3
#define PSODA_SHARED 4
#define PSODA_CONTIGUOUS 5 /* in the scratch buffer, but not interleaved */

#endif
