import numpy as np
import polysoda
import pytest
import sbml_text as s
from numpy.testing import assert_allclose, assert_array_equal
from polysoda import Model, solve

T = np.arange(6.0)
CLOCK = s.parameter("x", 0), s.rate("x", 1)

# With x = t: how often each has fired by the times in T.
COUNTS = [
    ("time >= 2", True, [0, 0, 1, 1, 1, 1]),
    ("time > 2", True, [0, 0, 0, 1, 1, 1]),
    ("!(time < 2)", True, [0, 0, 1, 1, 1, 1]),
    ("time >= 5", True, [0, 0, 0, 0, 0, 1]),
    ("time == 2", True, [0, 0, 1, 1, 1, 1]),
    ("time >= 2 && time <= 2", True, [0, 0, 1, 1, 1, 1]),
    ("rem(time, 2) == 0", False, [1, 1, 2, 2, 3, 3]),
    ("time > 2.5 && time < 2.500001", True, [0, 0, 0, 1, 1, 1]),
    ("time >= 0", True, [0, 0, 0, 0, 0, 0]),
    ("time >= 0", False, [1, 1, 1, 1, 1, 1]),
    ("time <= 0", False, [1, 1, 1, 1, 1, 1]),
    ("time > 0", True, [0, 1, 1, 1, 1, 1]),
    ("sin(time) > 0", True, [0, 1, 1, 1, 1, 1]),
    ("sin(time) <= 0", False, [1, 1, 1, 1, 2, 2]),
    ("ceil(time / 9) >= 1", True, [0, 1, 1, 1, 1, 1]),
    ("ceil(sin(2 * time) / 2) == 1", True, [0, 1, 1, 1, 2, 2]),
    ("piecewise(1, time > 0, 0) == 1", True, [0, 1, 1, 1, 1, 1]),
    ("piecewise(1, time >= 2, 0) > 0.5", True, [0, 0, 1, 1, 1, 1]),
    ("piecewise(1, time > 2, 0) >= 0.5", True, [0, 0, 0, 1, 1, 1]),
    ("rem(time, 2) < 1", True, [0, 0, 1, 1, 2, 2]),
    ("rem(time, 2) > 0", True, [0, 1, 1, 2, 2, 3]),
    ("time - 2 * floor(time / 2) == 1", True, [0, 1, 1, 2, 2, 3]),
    ("x > 0", True, [0, 1, 1, 1, 1, 1]),
    ("x >= 0", True, [0, 0, 0, 0, 0, 0]),
    ("x <= 0", False, [1, 1, 1, 1, 1, 1]),
    ("x < 0", False, [0, 0, 0, 0, 0, 0]),
    ("x > 2.5 && x < 2.501", True, [0, 0, 0, 1, 1, 1]),
    ("xor(x > 0.5, x > 1.5, x > 3.5)", True, [0, 1, 1, 1, 2, 2]),
    ("x > 1.5 || time > 3.5", True, [0, 0, 1, 1, 1, 1]),
    ("sin(4 * x) > 0.9", True, [0, 1, 2, 2, 3, 4]),
    ("floor(x + 0.5) == 2", True, [0, 0, 1, 1, 1, 1]),
    ("n0 > 1", True, [0, 0, 0, 0, 0, 0]),
    ("n0 >= 1", True, [0, 0, 1, 1, 1, 1]),
    ("n0 == 1", True, [0, 0, 1, 1, 1, 1]),
]


def run(*parts, t=T, **options):
    return solve(Model.from_sbml(s.document(*parts)), t_eval=t, **options)


@pytest.mark.parametrize("method", ["lsoda", "onestep"])
def test_triggers_fire_when_they_become_true(method, device):
    parts = list(CLOCK)
    for k, (trigger, initial, _) in enumerate(COUNTS):
        parts += s.parameter(f"n{k}", 0), s.event(trigger, initial, **{f"n{k}": f"n{k} + 1"})
    r = run(*parts, method=method, device=device)
    assert r.y.shape == (1, len(T), 1)
    counted = [(*case[:2], r[f"n{k}"][0].tolist()) for k, case in enumerate(COUNTS)]
    assert counted == COUNTS


@pytest.mark.parametrize("trigger", ["floor(time / 0.1) > n", "floor(time / 0.1) >= n + 1"])
def test_assignments_see_the_jump_that_fired_them(trigger):
    r = run(s.parameter("n", 0), s.event(trigger, n="floor(time / 0.1)"), t=[100.05])
    assert r["n"] == 1000 and r.event_counts == 1000


