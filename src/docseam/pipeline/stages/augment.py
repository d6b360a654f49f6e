import pandas as pd

from docseam.corpus.augment import plan_copies
from docseam.corpus.corpus import COPY
from docseam.corpus.reading import Job
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.pipeline.stages.read import read_jobs


def run(params: Params) -> str:
    train = pd.read_parquet(data.DOCUMENTS).query("partition == 'train'")
    copies = plan_copies(train, params.augment.min_pages)
    jobs = (
        Job(row, [f"{COPY}{number}" for number in range(copies[row.id])])
        for row in train.itertuples()
        if row.id in copies
    )
    table, _ = read_jobs(jobs, params, "augment")
    data.save_pages(table, data.AUGMENTED)
    return f"{train['pages'].sum()} training pages in, {len(table)} augmented pages out"
