"""Sets the paper's forecast for an archive beside what is measured on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from docseam.corpus.corpus import ORIGINAL
from docseam.forecast.classifier import CrossValidated, estimate
from docseam.forecast.scans import Reading, word_error_rate
from docseam.forecast.theory import MOST_KEYWORDS, type_1
from docseam.pages.page import Page

RATES = np.linspace(0, 1, 21).round(2)
FALL = 0.01  # accuracy "starts to fall" when it is this far below that of undamaged text
REPEATS = 5
FORECASTS = ("forecast", "paper")  # with the equivalent flip rate, and with the word error rate itself


def forecast_archive(
    classifier: CrossValidated,
    pages: pd.DataFrame,
    sample: pd.DataFrame,
    read: Mapping[Reading, Sequence[Page]],
    seed: int,
) -> dict[str, Any]:
    """Return the forecast beside the measurements. It uses only undamaged text, so nothing in it is fitted to them."""
    counts = classifier.count(pages[ORIGINAL])
    keywords = classifier.keywords(pages, counts).clip(max=MOST_KEYWORDS)
    pages = pages.assign(keywords=keywords, right=classifier.right(pages, counts))
    classes, rng = len(classifier.types), np.random.default_rng(seed)
    curve = []
    for rate in RATES.tolist():
        right = np.mean([classifier.right(pages, damaged(counts, rate, rng)) for _ in range(REPEATS)], axis=0)
        expected = {"forecast": _expected(pages, classes, flip_rate(rate)), "paper": _expected(pages, classes, rate)}
        curve.append({"word_error_rate": rate, **estimate("measured", right, pages), **expected})
    lines = pd.DataFrame(curve)
    return {
        "pages": len(pages),
        "classes": classes,
        "keywords": int(np.median(keywords)),
        "keywords_lowest_tenth": int(np.percentile(keywords, 10)),
        "accuracy": curve[0]["measured"],
        "falls_at": {name: falls_at(RATES, lines[name].to_numpy()) for name in ("measured", *FORECASTS)},
        "mean_gap": {name: round(float((lines[name] - lines["measured"]).abs().mean()), 5) for name in FORECASTS},
        "scans_doubt": doubt(pages[ORIGINAL].tolist()),
        "sample": len(sample),
        "readings": [_standing(classifier, pages.loc[sample.index], *item) for item in read.items() if len(sample)],
        "curve": curve,
    }


def flip_rate(lost: float | np.ndarray) -> np.ndarray:
    """Return the paper's error rate for a share of lost words: its error turns a vote round, and ours abstains.

    These flips leave a vote the same mean for its spread as those losses: (1 - 2 flips)^2 = 1 - lost.
    """
    return (1 - np.sqrt(1 - lost)) / 2


def damaged(counts: sparse.csr_array, rate: float, rng: np.random.Generator) -> sparse.csr_array:
    """Return the counts after each word is misread with this chance, as something that is in no vocabulary."""
    left = counts.copy()
    left.data = rng.binomial(counts.data.astype(int), 1 - rate).astype(float)
    return left


def falls_at(rates: np.ndarray, accuracy: np.ndarray) -> float | None:
    """Return the rate at which the curve first passes `FALL` below its start, or None if it never does."""
    limit = accuracy[0] - FALL
    below = np.flatnonzero(accuracy < limit)
    if not len(below):
        return None
    around = [below[0], below[0] - 1]
    return round(float(np.interp(limit, accuracy[around], rates[around])), 3)


def doubt(pages: Sequence[Page]) -> float | None:
    """Return one less the engine's mean confidence in a word, which real scans have although they lack exact text."""
    words = ([word.confidence for line in page.lines for word in line.words] for page in pages)
    means = [np.mean(confidences) for confidences in words if confidences]
    return round(1 - float(np.mean(means)), 5) if means else None


def _expected(pages: pd.DataFrame, classes: int, flips: float | np.ndarray) -> float:
    """Accuracy if the pages that are right now go wrong as type I says, each with its own number of keywords."""
    alike = pages.assign(flips=flips).groupby(["keywords", "flips"])["right"].sum()
    kept = sum(count * (1 - type_1(keywords, classes, rate)) for (keywords, rate), count in alike.items())
    return round(kept / len(pages), 5)


def _standing(
    classifier: CrossValidated, sample: pd.DataFrame, reading: Reading, read: Sequence[Page]
) -> dict[str, Any]:
    rates = np.array([word_error_rate(*pair) for pair in zip(sample[ORIGINAL], read, strict=True)])
    return {
        "engine": reading.settings.ocr.engine,
        "budget": "glance" if any(page.glanced for page in read) else "whole",
        "scan": reading.scan,
        **estimate("word_error_rate", rates, sample),
        "doubt": doubt(read),
        "exact": round(float(sample["right"].mean()), 5),
        "forecast": _expected(sample, len(classifier.types), flip_rate(rates)),
        **estimate("measured", classifier.right(sample, classifier.count(read)), sample),
    }
