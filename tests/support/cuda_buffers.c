#include "tests/support/cuda_buffers.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum {
    STREAM_NON_BLOCKING = 1,
    ATTACH_GLOBAL = 1,
    CAPTURE_GLOBAL = 0,
    PAUSE_MICROSECONDS = 200000
};

/* A CUdeviceptr has the size of a pointer, and is passed as one is. */
static struct {
    int (*init)(unsigned flags);
    int (*get_device)(int *device, int index);
    int (*retain_context)(void **context, int device);
    int (*get_context)(void **context);
    int (*set_context)(void *context);
    int (*synchronize)(void);
    int (*allocate)(void **memory, size_t size);
    int (*release)(void *memory);
    int (*copy)(void *to, const void *from, size_t size);
    int (*copy_on_stream)(void *to, const void *from, size_t size, void *stream);
    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*call_on_stream)(void *stream, void (*function)(void *), void *data);
    int (*allocate_managed)(void **memory, size_t size, unsigned flags);
    int (*begin_capture)(void *stream, int mode);
    int (*end_capture)(void *stream, void **graph);
    int (*instantiate)(void **executable, void *graph, unsigned long long flags);
    int (*launch_graph)(void *executable, void *stream);
    int (*destroy_graph)(void *graph);
    int (*destroy_executable)(void *executable);
    void *context;
} driver;

