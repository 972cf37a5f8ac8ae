"""Ignition delays of hydrogen in air, over temperature and pressure. Writes ignition_map.png.

Needs Cantera, for the mechanism: pip install 'polysoda[cantera,plot]'.
"""

import matplotlib.pyplot as plt
import numpy as np
import polysoda
from matplotlib.colors import LogNorm

POINTS = 120
ATMOSPHERE = 101325.0

model = polysoda.Model.from_cantera("h2o2.yaml")
T, atm = np.meshgrid(np.linspace(850, 1500, POINTS), np.geomspace(0.1, 100, POINTS))
y0, params = model.mixture(T, atm * ATMOSPHERE, phi=1.0, fuel="H2", oxidizer="O2:1, N2:3.76")
delay = model.ignition_delay(y0, params).reshape(T.shape)
print(f"{delay.size} delays, from {delay.min():.2g} to {delay.max():.2g} s")

figure, axes = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
figure.colorbar(axes.pcolormesh(T, atm, delay, norm=LogNorm()), label="time to rise by 400 K (s)")
decades = axes.contour(T, atm, delay, 10.0 ** np.arange(-6, 1), colors="white", linewidths=0.7)
axes.clabel(decades, fmt="%g")
axes.set(xlabel="initial temperature (K)", ylabel="pressure (atm)", yscale="log")
axes.set_title("Stoichiometric hydrogen and air")
figure.savefig("ignition_map.png", dpi=100)
