"""The default model. It weighs the evidence on both sides of each cut, and types whole documents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from docseam.models import general
from docseam.models.model import Card, Verdict
from docseam.models.seams.description import describe, rare_sketch
from docseam.models.seams.model import SeamModel
from docseam.models.seams.terms import dense_of, terms_of, weighed
from docseam.models.stream.decoding import decode
from docseam.models.stream.features import GENERAL_ODDS, TypedPages, record_type
from docseam.models.stream.scorers import CutScorers
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import Page
from docseam.runtime.files import read_json

WEIGHTS, NAMES = "stream.safetensors", "stream.json"


class Stream(SeamModel):
    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        names, self.arrays = read_json(folder / NAMES), load_file(folder / WEIGHTS)
        self.vocabularies = [Vocabulary(idf) for idf in names["vocabularies"]]
        self.scorers = CutScorers.of(names["features"], self.arrays)
        self.record = record_type(len(card.types))
        # It keeps the `general` that it was trained on, so that an upgrade changes no answer. Format 1 has none.
        self.generalist = general.Generalist.load(folder) if GENERAL_ODDS in names["features"] else None

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        every = [terms_of(page.layout) for page in pages]
        for number, (page, terms) in enumerate(zip(pages, every, strict=True)):
            positions, values = weighed(self.vocabularies, terms)
            records[number] = describe(page.layout), values @ self.arrays["words"][positions]
            records["description"]["rare"][number] = rare_sketch(terms[0], self.vocabularies[0])
        if self.generalist:
            self.generalist.complete(records["description"], every)
        records["scores"] += dense_of(records["description"]) @ self.arrays["dense"] + self.arrays["bias"]

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        if not files:
            return []
        pages = TypedPages(files, self.generalist)
        return decode(pages, self.scorers.odds(pages), self.arrays["stranger"], len(self.card.types))


load = Stream
