"""Fits the networks of `general`."""

from collections.abc import Iterable, Sequence

import numpy as np

from docseam.models.general.features import general_features
from docseam.models.general.network import Arrays, together
from docseam.models.seams.pairs import Pages, feature_rows
from docseam.training.general.bundles import DrawnBundle
from docseam.training.seam_network import BATCH, Schedule, Seams, fit_network, places_of, scaling_of

EPOCHS = 10  # one network gains little from so many, but a mean of several does
FEWEST_STEPS = 50  # for a short list of sources
RATE, DROPOUT = 0.004, 0.3
AT_ONCE = 400  # bundles


def seams_of(bundles: Sequence[DrawnBundle]) -> tuple[list[str], Seams]:
    """Return the features' names, and the bundles' seams. A seam whose label is doubtful is not counted."""
    rows, places = [], []
    for start in range(0, len(bundles), AT_ONCE):
        pages = Pages([bundle.records for bundle in bundles[start : start + AT_ONCE]])
        features = general_features(pages)
        rows.append(feature_rows(features, list(features)))
        places.append(places_of(pages))
    cuts, sure = np.concatenate([own.starts for own in bundles]), np.concatenate([own.sure for own in bundles])
    around = np.concatenate(places)
    return list(features), Seams(np.concatenate(rows), cuts, sure & (around[:, 0] > 0), around)


def fit_networks(usual: Seams, pools: Iterable[Seams], seed: int) -> Arrays:
    """Return the arrays that `network_odds` takes: a network for each pool, with features scaled as in `usual`."""
    scaling, members = scaling_of(usual.rows), []
    for number, seams in enumerate(pools):
        schedule = Schedule(max(FEWEST_STEPS, EPOCHS * len(seams.rows) // BATCH + 1), RATE, DROPOUT)
        members.append(fit_network(seams, scaling, schedule, seed + number))
    return together(members)
