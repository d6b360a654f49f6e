"""Grows boosted trees with LightGBM, and lays them out as splitting evaluates them."""

from typing import Any

import lightgbm
import numpy as np

from docseam.models.seams.trees import Trees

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
