"""A document as users see it, made from a model's verdict."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from docseam.models.model import Card, Verdict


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


def documents_of(card: Card, verdict: Verdict, blank: np.ndarray) -> tuple[Document, ...]:
    ends = [*verdict.starts[1:].tolist(), len(blank)]
    confidences, flags = card.calibration(verdict.evidence).tolist(), card.calibration.flags(verdict).tolist()
    return tuple(
        Document(
            start + 1,
            end,
            card.type_name(kind),
            round(confidence, 4),
            flag,
            blank_pages=tuple((np.flatnonzero(blank[start:end]) + start + 1).tolist()),
        )
        for start, end, kind, confidence, flag in zip(
            verdict.starts.tolist(), ends, verdict.types.tolist(), confidences, flags, strict=True
        )
    )
