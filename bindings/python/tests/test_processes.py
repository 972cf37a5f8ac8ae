import concurrent.futures
import multiprocessing
import os
import pickle
import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from polysoda import Graph, Model, solve

RATES = np.random.default_rng(1).uniform(0, 2, (8, 50, 2))
# Hours of work.
ENDLESS = {"t_eval": [1.0], "params": [1, 1], "max_step": 1e-8, "max_steps": 10**9}

INTERRUPTED = f"""
import pickle, signal, sys, numpy, polysoda
signal.signal(signal.SIGINT, signal.default_int_handler)
model = pickle.loads(bytes.fromhex(sys.argv[1]))
try:
    polysoda.solve(model, numpy.ones((10000, 2)), device=sys.argv[2], **{ENDLESS},
                   progress=lambda *_: print("running", flush=True))
except KeyboardInterrupt:
    print("interrupted", polysoda.solve(model, [1, 1], [1], [1, 1], device=sys.argv[2]).ok)
"""


def solve_each(pool, model, device="cpu"):
    futures = [pool.submit(solve, model, [1, 2], [1], rates, device=device) for rates in RATES]
    for future, rates in zip(futures, RATES):
        assert_array_equal(future.result().y, solve(model, [1, 2], [1], rates, device=device).y)


def test_models_of_every_origin_can_be_pickled(decay):
    graph = Graph(2, 2)
    for i in range(2):
        graph.set_derivative(i, -graph.param(i) * graph.state(i))
    built = Model.from_graph(graph, state_names=["a", "b"])
    graph.set_derivative(0, 1)  # comes too late for the model, and for its copy
    traced = Model.from_python(lambda t, y, p: -p * y, 2, 2, state_names=["a", "b"])
    for model in (decay, built, traced):
        copy = pickle.loads(pickle.dumps(model))
        assert copy.info == model.info
        assert_array_equal(*(solve(m, [1, 2], [1], RATES[0])["a"] for m in (copy, model)))


def test_threads_share_a_model(decay, device):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        solve_each(pool, decay, device)
    decay.release()
    assert solve(decay, [1, 2], [1], [1, 1], device=device).ok[0]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_processes_take_a_model_and_return_results(decay, start):
    solve(decay, [1, 2], [1], [1, 1], device="cpu")
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context(start)) as pool:
        solve_each(pool, decay)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_uses_an_inherited_model_on_the_cpu(decay):
    def child():
        r = solve(decay, [1, 2], [1], RATES[0])
        assert r.ok.all() and r.device == "cpu"

    solve(decay, [1, 2], [1], RATES[0])
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_dask_workers(decay):
    dask = pytest.importorskip("dask")
    tasks = [dask.delayed(solve)(decay, [1, 2], [1], rates, device="cpu") for rates in RATES[:2]]
    first, _ = dask.compute(*tasks, scheduler="processes", num_workers=2)
    assert_array_equal(first.y, solve(decay, [1, 2], [1], RATES[0], device="cpu").y)


def test_other_threads_run_during_a_solve(decay):
    """The ticker gets to run between two reports only if the solver has let go of the GIL."""
    ticks, seen, done = [0], [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks[0] += 1

    def progress(finished, total):
        seen.append(ticks[0])
        if len(seen) > 1 and seen[-1] > seen[-2] + 5 or len(seen) == 100:
            raise InterruptedError

    threading.Thread(target=tick).start()
    with pytest.raises(InterruptedError):
        solve(decay, np.ones((100, 2)), device="cpu", threads=1, progress=progress, **ENDLESS)
    done.set()
    assert len(seen) < 100


def test_ctrl_c_stops_a_solve_and_the_model_still_works(decay, device, start_python):
    child = start_python("-c", INTERRUPTED, pickle.dumps(decay).hex(), device)
    assert child.stdout.readline() == "running\n"
    child.send_signal(signal.SIGINT)
    *reports, last = child.communicate(timeout=60)[0].splitlines()
    assert last == "interrupted [ True]"
    assert len(reports) < 10  # they come ten times a second


def test_a_terminal_shows_a_bar(decay, start_python):
    script = INTERRUPTED.replace('lambda *_: print("running", flush=True)', "None")
    ours, theirs = os.openpty()
    child = start_python("-c", script, pickle.dumps(decay).hex(), "cpu", stderr=theirs)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b" of 10,000 systems" in terminal.read(1000)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
