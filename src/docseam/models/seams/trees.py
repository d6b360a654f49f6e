"""Boosted trees on top of a linear model, as plain arrays."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

ROWS_AT_ONCE = 256


class Trees(NamedTuple):
    """Each tree is complete and stored level by level, so a node's children need no pointers."""

    linear: np.ndarray  # a weight for each feature, then the bias
    features: np.ndarray  # trees x inner nodes
    thresholds: np.ndarray
    leaves: np.ndarray  # trees x leaves

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], name: str) -> Self:
        """Return the trees that are saved under a name."""
        return cls(*(arrays[f"{name}.{part}"] for part in cls._fields))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """Return its arrays, to be saved under a name."""
        return {f"{name}.{part}": array for part, array in self._asdict().items()}

    def odds(self, rows: np.ndarray) -> np.ndarray:
        """Return the log-odds of each row."""
        count, inner = self.features.shape
        features, thresholds = self.features.ravel(), self.thresholds.ravel()
        roots = np.arange(count) * inner
        odds = rows @ self.linear[:-1] + self.linear[-1]
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            values, firsts = some.ravel(), np.arange(len(some))[:, None] * some.shape[1]
            nodes = np.zeros((len(some), count), np.intp)
            for _ in range(inner.bit_length()):
                at = roots + nodes
                nodes = 2 * nodes + 1 + (values.take(firsts + features.take(at)) > thresholds.take(at))
            odds[start : start + ROWS_AT_ONCE] += self.leaves[np.arange(count), nodes - inner].sum(axis=1)
        return odds
