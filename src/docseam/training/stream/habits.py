"""Counts how long each type's documents are, and how often the training bundles have runs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from docseam.models.stream.habits import LONGEST, Habits
from docseam.training.stream.bundles import Bundles
from docseam.training.stream.examples import Examples

BLUR = 0.3  # the standard deviation of a length's logarithm: a type with 10 pages may have 8 or 13
STEADINESS = 1.5  # the number of a type's documents that count as much as all types' lengths
ANY_LENGTH = 0.1  # the share of those that follows a long tail


def fit_habits(examples: Examples, seen: np.ndarray, bundles: Bundles, types: Sequence[str]) -> Habits:
    """Return the habits of a mask of documents. As in splitting, blank pages do not count."""
    kinds, counts = pd.Index(types).get_indexer(examples.documents["type"]), np.arange(1, LONGEST + 1)
    pages = np.array([min(LONGEST, len(next(iter(versions.values())))) for versions in examples.versions])
    blurred = np.exp(-((np.log(counts / pages[:, None]) / BLUR) ** 2) / 2) / counts
    blurred /= blurred.sum(axis=1, keepdims=True)
    overall = (1 - ANY_LENGTH) * blurred[seen].mean(axis=0) + ANY_LENGTH / (counts * (counts + 1))
    members = (kinds == np.arange(len(types))[:, None]) & seen
    lengths = (members @ blurred + STEADINESS * overall) / (members.sum(axis=1, keepdims=True) + STEADINESS)
    cuts = np.flatnonzero(bundles.starts & bundles.pages.has(-1))
    before, after = kinds[bundles.documents[cuts - 1]], kinds[bundles.documents[cuts]]
    runs = (np.sum((before == after) & (after >= 0)) + 1) / (np.sum(after >= 0) + 2)
    return Habits(lengths.astype(np.float32), np.array([runs], np.float32))
