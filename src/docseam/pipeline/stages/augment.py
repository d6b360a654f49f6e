import pandas as pd

from docseam.corpus.augment import plan_copies
from docseam.corpus.corpus import COPY
from docseam.corpus.reading import Wanted
from docseam.pipeline import data
from docseam.pipeline.stages.read import read_jobs
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Make altered copies of the training documents, and return a line for the log."""
    train = pd.read_parquet(data.DOCUMENTS).query("partition == 'train'")
    copies = plan_copies(train, params.augment.min_pages)
    jobs = (
        Wanted(row, [f"{COPY}{number}" for number in range(copies[row.id])], params.augment.ocr)
        for row in train.itertuples()
        if row.id in copies
    )
    table, _ = read_jobs(jobs, params, "augment")
    data.save_pages(table, data.AUGMENTED)
    return f"{train['pages'].sum()} training pages in, {len(table)} augmented pages out"
