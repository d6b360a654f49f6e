"""A document as users see it, made from a model's verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from docseam.models.model import Card, Verdict
from docseam.splitting.notes import Note
from docseam.splitting.reasons import doubts_of, faults_of


@dataclass(frozen=True)
class Document:
    first_page: int
    last_page: int
    type: str
    confidence: float
    needs_review: bool
    path: str | None = None  # of its part, once that is written
    blank_pages: tuple[int, ...] = ()
    title: str | None = None
    date: str | None = None  # as in 2024-03-31
    likely_type: str | None = None  # the nearest trained type, also for an `unknown` document
    separator_pages: tuple[int, ...] = ()
    turned_pages: tuple[int, ...] = ()
    review_reasons: tuple[str, ...] = ()  # why it needs review, in a few words each

    def to_json(self) -> dict[str, Any]:
        """Return the document as results show it."""
        return {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """Return the document that `to_json` gave this for."""
        values: dict[str, Any] = {key: tuple(own) if isinstance(own, list) else own for key, own in saved.items()}
        return cls(**values)


def documents_of(
    card: Card, verdict: Verdict, notes: Sequence[Note], blank: np.ndarray, offset: int
) -> Iterator[Document]:
    """Yield the documents of a verdict on the file's pages from `offset` on."""
    confidences, flags = card.calibration(verdict.evidence).tolist(), card.calibration.flags(verdict).tolist()
    for at, (start, end) in enumerate(
        pairwise((np.append(verdict.starts, len(verdict.start_chance)) + offset).tolist())
    ):
        pages = dict(enumerate(notes[start:end], start + 1))
        empty = (np.flatnonzero(blank[start:end]) + start + 1).tolist()
        if nothing := len(empty) == len(pages):
            reasons = ["every page is blank"]
        else:
            reasons = faults_of(notes, blank, start, end)
            reasons += doubts_of(card, verdict, at, confidences[at], offset + 1) if flags[at] else []
        heading = notes[start + int(blank[start:end].argmin())].heading
        likely = None if nothing or verdict.likely_types is None else card.type_name(verdict.likely_types[at, 0])
        yield Document(
            start + 1,
            end,
            card.type_name(verdict.types[at]),
            round(confidences[at], 4),
            bool(reasons),
            blank_pages=tuple(number for number in empty if not pages[number].separator),
            title=heading.title,
            date=heading.date,
            likely_type=likely,
            separator_pages=tuple(number for number, note in pages.items() if note.separator),
            turned_pages=tuple(number for number, note in pages.items() if note.turns),
            review_reasons=tuple(reasons),
        )
