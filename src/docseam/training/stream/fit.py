"""Fits the stream model. Each step learns from the step before's scores on documents that it had not seen."""

import random
from dataclasses import replace
from pathlib import Path

from docseam.models.model import read_card
from docseam.training.stream.confidence import fit_confidence, fit_stranger
from docseam.training.stream.cuts import fit_scorers
from docseam.training.stream.examples import Examples
from docseam.training.stream.linear import Linear
from docseam.training.stream.saving import save_stream
from docseam.training.stream.views import views_of


def fit_stream(examples: Examples, min_documents: int, precision: float, seed: int, folder: Path) -> None:
    """Add the model and its calibration to a folder that holds its card."""
    card, rng = read_card(folder), random.Random(seed)
    linear = Linear(examples, card.types, min_documents)
    examples.generalist.complete(examples.descriptions, linear.tally)
    examples.descriptions["rare"] = linear.tally.rare(linear.vocabularies)
    views, arrays = views_of(linear, examples, card.types, rng)
    scorers, habits, trials = fit_scorers(examples, views, card.types, rng)
    stranger = fit_stranger(examples, trials, card)
    calibration = fit_confidence(examples, trials, stranger, card, precision)
    arrays |= scorers.arrays() | habits.arrays() | {"stranger": stranger}
    save_stream(replace(card, calibration=calibration), examples, linear, scorers.features, arrays, folder)
