"""The default model. It weighs the evidence on both sides of each cut, and types whole documents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from docseam.models.model import Card, Model, Verdict
from docseam.models.seams.description import describe, rare_sketch
from docseam.models.seams.terms import dense_of, terms_of, weighed
from docseam.models.stream.decoding import decode
from docseam.models.stream.features import TypedPages, record_type
from docseam.models.stream.scorers import CutScorers
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import Page
from docseam.runtime.files import read_json

WEIGHTS, NAMES = "stream.safetensors", "stream.json"
UNSURE_CUT = 0.4  # how far from certain a cut must be for its pages to get a second look


class Stream(Model):
    glances = True

    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        names, self.arrays = read_json(folder / NAMES), load_file(folder / WEIGHTS)
        self.vocabularies = [Vocabulary(idf) for idf in names["vocabularies"]]
        self.scorers = CutScorers.of(names["features"], self.arrays)
        self.record = record_type(len(card.types))

    def doubtful(self, file: np.ndarray, verdict: Verdict) -> np.ndarray:
        unsure = np.minimum(verdict.start_chance, 1 - verdict.start_chance) > UNSURE_CUT
        return np.flatnonzero((unsure | np.append(unsure[1:], False)) & file["glanced"])

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        for number, layout in enumerate(page.layout for page in pages):
            terms = terms_of(layout)
            positions, values = weighed(self.vocabularies, terms)
            records[number] = describe(layout), values @ self.arrays["words"][positions]
            records["description"]["rare"][number] = rare_sketch(terms[0], self.vocabularies[0])
        records["scores"] += dense_of(records["description"]) @ self.arrays["dense"] + self.arrays["bias"]

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        if not files:
            return []
        pages = TypedPages(files)
        return decode(pages, self.scorers.odds(pages), self.arrays["stranger"], len(self.card.types))


load = Stream
