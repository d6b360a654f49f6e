"""Keeps a network that was trained from scratch, so that a retraining on a few more documents goes on from it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from docseam.runtime.files import replacing

WORD_WEIGHTS = ".input.weight"  # a column for each word of the vocabulary
Weights = dict[str, dict[str, Tensor]]  # by fit


class Basis(NamedTuple):
    recipe: str  # a digest of the code, the settings and the types
    documents: list[str]  # as `marks_of` gives them
    words: list[str]
    histories: list[list[dict[str, float]]]
    weights: Weights

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Return what is kept in a file, if anything."""
        weights: Weights = {}
        try:
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118 - it is no dictionary
                    fit, _, name = key.partition("/")
                    weights.setdefault(fit, {})[name] = file.get_tensor(key)
                return cls(**json.loads(file.metadata()["basis"]), weights=weights)
        except FileNotFoundError, SafetensorError:  # a power cut can leave it empty
            return None

    def save(self, path: Path) -> None:
        """Keep it in a file."""
        facts = self._asdict()
        tensors = {
            f"{fit}/{name}": values.cpu().contiguous()
            for fit, own in facts.pop("weights").items()
            for name, values in own.items()
        }
        with replacing(path) as draft:
            draft.write_bytes(save(tensors, {"basis": json.dumps(facts)}))

    def for_words(self, words: Sequence[str]) -> Weights:
        """Return the weights for another vocabulary. Its new words start without a say."""
        places = {word: place for place, word in enumerate(self.words)}
        columns = torch.tensor([places.get(word, -1) for word in words] or [-1])

        def moved(own: Mapping[str, Tensor]) -> dict[str, Tensor]:
            return {
                name: values[:, columns] * (columns >= 0) if name.endswith(WORD_WEIGHTS) else values
                for name, values in own.items()
            }

        return {fit: moved(own) for fit, own in self.weights.items()}
