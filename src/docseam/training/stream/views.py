"""The training pages' scores as a model would give them that had not seen them."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from docseam.models.stream.features import BY_TYPE, by_type, scores_type
from docseam.models.stream.naming import Naming
from docseam.training.stream.examples import Examples
from docseam.training.stream.exemplars import Chooser, usual_likeness
from docseam.training.stream.linear import Linear

FOLDS, FEWEST_TYPES = 5, 3  # with fewer types, none can be left out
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


def views_of(
    linear: Linear, examples: Examples, types: Sequence[str], rng: random.Random
) -> tuple[Views, dict[str, np.ndarray]]:
    """Return the views, and the arrays that score a page, from all documents. An ordinary known page scores 1."""
    documents, owners = examples.documents, linear.pages["document"].to_numpy()
    typed, chooser = (documents["type"] != "").to_numpy(), Chooser(linear, documents, types, rng)
    named = list(map(Naming(types), examples.terms))

    def held_out(folds: np.ndarray) -> np.ndarray:
        view = np.zeros(len(owners), scores_type(len(types)))
        view["named"] = named
        for fold in np.unique(folds):
            unseen = folds == fold
            words, rows = linear.words_without(unseen), np.flatnonzero(unseen[owners])
            view["scores"][rows] = linear.held_out(words, unseen)
            view["nearest"][rows] = chooser.exemplars(words, ~unseen).nearest(chooser.folded(words[rows]))
            view["known"][rows] = words[rows].power(2) @ (linear.regions == 0)
        return view

    folds = deal_folds(documents.assign(stretch=stretches(documents)), FOLDS, rng, "stretch")
    familiar, strange = held_out(folds), None
    if documents["type"][typed].nunique() >= FEWEST_TYPES:
        kinds = documents["type"].where(typed, "/" + documents["bundle"]).to_numpy()
        names, members = np.unique(kinds, return_inverse=True)
        strange = held_out(np.array(rng.sample(range(len(names)), len(names)))[members] % FOLDS)

    scale, firsts = np.ones(linear.targets.shape[1], np.float32), linear.pages["first"].to_numpy()
    if typed.any():
        scale[BY_TYPE] = 1 / max(0.1, np.median(by_type(familiar["scores"][typed[owners]])[0].max(axis=1)))
    known = np.array([max(0.1, np.median(familiar["known"][firsts]))], np.float32)
    usual, spread = usual_likeness(familiar["nearest"][firsts], chooser.kinds[owners[firsts]])
    for view in (familiar, strange) if strange is not None else (familiar,):
        view["scores"] *= scale
        view["known"] /= known
        view["nearest"] = (view["nearest"] - usual) / spread
    levels = {"scale": scale, "usually_known": known, "exemplars.usual": usual, "exemplars.spread": spread}
    return Views(folds, familiar, strange), levels | page_arrays(linear, chooser, levels)


def page_arrays(linear: Linear, chooser: Chooser, levels: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the arrays that score a page, from all documents. `levels` say how unseen pages usually score."""
    every, usual, spread = np.ones(len(chooser.kinds), bool), levels["exemplars.usual"], levels["exemplars.spread"]
    exemplars = chooser.exemplars(linear.words, every)._replace(usual=usual, spread=spread)
    return linear.arrays(linear.solve(linear.words, every) * levels["scale"]) | exemplars.arrays()