static void bind_symbol(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    ck_assert_msg(symbol, "libcuda lacks %s", name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

static void load_driver(void)
{
    if (driver.context)
        return;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    bind_symbol(library, "cuInit", (void *)&driver.init);
    bind_symbol(library, "cuDeviceGet", (void *)&driver.get_device);
    bind_symbol(library, "cuDevicePrimaryCtxRetain", (void *)&driver.retain_context);
    bind_symbol(library, "cuCtxGetCurrent", (void *)&driver.get_context);
    bind_symbol(library, "cuCtxSetCurrent", (void *)&driver.set_context);
    bind_symbol(library, "cuCtxSynchronize", (void *)&driver.synchronize);
    bind_symbol(library, "cuMemAlloc_v2", (void *)&driver.allocate);
    bind_symbol(library, "cuMemFree_v2", (void *)&driver.release);
    bind_symbol(library, "cuMemcpy", (void *)&driver.copy);
    bind_symbol(library, "cuMemcpyAsync", (void *)&driver.copy_on_stream);
    bind_symbol(library, "cuStreamCreate", (void *)&driver.create_stream);
    bind_symbol(library, "cuStreamDestroy_v2", (void *)&driver.destroy_stream);
    bind_symbol(library, "cuLaunchHostFunc", (void *)&driver.call_on_stream);
    bind_symbol(library, "cuMemAllocManaged", (void *)&driver.allocate_managed);
    bind_symbol(library, "cuStreamBeginCapture_v2", (void *)&driver.begin_capture);
    bind_symbol(library, "cuStreamEndCapture", (void *)&driver.end_capture);
    bind_symbol(library, "cuGraphInstantiateWithFlags", (void *)&driver.instantiate);
    bind_symbol(library, "cuGraphLaunch", (void *)&driver.launch_graph);
    bind_symbol(library, "cuGraphDestroy", (void *)&driver.destroy_graph);
    bind_symbol(library, "cuGraphExecDestroy", (void *)&driver.destroy_executable);
    int device = 0;
    ck_assert_int_eq(driver.init(0), 0);
    ck_assert_int_eq(driver.get_device(&device, 0), 0);
    ck_assert_int_eq(driver.retain_context(&driver.context, device), 0);
}

void *cuda_current_context(void)
{
    load_driver();
    void *context = NULL;
    ck_assert_int_eq(driver.get_context(&context), 0);
    return context;
}

void cuda_set_context(void *context)
{
    load_driver();
    ck_assert_int_eq(driver.set_context(context), 0);
}

static void enter_context(void)
{
    load_driver();
    cuda_set_context(driver.context);
}

static void release_memory(void *memory)
{
    enter_context();
    ck_assert_int_eq(driver.release(memory), 0);
}

static void release_stream(void *stream)
{
    enter_context();
    ck_assert_int_eq(driver.destroy_stream(stream), 0);
}

void *cuda_upload(const void *host, size_t size)
{
    if (!host)
        return NULL;
    enter_context();
    void *memory = NULL;
    ck_assert_int_eq(driver.allocate(&memory, size), 0);
    test_defer(release_memory, memory);
    ck_assert_int_eq(driver.copy(memory, host, size), 0);
    ck_assert_int_eq(driver.synchronize(), 0); /* a copy from pageable memory may return early */
    return memory;
}

psoda_batch cuda_upload_batch(test_solver solver, psoda_batch batch)
{
    const psoda_model_info *info = psoda_model_describe(solver.model);
    const size_t column = batch.n_systems * sizeof(double);
    psoda_inputs *rows = &batch.per_system;
    rows->y0 = cuda_upload(rows->y0, column * (size_t)info->n_states);
    rows->params = cuda_upload(rows->params, column * (size_t)info->n_params);
    rows->t0 = cuda_upload(rows->t0, column);
    rows->times = cuda_upload(rows->times, column * batch.n_times);
    batch.y = cuda_upload(batch.y, column * batch.n_times * (size_t)info->n_states);
    batch.outcomes = cuda_upload(batch.outcomes, batch.n_systems * sizeof(psoda_outcome));
    batch.memory = PSODA_MEMORY_DEVICE;
    return batch;
}

void cuda_download_result(const psoda_batch *on_device, const test_result *result)
{
    enter_context();
    const size_t values = result->n_systems * result->n_times * result->n_states;
    const size_t outcome_bytes = result->n_systems * sizeof(psoda_outcome);
    ck_assert_int_eq(driver.copy(result->y, on_device->y, values * sizeof(double)), 0);
    ck_assert_int_eq(driver.copy(result->outcomes, on_device->outcomes, outcome_bytes), 0);
}

void *cuda_create_stream(void)
{
    enter_context();
    void *stream = NULL;
    ck_assert_int_eq(driver.create_stream(&stream, STREAM_NON_BLOCKING), 0);
    test_defer(release_stream, stream);
    return stream;
}

static void pause_stream(void *unused)
{
    (void)unused;
    usleep(PAUSE_MICROSECONDS);
}

void cuda_copy_late(void *to, const void *from, size_t size, void *stream)
{
    enter_context();
    ck_assert_int_eq(driver.call_on_stream(stream, pause_stream, NULL), 0);
    ck_assert_int_eq(driver.copy_on_stream(to, from, size, stream), 0);
}

void *cuda_allocate_managed(size_t size)
{
    enter_context();
    void *memory = NULL;
    ck_assert_int_eq(driver.allocate_managed(&memory, size, ATTACH_GLOBAL), 0);
    test_defer(release_memory, memory);
    return memset(memory, 0, size);
}

void cuda_begin_capture(void *stream)
{
    enter_context();
    ck_assert_int_eq(driver.begin_capture(stream, CAPTURE_GLOBAL), 0);
}

static void release_executable(void *executable)
{
    enter_context();
    ck_assert_int_eq(driver.destroy_executable(executable), 0);
}

void *cuda_end_capture(void *stream)
{
    void *graph = NULL;
    void *executable = NULL;
    ck_assert_int_eq(driver.end_capture(stream, &graph), 0);
    ck_assert_int_eq(driver.instantiate(&executable, graph, 0), 0);
    ck_assert_int_eq(driver.destroy_graph(graph), 0);
    test_defer(release_executable, executable);
    return executable;
}

void cuda_launch_graph(void *graph, void *stream)
{
    ck_assert_int_eq(driver.launch_graph(graph, stream), 0);
}
