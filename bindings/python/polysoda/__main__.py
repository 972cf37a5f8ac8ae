"""The command line: python -m polysoda export."""

from __future__ import annotations

import argparse
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from ._model import Model


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m polysoda")
    summary = "write a model as C source, for C and Fortran programs"
    export = parser.add_subparsers(required=True, dest="command").add_parser(
        "export", help=summary, description=summary
    )
    export.add_argument("source", help="a Cantera .yaml, a Python .py or else an SBML file")
    export.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="NAME.c",
        help="the equations; NAME_setup.h and NAME_setup.c go beside them",
    )
    export.add_argument("--fortran", action="store_true", help="also write NAME_module.f90")
    python = export.add_argument_group("for a Python file, which is run")
    python.add_argument("--variable", help="the one that holds the Model; by default 'model'")
    cantera = export.add_argument_group("for a Cantera file")
    cantera.add_argument("--phase", help="by default the first")
    cantera.add_argument("--constant", choices=("pressure", "volume"), help="by default pressure")
    cantera.add_argument("--ignition", action="store_true", help="stop at a given temperature")
    return parser


def _from_script(path: Path, variable: str) -> Model:
    sys.path.insert(0, str(path.resolve().parent))  # as when Python runs it
    model = runpy.run_path(str(path)).get(variable)
    if not isinstance(model, Model):
        raise ValueError(f"{path} has no Model called {variable!r}; see --variable")  # noqa: TRY004
    return model


def _load(arguments: argparse.Namespace) -> Model:
    suffix = Path(arguments.source).suffix.lower()
    is_cantera = suffix in (".yaml", ".yml")
    if not is_cantera and (arguments.phase or arguments.constant or arguments.ignition):
        raise ValueError("--phase, --constant and --ignition are for Cantera files")
    if suffix == ".py":
        return _from_script(Path(arguments.source), arguments.variable or "model")
    if arguments.variable:
        raise ValueError("--variable is for Python files")
    if is_cantera:
        return Model.from_cantera(
            arguments.source,
            arguments.phase,
            constant=arguments.constant or "pressure",
            ignition=arguments.ignition,
        )
    return Model.from_sbml(Path(arguments.source))


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    try:
        files = _load(arguments).export(arguments.output, fortran=arguments.fortran)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        sys.exit(f"polysoda: {error}")
    print(*files, sep="\n")


if __name__ == "__main__":
    main()
