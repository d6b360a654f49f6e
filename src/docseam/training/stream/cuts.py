"""Learns where to cut, once without each fold. The folds' scorers are tried on what they left out, then averaged."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docseam.models.general.network import Arrays, together
from docseam.models.seams.pairs import feature_rows
from docseam.models.stream.features import cut_features
from docseam.models.stream.habits import Habits
from docseam.models.stream.scorers import CutScorers
from docseam.training.stream.boosting import as_general, averaged, fit_trees
from docseam.training.stream.bundles import Bundles, assemble, draw_orders
from docseam.training.stream.examples import Examples
from docseam.training.stream.habits import fit_habits
from docseam.training.stream.views import Views

PAGES, TRIAL_PAGES, MOST_PASSES = 16_000, 10_000, 16  # the documents go into new bundles until these are reached
STRANGERS = 0.03  # the share of the specialist's documents that are scored as if of no trained type
NETWORK_PAGES = 700  # with fewer, the trees do better alone


class Trial(NamedTuple):
    """Files of documents that a scorer had not seen, and its odds of each cut."""

    bundles: Bundles
    odds: np.ndarray


def fit_scorers(
    examples: Examples, views: Views, types: Sequence[str], rng: random.Random
) -> tuple[CutScorers, Habits, list[Trial]]:
    """Return the scorers, the archive's habits, and their trials."""
    pages, every = examples.documents["pages"].sum(), np.ones(len(examples.documents), bool)

    def bundles_of(chosen: np.ndarray, strangers: float, wanted: int, marked: bool = False) -> Bundles:
        members, passes = np.flatnonzero(chosen).tolist(), np.clip(wanted // pages, 1, MOST_PASSES)
        orders = [order for _ in range(passes) for order in draw_orders(examples, members, rng)]
        return assemble(examples, views, strangers, marked, orders, rng)

    bundles = bundles_of(every, STRANGERS, PAGES, marked=True)
    features = cut_features(bundles.pages)
    names = list(dict.fromkeys([*examples.generalist.features, *features]))
    rows, seed, folds, trials = feature_rows(features, names), rng.randrange(2**30), list[CutScorers](), []
    for fold in np.unique(views.folds):
        unseen = views.folds == fold
        seen = ~unseen if not unseen.all() else every
        taught = bundles.pages.has(-1) & seen[bundles.documents] & np.roll(seen[bundles.documents], 1)
        trees, network = fit_trees(rows[taught], names, bundles.starts[taught], seed + len(folds)), Arrays()
        if pages >= NETWORK_PAGES:
            from docseam.training.stream.network import taught_network  # torch is slow to import

            network = taught_network(examples.generalist, bundles, rows, taught, seed + len(folds))
        folds.append(CutScorers(names, trees, as_general(names), network))
        habits = fit_habits(examples, seen, bundles, types)
        for strangers, wanted in ((0, TRIAL_PAGES), (1, TRIAL_PAGES // 4)):
            tried = bundles_of(unseen, strangers, wanted)
            trials.append(Trial(tried, habits.odds(tried.pages, folds[-1])))
    scorers = folds[0]._replace(
        specialist=averaged([own.specialist for own in folds]), networks=together([own.networks for own in folds])
    )
    return scorers, fit_habits(examples, every, bundles, types), trials
