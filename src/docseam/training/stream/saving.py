"""Writes a stream model's folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from docseam.models.model import Card
from docseam.models.stream import NAMES, WEIGHTS
from docseam.runtime.files import write_json
from docseam.training.stream.examples import Examples
from docseam.training.stream.linear import Linear


def save_stream(
    card: Card, examples: Examples, linear: Linear, features: Sequence[str], arrays: dict[str, np.ndarray], folder: Path
) -> None:
    """Write the model, with its copy of `general`."""
    (folder / WEIGHTS).write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
    vocabularies = [dict(zip(own.terms, own.idf.astype(float).round(5), strict=False)) for own in linear.vocabularies]
    write_json(folder / NAMES, {"features": features, "vocabularies": vocabularies})
    examples.generalist.save(folder)
    card.save(folder)
