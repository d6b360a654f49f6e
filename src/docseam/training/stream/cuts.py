"""Learns where to cut, once without each fold. The folds' scorers are tried on what they left out, then averaged."""

import random
from typing import NamedTuple

import numpy as np

from docseam.models.seams.pairs import feature_rows
from docseam.models.stream.features import cut_features
from docseam.models.stream.scorers import CutScorers
from docseam.training.stream.boosting import Recipe, as_general, averaged, fit_trees
from docseam.training.stream.bundles import Bundles, assemble, draw_orders
from docseam.training.stream.examples import Examples
from docseam.training.stream.views import Views

# Trees meet each inner seam many times and each cut once, so they cut unseen documents too readily.
SPECIALIST = Recipe(stiffness=10, linear_share=0.4, trees=150, shift=-0.3)
PASSES, TRIAL_PASSES = 6, 6  # over the documents, in new bundles each time
STRANGERS = 0.04  # the share of the specialist's documents that are scored as if of no trained type
MOST_PAGES = 50_000  # a large archive needs fewer passes


class Trial(NamedTuple):
    """Files of documents that a scorer had not seen, and its odds of each cut."""

    bundles: Bundles
    odds: np.ndarray


def fit_scorers(examples: Examples, views: Views, rng: random.Random) -> tuple[CutScorers, list[Trial]]:
    """Return the scorers, and their trials."""
    pages = examples.documents["pages"].to_numpy()

    def bundles_of(chosen: np.ndarray, strangers: float, passes: int, marked: bool = False) -> Bundles:
        members = np.flatnonzero(chosen).tolist()
        passes = max(1, min(passes, MOST_PAGES // pages[chosen].sum()))
        orders = [order for _ in range(passes) for order in draw_orders(examples, members, rng)]
        return assemble(examples, views, strangers, marked, orders, rng)

    specialists, trials = [], []
    for fold in np.unique(views.folds):
        unseen = views.folds == fold
        seen = ~unseen if not unseen.all() else unseen
        bundles = bundles_of(seen, STRANGERS, PASSES, marked=True)
        features, inner = cut_features(bundles.pages), bundles.pages.has(-1)
        names, seed = list(features), rng.randrange(2**31)
        rows = feature_rows(features, names)[inner]
        specialists.append(fit_trees(rows, names, bundles.starts[inner], pages[seen].sum(), SPECIALIST, seed))
        scorers = CutScorers(names, specialists[-1], as_general(names))
        for strangers, passes in ((0, TRIAL_PASSES), (1, 1)):
            bundles = bundles_of(unseen, strangers, passes)
            trials.append(Trial(bundles, scorers.odds(bundles.pages)))
    return scorers._replace(specialist=averaged(specialists)), trials
