"""The paper's nine simulations. Its figures are lost, and its text gives only some of their settings."""

from typing import NamedTuple

import numpy as np

from docseam.forecast.theory import EPSILON, simulate, type_1

CLASSES = 4  # our choice: 4 keywords then leave two to spare
RATES = np.linspace(0, 0.5, 26)
TRIALS = 20_000


class Simulation(NamedTuple):
    type: int
    keywords: int
    epsilon: float = EPSILON

    @property
    def title(self) -> str:
        """Return the simulation's settings as a heading."""
        return f"type {'I' * self.type}, {self.keywords} keywords" + (f", ε = {self.epsilon:g}" * (self.type == 2))

    def errors(self, seed: int = 0) -> np.ndarray:
        """Return the classifier's error rate at each of `RATES`."""
        if self.type == 1:
            return np.array([type_1(self.keywords, CLASSES, rate) for rate in RATES])
        runs = (simulate(self.keywords, CLASSES, rate, self.epsilon, seed, TRIALS) for rate in RATES)
        return np.array([run.type_2 if self.type == 2 else run.type_3 for run in runs])


SIMULATIONS = {
    1: Simulation(1, 4),
    2: Simulation(1, 8),
    3: Simulation(2, 8),
    4: Simulation(1, 16),
    5: Simulation(2, 4, epsilon=0),
    6: Simulation(2, 4),
    7: Simulation(2, 8, epsilon=0),
    8: Simulation(3, 4),
    9: Simulation(3, 8),
}
