// Graphs and models. An expression crosses into Python as its id.
#include "core.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>
#include <polysoda/graph.h>

namespace
{

struct ModelOptions : psoda_model_options {
    std::vector<psoda_entry> entries;
};

void set_band(ModelOptions &options, nb::handle value)
{
    options.banded = true;
    std::tie(options.lower, options.upper) = nb::cast<std::pair<int, int>>(value);
}

void set_pattern(ModelOptions &options, nb::handle value)
{
    options.entries.reserve(1); // an empty pattern is still a pattern
    for (const auto &[row, column] : nb::cast<std::vector<std::pair<int, int>>>(value))
        options.entries.push_back({row, column});
    options.pattern = options.entries.data();
    options.n_pattern = options.entries.size();
}

void set_user_data(ModelOptions &options, nb::handle value)
{
    options.user_data = reinterpret_cast<void *>(nb::cast<uintptr_t>(value));
}

#define OPTION(name)                                                               \
    {                                                                              \
#name, [](ModelOptions & to, nb::handle value) { assign(to.name, value); } \
    }

const Field<ModelOptions> model_fields[] = {
    OPTION(n_roots),    OPTION(n_observables),
    OPTION(n_states),   OPTION(n_params),
    OPTION(file_name),  OPTION(storage),
    OPTION(opaque),     OPTION(autonomous),
    OPTION(any_size),   {"user_data", set_user_data},
    {"band", set_band}, {"pattern", set_pattern},
};

template <typename From, typename Make> Model *make_model(Make make, From from, nb::dict values)
{
    ModelOptions options{};
    fill(options, model_fields, values);
    psoda_model *handle = nullptr;
    psoda_error error;
    check(make(from, &options, &handle, &error), error);
    return new Model{decltype(Model::handle)(handle), {}};
}

Model *model_from_functions(uintptr_t rhs, uintptr_t jacobian, nb::dict options)
{
    const auto make = [&](auto... arguments) {
        return psoda_model_from_functions(reinterpret_cast<psoda_rhs_function *>(rhs),
                                          arguments...);
    };
    return make_model(make, reinterpret_cast<psoda_jacobian_function *>(jacobian), options);
}

nb::dict describe(const Model &model)
{
    const psoda_model_info &info = *psoda_model_describe(model.handle.get());
    nb::dict facts;
#define FACT(name) facts[#name] = info.name
    FACT(n_states);
    FACT(n_params);
    FACT(n_roots);
    FACT(n_observables);
    FACT(any_size);
    FACT(has_on_root);
    FACT(has_edges);
    FACT(autonomous);
    FACT(holds_values);
    FACT(jacobian);
    FACT(matrix);
    FACT(nonzeros);
    FACT(rhs_cost);
    FACT(jacobian_cost);
    FACT(factor_cost);
    FACT(solve_cost);
    facts["opaque_reason"] = info.opaque_reason ? nb::cast(info.opaque_reason) : nb::none();
    return facts;
}

nb::str write_source(const Model &model)
{
    char *text = nullptr;
    psoda_error error;
    check(psoda_model_write_source(model.handle.get(), &text, &error), error);
    const std::unique_ptr<char, Free<psoda_source_free>> source(text);
    return nb::str(source.get());
}

void release(Model &model)
{
    model.idle.clear();
}

struct Graph {
    std::unique_ptr<psoda_graph, Free<psoda_graph_free>> handle;

    Graph(int n_states, int n_params)
    {
        psoda_graph *made = nullptr;
        psoda_error error;
        check(psoda_graph_create(n_states, n_params, &made, &error), error);
        handle.reset(made);
    }

