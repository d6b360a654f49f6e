from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from docseam.corpus.corpus import AS_FILED, ORIGINAL
from docseam.corpus.reading import Job, read_versions
from docseam.files import write_json
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.pipeline.workspace import Workspace
from docseam.workers import workers_at


def run(params: Params) -> str:
    documents = pd.read_parquet(data.UNIQUE)
    table, unreadable = read_jobs((Job(row, AS_FILED) for row in documents.itertuples()), params, "read")
    data.save_pages(table, data.PAGES)
    write_json(data.READ / data.UNREADABLE, unreadable)
    pages = table.select(["version", "ocr"]).to_pandas()
    ocr = pages.loc[pages["version"] == ORIGINAL, "ocr"]
    return f"{len(documents)} documents in, {len(ocr)} pages out, {ocr.sum()} by OCR"


def read_jobs(jobs: Iterable[Job], params: Params, title: str) -> tuple[pa.Table, list[dict[str, str]]]:
    workspace = Workspace()
    with workers_at() as workers:
        workers.require(workspace.root / data.INGESTED, workspace.cache.folder)
        table, unreadable = read_versions(jobs, params.reading, params.seed, workspace.cache, workers, title)
    data.say_unreadable(unreadable)
    return table, unreadable
