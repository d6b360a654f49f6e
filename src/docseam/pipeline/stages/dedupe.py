from pathlib import Path

import pandas as pd

from docseam.corpus.dedupe import dedupe
from docseam.corpus.ledger import identified, read_ledger, with_marks
from docseam.corpus.naming import folded, renamed
from docseam.errors import CheckFailed
from docseam.pipeline import data
from docseam.workspace.settings import Params

CONFLICTS = Path("reports/conflicts.csv")


def run(params: Params) -> str:
    """Return the counts, after giving the documents their lasting ids and new type names and keeping one of each."""
    tables = [pd.read_parquet(data.INGESTED / source / "documents.parquet") for source in params.sources]
    documents = pd.concat(tables, ignore_index=True)
    if documents.empty:
        raise CheckFailed("the sources hold no readable document")
    labels = set(map(folded, documents["type"].unique()))
    for name in (name for name in params.rename if folded(name) not in labels):
        data.say(f"  rename: no source has the type {name!r}")
    unique, conflicts = dedupe(renamed(identified(documents, _known_documents()), params.rename))
    unique.to_parquet(data.UNIQUE)
    data.save_csv(conflicts, CONFLICTS)
    for row in conflicts.itertuples():
        data.say(f"  conflicting labels: {row.origin} is {row.type!r} ({'kept' if row.kept else 'dropped'})")
    return f"{len(documents)} documents in, {len(unique)} out, {conflicts['id'].nunique()} with conflicting labels"


def _known_documents() -> pd.DataFrame:
    """Return the ledger. One that was stored without marks gets them from the run that wrote it."""
    ledger = read_ledger(data.LEDGER)
    if not data.DOCUMENTS.exists():
        return ledger
    return with_marks(ledger, pd.read_parquet(data.DOCUMENTS).set_index("id")["content"].to_dict())
