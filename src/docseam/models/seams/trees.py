"""Boosted trees on top of a linear model, as plain arrays."""

from typing import NamedTuple

import numpy as np

ROWS_AT_ONCE = 256


class Trees(NamedTuple):
    """Each tree is complete and stored level by level, so a node's children need no pointers."""

    linear: np.ndarray  # a weight for each feature, then the bias
    features: np.ndarray  # trees x inner nodes
    thresholds: np.ndarray
    leaves: np.ndarray  # trees x leaves

    def odds(self, rows: np.ndarray) -> np.ndarray:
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
