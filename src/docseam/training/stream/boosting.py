"""Fits one scorer of cuts: a logistic model that starts from the prior, then boosted trees on what it misses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize

from docseam.models.model import sigmoid
from docseam.models.seams.trees import Trees
from docseam.training.stream.prior import BIAS, PRIOR

DEPTH = 5
BOOSTING: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.12,
    "max_depth": DEPTH,
    "num_leaves": 16,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 2.0,
    "lambda_l2": 5.0,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Recipe(NamedTuple):
    stiffness: float  # how many distinct cuts' worth of data it takes to move a weight away from the prior
    linear_share: float  # of the logistic model's odds that the trees start from
    trees: int
    shift: float = 0.0  # added to the odds afterwards


def fit_trees(
    rows: np.ndarray, names: Sequence[str], cuts: np.ndarray, distinct: int, recipe: Recipe, seed: int
) -> Trees:
    """`distinct` is the number of pages that the rows were made from: each occurs in many bundles."""
    linear = _logistic(rows, names, cuts, distinct / max(1, len(rows)), recipe.stiffness)
    booster = None
    if recipe.trees and 0 < cuts.sum() < len(cuts):
        linear *= recipe.linear_share
        data = lightgbm.Dataset(rows, cuts, init_score=rows @ linear[:-1] + linear[-1])
        booster = lightgbm.train(BOOSTING | {"seed": seed}, data, recipe.trees)
    linear[-1] += recipe.shift
    return as_arrays(linear, booster)


def as_arrays(linear: np.ndarray, booster: lightgbm.Booster | None) -> Trees:
    """Return a linear model and LightGBM's trees on top of it in the form that splitting evaluates."""
    dumped = booster.dump_model()["tree_info"] if booster else []
    inner, count = 2**DEPTH - 1, max(1, len(dumped))
    trees = Trees(
        linear, *(np.zeros((count, size), kind) for size, kind in ((inner, np.int64), (inner, "f4"), (inner + 1, "f4")))
    )

    def lay(tree: int, node: dict[str, Any], at: int) -> None:
        if at >= inner:
            trees.leaves[tree, at - inner] = node["leaf_value"]
            return
        trees.features[tree, at], trees.thresholds[tree, at] = node.get("split_feature", 0), node.get("threshold", 0)
        lay(tree, node.get("left_child", node), 2 * at + 1)  # a shallow leaf is repeated down both sides
        lay(tree, node.get("right_child", node), 2 * at + 2)

    for number, tree in enumerate(dumped):
        lay(number, tree["tree_structure"], 0)
    return trees


def _logistic(rows: np.ndarray, names: Sequence[str], cuts: np.ndarray, weight: float, stiffness: float) -> np.ndarray:
    prior = np.array([*(PRIOR.get(name, 0) for name in names), BIAS], np.float32)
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
    linear, features, thresholds, leaves = (np.concatenate(arrays) for arrays in zip(*members, strict=True))
    return Trees(linear.reshape(len(members), -1).mean(axis=0), features, thresholds, leaves / len(members))
