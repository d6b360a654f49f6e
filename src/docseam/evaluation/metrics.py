"""Scores a model's verdicts against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from docseam.models.model import Calibration, Verdict

HEADLINE = ("split_accuracy", "page_accuracy", "document_accuracy")
ANY_TYPE = -2  # of a document labelled with cuts only


class Truth(NamedTuple):
    """One file's real documents."""

    lengths: np.ndarray
    types: np.ndarray  # positions among the model's types, UNKNOWN or ANY_TYPE
    units: np.ndarray  # what an interval resamples: numbers of documents, or of the file itself


@dataclass
class Outcome:
    """Files, a model's verdicts on them, and how the two compare."""

    truths: Sequence[Truth]
    verdicts: Sequence[Verdict]
    calibration: Calibration
    documents: Sequence[Sequence[str]] = ()  # the ids in each file
    sets: Sequence[int] = ()  # the evaluation set of each file; without any, each file is its own

    @cached_property
    def matches(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each file, which real documents were found and which answers are right."""
        return [match(truth, verdict) for truth, verdict in zip(self.truths, self.verdicts, strict=True)]

    @cached_property
    def files(self) -> pd.DataFrame:
        """Return a row of metrics for each file."""
        parts = zip(self.truths, self.verdicts, self.matches, strict=True)
        return pd.DataFrame([_file_scores(truth, verdict, found) for truth, verdict, (found, _) in parts])

    @cached_property
    def right(self) -> np.ndarray:
        """Return whether each answer is right."""
        return np.concatenate([right for _, right in self.matches])

    @cached_property
    def evidence(self) -> np.ndarray:
        """Return the calibration's inputs for each answer."""
        return np.concatenate([verdict.evidence for verdict in self.verdicts])

    @cached_property
    def unflagged(self) -> np.ndarray:
        """Return whether each answer would pass without review."""
        return ~np.concatenate([self.calibration.flags(verdict) for verdict in self.verdicts])

    def summary(self) -> dict[str, float]:
        """Return the means of the sets' means (thesis, 5.3.2), with deviations and half widths of 95% intervals.

        A score is left out where there was nothing to test: no typed page, or no seam.
        """
        scores: dict[str, float] = {}
        tested = self.files.dropna(axis=1, how="all")
        if all(truth.lengths.sum() == 1 for truth in self.truths):
            tested = tested.drop(columns=["split_accuracy", "boundary_f1"])
        units = len(np.unique(np.concatenate([truth.units for truth in self.truths])))
        for name, values in tested.items():
            means = self.by_set(values)
            # A score that never varies proves no certainty: a rare miss escapes so few documents one time in twenty.
            scores |= {
                name: means.mean(),
                f"{name}_sd": means.std(ddof=0),
                f"{name}_ci": self.interval(values) if values.nunique() > 1 or units == 1 else 1 - 0.05 ** (1 / units),
            }
        confidence = self.calibration(self.evidence)
        unflagged = self.unflagged
        scores["unflagged"] = unflagged.mean()
        if unflagged.any():
            scores["unflagged_right"] = self.right[unflagged].mean()
        gaps = np.bincount((confidence * 10).astype(int), confidence - self.right)
        scores["calibration_error"] = np.abs(gaps).sum() / len(confidence)
        return {name: round(float(value), 5) for name, value in scores.items()}

    def by_set(self, values: pd.Series) -> pd.Series:
        """Return the mean in each set of a score that is indexed by file."""
        return values.groupby(np.array(self.sets)[values.index]).mean() if self.sets else values

    def interval(self, values: pd.Series) -> float:
        """Return the half width of a 95% jackknife interval. Files share documents, so each document is the unit."""
        known = np.flatnonzero(values.notna())
        scores = values.to_numpy(float)[known]
        units = [np.unique(self.truths[file].units) for file in known.tolist()]
        members = np.unique(np.concatenate(units), return_inverse=True)[1]
        left = len(scores) - np.bincount(members)
        without = scores.sum() - np.bincount(members, np.repeat(scores, list(map(len, units))))
        means = without[left > 0] / left[left > 0]
        return float(min(1, 1.96 * np.sqrt((len(means) - 1) * means.var()))) if len(means) > 1 else 1.0


def match(truth: Truth, verdict: Verdict) -> tuple[np.ndarray, np.ndarray]:
    """Return which of a file's real documents were found, and which of the answers are right."""
    ends = np.cumsum(truth.lengths)
    starts = ends - truth.lengths
    answer = np.searchsorted(verdict.starts, starts, "right") - 1
    found = (verdict.starts[answer] == starts) & (np.append(verdict.starts[1:], ends[-1])[answer] == ends)
    found &= (truth.types == ANY_TYPE) | (truth.types == verdict.types[answer])
    right = np.zeros(len(verdict.starts), bool)
    right[answer[found]] = True
    return found, right


def _file_scores(truth: Truth, verdict: Verdict, found: np.ndarray) -> dict[str, float]:
    ends = np.cumsum(truth.lengths)
    pages, starts = int(ends[-1]), ends - truth.lengths
    real, given = set(starts[1:].tolist()), set(verdict.starts[1:].tolist())
    types = np.repeat(truth.types, truth.lengths)
    typed = types != ANY_TYPE
    given_ends = np.append(verdict.starts[1:], pages)
    # A document that overlaps more than half of another holds that one's middle page.
    answer = np.searchsorted(verdict.starts, (starts + ends - 1) // 2, "right") - 1
    shared = np.minimum(ends, given_ends[answer]) - np.maximum(starts, verdict.starts[answer])
    overlap = shared / (np.maximum(ends, given_ends[answer]) - np.minimum(starts, verdict.starts[answer]))
    return {
        "split_accuracy": 1 - len(real ^ given) / max(1, pages - 1),  # equation 3.4
        "page_accuracy": (verdict.page_types == types)[typed].mean() if typed.any() else np.nan,  # 3.5
        "document_accuracy": found.mean(),  # 3.6
        "flawless_files": float(found.all()),
        "boundary_f1": 2 * len(real & given) / (len(real) + len(given)) if real or given else 1.0,
        "panoptic_quality": 2 * overlap[overlap > 0.5].sum() / (len(starts) + len(given_ends)),
    }
