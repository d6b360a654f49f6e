"""Finds the documents in an open file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docseam.models.model import Card, Model, Verdict
from docseam.splitting.batch import Progress, map_pages
from docseam.splitting.result import Document, Result
from docseam.splitting.sources import Source
from docseam.splitting.tasks import Saved, encode_pages
from docseam.workers import Workers


@dataclass(frozen=True)
class Finder:
    """The workers read and encode the pages. The decision, which needs them all, is made here."""

    workers: Workers
    model: Model
    saved: Saved

    def find(self, source: Source, spread: int | None = None, progress: Progress | None = None) -> Result:
        records = self._encode(source, range(source.pages), False, spread, progress)
        [verdict] = self.model.decide([records])
        doubtful = self.model.doubtful(records, verdict).tolist()
        if doubtful:
            records[doubtful] = self._encode(source, doubtful, True, spread)
            [verdict] = self.model.decide([records])
        result = Result(
            str(source.path),
            source.pages,
            source.warnings,
            documents_of(self.model.card, verdict, records["blank"]),
            start_chance=tuple(verdict.start_chance.round(3).tolist()),
            stamp=source.stamp,
            password=source.password,
        )
        result.check_unchanged()
        return result

    def _encode(
        self, source: Source, numbers: Sequence[int], again: bool, spread: int | None, progress: Progress | None = None
    ) -> np.ndarray:
        records, done = np.empty(0), 0
        for share in map_pages(
            self.workers, source, numbers, encode_pages, self.saved, again, spread=spread, progress=progress
        ):
            if not done:
                records = np.empty(len(numbers), share.dtype)
            records[done : done + len(share)] = share
            done += len(share)
        return records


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
