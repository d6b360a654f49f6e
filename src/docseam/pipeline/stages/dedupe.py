from pathlib import Path

import pandas as pd

from docseam.corpus.dedupe import dedupe
from docseam.errors import CheckFailed
from docseam.pipeline import data
from docseam.workspace.settings import Params

CONFLICTS = Path("reports/conflicts.csv")


def run(params: Params) -> str:
    tables = [pd.read_parquet(data.INGESTED / source / "documents.parquet") for source in params.sources]
    documents = pd.concat(tables, ignore_index=True)
    if documents.empty:
        raise CheckFailed("the sources hold no readable document")
    unique, conflicts = dedupe(documents)
    unique.to_parquet(data.UNIQUE)
    data.save_csv(conflicts, CONFLICTS)
    for row in conflicts.itertuples():
        data.say(f"  conflicting labels: {row.origin} is {row.type!r} ({'kept' if row.kept else 'dropped'})")
    return f"{len(documents)} documents in, {len(unique)} out, {conflicts['id'].nunique()} with conflicting labels"
