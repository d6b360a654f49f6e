import pandas as pd

from docseam.corpus.corpus import RESCAN
from docseam.corpus.reading import Wanted
from docseam.pipeline import data
from docseam.pipeline.stages.read import read_jobs
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Read the documents as if rescanned, and return a line for the log."""
    documents = pd.read_parquet(data.DOCUMENTS).sort_values("id")  # a random order that new documents leave intact
    chosen = documents[documents["pages"].cumsum() <= params.rescan.max_pages]
    table, _ = read_jobs((Wanted(row, [RESCAN]) for row in chosen.itertuples()), params, "rescan")
    data.save_pages(table, data.RESCANNED)
    return f"{len(documents)} documents in, {len(table)} rescanned pages out"
