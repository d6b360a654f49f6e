"""Write the documents of a bundle as PDFs of their own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from docseam.pages.opening import Input

REOPEN_EVERY = 500  # pages: qpdf keeps every object that it has parsed


class Part(NamedTuple):
    """What to write for one document. Pages have the bundle's numbers, which count from 1."""

    first_page: int
    last_page: int
    name: str
    left_out: tuple[int, ...] = ()
    turns: Mapping[int, int] = {}  # quarter turns, anticlockwise, that set a page upright as it is displayed
    text_layers: Mapping[int, bytes] = {}  # as `text_layer` returns them

    @property
    def pages(self) -> list[int]:
        """Return the numbers of the pages that are copied."""
        return sorted(set(range(self.first_page, self.last_page + 1)).difference(self.left_out))


def write_parts(
    source: Input, parts: Sequence[Part], folder: Path, opener: Callable[[Any], pymupdf.Document] = Input.open
) -> list[str]:
    """Write `parts` into an existing folder, and return warnings about what they could not keep.

    Processes may share out one file's parts. Each call first indexes the whole file, so give each many.
    `opener` may return a document that is open already.
    """
    from docseam.parts.assembly import PartWriter, opened

    for part in parts:
        if (
            not (part.first_page >= 1 and part.last_page <= source.pages and part.pages)
            or Path(part.name).name != part.name
        ):
            raise ValueError(f"{part[:4]} is not a part of a file of {source.pages} pages")
    keys = _page_keys(opener(source)) if source.pages > REOPEN_EVERY else None

    def write(batch: list[Part]) -> set[str]:
        with opened(source) as pdf:
            bundle = PartWriter(source, pdf, keys)
            for part in batch:
                bundle.write(part, folder / part.name)
            return bundle.warnings

    return sorted({warning for batch in _batches(parts) for warning in write(batch)})


def _page_keys(document: pymupdf.Document) -> list[tuple[int, int]] | None:
    """The pages' object numbers, for which qpdf would parse most of the file. None if pages lack their own."""
    pdf = mupdf.PdfDocument(document.this)
    pages = (mupdf.pdf_lookup_page_obj(pdf, number) for number in range(document.page_count))
    keys = [(mupdf.pdf_to_num(page), mupdf.pdf_to_gen(page)) for page in pages]
    return keys if len(set(keys) - {(0, 0)}) == len(keys) else None


def _batches(parts: Sequence[Part]) -> Iterator[list[Part]]:
    batch, pages = [], 0
    for part in parts:
        batch.append(part)
        if (pages := pages + part.last_page - part.first_page + 1) >= REOPEN_EVERY:
            yield batch
            batch, pages = [], 0
    if batch:
        yield batch
