import numpy as np
import polysoda
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polysoda import Ending, Model, solve

Y0 = np.array([[1.0, 2], [3, 4], [5, 6]])
RATES = np.array([[1.0, 2], [2, 1], [3, 0]])
TIMES = np.array([0.0, 1, 2])


def read_only(array):
    return np.frombuffer(array.tobytes()).reshape(array.shape)


def misaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "integer": lambda x: x.astype(np.int16),
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "object": lambda x: x.astype(object),
    "transposed": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "read-only": read_only,
    "misaligned": misaligned,
}


@pytest.mark.parametrize("method", ["auto", "lsoda", "onestep"])
def test_each_method_gives_the_closed_form(decay, device, method):
    r = solve(decay, Y0, TIMES, RATES, method=method, device=device, rtol=1e-8, atol=1e-12)
    assert_allclose(r.y, Y0[:, None] * np.exp(-RATES[:, None] * TIMES[:, None]), rtol=1e-6)
    assert r.ok.tolist() == [True] * 3 and r.t_reached.tolist() == [2] * 3
    assert np.all((r.steps > 0) & (r.rhs_calls > r.steps)) and r.jacobians.shape == (3,)
    assert r.device == device and method in ("auto", r.method)
    assert polysoda.Method(r.methods[0]).name == r.method
    assert "success" in r.message(-1)
    assert_array_equal(r["b"], r.y[:, :, 1])


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_array_gives_the_same_bits(decay, form):
    y0, times, rates = map(FORMS[form], (Y0, TIMES, RATES))
    assert_array_equal(solve(decay, y0, times, rates).y, solve(decay, Y0, TIMES, RATES).y)


def test_inputs_broadcast(decay):
    full = solve(decay, np.tile(Y0[0], (3, 1)), np.tile(TIMES, (3, 1)), RATES, t0=np.zeros(3)).y
    assert_array_equal(solve(decay, Y0[0], TIMES, RATES).y, full)
    assert_array_equal(solve(decay, Y0[:1], TIMES[None], RATES, t0=[0]).y, full)
    assert_array_equal(solve(decay, Y0[0], TIMES, RATES[0]).y, full[:1])
    assert solve(decay, Y0, 1, RATES).y.shape == (3, 1, 2)
    assert solve(decay, Y0[:0], TIMES, RATES[0]).y.shape == (0, 3, 2)


def test_each_system_has_its_own_span(decay):
    r = solve(decay, [1, 1], [[2], [0]], [1, 0], t0=[1, 1])
    assert_allclose(r["a"][:, 0], np.exp([-1, 1]), rtol=1e-5)


def test_columns_by_name_fall_back_on_the_defaults(decay):
    model = Model.from_c(decay.to_c(), 2, 2, param_names=["ka", "kb"], y0=Y0[0], params=[7, 2])
    want = solve(model, Y0[0], TIMES, [[1, 2], [3, 2]]).y
    assert_array_equal(solve(model, t_eval=TIMES, params={"ka": [1, 3]}).y, want)
    assert_array_equal(solve(model, t_eval=TIMES, params={"kb": 2, "ka": 1}).y, want[:1])


def test_a_table_is_read_by_its_labels(decay):
    table = pytest.importorskip("pandas").DataFrame({"kb": RATES[:, 1], "ka": RATES[:, 0]})
    assert_array_equal(solve(decay, Y0, TIMES, table).y, solve(decay, Y0, TIMES, RATES).y)


def test_options_reach_the_solver(decay):
    def steps(**options):
        return solve(decay, Y0[0], [1], RATES[0], method="lsoda", **options).steps[0]

    assert steps(max_step=1e-3) >= 1000 > steps()
    assert steps(max_adams_order=1, max_bdf_order=1) > 5 * steps()
    assert steps(rtol=[1e-6, 1e-11], atol=[1e-9, 0]) > steps(rtol=[1e-6] * 2) == steps()
    assert "1 thread" in solve(decay, Y0, [1], RATES, device="cpu", threads=1).report.device_name


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"y0": Y0.T}, r"y0 has shape \(2, 3\).*\(systems, 2\)"),
        ({"y0": 1.0}, r"y0 has shape \(\)"),
        ({"y0": Y0[None]}, r"\(1, 3, 2\)"),
        ({"params": RATES[:2]}, r"params has shape \(2, 2\), but y0 has shape \(3, 2\)"),
        ({"t0": [0, 0]}, r"t0 has shape \(2,\), but params"),
        ({"params": None}, "params is missing"),
        ({"params": {"kc": 1}}, "'kc'.*ka, kb"),
        ({"params": {"ka": 1}}, "lacks kb"),
        ({"y0": Y0 + 1j}, "real numbers"),
        ({"y0": ["1", "2"]}, "real numbers"),
        ({"y0": [1, None]}, "real numbers"),
        ({"y0": [[1, 2], [3]]}, "rectangular"),
        ({"y0": np.ma.masked_less(Y0, 2)}, "masked"),
        ({"t_eval": None}, "t_eval is missing"),
        ({"t_eval": []}, "output times"),
        ({"t_eval": [2, 1]}, "order"),
        ({"rtol": -1}, "rtol"),
        ({"rtol": 0, "atol": 0}, "both 0"),
        ({"atol": [1, 2, 3]}, r"atol has shape \(3,\).*\(2,\)"),
        ({"method": "rk4"}, "'lsoda', 'onestep'"),
        ({"device": "gpu"}, "'cuda'"),
        ({"device": "cuda:99"}, "GPU"),
        ({"max_steps": 1.5}, "max_steps"),
        ({"memory_limit": -1}, "memory_limit"),
        ({"nonnegative": ["c"]}, "'c'.*a, b"),
        ({"nonnegative": [True, False]}, "index"),
    ],
)
def test_bad_arguments_are_named(decay, changed, message):
    with pytest.raises(ValueError, match=message):
        solve(decay, **{"y0": Y0, "t_eval": TIMES, "params": RATES, **changed})


