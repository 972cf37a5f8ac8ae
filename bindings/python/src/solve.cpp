// psoda_solve. A new C option or array is one more line of a table of fields.
#include "core.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include <nanobind/stl/tuple.h>
#include <unistd.h>

namespace
{

constexpr size_t usual_arrays = 8;

void set_stream(Call &call, nb::handle value)
{
    call.batch.memory = PSODA_MEMORY_DEVICE;
    call.batch.stream = reinterpret_cast<void *>(nb::cast<uintptr_t>(value));
}

// clang-format off
#define VALUE(part, name) {#name, [](Call &call, nb::handle x) { assign(call.part.name, x); }}
#define ARRAY(part, name) {#name, [](Call &call, nb::handle x) { call.point(call.part.name, x); }}
#define INPUTS(part) \
    {#part, [](Call &call, nb::handle x) { \
        static const Field<Call> fields[] = { \
            ARRAY(batch.part, y0), \
            ARRAY(batch.part, params), \
            ARRAY(batch.part, t0), \
            ARRAY(batch.part, times), \
            ARRAY(batch.part, schedule), \
        }; \
        fill(call, fields, nb::cast<nb::dict>(x)); \
    }}

const Field<Call> output_fields[] = {
    ARRAY(batch, y),
    ARRAY(batch, outcomes),
    ARRAY(batch, final_y),
    ARRAY(batch, summaries),
    ARRAY(batch, event_counts),
    ARRAY(batch, events),
    ARRAY(batch, event_y),
};

const Field<Call> call_fields[] = {
    INPUTS(shared),
    INPUTS(per_system),
    {"outputs", [](Call &call, nb::handle x) { fill(call, output_fields, nb::cast<nb::dict>(x)); }},
    VALUE(solver, device),
    VALUE(solver, cuda_index),
    VALUE(solver, threads),
    VALUE(solver, memory_limit),
    VALUE(solver, launch_attempts),
    VALUE(batch, n_systems),
    VALUE(batch, n_times),
    VALUE(batch, shared.n_changes),
    VALUE(batch, per_system.n_changes),
    ARRAY(batch, time_counts),
    ARRAY(batch, columns),
    VALUE(batch, n_columns),
    ARRAY(batch, summarised),
    VALUE(batch, n_summarised),
    VALUE(batch, max_events),
    {"stream", set_stream},
    VALUE(options, method),
    VALUE(options, rtol),
    VALUE(options, atol),
    ARRAY(options, rtols),
    ARRAY(options, atols),
    VALUE(options, first_step),
    VALUE(options, min_step),
    VALUE(options, max_step),
    VALUE(options, max_adams_order),
    VALUE(options, max_bdf_order),
    VALUE(options, max_steps),
    ARRAY(options, root_rules),
    ARRAY(options, nonnegative),
    VALUE(options, n_nonnegative),
    VALUE(options, steady_time),
    {"progress", [](Call &call, nb::handle x) { call.progress = x; }},
};
// clang-format on

bool report_progress(size_t finished, size_t total, void *data) noexcept
{
    Call &call = *static_cast<Call *>(data);
    const nb::gil_scoped_acquire held;
    try {
        if (PyErr_CheckSignals() != 0)
            throw nb::python_error();
        if (call.progress.is_valid())
            call.progress(finished, total);
        return true;
    } catch (nb::python_error &error) {
        call.raised.emplace(std::move(error));
        return false;
    }
}

Solver take_solver(Model &model, const Placement &placement, const psoda_solver_options &options)
{
    const auto found = std::find_if(model.idle.begin(), model.idle.end(),
                                    [&](const auto &idle) { return idle.first == placement; });
    if (found != model.idle.end()) {
        Solver solver = std::move(found->second);
        model.idle.erase(found);
        return solver;
    }
    psoda_solver *solver = nullptr;
    psoda_error error;
    check(without_gil(psoda_solver_create, model.handle.get(), &options, &solver, &error), error);
    return Solver(solver);
}

// Returns the fields of polysoda.Report.
nb::tuple solve(Model &model, const nb::dict &values)
{
    Call call(values);
    call.options.progress = report_progress;
    call.options.progress_data = &call;
    const psoda_solver_options &where = call.solver;
    const Placement placement{getpid(),      where.device,       where.cuda_index,
                              where.threads, where.memory_limit, where.launch_attempts};
    Solver solver = take_solver(model, placement, where);
    psoda_error error;
    const psoda_status status =
        without_gil(psoda_solve, solver.get(), &call.batch, &call.options, &error);
    const psoda_report &report = *psoda_solver_report(solver.get());
    const nb::tuple summary = nb::make_tuple(
        report.device == PSODA_DEVICE_CUDA ? "cuda" : "cpu", report.device_name,
        nb::steal(PyUnicode_DecodeUTF8(report.reason, std::strlen(report.reason), "replace")),
        report.method == PSODA_METHOD_ONESTEP ? "onestep" : "lsoda", report.failures,
        report.full_event_buffers, report.seconds, report.compile_seconds);
    if (status != PSODA_DEVICE_FAULT && status != PSODA_OUT_OF_MEMORY)
        model.idle.emplace_back(placement, std::move(solver));
    if (call.raised)
        throw std::move(*call.raised);
    check(status, error);
    return summary;
}