def test_a_pulse_that_a_clock_times_is_not_stepped_over():
    pulse = s.rate("n", "piecewise(1, x > 500 && x < 510, 0)")
    r = run(*CLOCK, s.parameter("n", 0), pulse, t=np.linspace(0, 1000, 201))
    assert_allclose(r["n"][0, -1], 10, rtol=1e-4)


def test_tiny_states_that_all_start_at_zero_are_resolved():
    r = run(s.parameter("x", 0), s.rate("x", "1e-20 - 1e20 * x^2"))
    assert_allclose(r["x"][0], 1e-20 * np.tanh(T), rtol=1e-4)


def test_a_swept_threshold_with_resets(device):
    level = np.array([[0.7], [1.3], [7]])
    parts = *CLOCK, s.parameter("level", 1), s.event("x > level", x=0)
    r = run(*parts, params={"level": level[:, 0]}, device=device)
    assert_allclose(r["x"], T % level, atol=1e-9)
    assert_allclose(r.events(1)[0], [1.3, 2.6, 3.9])


def test_a_state_left_on_a_strict_threshold_can_fire_again():
    parts = s.parameter("x", 0), s.parameter("v", 1), s.rate("x", "v")
    r = run(*parts, s.event("x > 0.5", x=0.5, v=0), s.event("time >= 2.5", v=1))
    assert_allclose(r["x"][0, 1:], 0.5)
    assert r.events(0)[1].tolist() == [0, 1, 0]


def test_simultaneous_events_honour_their_attributes():
    r = run(
        *(s.parameter(name, 1) for name in "abcde"),
        s.event("time >= 1", a="b + 1", b="a + 2"),
        s.event("time >= 1", c="a"),
        s.event("time >= 1", old_values=False, d="a"),
        s.event("time >= 1 && a < 2", persistent=False, e=9),
    )
    assert [r[name][0, -1] for name in "abcde"] == [2, 3, 1, 2, 1]


def test_a_new_size_keeps_amounts():
    r = run(
        s.compartment("c", 2, False),
        *(s.species(name, initialConcentration=3) for name in ("kept", "ruled", "assigned")),
        s.rate("ruled", 0),
        s.event("time >= 1", inside=s.element("delay", s.math(0)), c=4, assigned=5),
    )
    assert_allclose([r[name][0, -1] for name in ("kept", "ruled", "assigned")], [6, 6, 10])
    assert_array_equal(r["[kept]"][0, :2], [3, 1.5])


def test_a_pulse_that_an_event_starts_is_not_stepped_over():
    r = run(
        *CLOCK,
        s.parameter("start", -1),
        s.parameter("dose", 0),
        s.rate("dose", "piecewise(1000, time > start + 0.3 && time < start + 0.301, 0)"),
        s.event("x > 1.5", start="time"),
    )
    assert_allclose(r["dose"][0], [0, 0, 1, 1, 1, 1], atol=1e-6)


def test_events_that_never_settle_fail_the_system():
    parts = s.parameter("a", 0), s.event("a < 1", False, a=2), s.event("a > 1", a=0)
    with pytest.warns(polysoda.FailureWarning, match="events"):
        assert not run(*parts).ok[0]


def test_a_broken_constraint_is_reported():
    parts = *CLOCK, s.parameter("most", 1), s.constraint("x < most")
    with pytest.warns(polysoda.ConstraintWarning, match="1 of 2 systems"):
        r = run(*parts, params={"most": [9, 2.5]})
    assert r.model.root_names == ("constraint 0",)
    assert_allclose(r.events(1)[0], [2.5])


def test_a_narrow_window_in_a_state_is_never_stepped_over():
    triggers = "x > at && x < at + 0.001", "abs(x - at) < 0.001"
    counters = [s.parameter(name, 0) for name in "ab"]
    events = [s.event(trigger, **{name: 1}) for name, trigger in zip("ab", triggers)]
    model = Model.from_sbml(s.document(*CLOCK, s.parameter("at", 1), *counters, *events))
    r = solve(model, t_eval=[100], params={"at": np.linspace(1, 99, 500)})
    assert r["a"].all() and r["b"].all()


def test_events_can_be_replayed_but_not_cut_into_calls():
    model = Model.from_sbml(s.document(*CLOCK, s.event("x > 1", x=0)))
    assert_allclose(polysoda.replay(model, None, 2.5).y[-1], 0.5)
    with pytest.raises(ValueError, match="afresh"):
        polysoda.Stepper(model, np.zeros((3, 1)))
