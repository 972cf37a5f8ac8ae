"""Timed runs, and the arithmetic that compares solvers at equal error."""

import csv
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

HERE = Path(__file__).resolve().parent
P99_ALLOWANCE = 3  # times LSODA's own 99th percentile


@dataclass(frozen=True)
class Run:
    """One solver on one workload at one tolerance."""

    workload: str
    solver: str
    scale: float
    time: float  # nanoseconds a system
    failed: int
    median: float
    p99: float
    rtol: float = math.nan
    method: str = ""
    device: str = ""
    asked: str = ""  # the device, as the command line named it
    systems: int = 0
    states: int = 0
    outputs: int = 1
    operations: float = math.nan  # for one system, roughly


@dataclass(frozen=True)
class Target:
    """The largest errors that count as equal."""

    median: float
    p99: float

    def met_by(self, run: Run) -> bool:
        return run.median <= self.median and run.p99 <= self.p99


def read_rows(path: Path) -> list[dict[str, str]]:
    """The rows of a CSV file, which may be several outputs end to end."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if list(row) != list(row.values())]


def read_runs(path: Path) -> list[Run]:
    try:
        return [
            Run(
                workload=row["workload"],
                solver=row["solver"],
                scale=float(row["tolerance_scale"]),
                time=float(row["ns_per_system"]),
                failed=int(row["failed"]),
                median=float(row["median_error"]),
                p99=float(row["p99_error"]),
                rtol=float(row.get("rtol", "nan")),
                method=row.get("method", ""),
                device=row.get("device", ""),
                asked=row.get("asked", ""),
                systems=int(row.get("systems", 0)),
                states=int(row.get("states", 0)),
                outputs=int(row.get("outputs", 1)),
                operations=float(row.get("operations", "nan")),
            )
            for row in read_rows(path)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a table of timed runs: {error}") from error


def read_targets() -> dict[str, Target]:
    return {
        row["workload"]: Target(float(row["median_error"]), P99_ALLOWANCE * float(row["p99_error"]))
        for row in read_rows(HERE / "targets.csv")
    }


def series(runs: Iterable[Run], workload: str, solver: str) -> list[Run]:
    """From loose to tight, with the fastest run at each tolerance."""
    chosen = [run for run in runs if (run.workload, run.solver) == (workload, solver)]
    by_scale = {run.scale: run for run in sorted(chosen, key=lambda run: -run.time)}
    return sorted(by_scale.values(), key=lambda run: -run.scale)


def fraction_to(error: float, loose: float, tight: float) -> float:
    """Where `error` lies from one run's error (0) to another's (1), on a log scale."""
    return math.log(error / loose) / math.log(tight / loose)


def time_between(loose: Run, tight: Run, fraction: float) -> float:
    return loose.time * math.pow(tight.time / loose.time, fraction)


def crossing(loose: Run, tight: Run, target: Target) -> float:
    """The time at the point between two runs where both limits come to be met."""
    limits = ((target.median, loose.median, tight.median), (target.p99, loose.p99, tight.p99))
    fraction = max(fraction_to(limit, high, low) for limit, high, low in limits if high > limit)
    return time_between(loose, tight, fraction)


def time_at_target(runs: list[Run], target: Target) -> float | None:
    """A series' time at equal error, or None if no run is good enough. Never extrapolates."""
    times = [run.time for run in runs if not run.failed and target.met_by(run)]
    times += [
        crossing(loose, tight, target)
        for loose, tight in pairwise(runs)
        if not (loose.failed or tight.failed or target.met_by(loose)) and target.met_by(tight)
    ]
    return min(times, default=None)


def peer_time_at_target(runs: list[Run], target: Target) -> float | None:
    """The same, in a peer's favour: failures are forgiven, and a short series is extended."""
    runs = [replace(run, failed=0) for run in runs]
    time = time_at_target(runs, target)
    if len(runs) < 2 or (time is not None and not target.met_by(runs[0])):
        return time
    loose, tight = runs[-2:] if time is None else runs[:2]
    return time_between(loose, tight, fraction_to(target.median, loose.median, tight.median))


def best_times(
    runs: list[Run],
    prefixes: str | tuple[str, ...],
    rule: Callable[[list[Run], Target], float | None] = time_at_target,
) -> dict[str, float]:
    """For each workload, the least time at equal error of the solvers whose names begin so."""
    solvers = {run.solver for run in runs if run.solver.startswith(prefixes)}
    best = {}
    for workload, target in read_targets().items():
        found = [rule(series(runs, workload, solver), target) for solver in solvers]
        if times := [time for time in found if time is not None]:
            best[workload] = min(times)
    return best


def recorded_times(prefixes: str | tuple[str, ...]) -> dict[str, float]:
    """best_times for the peers that were recorded on an H100."""
    return best_times(read_runs(HERE / "peers_h100.csv"), prefixes, peer_time_at_target)
