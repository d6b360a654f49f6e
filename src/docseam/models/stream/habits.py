"""Weighs each cut again by the documents that it would make: their types, their lengths, and the runs in the file."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from docseam.models.model import softmax
from docseam.models.stream.features import TypedPages
from docseam.models.stream.novelty import type_scores
from docseam.models.stream.scorers import CutScorers, specialist_share

LONGEST = 100  # pages; longer documents count as this long
SHARPNESS = 8  # from a type's score to its log-odds
# The trees know part of this already, so the lengths' log-odds count only in part.
LENGTH_WEIGHT, MOST_FOR_LENGTH = 0.35, 4
STEADINESS = 3  # the number of other cuts in a file that count as much as the training bundles' rate of runs
UNTYPED_SCORE, TYPED_SCORE = 0.25, 0.5  # between these, a document's type counts more and more


class Habits(NamedTuple):
    lengths: np.ndarray  # types x LONGEST: the chance of each number of pages
    runs: np.ndarray  # one number: the share of the training bundles' cuts that have one type on both sides

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Return the habits in saved arrays."""
        return cls(*(arrays[f"habits.{part}"] for part in cls._fields))

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to save."""
        return {f"habits.{part}": array for part, array in self._asdict().items()}

    def odds(self, pages: TypedPages, scorers: CutScorers) -> np.ndarray:
        """Return the log-odds of each cut as two documents against one, with the other cuts left as they are."""
        trust = specialist_share(pages)
        odds = scorers.odds(pages, trust)
        seams = np.flatnonzero(pages.has(-1))
        if not len(self.lengths) or not len(seams):
            return odds
        bounds = np.append(np.flatnonzero((odds > 0) | ~pages.has(-1)), len(odds))
        starts, ends = bounds[bounds.searchsorted(seams) - 1], bounds[bounds.searchsorted(seams, "right")]
        before, after, whole = (
            self._document(pages, *span) for span in ((starts, seams), (seams, ends), (starts, ends))
        )
        same, cuts = np.sum(before.chances * after.chances, axis=1), odds[seams] > 0
        usual = self.runs[0]
        rate = pages.rate_among_others(seams[cuts], same[cuts], usual, STEADINESS)[seams]
        for_runs = same * np.log(rate / usual) + (1 - same) * np.log((1 - rate) / (1 - usual))
        for_lengths = np.clip(before.length + after.length - whole.length, -MOST_FOR_LENGTH, MOST_FOR_LENGTH)
        top = np.maximum(before.top, after.top)
        typed = np.clip((top - UNTYPED_SCORE) / (TYPED_SCORE - UNTYPED_SCORE), 0, 1)
        odds[seams] += trust[seams] * typed * (for_runs + LENGTH_WEIGHT * for_lengths)
        return odds

    def _document(self, pages: TypedPages, starts: np.ndarray, ends: np.ndarray) -> _Document:
        scores = type_scores(pages, starts, ends)[:, : len(self.lengths)]
        chances, of_length = softmax(SHARPNESS * scores), self.lengths.T[np.minimum(ends - starts, LONGEST) - 1]
        return _Document(scores.max(axis=1), chances, np.log(np.sum(chances * of_length, axis=1)))


class _Document(NamedTuple):
    top: np.ndarray  # its best type's score
    chances: np.ndarray  # of each type
    length: np.ndarray  # the log of the chance that it has so many pages
