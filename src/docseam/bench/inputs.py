"""Builds bundles of any length from the user's own pages."""

import sys
from collections.abc import Sequence
from itertools import chain, cycle
from pathlib import Path
from typing import NamedTuple

import cv2
import pikepdf

from docseam.bench.figures import Unavailable
from docseam.errors import InputRefused, UsageError
from docseam.pages.layer import read_layer, text_of
from docseam.pages.opening import Input, prepare
from docseam.pages.page import ReadSettings
from docseam.pages.pixels import grey_of
from docseam.pages.render import draw
from docseam.pages.trust import needs_ocr, without_garbage
from docseam.runtime.steps import finished
from docseam.runtime.workers import Workers, pages_by_size
from docseam.splitting.batch.inputs import list_inputs
from docseam.splitting.spreading import map_pages

SCANNED, DIGITAL = "scanned", "digital"
PEERS_DPI = 200
Share = tuple[Input, list[int]]  # a file, and some of its pages


class Sample(NamedTuple):
    source: Input
    distinct_pages: int


class Supply:
    """The user's pages, sorted into scanned and digital ones as far as they are needed."""

    def __init__(self, paths: Sequence[Path], settings: ReadSettings, scratch: Path, workers: Workers) -> None:
        for path in paths:
            if not path.exists():
                raise UsageError(f"{path} does not exist")
        self.settings, self.scratch, self.workers = settings, scratch, workers
        self._unseen = list_inputs(paths)
        self._shares: dict[str, list[Share]] = {SCANNED: [], DIGITAL: []}

    def bundle(self, kind: str, pages: int) -> Sample:
        """Return a bundle of the first pages of a kind, which come round again if there are too few."""
        while (distinct := sum(len(numbers) for _, numbers in self._shares[kind])) < pages:
            if not (unseen := next(self._unseen, None)):
                break
            self._sort(unseen[0])
        if not distinct:
            raise Unavailable(f"the inputs hold no {kind} pages")
        path = self.scratch / f"{kind}-{pages}.pdf"
        if not path.exists():
            shares = self._shares[kind]
            if distinct < pages:  # adding a file costs more as the bundle grows, so whole rounds are added
                shares = [(self.bundle(kind, distinct).source, list(range(distinct)))]
            self.workers.submit(_join, shares, pages, path, pages=pages).result()
        return Sample(Input(path, path, pages), min(distinct, pages))

    def pictures(self, source: Input, numbers: Sequence[int]) -> list[Path]:
        """Return the pages' pictures, grey and uncompressed, so that a peer has nothing to do but read."""
        return list(chain.from_iterable(map_pages(self.workers, source, numbers, _save_pictures)))

    def _sort(self, path: Path) -> None:
        try:
            source = self.workers.submit(prepare, path.absolute(), self.scratch, pages=pages_by_size(path)).result()
            kinds = list(
                chain.from_iterable(map_pages(self.workers, source, range(source.pages), _kinds, self.settings))
            )
        except InputRefused as error:
            print(f"left out: {str(path)!r} {error}", file=sys.stderr)
            return
        for kind in set(kinds):
            self._shares[kind].append((source, [number for number, its in enumerate(kinds) if its == kind]))


def _kinds(source: Input, numbers: Sequence[int], settings: ReadSettings) -> list[str]:
    kinds = []
    with source.open() as document:
        for number in numbers:
            drawing = document[number].get_displaylist()
            layer = finished(read_layer(drawing, finished(text_of(drawing))))
            layer, lost = without_garbage(layer, drawing, settings.ocr)
            kinds.append(SCANNED if lost or needs_ocr(layer, drawing, settings.few_words) else DIGITAL)
    return kinds


def _join(shares: list[Share], pages: int, path: Path) -> None:
    """A file is opened anew for each round, so that repeated pages share no fonts or pictures."""
    with pikepdf.new() as joined:
        for source, numbers in cycle(shares):
            if not (room := pages - len(joined.pages)):
                break
            with pikepdf.open(source.pdf) as original:
                joined.add_pages_from(original, numbers[:room], outlines="ignore")
        joined.save(path)


def _save_pictures(source: Input, numbers: Sequence[int]) -> list[Path]:
    paths = [source.pdf.with_suffix(f".{number}.pgm") for number in numbers]
    with source.open() as document:
        for number, path in zip(numbers, paths, strict=True):
            cv2.imencode(".pgm", grey_of(draw(document[number], PEERS_DPI)))[1].tofile(path)
    return paths