nb::str outcome_message(const nb::bytes &bytes)
{
    psoda_outcome outcome;
    if (bytes.size() != sizeof outcome)
        throw nb::value_error("that is not one outcome");
    std::memcpy(&outcome, bytes.c_str(), sizeof outcome);
    char text[sizeof(psoda_error::message)];
    return nb::str(psoda_outcome_message(&outcome, text, sizeof text));
}

// Each field's offset and size.
nb::dict outcome_layout()
{
    nb::dict layout;
#define MEMBER(name) \
    layout[#name] = nb::make_tuple(offsetof(psoda_outcome, name), sizeof(psoda_outcome::name))
    MEMBER(t_reached);
    MEMBER(steps);
    MEMBER(rejections);
    MEMBER(rhs_calls);
    MEMBER(jacobians);
    MEMBER(switches);
    MEMBER(ending);
    MEMBER(method);
    MEMBER(stiff);
    MEMBER(retried);
    return layout;
}

// The package lays these out as NumPy arrays.
static_assert(sizeof(psoda_change) == 48 && sizeof(psoda_event) == 16);
static_assert(sizeof(psoda_root_rule) == 3 * sizeof(int));
static_assert(sizeof(psoda_summary) == 5 * sizeof(double));

void bind_events(nb::module_ &module)
{
    nb::enum_<psoda_change_kind>(module, "ChangeKind")
        .value("nothing", PSODA_NOTHING)
        .value("breakpoint", PSODA_BREAKPOINT)
        .value("bolus", PSODA_BOLUS)
        .value("infusion", PSODA_INFUSION)
        .value("set_state", PSODA_SET_STATE)
        .value("set_param", PSODA_SET_PARAM)
        .value("linear_param", PSODA_LINEAR_PARAM);
    nb::enum_<psoda_root_action>(module, "RootAction")
        .value("default", PSODA_ROOT_DEFAULT)
        .value("record", PSODA_ROOT_RECORD)
        .value("change", PSODA_ROOT_CHANGE)
        .value("stop", PSODA_ROOT_STOP)
        .value("ignore", PSODA_ROOT_IGNORE);
    module.attr("EVENT_BYTES") = sizeof(psoda_event);
}

} // namespace

Call::Call(const nb::dict &values)
{
    arrays.reserve(usual_arrays);
    fill(*this, call_fields, values);
}

void bind_solve(nb::module_ &module)
{
    nb::enum_<psoda_device>(module, "Device")
        .value("auto", PSODA_DEVICE_AUTO)
        .value("cpu", PSODA_DEVICE_CPU)
        .value("cuda", PSODA_DEVICE_CUDA);
    nb::enum_<psoda_method>(module, "Method", nb::is_arithmetic())
        .value("auto", PSODA_METHOD_AUTO)
        .value("lsoda", PSODA_METHOD_LSODA)
        .value("onestep", PSODA_METHOD_ONESTEP);
    nb::enum_<psoda_ending>(module, "Ending", nb::is_arithmetic())
        .value("NOT_FINISHED", PSODA_NOT_FINISHED)
        .value("SUCCESS", PSODA_SUCCESS)
        .value("NOT_FINITE", PSODA_NOT_FINITE)
        .value("STEP_TOO_SMALL", PSODA_STEP_TOO_SMALL)
        .value("NO_PROGRESS", PSODA_NO_PROGRESS)
        .value("STEP_BUDGET", PSODA_STEP_BUDGET)
        .value("ZERO_TOLERANCE", PSODA_ZERO_TOLERANCE)
        .value("TOO_PRECISE", PSODA_TOO_PRECISE)
        .value("MODEL_FAILED", PSODA_MODEL_FAILED)
        .value("BAD_PIVOTS", PSODA_BAD_PIVOTS)
        .value("CHATTERING", PSODA_CHATTERING)
        .value("NEGATIVE_STATE", PSODA_NEGATIVE_STATE)
        .value("STOPPED_AT_ROOT", PSODA_STOPPED_AT_ROOT)
        .value("STEADY", PSODA_STEADY)
        .value("PAUSED", PSODA_PAUSED)
        .value("BAD_CELL", PSODA_BAD_CELL);
    bind_events(module);
    module.def("ended_well", [](psoda_ending ending) { return PSODA_ENDED_WELL(ending); });
    module.attr("OUTCOME_BYTES") = sizeof(psoda_outcome);
    module.attr("OUTCOME_LAYOUT") = outcome_layout();
    module.def("outcome_message", outcome_message);
    module.def("solve", solve);
}
