// What the parts of the extension module share. The Python package is its only caller, and has
// checked every array's type and shape.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <polysoda/polysoda.h>
#include <sys/types.h>

namespace nb = nanobind;

template <auto free_function> struct Free {
    template <typename T> void operator()(T *handle) const
    {
        free_function(handle);
    }
};

using Solver = std::unique_ptr<psoda_solver, Free<psoda_solver_free>>;

// The process, and psoda_solver_options. A forked child makes its own solvers.
using Placement = std::tuple<pid_t, psoda_device, int, int, size_t, long>;

struct Model {
    std::unique_ptr<psoda_model, Free<psoda_model_free>> handle;
    // A call takes a solver out while it runs, so threads never share one. The GIL guards this.
    std::vector<std::pair<Placement, Solver>> idle;
};

// Raises the Python exception that suits a failed call.
void check(psoda_status status, const psoda_error &error);

template <typename Function, typename... Arguments>
psoda_status without_gil(Function function, Arguments... arguments)
{
    const nb::gil_scoped_release released;
    return function(arguments...);
}

// One line of a table that copies a dict's values into a C struct.
template <typename Target> struct Field {
    std::string_view name;
    void (*set)(Target &target, nb::handle value);
};

template <typename T> void assign(T &member, nb::handle value)
{
    member = nb::cast<T>(value);
}

// None leaves a field at its default.
template <typename Target, size_t count>
void fill(Target &target, const Field<Target> (&fields)[count], const nb::dict &values)
{
    for (const auto [key, value] : values) {
        if (value.is_none())
            continue;
        const auto name = nb::cast<std::string_view>(key);
        const Field<Target> *field = fields;
        while (field < fields + count && field->name != name)
            field++;
        if (field == fields + count)
            throw nb::value_error(nb::str("there is no option {!r}").format(key).c_str());
        try {
            field->set(target, value);
        } catch (const nb::cast_error &) {
            const nb::str text("{} cannot be {!r}: the type is wrong, or the value out of range");
            throw nb::value_error(text.format(key, value).c_str());
        }
    }
}

// The arguments of psoda_solve, or of psoda_stepper_create.
struct Call {
    psoda_solver_options solver{};
    psoda_batch batch{};
    psoda_options options{};
    std::vector<nb::ndarray<nb::ro, nb::c_contig>> arrays; // kept alive while the solver runs
    nb::handle progress;
    std::optional<nb::python_error> raised; // by a signal handler, or by progress

    explicit Call(const nb::dict &values);

    // From a NumPy array or a DLPack capsule, never by a copy.
    template <typename T> void point(T *&pointer, nb::handle value)
    {
        arrays.push_back(nb::cast<decltype(arrays)::value_type>(value, false));
        pointer = static_cast<T *>(const_cast<void *>(arrays.back().data()));
    }
};

void bind_cells(nb::module_ &module);
void bind_model(nb::module_ &module);
void bind_solve(nb::module_ &module);