def test_bad_models_are_refused(decay):
    with pytest.raises(ValueError, match="mine.c:1"):
        solve(Model.from_c("void rhs(double t,", 1, file_name="mine.c"), [1], [1])
    with pytest.raises(ValueError, match="2 different names"):
        Model.from_c(decay.to_c(), 2, 2, state_names=["a", "a"])
    with pytest.raises(ValueError, match=r"\(3,\).*\(2,\)"):
        Model.from_c(decay.to_c(), 2, 2, y0=[1, 2, 3])


def test_an_opaque_model_takes_its_author_s_word(decay):
    model = Model.from_c(decay.to_c(), 2, 2, opaque=True, autonomous=True, band=(0, 0))
    assert model.info.opaque_reason and model.info.autonomous and model.info.nonzeros == 2
    with pytest.raises(ValueError, match="onestep"):
        solve(model, Y0, TIMES, RATES, method="onestep")


def test_failures_warn_once_and_are_told_by_cause(decay):
    with pytest.warns(polysoda.FailureWarning, match="2 of 3 systems failed") as caught:
        r = solve(decay, [[0, 0], [np.nan, 1], [1, 1]], [1e-3, 50], [-1, 1], max_steps=30)
    assert len(caught) == 1 and caught[0].filename == __file__
    assert r.ok.tolist() == [True, False, False]
    failures = {cause: systems.tolist() for cause, systems in r.failures().items()}
    assert failures == {Ending.NOT_FINITE: [1], Ending.STEP_BUDGET: [2]}
    assert np.isnan(r.y[2, 1]).all() and "step budget" in r.message(2)
    assert "not finite: 1" in repr(r) and "step budget: 1" in repr(r)


def test_to_xarray(decay):
    pytest.importorskip("xarray")
    r = solve(decay, Y0, TIMES, RATES)
    data = r.to_xarray()
    assert_array_equal(data.y.sel(state="b", time=1.0), r.y[:, 1, 1])
    assert_array_equal(data.params.sel(param="ka"), RATES[:, 0])
    assert data.ok.all()
    assert solve(decay, Y0[0], Y0, RATES[0]).to_xarray().t.dims == ("system", "time")


def test_plot_draws_samples_and_quantiles(decay):
    pytest.importorskip("matplotlib").use("agg")
    r = solve(decay, Y0, TIMES, RATES)
    axes = r.plot(samples=2)
    assert [axis.get_ylabel() for axis in axes] == ["a", "b"]
    assert len(axes[1].lines) == 3 and len(axes[1].collections) == 2
    assert_allclose(axes[1].lines[-1].get_ydata(), np.median(r["b"], axis=0))
    assert len(solve(decay, Y0[0], Y0, RATES[0]).plot("b")[0].lines) == 3


@pytest.mark.gpu
def test_a_batch_larger_than_the_memory_limit_is_streamed(decay, gpu):
    rates = np.random.default_rng(1).uniform(0, 2, (200_000, 2))
    arguments = decay, [1, 2], np.linspace(0, 1, 50), rates
    streamed = solve(*arguments, device="cuda", memory_limit=2**25)
    assert streamed.y.nbytes > 4 * 2**25
    assert np.array_equal(streamed.y, solve(*arguments, device="cuda").y)
    assert_allclose(streamed.y[:, -1], [1, 2] * np.exp(-rates), rtol=1e-5)


def test_times_with_units_are_refused(decay):
    with pytest.raises(ValueError, match="real numbers"):
        solve(decay, [1, 2], np.array([1], "timedelta64[ms]"), [1, 1])
