#include "tests/cells/mock_driver.h"

#include <stdlib.h>
#include <string.h>

/* The driver's handles and addresses are all pointers here, and the functions that have nothing to
 * do take no arguments. */
mock_driver mock;

#define SUCCEEDS(name) \
    int name(void)     \
    {                  \
        return 0;      \
    }
#define GIVES(name, type, value)       \
    int name(__typeof__(type) *result) \
    {                                  \
        *result = value;               \
        return 0;                      \
    }

/* clang-format off */
SUCCEEDS(cuInit) SUCCEEDS(cuGetErrorString) SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamQuery)
GIVES(cuDeviceGetCount, int, 1) GIVES(cuDeviceGet, int, 0) GIVES(cuFuncGetAttribute, int, 0)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 8) GIVES(cuCtxGetLimit, size_t, 1024)
GIVES(cuMemGetInfo_v2, size_t, (size_t)1 << 30) GIVES(cuDevicePrimaryCtxRetain, void *, &mock)
GIVES(cuModuleLoadData, void *, &mock) GIVES(cuModuleGetFunction, void *, &mock)
GIVES(cuStreamCreate, void *, &mock)
    /* clang-format on */

    int cuDeviceGetAttribute(int *value, int attribute)
{
    enum { WATCHDOG = 17, MAJOR = 75, MINOR = 76 };
    *value = attribute == WATCHDOG ? mock.has_watchdog
             : attribute == MAJOR  ? 9
             : attribute == MINOR  ? 0
                                   : 4;
    return 0;
}

int cuModuleGetGlobal_v2(const psoda_needs **address)
{
    static psoda_needs needs[PSODA_NEEDS_SAMPLES];
    for (int k = 0; k < PSODA_NEEDS_SAMPLES; k++)
        needs[k] = (psoda_needs){.scratch = MOCK_SCRATCH,
                                 .record = 1,
                                 .snapshot = MOCK_SNAPSHOT,
                                 .max_warps = 32,
                                 .block_warps = 1};
    *address = needs;
    return 0;
}

int cuCtxPushCurrent_v2(void)
{
    mock.context_depth++;
    return 0;
}

int cuCtxPopCurrent_v2(void)
{
    mock.context_depth--;
    return 0;
}

int cuMemAlloc_v2(void **memory, size_t size)
{
    mock.allocations++;
    *memory = malloc(size);
    return *memory == NULL;
}

int cuMemAllocHost_v2(void **memory, size_t size)
{
    return cuMemAlloc_v2(memory, size);
}

int cuMemFree_v2(void *memory)
{
    free(memory);
    return 0;
}

int cuMemFreeHost(void *memory)
{
    return cuMemFree_v2(memory);
}

int cuMemcpyAsync(void *to, const void *from, size_t size, const void *stream)
{
    mock.on_other_streams += stream != mock.stream;
    memcpy(to, from, size);
    return 0;
}

int cuMemsetD32Async(unsigned *words, unsigned value, size_t count, const void *stream)
{
    mock.on_other_streams += stream != mock.stream;
    for (size_t k = 0; k < count; k++)
        words[k] = value;
    return 0;
}

/* Every address is managed memory. */
int cuPointerGetAttributes(unsigned count, const int *which, unsigned **answers)
{
    (void)count;
    (void)which;
    *answers[0] = 2;
    *answers[1] = 1;
    return 0;
}

int cuStreamIsCapturing(const void *stream, int *status)
{
    *status = mock.capturing && stream == mock.stream;
    return 0;
}

int cuStreamSynchronize(void)
{
    mock.waits++;
    return 0;
}

int cuLaunchKernel(const void *function, unsigned warps, unsigned grid_y, unsigned grid_z,
                   unsigned lanes, unsigned block_y, unsigned block_z, unsigned shared,
                   const void *stream, psoda_job **arguments)
{
    (void)function, (void)grid_y, (void)grid_z, (void)block_y, (void)block_z, (void)shared;
    mock.job = *arguments[0];
    mock.launches++;
    mock.resumes += mock.job.slices.resume;
    mock.on_other_streams += stream != mock.stream;
    const size_t each = MOCK_SCRATCH + (psoda_is_sliced(&mock.job) ? 1 + MOCK_SNAPSHOT : 0);
    const char *end = (const char *)(mock.job.scratch + each * warps * lanes);
    mock.scratch_end = end > mock.scratch_end ? end : mock.scratch_end;
    mock.job.tally->suspended_warps += mock.launches_to_suspend-- > 0;
    if (mock.job.hand_on.count)
        *mock.job.hand_on.count += mock.launches_to_hand_on-- > 0;
    return warps == 0;
}
