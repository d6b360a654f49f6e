"""Finds the documents in an open file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docseam.models.model import Model
from docseam.models.second_look import decide_with_second_look
from docseam.runtime.workers import Workers
from docseam.splitting.documents import Document, documents_of
from docseam.splitting.notes import Note
from docseam.splitting.opening import OpenInput
from docseam.splitting.spreading import Progress, map_pages
from docseam.splitting.tasks import Saved, encode_pages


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
        records, notes = self._encode(source, range(source.pages), False, spread, progress)
        [verdict] = decide_with_second_look(
            self.model, [records], lambda _, pages: self._encode(source, pages.tolist(), True, spread)[0]
        )
        documents = documents_of(self.model.card, verdict, notes)
        scanned = tuple(number for number, note in enumerate(notes, 1) if note.scanned)
        turns = tuple(note.turns for note in notes)
        return Found(documents, tuple(verdict.start_chance.round(3).tolist()), turns, (), scanned)

    def _encode(
        self,
        source: OpenInput,
        numbers: Sequence[int],
        again: bool,
        spread: int | None,
        progress: Progress | None = None,
    ) -> tuple[np.ndarray, list[Note]]:
        records, notes = np.empty(0), list[Note]()
        for share, noted in map_pages(
            self.workers, source, numbers, encode_pages, self.saved, again, spread=spread, progress=progress
        ):
            if not notes:
                records = np.empty(len(numbers), share.dtype)
            records[len(notes) : len(notes) + len(share)] = share
            notes += noted
        return records, notes
