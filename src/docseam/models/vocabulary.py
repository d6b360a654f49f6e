"""The thesis's TF-IDF features, the same in training and in splitting."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count, pairwise, repeat
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

import numpy as np

from docseam.pages.lexicon import WORD, words_in
from docseam.pages.page import Page
from docseam.runtime.files import read_json, write_json

FILE = "vocabulary.json"
COUNTING_KEY = "#counting"  # among the saved terms, none of which can be spelt so

Counting = Literal["words", "confidence", "alternatives"]  # Brodin's types I, II and III
COUNTINGS: tuple[Counting, ...] = get_args(Counting)


def word_counts(page: Page, counting: Counting = "words") -> Mapping[str, float]:
    """Return how often each word occurs on the page.

    An OCRed word counts as 1, as its confidence, or as that and each other reading's chance. Exact text is 1.
    """
    if counting == "words" or not page.ocr:
        return words_in(page.text)
    readings = [(line.text, 1.0) for line in page.lines if not line.words]
    words = [word for line in page.lines for word in line.words]
    readings += [(word.text, word.confidence) for word in words]
    if counting == "alternatives":
        readings += [other for word in words for other in word.alternatives]
    counts: dict[str, float] = defaultdict(float)
    for text, chance in readings:
        if chance > 0:
            for term in WORD.findall(unicodedata.normalize("NFKC", text).lower()):
                counts[term] += chance
    return dict(counts)


def rarity(holding: int, pages: int) -> float:
    """Return the smoothed inverse document frequency of a term that so many of all pages hold."""
    return round(math.log((1 + pages) / (1 + holding)) + 1, 5)


def owners(sets: Sequence[Collection]) -> np.ndarray:
    """Return, for each member of the sets in turn, which set it is in."""
    return np.arange(len(sets), dtype=np.int32).repeat(list(map(len, sets)))


class Counts:
    """Some pages' counts of terms, laid end to end. Pages share many terms, so each distinct one is listed once."""

    def __init__(self, pages: Sequence[Mapping[str, float]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.pages, self.rows = len(pages), owners(pages)
        self.numbers = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pages)), np.int32, len(self.rows))
        self.values = np.fromiter(chain.from_iterable([page.values() for page in pages]), np.float32, len(self.rows))
        self.terms = list(numbers)


class Weights(NamedTuple):
    """The entries of a sparse matrix, with a row for each page and a position for each term."""

    rows: np.ndarray
    positions: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]

    def by_page(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each page's positions and values."""
        order = self.rows.argsort(kind="stable")
        positions, values = self.positions[order], self.values[order]
        starts = self.rows[order].searchsorted(range(self.shape[0] + 1)).tolist()
        return [(positions[start:stop], values[start:stop]) for start, stop in pairwise(starts)]


class Vocabulary:
    def __init__(self, idf: Mapping[str, float], counting: Counting = "words") -> None:
        if counting not in COUNTINGS:
            raise ValueError(f"words cannot be counted by {counting!r}")
        self.counting = counting
        self.terms = {term: position for position, term in enumerate(idf)}
        self.idf = np.array(list(idf.values()), np.float32)

    def __len__(self) -> int:
        return max(1, len(self.terms))

    @classmethod
    def fit(
        cls,
        documents: Iterable[Iterable[Mapping[str, float]]],
        size: int,
        min_documents: int,
        counting: Counting = "words",
    ) -> Self:
        """Return the most frequent terms among those that several documents have: names and numbers stay out.

        A document is given as the term counts of its pages, made by `counting`.
        """
        total: Counter[str] = Counter()
        in_pages: Counter[str] = Counter()
        in_documents: Counter[str] = Counter()
        pages = 0
        for document in documents:
            seen: set[str] = set()
            for counts in document:
                total.update(counts)
                in_pages.update(counts.keys())
                seen.update(counts)
                pages += 1
            in_documents.update(seen)
        shared = [term for term in total if in_documents[term] >= min_documents]
        chosen = sorted(sorted(shared, key=lambda term: (-total[term], term))[:size])
        return cls({term: rarity(in_pages[term], pages) for term in chosen}, counting)

    def positions(self, counts: Counts) -> np.ndarray:
        """Return the position of each counted term, or -1 for one that it lacks."""
        return np.fromiter(map(self.terms.get, counts.terms, repeat(-1)), np.int32, len(counts.terms))[counts.numbers]

    def weigh(self, counts: Counts) -> Weights:
        """Return a vector of length 1 for each page's counts."""
        found = self.positions(counts)
        known = np.flatnonzero(found >= 0)
        rows, positions = counts.rows[known], found[known]
        values = counts.values[known] * self.idf[positions]
        lengths = np.sqrt(np.bincount(rows, values * values), dtype=np.float32)
        return Weights(rows, positions, values / np.maximum(1e-9, lengths)[rows], (counts.pages, len(self)))

    def vectors(self, pages: Sequence[Page]) -> np.ndarray:
        """Return a row of TF-IDF for each page."""
        matrix = np.zeros((len(pages), len(self)), np.float32)
        rows, positions, values, _ = self.weigh(Counts([word_counts(page, self.counting) for page in pages]))
        matrix[rows, positions] = values
        return matrix

    def save(self, folder: Path) -> None:
        idf = {term: round(float(self.idf[at]), 5) for term, at in self.terms.items()}
        write_json(folder / FILE, {COUNTING_KEY: self.counting, **idf})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return the vocabulary that was saved in a folder."""
        saved = read_json(folder / FILE)
        counting = saved.pop(COUNTING_KEY, "words")
        return cls(saved, counting)
