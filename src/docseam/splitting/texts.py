"""Reads whole files for their text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from docseam.defaults import default_params
from docseam.pages.page import read_settings
from docseam.splitting.batch import map_files, map_pages, opened
from docseam.splitting.inputs import list_inputs
from docseam.splitting.result import Refusal
from docseam.splitting.tasks import page_texts
from docseam.workers import Workers


def read_all(paths: Sequence[Path], workers: Workers, password: str | None = None) -> Iterator[dict[str, Any]]:
    params = default_params()
    settings = read_settings(params["read"] | {"ocr": params["ocr"]})

    def read(path: Path, _: Path) -> dict[str, Any]:
        with opened(workers, path, password) as source:
            shares = map_pages(workers, source, range(source.pages), page_texts, settings)
            return {"file": str(path), "status": "ok", "pages": [page for share in shares for page in share]}

    for result in map_files(workers, read, list_inputs(paths)):
        yield result.to_json() if isinstance(result, Refusal) else result
