from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from docseam.corpus.cache import cache_of
from docseam.corpus.corpus import AS_FILED, ORIGINAL
from docseam.corpus.reading import Wanted, read_versions
from docseam.pipeline import data
from docseam.runtime.choosing import workers_at
from docseam.runtime.files import write_json
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Read every document, and return a line for the log."""
    documents = pd.read_parquet(data.UNIQUE)
    table, unreadable = read_jobs((Wanted(row, AS_FILED) for row in documents.itertuples()), params, "read")
    data.save_pages(table, data.PAGES)
    write_json(data.READ / data.UNREADABLE, unreadable)
    pages = table.select(["version", "ocr"]).to_pandas()
    ocr = pages.loc[pages["version"] == ORIGINAL, "ocr"]
    return f"{len(documents)} documents in, {len(ocr)} pages out, {ocr.sum()} by OCR"


def read_jobs(jobs: Iterable[Wanted], params: Params, title: str) -> tuple[pa.Table, list[dict[str, str]]]:
    """Return the wanted pages, and the documents that could not be read."""
    workspace = Workspace()
    with workers_at() as workers:
        workers.require(workspace.root / data.INGESTED, cache_of(workspace).folder)
        table, unreadable = read_versions(jobs, params.reading, params.seed, cache_of(workspace), workers, title)
    data.say_unreadable(unreadable)
    return table, unreadable
