#!/usr/bin/env python3
"""Builds and runs polysoda's benchmarks, and prints Markdown tables. See docs/performance.md."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from compile_times import MODELS, print_compile_table
from equal_error import HERE, Run, read_runs
from tables import auto_table, equal_error_tables

ROOT = HERE.parent
RTOLS = ",".join(f"1e-{digits}" for digits in range(3, 11))
FAMILIES = "auto,lsoda,onestep"

# mode: the options that it gives the measuring program, unless the command line does
MODES: dict[str, dict[str, str]] = {
    "table": {},
    "plot": {"variants": FAMILIES, "rtols": RTOLS},
    "auto": {"variants": FAMILIES, "rtols": RTOLS, "workloads": "workloads,testset"},
    "compile": {"variants": "auto", "workloads": ",".join(MODELS)},
}
PASSED_ON = {
    "workloads": "names, or the groups 'workloads' and 'testset'; for compile, " + ",".join(MODELS),
    "variants": "of auto,lsoda,onestep,opaque",
    "threads": "on the CPU, for CVODE too (default: one a core)",
    "scales": "of the nominal tolerances (default: those round the target error)",
    "rtols": "in place of --scales",
    "systems": "in a batch",
    "repeats": "take the best of this many runs",
    "storage": "auto, local or strided",
}
FOR_CVODE = ("workloads", "threads", "repeats")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "mode",
        nargs="?",
        choices=MODES,
        default="table",
        help="times at equal error (default), work-precision plots, auto against the better"
        " family, or compile times",
    )
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--sundials", type=Path, help="prefix of an optimised SUNDIALS 7, to build CVODE with")
    add("--no-cvode", action="store_true", help="do not time CVODE")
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
    for command in (configure, ["cmake", "--build", str(build), "--target", "benchmarks"]):
        subprocess.run(command, check=True, stdout=sys.stderr)
    return build / "benchmarks"


def chosen_options(arguments: argparse.Namespace) -> dict[str, str]:
    given = {name: value for name in PASSED_ON if (value := getattr(arguments, name))}
    return MODES[arguments.mode] | given


def commands(arguments: argparse.Namespace) -> list[list[str]]:
    folder, options = programs(arguments), chosen_options(arguments)
    planned = {folder / "bench_polysoda": options | {"device": arguments.device}}
    if arguments.mode == "table" and not arguments.no_cvode:
        if (folder / "bench_cvode").exists():
            planned[folder / "bench_cvode"] = {k: v for k, v in options.items() if k in FOR_CVODE}
        else:
            print("CVODE is not timed: build it with --sundials PREFIX", file=sys.stderr)
    return [
        [str(program), *(f"--{name}={value}" for name, value in settings.items())]
        for program, settings in planned.items()
    ]


def measure(arguments: argparse.Namespace) -> tuple[list[Run], bool]:
    """The runs, and whether every one could be made. The programs say why not."""
    planned = commands(arguments)
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.save or Path(folder, "runs.csv")
        with path.open("w") as output:
            statuses = [subprocess.call(command, cwd=ROOT, stdout=output) for command in planned]
        return read_runs(path), not any(statuses)


def report(arguments: argparse.Namespace, runs: list[Run]) -> bool:
    if not runs:
        raise ValueError("there are no runs to report")
    if arguments.mode == "auto":
        text, within_allowance = auto_table(runs)
        print(text)
        return within_allowance
    if arguments.mode == "plot":
        from plots import plot_work_precision

        plot_work_precision(runs, arguments.image)
        print(f"drew {arguments.image}")
    else:
        print(equal_error_tables(runs))
    return True


def run_mode(arguments: argparse.Namespace) -> bool:
    if arguments.mode == "compile":
        if arguments.load or arguments.save:
            raise ValueError("compile only prints its table: it takes no --load or --save")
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
