"""Learns when a document is of no trained type, and how sure the model may be, from its trials on unseen files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from docseam.evaluation.metrics import ANY_TYPE, Outcome, Truth
from docseam.evaluation.protocols import type_positions
from docseam.models.model import UNKNOWN, Calibration, Card, sigmoid
from docseam.models.stream.decoding import decode
from docseam.models.stream.novelty import EXPECTED_STRANGERS, STRANGENESS, judge, strangeness
from docseam.training.calibration import fit_calibration, review_level
from docseam.training.stream.cuts import Trial
from docseam.training.stream.examples import Examples

ALLOWANCE, LARGE_ARCHIVE = 0.6, 500  # the share more errors that trials may show, from so many documents
MOST_RISK = 5  # however good the trials were, a document so many times as risky as the target allows is flagged
LOWEST_SCORE, STEEPNESS = 0.5, 20  # the rule when there are too few types to leave some out


def fit_stranger(examples: Examples, trials: Sequence[Trial], card: Card) -> np.ndarray:
    """Return the weights of STRANGENESS, then the bias."""
    weights = np.zeros(len(STRANGENESS) + 1, np.float32)
    if not card.types:
        weights[-1] = STEEPNESS
        return weights
    typed, signs, strange, rarity = (examples.documents["type"] != "").to_numpy(), [], [], []
    duplicates = examples.documents.groupby("cluster")["cluster"].transform("size").to_numpy()
    for trial in trials:
        starts = np.flatnonzero(trial.bundles.starts)
        own = typed[trial.bundles.documents[starts]]
        signs.append(strangeness(trial.bundles.pages, starts)[1][own])
        strange += trial.bundles.strange[starts][own].tolist()
        rarity += (1 / duplicates[trial.bundles.documents[starts][own]]).tolist()
    if not any(strange):
        weights[STRANGENESS.index("top")], weights[-1] = -STEEPNESS, STEEPNESS * LOWEST_SCORE
        return weights
    totals = np.bincount(strange, rarity)
    share = np.where(strange, EXPECTED_STRANGERS / totals[1], (1 - EXPECTED_STRANGERS) / totals[0]) * rarity
    curve = LogisticRegression(alpha=1 / 30, max_iter=500).fit(np.concatenate(signs), strange, share * typed.sum())
    return np.append(curve.coef_[0], curve.intercept_).astype(np.float32)


def fit_confidence(
    examples: Examples, trials: Sequence[Trial], stranger: np.ndarray, card: Card, precision: float
) -> Calibration:
    """Return the curve, which learns from strangers too, and a review level for documents like the archive's own."""
    outcomes = [outcome_of(examples, trial, stranger, card) for trial in trials]
    evidence = np.concatenate([outcome.evidence for outcome in outcomes])
    right = np.concatenate([outcome.right for outcome in outcomes])
    familiar = np.repeat(
        [not trial.bundles.strange.any() for trial in trials], [len(outcome.right) for outcome in outcomes]
    )
    # Trials without any error would not show that a doubtful cut matters, so some answers take its odds as they are.
    doubts = np.repeat(np.median(evidence, axis=0, keepdims=True), 60, axis=0)
    doubts[:, 0], doubts[:, 1] = np.arange(60) // 20, 0
    as_likely = np.arange(60) % 20 < 20 * sigmoid(doubts[:, 0])
    calibration = fit_calibration(
        np.vstack([evidence, doubts]), np.append(right, as_likely), 4 * len(examples.documents), precision
    )
    # A large archive's few wrong labels count as sure errors here, and would get nearly every document flagged.
    allowance = ALLOWANCE * (1 - precision) * min(1, len(examples.documents) / LARGE_ARCHIVE)
    level = review_level(calibration(evidence[familiar]), right[familiar], precision - allowance)
    level = max(level, 1 - MOST_RISK * (1 - precision))
    return replace(calibration, review_below=level, review_unknown=bool(card.types))


def outcome_of(examples: Examples, trial: Trial, stranger: np.ndarray, card: Card) -> Outcome:
    """Return the answers on a trial's files beside the truth."""
    pages, starts = trial.bundles.pages, np.flatnonzero(trial.bundles.starts)
    documents, lengths = trial.bundles.documents[starts], np.diff(starts, append=len(pages.index))
    types = type_positions(card, examples.documents["type"].tolist())[documents]
    types[trial.bundles.strange[starts] & (types != ANY_TYPE)] = UNKNOWN
    bounds = starts.searchsorted(pages.ends[:-1])
    truths = list(map(Truth, *(np.split(values, bounds) for values in (lengths, types, documents)), strict=True))
    return Outcome(truths, decode(pages, trial.odds, partial(judge, stranger), len(card.types)), card.calibration)
