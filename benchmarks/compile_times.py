"""What the first solve of a model costs, with an empty kernel cache and with a filled one."""

import csv
import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from equal_error import HERE
from tables import figure, markdown

SIGNATURE = "void rhs(double t, const double *y, const double *p, double *f)"
REACTIONS_PER_SPECIES = 2
HUBS = 8  # species that react all over the network, as ATP or OH do
HUB_SHARE = 0.1
REACH = 20  # how far apart other partners lie, before the species are shuffled


def grid_source(rows: int, columns: int) -> str:
    """Diffusion with logistic growth on a rectangle: a regular five-point pattern."""
    return f"""enum {{ ROWS = {rows}, COLUMNS = {columns} }};
{SIGNATURE}
{{
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++) {{
            const int i = r * COLUMNS + c;
            const double around = (r > 0 ? y[i - COLUMNS] : 0) + (r < ROWS - 1 ? y[i + COLUMNS] : 0)
                                + (c > 0 ? y[i - 1] : 0) + (c < COLUMNS - 1 ? y[i + 1] : 0);
            f[i] = 500 * (around - 4 * y[i]) + p[0] * y[i] * (1 - y[i]);
        }}
}}
"""


def network_source(n_species: int) -> str:
    """A seeded, stiff mass-action network of A -> B and A + B -> C + D: an irregular pattern."""
    rng = random.Random(n_species)
    label = rng.sample(range(n_species), n_species)

    def partner(of: int) -> int:
        if rng.random() < HUB_SHARE:
            return label[rng.randrange(HUBS)]
        return label[(of + rng.randint(-REACH, REACH)) % n_species]

    lines = [f"for (int i = 0; i < {n_species}; i++) f[i] = 0;", "double r;"]
    for species in list(range(n_species)) * REACTIONS_PER_SPECIES:
        reactants = [label[species], *(partner(species) for _ in range(rng.randrange(2)))]
        factors = " * ".join(f"y[{i}]" for i in reactants)
        changes = [f"f[{i}] -= r; f[{partner(species)}] += r;" for i in reactants]
        lines.append(f"r = {10 ** rng.uniform(-2, 4):.4g} * p[0] * {factors}; {' '.join(changes)}")
    return "\n".join([SIGNATURE, "{", *lines, "}", ""])


# name: (states, source)
GENERATED: dict[str, tuple[int, Callable[[], str]]] = {
    "grid350": (350, partial(grid_source, 14, 25)),
    "network350": (350, partial(network_source, 350)),
    "grid2000": (2000, partial(grid_source, 40, 50)),
    "network2000": (2000, partial(network_source, 2000)),
}
MODELS = ["pollu", *GENERATED]
HEADER = ["model", "states", "matrix", "nonzeros", "method", "read, ms", "first compile, ms"]
HEADER += ["cached, ms", "solve 32 systems, ms", "failed"]


def first_solve(command: list[str], cache: Path) -> dict[str, str]:
    environment = os.environ | {"POLYSODA_CACHE_DIR": str(cache), "CUDA_CACHE_DISABLE": "1"}
    output = subprocess.check_output(command, cwd=HERE.parent, env=environment, text=True)
    return next(csv.DictReader(output.splitlines()))


def milliseconds(seconds: str) -> str:
    return figure(1000 * float(seconds)) if float(seconds) > 0 else "0"


def measure_row(program: Path, device: str, method: str, model: str) -> list[str]:
    """Runs two processes, which share a cache that starts empty."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(program), device, method, model]
        if model in GENERATED:
            n_states, source = GENERATED[model]
            path = Path(folder, f"{model}.c")
            path.write_text(source(), encoding="utf-8")
            command[-1:] = [str(path), str(n_states)]
        first, cached = (first_solve(command, Path(folder, "cache")) for _ in range(2))
    seconds = [first["read_seconds"], first["compile_seconds"]]
    seconds += [cached["compile_seconds"], cached["solve_seconds"]]
    facts = [first[column] for column in ("states", "form", "nonzeros", "method")]
    return [model, *facts, *map(milliseconds, seconds), first["failed"]]


def print_compile_table(program: Path, device: str, methods: list[str], models: list[str]) -> None:
    """Prints each row as it is measured, since a large model takes long."""
    print(markdown(HEADER, []), flush=True)
    for model in models:
        for method in methods:
            print(f"| {' | '.join(measure_row(program, device, method, model))} |", flush=True)
