"""Fits the thesis's SVM (6.1.1)."""

from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save
from scipy import sparse
from sklearn.svm import LinearSVC

from docseam.corpus.corpus import Corpus
from docseam.models.svm import WEIGHTS


def fit_svm(
    corpus: Corpus, documents: pd.DataFrame, vectors: sparse.csr_array, c: float, seed: int, folder: Path
) -> int:
    """Save the weights, and return the number of pages that they were fitted on."""
    typed = documents[documents["type"] != ""]
    pages = [
        (row, kind)
        for name, kind in zip(typed["id"], typed["type"], strict=True)
        for version in corpus.with_copies(name)
        for row in corpus.rows[name][version]
    ]
    weights, bias = np.zeros((1, vectors.shape[1])), np.zeros(1)
    if len(corpus.types) > 1:
        rows, kinds = map(list, zip(*pages, strict=True))
        svm = LinearSVC(C=c, random_state=seed).fit(vectors[rows], kinds)
        weights, bias = svm.coef_, svm.intercept_
        if len(corpus.types) == 2:
            weights, bias = np.concatenate([-weights, weights]), np.concatenate([-bias, bias])
    arrays = {"weights": weights.T, "bias": bias}
    (folder / WEIGHTS).write_bytes(save({name: np.ascontiguousarray(own, np.float32) for name, own in arrays.items()}))
    return len(pages)
