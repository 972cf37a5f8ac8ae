// What the parts of the extension module share. The Python package is its only caller, and has
// checked every array's type and shape.
#pragma once

#include <memory>
#include <string_view>
#include <tuple>
#include <vector>

#include <nanobind/nanobind.h>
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

// Process, device, GPU index, threads and memory limit. A forked child makes its own solvers.
using Placement = std::tuple<pid_t, psoda_device, int, int, size_t>;

struct Model {
    std::unique_ptr<psoda_model, Free<psoda_model_free>> handle;
    // A call takes a solver out while it runs, so threads never share one. The GIL guards this.
    std::vector<std::pair<Placement, Solver>> idle;
};

// Raises the Python exception that suits a failed call.
void check(psoda_status status, const psoda_error &error);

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

void bind_model(nb::module_ &module);
void bind_solve(nb::module_ &module);
