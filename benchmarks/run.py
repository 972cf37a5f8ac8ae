#!/usr/bin/env python3
"""Builds and runs polysoda's benchmarks, and prints Markdown tables. See docs/performance.md."""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from breadth import ALL_MODELS, BATCHES, BUILT, SWEEPS, Options, breadth_table, devices_table
from compile_times import MODELS, print_compile_table
from equal_error import HERE, Run, read_runs
from tables import auto_table, equal_error_tables

ROOT = HERE.parent
RTOLS = ",".join(f"1e-{digits}" for digits in range(3, 11))
FAMILIES = "auto,lsoda,onestep"

# mode: the options that it gives the measuring program, unless the command line does
MODES: dict[str, Options] = {
    "table": {},
    "plot": {"variants": FAMILIES, "rtols": RTOLS},
    "auto": {"variants": FAMILIES, "rtols": RTOLS, "workloads": f"{ALL_MODELS},testset"},
    "breadth": {"workloads": ALL_MODELS},
    "devices": {"variants": "auto", "scales": "1", "workloads": ALL_MODELS, "systems": BATCHES},
    "compile": {"variants": "auto", "workloads": ",".join(MODELS)},
    "scaling": {},
    "features": {},
    "all": {},
}
# mode: its table, and whether that meets the mode's goal
CHECKS = {"auto": auto_table, "breadth": breadth_table, "devices": devices_table}
PASSED_ON = {
    "workloads": "names, or the groups workloads, others and testset; for compile, "
    + ",".join(MODELS),
    "variants": "of auto,lsoda,onestep,opaque",
    "threads": "on the CPU, for CVODE too (default: one a core)",
    "scales": "of the nominal tolerances (default: those round the target error)",
    "rtols": "in place of --scales",
    "systems": "in a batch; a list times each",
    "outputs": "evenly spaced output times",
    "repeats": "take the best of this many runs",
    "storage": "auto, local or strided",
}
FOR_CVODE = ("workloads", "threads", "repeats")
FOR_CVODE_AT_EQUAL_TOLERANCES = (*FOR_CVODE, "scales", "rtols", "systems", "outputs")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "mode",
        nargs="?",
        choices=MODES,
        default="table",
        help="table (default) gives times at equal error; docs/performance.md describes the rest",
    )
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--sundials", type=Path, help="prefix of an optimised SUNDIALS 7, to build CVODE with")
    add("--no-cvode", action="store_true", help="do not time CVODE")
    add("--chemistry", type=Path, help="for features: a folder that chemistry/prepare.py wrote")
    add("--programs", type=Path, help="use the programs in this folder, and build nothing")
    add("--save", type=Path, help="keep the runs in this CSV file")
    add("--load", type=Path, nargs="+", help="read saved runs, and measure nothing")
    add("--image", type=Path, default=Path("work-precision.png"), help="where plot draws")
    for name, meaning in PASSED_ON.items():
        add(f"--{name}", help=meaning)
    return parser.parse_args()


def programs(arguments: argparse.Namespace) -> Path:
    """The folder of the measuring programs, built first unless the user named one."""
    if arguments.programs:
        return Path(arguments.programs).resolve()
    build = ROOT / "build-benchmarks"
    configure = ["cmake", "-S", str(ROOT), "-B", str(build), "-DCMAKE_BUILD_TYPE=Release"]
    if arguments.sundials:
        configure.append(f"-DPOLYSODA_SUNDIALS7={arguments.sundials.resolve()}")
    for line in (configure, ["cmake", "--build", str(build), "--target", "benchmarks"]):
        subprocess.run(line, check=True, stdout=sys.stderr)
    arguments.programs = build / "benchmarks"
    return build / "benchmarks"


def chosen_options(arguments: argparse.Namespace) -> Options:
    given = {name: value for name in PASSED_ON if (value := getattr(arguments, name))}
    return MODES[arguments.mode] | given


def command(program: Path, options: Options) -> list[str]:
    return [str(program), *(f"--{name}={value}" for name, value in options.items())]


