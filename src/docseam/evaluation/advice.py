"""Finds the labels that are probably wrong, and where more labels would help.

Both take many fits, so they come from a quick classifier and not from the trained models: ridge regression on the
TF-IDF of each document's opening. It judges every document from the other folds, without its near-duplicates.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from docseam.corpus.corpus import ORIGINAL

FOLDS, OPENING_PAGES, OPENING_LETTERS = 5, 2, 6000
SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)  # of each type's labels, for the learning curve
MOST_FITTED = 3000  # documents: a fit's time grows with their cube
MOST_DOUBTS, WEAKEST = 50, 8


def openings(documents: pd.DataFrame, pages: pa.Table) -> list[str]:
    """Return the text of each document's first pages that have any."""
    rows = pages.select(["document", "version", "text"]).to_pandas()
    rows = rows[(rows["version"] == ORIGINAL) & (rows["text"] != "")].groupby("document").head(OPENING_PAGES)
    texts = rows.groupby("document")["text"].agg("\n".join).to_dict()
    return [texts.get(name, "")[:OPENING_LETTERS] for name in documents["id"]]


def label_advice(documents: pd.DataFrame, texts: Sequence[str], seed: int) -> dict[str, Any]:
    """Return the doubted labels, the learning curve and the weakest types. Without two types there is no advice."""
    judged = documents.assign(text=texts).query("type != '' and text != ''").sample(frac=1, random_state=seed)
    kinds, names = pd.factorize(judged["type"], sort=True)
    if len(names) < 2:
        return {}
    try:
        vectors = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=30_000).fit_transform(judged["text"])
    except ValueError:  # no two documents share a word
        return {}
    clusters = judged.sort_values("type", kind="stable")["cluster"].unique()
    folds = pd.Index(clusters).get_indexer(judged["cluster"]) % FOLDS
    if not folds.any():
        return {}
    fits = [_out_of_fold(vectors, kinds, folds, share) for share in SHARES]
    right = pd.DataFrame([scores.argmax(axis=1) == kinds for scores, _ in fits], SHARES).T.groupby(kinds).mean()
    scores, rows = fits[-1][0], np.arange(len(kinds))
    judged = judged.assign(likely=names[scores.argmax(axis=1)], doubt=scores.max(axis=1) - scores[rows, kinds])
    mistaken = judged[judged["likely"] != judged["type"]]
    # Nothing can vouch for the only document of a type, so a miss there says nothing about its label.
    doubted = mistaken[mistaken["type"].map(judged.groupby("type")["cluster"].nunique()) > 1]
    weakest = [
        {
            "type": names[kind],
            "documents": int((kinds == kind).sum()),
            "right": round(right.at[kind, 1], 4),
            "right_with_half": round(right.at[kind, 1 / 2], 4),
            "taken_for": mistaken.loc[mistaken["type"] == names[kind], "likely"].mode().iloc[0],
        }
        for kind in right[right[1] < 1].nsmallest(WEAKEST, 1).index
    ]
    return {
        "doubted": len(doubted),
        "doubts": doubted.nlargest(MOST_DOUBTS, "doubt")[["id", "likely", "doubt"]].round(2).to_dict("records"),
        "curve": [
            {"documents": size, "right": round(right[share].mean(), 4)}
            for share, (_, size) in zip(SHARES, fits, strict=True)
        ],
        "weakest": weakest,
    }


def _out_of_fold(
    vectors: sparse.csr_matrix, kinds: np.ndarray, folds: np.ndarray, share: float
) -> tuple[np.ndarray, int]:
    """Return each document's score for each type, and the mean number of documents that a fit has learnt from."""
    targets = np.eye(kinds.max() + 1)[kinds]
    scores, sizes = np.zeros(targets.shape), []
    for fold in np.unique(folds):
        others = pd.Series(kinds)[folds != fold]
        turn = others.groupby(others).cumcount()  # the types take turns, so that a limit trims the largest
        fitted = turn.nsmallest(MOST_FITTED).index
        fitted = fitted[turn[fitted] < share * others[fitted].map(others[fitted].value_counts())]
        ridge = Ridge(fit_intercept=False, solver="cholesky").fit(vectors[fitted], targets[fitted])
        scores[folds == fold] = ridge.predict(vectors[folds == fold])
        sizes.append(len(fitted))
    return scores, round(np.mean(sizes))
