import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polysoda import Change, Ending, FailureWarning, Model, RootRule, solve

NAN = np.nan


@pytest.fixture(scope="module")
def tank():
    return Model.from_python(
        lambda t, y, p: p,
        observe=lambda t, y, p: y**2,
        state_names=["level"],
        param_names=["inflow"],
        observable_names=["square"],
        y0=[0],
        params=[0],
    )


@pytest.fixture(scope="module")
def ball():
    def bounce(t, y, p, fired):
        y[1] = np.where(fired[0], -0.5 * y[1], y[1])

    model = Model.from_python(
        lambda t, y, p: [y[1], -2],
        y0=[1, 0],
        roots=lambda t, y, p: [y[0]],
        on_root=bounce,
        root_rules=RootRule(direction=-1),
    )
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    ("schedule", "want"),
    [
        (Change.bolus([2.5, 1], "level", [10, 1]), [[1, 1, 11]]),
        (Change.bolus(0.5, 0, 1, period=1, count=2), [[1, 2, 2]]),
        (Change.infusion(0.5, "level", 2, 1), [[1, 2, 2]]),
        ([Change.set_state(1, 0, 5), Change.bolus(1, 0, 1)], [[6, 6, 6]]),
        (Change.set_param([1, 2], "inflow", [1, -3]), [[0, 1, -2]]),
        (Change.linear_param([0, 4], "inflow", [0, 8]), [[1, 4, 9]]),
        (Change.bolus([[NAN, 2], [3, 1]], 0, [[1], [2]]), [[0, 1, 1], [2, 2, 4]]),
        (Change.bolus([], 0, 1), [[0, 0, 0]]),
    ],
)
def test_schedules(tank, schedule, want):
    r = solve(tank, t_eval=[1, 2, 3], schedule=schedule, device="cpu")
    assert_allclose(r["level"], want, atol=1e-5)


def test_a_schedule_is_sorted_the_way_each_system_runs(tank):
    doses = Change.bolus([1, 2], 0, [1, 10])
    r = solve(tank, t_eval=[[1.5], [1.5]], t0=[0, 3], schedule=doses, device="cpu")
    assert_allclose(abs(r["level"]), [[1], [10]])


def test_a_bad_schedule_is_named(tank):
    for schedule, message in [
        (Change.bolus([1, 2], 0, [1, 2, 3]), r"t \(2,\), value \(3,\)"),
        (Change.bolus(1, 0, [1, 2, 3]), r"\[:, None\]"),
        (Change.bolus(1, 0, np.ones((3, 1))), r"\(3, 1\), but y0 has shape \(2, 1\)"),
        (Change.bolus(1, "depth", 1), "level"),
        (Change.bolus(1, 0, 1, period=1, count=1.5), "whole"),
        ([(1, 0, 1)], "Change"),
    ]:
        with pytest.raises(ValueError, match=message):
            solve(tank, [[0], [0]], [1], schedule=schedule)


def test_breakpoints_catch_a_narrow_pulse():
    source = "void rhs(double t, const double *y, const double *p, double *f)"
    model = Model.from_c(source + "{ f[0] = t >= 5 && t < 5.001 ? 1000 : 0; }", 1, opaque=True)
    r = solve(model, [0], [100], breakpoints=[5.001, 5], device="cpu")
    assert_allclose(r.y, 1, rtol=1e-4)


def test_columns_summaries_and_ragged_times(tank):
    outputs = {"columns": ["square"], "summarise": ["level"], "final_y": True}
    r = solve(tank, t_eval=[[1, 2], [3]], params=[2], device="cpu", **outputs)
    assert_allclose(r["square"], [[4, 16], [36, NAN]], rtol=1e-5)
    assert_allclose(r.final_y, [[4], [6]], rtol=1e-5)
    assert_allclose(r.summary("level"), [[4, 9], [0, 0], [0, 0], [4, 6], [2, 3]], atol=1e-4)
    with pytest.raises(KeyError, match="columns"):
        r["level"]


def test_roots_change_or_stop_a_system(ball, device):
    r = solve(ball, t_eval=[2.6], event_y=True, device=device)
    times, roots = r.events(0)
    assert_allclose(times, [1, 2, 2.5], rtol=1e-5)
    assert roots.tolist() == [0] * 3 and r.event_counts[0] == 3
    assert_allclose(r.event_y[0, :3, 1], [-2, -1, -0.5], rtol=1e-4)
    assert_array_equal(r.event_directions[0, :3], -1)
    r = solve(ball, t_eval=[2.6], root_rules=[RootRule("stop")], event_y=True, device=device)
    assert r.ok[0] and r.ending[0] == Ending.STOPPED_AT_ROOT and np.isnan(r.y).all()


def test_a_full_event_buffer_is_reported(ball):
    with pytest.warns(FailureWarning, match="max_events=3"):
        r = solve(ball, t_eval=[2.6], max_events=2, device="cpu")
    assert len(r.events(0)[0]) == 2


def test_steady_states_and_nonnegative_ones(decay):
    options = {"steady_time": 5, "nonnegative": ["a", 1], "atol": 1e-3, "device": "cpu"}
    r = solve(decay, [1, 1], np.arange(1000), [1, 2], **options)
    assert r.ok[0] and r.ending[0] == Ending.STEADY and r.t_reached[0] < 999
    assert np.nanmin(r.y) >= 0
