import pickle
from pathlib import Path

import numpy as np
import polysoda
import pytest
from polysoda import Model

cantera = pytest.importorskip("cantera")

PATH = Path(__file__).with_name("rate_types.yaml")
TEXT = PATH.read_text()
AIR = "O2:1, AR:3.76"


@pytest.fixture(scope="module")
def reactor():
    return Model.from_cantera(PATH)


def with_reactions(text):
    return cantera.Solution(yaml=TEXT.partition("\nreactions:")[0] + "\nreactions:\n" + text)


def slopes(model, y, params):
    """The right-hand side as generated code has it, read back as observables."""
    source = model.to_c().replace("void rhs(", "void observe(")
    still = "".join(f"f[{i}] = 0;" for i in range(model.n_states))
    source += f"void rhs(double t, const double *y, const double *p, double *f) {{{still}}}"
    n = model.n_states
    probe = Model.from_c(source, n, model.n_params, n_observables=n)
    columns = range(n, 2 * n)
    return polysoda.solve(probe, y, [0.0], params, columns=columns, method="lsoda").y[:, 0]


def assert_rates_agree(gas, constant, y, pressures):
    """To 1e-10 of each species' turnover, since net rates cancel."""
    params, expected, scales = [], [], []
    for row, pressure in zip(y, pressures):
        gas.set_unnormalized_mass_fractions(row[:-1])
        gas.TP = row[-1], pressure
        if constant == "volume":
            energies, capacity = gas.partial_molar_int_energies, gas.cv_mass
        else:
            energies, capacity = gas.partial_molar_enthalpies, gas.cp_mass
        net, weights = gas.net_production_rates, gas.molecular_weights
        gross = abs(gas.creation_rates) + abs(gas.destruction_rates)
        params.append([gas.density if constant == "volume" else pressure])
        expected.append(np.append(net * weights, -net @ energies / capacity) / gas.density)
        scales.append(np.append(gross * weights, gross @ abs(energies) / capacity) / gas.density)
    found = slopes(Model.from_cantera(gas, constant=constant), y, np.array(params))
    assert np.all(abs(found - expected) <= 1e-10 * np.array(scales))


def random_states(gas, count, coldest=250):
    random = np.random.default_rng(1)
    fractions = 10 ** random.uniform(-8, 0, (count, gas.n_species))
    fractions /= fractions.sum(axis=1, keepdims=True)
    temperatures = np.append([900, 1000, 1200, 2000], random.uniform(coldest, 3500, count - 4))
    return np.column_stack([fractions, temperatures]), 10 ** random.uniform(3, 7, count)


@pytest.mark.parametrize("constant", ["pressure", "volume"])
def test_every_rate_type_agrees_with_cantera(constant):
    gas = cantera.Solution(PATH)
    gas.set_multiplier(0.5, 3)
    y, pressures = random_states(gas, 400)
    for row in range(100):  # one species at zero, or slightly below
        y[row, row % gas.n_species] = -1e-13 if row < 50 else 0.0
    assert_rates_agree(gas, constant, y, pressures)


def test_huge_gibbs_energies_stay_in_range():
    gas = cantera.Solution(yaml=TEXT.replace("25500.0", "200000.0"))
    assert_rates_agree(gas, "pressure", *random_states(gas, 50, coldest=700))
    y, pressures = random_states(gas, 10)
    y[:, -1] = 200.0
    assert np.all(np.isfinite(slopes(Model.from_cantera(gas), y, pressures[:, None])))


@pytest.mark.parametrize("constant", ["pressure", "volume"])
def test_mixtures_and_ignition_agree_with_reactor_net(constant):
    model, gas = Model.from_cantera(PATH, constant=constant), cantera.Solution(PATH)
    cases = [(1100, 1e5, 0.5), (1400, 2e6, 2.0), (300, 1e5, 1.0)]
    T, P, phi = np.transpose(cases)
    y0, params = model.mixture(T, P, phi=phi, fuel={"H2": 9, "H2O": 1}, oxidizer=AIR)
    delays = model.ignition_delay(y0, params, t_max=1.0, rtol=1e-8, atol=1e-16)
    assert delays[2] == np.inf
    for i in range(2):
        gas.TP = cases[i][:2]
        gas.set_equivalence_ratio(phi[i], "H2:9, H2O:1", AIR)
        np.testing.assert_allclose(y0[i], [*gas.Y, gas.T], rtol=1e-13)
        kind = cantera.IdealGasReactor
        if constant == "pressure":
            kind = cantera.IdealGasConstPressureReactor
        vessel = kind(gas, clone=False)
        cantera.ReactorNet([vessel]).advance(delays[i])
        assert vessel.T == pytest.approx(T[i] + 400, abs=0.1)


