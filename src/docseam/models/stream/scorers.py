"""Two scorers of a cut: one that knows the archive's own documents, and one for pages unlike any of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from docseam.models.general.network import Arrays, network_odds
from docseam.models.seams.pairs import feature_rows
from docseam.models.seams.trees import Trees
from docseam.models.stream.features import TypedPages, cut_features

NETWORKS = "networks."  # before the names of their arrays
STRANGE, FAMILIAR = 0.63, 0.83  # between these levels of familiarity both scorers count
WIDE, NARROW, LEEWAY = 25, 8, 0.2  # pages to each side; how much less familiar the nearer ones may be


class CutScorers(NamedTuple):
    features: Sequence[str]
    specialist: Trees
    generalist: Trees  # it passes on the odds of `general`; in format 1 it is a logistic model of its own
    networks: Arrays  # a large archive's specialist is the mean of these and its trees

    def odds(self, pages: TypedPages, trust: np.ndarray) -> np.ndarray:
        """Return the log-odds of a cut before each page. `trust` is the specialist's share in each."""
        if not pages.has(-1).any():  # a file of one page has no seam to score
            return np.zeros(len(pages.index))
        rows, odds = feature_rows(cut_features(pages), self.features), np.zeros(len(trust))
        by_trees = trust / 2 if self.networks else trust
        if self.networks and trust.any():
            odds += (trust - by_trees) * network_odds(self.networks, rows, pages)
        for scorer, share in ((self.specialist, by_trees), (self.generalist, 1 - trust)):
            counts = share > 0
            odds[counts] += share[counts] * scorer.odds(rows[counts])
        return odds

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to save."""
        networks = {NETWORKS + name: own for name, own in self.networks.items()}
        return self.specialist.arrays("specialist") | self.generalist.arrays("generalist") | networks

    @classmethod
    def of(cls, features: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Self:
        """Return the scorers in saved arrays."""
        networks = {name.removeprefix(NETWORKS): own for name, own in arrays.items() if name.startswith(NETWORKS)}
        return cls(features, Trees.of(arrays, "specialist"), Trees.of(arrays, "generalist"), networks)


def specialist_share(pages: TypedPages) -> np.ndarray:
    """Return how much the specialist counts at each seam. It has met lone strangers, but no other office's bundle."""
    wide, narrow = (pages.local_mean(pages.familiarity, reach) for reach in (WIDE, NARROW))
    return np.clip((np.minimum(wide, narrow + LEEWAY) - STRANGE) / (FAMILIAR - STRANGE), 0, 1)
