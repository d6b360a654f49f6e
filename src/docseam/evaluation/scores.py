"""A model's scores under every protocol, as one flat mapping."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import pandas as pd

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import Corpus
from docseam.evaluation.metrics import Outcome
from docseam.evaluation.protocols import PROTOCOLS, THESIS, Examiner
from docseam.models.model import load_model

Scores = dict[str, float]


def examine(examiner: Examiner, documents: pd.DataFrame, sets: int, seed: int) -> dict[str, Outcome]:
    """Return the outcome of each protocol that has something to test."""
    outcomes = {name: examiner.by_protocol(documents, protocol, sets, seed) for name, protocol in PROTOCOLS.items()}
    return {name: outcome for name, outcome in outcomes.items() if outcome}


def examine_saved(
    folder: Path, corpus: Corpus, names: Mapping[str, str], cache: Cache, sets: int, seed: int
) -> dict[str, Outcome]:
    """Return what `examine` does for the model in a folder, on all of a corpus. For `names`, see `Examiner`."""
    return examine(Examiner(load_model(folder), corpus, names, cache), corpus.documents, sets, seed)


def flattened(outcomes: Mapping[str, Outcome]) -> Scores:
    """Return the scores, under bare names for the thesis's protocol and as `protocol/name` for the others."""
    return {
        metric if protocol == THESIS else f"{protocol}/{metric}": value
        for protocol, outcome in outcomes.items()
        for metric, value in outcome.summary().items()
    }


def best_model(scores: Mapping[str, Mapping[str, Scores]]) -> str:
    """Return the model with the best document accuracy on validation data. The default model wins a tie."""
    return max(scores, key=lambda name: (mean_accuracy(scores[name]["validation"]), name == "stream"))


def mean_accuracy(scores: Scores) -> float:
    """Return the mean document accuracy of the protocols that were tested."""
    return round(fmean(value for key, value in scores.items() if key.split("/")[-1] == "document_accuracy"), 5)
