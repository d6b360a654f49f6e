"""Fits a model's confidence, and the level below which a document needs review."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from docseam.corpus.corpus import Corpus
from docseam.evaluation.protocols import PROTOCOLS, Examiner
from docseam.models.model import Calibration, load_model, read_card

SETS = 5


def fit_calibration(evidence: np.ndarray, right: np.ndarray, documents: int, precision: float) -> Calibration:
    """Return the curve for answers on unseen data, in which `documents` distinct documents occur, perhaps often."""
    weight = np.full(len(right), min(1.0, documents / len(right)))
    # One right and one wrong answer are added: a few flawless documents do not prove certainty.
    typical = np.median(evidence, axis=0, keepdims=True)
    curve = LogisticRegression(max_iter=500).fit(
        np.concatenate([evidence, typical, typical]), [*right, True, False], [*weight, 0.5, 0.5]
    )
    calibration = Calibration(tuple(curve.coef_[0].tolist()), float(curve.intercept_[0]))
    return replace(calibration, review_below=review_level(calibration(evidence), right, precision))


def review_level(confidence: np.ndarray, right: np.ndarray, precision: float) -> float:
    """Return the lowest level above which answers are right often enough, both as claimed and as counted."""
    order = np.argsort(-confidence, kind="stable")
    seen = np.arange(1, len(order) + 1)
    enough = np.minimum(np.cumsum(right[order]), np.cumsum(confidence[order])) / seen >= precision
    # However good the rest is, a document that is ten times as risky as the target allows is flagged.
    return float(max(confidence[order][enough][-1], 1 - 10 * (1 - precision))) if enough.any() else 1.0


def calibrate_on_validation(selection: Path, final: Path, corpus: Corpus, precision: float, seed: int) -> None:
    """Calibrate both models. The refitted one has seen the validation documents, so it takes the first one's curve."""
    examiner, documents = Examiner(load_model(selection), corpus), corpus.part("validation")
    plain = (protocol for protocol in PROTOCOLS.values() if not protocol.rescanned)
    outcomes = [outcome for protocol in plain if (outcome := examiner.by_protocol(documents, protocol, SETS, seed))]
    evidence = np.concatenate([outcome.evidence for outcome in outcomes])
    right = np.concatenate([outcome.right for outcome in outcomes])
    calibration = replace(
        fit_calibration(evidence, right, len(documents), precision), review_unknown=bool(corpus.types)
    )
    for folder in (selection, final):
        replace(read_card(folder), calibration=calibration).save(folder)
