"""What every model offers, and the folder that it is saved as."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from docseam.errors import UsageError
from docseam.pages.page import Page, ReadSettings, read_settings
from docseam.runtime.files import read_json, write_json

FORMAT = 3  # `stream` gained its copy of `general` in format 2, and its exemplars and habits in format 3
CARD = "model.json"
FAMILIES = {
    "svm": ("svm",),
    "window": tuple(f"{encoder}-{context}" for encoder in ("rnn", "cnn", "hybrid") for context in (1, 2, 3)),
    "stream": ("stream",),
}
FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names}
GENERAL = "general"  # the model that comes with docseam, which no workspace trains
GENERAL_FOLDER = Path(__file__).parent / GENERAL / "weights"
UNKNOWN = -1  # in place of a type's position


@dataclass(frozen=True)
class Calibration:
    """A logistic curve from a model's evidence about a document to the chance that all of it is right."""

    weights: tuple[float, ...] = ()
    bias: float = 0.0
    review_below: float = 1.0
    review_unknown: bool = True  # someone must name it, unless the model was taught no types at all

    def __call__(self, evidence: np.ndarray) -> np.ndarray:
        """Return the confidence for each row of evidence."""
        odds = evidence[:, : len(self.weights)] @ np.array(self.weights) + self.bias
        return sigmoid(odds)

    def flags(self, verdict: Verdict) -> np.ndarray:
        """Return which of a file's documents need review."""
        return (self(verdict.evidence) < self.review_below) | (self.review_unknown & (verdict.types == UNKNOWN))


@dataclass(frozen=True)
class Card:
    name: str
    types: tuple[str, ...]
    reading: ReadSettings
    calibration: Calibration = Calibration()

    def save(self, folder: Path) -> None:
        """Write the card into a model's folder."""
        write_json(folder / CARD, {"format": FORMAT, **asdict(self)})

    def type_name(self, kind: int) -> str:
        """Return the name of the type at a position."""
        return "unknown" if kind == UNKNOWN else self.types[kind]


class Verdict(NamedTuple):
    """A model's answer for one file."""

    starts: np.ndarray  # the first page of each document, counted from 0
    types: np.ndarray  # of each document
    evidence: np.ndarray  # a row for each document, for the calibration
    page_types: np.ndarray  # each page's own type
    start_chance: np.ndarray  # for each page, that a document starts there
    likely_types: np.ndarray | None = None  # each document's best and second-best type, also if it is UNKNOWN


class Model(ABC):
    """`encode` boils a page down to a small record, wherever it was read. `decide` needs only those."""

    record: np.dtype
    glances = False  # whether it decides from a glance at scans
    same_in_batches = False  # whether a page's record is the same to the last bit, whatever pages come with it

    def __init__(self, card: Card) -> None:
        self.card = card

    def encode(self, pages: Sequence[Page]) -> np.ndarray:
        """Return a record for each page."""
        records = self.new_records([page.blank for page in pages], [page.glanced for page in pages])
        self._encode(pages, records["page"])
        return records

    def new_records(self, blank: Sequence[bool], glanced: Sequence[bool]) -> np.ndarray:
        """Return a record for each page, with zeros in the model's own part."""
        records = np.zeros(len(blank), [("blank", bool), ("glanced", bool), ("page", self.record)])
        records["blank"], records["glanced"] = blank, glanced
        return records

    def decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        """Return each file's verdict. Blank pages are left out of it, and stay with the document before them."""
        kept = [np.flatnonzero(~file["blank"]) if not file["blank"].all() else np.arange(1) for file in files]
        verdicts = self._decide([file["page"][pages] for file, pages in zip(files, kept, strict=True)])
        return [_with_blanks(*parts) for parts in zip(verdicts, kept, files, strict=True)]

    def doubtful(self, file: np.ndarray, verdict: Verdict) -> np.ndarray:
        """Return the pages that had a glance and deserve a second look."""
        return np.zeros(0, int)

    @abstractmethod
    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        """Fill in the records."""

    @abstractmethod
    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]: ...


def _with_blanks(verdict: Verdict, kept: np.ndarray, file: np.ndarray) -> Verdict:
    if file["blank"].all():
        verdict = verdict._replace(types=np.array([UNKNOWN]))
    if len(kept) == len(file):
        return verdict
    starts, chance = kept[verdict.starts], np.zeros(len(file))
    chance[kept] = verdict.start_chance
    starts[0], chance[kept[0]], chance[0] = 0, 0, 1
    before = np.maximum(np.searchsorted(kept, np.arange(len(file)), "right") - 1, 0)
    return verdict._replace(starts=starts, page_types=verdict.page_types[before], start_chance=chance)


def read_card(folder: Path) -> Card:
    """Return the card in a model's folder."""
    try:
        saved: dict[str, Any] = read_json(folder / CARD)
        if saved["format"] > FORMAT:
            raise UsageError(f"the model in {folder} was saved by a newer docseam: upgrade to use it")
        calibration = saved["calibration"] | {"weights": tuple(saved["calibration"]["weights"])}
        return Card(saved["name"], tuple(saved["types"]), read_settings(saved["reading"]), Calibration(**calibration))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder} holds no whole docseam model ({error}): export it again") from error


def load_model(folder: Path) -> Model:
    """Return the model in a folder."""
    card = read_card(folder)
    try:
        family = GENERAL if card.name == GENERAL else FAMILY_OF[card.name]
        model: Model = import_module(f"docseam.models.{family}").load(card, folder)
    except Exception as error:  # each file format's library has errors of its own
        raise UsageError(f"the model in {folder} is damaged ({error}): export it again") from error
    return model


def sigmoid(odds: np.ndarray) -> np.ndarray:
    """Return the chance for each log-odds."""
    return 1 / (1 + np.exp(-np.clip(odds, -30, 30)))


def logit(chance: np.ndarray) -> np.ndarray:
    """Return the log-odds for each chance."""
    chance = np.clip(chance, 1e-5, 1 - 1e-5)
    return np.log(chance / (1 - chance))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Return the scores along the last axis as chances."""
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def best_two(scores: np.ndarray, types: int) -> np.ndarray | None:
    """Return the positions of each row's best and second-best type. A lone type is both, and no types give None."""
    return np.argsort(-scores[:, :types], axis=1, kind="stable")[:, [0, min(1, types - 1)]] if types else None


def chance_of_cuts(start_chance: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return for each document the chance that it starts and ends there and has no cut inside."""
    right = 1 - start_chance
    right[starts] = start_chance[starts]
    return np.multiply.reduceat(right, starts) * np.append(start_chance[starts[1:]], 1)
