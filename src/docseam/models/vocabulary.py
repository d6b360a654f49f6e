"""The thesis's TF-IDF features, the same in training and in splitting."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from docseam.files import read_json, write_json
from docseam.pages.page import Page

WORD = re.compile(r"\w\w+")
FILE = "vocabulary.json"


def word_counts(page: Page) -> Mapping[str, float]:
    return Counter(WORD.findall(page.text.lower()))


class Vocabulary:
    def __init__(self, idf: Mapping[str, float]) -> None:
        self.terms = {term: position for position, term in enumerate(idf)}
        self.idf = np.array(list(idf.values()), np.float32)

    def __len__(self) -> int:
        return max(1, len(self.terms))

    @classmethod
    def fit(cls, documents: Iterable[Iterable[Mapping[str, float]]], size: int, min_documents: int) -> Self:
        """The most frequent terms among those that several documents have: names and numbers stay out.

        A document is given as the term counts of its pages, those of its copies included.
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
        return cls({term: round(float(np.log((1 + pages) / (1 + in_pages[term]))) + 1, 5) for term in chosen})

    def weigh(self, counts: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
        """A sparse vector of length 1: positions and values."""
        terms = self.terms
        known = [term for term in counts if term in terms]
        positions = np.array([terms[term] for term in known], np.int32)
        values = np.array([counts[term] for term in known], np.float32) * self.idf[positions]
        return positions, values / max(1e-9, float(np.sqrt(values @ values)))

    def vectors(self, pages: Sequence[Page]) -> np.ndarray:
        matrix = np.zeros((len(pages), len(self)), np.float32)
        for row, page in zip(matrix, pages, strict=True):
            positions, values = self.weigh(word_counts(page))
            row[positions] = values
        return matrix

    def save(self, folder: Path) -> None:
        write_json(folder / FILE, {term: round(float(self.idf[at]), 5) for term, at in self.terms.items()})

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / FILE))
