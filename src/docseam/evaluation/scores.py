"""A model's scores under every protocol, as one flat mapping."""

from collections.abc import Mapping

import pandas as pd

from docseam.evaluation.metrics import Outcome
from docseam.evaluation.protocols import PROTOCOLS, THESIS, Examiner

Scores = dict[str, float]


def examine(examiner: Examiner, documents: pd.DataFrame, sets: int, seed: int) -> dict[str, Outcome]:
    """The outcome of each protocol that the documents allow."""
    outcomes = {name: examiner.by_protocol(documents, protocol, sets, seed) for name, protocol in PROTOCOLS.items()}
    return {name: outcome for name, outcome in outcomes.items() if outcome}


def flattened(outcomes: Mapping[str, Outcome]) -> Scores:
    """The thesis's protocol gives the bare names, and the others `protocol/name`."""
    return {
        metric if protocol == THESIS else f"{protocol}/{metric}": value
        for protocol, outcome in outcomes.items()
        for metric, value in outcome.summary().items()
    }


def best_model(scores: Mapping[str, Mapping[str, Scores]]) -> str:
    """By validation document accuracy. The harder protocols settle a tie, and then the default model."""
    keys = ["document_accuracy", *(f"{protocol}/document_accuracy" for protocol in PROTOCOLS)]
    return max(scores, key=lambda name: [*(scores[name]["validation"].get(key, 0) for key in keys), name == "stream"])
