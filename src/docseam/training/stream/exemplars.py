"""Chooses the first pages that stand for each type."""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from docseam.models.seams.pairs import unit
from docseam.models.seams.terms import REGIONS
from docseam.models.stream.exemplars import WIDTH, Exemplars
from docseam.training.stream.linear import Linear

SCALES = {"text": 1.0, "head": 0.6, "title": 0.5, "lead": 0.3, "ending": 0.35, "shape": 0.45}
MOST, FEWEST_A_TYPE = 800, 10  # exemplars; every page that is split is compared with them all
STEADINESS = 2  # a type's own likeness counts as much as all types' once it has so many first pages


class Chooser:
    def __init__(self, linear: Linear, documents: pd.DataFrame, types: Sequence[str], rng: random.Random) -> None:
        self.kinds, self.width = pd.Index(types).get_indexer(documents["type"]), max(2, len(types))
        scales = np.array([SCALES[region] for region in REGIONS], np.float32)[linear.regions]
        signs = scales * np.array(rng.choices([-1, 1], k=len(scales)), np.float32)
        self.empty = Exemplars(signs, np.zeros(0), np.zeros(0), np.zeros(1, np.float32), np.ones(1, np.float32))
        self.firsts = linear.pages["document"][linear.pages["first"]]
        shuffled = documents.iloc[rng.sample(range(len(documents)), len(documents))]
        self.order = shuffled.groupby("cluster").cumcount().sort_values(kind="stable").index.to_numpy()

    def folded(self, words: sparse.csr_array) -> np.ndarray:
        """Return the pages' vectors, folded as exemplars are."""
        entries = words.tocoo()
        return self.empty.folded(entries.col, entries.data, entries.row.astype(np.intp), words.shape[0])

    def exemplars(self, words: sparse.csr_array, seen: np.ndarray) -> Exemplars:
        """Return exemplars from a mask of documents, near-duplicates last. Each is the mean of a page's versions."""
        pages = np.zeros((len(seen), WIDTH), np.float32)
        np.add.at(pages, self.firsts.to_numpy(), self.folded(words[self.firsts.index.to_numpy()]))
        order, most = self.order[seen[self.order]], max(FEWEST_A_TYPE, MOST // self.width)
        chosen = (order[self.kinds[order] == kind][:most] for kind in range(self.width))
        each = [unit(pages[own]) if len(own) else np.zeros((1, WIDTH), np.float32) for own in chosen]
        return self.empty._replace(pages=np.vstack(each), firsts=np.cumsum([0, *map(len, each[:-1])]))


def usual_likeness(nearest: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the spread of how near each type's first pages came to its exemplars, unseen."""
    typed, width = np.flatnonzero(kinds >= 0), nearest.shape[1]
    own, kinds = nearest[typed, kinds[typed]], kinds[typed]
    own, kinds = own[own != 0], kinds[own != 0]  # a type's only document had no exemplar to be near
    counts = np.bincount(kinds, minlength=width) + STEADINESS
    usual = (np.bincount(kinds, own, width) + STEADINESS * own.sum() / max(1, len(own))) / counts
    squares = (own - usual[kinds]) ** 2
    spread = np.sqrt(np.bincount(kinds, squares, width) / counts) + np.sqrt(squares.sum() / max(1, len(own))) / 2
    return usual.astype(np.float32), spread.clip(0.05).astype(np.float32)
