"""Two scorers of a cut: one that knows the archive's own documents, and one for pages unlike any of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from docseam.models.seams.pairs import feature_rows
from docseam.models.seams.trees import Trees
from docseam.models.stream.features import TypedPages, cut_features

# Between these levels of familiarity both scorers count. The weaker generalist of format 1 gives way sooner.
LEVELS, FORMAT_1_LEVELS = (0.65, 0.9), (0.4, 0.68)


class CutScorers(NamedTuple):
    features: Sequence[str]
    specialist: Trees
    generalist: Trees  # it passes on the odds of `general`; in format 1 it is a logistic model of its own

    def odds(self, pages: TypedPages) -> np.ndarray:
        """Return the log-odds of a cut before each page."""
        if not pages.has(-1).any():  # a file of one page has no seam to score
            return np.zeros(len(pages.index))
        rows, trust = feature_rows(cut_features(pages), self.features), specialist_share(pages)
        odds, doubted = trust * self.specialist.odds(rows), trust < 1
        odds[doubted] += (1 - trust[doubted]) * self.generalist.odds(rows[doubted])
        return odds

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to save."""
        return self.specialist.arrays("specialist") | self.generalist.arrays("generalist")

    @classmethod
    def of(cls, features: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Self:
        """Return the scorers in saved arrays."""
        return cls(features, Trees.of(arrays, "specialist"), Trees.of(arrays, "generalist"))


def specialist_share(pages: TypedPages) -> np.ndarray:
    """Return how much the specialist counts at each seam. Mostly the pages around decide: it has met lone strangers."""
    known = pages.familiarity
    level = 0.3 * np.maximum(known, pages.at(known, -1)) + 0.7 * pages.local_mean(known, 8)
    strange, familiar = LEVELS if pages.generalist else FORMAT_1_LEVELS
    return np.clip((level - strange) / (familiar - strange), 0, 1)
