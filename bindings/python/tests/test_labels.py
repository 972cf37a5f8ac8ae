import collections

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from polysoda import Model, Stepper, solve

KA, KB = np.array([1.0, 2]), np.array([3.0, 5])
Rates = collections.namedtuple("Rates", "kb ka")

# Each has kb first, where the model has ka.
TABLES = {
    "collections": lambda _: Rates(KB, KA),
    "numpy": lambda _: np.array(list(zip(KB, KA)), [("kb", "f8"), ("ka", "f8")]),
    "pandas": lambda module: module.DataFrame({"kb": KB, "ka": KA}),
    "polars": lambda module: module.DataFrame({"kb": KB, "ka": KA}),
    "pyarrow": lambda module: module.table({"kb": KB, "ka": KA}),
    "xarray": lambda module: module.DataArray([KB, KA], {"k": ["kb", "ka"], "who": ["a", "b"]}),
}


@pytest.mark.parametrize("library", TABLES)
def test_tables_are_read_by_name(decay, library):
    table = TABLES[library](pytest.importorskip(library))
    assert_array_equal(solve(decay, [1, 2], 1, table).params, np.column_stack([KA, KB]))


def test_a_repeated_column_is_refused(decay):
    table = pytest.importorskip("pandas").DataFrame([[1, 2, 3]], columns=["ka", "kb", "ka"])
    with pytest.raises(ValueError, match="more than one column called 'ka'"):
        solve(decay, [1, 2], 1, table)


def test_single_rows_are_read_by_name(decay):
    rates = Rates(kb=3, ka=1)
    want = solve(decay, [1, 2], 1, [1, 3], atol=[1e-9, 1e-3]).y
    assert_array_equal(solve(decay, [1, 2], 1, rates, atol={"b": 1e-3}).y, want)
    cells = np.array([[1.0, 2], [1, 2]])
    stepper = Stepper(decay, cells, hints=False)
    stepper.advance(cells[:1], 0, 1, rates)
    stepper.advance(cells[1:], 0, 1, [1, 3])
    assert_array_equal(cells[0], cells[1])
    model = Model.from_python(lambda t, y, p: -p * y, 2, param_names=["ka", "kb"], params=rates)
    assert model.params.tolist() == [1, 3]


def test_defaults_can_give_the_names_that_a_function_uses():
    model = Model.from_python(
        lambda t, y, p: [p["supply"] - p["k"] * y["x"]], y0={"x": 2}, params={"k": 3, "supply": 6}
    )
    assert model.state_names == ("x",) and model.param_names == ("k", "supply")
    assert solve(model, t_eval=1)["x"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state_names": {"a"}}, "list of strings"),
        ({"state_names": ["a"], "observable_names": ["a"]}, "both a state and an observable"),
        ({"state_names": ["a"], "y0": {"b": 1}}, "the name 'b'"),
    ],
)
def test_unclear_names_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Model.from_python(lambda t, y: -y, 1, observe=lambda t, y: 2 * y, **options)


def test_defaults_cannot_be_changed_behind_the_model():
    model = Model.from_python(lambda t, y, p: -p * y, y0=[1], params=[2])
    with pytest.raises(ValueError, match="read-only"):
        model.params[0] = 3
    solve(model, t_eval=0).params[0] = 3
    assert model.params.tolist() == [2]


def test_unknown_options_are_refused(decay):
    with pytest.raises(TypeError, match="solve has no option 'n_systems'"):
        solve(decay, [1, 2], 1, [1, 1], n_systems=5)
    with pytest.raises(TypeError, match="Stepper has no option 'steady_time'"):
        Stepper(decay, np.ones((1, 2)), steady_time=1)
