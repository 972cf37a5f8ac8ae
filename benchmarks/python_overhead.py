#!/usr/bin/env python3
"""Times what the installed Python package adds to the C library. Figures are medians."""

import functools
import importlib.util
import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polysoda

START, RATES = np.array([1.0, 0, 0]), np.array([0.04, 3e7, 1e4])
MILLION = 2**20


def measure(repeats: int, *arguments: Any, **options: Any) -> tuple[float, float]:
    """Seconds for a warm call in all, and outside psoda_solve."""
    totals, outside = [], []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        result = polysoda.solve(*arguments, rtol=1e-6, atol=1e-10, **options)
        totals.append(time.perf_counter() - start)
        outside.append(totals[-1] - result.report.seconds)
        if result.report.failures:
            raise SystemExit(repr(result))
        del result
    return statistics.median(totals[2:]), statistics.median(outside[2:])


def show(case: str, seconds: tuple[float, float], goal: str) -> None:
    print(f"| {case} | {1e6 * seconds[0]:,.0f} | {1e6 * seconds[1]:,.0f} | {goal} |", flush=True)


def uploaders() -> Iterator[tuple[str, Callable[[Any], Any]]]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("JAX_ENABLE_X64", "true")
    for name in filter(importlib.util.find_spec, ("cupy", "torch", "jax")):
        module = importlib.import_module(name)
        if name == "torch":
            yield name, functools.partial(module.tensor, device="cuda")
        else:
            yield name, module.device_put if name == "jax" else module.asarray


def main() -> None:
    source = (Path(__file__).parent / "models/robertson.c").read_text()
    model = polysoda.Model.from_c(source, n_states=3, n_params=3)
    rates = RATES * 3.0 ** np.random.default_rng(1).uniform(-1, 1, (MILLION, 3))
    starts, end = np.tile(START, (MILLION, 1)), np.array([1e5])
    print("| Robertson | In all (µs) | Outside C (µs) | Goal (µs) |\n|---|--:|--:|---|")
    for horizon in (0.1, 1e5):
        seconds = measure(5000, model, START, np.array([horizon]), RATES, device="cpu")
        show(f"one system to t = {horizon:g}, CPU", seconds, "50 in all")
    report = polysoda.solve(model, START, end, rates[:10000]).report
    if report.device != "cuda":
        print(f"\nThe rest needs a GPU: {report.reason}")
        return
    show("2^20 systems, NumPy to NumPy", measure(9, model, starts, end, rates), "25,000 in all")
    for name, upload in uploaders():
        for count, repeats in ((1024, 300), (MILLION, 9)):
            seconds = measure(repeats, model, upload(starts[:count]), end, upload(rates[:count]))
            show(f"{count:,} systems, {name}", seconds, "100 outside C")
    print(f"\nOn {report.device_name}")


if __name__ == "__main__":
    main()
