"""Learns which words open and close documents, from words that many organisations use and that are no one's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from docseam.models.seams.terms import REGIONS, STEM, Terms
from docseam.pages import lexicon
from docseam.pages.page import Page

FEWEST_ORGANISATIONS, MOST_TERMS = 3, 8000
PLAIN_SHARE = 0.3  # of the organisations that print a word, so many must print it in lower case
PLAIN_WORD = re.compile(r"(?<![^\s(])[^\W\d_]{2,}(?![^\s,;:)]|\.\S)|(?<![^\s(])[^\W\d_]{2,}(?=\.(?:\s|$))")
FORMULAS = (lexicon.SALUTATION, lexicon.CLOSING, lexicon.FIELD, lexicon.KIND, lexicon.ANNEX)
# How much each region counts, for first pages and for last pages.
SCALES = {
    "text": (0.6, 0.7),
    "head": (1.0, 0.2),
    "title": (0.8, 0.1),
    "lead": (0.5, 0.0),
    "ending": (0.3, 1.0),
    "shape": (1.0, 1.0),
}
PENALTY = 0.5


def common_words(pages: Iterable[Page]) -> set[str]:
    """Return the words that stand in lower case in running text, as names do not, and the formulas of letters."""
    words = {word for page in pages for word in PLAIN_WORD.findall(page.text)}
    return {word.lower() for word in words if word.islower() or any(own.fullmatch(word.lower()) for own in FORMULAS)}


def shared_terms(files: Iterable[tuple[str, set[str], Sequence[Terms]]]) -> list[dict[str, float]]:
    """Return each region's terms with their inverse frequencies. Every digit in them is 0.

    Each file is given as its organisation, its `common_words` and its pages' terms.
    """
    words: dict[str, set[str]] = defaultdict(set)
    pages: dict[str, list[Counter[str]]] = defaultdict(lambda: [Counter() for _ in REGIONS])
    total = 0
    for organisation, own_words, own_terms in files:
        words[organisation] |= own_words
        total += len(own_terms)
        for page in own_terms:
            for counts, region in zip(pages[organisation], page, strict=True):
                counts.update(region.keys())
    plain, printed = Counter(chain(*words.values())), Counter(chain(*(own[0] for own in pages.values())))
    common = {word for word, count in plain.items() if count >= max(2, PLAIN_SHARE * printed[word])}
    stems = {word[:STEM] for word in common}
    found = []
    for at, name in enumerate(REGIONS):
        counts = sum((own[at] for own in pages.values()), Counter())
        users = Counter(chain(*(own[at] for own in pages.values())))
        terms = {term for term, count in users.items() if count >= FEWEST_ORGANISATIONS}
        if name != "shape":
            safe = stems if name == "lead" else common
            terms = {term for term in terms if all(word in safe or not word.strip("0") for word in term.split())}
        chosen = sorted(sorted(terms, key=lambda term: (-counts[term], term))[:MOST_TERMS])
        found.append({term: round(float(np.log(total / (1 + counts[term]))) + 1, 1) for term in chosen})
    return found


def fit_ends(vectors: sparse.csr_array, sizes: Sequence[int], ends: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return a row of weights for each term, then the biases. The columns are for first pages and for last pages."""
    columns = []
    for scales, wanted in zip(
        np.repeat(np.array([*SCALES.values()], np.float32), sizes, axis=0).T, ends.T, strict=True
    ):
        scaled = sparse.csr_array(
            (vectors.data * scales[vectors.indices], vectors.indices, vectors.indptr), vectors.shape
        )
        fitted = LogisticRegression(alpha=PENALTY, tol=5e-4).fit(scaled, wanted, weights)
        columns.append(np.append(fitted.coef_[0] * scales, fitted.intercept_))
    return np.stack(columns, axis=1).astype(np.float32)
