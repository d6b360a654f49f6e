"""Fits one scorer of cuts: boosted trees that start from the odds of `general`."""

from collections.abc import Sequence

import lightgbm
import numpy as np

from docseam.models.seams.trees import Trees
from docseam.models.stream.features import GENERAL_ODDS, ODDS_APART
from docseam.training.trees import BOOSTING, as_arrays

TREES = 120
# Few features for each tree keep a small archive's seams from being learnt by heart.
SETTINGS = BOOSTING | {"feature_fraction": 0.08, "learning_rate": 0.18}
SETTINGS |= {"min_data_in_leaf": 40, "min_sum_hessian_in_leaf": 0.1, "lambda_l2": 0.5}
LEFT_OUT = "layout."  # by these features the trees learn an archive's templates by heart; `general` has weighed them
# The trees start from these shares of its odds. Between the two, a few seams show whether attachments are cut off.
START = {GENERAL_ODDS: 0.3, ODDS_APART: 0.4}
SHIFT = -0.3  # trees meet each inner seam many times and each cut once, so they cut unseen documents too readily


def fit_trees(rows: np.ndarray, names: Sequence[str], cuts: np.ndarray, seed: int) -> Trees:
    """Return a scorer. Without seams of both kinds to learn from, it is `general` itself."""
    if not 0 < cuts.sum() < len(cuts):
        return as_general(names)
    linear = np.array([*(START.get(name, 0) for name in names), 0], np.float32)
    used = np.array([not name.startswith(LEFT_OUT) for name in names])
    data = lightgbm.Dataset(rows * used, cuts, init_score=rows @ linear[:-1])
    linear[-1] = SHIFT
    return as_arrays(linear, lightgbm.train(SETTINGS | {"seed": seed}, data, TREES))


def as_general(names: Sequence[str]) -> Trees:
    """Return the scorer that gives the odds of `general` as they are."""
    return as_arrays(np.array([*(name == GENERAL_ODDS for name in names), 0], np.float32), None)


def averaged(members: Sequence[Trees]) -> Trees:
    """Return the scorer whose odds are the mean of the members'."""
    linear, features, thresholds, leaves = (np.concatenate(arrays) for arrays in zip(*members, strict=True))
    return Trees(linear.reshape(len(members), -1).mean(axis=0), features, thresholds, leaves / len(members))
