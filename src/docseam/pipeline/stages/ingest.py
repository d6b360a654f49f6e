import os
from pathlib import Path

import pyarrow.parquet as pq

from docseam.corpus.cache import cache_of
from docseam.corpus.ingest import ingest
from docseam.corpus.sources import list_source, unlabelled
from docseam.pipeline import data, listing
from docseam.runtime.files import write_json, write_text
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params


def run(params: Params, source: str) -> str:
    """Return the counts, after storing one source's documents and naming each of its files that gives none."""
    root, folder = Path(params.sources[source]), data.INGESTED / source
    if os.environ.get("DOCSEAM_PASSWORD"):  # the text of a locked file is stored without its lock
        Workspace().hide_from_others()
    items = list_source(root)
    unused = unlabelled(root, items)
    write_text(folder / listing.FILE, listing.listing(root, items))
    with Workers() as workers:
        documents, unreadable = ingest(items, folder, cache_of(Workspace()), workers)
    pq.write_table(documents, folder / "documents.parquet")
    write_json(folder / data.UNREADABLE, unreadable)
    for entry in unused:
        data.say(f"  not used: {entry['file']} {entry['reason']}")
    data.say_unreadable(unreadable)
    counts = f"{len(items) + len(unused)} files in, {len(documents)} documents out, {len(unreadable)} unreadable"
    return counts + (f", {len(unused)} not used" if unused else "")
