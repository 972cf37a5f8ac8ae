import functools
import math

import numpy as np
import pytest
from numpy import zeros
from numpy.testing import assert_allclose
from polysoda import Graph, Model, TraceError, solve
from polysoda._numpy_rules import UFUNCS
from polysoda._tracing import _array, _with_tracing_numpy

A = np.array([[-2.0, 1, 0], [1, -2, 1], [0, 1, -2]])
RULES = [getattr(np, name) for name in UFUNCS if isinstance(getattr(np, name, None), np.ufunc)]
LOGICAL = {"bitwise_and", "bitwise_or", "bitwise_xor", "invert"}


def flux(y):
    out = np.empty(3)
    out[:] = y[::-1]
    return out


def filled_in(t, y, p):
    dy = np.zeros(3)
    dy[0] = p[0] * y[1]
    dy[1:] += y[:-1] * t
    other = zeros((3,), dtype=float)
    other[2] = y[0]
    np.add.at(dy, [0, 0], y[1:])
    return dy + flux(y) + other


def in_place(t, y, p):
    matrix = np.eye(3)
    np.fill_diagonal(matrix, y)
    matrix.reshape(-1)[1] = p[0]
    dy = np.zeros_like(y, dtype=float)
    dy -= matrix.dot(y)
    return dy


def through_views(t, y, p):
    weights = np.zeros(3)
    np.cumsum(np.ones(3), out=weights)
    np.flipud(weights)[0] = 7
    return weights * y


class Holder:
    def rhs(self, t, y, p):
        dy = np.ones(3)
        dy[1] = y[0]
        return dy

    __call__ = rhs


