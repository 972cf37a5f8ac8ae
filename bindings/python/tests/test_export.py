import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from polysoda import Model, solve
from polysoda.__main__ import main

ROOT = Path(__file__).parents[3]
DOSING = ROOT / "examples/dosing.xml"
ODD_NAME = 'a"); ??/ */ \\ µ\n'

C_PROGRAM = """
#include <stdio.h>
#include "m_setup.h"
int main(void)
{
    double y0[M_STATES], params[M_PARAMS + 1];
    m_defaults(y0, params);
    if (m_find_param("weight") >= 0)
        params[m_find_param("weight")] = 100;
    m_initialise(0, y0, params);
    for (int k = 0; k < M_STATES + M_PARAMS; k++)
        printf("%.17g ", k < M_STATES ? y0[k] : params[k - M_STATES]);
    const psoda_root_rule rule = m_root_rules[0];
    printf("|%d %d %d|%s", rule.action, rule.direction, rule.at_start, m_quantity_names[0]);
}"""

FORTRAN_PROGRAM = """
use m_setup
use iso_c_binding
real(c_double) :: y0(m_states), params(0:m_params - 1)
call m_defaults(y0, params)
params(m_find_param("weight" // c_null_char)) = 100
call m_initialise(0d0, y0, params)
print *, params(m_find_param("plasma" // c_null_char)), m_root_rules
end
"""


def compile_and_run(folder, compiler, name, text, *sources):
    (folder / name).write_text(text)
    flags = ["-Wall", "-Wextra", "-Werror", "-I", ROOT / "include"]
    subprocess.run(
        ["cc", "-std=c11", "-Wpedantic", *flags, "-c", "m_setup.c"], cwd=folder, check=True
    )
    subprocess.run([compiler, *flags, *sources, name, "m_setup.o", "-lm"], cwd=folder, check=True)
    return subprocess.check_output([folder / "a.out"], encoding="utf-8")


@pytest.fixture
def dosing(tmp_path):
    pytest.importorskip("libsbml")
    main(["export", str(DOSING), "-o", str(tmp_path / "m.c"), "--fortran"])
    return Model.from_sbml(DOSING)


def test_c_gets_what_it_needs_to_repeat_a_solve(dosing, tmp_path):
    values, rule, name = compile_and_run(tmp_path, "cc", "main.c", C_PROGRAM).split("|")
    assert (rule, name) == ("2 1 1", "tablet")
    y0, params = np.split(np.array(values.split(), float), [dosing.n_states])
    sizes = dosing.n_states, dosing.n_params, dosing.n_roots
    again = Model.from_c((tmp_path / "m.c").read_text(), *sizes, n_observables=dosing.n_observables)
    expected = solve(dosing, t_eval=[5, 30], params={"weight": 100})
    assert_array_equal(
        solve(again, y0, [5, 30], params, root_rules=dosing.root_rules).y, expected.y
    )


@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
def test_fortran_gets_the_same(dosing, tmp_path):
    output = compile_and_run(tmp_path, "gfortran", "main.f90", FORTRAN_PROGRAM, "m_module.f90")
    assert [float(word) for word in output.split()] == [60, 2, 1, 1]


def test_a_python_model_whose_names_stay_strings(tmp_path):
    (tmp_path / "script.py").write_text(
        "import polysoda\n"
        f"decay = polysoda.Model.from_python(lambda t, y, p: -y, state_names=[{ODD_NAME!r}])",
        encoding="utf-8",
    )
    arguments = ["export", str(tmp_path / "script.py"), "-o", str(tmp_path / "m.c")]
    with pytest.raises(SystemExit, match="no Model called 'model'"):
        main(arguments)
    main([*arguments, "--variable", "decay"])
    assert compile_and_run(tmp_path, "cc", "main.c", C_PROGRAM) == f"nan |0 0 0|{ODD_NAME}"


def test_a_cantera_mechanism(tmp_path):
    pytest.importorskip("cantera")
    main(["export", "h2o2.yaml", "-o", str(tmp_path / "m.c"), "--constant", "volume", "--ignition"])
    model = Model.from_cantera("h2o2.yaml", constant="volume", ignition=True)
    assert (tmp_path / "m.c").read_text() == model.to_c()
    assert compile_and_run(tmp_path, "cc", "main.c", C_PROGRAM).endswith("|H2")


def test_only_its_own_files_are_replaced(decay, tmp_path):
    assert decay.export(tmp_path / "m.c") == decay.export(tmp_path / "m.c")
    (tmp_path / "m_setup.c").write_text("int mine;")
    with pytest.raises(ValueError, match="m_setup.c exists"):
        decay.export(tmp_path / "m.c")
    assert (tmp_path / "m_setup.c").read_text() == "int mine;"


def test_the_header_passes_on_what_was_stated_of_an_opaque_model(decay, tmp_path):
    Model.from_c(decay.to_c(), 2, 2, opaque=True, band=(0, 1)).export(tmp_path / "m.c")
    assert "OBSERVABLES 0 OPAQUE BAND 0 1)" in (tmp_path / "m_setup.h").read_text()


def test_a_fortran_module_does_not_keep_old_sizes(decay, tmp_path):
    decay.export(tmp_path / "m.c", fortran=True)
    Model.from_python(lambda t, y: -y, 7).export(tmp_path / "m.c")
    assert "m_states = 7" in (tmp_path / "m_module.f90").read_text()


@pytest.mark.parametrize("name", ["my-model.c", "1.c", "model.h"])
def test_the_output_needs_a_c_name(decay, tmp_path, name):
    with pytest.raises(ValueError, match="needs a C name"):
        decay.export(tmp_path / name)
