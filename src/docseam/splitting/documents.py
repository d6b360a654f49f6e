"""A document as users see it, made from a model's verdict."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Self

from docseam.models.model import Card, Verdict
from docseam.splitting.notes import Note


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
        return {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values: dict[str, Any] = {key: tuple(own) if isinstance(own, list) else own for key, own in saved.items()}
        return cls(**values)


def documents_of(card: Card, verdict: Verdict, notes: Sequence[Note]) -> tuple[Document, ...]:
    """Return the verdict's documents."""
    starts, documents = verdict.starts.tolist(), []
    confidences, flags = card.calibration(verdict.evidence).tolist(), card.calibration.flags(verdict).tolist()
    for at, (start, end) in enumerate(pairwise([*starts, len(notes)])):
        pages = dict(enumerate(notes[start:end], start + 1))
        documents.append(
            Document(
                start + 1,
                end,
                card.type_name(verdict.types[at]),
                round(confidences[at], 4),
                flags[at],
                blank_pages=tuple(number for number, note in pages.items() if note.blank),
                likely_type=None if verdict.likely_types is None else card.type_name(verdict.likely_types[at, 0]),
                turned_pages=tuple(number for number, note in pages.items() if note.turns),
            )
        )
    return tuple(documents)
