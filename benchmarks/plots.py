"""Work-precision plots. Only this module needs matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt
from equal_error import Run, read_targets, series
from tables import only_device

# solver: line and marker. `auto` lies on top of the family that it chose.
STYLES = {"lsoda": "C0o-", "onestep": "C1s-", "auto": "kx:"}
ROWS, COLUMNS = 2, 4


def plot_work_precision(runs: list[Run], path: Path) -> None:
    """One panel a workload: time against median error, without the runs that had failures."""
    runs = [run for run in runs if run.solver in STYLES and not run.failed]
    figure, grid = plt.subplots(ROWS, COLUMNS, figsize=(12, 6), layout="constrained")
    *panels, key = grid.flat
    for panel, (workload, target) in zip(panels, read_targets().items(), strict=True):
        for solver, style in STYLES.items():
            points = series(runs, workload, solver)
            errors, times = [run.median for run in points], [run.time for run in points]
            panel.plot(errors, times, style, markersize=5, label=solver)
        panel.axvline(target.median, color="0.6", linewidth=1, label="target error")
        panel.set(title=workload, xscale="log", yscale="log")
        panel.tick_params(which="minor", labelbottom=False)
        panel.grid(alpha=0.25)
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", title=only_device(runs))
    figure.supxlabel("median error")
    figure.supylabel("nanoseconds per system")
    figure.savefig(path, dpi=100)
