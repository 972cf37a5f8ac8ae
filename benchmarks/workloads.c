#include "benchmarks/workloads.h"

#include <math.h>
#include <string.h>

/* The SplitMix64 finaliser of 64 system + draw. */
double bench_uniform(uint64_t system, uint64_t draw)
{
    uint64_t z = (64 * system + draw + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

double bench_factor(uint64_t system, uint64_t draw, double spread)
{
    return pow(spread, 2 * bench_uniform(system, draw) - 1);
}

static void scatter(uint64_t system, const double *centre, int count, double spread, double *params)
{
    for (int j = 0; j < count; j++)
        params[j] = centre[j] * bench_factor(system, (uint64_t)j, spread);
}

static void set_up_lorenz(uint64_t system, double *y0, double *params)
{
    static const double start[3] = {1, 0, 0};
    memcpy(y0, start, sizeof start);
    params[0] = 21 * bench_uniform(system, 0);
}

/* mu runs from 1 to 1000, so neighbours differ in stiffness and in work. */
static void set_up_vanderpol(uint64_t system, double *y0, double *params)
{
    static const double start[2] = {2, 0};
    memcpy(y0, start, sizeof start);
    params[0] = pow(10, 3 * bench_uniform(system, 0));
}

static void set_up_robertson(uint64_t system, double *y0, double *params)
{
    static const double start[3] = {1, 0, 0};
    static const double rates[3] = {0.04, 3e7, 1e4};
    memcpy(y0, start, sizeof start);
    scatter(system, rates, 3, 3, params);
}

static void set_up_hires(uint64_t system, double *y0, double *params)
{
    static const double start[8] = {[0] = 1, [7] = 0.0057};
    static const double rates[2] = {280, 0.0007};
    memcpy(y0, start, sizeof start);
    scatter(system, rates, 2, 2, params);
}

static void set_up_pollu(uint64_t system, double *y0, double *params)
{
    static const double start[20] = {
        [1] = 0.2, [3] = 0.04, [6] = 0.1, [7] = 0.3, [8] = 0.01, [16] = 0.007};
    static const double rates[25] = {0.35,  26.6,   12300,  8.6e-4, 8.2e-4,  15000, 1.3e-4,
                                     24000, 16500,  9000,   0.022,  12000,   1.88,  16300,
                                     4.8e6, 3.5e-4, 0.0175, 1e8,    4.44e11, 1240,  2.1,
                                     5.78,  0.0474, 1780,   3.12};
    memcpy(y0, start, sizeof start);
    scatter(system, rates, 25, 2, params);
}

static void set_up_pleiades(uint64_t system, double *y0, double *params)
{
    static const double start[4][7] = {{3, 3, -1, -3, 2, -2, 2},
                                       {3, -3, 2, 0, 0, -4, 4},
                                       {0, 0, 0, 0, 0, 1.75, -1.5},
                                       {0, 0, 0, -1.25, 1, 0, 0}};
    static const double masses[7] = {1, 2, 3, 4, 5, 6, 7};
    memcpy(y0, start, sizeof start);
    scatter(system, masses, 7, 1.001, params);
}

static void set_up_brusselator(uint64_t system, double *y0, double *params)
{
    for (size_t cell = 0; cell < 32; cell++) {
        y0[2 * cell] = 1 + sin(2 * M_PI * (double)(cell + 1) / 33);
        y0[2 * cell + 1] = 3;
    }
    params[0] = 3 * bench_factor(system, 0, 1.2);
    params[1] = 0.2 * 33 * 33 * bench_factor(system, 1, 3);
}

static void set_up_duffing(uint64_t system, double *y0, double *params)
{
    static const double drive[2] = {0.5, 1.2};
    y0[0] = 1;
    y0[1] = 0;
    scatter(system, drive, 2, 2, params);
}

static void set_up_hodgkin(uint64_t system, double *y0, double *params)
{
    static const double rest[4] = {-65, 0.053, 0.596, 0.318};
    memcpy(y0, rest, sizeof rest);
    params[0] = 20 * bench_uniform(system, 0);
    params[1] = 120 * bench_factor(system, 1, 1.2);
}

static void set_up_kuramoto(uint64_t system, double *y0, double *params)
{
    static const double centre[2] = {0.5, 2};
    for (uint64_t i = 0; i < 16; i++)
        y0[i] = 2 * M_PI * bench_uniform(system, 2 + i);
    scatter(system, centre, 2, 2, params);
}

static void set_up_cascade(uint64_t system, double *y0, double *params)
{
    static const double centre[2] = {0.2, 1000};
    for (int i = 0; i < 40; i++)
        y0[i] = i % 4 == 0;
    scatter(system, centre, 2, 3, params);
}

static void set_up_clusters(uint64_t system, double *y0, double *params)
{
    static const double rates[2] = {100, 1};
    for (int i = 0; i < 130; i++)
        y0[i] = i == 0;
    scatter(system, rates, 2, 2, params);
}

static void set_up_front(uint64_t system, double *y0, double *params)
{
    static const double centre[2] = {20, 0.15};
    for (int i = 0; i < 350; i++)
        y0[i] = i < 120 + 10 * (i % 10);
    scatter(system, centre, 2, 2, params);
}

const bench_workload bench_workloads[BENCH_N_MODELS] = {
    {"lorenz", 3, 1, 0, false, 1.0, 1e-8, 1e-8, 1 << 20, set_up_lorenz},
    {"vanderpol", 2, 1, 0, false, 100.0, 1e-6, 1e-8, 1 << 20, set_up_vanderpol},
    {"robertson", 3, 3, 0, false, 1e5, 1e-6, 1e-10, 1 << 20, set_up_robertson},
    {"hires", 8, 2, 0, false, 321.8122, 1e-6, 1e-10, 1 << 18, set_up_hires},
    {"pollu", 20, 25, 0, false, 60.0, 1e-6, 1e-10, 1 << 18, set_up_pollu},
    {"pleiades", 28, 7, 0, false, 3.0, 1e-8, 1e-8, 1 << 16, set_up_pleiades},
    {"brusselator", 64, 2, 2, false, 10.0, 1e-6, 1e-8, 1 << 16, set_up_brusselator},
    {"duffing", 2, 2, 0, true, 50.0, 1e-6, 1e-8, 1 << 20, set_up_duffing},
    {"hodgkin", 4, 2, 0, false, 50.0, 1e-6, 1e-8, 1 << 18, set_up_hodgkin},
    {"kuramoto", 16, 2, 0, false, 30.0, 1e-6, 1e-8, 1 << 17, set_up_kuramoto},
    {"cascade", 40, 2, 0, false, 50.0, 1e-6, 1e-9, 1 << 16, set_up_cascade},
    {"clusters", 130, 2, 0, false, 1000.0, 1e-6, 1e-10, 1 << 15, set_up_clusters},
    {"front", 350, 2, 10, false, 10.0, 1e-6, 1e-8, 1 << 14, set_up_front},
};

const bench_workload *bench_workload_named(const char *name)
{
    for (int i = 0; i < BENCH_N_MODELS; i++)
        if (strcmp(bench_workloads[i].name, name) == 0)
            return &bench_workloads[i];
    return NULL;
}
