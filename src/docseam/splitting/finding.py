"""Finds the documents in an open file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docseam.models.model import Model
from docseam.models.second_look import decide_with_second_look
from docseam.pages.stamps import runs_through
from docseam.runtime.workers import Workers
from docseam.splitting.documents import Document, documents_of
from docseam.splitting.notes import Note, warnings_of
from docseam.splitting.opening import OpenInput
from docseam.splitting.spreading import Progress, map_pages
from docseam.splitting.tasks import Encoded, Saved, Stamped, encode_pages

ALIKE = 0.7  # the share of their cuts that two verdicts must have in common


class Found(NamedTuple):
    documents: tuple[Document, ...]
    start_chance: tuple[float, ...]  # for each page, that a document starts there
    turns: tuple[int, ...]  # for each page, the quarter turns anticlockwise that set it upright
    warnings: tuple[str, ...]
    scanned: tuple[int, ...]  # the pages that needed OCR, counted from 1


@dataclass(frozen=True)
class Finder:
    """The workers read and encode the pages. The decision, which needs them all, is made here."""

    workers: Workers
    model: Model
    saved: Saved

    def find(self, source: OpenInput, spread: int | None = None, progress: Progress | None = None) -> Found:
        """Return the file's documents, and what was found of its pages."""
        pages = self._encode(source, range(source.pages), False, spread, progress)
        stamped = self._is_stamped(pages)
        records, notes, _ = pages.unstamped() if stamped else pages
        starts = _certain_starts(notes, records["blank"])

        def look_again(stretch: int, doubted: np.ndarray) -> np.ndarray:
            numbers = (doubted + starts[stretch]).tolist()
            again = self._encode(source, numbers, True, spread)
            again = again.unstamped() if stamped else again
            for number, note in zip(numbers, again.notes, strict=True):
                notes[number] = note
            return again.records

        verdicts = decide_with_second_look(self.model, np.split(records, starts[1:]), look_again)
        documents = (
            document
            for verdict, start in zip(verdicts, starts, strict=True)
            for document in documents_of(self.model.card, verdict, notes, records["blank"], start)
        )
        return Found(
            tuple(documents),
            tuple(np.concatenate([verdict.start_chance for verdict in verdicts]).round(3).tolist()),
            tuple(note.turns for note in notes),
            warnings_of(notes),
            tuple(number for number, note in enumerate(notes, 1) if note.scanned),
        )

    def _is_stamped(self, pages: Encoded) -> bool:
        """Mere page numbers are the bundle's if pages have others too, or if it falls apart alike with and without."""
        stamps = {at: own.stamp for at, own in pages.stamped.items()}
        if not runs_through(stamps, int(np.sum(~pages.records["blank"]))):
            return False
        plain = sum(stamp.plain for stamp in stamps.values()) > len(stamps) / 2
        if not plain or sum(0 < own.note.number < at for at, own in pages.stamped.items()) > 1:
            return True
        verdicts = self.model.decide([pages.records, pages.unstamped().records])
        numbered, bare = (set(verdict.starts[1:].tolist()) for verdict in verdicts)
        return len(numbered & bare) > ALIKE * len(numbered | bare)

    def _encode(
        self,
        source: OpenInput,
        numbers: Sequence[int],
        again: bool,
        spread: int | None,
        progress: Progress | None = None,
    ) -> Encoded:
        records, notes, stamped = np.empty(0), list[Note](), dict[int, Stamped]()
        for share in map_pages(
            self.workers, source, numbers, encode_pages, self.saved, again, spread=spread, progress=progress
        ):
            if not notes:
                records = np.empty(len(numbers), share.records.dtype)
            records[len(notes) : len(notes) + len(share.notes)] = share.records
            stamped |= {len(notes) + at: own for at, own in share.stamped.items()}
            notes += share.notes
        return Encoded(records, notes, stamped)


def _certain_starts(notes: Sequence[Note], blank: np.ndarray) -> list[int]:
    """The first page, and the first with content after each separator sheet. Sheets stay with the pages before."""
    sheets = np.cumsum([note.separator for note in notes])
    content = np.flatnonzero(~blank)
    return [0, *content[1:][np.diff(sheets[content]) > 0].tolist()]
