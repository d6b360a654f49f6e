"""The training pages' scores as a model would give them that had not seen them."""

import random
from typing import NamedTuple

import numpy as np
import pandas as pd

from docseam.models.stream.features import BY_TYPE, by_type
from docseam.training.stream.linear import Linear

FOLDS, STRANGE_FOLDS = 5, 3
LONGEST_STRETCH = 20  # documents


class Views(NamedTuple):
    folds: np.ndarray  # of each document
    familiar: np.ndarray  # scores from a fit without the page's document
    strange: np.ndarray | None  # and without its whole type, or bundle; none if too few would be left


def deal_folds(documents: pd.DataFrame, count: int, rng: random.Random, unit: str = "cluster") -> np.ndarray:
    """Return each document's fold. Documents that share their `unit`, such as near-duplicates, share a fold.

    A type's units are dealt out in turn, so that every fold's fit knows every type.
    """
    units = documents.drop_duplicates(unit)
    order = sorted(rng.sample(range(len(units)), len(units)), key=units["type"].tolist().__getitem__)
    return documents[unit].map(dict(zip(units[unit], np.argsort(order) % count, strict=True))).to_numpy()


def stretches(documents: pd.DataFrame) -> pd.Series:
    """Return what keeps documents in one fold: being near-duplicates, or neighbours in a bundle, whose seams teach."""
    bundled = documents[documents["bundle"] != ""]
    length = min(LONGEST_STRETCH, max(1, len(documents) // (2 * FOLDS)))
    places = (bundled.groupby("bundle")["first_page"].rank(method="first").astype(int) - 1) // length
    return (bundled["bundle"] + "/" + places.astype(str)).combine_first(documents["cluster"]).reindex(documents.index)


def views_of(linear: Linear, documents: pd.DataFrame, rng: random.Random) -> tuple[Views, np.ndarray]:
    """Return the views, and the coefficients from all documents. An ordinary known page's type score is scaled to 1."""
    typed = (documents["type"] != "").to_numpy()
    folds = deal_folds(documents.assign(stretch=stretches(documents)), FOLDS, rng, "stretch")
    familiar, strange = linear.held_out(folds), None
    if documents["type"][typed].nunique() >= STRANGE_FOLDS:
        kinds = documents["type"].where(typed, "/" + documents["bundle"]).to_numpy()
        names, members = np.unique(kinds, return_inverse=True)
        strange = linear.held_out(np.array(rng.sample(range(len(names)), len(names)))[members] % STRANGE_FOLDS)
    scale, own = np.ones(familiar.shape[1], np.float32), typed[linear.pages["document"]]
    if own.any():
        scale[BY_TYPE] = 1 / max(0.1, np.median(by_type(familiar[own])[0].max(axis=1)))
    views = Views(folds, familiar * scale, None if strange is None else strange * scale)
    return views, linear.solve(np.ones(len(documents), bool)) * scale