IDIOMS = [
    filled_in,
    in_place,
    through_views,
    Holder().rhs,
    Holder(),
    lambda t, y, p: np.max([y, p], axis=0) + np.minimum.reduce([y, -y, p]),
    lambda t, y, p: np.linalg.solve([[1, y[0]], [y[1], 0]], [t, 1]),
    lambda t, y, p: np.exp([y[0], 1, t]) + np.max([y[0], 0]) + np.where([t > 0, True, False], 1, 2),
    functools.partial(lambda k, t, y, p: np.array([k * y[0], 1, t], dtype=float), 2),
    lambda t, y, p: [y[0] ** 2, 2 ** y[1], -y[2] % 0.3 + t // 0.4],
    lambda t, y, p: A @ y + y @ A + np.dot(A, p) + A.dot(y) + (y @ y) + np.outer(y, p) @ y,
    lambda t, y, p: np.linalg.inv(np.array([[2.0, 1], [1, 3]])) @ y[:2],
    lambda t, y, p: np.maximum(np.array([y[0], 0.2, t]), 0) + np.exp(np.array([y[0], 1])).sum(),
    lambda t, y, p: np.where(y > 0, np.sqrt(abs(y)), -y) + np.where(t < 1, 1, p[0]),
    lambda t, y, p: ((y > 0) & (p < 0)) * 2.0 + ((y > 0) | ~(p < 0)) * t,
    lambda t, y, p: np.concatenate([[0], np.diff(y), np.roll(y, 1), np.cumsum(p), np.zeros(1)]),
    lambda t, y, p: [np.sum(y), y.prod(), y.mean(), np.max(y), y.min(), sum(y), np.linalg.norm(y)],
    lambda t, y, p: np.hstack([np.clip(y, -0.5, p[0] ** 2), np.cross(y, p), np.append(y, t)]),
    lambda t, y, p: np.stack([y, p]).T.reshape(-1) * np.float64(2) + np.pad(y, (1, 2)),
    lambda t, y, p: np.interp(y, [-1, 0, 0, 1], [3, 1, 2, 5]) + np.interp(t, [0, 1], p[:2], 7, 8),
    lambda t, y, p: np.select([y < -1, y < 0], [p, y], 4) + np.polyval([1, 2, 3], t),
    lambda t, y, p: np.nan_to_num(np.where(y > 0, y, [np.nan, np.inf, 1]), nan=3, posinf=4),
    lambda t, y, p: np.sin(t + np.arange(3)) * y[np.array([2, 0, 1])] + np.diag(p) @ y,
    lambda t, y, p: np.linalg.solve(A, y) + (3 * y).astype(int) + np.sum(y > 0) + np.any(y[:1]),
    lambda t, y, p: np.linalg.solve(np.array([[0, y[0], 1], [y[1], t, 0], [p[0], 2, 1]]), y),
    lambda t, y, p: np.linalg.inv(A + np.outer(y, p))[1] + np.linalg.det(np.diag(y) + t * A),
    lambda t, y, p: [np.linalg.det(np.outer([0, 1, 2], y)), round(t), round(t, 1), *divmod(t, 0.3)],
    lambda t, y, p: np.piecewise(y, [y < 1, y < 0], [lambda x: x * t, 2, np.sin]),
    lambda t, y, p: [np.piecewise(t, t > 0, [3]), np.linalg.norm(y, 1), np.linalg.norm(y, np.inf)],
]


def observed(function, points):
    """The compiled values of function(t, y, p) at each row of (t, y, p)."""
    model = Model.from_python(lambda t, y, p: 0 * y, 3, 3, observe=function)
    columns = range(3, 3 + model.n_observables)
    t, y, p = points[:, 0], points[:, 1:4], points[:, 4:]
    return solve(model, y, t[:, None], p, t0=t, columns=columns, device="cpu").y[:, 0]


def test_idioms_give_the_values_that_numpy_gives():
    points = np.random.default_rng(1).uniform(-2, 2, (4, 7))
    graph = Graph(3, 3)
    for idiom in IDIOMS:
        for t, *rest in points:
            y, p = np.array(rest[:3]), np.array(rest[3:])
            assert_allclose(folded(idiom, graph, t, y, p), idiom(t, y, p), 1e-13, 1e-13)


def folded(function, graph, t, y, p):
    """Traces on constants, which the graph evaluates as it goes."""
    y, p = (_array(lambda i, x=x: graph.expr(x[i]), len(x)) for x in (y, p))
    return [float(x) for x in _with_tracing_numpy(function)(graph.expr(t), y, p)]


@pytest.mark.parametrize("ufunc", RULES, ids=lambda ufunc: ufunc.__name__)
def test_each_ufunc_means_what_it_does_in_numpy(ufunc):
    graph = Graph(1)
    values = [True, False] if ufunc.__name__ in LOGICAL else [-2.5, -1, 0, 0.1, 0.5, 1, 3, np.nan]
    grid = [axis.ravel() for axis in np.meshgrid(*[values] * ufunc.nin)]
    if ufunc is np.floor_divide:
        grid = [axis[grid[1] != 0] for axis in grid]
    with np.errstate(all="ignore"):
        want = ufunc(*grid).astype(float)
    assert_allclose([ufunc(*map(graph.expr, xs)).value for xs in zip(*grid)], want, rtol=1e-14)


def test_traced_functions_compile_to_the_same_values():
    points = np.random.default_rng(2).uniform(-2, 2, (40, 7))

    def everything(t, y, p):
        first = [filled_in(t, y, p), in_place(t, y, p)]
        return np.concatenate(first + [idiom(t, y, p) for idiom in IDIOMS[13:]])

    want = [everything(x[0], x[1:4], x[4:]) for x in points]
    assert_allclose(observed(everything, points), want, 1e-12, 1e-12)


def test_a_function_written_for_scipy_gives_scipy_s_answer():
    integrate = pytest.importorskip("scipy.integrate")

    def pendulum(t, y, damping, drive):
        angle, speed = y
        return [speed, -damping * speed - np.sin(angle) + drive * np.cos(t)]

    model = Model.from_python(lambda t, y, p: pendulum(t, y, *p), y0=[1, 0], params=[0.2, 0.5])
    tight = {"t_eval": [1, 5], "rtol": 1e-10, "atol": 1e-12}
    want = integrate.solve_ivp(pendulum, (0, 5), [1, 0], args=(0.2, 0.5), **tight)
    assert_allclose(solve(model, **tight).y[0], want.y.T, atol=1e-8)


def test_a_mass_matrix_that_needs_row_exchanges():
    def rotating(t, y):
        mass = np.array([[np.cos(y[0]), -np.sin(y[0])], [np.sin(y[0]), np.cos(y[0])]])
        return np.linalg.solve(mass, mass @ [1, 1e4 * (y[0] - y[1])])

    r = solve(Model.from_python(rotating, y0=[0, -1e-4]), t_eval=[np.pi / 2, 10])
    assert_allclose(r.y[0], r.t[:, None] - [0, 1e-4], rtol=1e-6)


def test_functions_that_numba_compiles_are_traced():
    numba = pytest.importorskip("numba")
    twice = numba.njit(lambda x: 2 * x)
    model = Model.from_python(numba.njit(lambda t, y: np.ones(1) - twice(y)), 1)
    assert solve(model, [0.5], 1).y == 0.5


def test_zeros_of_a_constant_matrix_stay_out_of_the_jacobian():
    assert Model.from_python(lambda t, y: A @ y, 3).info.nonzeros == 7


def test_tracing_leaves_the_function_as_it_was():
    Model.from_python(filled_in, 3, 3)
    assert filled_in(0.0, np.ones(3), np.ones(3)).dtype == np.float64


def masked(t, y):
    y[y < 0] = 0
    return y


def guarded(t, y):
    try:
        return [math.log(y[0]), 0]
    except ValueError:
        return [0, 0]


def half_set(t, y):
    dy = np.empty(2)
    dy[0] = 1
    return dy


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda t, y: y if t > 1 else -y, "np.where"),
        (lambda t, y: [max(y[0], 0), 0], "np.maximum"),
        (lambda t, y: y * (0 < t < 1), "&"),
        (lambda t, y: [len(t), 0], "NumPy"),
        (lambda y, t: [y[0], 0], "t comes first"),
        (lambda t, y: [y["x"], 0], "not among the names"),
        (masked, "np.where"),
        (lambda t, y: [math.sin(t), 0], "np.sin"),
        (lambda t, y: [math.floor(t), 0], "np.sin"),
        (lambda t, y: A[int(t), :2], "np.interp"),
        (lambda t, y: np.linalg.eigvals(np.outer(y, y)), "linalg.eigvals cannot"),
        (lambda t, y: np.ones((2, 2), bool) @ (y > 0), r"\|"),
        (lambda t, y: y * np.sum(y, dtype=int), "np.trunc"),
        (lambda t, y: (y > 0) + (y > 1), r"\|"),
        (guarded, "np.sin"),
        (lambda t, y: np.nextafter(y, 1), "nextafter"),
        (lambda t, y: [y[0]], "1 values for 2 states"),
        (lambda t, y: None, "no value"),
        (half_set, "no value at index 1"),
        (lambda t, y, p: p[0] * y, "p has 0"),
        (lambda t, y, a, b: y, r"\*p"),
    ],
)
def test_what_cannot_be_traced_shows_the_rewrite(function, advice):
    with pytest.raises(TraceError, match=advice):
        Model.from_python(function, 2)


def test_a_graph_refuses_what_is_not_its_own():
    graph = Graph(1)
    with pytest.raises(ValueError, match="another graph"):
        graph.state(0) + Graph(1).state(0)
    with pytest.raises(ValueError, match="'pow' of 1"):
        graph.apply("pow", 1)
    with pytest.raises(ValueError, match="state"):
        graph.state(1)
