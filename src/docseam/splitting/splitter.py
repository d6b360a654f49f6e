"""Splits files with a saved model."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from docseam.models.model import CARD, Card, Verdict, load_model
from docseam.pages.opening import Input
from docseam.splitting.batch import Progress, map_files, map_pages, opened
from docseam.splitting.inputs import list_inputs
from docseam.splitting.parts import write_parts
from docseam.splitting.result import Document, Refusal, Result, stamp_of
from docseam.splitting.staging import staged
from docseam.splitting.tasks import encode_pages
from docseam.workers import Workers, outcome

PAGES_A_WRITER = 100  # fewer do not repay opening the source again


class Splitter:
    """A loaded model and its workers. Any number of threads may use it at once."""

    def __init__(self, folder: Path, workers: Workers | None = None) -> None:
        self.folder = folder.absolute()
        self.model = load_model(folder)
        self._version = (folder / CARD).stat().st_mtime_ns
        self.workers = workers or Workers()

    def split(
        self,
        path: str | PathLike[str],
        password: str | None = None,
        *,
        parts_folder: Path | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> Result:
        """Find a file's documents, or raise InputRefused. With `parts_folder`, write them there as well."""
        with opened(self.workers, Path(path), password) as source:
            stamp = stamp_of(source.path)
            records = self._encode(source, list(range(source.pages)), False, progress)
            [verdict] = self.model.decide([records])
            doubtful = self.model.doubtful(records, verdict).tolist()
            if doubtful:
                records[doubtful] = self._encode(source, doubtful, True)
                [verdict] = self.model.decide([records])
            result = Result(
                str(path),
                source.pages,
                source.warnings,
                documents_of(self.model.card, verdict, records["blank"]),
                start_chance=tuple(verdict.start_chance.round(3).tolist()),
                stamp=stamp,
                password=source.password,
            )
            return self._write(source, result, parts_folder, overwrite) if parts_folder else result

    def split_all(
        self,
        paths: Iterable[str | PathLike[str]],
        out: str | PathLike[str] | None = None,
        password: str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> Iterator[Result | Refusal]:
        """Split files and folders of files, several at a time. Without `out`, nothing is written."""
        root = None if out is None else Path(out)

        def split_one(path: Path, place: Path) -> Result:
            folder = root / place if root else None
            return self.split(path, password, parts_folder=folder, overwrite=overwrite, progress=progress)

        return map_files(self.workers, split_one, list_inputs([Path(path) for path in paths], root))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()

    def _encode(self, source: Input, numbers: list[int], whole: bool, progress: Progress | None = None) -> np.ndarray:
        arguments = self.folder, self._version, whole
        return np.concatenate(
            list(map_pages(self.workers, source, numbers, encode_pages, *arguments, progress=progress))
        )

    def _write(self, source: Input, result: Result, folder: Path, overwrite: bool) -> Result:
        parts = result.parts()
        writers = max(1, min(self.workers.count, len(parts), source.pages // PAGES_A_WRITER))
        with staged(folder, overwrite, source.path) as staging:
            writing = [
                self.workers.submit(write_parts, source, parts[first::writers], staging.absolute(), pages=source.pages)
                for first in range(writers)
            ]
            warnings = [warning for future in writing for warning in outcome(future)]
            result.check_unchanged()
        return result.written(folder, warnings)


def documents_of(card: Card, verdict: Verdict, blank: np.ndarray) -> tuple[Document, ...]:
    ends = [*verdict.starts[1:].tolist(), len(blank)]
    confidences = card.calibration(verdict.evidence).tolist()
    return tuple(
        Document(
            start + 1,
            end,
            card.type_name(kind),
            round(confidence, 4),
            confidence < card.calibration.review_below or (kind < 0 and bool(card.types)),
            blank_pages=tuple((np.flatnonzero(blank[start:end]) + start + 1).tolist()),
        )
        for start, end, kind, confidence in zip(
            verdict.starts.tolist(), ends, verdict.types.tolist(), confidences, strict=True
        )
    )
