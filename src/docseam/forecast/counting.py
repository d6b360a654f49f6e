"""Compares the three ways to count a page's words, on the same pages and folds."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from docseam.corpus.corpus import ORIGINAL, RESCAN
from docseam.forecast.classifier import CrossValidated, Recipe, estimate
from docseam.models.vocabulary import COUNTINGS, Counting, word_counts
from docseam.pages.page import Page

BASELINE = COUNTINGS[0]


def compare_countings(
    pages: pd.DataFrame, sample: pd.DataFrame, poor: Mapping[str, Sequence[Page]], recipe: Recipe
) -> dict[str, Any]:
    """Return the page accuracy by each counting, its gain over plain words on the same pages, and its cost."""
    originals = pages.assign(page=pages[ORIGINAL])
    scans = originals[[page.ocr for page in pages[ORIGINAL]]]
    sets = {"as filed": originals, "scans as filed": scans, "office": pages.assign(page=pages[RESCAN]).dropna()}
    sets |= {scan: sample.assign(page=read) for scan, read in poor.items()}
    sets["all poor"] = pd.concat([sets[scan] for scan in poor])
    classifiers = {counting: CrossValidated(pages, recipe, counting) for counting in COUNTINGS}
    rows = []
    for name, part in sets.items():
        if part.empty:
            continue
        right = {counting: fit.right(part, fit.count(part["page"])) * 1.0 for counting, fit in classifiers.items()}
        row: dict[str, Any] = {"scan": name, "pages": len(part)}
        for counting in COUNTINGS:
            gain = estimate("gain", right[counting] - right[BASELINE], part)
            row[counting] = estimate("accuracy", right[counting], part) | gain
        rows.append(row)
    timed = {"whole": scans["page"].tolist(), "glance": sets["all poor"]["page"].tolist()}
    cost = {name: {counting: _cost(part, counting) for counting in COUNTINGS} for name, part in timed.items() if part}
    return {"accuracy": rows, "cpu_ms_a_page": cost}


def _cost(pages: Sequence[Page], counting: Counting) -> float:
    marks = [time.process_time()]
    for _ in range(3):
        for page in pages:
            word_counts(page, counting)
        marks.append(time.process_time())
    return round(1000 * float(np.diff(marks).min()) / len(pages), 4)
