// Gas in many cells cools at a rate that is read from a table in device memory. The cells are
// Thrust vectors, and they are advanced twice: by a call from the host, and inside a Thrust
// algorithm.
#include <cstdio>
#include <polysoda/cells.h>
#include <polysoda/context.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>

constexpr int CELLS = 100000;

// The loss at temperatures 0, 1, ... 8. With this one, the answer is known: T(t) = T(0) exp(-t /
// 2).
__device__ double losses[9] = {0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4};

// One function, as code for our kernel and as text for the library's.
#define COOLING(WRAP)                                                                    \
    WRAP(int rhs(int, double, const double *y, const double *, double *f, void *table) { \
        const double *loss = (const double *)table;                                      \
        if (!(y[0] >= 0 && y[0] < 8))                                                    \
            return 1; /* off the table: a shorter step may stay on it */                 \
        const int row = (int)y[0];                                                       \
        f[0] = -(loss[row] + (y[0] - row) * (loss[row + 1] - loss[row]));                \
        return 0;                                                                        \
    })
#define AS_CODE(...) static __device__ __VA_ARGS__
#define AS_TEXT(...) #__VA_ARGS__
COOLING(AS_CODE)

#define PSODA_NAME cooling
#define PSODA_STATES 1
#define PSODA_PARAMS 0
#define PSODA_AUTONOMOUS 1
#define PSODA_RHS_FUNCTION rhs
#include <polysoda/device.h>

struct cool_one_cell {
    psoda_settings settings;
    double *temperatures;
    psoda_outcome *outcomes;

    __device__ void operator()(int cell) const
    {
        PSODA_CONTEXT(cooling, solver, &settings);
        cooling_start(&solver, 1, 2, &temperatures[cell], 1, nullptr, nullptr);
        outcomes[cell] = cooling_finish(&solver, &temperatures[cell], 1, nullptr);
    }
};

static psoda_error error;

static void require(psoda_status status)
{
    if (status != PSODA_OK) {
        std::fprintf(stderr, "%s\n", error.message);
        std::exit(EXIT_FAILURE);
    }
}

static unsigned cool_from_host(const psoda_cells &cells, void *table)
{
    psoda_model_options description = {};
    description.n_states = 1;
    description.any_size = description.autonomous = true;
    description.user_data = table;
    psoda_stepper_options setup = {};
    setup.max_cells = CELLS;
    setup.memory = PSODA_MEMORY_DEVICE;
    psoda_model *model = nullptr;
    psoda_stepper *stepper = nullptr;
    psoda_cell_counts counts;
    require(psoda_model_from_source(COOLING(AS_TEXT), &description, &model, &error));
    require(psoda_stepper_create(model, &setup, nullptr, &stepper, &error));
    require(psoda_advance(stepper, &cells, 0, 1, nullptr, &error));
    require(psoda_stepper_wait(stepper, nullptr, &counts, &error));
    psoda_stepper_free(stepper);
    psoda_model_free(model);
    return counts.failed;
}

int main()
{
    if (psoda_gpu_count() == 0) {
        std::puts("This example needs a GPU.");
        return 77;
    }
    thrust::device_vector<double> temperatures(CELLS);
    thrust::device_vector<psoda_outcome> outcomes(CELLS);
    thrust::sequence(temperatures.begin(), temperatures.end(), 7.0, -6.0 / CELLS);
    void *table = nullptr;
    cudaGetSymbolAddress(&table, losses);

    psoda_cells cells = {};
    cells.n_cells = CELLS;
    cells.y = thrust::raw_pointer_cast(temperatures.data());
    cells.outcomes = thrust::raw_pointer_cast(outcomes.data());
    const unsigned failed = cool_from_host(cells, table);
    std::printf("t = 1: %.4f, and %u failures\n", double(temperatures[0]), failed);

    cool_one_cell cool = {{}, cells.y, cells.outcomes};
    require(psoda_make_settings(1, nullptr, &cool.settings, &error));
    cool.settings.user = table;
    thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), CELLS, cool);
    std::printf("t = 2: %.4f\n", double(temperatures[0]));
}
