"""Writes the chemistry benchmark's models, as C, and initial states to a folder.

Also times Cantera's ReactorNet on one core, and stores accurate answers for the first systems.
run.sh then needs only that folder.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import cantera
import numpy as np
import polysoda

FUELS = {"h2o2": "H2", "gri30": "CH4"}
IGNITIONS, CELLS, REFERENCES = 4096, 1024, 128
RISE, SPAN = 400.0, 1e-6
TIMED, ACCURATE = (1e-6, 1e-12), (1e-10, 1e-18)


def reactor_net(gas: Any, rows: Any, ignition: bool, tolerances: Any) -> tuple[list[float], float]:
    """The delays or final temperatures, and the CPU seconds for each, less those of setting up."""
    reactor = cantera.IdealGasConstPressureReactor(gas, clone=False)
    net = cantera.ReactorNet([reactor])
    net.rtol, net.atol = tolerances
    answers, seconds = [], 0.0
    for row in rows:
        n = gas.n_species
        gas.TPY = row[n], row[n + 1], row[:n]
        reactor.syncState()
        net.initial_time = 0.0
        start = time.process_time()
        if ignition:
            before = now = 0.0, row[n]
            while now[1] < row[-1]:
                before, now = now, (net.step(), reactor.T)
        else:
            net.advance(SPAN)
        seconds += time.process_time() - start
        answers.append(
            np.interp(row[-1], (before[1], now[1]), (before[0], now[0])) if ignition else reactor.T
        )
    return answers, seconds / len(rows)


def initial_states(mechanism: str, folder: Path) -> dict[str, Any]:
    """Rows of y0 and params for each case. Burning cells have risen by 20 to 800 K."""
    plain = polysoda.Model.from_cantera(f"{mechanism}.yaml")
    igniter = polysoda.Model.from_cantera(f"{mechanism}.yaml", ignition=True)
    (folder / f"{mechanism}_cells.c").write_text(plain.to_c())
    (folder / f"{mechanism}_ignition.c").write_text(igniter.to_c())

    random = np.random.default_rng(0)
    T0, atm, phi = random.uniform([1000, 1, 0.5], [1600, 20, 2], (IGNITIONS, 3)).T
    y0, pressure = plain.mixture(T0, atm * cantera.one_atm, phi=phi, fuel=FUELS[mechanism])
    cases = {"ignition": np.column_stack([y0, pressure, T0 + RISE])}
    y0, pressure, T0 = y0[:CELLS], pressure[:CELLS], T0[:CELLS]
    cases["cold"] = np.column_stack([y0[:, :-1], random.uniform(300, 600, CELLS), pressure])
    for case, rise in (("burning", random.uniform(20, 800, CELLS)), ("burnt", 1e4)):
        params = np.column_stack([pressure, T0 + rise])
        result = polysoda.solve(igniter, y0, [10.0], params, atol=1e-12, final_y=True)
        cases[case] = np.column_stack([result.final_y.clip(min=0), pressure])
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for mechanism in FUELS:
        gas = cantera.Solution(f"{mechanism}.yaml", transport_model=None)
        for case, rows in initial_states(mechanism, folder).items():
            sample, ignition = rows[:REFERENCES], case == "ignition"
            answers = np.full(len(rows), np.nan)
            answers[:REFERENCES] = reactor_net(gas, sample, ignition, ACCURATE)[0]
            np.column_stack([rows, answers]).tofile(folder / f"{mechanism}_{case}.f64")
            seconds = min(reactor_net(gas, sample, ignition, TIMED)[1] for _ in range(2))
            lines.append(f"{mechanism},{case},cpu,ReactorNet,{REFERENCES},{1e6 * seconds:.4g}\n")
    (folder / "reactor_net.csv").write_text("".join(lines))


if __name__ == "__main__":
    main()
