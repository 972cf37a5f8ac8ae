// The cases of in_kernel_cases.h on a GPU: first each in some lanes only, then all side by side in
// every warp.
#include "tests/cells/in_kernel_cases.h"

#include <cstdio>
#include <cstdlib>
#include <polysoda/cells.h>

static __global__ void run_cases(const __grid_constant__ fixture given, int which,
                                 int *failed_lines)
{
    const int lane = blockIdx.x * blockDim.x + threadIdx.x;
    if (lane < LANES && (which == CASES || lane % 5 != 1))
        failed_lines[lane] = run_case(which == CASES ? lane % CASES : which, &given, lane);
}

static void require(cudaError_t result)
{
    if (result != cudaSuccess) {
        std::printf("%s\n", cudaGetErrorString(result));
        std::exit(EXIT_FAILURE);
    }
}

int main()
{
    if (psoda_gpu_count() == 0)
        return std::getenv("POLYSODA_REQUIRE_GPU") ? EXIT_FAILURE : 77;
    fixture given;
    int *failed_lines = nullptr;
    int failures = !make_settings(&given);
    require(cudaMalloc(&given.circle_scratch,
                       strided_circle_scratch_length(2, LANES) * sizeof(double)));
    require(
        cudaMalloc(&given.decay_scratch, decay_scratch_length(LARGEST, LANES) * sizeof(double)));
    require(cudaMallocManaged(&failed_lines, LANES * sizeof(int)));
    for (int which = 0; which <= CASES; which++) {
        require(cudaMemset(failed_lines, 0, LANES * sizeof(int)));
        run_cases<<<2, 64>>>(given, which, failed_lines);
        require(cudaGetLastError());
        require(cudaDeviceSynchronize());
        for (int lane = 0; lane < LANES; lane++)
            if (failed_lines[lane] != 0 && failures++ < 20)
                std::printf("case %d: lane %d fails at in_kernel_cases.h:%d\n", which, lane,
                            failed_lines[lane]);
    }
    std::printf("%d failures\n", failures);
    return failures != 0;
}
