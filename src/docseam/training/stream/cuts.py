"""Learns where to cut, once without each fold. The folds' judges are tried on what they left out, then averaged."""

import random
from typing import NamedTuple

import numpy as np

from docseam.models.stream.judges import Judges
from docseam.models.stream.pairs import cut_features, feature_rows
from docseam.models.stream.trees import Trees
from docseam.training.stream.boosting import Recipe, averaged, fit_trees
from docseam.training.stream.bundles import Bundles, assemble, draw_orders
from docseam.training.stream.examples import Examples
from docseam.training.stream.views import Views

SPECIALIST, GENERALIST = Recipe(30, 0.5, 150), Recipe(400, 1, 0)
PASSES, STRANGE_PASSES, TRIAL_PASSES = 8, 2, 6  # over the documents, in new bundles each time
MOST_PAGES = 100_000  # a large archive needs fewer passes


class Trial(NamedTuple):
    """Files of documents that a judge had not seen, and its odds of each cut."""

    bundles: Bundles
    odds: np.ndarray
    strange: bool


def fit_judges(examples: Examples, views: Views, rng: random.Random) -> tuple[Judges, list[Trial]]:
    pages = examples.documents["pages"].to_numpy()

    def bundles_of(chosen: np.ndarray, scores: np.ndarray, passes: int) -> Bundles:
        members = np.flatnonzero(chosen).tolist()
        passes = max(1, min(passes, MOST_PAGES // pages[chosen].sum()))
        return assemble(
            examples, scores, [order for _ in range(passes) for order in draw_orders(examples, members, rng)], rng
        )

    def judge(chosen: np.ndarray, scores: np.ndarray, passes: int, recipe: Recipe) -> tuple[list[str], Trees]:
        bundles = bundles_of(chosen, scores, passes)
        features, inner = cut_features(bundles.pages), bundles.pages.has(-1)
        rows = feature_rows(features, list(features))[inner]
        seed = rng.randrange(2**31)
        return list(features), fit_trees(rows, list(features), bundles.starts[inner], pages[chosen].sum(), recipe, seed)

    members, trials = [], []
    for fold in np.unique(views.folds):
        unseen = views.folds == fold
        seen = ~unseen if not unseen.all() else unseen
        features, specialist = judge(seen, views.familiar, PASSES, SPECIALIST)
        _, generalist = judge(
            seen, views.familiar if views.strange is None else views.strange, STRANGE_PASSES, GENERALIST
        )
        members.append(Judges(features, specialist, generalist))
        for scores, passes in ((views.familiar, TRIAL_PASSES), (views.strange, 1)):
            if scores is not None:
                bundles = bundles_of(unseen, scores, passes)
                trials.append(Trial(bundles, members[-1].odds(bundles.pages), scores is views.strange))
    _, specialists, generalists = zip(*members, strict=True)
    return Judges(features, averaged(specialists), averaged(generalists)), trials
