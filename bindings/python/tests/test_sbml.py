import pickle
import runpy
from math import gamma, inf, nan, pi
from pathlib import Path

import numpy as np
import polysoda
import pytest
import sbml_text as s
from numpy.testing import assert_allclose, assert_array_equal
from polysoda import Change, Model, solve

ROOT = Path(__file__).parents[3]
T = np.linspace(0, 2, 5)
TIGHT = {"rtol": 1e-10, "atol": 1e-12}

LEVEL_2 = f"""<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model>
<listOfCompartments><compartment id="c" size="2"/></listOfCompartments>
<listOfSpecies><species id="A" compartment="c" initialAmount="0"/></listOfSpecies>
<listOfParameters><parameter id="k" value="100"/></listOfParameters>
<listOfReactions><reaction id="J"><listOfProducts><speciesReference species="A">
<stoichiometryMath>{s.math("2 * time")}</stoichiometryMath></speciesReference></listOfProducts>
<kineticLaw>{s.math("k")}<listOfParameters><parameter id="k" value="3"/></listOfParameters>
</kineticLaw></reaction></listOfReactions></model></sbml>"""


def run(*parts, t=T, **options):
    return solve(Model.from_sbml(s.document(*parts)), t_eval=t, **TIGHT, **options)


def expect(values, expected):
    assert_allclose(values, np.broadcast_to(expected, values.shape), rtol=1e-7, atol=1e-10)


@pytest.fixture(scope="module")
def chain():
    """A -> 2 B at the rate k [A] [E] c, where [A] starts at 3 a and k is twice half_k."""
    text = s.document(
        s.function("product", "lambda(k, time_, k * time_)"),
        s.compartment("c", 2),
        s.species("A"),
        s.species("B", amounts=True, initialConcentration=0.5),
        s.species("E", boundary=True, initialAmount=2),
        *(s.parameter(name, value, True) for name, value in {"a": 1, "half_k": 0.5}.items()),
        s.parameter("k", constant=True),
        s.parameter("total"),
        s.initially("A", "3 * a"),
        s.initially("k", "2 * half_k"),
        s.rule("total", "B + 2 * A * c"),
        s.reaction(
            "J",
            "product(k, A) * E * c * a",
            [s.reference("A"), s.reference("E")],
            s.reference("B", 2),
            local={"a": 1},
        ),
    )
    return Model.from_sbml(text)


def test_every_id_can_be_read(chain, device):
    r, a = solve(chain, t_eval=T, device=device, **TIGHT), 3 * np.exp(-T)
    expected = {"[A]": a, "A": 2 * a, "B": 13 - 4 * a, "[B]": 6.5 - 2 * a, "E": 2, "[E]": 1}
    for name, values in (expected | {"J": 2 * a, "total": 13, "c": 2, "k": 1, "J.a": 1}).items():
        assert r[name].shape == (1, len(T))
        expect(r[name], values)
    with pytest.raises(KeyError, match="nothing"):
        r["nothing"]


def test_initial_assignments_follow_a_sweep(chain, device):
    a, half_k = np.array([[1.0], [2], [3]]), np.array([[0.1], [0.2], [0.3]])
    swept = {"a": a[:, 0], "half_k": half_k[:, 0]}
    r = solve(chain, t_eval=T, params=swept, device=device, **TIGHT)
    expect(r["[A]"], 3 * a * np.exp(-2 * half_k * T))
    expect(r["k"], 2 * half_k)


def test_a_swept_size_keeps_what_the_file_states(chain):
    r = solve(chain, t_eval=[0], params={"c": [1, 4]})
    expect(r["[B]"], 0.5)
    expect(r["E"], 2)


def test_a_value_by_name_replaces_its_initial_assignment(chain):
    r = solve(chain, {"A": 8, "[B]": 1}, T, {"k": [1, 2], "J.a": 0.5}, **TIGHT)
    expect(r["[A]"], 4 * np.exp(-0.5 * np.array([[1], [2]]) * T))
    expect(r["B"][:, 0], 2)


def test_whole_rows_follow_too(chain):
    rows = np.tile(chain.params, (2, 1))
    rows[:, chain.param_names.index("half_k")] = [1, 2]
    r = solve(chain, t_eval=T, params=rows)
    expect(r["k"], [[2], [4]])
    assert_array_equal(solve(chain, t_eval=T, params=r.params).y, r.y)
    rows[:, chain.param_names.index("k")] *= 1 + 1e-9
    with pytest.raises(ValueError, match="params changes k.*dict"):
        solve(chain, t_eval=T, params=rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"params": {"kk": 1}}, "'kk'.*half_k"),
        ({"params": {"total": 1}}, "'total', which the model computes"),
        ({"y0": {"A": 1, "[A]": 1}}, "more than once"),
        ({"params": {"a": [1, 2], "k": [1, 2, 3]}}, "one value for each system"),
        ({"y0": [1, 2, 3]}, "y0 has shape"),
    ],
)
def test_bad_sweeps_are_refused(chain, arguments, message):
    with pytest.raises(ValueError, match=message):
        solve(chain, t_eval=T, **arguments)


def test_ids_serve_as_columns_summaries_and_scheduled_parameters(chain):
    stop = Change.set_param(1, "k", 0)
    r = solve(chain, t_eval=T, columns=["[A]", "total"], summarise=["J"], schedule=stop, **TIGHT)
    assert r.y.shape == (1, len(T), 2)
    expect(r["J"], np.where(T < 1, 6 * np.exp(-T), 0))
    expect(r.summary("J").integral, 6 * (1 - np.exp(-1)))
    with pytest.raises(KeyError, match="columns"):
        r["[B]"]


