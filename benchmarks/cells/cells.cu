// What a simulation code pays: the host's time for a call, the steps of a warm restart, a call from
// the host against one inside a kernel, and a size known at run time against a fixed one.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <polysoda/cells.h>
#include <vector>

#include "chain.h"
#include "hires_device.h"
#include "hires_model.h"
#include "robertson_device.h"
#include "robertson_model.h"

constexpr size_t MANY = 1 << 20;
constexpr int REPEATS = 5, BLOCK = 64;

static psoda_error error;

static void require(bool holds, const char *why)
{
    if (!holds) {
        std::fprintf(stderr, "%s\n", why);
        std::exit(EXIT_FAILURE);
    }
}

static void require(psoda_status status)
{
    require(status == PSODA_OK, error.message);
}

static void require(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

static double seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

static double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// Cells that are all alike, stored component by component, and a stepper for them.
struct simulation {
    psoda_cells cells = {};
    psoda_stepper *stepper = nullptr;
    cudaStream_t stream = nullptr;
    std::vector<double> start;

    simulation(const psoda_model *model, psoda_method method, size_t count,
               const std::vector<double> &y0, const std::vector<double> &params)
    {
        psoda_stepper_options setup = {};
        psoda_options options = {};
        setup.max_cells = cells.n_cells = count;
        setup.memory = PSODA_MEMORY_DEVICE;
        options.method = method;
        require(psoda_stepper_create(model, &setup, &options, &stepper, &error));
        for (double value : y0)
            start.insert(start.end(), count, value);
        double *shared = nullptr;
        require(cudaStreamCreate(&stream));
        require(cudaMalloc(&cells.y, start.size() * sizeof(double)));
        require(cudaMalloc(&cells.outcomes, count * sizeof(psoda_outcome)));
        require(cudaMalloc(&cells.hints, count * sizeof(psoda_hint)));
        require(cudaMalloc(&shared, params.size() * sizeof(double)));
        require(
            cudaMemcpy(shared, params.data(), params.size() * sizeof(double), cudaMemcpyDefault));
        cells.params = shared;
        cells.y_strides = {1, (ptrdiff_t)count};
        cells.param_strides = {0, 1};
        reset();
    }

    simulation(const simulation &) = delete;

    ~simulation()
    {
        psoda_stepper_free(stepper);
        for (const void *array :
             std::vector<const void *>{cells.y, cells.outcomes, cells.hints, cells.params})
            cudaFree(const_cast<void *>(array));
        cudaStreamDestroy(stream);
    }

    void reset()
    {
        require(
            cudaMemcpy(cells.y, start.data(), start.size() * sizeof(double), cudaMemcpyDefault));
        require(cudaMemset(cells.hints, 0, cells.n_cells * sizeof(psoda_hint)));
        require(cudaDeviceSynchronize());
    }

    void advance(double span)
    {
        require(psoda_advance(stepper, &cells, 0, span, stream, &error));
    }

    unsigned attempts_of_last_cell()
    {
        psoda_outcome outcome;
        require(cudaMemcpy(&outcome, cells.outcomes + cells.n_cells - 1, sizeof outcome,
                           cudaMemcpyDefault));
        require(outcome.ending == PSODA_SUCCESS, "a cell failed");
        return outcome.steps + outcome.rejections;
    }

    // The median wall time of work, in nanoseconds for each cell.
    template <class Work> double time(bool from_start, Work work)
    {
        std::vector<double> times;
        for (int k = 0; k < REPEATS; k++) {
            if (from_start)
                reset();
            require(cudaDeviceSynchronize());
            const double began = seconds();
            work();
            require(cudaGetLastError());
            require(cudaDeviceSynchronize());
            times.push_back(1e9 * (seconds() - began) / (double)cells.n_cells);
        }
        return median(times);
    }
};

static const std::vector<double> robertson_y0 = {1, 0, 0}, robertson_rates = {0.04, 3e7, 1e4};
static const std::vector<double> hires_y0 = {1, 0, 0, 0, 0, 0, 0, 0.0057},
                                 hires_rates = {280, 0.0007};
static const char *const method_names[] = {"auto", "lsoda", "onestep"};

// Calls go out in bursts that the driver's queue can hold, so the host never waits for the GPU.
static void measure_launch_and_restart(psoda_method method)
{
    enum { BURSTS = 50, CALLS = 20 };
    simulation s(robertson_model(), method, 4096, robertson_y0, robertson_rates);
    s.advance(1e4);
    std::vector<double> times;
    unsigned warm = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        require(cudaDeviceSynchronize());
        const double began = seconds();
        for (int call = 0; call < CALLS; call++)
            s.advance(1);
        times.push_back(1e6 * (seconds() - began) / CALLS);
        warm = std::max(warm, s.attempts_of_last_cell());
    }
    require(cudaMemset(s.cells.hints, 0, s.cells.n_cells * sizeof(psoda_hint)));
    s.advance(1);
    std::printf("| %s | %.1f | %u | %u |\n", method_names[method], median(times), warm,
                s.attempts_of_last_cell());
}

#define ADVANCE_CELL(model)                                                      \
    const size_t cell = blockIdx.x * (size_t)BLOCK + threadIdx.x;                \
    model##_start(&solver, 0, span, cells.y + cell, cells.n_cells, cells.params, \
                  &cells.hints[cell]);                                           \
    cells.outcomes[cell] =                                                       \
        model##_finish(&solver, cells.y + cell, cells.n_cells, &cells.hints[cell])

