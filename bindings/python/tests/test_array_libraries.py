import contextlib
import importlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from polysoda import Change, Model, solve

RATES = np.random.default_rng(1).integers(1, 9, (1000, 2)) / 4  # exact in any precision
TIMES = np.array([0.5, 1.0])


@pytest.fixture(
    params=[
        "torch-cpu",
        "jax-cpu",
        *(pytest.param(f"{name}-cuda", marks=pytest.mark.gpu) for name in ("cupy", "torch", "jax")),
    ]
)
def library(request, array_library):
    return array_library(request.param)


def test_results_are_of_the_same_kind_with_the_same_bits(decay, library):
    want = solve(decay, [1, 2], TIMES, RATES, device=library.device)
    rates = library.put(RATES)
    r = solve(decay, [1, 2], TIMES, rates, device="auto" if library.device == "cuda" else "cpu")
    assert r.device == library.device
    for name in ("y", "ok", "t_reached", "steps", "rhs_calls", "ending", "stiff"):
        array = getattr(r, name)
        assert isinstance(array, library.kind) and array.device == rates.device
        assert_array_equal(library.get(array), getattr(want, name), strict=True)
    assert_array_equal(library.get(r["b"]), want["b"])
    assert r.message(7) == want.message(7) and "all succeeded" in repr(r)


def test_forms_and_mixtures(decay, library):
    put, y0 = library.put, np.tile([1, 2], (len(RATES), 1))
    want = solve(decay, y0, TIMES, RATES, device=library.device).y
    results = [
        solve(decay, *arguments, device=library.device)
        for arguments in [
            (put(y0), put(TIMES), put(RATES.astype(np.float32))),
            (y0, TIMES, put(RATES.T.copy()).T),
            (put(y0[:1]), put(np.tile(TIMES, (len(RATES), 1))), RATES),
            ({"a": 1, "b": put(y0[:, 1])}, TIMES, {"ka": put(RATES[:, 0]), "kb": RATES[:, 1]}),
            (y0, TIMES, put(np.vstack([RATES[:1], RATES]))[1:]),
        ]
    ]
    solve(decay, put(y0), TIMES, 2 * RATES)  # must not write into an earlier result
    for r in results:
        assert_array_equal(library.get(r.y), want)


def test_the_cpu_can_be_asked_for(decay, library):
    r = solve(decay, [1, 2], TIMES, library.put(RATES), device="cpu")
    assert r.device == "cpu" and isinstance(r.y, library.kind)
    assert_array_equal(library.get(r.y), solve(decay, [1, 2], TIMES, RATES, device="cpu").y)


def test_bad_arrays_are_refused_and_an_empty_one_is_not(decay, library):
    with pytest.raises(ValueError, match=r"\(2, 1000\).*\(systems, 2\)"):
        solve(decay, [1, 2], TIMES, library.put(RATES).T)
    with pytest.raises(ValueError, match="real numbers"):
        solve(decay, [1, 2], TIMES, library.put(RATES + 1j))
    assert tuple(solve(decay, [1, 2], TIMES, library.put(RATES[:0])).y.shape) == (0, 2, 2)


def test_events_and_summaries(library):
    model = Model.from_python(lambda t, y, p: -p * y, 2, 2, roots=lambda t, y, p: y[0] - 0.9)
    options = {"schedule": Change.bolus(0.75, 0, RATES[:, :1]), "summarise": [0], "max_events": 4}
    want, r = (
        solve(model, [1, 2], TIMES, rates, device=library.device, **options)
        for rates in (RATES, library.put(RATES))
    )
    assert_array_equal(library.get(r.event_times), want.event_times)
    assert_array_equal(library.get(r.summary(0).max), want.summary(0).max)
    assert_array_equal(r.events(3), want.events(3))


def test_gradients_are_not_dropped_silently(decay):
    torch = pytest.importorskip("torch")
    rates = torch.ones(3, 2, requires_grad=True)
    with pytest.raises(ValueError, match="detach"):
        solve(decay, [1, 2], TIMES, rates)
    with torch.no_grad():
        assert solve(decay, [1, 2], TIMES, rates).ok.all()


def test_jax_transformations_are_refused(decay):
    jax = pytest.importorskip("jax")
    with pytest.raises(ValueError, match="outside jit"):
        jax.jit(lambda rates: solve(decay, [1, 2], TIMES, rates).y)(RATES)


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy-cuda", "torch-cuda", "jax-cuda"], indirect=True)
def test_inputs_that_are_still_being_computed_are_waited_for(decay, library, request):
    want = solve(decay, [1, 2], TIMES, RATES, device="cuda").y
    name = request.node.callspec.params["library"].split("-")[0]
    module = importlib.import_module(name)
    half, slow = library.put(RATES / 2), library.put(np.zeros(2**26, np.float32))
    if name == "jax":
        side_stream = contextlib.nullcontext()
    elif name == "cupy":
        module.cuda.Device().synchronize()
        side_stream = module.cuda.Stream(non_blocking=True)
    else:
        module.cuda.synchronize()
        side_stream = module.cuda.stream(module.cuda.Stream())
    with side_stream:  # twice, since the first round also loads kernels, which waits
        for factor, values in ((0, np.broadcast_to([1.0, 2], want.shape)), (2, want)):
            for _ in range(100):
                slow = slow * 2
            rates = factor * half + slow[0]
            r = solve(decay, [1, 2], TIMES, rates)
            assert_array_equal(library.get(r.y), values)
