"""Two scorers of a cut: one that knows the archive's own documents, and one for pages unlike any of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from docseam.models.seams.pairs import feature_rows
from docseam.models.seams.trees import Trees
from docseam.models.stream.features import TypedPages, cut_features

STRANGE, FAMILIAR = 0.4, 0.68  # in between, both scorers count


class CutScorers(NamedTuple):
    features: Sequence[str]
    specialist: Trees
    generalist: Trees

    def odds(self, pages: TypedPages) -> np.ndarray:
        """Of a cut before each page."""
        if not pages.has(-1).any():  # a file of one page has no seam to score
            return np.zeros(len(pages.index))
        rows, trust = feature_rows(cut_features(pages), self.features), specialist_share(pages)
        odds, doubted = trust * self.specialist.odds(rows), trust < 1
        odds[doubted] += (1 - trust[doubted]) * self.generalist.odds(rows[doubted])
        return odds

    def arrays(self) -> dict[str, np.ndarray]:
        scorers = {"specialist": self.specialist, "generalist": self.generalist}
        return {f"{name}.{part}": array for name, trees in scorers.items() for part, array in trees._asdict().items()}

    @classmethod
    def of(cls, features: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            features, *(Trees(*(arrays[f"{name}.{part}"] for part in Trees._fields)) for name in cls._fields[1:])
        )


def specialist_share(pages: TypedPages) -> np.ndarray:
    """Mostly the neighbourhood decides: the specialist has met a stranger among known documents."""
    known = pages.familiarity
    level = 0.3 * np.maximum(known, pages.at(known, -1)) + 0.7 * pages.local_mean(known, 8)
    return np.clip((level - STRANGE) / (FAMILIAR - STRANGE), 0, 1)
