"""The model that comes with docseam. It cuts anyone's bundle, and knows no types."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from docseam.models.general.features import general_features, slip_sheets
from docseam.models.general.network import network_odds
from docseam.models.model import UNKNOWN, Card, Verdict, chance_of_cuts, logit, sigmoid
from docseam.models.seams.description import DESCRIPTION
from docseam.models.seams.model import SeamModel
from docseam.models.seams.pairs import Pages, feature_rows
from docseam.models.seams.tally import Tally
from docseam.models.seams.terms import Terms
from docseam.models.seams.trees import Trees
from docseam.models.vocabulary import Vocabulary
from docseam.runtime.files import read_json, write_json

WEIGHTS, NAMES = "general.safetensors", "general.json"
TREES, LONE = "trees", "lone"  # names of arrays; the second holds the log-odds against a file's only cut
APART = "apart."  # before the names of a second set of trees and networks: see `odds_apart`
CLEAR_ODDS, LONE_REACH = 3, 50
SLIP_ODDS = 3.5  # for a cut before a slip sheet and against one after it, since the sources have few
RECORD = np.dtype([("description", DESCRIPTION)])


class Generalist:
    """The weights of `general`, of which each `stream` model keeps a copy."""

    def __init__(
        self, features: Sequence[str], idfs: Sequence[Mapping[str, float]], arrays: dict[str, np.ndarray]
    ) -> None:
        self.features, self.idfs = features, idfs
        self.vocabularies = [Vocabulary(idf) for idf in idfs]
        self.arrays = {name: own.astype(np.float32) if own.dtype == np.float16 else own for name, own in arrays.items()}
        self.apart = {name.removeprefix(APART): own for name, own in self.arrays.items() if name.startswith(APART)}

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return the weights that a model's folder holds."""
        names = read_json(folder / NAMES)
        return cls(names["features"], names["vocabularies"], load_file(folder / WEIGHTS))

    def save(self, folder: Path) -> None:
        """Write the weights into a model's folder. All but the trees do with half precision."""
        write_json(folder / NAMES, {"features": self.features, "vocabularies": self.idfs})
        halved = {name: own.astype(np.float16) for name, own in self.arrays.items() if TREES not in name}
        arrays = {name: np.ascontiguousarray(own) for name, own in (self.arrays | halved).items()}
        (folder / WEIGHTS).write_bytes(save(arrays))

    def complete(self, descriptions: np.ndarray, tally: Tally) -> None:
        """Fill in the fields of the descriptions that rest on its vocabulary."""
        descriptions["uncommon"], ends = tally.rare(self.vocabularies), descriptions["ends"]
        for number, (positions, values) in enumerate(tally.weighed(self.vocabularies).by_page()):
            ends[number] = values @ self.arrays["words"].take(positions, axis=0) + self.arrays["bias"]

    def odds(self, pages: Pages, rows: np.ndarray | None = None) -> np.ndarray:
        """Return the log-odds of a cut before each page. `rows` hold the pages' features, if those are at hand."""
        rows, slips = feature_rows(general_features(pages), self.features) if rows is None else rows, slip_sheets(pages)
        odds = _learnt(self.arrays, rows, pages) + SLIP_ODDS * (slips - pages.at(slips, -1))
        # The copies in some `stream` models have no such array.
        return odds - self.arrays[LONE] * _loneness(pages, odds) if LONE in self.arrays else odds

    def odds_apart(self, pages: Pages, rows: np.ndarray) -> np.ndarray:
        """Return the log-odds that each page would be filed apart from the one before, as an attachment is not."""
        return _learnt(self.apart, rows, pages)


def _learnt(arrays: Mapping[str, np.ndarray], rows: np.ndarray, pages: Pages) -> np.ndarray:
    return (network_odds(arrays, rows, pages) + Trees.of(arrays, TREES).odds(rows)) / 2


def _loneness(pages: Pages, odds: np.ndarray) -> np.ndarray:
    """From 1 where no other clear cut is near, as in a file that holds one document, to 0 in a bundle."""
    clear = sigmoid(odds - CLEAR_ODDS) * pages.has(-1)
    return np.exp(-2 * (pages.local_sum(clear, LONE_REACH) - clear))


class General(SeamModel):
    record = RECORD
    same_in_batches = True

    def __init__(self, card: Card, generalist: Generalist) -> None:
        super().__init__(card)
        self.generalist = generalist

    def fill(self, records: np.ndarray, descriptions: np.ndarray, terms: Sequence[Terms]) -> None:
        """Fill in the records from their pages' descriptions and terms."""
        records["description"] = descriptions
        self.generalist.complete(records["description"], Tally(terms))

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        if not files:
            return []
        pages = Pages(files)
        return verdicts_of(pages, self.generalist.odds(pages))


def verdicts_of(pages: Pages, odds: np.ndarray) -> list[Verdict]:
    """Return each file's verdict from the log-odds of a cut before each page."""
    return [_verdict(own) for own in np.split(odds, pages.ends[:-1])]


def _verdict(odds: np.ndarray) -> Verdict:
    """The evidence is the log-odds that all of a document's seams are judged right."""
    chance = np.append(1.0, sigmoid(odds[1:]))
    starts = np.flatnonzero(chance > 0.5)
    evidence = logit(chance_of_cuts(chance, starts))[:, None]
    return Verdict(starts, np.full(len(starts), UNKNOWN), evidence, np.full(len(chance), UNKNOWN), chance)


def load(card: Card, folder: Path) -> General:
    """Return the model in a folder."""
    return General(card, Generalist.load(folder))
