"""The default model. It weighs the evidence on both sides of each cut, and types whole documents."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from docseam.models import general
from docseam.models.model import Card, Verdict
from docseam.models.seams.model import SeamModel
from docseam.models.seams.tally import Tally
from docseam.models.seams.terms import Terms, dense_of
from docseam.models.stream import earlier, novelty
from docseam.models.stream.decoding import close_calls, decode
from docseam.models.stream.exemplars import Exemplars
from docseam.models.stream.features import GENERAL_ODDS, TypedPages, record_type
from docseam.models.stream.habits import Habits
from docseam.models.stream.naming import Naming
from docseam.models.stream.scorers import CutScorers
from docseam.models.vocabulary import Vocabulary
from docseam.runtime.files import read_json

WEIGHTS, NAMES = "stream.safetensors", "stream.json"


class Stream(SeamModel):
    same_in_batches = True

    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        names, self.arrays = read_json(folder / NAMES), load_file(folder / WEIGHTS)
        self.vocabularies = [Vocabulary(idf) for idf in names["vocabularies"]]
        self.scorers = CutScorers.of(names["features"], self.arrays)
        self.record, self.naming = record_type(len(card.types)), Naming(card.types)
        # It keeps the `general` that it was trained on, so that an upgrade changes no answer. Format 1 has none.
        self.generalist = general.Generalist.load(folder) if GENERAL_ODDS in names["features"] else None
        recent = "habits.lengths" in self.arrays  # of format 3
        self.exemplars = Exemplars.of(self.arrays) if recent else None
        self.habits = Habits.of(self.arrays) if recent else None

    def doubtful(self, file: np.ndarray, verdict: Verdict) -> np.ndarray:
        """Return the glanced pages beside a doubtful cut, and from format 3 those that open a doubtful type."""
        close = close_calls(verdict) if self.habits else np.zeros(0, int)
        return np.union1d(super().doubtful(file, verdict), close[(file["glanced"] & ~file["blank"])[close]])

    def fill(self, records: np.ndarray, descriptions: np.ndarray, terms: Sequence[Terms]) -> None:
        """Fill in the records from their pages' descriptions and terms."""
        records["description"], tally = descriptions, Tally(terms)
        records["description"]["rare"] = tally.rare(self.vocabularies)
        if self.generalist:
            self.generalist.complete(records["description"], tally)
        # Products over many pages round differently, and how pages are shared out must not matter.
        vectors, arrays = tally.weighed(self.vocabularies).by_page(), self.arrays
        by_words = np.array([values @ arrays["words"].take(positions, axis=0) for positions, values in vectors])
        by_look = np.array([dense @ arrays["dense"] for dense in dense_of(descriptions)])
        records["scores"] = by_words + (by_look + arrays["bias"])
        if exemplars := self.exemplars:
            texts = [values[positions < len(self.vocabularies[0])] for positions, values in vectors]
            records["known"] = [text @ text / arrays["usually_known"][0] for text in texts]
            records["named"] = list(map(self.naming, terms))
            records["nearest"] = [exemplars.nearest(exemplars.folded(*vector))[0] for vector in vectors]

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        if not files:
            return []
        pages = TypedPages(files, self.generalist)
        if self.habits:
            odds, judge = self.habits.odds(pages, self.scorers), novelty.judge
        else:
            odds, judge = self.scorers.odds(pages, earlier.specialist_share(pages)), earlier.judge
        return decode(pages, odds, partial(judge, self.arrays["stranger"]), len(self.card.types))


load = Stream
