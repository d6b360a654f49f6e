"""Fits one scorer of cuts: a logistic model that starts from `general`, then boosted trees on what it misses."""

from collections.abc import Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize

from docseam.models.model import sigmoid
from docseam.models.seams.trees import Trees
from docseam.models.stream.features import GENERAL_ODDS
from docseam.training.trees import BOOSTING, as_arrays


class Recipe(NamedTuple):
    stiffness: float  # how many distinct cuts' worth of data it takes to move a weight away from what `general` says
    linear_share: float  # of the logistic model's odds that the trees start from
    trees: int
    shift: float = 0.0  # added to the odds afterwards


def fit_trees(
    rows: np.ndarray, names: Sequence[str], cuts: np.ndarray, distinct: int, recipe: Recipe, seed: int
) -> Trees:
    """Return a scorer. `distinct` is the number of pages behind the rows: each occurs in many bundles."""
    linear = _logistic(rows, names, cuts, distinct / max(1, len(rows)), recipe.stiffness)
    booster = None
    if recipe.trees and 0 < cuts.sum() < len(cuts):
        linear *= recipe.linear_share
        data = lightgbm.Dataset(rows, cuts, init_score=rows @ linear[:-1] + linear[-1])
        booster = lightgbm.train(BOOSTING | {"seed": seed}, data, recipe.trees)
    linear[-1] += recipe.shift
    return as_arrays(linear, booster)


def as_general(names: Sequence[str]) -> Trees:
    """Return the scorer that gives the odds of `general` as they are."""
    return as_arrays(np.array([*(name == GENERAL_ODDS for name in names), 0], np.float32), None)


def _logistic(rows: np.ndarray, names: Sequence[str], cuts: np.ndarray, weight: float, stiffness: float) -> np.ndarray:
    prior = as_general(names).linear
    if not len(rows):
        return prior
    centre, spread = rows.mean(axis=0), rows.std(axis=0).clip(0.2)
    scaled = np.hstack([(rows - centre) / spread, np.ones((len(rows), 1), np.float32)])
    expected = rows @ prior[:-1] + prior[-1]

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds = expected + scaled @ change.astype(np.float32)
        misfit = np.sum(np.logaddexp(0, odds) - cuts * odds, dtype=float)
        slope = (sigmoid(odds) - cuts).astype(np.float32) @ scaled
        return weight * misfit + stiffness * change @ change / 2, weight * slope + stiffness * change

    change = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-5}).x
    return (prior + np.append(change[:-1] / spread, change[-1] - change[:-1] @ (centre / spread))).astype(np.float32)


def averaged(members: Sequence[Trees]) -> Trees:
    """Return the scorer whose odds are the mean of the members'."""
    linear, features, thresholds, leaves = (np.concatenate(arrays) for arrays in zip(*members, strict=True))
    return Trees(linear.reshape(len(members), -1).mean(axis=0), features, thresholds, leaves / len(members))
