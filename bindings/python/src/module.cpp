#include "core.hpp"

#include <cstring>

void check(psoda_status status, const psoda_error &error)
{
    if (status == PSODA_OK)
        return;
    // Ctrl-C also ends the C compiler, whose failure is then not the news.
    if (PyErr_CheckSignals() != 0)
        throw nb::python_error();
    PyObject *kind = PyExc_RuntimeError;
    if (status == PSODA_BAD_ARGUMENT || status == PSODA_BAD_MODEL || status == PSODA_NO_DEVICE)
        kind = PyExc_ValueError;
    else if (status == PSODA_OUT_OF_MEMORY)
        kind = PyExc_MemoryError;
    // A compiler's message may have been cut in the middle of a character.
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.message));
    const nb::object text = nb::steal(PyUnicode_DecodeUTF8(error.message, length, "replace"));
    if (text.is_valid())
        PyErr_SetObject(kind, text.ptr());
    throw nb::python_error();
}

NB_MODULE(_core, module)
{
    // Models that are still alive at exit are no leak.
    nb::set_leak_warnings(false);
    module.def("version", psoda_version);
    bind_model(module);
    bind_solve(module);
    bind_cells(module);
}
