"""Ridge regressions that score a page's type, and how much it is like a first and a last page."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from docseam.models.seams.cues import CUES
from docseam.models.seams.tally import Tally
from docseam.models.seams.terms import LOOK, REGIONS, dense_of
from docseam.models.stream.features import BY_TYPE, FIRST, LAST, UNTYPED, by_type, scores_type
from docseam.models.vocabulary import Vocabulary, rarity
from docseam.training.stream.examples import Examples
from docseam.training.vectors import sparse_rows

TERMS_A_REGION = {"text": 20_000, "head": 5000, "title": 5000, "lead": 1000, "ending": 4000, "shape": 3000}
# How much each kind of input counts, for first pages, last pages, likeness to untyped documents, and types.
SCALES = {
    "text": (0.5, 0.6, 1.0, 1.0),
    "head": (0.7, 0.2, 0.5, 0.5),
    "title": (0.6, 0.1, 0.4, 0.35),
    "lead": (0.4, 0.0, 0.2, 0.4),
    "ending": (0.3, 0.8, 0.3, 0.45),
    "shape": (0.7, 0.7, 0.0, 0.4),
    "cues": (0.1, 0.1, 0.0, 0.04),
    "look": (0.3, 0.3, 0.0, 0.3),
}
PENALTIES = (1.0, 1.0, 30.0, 0.5)  # the third is high, so that it takes many like pages to score well
UNTYPED_TARGET = 1.8  # the penalty shrinks it: with some hundred like documents a page scores as a known type does
STEPS = 14


class Linear:
    def __init__(self, examples: Examples, types: Sequence[str], min_documents: int) -> None:
        self.pages = examples.pages()
        rows = [np.concatenate(list(versions.values())) for versions in examples.versions]
        self.vocabularies = [_vocabulary(examples, rows, at, min_documents) for at in range(len(REGIONS))]
        sizes = [*map(len, self.vocabularies), len(CUES), LOOK]
        self.tally = Tally(examples.terms)
        self.words = sparse_rows(self.tally.weighed(self.vocabularies))
        self.regions = np.repeat(np.arange(len(REGIONS)), sizes[:-2])  # of each term
        known = zip(self.vocabularies, examples.generalist.idfs, strict=True)
        common = [term in idf for vocabulary, idf in known for term in vocabulary.terms or [""]]
        self.needed = np.where(common, 1, min_documents)  # documents, for each term to be in a vocabulary
        owners = sparse.csr_array((np.ones(len(self.pages)), (self.pages["document"], self.pages.index)))
        self.holders = (owners @ self.words > 0).astype(np.float32)  # documents x terms
        dense = dense_of(examples.descriptions)
        self.centre, self.spread = dense.mean(axis=0), np.ones(dense.shape[1], np.float32)
        self.spread[: len(CUES)] = dense[:, : len(CUES)].std(axis=0).clip(0.1)
        self.dense = (dense - self.centre) / self.spread

        width = scores_type(len(types))["scores"].shape[0]
        columns = np.minimum(np.arange(width), 3)
        self.scales = np.repeat(np.array([SCALES[kind] for kind in SCALES], np.float32), sizes, axis=0)[:, columns]
        self.penalties = np.array(PENALTIES, np.float32)[columns]
        kinds = examples.documents["type"].to_numpy()[self.pages["document"]]
        self.targets = np.zeros((len(kinds), width), np.float32)
        self.targets[:, FIRST], self.targets[:, LAST] = self.pages["first"] - 0.5, self.pages["last"] - 0.5
        self.targets[:, UNTYPED] = UNTYPED_TARGET * (kinds == "")
        own = kinds[:, None] == np.array(types, object)
        for targets, role in zip(by_type(self.targets), (True, self.pages["first"], self.pages["last"]), strict=True):
            targets[:, : len(types)] = own & np.reshape(np.asarray(role), (-1, 1))
        self.weights = np.repeat(self.pages["weight"].to_numpy(np.float32)[:, None], width, axis=1)
        later = np.where(self.pages["first"], 1.3, self.pages["length"] ** -0.5)
        self.weights[:, BY_TYPE] *= ((kinds != "") * later)[:, None]

    def words_without(self, unseen: np.ndarray) -> sparse.csr_array:
        """Return the pages' vectors as they would be had the vocabulary not seen a mask of documents."""
        words, kept = self.words.copy(), ~unseen @ self.holders >= self.needed
        rows = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr))
        parts, stays = rows * len(REGIONS) + self.regions[words.indices], kept[words.indices]
        # A region's squared length is the share of its terms that are known.
        squares = words.data**2
        wanted = np.bincount(parts, squares) * np.bincount(parts, stays) / np.bincount(parts).clip(1)
        words.data *= stays * np.sqrt(wanted / np.bincount(parts, squares * stays).clip(1e-9))[parts]
        words.eliminate_zeros()
        return words

    def solve(self, words: sparse.csr_array, documents: np.ndarray) -> np.ndarray:
        """Return coefficients fitted on a mask of documents, by conjugate gradients for all outputs at once."""
        rows = np.flatnonzero(documents[self.pages["document"]])
        words, dense, weights = words[rows], self.dense[rows], self.weights[rows]

        def back(values: np.ndarray) -> np.ndarray:
            return np.vstack([words.T @ values, dense.T @ values]) * self.scales

        residual = back(weights * self.targets[rows])
        solution, direction, size = np.zeros_like(residual), residual.copy(), _column_dots(residual, residual)
        for _ in range(STEPS):
            pushed = back(weights * _product(words, dense, direction * self.scales)) + self.penalties * direction
            step = size / (_column_dots(direction, pushed) + 1e-20)
            solution += step * direction
            residual -= step * pushed
            size, previous = _column_dots(residual, residual), size
            direction = residual + size / (previous + 1e-20) * direction
        return solution * self.scales

    def held_out(self, words: sparse.csr_array, unseen: np.ndarray) -> np.ndarray:
        """Return the scores of the pages in a mask of documents, from a fit on the others."""
        rows = np.flatnonzero(unseen[self.pages["document"]])
        return _product(words[rows], self.dense[rows], self.solve(words, ~unseen))

    def arrays(self, coefficients: np.ndarray) -> dict[str, np.ndarray]:
        """Return the coefficients as the model takes them, with the dense inputs' scaling folded in."""
        words, dense = np.split(coefficients, [self.words.shape[1]])
        dense = dense / self.spread[:, None]
        return {"words": words, "dense": dense, "bias": -self.centre @ dense}


def _vocabulary(examples: Examples, rows: Sequence[np.ndarray], region: int, min_documents: int) -> Vocabulary:
    """A term of few documents may be a name, unless `general` knows it. A small archive needs those that it does."""
    documents = [[examples.terms[row][region] for row in own] for own in rows]
    holders = Counter(chain.from_iterable(set().union(*pages) for pages in documents))
    counts = Counter(chain.from_iterable(chain.from_iterable(documents)))
    known, size = examples.generalist.idfs[region], TERMS_A_REGION[REGIONS[region]]
    safe = sorted(term for term, count in holders.items() if count >= min_documents or term in known)
    chosen = sorted(sorted(safe, key=counts.__getitem__, reverse=True)[:size])
    return Vocabulary({term: rarity(counts[term], len(examples.terms)) for term in chosen})


def _product(words: sparse.csr_array, dense: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return words @ coefficients[: words.shape[1]] + dense @ coefficients[words.shape[1] :]


def _column_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)
