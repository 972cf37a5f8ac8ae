"""Markdown tables from timed runs."""

import math
from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from equal_error import Run, best_times, read_targets, recorded_times, series

VARIANTS = {
    "auto": "`auto`",
    "onestep": "`onestep`",
    "lsoda": "`lsoda`",
    "opaque": "`lsoda`, opaque",
}
GPU_PEERS = ("culsoda", "diffrax", "cubie", "accelerint", "mpgos", "gradsolve", "modax")
AUTO_ALLOWANCE = 1.5  # times the better family's time

Times = dict[str, float]


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{max(0, 2 - math.floor(math.log10(rounded)))}f}"


def cells(values: Times, workloads: list[str]) -> list[str]:
    """A figure for each workload, then their geometric mean if none is missing."""
    complete = all(name in values for name in workloads)
    mean = figure(geometric_mean(values[name] for name in workloads)) if complete else "-"
    return [*(figure(values[name]) if name in values else "-" for name in workloads), mean]


def only_device(runs: list[Run]) -> str:
    devices = sorted({run.device for run in runs})
    if len(devices) != 1:
        raise ValueError(f"a table needs runs from one device, and these have {devices}")
    return devices[0]


def baselines(cvode: list[Run], on_gpu: bool) -> dict[str, Times]:
    found = {}
    if cvode:
        found[f"CVODE ({only_device(cvode)})"] = best_times(cvode, "cvode")
    elif on_gpu:
        found["CVODE (16 cores, recorded)"] = recorded_times("cvode")
    if on_gpu:
        found["cuLsoda (H100, recorded)"] = recorded_times("culsoda")
        found["fastest peer (H100, recorded)"] = recorded_times(GPU_PEERS)
        found["yardstick LSODA (H100, recorded)"] = recorded_times("yardstick-lsoda")
    return found


def equal_error_tables(runs: list[Run]) -> str:
    own = [run for run in runs if run.solver in VARIANTS]
    device = only_device(own)
    workloads = [name for name in read_targets() if any(run.workload == name for run in own)]
    if not workloads:
        raise ValueError("none of these runs is of a workload with a target error")
    ours = {
        label: best_times(own, variant)
        for variant, label in VARIANTS.items()
        if any(run.solver == variant for run in own)
    }
    cvode = [run for run in runs if run.solver.startswith("cvode")]
    others = baselines(cvode, on_gpu=not device.startswith("CPU"))

    header = [*workloads, "geometric mean"]
    rows = [[label, *cells(times, workloads)] for label, times in (ours | others).items()]
    parts = [
        f"Nanoseconds per system at equal error ({device}):",
        markdown(["", *header], rows),
    ]
    for baseline, theirs in others.items():
        rows = [
            [label, *cells({w: theirs[w] / times[w] for w in times if w in theirs}, workloads)]
            for label, times in ours.items()
        ]
        parts.append(markdown([f"speed-up over {baseline}", *header], rows))
    if any(name not in times for times in ours.values() for name in workloads):
        parts.append("`-`: no run met the target error without failures.")
    return "\n\n".join(parts)


def auto_ratios(runs: list[Run], workload: str) -> dict[float, tuple[float, str]]:
    """For each rtol, auto's time over the better family's, and the family that auto chose.

    A run with failures takes for ever; the ratio is NaN where all three have them.
    """
    times = {
        solver: {r.rtol: math.inf if r.failed else r.time for r in series(runs, workload, solver)}
        for solver in ("auto", "lsoda", "onestep")
    }
    ratios = {}
    for run in series(runs, workload, "auto"):
        if not all(run.rtol in found for found in times.values()):
            raise ValueError(f"{workload} at rtol {run.rtol:g} needs runs of lsoda and onestep")
        better = min(times["lsoda"][run.rtol], times["onestep"][run.rtol])
        ratios[run.rtol] = (times["auto"][run.rtol] / better, run.method)
    return ratios


def auto_cell(ratio: float, method: str) -> str:
    text = f"{ratio:.2f} {method[:1].upper()}" if math.isfinite(ratio) else "failed"
    return text if ratio <= AUTO_ALLOWANCE else f"**{text}**"


def auto_table(runs: list[Run]) -> tuple[str, bool]:
    """The table, and whether auto stays within its allowance everywhere."""
    runs = [run for run in runs if run.solver in ("auto", "lsoda", "onestep")]
    ratios = {name: auto_ratios(runs, name) for name in dict.fromkeys(r.workload for r in runs)}
    rtols = sorted({rtol for row in ratios.values() for rtol in row}, reverse=True)
    rows = [
        [name, *(auto_cell(*row[rtol]) if rtol in row else "-" for rtol in rtols)]
        for name, row in ratios.items()
    ]
    within = [ratio <= AUTO_ALLOWANCE for row in ratios.values() for ratio, _ in row.values()]
    parts = [
        f"Time of `auto` over the better family's ({only_device(runs)}):",
        markdown(["rtol", *(f"{rtol:.0e}" for rtol in rtols)], rows),
        f"{sum(within)} of {len(within)} are within {AUTO_ALLOWANCE}x.",
        "The letter is the family that it chose: L for `lsoda`, O for `onestep`.",
    ]
    return "\n\n".join(parts), bool(within) and all(within)
