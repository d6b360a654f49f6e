"""The thesis's baseline: a linear SVM types each page, and a document starts where the type changes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from docseam.models.model import UNKNOWN, Card, Model, Verdict, best_two
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import Page

WEIGHTS = "svm.safetensors"


class Svm(Model):
    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        self.vocabulary = Vocabulary.load(folder)
        self.arrays = load_file(folder / WEIGHTS)
        self.record = np.dtype([("scores", np.float32, self.arrays["bias"].shape)])

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        records["scores"] = self.vocabulary.vectors(pages) @ self.arrays["weights"] + self.arrays["bias"]

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        return [_verdict(file["scores"], len(self.card.types)) for file in files]


def _verdict(scores: np.ndarray, type_count: int) -> Verdict:
    types = scores.argmax(axis=1) if type_count else np.full(len(scores), UNKNOWN)
    margins = np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    changes = np.append(True, types[1:] != types[:-1])
    starts = np.flatnonzero(changes)
    ends = np.append(starts[1:], len(types))
    around = np.concatenate([[2.0], margins, [2.0]])
    evidence = [
        np.minimum.reduceat(margins, starts),
        np.minimum(around[starts], around[ends + 1]),
        np.log(ends - starts),
    ]
    likely = best_two(np.add.reduceat(scores, starts), type_count)
    return Verdict(starts, types[starts], np.stack(evidence, axis=1), types, changes.astype(float), likely)


load = Svm
