"""Reads whole files for their text."""

from collections.abc import Iterable, Iterator
from typing import Any

from docseam.defaults import default_params
from docseam.ocr.engine import OcrSettings
from docseam.pages.page import ReadSettings
from docseam.runtime.locations import Named, locate
from docseam.runtime.workers import Workers
from docseam.splitting.batch.inputs import Listed, list_inputs
from docseam.splitting.opening import opened
from docseam.splitting.result import Refusal
from docseam.splitting.spreading import map_files, map_pages
from docseam.splitting.tasks import page_texts

FILES_AHEAD = 8  # a result holds a file's whole text


def read_all(
    paths: Iterable[Named], workers: Workers, ocr: OcrSettings, password: str | None = None
) -> Iterator[dict[str, Any]]:
    settings = ReadSettings(**default_params()["read"], ocr=ocr)

    def read(file: Listed, spread: int) -> dict[str, Any]:
        with opened(workers, file.path, password) as source:
            shares = map_pages(workers, source, range(source.pages), page_texts, settings, spread=spread)
            return {"file": str(file.path), "status": "ok", "pages": [page for share in shares for page in share]}

    for result in map_files(workers, read, list_inputs([locate(path) for path in paths]), FILES_AHEAD):
        yield result.to_json() if isinstance(result, Refusal) else result
