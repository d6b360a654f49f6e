"""Compares the words that were read from a page with its labels."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from docseam.ocr.boxed import BoxedWord

LEAST_OVERLAP = 0.5


def score(truth: Sequence[BoxedWord], found: Sequence[BoxedWord]) -> dict[str, float]:
    """Return the position-free recall and, where the labels have boxes, the thesis's recall and precision."""
    wanted, given = _bag(truth), _bag(found)
    scores = {"position_free_recall": (wanted & given).total() / wanted.total() if wanted else 1.0}
    if truth[0].box:
        right = sum(truth[real].text == found[read].text for real, read in _pairs(truth, found))
        scores |= {"recall": right / len(truth), "precision": right / max(1, len(found))}
    return scores


def overlaps(first: Sequence[BoxedWord], second: Sequence[BoxedWord]) -> np.ndarray:
    """Return the intersection over union of every box with every other."""
    one = np.array([word.box for word in first]).reshape(-1, 1, 4)
    other = np.array([word.box for word in second]).reshape(1, -1, 4)
    shared = (np.minimum(one, other)[..., 2:] - np.maximum(one, other)[..., :2]).clip(0).prod(axis=2)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(axis=2) for boxes in (one, other))
    return shared / np.maximum(areas - shared, 1e-9)


def _pairs(truth: Sequence[BoxedWord], found: Sequence[BoxedWord]) -> list[tuple[int, int]]:
    """One to one, the largest overlaps first."""
    overlap = overlaps(truth, found)
    pairs: dict[int, int] = {}
    for real, read in sorted(np.argwhere(overlap >= LEAST_OVERLAP).tolist(), key=lambda pair: -overlap[*pair]):
        if real not in pairs and read not in pairs.values():
            pairs[real] = read
    return list(pairs.items())


def _bag(words: Sequence[BoxedWord]) -> Counter[str]:
    """Case and punctuation do not count, as they do not for the models."""
    return Counter(token for word in words for token in re.findall(r"\w+", word.text.lower()))
