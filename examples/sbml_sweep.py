"""A week of an imaginary drug, over a grid of doses and body weights. Writes sbml_sweep.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polysoda

POINTS = 60
LEVELS = (5, 15)  # mg/L

model = polysoda.Model.from_sbml(Path(__file__).with_name("dosing.xml"))
dose, weight = np.meshgrid(np.linspace(50, 300, POINTS), np.linspace(45, 110, POINTS))
hours = np.linspace(0, 168, 337)
# The file computes the plasma volume and the elimination rate from the weight.
result = polysoda.solve(
    model, t_eval=hours, params={"dose": dose.ravel(), "weight": weight.ravel()}
)
print(result)

figure, (curves, grid) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
result.plot("[drug]", axes=curves, samples=0)
curves.set(xlabel="hour", ylabel="drug in plasma (mg/L)")
last_day = result["[drug]"][:, hours > 144].mean(axis=1).reshape(dose.shape)
figure.colorbar(grid.pcolormesh(dose, weight, last_day), label="mean on day 7 (mg/L)")
grid.clabel(grid.contour(dose, weight, last_day, LEVELS, colors="white"))
grid.set(xlabel="dose every 12 hours (mg)", ylabel="body weight (kg)")
figure.savefig("sbml_sweep.png", dpi=100)
