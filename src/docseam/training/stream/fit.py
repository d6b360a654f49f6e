"""Fits the stream model. Each step learns from the step before's scores on documents that it had not seen."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from docseam.models.model import Card, read_card
from docseam.models.seams.description import rare_sketch
from docseam.models.stream import NAMES, WEIGHTS
from docseam.runtime.files import read_json, write_json
from docseam.training.stream.confidence import fit_confidence, fit_stranger
from docseam.training.stream.cuts import fit_scorers
from docseam.training.stream.examples import Examples
from docseam.training.stream.exemplars import Chooser
from docseam.training.stream.linear import Linear
from docseam.training.stream.views import page_arrays, views_of


def fit_stream(examples: Examples, min_documents: int, precision: float, seed: int, folder: Path) -> None:
    """Add the model and its calibration to a folder that holds its card."""
    card, rng = read_card(folder), random.Random(seed)
    linear = Linear(examples, card.types, min_documents)
    examples.generalist.complete(examples.descriptions, examples.terms)
    examples.descriptions["rare"] = [rare_sketch(terms[0], linear.vocabularies[0]) for terms in examples.terms]
    views, arrays = views_of(linear, examples, card.types, rng)
    scorers, habits, trials = fit_scorers(examples, views, card.types, rng)
    stranger = fit_stranger(examples, trials, card)
    calibration = fit_confidence(examples, trials, stranger, card, precision)
    arrays |= scorers.arrays() | habits.arrays() | {"stranger": stranger}
    _save(replace(card, calibration=calibration), examples, linear, scorers.features, arrays, folder)


def renew_stream(examples: Examples, min_documents: int, earlier: Path, seed: int, folder: Path) -> None:
    """Save an earlier model with new scores of pages. What it makes of those rests on no single document, and stays."""
    card, arrays = read_card(earlier), load_file(earlier / WEIGHTS)
    linear = Linear(examples, card.types, min_documents)
    arrays |= page_arrays(linear, Chooser(linear, examples.documents, card.types, random.Random(seed)), arrays)
    _save(card, examples, linear, read_json(earlier / NAMES)["features"], arrays, folder)


def _save(
    card: Card, examples: Examples, linear: Linear, features: Sequence[str], arrays: dict[str, np.ndarray], folder: Path
) -> None:
    (folder / WEIGHTS).write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
    vocabularies = [dict(zip(own.terms, own.idf.astype(float).round(5), strict=False)) for own in linear.vocabularies]
    write_json(folder / NAMES, {"features": features, "vocabularies": vocabularies})
    examples.generalist.save(folder)
    card.save(folder)
