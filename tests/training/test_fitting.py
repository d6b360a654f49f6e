import random

import lightgbm
import numpy as np
import pandas as pd
import pytest

from docseam.training.stream.boosting import BOOSTING, as_arrays
from docseam.training.stream.views import deal_folds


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
