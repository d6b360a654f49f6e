"""Brings a stream model up to date after a few new documents. It needs neither LightGBM nor scikit-learn."""

import random
from pathlib import Path

from safetensors.numpy import load_file

from docseam.models.model import read_card
from docseam.models.stream import NAMES, WEIGHTS
from docseam.runtime.files import read_json
from docseam.training.stream.examples import Examples
from docseam.training.stream.exemplars import Chooser
from docseam.training.stream.linear import Linear
from docseam.training.stream.saving import save_stream
from docseam.training.stream.views import page_arrays


def renew_stream(examples: Examples, min_documents: int, earlier: Path, seed: int, folder: Path) -> None:
    """Save an earlier model with new scores of pages. What it makes of those rests on no single document, and stays."""
    card, arrays = read_card(earlier), load_file(earlier / WEIGHTS)
    linear = Linear(examples, card.types, min_documents)
    arrays |= page_arrays(linear, Chooser(linear, examples.documents, card.types, random.Random(seed)), arrays)
    save_stream(card, examples, linear, read_json(earlier / NAMES)["features"], arrays, folder)
