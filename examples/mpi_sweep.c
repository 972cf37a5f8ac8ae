/* Each MPI rank solves its share of Robertson's reactions on a GPU of its own, or on the CPU where
 * there is none. Rank 0 prints a digest of all the results, which the number of ranks cannot change
 * while their devices are alike. */
#include <inttypes.h>
#include <math.h>
#include <mpi.h>
#include <polysoda/cells.h>
#include <stdio.h>
#include <stdlib.h>

#include "robertson_model.h"

enum { SYSTEMS = 1001, STATES = 3, PARAMS = 3 };

/* Ranks on one node take its GPUs in turn, or else a core each. */
static psoda_solver_options device_of_this_rank(void)
{
    MPI_Comm node;
    int rank_on_node = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node);
    MPI_Comm_free(&node);
    const int gpus = psoda_gpu_count();
    return gpus > 0 ? (psoda_solver_options){.device = PSODA_DEVICE_CUDA,
                                             .cuda_index = rank_on_node % gpus}
                    : (psoda_solver_options){.device = PSODA_DEVICE_CPU, .threads = 1};
}

/* Fills these rows of y, and returns how many systems failed. */
static int solve_share(int first, int count, double (*y)[STATES])
{
    static double rates[SYSTEMS][PARAMS];
    static psoda_outcome outcomes[SYSTEMS];
    for (int k = 0; k < count; k++) {
        rates[k][0] = 0.04 * pow(10, 2.0 * (first + k) / (SYSTEMS - 1) - 1);
        rates[k][1] = 1e4;
        rates[k][2] = 3e7;
    }
    const psoda_batch batch = {
        .n_systems = (size_t)count,
        .n_times = 1,
        .shared = {.y0 = (const double[]){1, 0, 0}, .times = (const double[]){40}},
        .per_system.params = rates[0],
        .y = y[first],
        .outcomes = outcomes};
    const psoda_solver_options device = device_of_this_rank();
    psoda_solver *solver = NULL;
    psoda_error error;
    if (psoda_solver_create(robertson_model(), &device, &solver, &error) != PSODA_OK ||
        psoda_solve(solver, &batch, NULL, &error) != PSODA_OK) {
        fprintf(stderr, "%s\n", error.message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    const int failures = (int)psoda_solver_report(solver)->failures;
    psoda_solver_free(solver);
    return failures;
}

/* FNV-1a. */
static uint64_t digest_of(const void *data, size_t size)
{
    uint64_t digest = 14695981039346656037U;
    for (size_t k = 0; k < size; k++)
        digest = (digest ^ ((const unsigned char *)data)[k]) * 1099511628211U;
    return digest;
}

int main(int argc, char **argv)
{
    static double y[SYSTEMS][STATES];
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int first = SYSTEMS * rank / ranks;
    int failures = solve_share(first, SYSTEMS * (rank + 1) / ranks - first, y);

    /* Each row is zero on all ranks but one, so the sum is exact. */
    MPI_Allreduce(MPI_IN_PLACE, y, SYSTEMS * STATES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d failures; the middle system has %.4f; digest %016" PRIx64 "\n", failures,
               y[SYSTEMS / 2][0], digest_of(y, sizeof y));
    MPI_Finalize();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
