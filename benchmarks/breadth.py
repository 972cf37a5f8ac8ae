"""Every model at several batch sizes, output counts and tolerances, with the worst cases first."""

import math

from equal_error import Run
from tables import figure, markdown

ALL_MODELS = "workloads,others"
BATCHES = "1,32,256,1000,10000"
MANY_OUTPUTS = "1000"
DEVICE_ALLOWANCE = 1.5  # times the better device's time

Options = dict[str, str]

# At the nominal tolerances unless they say otherwise, and with one output.
SWEEPS: list[Options] = [
    {"variants": "auto,opaque", "scales": "1"},
    {"variants": "auto", "rtols": "1e-3,1e-10"},
    {"variants": "auto", "scales": "1", "outputs": MANY_OUTPUTS},
    {"variants": "auto", "scales": "1", "systems": "1,1000,10000"},
]
BUILT: Options = {"scales": "1", "workloads": "robertson,hires"}


def is_on_cpu(run: Run) -> bool:
    return run.device.startswith("CPU")


def cvode_time(runs: list[Run], like: Run) -> float:
    """CVODE's better method on the same problem, in the batch that is nearest in size."""
    same = [
        run
        for run in runs
        if run.solver.startswith("cvode")
        and not run.failed
        and (run.workload, run.rtol, run.outputs) == (like.workload, like.rtol, like.outputs)
    ]
    if not same:
        return math.nan
    nearest = min(same, key=lambda run: abs(math.log(run.systems / like.systems)))
    return min(run.time for run in same if run.systems == nearest.systems)


def optional(value: float) -> str:
    return figure(value) if value > 0 else "-"


def breadth_table(runs: list[Run]) -> tuple[str, bool]:
    """The table, and whether every system succeeded."""
    own = [run for run in runs if not run.solver.startswith("cvode")]
    gains = {run: cvode_time(runs, run) / run.time for run in own}
    own.sort(
        key=lambda run: (gains[run] if gains[run] > 0 else math.inf, run.operations / run.time)
    )
    header = ["model", "variant", "family", "states", "systems", "outputs", "rtol", "error"]
    header += ["ns a system", "over CVODE", "GFLOP/s", "GB/s of results", "failed"]
    rows = [
        [
            *(run.workload, run.solver, run.method, str(run.states), f"{run.systems:,}"),
            *(f"{run.outputs:,}", f"{run.rtol:.0e}", f"{run.median:.0e}", figure(run.time)),
            *(optional(gains[run]), optional(run.operations / run.time)),
            *(figure(8 * run.states * run.outputs / run.time), str(run.failed)),
        ]
        for run in own
    ]
    devices = ", ".join(sorted({run.device for run in own}))
    text = f"At equal tolerances, the least gain first ({devices}):\n\n{markdown(header, rows)}"
    return text, not any(run.failed for run in own)


def device_time(runs: list[Run], like: Run, on_cpu: bool) -> float:
    """Where the CPU left a long batch out, its time for one system in the largest stands in."""
    chosen = [run for run in runs if run.workload == like.workload and is_on_cpu(run) == on_cpu]
    within = [run for run in chosen if run.systems <= like.systems]
    if not within:
        raise ValueError(f"{like.workload} needs runs on both devices")
    return min(within, key=lambda run: (-run.systems, run.time)).time


def devices_table(runs: list[Run]) -> tuple[str, bool]:
    """The table, and whether the automatic choice stays within its allowance everywhere."""
    forced = [run for run in runs if run.asked != "auto"]
    ratios: dict[str, dict[int, tuple[float, bool]]] = {}
    for run in runs:
        if run.asked == "auto":
            times = {on_cpu: device_time(forced, run, on_cpu) for on_cpu in (True, False)}
            ratio = times[is_on_cpu(run)] / min(times.values())
            ratios.setdefault(run.workload, {})[run.systems] = (ratio, is_on_cpu(run))
    sizes = sorted({size for row in ratios.values() for size in row})
    rows = [
        [name, *(device_cell(*row[size]) if size in row else "-" for size in sizes)]
        for name, row in ratios.items()
    ]
    within = [ratio <= DEVICE_ALLOWANCE for row in ratios.values() for ratio, _ in row.values()]
    parts = [
        "Time of the device that `auto` chose (C or G) over the better one's, with host arrays:",
        markdown(["systems", *(f"{size:,}" for size in sizes)], rows),
        f"{sum(within)} of {len(within)} are within {DEVICE_ALLOWANCE}x.",
    ]
    return "\n\n".join(parts), bool(within) and all(within)


def device_cell(ratio: float, on_cpu: bool) -> str:
    text = f"{ratio:.2f} {'C' if on_cpu else 'G'}"
    return text if ratio <= DEVICE_ALLOWANCE else f"**{text}**"
