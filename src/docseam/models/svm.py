"""The thesis's baseline: a linear SVM types each page, and a document starts where the type changes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from docseam.models.model import UNKNOWN, Card, Model, Verdict
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import Page

WEIGHTS = "svm.safetensors"


class Svm(Model):
    record = np.dtype([("type", np.int32), ("margin", np.float32)])

    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        self.vocabulary = Vocabulary.load(folder)
        self.arrays = load_file(folder / WEIGHTS)

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        scores = self.vocabulary.vectors(pages) @ self.arrays["weights"] + self.arrays["bias"]
        records["type"] = scores.argmax(axis=1) if self.card.types else UNKNOWN
        records["margin"] = np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        return [_verdict(file["type"], file["margin"]) for file in files]


def _verdict(types: np.ndarray, margins: np.ndarray) -> Verdict:
    changes = np.append(True, types[1:] != types[:-1])
    starts = np.flatnonzero(changes)
    ends = np.append(starts[1:], len(types))
    around = np.concatenate([[2.0], margins, [2.0]])
    evidence = [
        np.minimum.reduceat(margins, starts),
        np.minimum(around[starts], around[ends + 1]),
        np.log(ends - starts),
    ]
    return Verdict(starts, types[starts], np.stack(evidence, axis=1), types, changes.astype(float))


load = Svm