def commands(arguments: argparse.Namespace) -> list[list[str]]:
    folder, options = programs(arguments), chosen_options(arguments)
    own, cvode, built = (folder / f"bench_{name}" for name in ("polysoda", "cvode", "built"))
    if arguments.mode == "devices":
        return [command(own, options | {"device": name}) for name in ("cpu", "cuda-host", "auto")]
    is_broad = arguments.mode == "breadth"
    sweeps = [sweep | options for sweep in SWEEPS] if is_broad else [options]
    planned = [command(own, sweep | {"device": arguments.device}) for sweep in sweeps]
    if is_broad and built.exists():
        planned.append(command(built, options | BUILT | {"device": arguments.device}))
    if arguments.mode not in ("table", "breadth") or arguments.no_cvode:
        return planned
    if not cvode.exists():
        print("CVODE is not timed: build it with --sundials PREFIX", file=sys.stderr)
        return planned
    names = FOR_CVODE_AT_EQUAL_TOLERANCES if is_broad else FOR_CVODE
    return planned + [command(cvode, {k: s[k] for k in names if k in s}) for s in sweeps]


def measure(arguments: argparse.Namespace) -> tuple[list[Run], bool]:
    """The runs, and whether every one could be made. The programs say why not."""
    planned = commands(arguments)
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.save or Path(folder, "runs.csv")
        with path.open("w") as output:
            statuses = [subprocess.call(line, cwd=ROOT, stdout=output) for line in planned]
        return read_runs(path), not any(statuses)


def report(arguments: argparse.Namespace, runs: list[Run]) -> bool:
    if not runs:
        raise ValueError("there are no runs to report")
    if arguments.mode in CHECKS:
        text, goal_is_met = CHECKS[arguments.mode](runs)
        print(text)
        return goal_is_met
    if arguments.mode == "plot":
        from plots import plot_work_precision

        plot_work_precision(runs, arguments.image)
        print(f"drew {arguments.image}")
    else:
        print(equal_error_tables(runs))
    return True


def own_table_commands(arguments: argparse.Namespace) -> list[list[str | Path]]:
    """The programs of scaling and features, which print their own tables."""
    folder, device = programs(arguments), arguments.device
    if arguments.mode == "scaling":
        places = [device, "cuda-host"] if device == "cuda" else [device]
        return [[folder / "bench_scaling", place] for place in places]
    planned: list[list[str | Path]] = [
        [folder / name, device] for name in ("bench_events", "bench_failures")
    ]
    if device == "cuda" and (folder / "bench_cells").exists():
        planned.append([folder / "bench_cells"])
    if arguments.chemistry:
        cases = arguments.chemistry.resolve()
        planned.append([HERE / "chemistry/run.sh", folder / "bench_chemistry", cases, device])
    if importlib.util.find_spec("polysoda"):
        planned.append([sys.executable, HERE / "python_overhead.py"])
    else:
        print("Python is not timed: install the package", file=sys.stderr)
    return planned


def run_all(arguments: argparse.Namespace) -> bool:
    left_out = ("all", "plot", *(["devices"] if arguments.device == "cpu" else []))
    results = []
    for mode in MODES:
        if mode not in left_out:
            print(f"\n## {mode}\n", flush=True)
            arguments.mode = mode
            results.append(run_mode(arguments))
    return all(results)


def run_mode(arguments: argparse.Namespace) -> bool:
    keeps_runs = arguments.mode in ("table", "plot", *CHECKS)
    if not keeps_runs and (arguments.load or arguments.save):
        raise ValueError(f"{arguments.mode} only prints: it takes no --load or --save")
    if arguments.mode == "all":
        return run_all(arguments)
    if arguments.mode in ("scaling", "features"):
        statuses = [subprocess.call(line, cwd=ROOT) for line in own_table_commands(arguments)]
        return not any(statuses)
    if arguments.mode == "compile":
        options = chosen_options(arguments)
        methods, models = options["variants"].split(","), options["workloads"].split(",")
        program = programs(arguments) / "bench_first_solve"
        print_compile_table(program, arguments.device, methods, models)
        return True
    if arguments.load:
        return report(arguments, [run for path in arguments.load for run in read_runs(path)])
    runs, complete = measure(arguments)
    return report(arguments, runs) and complete


if __name__ == "__main__":
    try:
        sys.exit(0 if run_mode(parse_arguments()) else 1)
    except (OSError, ValueError, ImportError, subprocess.CalledProcessError) as error:
        sys.exit(f"run.py: {error}")