def test_held_totals_thin_the_matrix_but_not_the_solution(reactor):
    held = Model.from_c(reactor.to_c(), 9, 1)
    assert held.info.holds_values and held.info.nonzeros == reactor.info.nonzeros
    plain = Model.from_c(reactor.to_c().replace("psoda_hold", "identity"), 9, 1)
    assert not plain.info.holds_values and held.info.nonzeros < plain.info.nonzeros
    y0, params = reactor.mixture(1200, 1e5, "H2:2 O2:1 AR:4")
    call = {"y0": y0, "params": params, "t_eval": [1e-5, 1e-2], "rtol": 1e-9, "atol": 1e-15}
    exact = polysoda.solve(plain, method="onestep", **call)
    for method in ("lsoda", "onestep"):
        result = polysoda.solve(held, method=method, **call)
        np.testing.assert_allclose(result.y, exact.y, rtol=1e-5)
    assert abs(result.steps[0] - exact.steps[0]) <= 2  # onestep's Jacobian is still exact


def test_names_and_pickling(reactor):
    copy = pickle.loads(pickle.dumps(reactor))
    assert copy.state_names == ("H2", "H", "O2", "O", "OH", "HO2", "H2O", "AR", "T")
    assert copy.param_names == ("pressure",) and copy.to_c() == reactor.to_c()
    np.testing.assert_array_equal(copy.mixture(300, 1e5, "AR")[0], [[0] * 7 + [1, 300]])


def test_a_composition_may_be_an_array(reactor):
    named = reactor.mixture(900, 1e5, "H2:2, O2:1")[0]
    np.testing.assert_array_equal(reactor.mixture(900, 1e5, [2, 0, 1, 0, 0, 0, 0, 0])[0], named)
    with pytest.raises(ValueError, match="each of the 8 species"):
        reactor.mixture(900, 1e5, np.ones(3))


FALLOFF = """- equation: H + OH (+M) <=> H2O (+M)
  type: falloff
  low-P-rate-constant: {A: 1, b: 0, Ea: 0}
  high-P-rate-constant: {A: 1, b: 0, Ea: 0}
"""
BLOWERS_MASEL = """- equation: H + O2 <=> O + OH
  type: Blowers-Masel
  rate-constant: {A: 1, b: 0, Ea0: 1, w: 1.0e+6}
"""


@pytest.mark.parametrize(
    "make, named",
    [
        (lambda: with_reactions(FALLOFF + "  Tsang: {A: 0.9, B: 0}"), r"H2O \(\+M\) has a Tsang"),
        (lambda: with_reactions(BLOWERS_MASEL), "Blowers-Masel"),
        (lambda: cantera.Water(), "pure-fluid"),
        (
            lambda: cantera.Solution(
                yaml=TEXT.replace(
                    "{Ar: 1}\n  thermo:", "{Ar: 1}\n  thermo: {model: constant-cp}\n  x:"
                )
            ),
            "AR has constant-cp",
        ),
        (lambda: "no_such_file.yaml", "no_such_file"),
        (lambda: 3, "neither"),
    ],
)
def test_the_rest_is_refused_by_name(make, named):
    with pytest.raises(ValueError, match=named):
        Model.from_cantera(make())


@pytest.mark.parametrize(
    "arguments, named",
    [
        ({"X": "CH4:1"}, "CH4"),
        ({"X": "H2:1, H2:2"}, "once"),
        ({"X": "H2:1, O2"}, "once"),
        ({"X": "H2:-1, O2:2"}, ">= 0"),
        ({"X": "H2", "T": -1}, "T must"),
        ({"X": "H2", "phi": 1}, "either"),
        ({"phi": 1, "fuel": "AR", "oxidizer": AIR}, "need oxygen"),
    ],
)
def test_bad_mixtures_are_refused(reactor, arguments, named):
    with pytest.raises(ValueError, match=named):
        reactor.mixture(**{"T": 300, "P": 1e5, **arguments})
