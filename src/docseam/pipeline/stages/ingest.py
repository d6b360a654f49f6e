from pathlib import Path

import pyarrow.parquet as pq

from docseam.corpus.cache import cache_of
from docseam.corpus.ingest import ingest
from docseam.corpus.sources import list_source
from docseam.pipeline import data, listing
from docseam.runtime.files import write_json, write_text
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params


def run(params: Params, source: str) -> str:
    items, folder = list_source(Path(params.sources[source])), data.INGESTED / source
    write_text(folder / listing.FILE, listing.listing(items))
    with Workers() as workers:
        documents, unreadable = ingest(items, folder, cache_of(Workspace()), workers)
    pq.write_table(documents, folder / "documents.parquet")
    write_json(folder / data.UNREADABLE, unreadable)
    data.say_unreadable(unreadable)
    return f"{len(items)} files in, {len(documents)} documents out, {len(unreadable)} unreadable"
