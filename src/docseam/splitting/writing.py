"""Has the workers write a result's parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path

import pymupdf

from docseam.pages.opening import on_page
from docseam.pages.page import ReadSettings
from docseam.parts.filing import Filing
from docseam.parts.naming import Fields, part_name, templated
from docseam.parts.options import PartOptions
from docseam.parts.part import Part, write_parts
from docseam.parts.publishing import PartsFolder
from docseam.parts.staging import drafting, writing_to
from docseam.runtime.locations import is_remote
from docseam.runtime.processes import beat
from docseam.runtime.workers import BYTES_A_PAGE, InProcess, Workers
from docseam.splitting.documents import Document
from docseam.splitting.opening import OpenInput, check_unchanged
from docseam.splitting.result import Result
from docseam.splitting.spreading import map_pages
from docseam.splitting.tasks import kept_open

PAGES_A_WRITER = 100  # fewer do not repay opening the input again
ALL_BLANK = "a document has only blank pages or separator sheets, so its part keeps them"
Target = PartsFolder | Filing


@dataclass(frozen=True)
class Writer:
    workers: Workers
    options: PartOptions
    reading: ReadSettings  # for the text layer
    spread: int

    def write(self, bundle: OpenInput, result: Result, stem: str, target: Target) -> tuple[list[Path], list[str]]:
        """Write and publish the parts. Return their paths, and warnings. `stem` is the input's name in a template."""
        parts = self._parts(bundle, result)
        names = {part.name: self._wanted(part, number, result, stem) for number, part in enumerate(parts, 1)}
        allowance = 1 + bundle.pages // PAGES_A_WRITER + bundle.stamp[1] // BYTES_A_PAGE
        if is_remote(target.folder):  # only a worker has the parts, so it sends them
            sending = self.workers.submit(_send, self.workers.scratch, bundle, parts, names, target, pages=allowance)
            paths, warnings = sending.result()
        else:
            paths, warnings = _publish(self.workers, self.spread, allowance, bundle, parts, names, target)
        kept_blank = self.options.drop_blanks and any(map(_only_blanks, result.documents))
        return paths, warnings + [ALL_BLANK] * kept_blank

    def _parts(self, bundle: OpenInput, result: Result) -> list[Part]:
        layers, parts = self._text_layers(bundle, result) if self.options.searchable else {}, []
        turns = dict(enumerate(result.turns, 1)) if self.options.upright else {}
        for number, document in enumerate(result.documents, 1):
            pages = range(document.first_page, document.last_page + 1)
            # A file's name is not encrypted, so it must not tell what a locked document says.
            by_title = document.type == "unknown" and not bundle.password
            label = document.title if by_title and document.title else document.type
            dropped = self.options.drop_blanks and not _only_blanks(document)
            parts.append(
                Part(
                    document.first_page,
                    document.last_page,
                    part_name(number, len(result.documents), label),
                    tuple(sorted(_blanks(document))) if dropped else (),
                    {page: turns[page] for page in pages if turns.get(page)},
                    {page: layers[page] for page in pages if page in layers},
                )
            )
        return parts

    def _wanted(self, part: Part, number: int, result: Result, stem: str) -> str:
        if not self.options.name:
            return part.name
        own, count = result.documents[number - 1], len(result.documents)
        fields = Fields(stem, number, count, own.type, own.title, own.date, own.first_page, own.last_page)
        return templated(self.options.name, fields)

    def _text_layers(self, bundle: OpenInput, result: Result) -> dict[int, bytes]:
        blank = {page for document in result.documents for page in document.blank_pages}
        scanned = range(1, bundle.pages + 1) if result.scanned is None else result.scanned
        numbers = [page - 1 for page in scanned if page not in blank]
        shares = map_pages(self.workers, bundle, numbers, _read_layers, self.reading, spread=self.spread)
        return {page: layer for share in shares for page, layer in share.items()}


def _blanks(document: Document) -> set[int]:
    return {*document.blank_pages, *document.separator_pages}


def _only_blanks(document: Document) -> bool:
    return len(_blanks(document)) > document.last_page - document.first_page


def _read_layers(bundle: OpenInput, numbers: Sequence[int], settings: ReadSettings) -> dict[int, bytes]:
    from docseam.parts.text_layer import text_layer

    layers = {}
    with bundle.at_hand().open() as pdf:
        for number in numbers:
            beat(f"page {number + 1}")
            with on_page(number):
                if layer := text_layer(pdf[number], settings):
                    layers[number + 1] = layer
            pymupdf.TOOLS.store_shrink(100)  # a decoded scan is never needed again
    return layers


def _publish(
    workers: Workers,
    spread: int,
    allowance: int,
    bundle: OpenInput,
    parts: Sequence[Part],
    names: dict[str, str],
    target: Target,
) -> tuple[list[Path], list[str]]:
    writers = max(1, min(workers.count, spread, len(parts), bundle.pages // PAGES_A_WRITER))
    # Neighbouring pages are stored together, and are parsed together.
    runs = list(batched(parts, max(1, len(parts) * PAGES_A_WRITER // bundle.pages), strict=False))
    warnings: set[str] = set()

    def fill(stage: Path) -> None:
        shares = (list(chain.from_iterable(runs[first::writers])) for first in range(writers))
        writing = [workers.submit(_write, bundle, share, stage, pages=allowance) for share in shares]
        for future in writing:
            future.exception()  # none may still be writing when a failure removes the folder
        check_unchanged(bundle.stamp)  # first, since a change explains any failure
        warnings.update(warning for future in writing for warning in future.result())

    return target.publish(fill, names, workers.scratch), sorted(warnings)


def _send(
    scratch: Path, bundle: OpenInput, parts: Sequence[Part], names: dict[str, str], target: Target
) -> tuple[list[Path], list[str]]:
    with writing_to(scratch):
        scratch.mkdir(0o700, parents=True, exist_ok=True)
    return _publish(InProcess(scratch), 1, bundle.pages, bundle, parts, names, target)


def _write(bundle: OpenInput, parts: Sequence[Part], stage: Path) -> list[str]:
    with drafting(stage) as own:
        return write_parts(bundle.at_hand(), parts, own, kept_open)
