"""The thesis's SVM, cross-validated: each page is typed by a fit that has seen nothing like its document."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from docseam.corpus.corpus import ORIGINAL, RESCAN, Corpus
from docseam.errors import UsageError
from docseam.forecast.theory import fewest_keywords
from docseam.models.vocabulary import Counting, Vocabulary, word_counts
from docseam.pages.page import Page
from docseam.runtime.files import digest

FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    words: int
    min_documents: int
    c: float
    seed: int


def typed_pages(corpus: Corpus, seed: int) -> pd.DataFrame:
    """Return the typed training and validation pages that are not blank, in a seeded order that new documents
    leave intact. The test partition stays unseen. `rescan` is None where a document has none.
    """
    documents = corpus.part("train", "validation").query("type != ''")
    clusters = documents.groupby("cluster", as_index=False)["type"].min()
    clusters["lot"] = [digest(seed, name) for name in clusters["cluster"]]
    folds = {name: at % FOLDS for at, name in enumerate(clusters.sort_values(["type", "lot"])["cluster"])}
    rows = []
    for document in documents.itertuples():
        originals = corpus.pages(document.id)
        rescans = corpus.pages(document.id, RESCAN) if RESCAN in corpus.rows[document.id] else [None] * len(originals)
        shared = {name: getattr(document, name) for name in ("id", "content", "path", "type", "cluster")}
        for number, (original, rescan) in enumerate(zip(originals, rescans, strict=True)):
            if not original.blank:
                place = {"number": number, "fold": folds[document.cluster], "lot": digest(seed, document.id, number)}
                rows.append(shared | place | {ORIGINAL: original, RESCAN: rescan})
    if len({row["type"] for row in rows}) < 2:
        raise UsageError("the forecast is about telling types apart: train on documents of at least two types")
    return pd.DataFrame(rows).sort_values("lot", ignore_index=True)


class Fit(NamedTuple):
    columns: np.ndarray  # of its vocabulary's terms
    idf: np.ndarray
    weights: np.ndarray  # term by type
    bias: np.ndarray


class CrossValidated:
    """Its methods take some rows of `typed_pages`, and a row of counts for each."""

    def __init__(self, pages: pd.DataFrame, recipe: Recipe, counting: Counting = "words") -> None:
        self.counting, self.types = counting, np.unique(pages["type"].to_numpy(str))
        seen = pd.concat([pages.assign(page=pages[version]) for version in (ORIGINAL, RESCAN)]).dropna(subset="page")
        seen["counts"] = [word_counts(page, counting) for page in seen["page"]]
        self.terms = DictVectorizer()
        matrix = self.terms.fit_transform(seen["counts"])
        self.fits = {}
        for fold in pages["fold"].unique():
            known = (seen["fold"] != fold).to_numpy()
            documents = (counts for _, counts in seen[known].groupby("id")["counts"])
            vocabulary = Vocabulary.fit(documents, recipe.words, recipe.min_documents)
            kinds = self._kinds(seen[known])
            if not vocabulary.terms or len(set(kinds)) < 2:
                raise UsageError("the documents are too few or share too few words for a forecast: train on more")
            columns = np.array([self.terms.vocabulary_[term] for term in vocabulary.terms])
            svm = LinearSVC(C=recipe.c, random_state=recipe.seed)
            svm.fit(normalize(matrix[known][:, columns].multiply(vocabulary.idf)), kinds)
            sides = np.array([-1, 1]) if len(svm.classes_) == 2 else 1
            weights, bias = np.zeros((len(columns), len(self.types))), np.full(len(self.types), -np.inf)
            weights[:, svm.classes_], bias[svm.classes_] = svm.coef_.T * sides, svm.intercept_ * sides
            self.fits[fold] = Fit(columns, vocabulary.idf, weights, bias)

    def count(self, versions: Iterable[Page]) -> sparse.csr_array:
        """Return how often each word of the vocabulary is on each page."""
        return sparse.csr_array(self.terms.transform(word_counts(page, self.counting) for page in versions))

    def right(self, pages: pd.DataFrame, counts: sparse.csr_array) -> np.ndarray:
        """Return whether each page gets its type."""
        chosen = np.zeros(len(pages), int)
        for fold, rows in pages.groupby("fold").indices.items():
            fit = self.fits[fold]
            scores = normalize(counts[rows][:, fit.columns].multiply(fit.idf)) @ fit.weights + fit.bias
            chosen[rows] = scores.argmax(axis=1)
        return chosen == self._kinds(pages)

    def keywords(self, pages: pd.DataFrame, counts: sparse.csr_array) -> np.ndarray:
        """Return each page's effective number of keywords.

        Its words cast unequal votes v for its type against a rival. When words are lost at random, they hold up as
        well as sum(v)^2 / sum(v^2) equal votes would. In the paper's model two classes differ in half of the keywords,
        so the page has twice that many, taken at the median rival.
        """
        found, kinds = np.zeros(len(pages)), self._kinds(pages)
        for (fold, kind), rows in pages.assign(kind=kinds).groupby(["fold", "kind"]).indices.items():
            fit = self.fits[fold]
            votes = (fit.weights[:, [kind]] - np.delete(fit.weights, kind, axis=1)) * fit.idf[:, None]
            words = counts[rows][:, fit.columns]
            found[rows] = np.median((words @ votes).clip(0) ** 2 / (words @ votes**2).clip(1e-12), axis=1)
        return np.maximum(np.rint(2 * found).astype(int), fewest_keywords(len(self.types)))

    def _kinds(self, pages: pd.DataFrame) -> np.ndarray:
        return np.searchsorted(self.types, pages["type"].to_numpy(str))


def estimate(name: str, values: np.ndarray, pages: pd.DataFrame) -> dict[str, float]:
    """Return the mean over pages and the half width of its 95% interval. Near-duplicate documents count once."""
    mean = float(np.mean(values))
    sums = np.bincount(pd.factorize(pages["cluster"])[0], values - mean)
    spread = np.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(values) if len(sums) > 1 else 1
    # Yes-or-no answers that all agree have no spread, and yet leave this much doubt.
    margin = 3 / len(sums) if values.dtype == bool and not spread else 1.96 * float(spread)
    return {name: round(mean, 5), f"{name}_ci": round(min(1.0, margin), 5)}
