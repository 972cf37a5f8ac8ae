"""An epidemic over a grid of contact rates and vaccination rates. Writes sweep.png."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import polysoda

POINTS = 100


def epidemic(t: Any, y: Any, p: Any) -> list[Any]:
    susceptible, exposed, infectious = y
    contact, vaccination, onset, recovery = p
    infection = contact * (1 + 0.2 * np.cos(2 * np.pi * t / 365)) * susceptible * infectious
    return [
        -infection - vaccination * susceptible,
        infection - onset * exposed,
        onset * exposed - recovery * infectious,
    ]


model = polysoda.Model.from_python(
    epidemic,
    state_names=["susceptible", "exposed", "infectious"],
    param_names=["contact", "vaccination", "onset", "recovery"],
    y0=[0.999, 0.001, 0],
    params=[0.5, 0, 1 / 4, 1 / 7],
)
contact, vaccination = np.meshgrid(np.linspace(0.2, 1, POINTS), np.linspace(0, 0.02, POINTS))
result = polysoda.solve(
    model,
    t_eval=np.linspace(0, 150, 151),
    params={"contact": contact.ravel(), "vaccination": vaccination.ravel()},
)
print(result)

figure, (curves, grid) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
result.plot("infectious", axes=curves)
curves.set(xlabel="day", ylabel="infectious share")
peak = result["infectious"].max(axis=1).reshape(contact.shape)
figure.colorbar(grid.pcolormesh(contact, vaccination, peak), label="peak infectious share")
grid.set(xlabel="contacts per day", ylabel="share vaccinated per day")
figure.savefig("sweep.png", dpi=110)