def test_times_that_were_not_reached_are_nan_for_every_id(chain):
    with pytest.warns(polysoda.FailureWarning):
        r = solve(chain, t_eval=T, max_steps=1, **TIGHT)
    assert_array_equal(r["c"], [[2, nan, nan, nan, nan]])


def test_a_pickled_model_gives_the_same_bits(chain):
    copy = pickle.loads(pickle.dumps(chain))
    first, second = (solve(x, t_eval=T, params={"a": [1, 2]})["J"] for x in (chain, copy))
    assert_array_equal(first, second)


def test_level_2_with_stoichiometry_math():
    expect(solve(Model.from_sbml(LEVEL_2), t_eval=T, **TIGHT)["A"], 3 * T**2)


def test_conversion_factors_and_stoichiometry_ids():
    text = s.document(
        s.compartment("c"),
        s.species("A", initialAmount=0),
        s.species("B", initialAmount=0, conversionFactor="own"),
        s.parameter("common", 2, True),
        s.parameter("own", 5, True),
        s.rate("n", 1),
        s.reaction("J", 1, products=[s.reference("A", 1, False, id="n"), s.reference("B")]),
        conversionFactor="common",
    )
    r = solve(Model.from_sbml(text), t_eval=T, **TIGHT)
    expect(r["A"], 2 * T + T**2)
    expect(r["B"], 5 * T)


@pytest.mark.parametrize("growth", [s.rate("c", "c"), s.rule("c", "1e-15 * exp(time)")])
def test_a_tiny_growing_compartment_dilutes_and_keeps_its_accuracy(growth):
    r = run(
        s.compartment("c", 1e-15, False),
        s.species("A", initialConcentration=2),
        s.species("E", boundary=True, initialConcentration=3),
        growth,
        s.reaction("J", "4 * A * c", s.reference("A")),
    )
    expect(r["[A]"], 2 * np.exp(-5 * T))
    expect(r["[E]"], 3 * np.exp(-T))
    expect(r["A"] * 1e15, 2 * np.exp(-4 * T))


def test_rate_of_includes_dilution():
    r = run(
        s.compartment("c", 1, False),
        s.species("A", initialConcentration=1),
        s.parameter("slope"),
        s.rule("slope", "rateOf(A)"),
        s.rate("c", "c"),
        s.reaction("J", "A * c", s.reference("A")),
    )
    expect(r["slope"], -2 * np.exp(-2 * T))


FORMULAS = {
    "root(3, -16 * x)": -2,
    "log(2, 16 * x) + log10(200 * x)": 5,
    "factorial(10 * x)": 120,
    "factorial(x)": gamma(1.5),
    "sec(x) * cos(x) + coth(x) * tanh(x)": 2,
    "arcsec(4 * x) + arccot(2 * x)": pi / 3 + pi / 4,
    "quotient(-14 * x, 2) + rem(-14 * x, 4)": -6,
    "max(x, 3, 2) + min(x, 3)": 3.5,
    "xor(x > 0, x > 0.1, x > 0.2) + implies(x > 1, false)": 2,
    "lt(0, x, 0.4) + and() + or()": 1,
    "piecewise(1 / 0, x > 1, 2, x > 0, 3)": 2,
    "piecewise(1, x > 1)": nan,
    "ceil(x) / floor(x)": inf,
    "delay(x, 0) * avogadro": 3.011070895e23,
}


def test_formulas_in_a_model_with_no_states(device):
    names = [f"v{k}" for k in range(len(FORMULAS))]
    parts = [s.parameter("x", 0.5), *map(s.parameter, names), *map(s.rule, names, FORMULAS)]
    for r in run(*parts), run(*parts, columns=names, device=device):
        assert r.ok.all()
        assert_allclose([r[name][0, -1] for name in names], list(FORMULAS.values()), rtol=1e-14)


def test_a_long_chain_of_rules_in_any_order():
    count = 2000
    rules = [s.rule(f"x{k}", f"x{k + 1} + 1") for k in range(count)]
    parameters = [s.parameter(f"x{k}", 0) for k in range(count + 1)]
    model = Model.from_sbml(
        s.document(*parameters, *rules, s.parameter("y"), s.initially("y", "x0"))
    )
    assert model.params[model.param_names.index("y")] == count


def test_a_missing_value_is_asked_for():
    model = Model.from_sbml(s.document(s.parameter("x", 0), s.parameter("k"), s.rate("x", "k")))
    with pytest.raises(ValueError, match="no value for k"):
        solve(model, t_eval=T)
    expect(solve(model, t_eval=T, params={"k": 2})["x"], 2 * T)


def test_the_example_draws_its_picture(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    result = runpy.run_path(str(ROOT / "examples/sbml_sweep.py"))["result"]
    assert_array_equal(result.events(0)[0], np.arange(0, 169, 12))
    assert (tmp_path / "sbml_sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_python_in_the_manual_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec((ROOT / "docs/sbml.md").read_text().split("```python")[1].split("```")[0], names)  # noqa: S102
    expect(names["r"]["plasma"][:, 0], 0.6 * names["weights"])


def test_the_default_atol_suits_small_units():
    cell = (
        s.compartment("c"),
        *(s.species(x, initialConcentration=y) for x, y in (("A", 1e-12), ("B", 0))),
    )
    decay = s.reaction("J", "A", s.reference("A"), s.reference("B"))
    model = Model.from_sbml(s.document(*cell, decay))
    assert_allclose(solve(model, t_eval=[5]).y[0, 0], 1e-12 * np.abs([0, 1] - np.exp(-5)), 1e-4)
    with pytest.raises(ValueError, match="size of 'c'"):
        solve(model, t_eval=[5], schedule=Change.set_param(1, "c", 2))