#define ARGUMENTS const __grid_constant__ psoda_settings settings, psoda_cells cells, double span

// With a plain context, and with one in shared memory. At least this many blocks must fit on a
// multiprocessor.
#define DEFINE_KERNELS(model, blocks)                                                 \
    static __global__ void __launch_bounds__(BLOCK, blocks) model##_plain(ARGUMENTS)  \
    {                                                                                 \
        PSODA_CONTEXT(model, solver, &settings);                                      \
        ADVANCE_CELL(model);                                                          \
    }                                                                                 \
    static __global__ void __launch_bounds__(BLOCK, blocks) model##_shared(ARGUMENTS) \
    {                                                                                 \
        __shared__ model##_busy_memory busy[BLOCK];                                   \
        PSODA_SHARED_CONTEXT(model, solver, &settings, busy[threadIdx.x]);            \
        ADVANCE_CELL(model);                                                          \
    }
DEFINE_KERNELS(robertson_lsoda, 8)
DEFINE_KERNELS(robertson_onestep_tight, 1)
DEFINE_KERNELS(hires_lsoda, 1)
DEFINE_KERNELS(hires_onestep_tight, 1)

typedef void cell_kernel(psoda_settings, psoda_cells, double);

// A long run from the start, and then short warm calls from where that ended.
static void compare_forms(const char *name, simulation &&s, cell_kernel *plain, cell_kernel *shared,
                          double span)
{
    psoda_settings settings;
    require(psoda_make_settings((int)(s.start.size() / MANY), nullptr, &settings, &error));
    for (const bool cold : {true, false}) {
        const double length = cold ? span : span / 1e4;
        const double host = s.time(cold, [&] { s.advance(length); });
        const unsigned host_attempts = s.attempts_of_last_cell();
        const auto time_inside = [&](cell_kernel *kernel) {
            return s.time(cold, [&] {
                kernel<<<MANY / BLOCK, BLOCK, 0, s.stream>>>(settings, s.cells, length);
            });
        };
        const double with_plain = time_inside(plain), with_shared = time_inside(shared);
        std::printf("| %s | %s | %s | %u, %u | %.3g | %.2f | %.2f |\n", name,
                    method_names[psoda_stepper_describe(s.stepper)->method], cold ? "cold" : "warm",
                    host_attempts, s.attempts_of_last_cell(), host, with_plain / host,
                    with_shared / host);
    }
}

static double time_chain(int n, bool any_size, unsigned *attempts)
{
    char fixed[sizeof FIXED_CHAIN + 16];
    std::snprintf(fixed, sizeof fixed, FIXED_CHAIN, n);
    psoda_model_options options = {};
    options.n_states = n;
    options.n_params = 2;
    options.opaque = options.autonomous = true;
    options.any_size = any_size;
    psoda_model *model = nullptr;
    require(psoda_model_from_source(any_size ? ANY_SIZE_CHAIN : fixed, &options, &model, &error));
    double time = 0;
    {
        simulation s(model, PSODA_METHOD_LSODA, MANY / n, std::vector<double>(n, 0.0), {1e4, 100});
        time = s.time(true, [&] { s.advance(1); });
        *attempts = s.attempts_of_last_cell();
    }
    psoda_model_free(model);
    return time;
}

int main()
{
    std::puts("| Method | Host time of a call, us | Attempts, warm | Attempts, cold "
              "|\n|---|---|---|---|");
    for (psoda_method method : {PSODA_METHOD_AUTO, PSODA_METHOD_LSODA})
        measure_launch_and_restart(method);

    std::puts("\n| Model | Method | Start | Attempts | From the host, ns | Plain context, ratio | "
              "Shared context, ratio "
              "|\n|---|---|---|---|---|---|---|");
    compare_forms("robertson",
                  {robertson_model(), PSODA_METHOD_AUTO, MANY, robertson_y0, robertson_rates},
                  robertson_onestep_tight_plain, robertson_onestep_tight_shared, 1e4);
    compare_forms("robertson",
                  {robertson_model(), PSODA_METHOD_LSODA, MANY, robertson_y0, robertson_rates},
                  robertson_lsoda_plain, robertson_lsoda_shared, 1e4);
    compare_forms("hires", {hires_model(), PSODA_METHOD_AUTO, MANY, hires_y0, hires_rates},
                  hires_onestep_tight_plain, hires_onestep_tight_shared, 100);
    compare_forms("hires", {hires_model(), PSODA_METHOD_LSODA, MANY, hires_y0, hires_rates},
                  hires_lsoda_plain, hires_lsoda_shared, 100);

    std::puts(
        "\n| States | Attempts | Fixed size, ns | Any size, ns | Ratio |\n|---|---|---|---|---|");
    for (int n : {4, 8, 16, 32}) {
        unsigned attempts[2];
        const double fixed = time_chain(n, false, &attempts[0]);
        const double any = time_chain(n, true, &attempts[1]);
        std::printf("| %d | %u, %u | %.3g | %.3g | %.2f |\n", n, attempts[0], attempts[1], fixed,
                    any, any / fixed);
        std::fflush(stdout);
    }
}
