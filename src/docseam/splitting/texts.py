"""Reads whole files for their text."""

from collections.abc import Iterable, Iterator
from typing import Any

from docseam.defaults import default_params
from docseam.ocr.engine import OcrSettings
from docseam.pages.page import ReadSettings
from docseam.runtime.locations import Named, locate
from docseam.runtime.workers import Workers
from docseam.splitting.batch.inputs import Listed, list_inputs
from docseam.splitting.opening import Container, open_input, using
from docseam.splitting.result import Refusal
from docseam.splitting.spreading import map_files, map_pages
from docseam.splitting.tasks import page_texts

FILES_AHEAD = 8  # a result holds a file's whole text


def read_all(
    paths: Iterable[Named], workers: Workers, ocr: OcrSettings, password: str | None = None
) -> Iterator[dict[str, Any]]:
    """Yield each file's line with the text of its pages, or its refusal."""
    settings = ReadSettings(**default_params()["read"], ocr=ocr)

    def read(listed: Listed, spread: int) -> dict[str, Any] | Container:
        if isinstance(bundle := open_input(workers, listed.file, password), Container):
            return bundle
        with using(workers, bundle):
            shares = map_pages(workers, bundle, range(bundle.pages), page_texts, settings, spread=spread)
            pages = [page for share in shares for page in share]
        warnings = [*bundle.warnings, *filter(None, (page.pop("warning", None) for page in pages))]
        return {"file": str(listed.file), "status": "ok", "warnings": warnings, "pages": pages}

    for result in map_files(workers, read, list_inputs([locate(path) for path in paths]), FILES_AHEAD):
        yield result.to_json() if isinstance(result, Refusal) else result
