// psoda_stepper and psoda_advance.
#include "core.hpp"

#include <mutex>

#include <polysoda/cells.h>

namespace
{

struct Cells : psoda_cells {
    psoda_strides reached_strides;
    std::vector<nb::ndarray<nb::ro>> arrays; // kept alive during the call

    template <typename T> void point(T *&pointer, nb::handle value)
    {
        const auto array = nb::cast<nb::ndarray<nb::ro>>(value, false);
        int64_t adjacent = 1;
        for (size_t axis = array.ndim(); axis-- > 0; adjacent *= array.shape(axis))
            if (array.shape(axis) > 1 && array.stride(axis) != adjacent)
                throw nb::value_error("active, sizes, times and scratch must be contiguous");
        pointer = keep<T>(array);
    }

    template <typename T> T *keep(const nb::ndarray<nb::ro> &array)
    {
        arrays.push_back(array);
        return static_cast<T *>(const_cast<void *>(array.data()));
    }

    // A row for each cell, or one for all, with any strides.
    template <typename T> void point(T *&pointer, psoda_strides &strides, nb::handle value)
    {
        const auto array = nb::cast<nb::ndarray<nb::ro>>(value, false);
        pointer = keep<T>(array);
        const size_t last = array.ndim() - 1;
        strides = {last > 0 ? array.stride(0) : 0, array.shape(last) > 1 ? array.stride(last) : 1};
        // In C, two zeros mean adjacent values.
        if (strides.cell == 0 && strides.value == 0 && array.size() > 0)
            throw nb::value_error("an array is a broadcast of one number; pass a copy of it");
    }
};

// clang-format off
#define VALUE(name) {#name, [](Cells &cells, nb::handle x) { assign(cells.name, x); }}
#define ARRAY(name) {#name, [](Cells &cells, nb::handle x) { cells.point(cells.name, x); }}
#define ROWS(name, strides) \
    {#name, [](Cells &cells, nb::handle x) { cells.point(cells.name, cells.strides, x); }}

const Field<Cells> cell_fields[] = {
    VALUE(n_cells),
    ROWS(y, y_strides),
    ROWS(params, param_strides),
    ROWS(reached, reached_strides),
    ARRAY(outcomes),
    ARRAY(active),
    ARRAY(hints),
    ARRAY(sizes),
    ARRAY(times),
    VALUE(time_stride),
    ARRAY(scratch),
    ARRAY(pause.records),
    VALUE(pause.attempts),
    VALUE(pause.at_time),
    VALUE(pause.resume),
    VALUE(pause.t),
};
// clang-format on

class Stepper
{
    Call call;
    std::unique_ptr<psoda_stepper, Free<psoda_stepper_free>> handle;
    std::mutex in_use;

    std::unique_lock<std::mutex> claim()
    {
        std::unique_lock lock(in_use, std::try_to_lock);
        if (!lock)
            throw std::runtime_error("another thread is using this Stepper; give each its own");
        return lock;
    }

  public:
    Stepper(const Model &model, const nb::dict &values, bool pauses, bool callers_scratch)
        : call(values)
    {
        psoda_stepper_options setup{};
        setup.max_cells = call.batch.n_systems;
        setup.memory =
            call.solver.device == PSODA_DEVICE_CUDA ? PSODA_MEMORY_DEVICE : PSODA_MEMORY_HOST;
        setup.cuda_index = call.solver.cuda_index;
        setup.threads = call.solver.threads;
        setup.launch_attempts = call.solver.launch_attempts;
        setup.callers_scratch = callers_scratch;
        setup.pauses = pauses;
        psoda_stepper *made = nullptr;
        psoda_error error;
        check(without_gil(psoda_stepper_create, model.handle.get(), &setup, &call.options, &made,
                          &error),
              error);
        handle.reset(made);
    }

    nb::tuple describe() const
    {
        const psoda_stepper_info &info = *psoda_stepper_describe(handle.get());
        return nb::make_tuple(info.device_name, info.method, info.scratch_bytes, info.record_length,
                              info.short_launches);
    }

    void advance(const nb::dict &values, double t0, double t1, uintptr_t stream)
    {
        Cells cells{};
        fill(cells, cell_fields, values);
        const psoda_strides &wanted = cells.y_strides, &given = cells.reached_strides;
        if (cells.reached &&
            (given.value != wanted.value || (cells.n_cells > 1 && given.cell != wanted.cell)))
            throw nb::value_error("reached must have the same strides as y");
        const auto lock = claim();
        psoda_error error;
        check(without_gil(psoda_advance, handle.get(), &cells, t0, t1,
                          reinterpret_cast<void *>(stream), &error),
              error);
    }

    nb::tuple wait(uintptr_t stream)
    {
        const auto lock = claim();
        psoda_cell_counts counts;
        psoda_error error;
        check(without_gil(psoda_stepper_wait, handle.get(), reinterpret_cast<void *>(stream),
                          &counts, &error),
              error);
        return nb::make_tuple(counts.failed, counts.paused);
    }
};

} // namespace

void bind_cells(nb::module_ &module)
{
    nb::class_<Stepper>(module, "Stepper")
        .def(nb::init<const Model &, const nb::dict &, bool, bool>(), nb::keep_alive<1, 2>())
        .def("describe", &Stepper::describe)
        .def("advance", &Stepper::advance)
        .def("wait", &Stepper::wait);
    module.attr("HINT_BYTES") = sizeof(psoda_hint);
    module.def("gpu_count", psoda_gpu_count);
}