    void raise_if_failed() const
    {
        psoda_error error;
        check(psoda_graph_status(handle.get(), &error), error);
    }
};

// The Python type of a C argument.
template <typename T> using Plain = std::conditional_t<std::is_same_v<T, psoda_expr>, int, T>;

// Makes a method of any psoda_graph_ function that returns an expression or nothing.
template <typename Result, typename... Arguments>
auto method(Result (*function)(psoda_graph *, Arguments...))
{
    return [function](Graph &graph, Plain<Arguments>... arguments) {
        int id = 0;
        if constexpr (std::is_void_v<Result>)
            function(graph.handle.get(), Arguments{arguments}...);
        else
            id = function(graph.handle.get(), Arguments{arguments}...).id;
        if (id == 0)
            graph.raise_if_failed();
        return id;
    };
}

// By the library's own name for it, or else by its name in math.h.
psoda_op operation(const char *name, int operands)
{
    static const std::tuple<std::string_view, psoda_op, int> operators[] = {
        {"negate", PSODA_OP_NEGATE, 1},
        {"not", PSODA_OP_NOT, 1},
        {"to_float", PSODA_OP_TO_FLOAT, 1},
        {"hold", PSODA_OP_HOLD, 1},
        {"+", PSODA_OP_ADD, 2},
        {"-", PSODA_OP_SUBTRACT, 2},
        {"*", PSODA_OP_MULTIPLY, 2},
        {"/", PSODA_OP_DIVIDE, 2},
        {"<", PSODA_OP_LESS, 2},
        {"<=", PSODA_OP_LESS_EQUAL, 2},
        {">", PSODA_OP_GREATER, 2},
        {">=", PSODA_OP_GREATER_EQUAL, 2},
        {"==", PSODA_OP_EQUAL, 2},
        {"!=", PSODA_OP_NOT_EQUAL, 2},
        {"and", PSODA_OP_AND, 2},
        {"or", PSODA_OP_OR, 2},
    };
    for (const auto &[symbol, op, count] : operators)
        if (symbol == name && count == operands)
            return op;
    psoda_op op;
    if (psoda_op_named(name, &op) != operands)
        throw nb::value_error(
            nb::str("there is no operation {!r} of {} operands").format(name, operands).c_str());
    return op;
}

psoda_expr unary(psoda_graph *graph, const char *name, psoda_expr x)
{
    return psoda_graph_unary(graph, operation(name, 1), x);
}

psoda_expr binary(psoda_graph *graph, const char *name, psoda_expr left, psoda_expr right)
{
    return psoda_graph_binary(graph, operation(name, 2), left, right);
}

std::optional<double> constant_value(const Graph &graph, int id)
{
    double value;
    if (psoda_graph_is_constant(graph.handle.get(), {id}, &value))
        return value;
    return std::nullopt;
}

} // namespace

void bind_model(nb::module_ &module)
{
    nb::enum_<psoda_storage>(module, "Storage")
        .value("auto", PSODA_STORAGE_AUTO)
        .value("local", PSODA_STORAGE_LOCAL)
        .value("strided", PSODA_STORAGE_STRIDED);
    nb::enum_<psoda_matrix_kind>(module, "Matrix")
        .value("dense", PSODA_MATRIX_DENSE)
        .value("band", PSODA_MATRIX_BAND)
        .value("sparse", PSODA_MATRIX_SPARSE);
    nb::enum_<psoda_jacobian_kind>(module, "Jacobian")
        .value("differences", PSODA_JACOBIAN_DIFFERENCES)
        .value("supplied", PSODA_JACOBIAN_SUPPLIED)
        .value("exact", PSODA_JACOBIAN_EXACT);

    nb::class_<Graph>(module, "Graph")
        .def(nb::init<int, int>())
        .def("time", method(psoda_graph_time))
        .def("state", method(psoda_graph_state))
        .def("param", method(psoda_graph_param))
        .def("constant", method(psoda_graph_constant))
        .def("unary", method(unary))
        .def("binary", method(binary))
        .def("select", method(psoda_graph_select))
        .def("set_derivative", method(psoda_graph_set_derivative))
        .def("set_root", method(psoda_graph_set_root))
        .def("set_observable", method(psoda_graph_set_observable))
        .def("fired", method(psoda_graph_fired))
        .def("set_new_state", method(psoda_graph_set_new_state))
        .def("set_new_param", method(psoda_graph_set_new_param))
        .def("constant_value", constant_value);

    nb::class_<Model>(module, "Model")
        .def("describe", describe)
        .def("write_source", write_source)
        .def("release", release);
    module.def("model_from_source", [](const char *source, nb::dict options) {
        return make_model(psoda_model_from_source, source, options);
    });
    module.def("model_from_functions", model_from_functions);
    module.def("model_from_graph", [](const Graph &graph, nb::dict options) {
        return make_model(psoda_model_from_graph, graph.handle.get(), options);
    });
}
