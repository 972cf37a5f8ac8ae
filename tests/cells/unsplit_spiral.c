/* Checks the fields that examples/spiral wrote against CVODE on the whole, unsplit system. The two
 * runs differ by a factor of 2 in their step, so the error of Strang splitting must fall by 4.
 *
 *   unsplit_spiral SIDE END COARSE.f64 FINE.f64 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunmatrix/sunmatrix_band.h>

#include "examples/spiral/dish.h"
#include "examples/spiral/oregonator.c" /* NOLINT(bugprone-suspicious-include): it is the model. */

#if SUNDIALS_VERSION_MAJOR < 7
#define SUN_COMM_NULL NULL
#endif

#define LARGEST_FINE_ERROR 1e-3

/* A cell's two states are adjacent here, which makes the Jacobian a band. */
static int whole_rhs(sunrealtype t, N_Vector state, N_Vector slope, void *data)
{
    const long side = *(const long *)data;
    const double params[] = {EPSILON, FACTOR, Q};
    const double *y = N_VGetArrayPointer(state);
    double *f = N_VGetArrayPointer(slope);
    for (long cell = 0; cell < side * side; cell++) {
        rhs(t, &y[2 * cell], params, &f[2 * cell]);
        f[2 * cell] += diffusion(y, 2, side, cell);
    }
    return 0;
}

static int solve(N_Vector state, long side, double end, SUNContext context)
{
    SUNMatrix matrix = SUNBandMatrix(2 * side * side, 2 * side, 2 * side, context);
    SUNLinearSolver linear = SUNLinSol_Band(state, matrix, context);
    void *cvode = CVodeCreate(CV_BDF, context);
    sunrealtype reached = 0;
    const int failed = CVodeInit(cvode, whole_rhs, 0, state) || CVodeSetUserData(cvode, &side) ||
                       CVodeSStolerances(cvode, 1e-8, 1e-11) ||
                       CVodeSetMaxNumSteps(cvode, 1000000) ||
                       CVodeSetLinearSolver(cvode, linear, matrix) ||
                       CVode(cvode, end, state, &reached, CV_NORMAL);
    CVodeFree(&cvode);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    return failed;
}

/* The largest difference; NaN if the file is short or holds one. */
static double error_of(const char *path, const double *wanted, long cells)
{
    FILE *file = fopen(path, "rb");
    double largest = file ? 0 : NAN;
    for (long k = 0; k < 2 * cells && !isnan(largest); k++) {
        double value = 0;
        const double error = fread(&value, sizeof value, 1, file) == 1
                                 ? fabs(value - wanted[2 * (k % cells) + k / cells])
                                 : NAN;
        largest = error <= largest ? largest : error;
    }
    if (file)
        fclose(file);
    return largest;
}

int main(int argc, char **argv)
{
    SUNContext context = NULL;
    if (argc != 5 || SUNContext_Create(SUN_COMM_NULL, &context) != 0)
        return EXIT_FAILURE;
    const long side = strtol(argv[1], NULL, 10);
    N_Vector state = N_VNew_Serial(2 * side * side, context);
    double *y = N_VGetArrayPointer(state);
    for (long cell = 0; cell < side * side; cell++)
        set_start(side, cell, &y[2 * cell], &y[2 * cell + 1]);
    const int failed = solve(state, side, strtod(argv[2], NULL), context);
    const double coarse = error_of(argv[3], y, side * side);
    const double fine = error_of(argv[4], y, side * side);
    printf("the largest differences from CVODE are %.3g and %.3g\n", coarse, fine);
    N_VDestroy(state);
    SUNContext_Free(&context);
    return !failed && fine < LARGEST_FINE_ERROR && coarse > 3 * fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
