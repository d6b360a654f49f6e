import random
from types import SimpleNamespace

import lightgbm
import numpy as np
import pandas as pd
import pytest

from docseam.training.stream.bundles import draw_orders
from docseam.training.stream.views import deal_folds, stretches
from docseam.training.trees import BOOSTING, as_arrays


def test_the_tree_evaluator_gives_lightgbms_own_odds():
    rng = np.random.default_rng(0)
    rows = np.hstack([rng.normal(size=(3000, 6)), rng.integers(3, size=(3000, 2))]).astype(np.float32)
    cuts = rows[:, 0] * rows[:, 1] + rows[:, 6] + rng.normal(size=3000) > 1
    booster = lightgbm.train(BOOSTING, lightgbm.Dataset(rows[:2000], cuts[:2000]), 40)
    linear = rng.normal(size=9).astype(np.float32)
    expected = booster.predict(rows, raw_score=True)
    assert expected.std() > 0.3
    assert as_arrays(linear, booster).odds(rows) == pytest.approx(expected + rows @ linear[:-1] + linear[-1], abs=1e-4)


def test_near_duplicates_share_a_fold_and_every_fold_gets_every_type():
    documents = pd.DataFrame({"type": np.repeat(["lease", "deed"], 15), "cluster": np.arange(30) // 3})
    documents["fold"] = deal_folds(documents, 5, random.Random(0))
    assert (documents.groupby("cluster")["fold"].nunique() == 1).all()
    assert (documents.groupby("type")["fold"].nunique() == 5).all()


def test_a_labelled_bundle_is_taught_in_its_real_order_and_neighbours_share_a_fold():
    bundled = [("", "", "packet", first, f"b{first}") for first in range(40, 0, -1)]
    loose = [("lease", "", "", 1, f"l{number}") for number in range(10)]
    documents = pd.DataFrame(bundled + loose, columns=["type", "group", "bundle", "first_page", "cluster"])
    files = draw_orders(SimpleNamespace(documents=documents), range(50), random.Random(0))
    assert files[0] == list(range(39, -1, -1))
    assert sorted(member for file in files[1:] for member in file) == list(range(40, 50))
    units = stretches(documents)
    assert units[:40].tolist() == [f"packet/{place // 5}" for place in range(39, -1, -1)]
    assert units[40:].tolist() == documents["cluster"][40:].tolist()
