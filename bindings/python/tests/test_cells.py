import ctypes
import os
import pickle
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polysoda import Ending, FailureWarning, Model, Stepper, replay, solve

RATES = np.random.default_rng(1).uniform(0.5, 2, (40, 2))
ANY_SIZE = """
int rhs(int n, double t, const double *y, const double *p, double *f, void *user_data)
{
    for (int i = 0; i < n; i++)
        f[i] = -(user_data ? *(double *)user_data : 1) * n * y[i];
    return 0;
}"""


ON_GPU = [pytest.param(f"{name}-cuda", marks=pytest.mark.gpu) for name in ("cupy", "torch")]


@pytest.fixture(params=["numpy-cpu", "torch-cpu", *ON_GPU])
def library(request, array_library):
    return array_library(request.param)


def test_active_cells_advance_in_place_with_any_strides(decay, library):
    put, get = library.put, library.get
    fields = put(np.ones((3, len(RATES))))
    y, active = fields[1:].T, np.arange(len(RATES)) % 3 > 0
    stepper = Stepper(decay, y)
    assert stepper.advance(y, 0, 0.5, put(RATES), active=put(active)) == (0, 0)
    assert stepper.advance(y, 0.5, 1, put(RATES.T.copy()).T, active=put(active), wait=False) is None
    assert stepper.wait() == (0, 0)
    assert_allclose(get(y)[active], np.exp(-RATES[active]), rtol=1e-4)
    assert (get(y)[~active] == 1).all() and (get(fields[0]) == 1).all()
    outcomes = stepper.outcomes()
    stepper.advance(y[:5], 1, 2, [0, 0])
    assert isinstance(outcomes.steps, library.kind) and len(stepper.outcomes()) == 5
    assert_array_equal(get(outcomes.ok), active)
    assert_array_equal(get(outcomes.t_reached), 1.0 * active)


def test_each_cell_has_its_times_and_a_failure_keeps_its_values(decay, library):
    start = np.array([[1.0, 1], [np.nan, 1], [1, 1]])
    y, times = library.put(start.copy()), library.put(np.array([[0.0, 1], [0, 1], [3, 1]]))
    stepper = Stepper(decay, y, callers_scratch=True)
    scratch = library.put(np.zeros(stepper.scratch_bytes, np.uint8))
    with pytest.warns(FailureWarning, match="1 of 3 cells"):
        assert stepper.advance(y, params=[1, 1], times=times, scratch=scratch).failed == 1
    assert_allclose(library.get(y), start * np.exp([[-1], [0], [2]]), rtol=1e-4)
    assert list(stepper.outcomes().failures()) == [Ending.NOT_FINITE]


def test_pauses_keep_the_bits_and_replay_shows_each_attempt(decay, library):
    put, get = library.put, library.get
    y, want, reached = (put(np.ones_like(RATES)) for _ in range(3))
    stepper = Stepper(decay, y, hints=False, pauses=True)
    stepper.advance(want, 0, 5, put(RATES))
    steps = get(stepper.outcomes().steps)
    assert stepper.advance(y, 0, 5, put(RATES), pause_at=1, reached=reached) == (0, len(RATES))
    outcomes = stepper.outcomes()
    assert not outcomes.failures()
    assert_allclose(get(reached), np.exp(-RATES * get(outcomes.t_reached)[:, None]), rtol=1e-4)
    while stepper.advance(y, 0, 5, put(RATES), pause_after=3, resume=True).paused:
        pass
    assert_array_equal(get(y), get(want))
    trace = replay(decay, put(np.ones(2)), 5, RATES[7])
    assert trace.steps[-1] == steps[7] and len(trace.t) == trace.steps[-1] + trace.rejections[-1]
    assert_array_equal(trace.y[-1], get(want)[7])
    assert_allclose(trace.y, np.exp(-RATES[7] * trace.t[:, None]), rtol=1e-3)


@pytest.mark.gpu
def test_a_cuda_graph_captures_a_call(decay, array_library):
    library = array_library("torch-cuda")
    cuda = pytest.importorskip("torch").cuda
    y, rates = library.put(np.ones_like(RATES)), library.put(RATES)
    stepper, graph = Stepper(decay, y), cuda.CUDAGraph()
    with cuda.graph(graph):
        stepper.advance(y, 0, 0.25, rates, wait=False)
    for _ in range(4):
        graph.replay()
    assert stepper.wait() == (0, 0)
    assert_allclose(library.get(y), np.exp(-RATES), rtol=1e-4)


def test_no_cells_are_no_error(decay):
    assert Stepper(decay, RATES).advance(np.ones((0, 2)), 0, 1, [1, 1]) == (0, 0)


def test_hints_save_work(decay):
    def calls(hints):
        y = np.ones_like(RATES)
        stepper = Stepper(decay, y, hints=hints)
        for k in range(3):
            stepper.advance(y, k / 100, (k + 1) / 100, RATES)
        return stepper.outcomes().rhs_calls.sum()

    assert calls(True) < calls(False)


def test_short_launches_keep_the_bits(decay, device):
    whole, short = (
        solve(decay, [1, 2], [1, 5], RATES, device=device, launch_attempts=n).y for n in (-1, 3)
    )
    assert_array_equal(short, whole)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"y": np.ones((4, 2), np.float32)}, "float32.*float64"),
        ({"y": np.ones((2, 4))}, r"\(2, 4\).*\(2, 2\)"),
        ({"y": np.ones((5, 2))}, "max_cells"),
        ({"y": [[1.0, 1.0]]}, "must be an array"),
        ({"y": np.broadcast_to([1.0, 1], (4, 2))}, "read-only"),
        ({"params": None}, "params is missing"),
        ({"params": np.ones((3, 2))}, r"\(3, 2\).*\(4, 2\)"),
        ({"params": np.broadcast_to(1.0, (4, 2))}, "broadcast"),
        ({"active": np.ones(8, bool)[::2]}, "contiguous"),
        ({"reached": np.ones((2, 4)).T}, "strides"),
        ({"t1": None}, "t1 or times"),
        ({"resume": True}, "pauses=True"),
    ],
)
def test_bad_cells_are_refused(decay, arguments, words):
    y = np.ones((4, 2))
    with pytest.raises(ValueError, match=words):
        Stepper(decay, y).advance(**{"y": y, "t1": 1, "params": [1, 1], **arguments})


def check_sizes(model, rate):
    y, sizes = np.ones((3, 3)), np.array([1, 2, 3], np.int32)
    Stepper(model, y).advance(y, 0, 1, sizes=sizes)
    assert_allclose(y, np.exp(-rate * sizes[:, None] * np.tri(3)), rtol=1e-3)


def test_cells_of_different_sizes():
    check_sizes(pickle.loads(pickle.dumps(Model.from_c(ANY_SIZE, 3, any_size=True))), 1)


def test_function_pointers(tmp_path):
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "f.so"]
    subprocess.run(command, input=ANY_SIZE, text=True, check=True)
    model = Model.from_functions(ctypes.CDLL(tmp_path / "f.so").rhs, 3, user_data=np.array([0.5]))
    check_sizes(model, 0.5)
    assert_allclose(solve(model, [1, 1, 1], [1]).y, np.exp(-1.5), rtol=1e-4)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(model)
    with pytest.raises(ValueError, match="ctypes pointer"):
        Model.from_functions(lambda: 0, 3)
